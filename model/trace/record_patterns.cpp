#include "model/trace/record_patterns.h"

#include "model/base/json_view.h"
#include "model/base/secret_text.h"

#include <protozero/varint.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace kernlane {
namespace {

// A record begins with a varint: its pattern's index plus one, or 0. Each number follows as one byte, with the count of
// the digits that it keeps from its predecessor in the high half and the count of its own in the low half, and then
// its own digits. If it has too many of these, that byte is 0 and another byte gives the length.
constexpr std::size_t mostInHalfByte = 15;

/// At most 16.
std::size_t sharedDigits(const char* left, const char* right)
{
    const auto sharedInWord = [&](std::size_t offset) {
        std::uint64_t first = 0;
        std::uint64_t second = 0;
        std::memcpy(&first, left + offset, sizeof first);
        std::memcpy(&second, right + offset, sizeof second);
        const int bits = std::endian::native == std::endian::little ? std::countr_zero(first ^ second)
                                                                    : std::countl_zero(first ^ second);
        return static_cast<std::size_t>(bits) / 8;
    };
    const std::size_t shared = sharedInWord(0);
    return shared < 8 ? shared : 8 + sharedInWord(8);
}

} // namespace

RecordPattern::RecordPattern(std::string_view marked, std::span<const std::uint8_t> series)
    : m_json(minifiedJson(marked))
{
    m_json.shrink_to_fit();
    m_gaps.reserve(series.size());
    std::size_t offset = 0;
    for (const std::uint8_t each : series) {
        offset = m_json.find(gapMark, offset);
        m_json.at(offset) = '0';
        m_series.at(m_gaps.size()) = each;
        m_gaps.push_back(static_cast<std::uint32_t>(offset));
    }
    m_mayHoldSecret = kernlane::mayHoldSecret(m_json);
}

void PatternedRecord::writeTo(std::string& json) const
{
    const std::string_view text = pattern->json();
    json.clear();
    json.reserve(text.size() + pattern->gaps().size() * GapNumber::longest);
    std::size_t done = 0;
    for (const GapNumber* number = numbers; const std::uint32_t gap : pattern->gaps()) {
        json.append(text.substr(done, gap - done)).append(number++->text());
        done = gap + 1;
    }
    json.append(text.substr(done));
}

inline char* PatternEncoder::roomFor(std::size_t bytes)
{
    if (m_buffer.size() < m_size + bytes) {
        m_buffer.resize(std::max<std::size_t>(2 * (m_size + bytes), 16'384));
    }
    return m_buffer.data() + m_size;
}

void PatternEncoder::add(const Record& record)
{
    char* out = roomFor(protozero::max_varint_length + record.series.size() * (2 + sizeof(GapNumber)));
    out += protozero::add_varint_to_buffer(out, record.pattern + 1);
    for (const std::string_view* next = record.numbers; const std::uint8_t series : record.series) {
        const std::string_view number = *next++;
        GapNumber& last = m_last[series];
        std::size_t kept = std::min(
            {sharedDigits(number.data(), last.digits.data()), mostInHalfByte, number.size(), std::size_t{last.length}});
        if (number.size() - kept <= mostInHalfByte) {
            *out++ = static_cast<char>(kept << 4U | (number.size() - kept));
        } else {
            kept = 0;
            *out++ = 0;
            *out++ = static_cast<char>(number.size());
        }
        // A copy of a fixed length needs no call and no branch.
        std::memcpy(out, number.data() + kept, sizeof(GapNumber));
        out += number.size() - kept;
        std::memcpy(last.digits.data(), number.data(), mostInHalfByte + 1);
        last.length = static_cast<std::uint8_t>(number.size());
    }
    m_size = static_cast<std::size_t>(out - m_buffer.data());
}

void PatternEncoder::skip(std::size_t records)
{
    std::fill_n(roomFor(records), records, '\0');
    m_size += records;
}

void DecodedPatterns::decode(std::string_view code, const RecordPatterns& patterns)
{
    // A number is blended from two whole copies, since a load that spans two recent stores would stall the processor.
    static constexpr auto keepMasks = [] {
        std::array<std::array<char, mostInHalfByte + 1>, mostInHalfByte + 1> masks{};
        for (std::size_t kept = 0; kept < masks.size(); ++kept) {
            std::fill_n(masks[kept].begin(), kept, '\xFF');
        }
        return masks;
    }();
    using Head = std::array<std::uint64_t, 2>;
    const auto headAt = [](const char* text) {
        Head head;
        std::memcpy(head.data(), text, sizeof head);
        return head;
    };
    m_code.assign(sizeof(Head), '\0').append(code).append(sizeof(GapNumber), '\0');
    m_entries.clear();
    m_numbers.clear();
    std::array<Head, RecordPattern::seriesCount> last{};
    std::size_t skipped = 0;
    const char* const end = m_code.data() + sizeof(Head) + code.size();
    for (const char* cursor = end - code.size(); cursor != end;) {
        const std::uint64_t index = protozero::decode_varint(&cursor, end);
        Entry& entry = m_entries.emplace_back();
        if (index == 0) {
            entry.index = skipped++;
            continue;
        }
        entry.pattern = &patterns[index - 1];
        entry.index = m_numbers.size();
        for (const std::uint8_t series : entry.pattern->series()) {
            const auto counts = static_cast<std::uint8_t>(*cursor++);
            const std::size_t kept = counts >> 4U;
            const std::size_t own = counts != 0 ? counts & mostInHalfByte : static_cast<std::uint8_t>(*cursor++);
            const Head mask = headAt(keepMasks[kept].data());
            const Head added = headAt(cursor - kept);
            Head& head = last[series];
            head = {(head[0] & mask[0]) | (added[0] & ~mask[0]), (head[1] & mask[1]) | (added[1] & ~mask[1])};
            GapNumber& number = m_numbers.emplace_back();
            std::memcpy(number.digits.data(), cursor - kept, GapNumber::longest);
            std::memcpy(number.digits.data(), head.data(), sizeof head);
            number.length = static_cast<std::uint8_t>(kept + own);
            cursor += own;
        }
    }
}

} // namespace kernlane
