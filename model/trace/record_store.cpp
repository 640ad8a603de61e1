#include "model/trace/record_store.h"

#include "model/base/json_view.h"
#include "model/base/secret_text.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>
#include <memory>
#include <new>

namespace kernlane {
namespace {

constexpr std::size_t recordBlockBytes = 280'000;
constexpr std::size_t codeBlockBytes = 32'768;
using RecordLength = std::uint32_t;

std::string compressBlock(std::string_view raw)
{
    if (raw.empty()) {
        return {};
    }
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    thread_local std::string scratch;
    scratch.resize(std::max(scratch.size(), ZSTD_compressBound(raw.size())));
    if (!context) {
        throw std::bad_alloc();
    }
    // Records repeat their near neighbours, so a hash table that fits the L1 cache is faster and finds more.
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, -1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, 13);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, 7);
    const std::size_t size = ZSTD_compress2(context.get(), scratch.data(), scratch.size(), raw.data(), raw.size());
    if (ZSTD_isError(size) != 0) {
        throw std::bad_alloc(); // With room for the worst case, nothing else can fail.
    }
    return scratch.substr(0, size);
}

void decompressBlock(const std::string& compressed, std::string& raw)
{
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    raw.resize(ZSTD_getFrameContentSize(compressed.data(), compressed.size()));
    if (!context
        || ZSTD_decompressDCtx(context.get(), raw.data(), raw.size(), compressed.data(), compressed.size())
            != raw.size()) {
        throw std::bad_alloc(); // The store wrote the block itself, so only memory can be lacking.
    }
}

std::string_view takeRecord(std::string_view& records)
{
    RecordLength length = 0;
    std::memcpy(&length, records.data(), sizeof length);
    const std::string_view record = records.substr(sizeof length, length);
    records.remove_prefix(sizeof length + length);
    return record;
}

} // namespace

RecordId RecordStore::add(std::string_view raw)
{
    const auto length = std::bit_cast<std::array<char, sizeof(RecordLength)>>(static_cast<RecordLength>(raw.size()));
    if (m_pending.empty()) {
        m_pending.reserve(recordBlockBytes * 9 / 8);
    }
    m_pending.append(length.data(), length.size()).append(raw);
    if (m_pendingPatterns) {
        m_encoder.skip(1);
    }
    const RecordId id = m_count++;
    if (m_pending.size() >= recordBlockBytes) {
        seal();
    }
    return id;
}

RecordId RecordStore::add(const std::shared_ptr<RecordPatterns>& patterns, const PatternEncoder::Record& record)
{
    if (m_pendingPatterns != patterns || m_encoder.code().size() >= codeBlockBytes) {
        if (m_pendingPatterns) {
            seal();
        }
        m_pendingPatterns = patterns;
        m_encoder.skip(m_count - m_firstPending);
    }
    m_encoder.add(record);
    return m_count++;
}

void RecordStore::seal()
{
    if (m_firstPending < m_count) {
        m_blocks.push_back({m_firstPending,
            std::make_shared<Content>(
                Content{compressBlock(m_pending), std::move(m_pendingPatterns), compressBlock(m_encoder.code())})});
        std::string().swap(m_pending);
        m_pendingPatterns = nullptr;
        m_encoder = {};
    }
    m_firstPending = m_count;
}

RecordId RecordStore::append(RecordStore later)
{
    assert(m_firstPending == m_count && later.m_firstPending == later.m_count);
    const RecordId shift = m_count;
    for (Block& block : later.m_blocks) {
        block.first += shift;
        block.decoder = block.decoder ? block.decoder : later.m_decoder;
        m_blocks.push_back(std::move(block));
    }
    m_count += later.m_count;
    m_firstPending = m_count;
    return shift;
}

std::string RecordStore::json(RecordId id) const { return Reader(*this).json(id); }

std::string RecordStore::Reader::json(RecordId id)
{
    if (const PatternedRecord record = patterned(id); record.pattern != nullptr && !record.pattern->mayHoldSecret()) {
        std::string json;
        record.writeTo(json);
        return json;
    }
    const std::string_view text = jsonWithSecrets(id);
    return recordWithoutSecrets(text.data() == m_decoded.data() ? std::move(m_decoded) : minifiedJson(text));
}

RecordStore::Reader::DecodedBlock& RecordStore::Reader::blockOf(RecordId id)
{
    assert(id < m_store->m_firstPending);
    const std::vector<Block>& blocks = m_store->m_blocks;
    if (id < blocks[m_lastIndex].first || (m_lastIndex + 1 < blocks.size() && id >= blocks[m_lastIndex + 1].first)) {
        m_lastIndex
            = static_cast<std::size_t>(std::ranges::upper_bound(blocks, id, {}, &Block::first) - blocks.begin() - 1);
    }
    DecodedBlock& decoded = m_blocks.at(m_lastIndex % m_blocks.size());
    if (decoded.index != m_lastIndex) {
        decoded.index = std::string::npos;
        decoded.starts.clear();
        if (const Content& content = *blocks[m_lastIndex].content; content.patterns) {
            decompressBlock(content.code, decoded.raw);
            decoded.patterned.decode(decoded.raw, *content.patterns);
        }
        decoded.index = m_lastIndex;
    }
    return decoded;
}

PatternedRecord RecordStore::Reader::patterned(RecordId id)
{
    const DecodedBlock& decoded = blockOf(id);
    const Block& block = m_store->m_blocks[decoded.index];
    return block.content->patterns ? decoded.patterned[id - block.first] : PatternedRecord();
}

std::string_view RecordStore::Reader::jsonWithSecrets(RecordId id)
{
    auto& [index, patterned, raw, starts] = blockOf(id);
    const Block& block = m_store->m_blocks[index];
    const Content& content = *block.content;
    if (content.patterns && patterned[id - block.first].pattern != nullptr) {
        patterned[id - block.first].writeTo(m_decoded);
        return m_decoded;
    }
    if (starts.empty()) {
        decompressBlock(content.texts, raw);
        for (std::string_view rest = raw; !rest.empty(); takeRecord(rest)) {
            starts.push_back(raw.size() - rest.size());
        }
    }
    std::string_view record = std::string_view(raw).substr(
        starts[content.patterns ? patterned.indexAmongSkipped(id - block.first) : id - block.first]);
    const Decoder* decode = (block.decoder ? block.decoder : m_store->m_decoder).get();
    return decode != nullptr ? m_decoded = (*decode)(takeRecord(record)) : takeRecord(record);
}

} // namespace kernlane
