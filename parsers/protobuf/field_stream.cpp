#include "parsers/protobuf/field_stream.h"

#include "model/base/parallel.h"
#include "parsers/protobuf/fields.h"

namespace kernlane {
namespace {

constexpr std::uint64_t valuePieceBytes = 2 * fullBlockBytes;

/// Fills memory from a stream. Whatever can be left to the file is read on all threads.
struct PieceReader {
    PeekStream& in;
    std::span<char>& unfilled;
    std::span<char> piece;
    std::optional<std::uint64_t> offsetInFile;

    bool fetch()
    {
        piece = unfilled.first(std::min<std::size_t>(valuePieceBytes, unfilled.size()));
        offsetInFile = in.canLeaveToFile(piece.size()) ? std::optional(in.position()) : std::nullopt;
        if (offsetInFile) {
            in.leaveToFile(piece.size());
        } else {
            piece = piece.first(in.read(piece));
        }
        unfilled = unfilled.subspan(piece.size());
        return !piece.empty();
    }
    void parse() const
    {
        if (offsetInFile) {
            in.file()->readAt(*offsetInFile, piece);
        }
    }
    static void merge() { }
};

} // namespace

std::optional<std::uint64_t> takeVarint(std::string_view& bytes)
{
    try {
        const char* next = bytes.data();
        const std::uint64_t value = protozero::decode_varint(&next, bytes.data() + bytes.size());
        bytes.remove_prefix(next - bytes.data());
        return value;
    } catch (const protozero::exception&) {
        return std::nullopt;
    }
}

bool FieldStream::next()
{
    m_fieldStart = m_in.position();
    std::string_view head = m_in.peek(2 * std::size_t{protozero::max_varint_length});
    const std::size_t peeked = head.size();
    if (peeked == 0) {
        return false;
    }
    m_field = takeVarint(head).value_or(0);
    const std::optional<std::uint64_t> length = m_field >= 8 ? lengthOfValue(head) : std::nullopt;
    m_in.skip(peeked - head.size());
    m_isBroken = !length || !readValue(*length);
    return !m_isBroken;
}

std::optional<std::uint64_t> FieldStream::lengthOfValue(std::string_view& head) const
{
    switch (static_cast<protozero::pbf_wire_type>(m_field % 8)) {
    case protozero::pbf_wire_type::varint:
        return takeVarint(head) ? std::optional(0U) : std::nullopt;
    case protozero::pbf_wire_type::fixed64:
        return 8;
    case protozero::pbf_wire_type::fixed32:
        return 4;
    case protozero::pbf_wire_type::length_delimited:
        return takeVarint(head);
    default:
        return std::nullopt;
    }
}

bool FieldStream::readValue(std::uint64_t length)
{
    m_longValue = std::string();
    m_valueOfFile.reset();
    if (length < valuePieceBytes) {
        m_value = m_in.peek(length);
        m_in.skip(m_value.size());
        return m_value.size() == length;
    }
    // A damaged length can be huge, so memory is reserved only if the file is large enough to hold the value.
    if (m_in.file() != nullptr && length <= m_in.file()->size()) {
        return readValueOfFile(length);
    }
    bool hasMore = true;
    while (hasMore && m_longValue.size() < length) {
        hasMore = readMore(m_in, m_longValue, std::min(valuePieceBytes, length - m_longValue.size()));
    }
    m_value = m_longValue;
    return hasMore;
}

bool FieldStream::readValueOfFile(std::uint64_t length)
{
    // Whole blocks are huge pages, which are several times quicker to fill.
    m_valueOfFile = allocateBlock((length / fullBlockBytes + 1) * fullBlockBytes);
    std::span unfilled(static_cast<char*>(m_valueOfFile.get()), length);
    m_value = {unfilled.data(), length};
    processInOrder(m_threads, [&] { return PieceReader{m_in, unfilled}; });
    m_value.remove_suffix(unfilled.size());
    return unfilled.empty();
}

} // namespace kernlane
