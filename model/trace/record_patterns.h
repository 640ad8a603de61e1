#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

/// What many records have in common: their JSON, with a gap for each number in which they differ. A gap is the whole
/// value of a member of the outermost object, or the whole content of such a string.
class RecordPattern {
public:
    /// Marks a gap in the text that is given to the constructor.
    static constexpr char gapMark = '\xFF';
    static constexpr std::size_t mostGaps = 39;
    static constexpr std::size_t seriesCount = 32;

    /// `marked` is valid JSON in ASCII once each `gapMark` is filled. `series` has an entry for each mark.
    RecordPattern(std::string_view marked, std::span<const std::uint8_t> series);

    /// Minified, with a 0 in each gap.
    [[nodiscard]] std::string_view json() const { return m_json; }
    /// The place of each gap's 0 in `json`.
    [[nodiscard]] std::span<const std::uint32_t> gaps() const { return m_gaps; }
    /// For each gap, a number below `seriesCount`. A gap's number is stored as its change from the last of its series.
    [[nodiscard]] std::span<const std::uint8_t> series() const { return {m_series.data(), m_gaps.size()}; }
    /// If not, no record of this pattern needs to be searched for secrets.
    [[nodiscard]] bool mayHoldSecret() const { return m_mayHoldSecret; }

private:
    std::string m_json;
    std::vector<std::uint32_t> m_gaps;
    /// Decoding reads nothing else of a pattern, so these lie in the object itself.
    std::array<std::uint8_t, mostGaps> m_series{};
    bool m_mayHoldSecret = false;
};

using RecordPatterns = std::vector<RecordPattern>;

/// The text of a number in a gap.
struct GapNumber {
    static constexpr std::size_t longest = 31;

    std::array<char, longest> digits{};
    std::uint8_t length = 0;

    [[nodiscard]] std::string_view text() const { return {digits.data(), length}; }
};

struct PatternedRecord {
    /// Null for a record that is stored as text.
    const RecordPattern* pattern = nullptr;
    /// One for each gap.
    const GapNumber* numbers = nullptr;

    /// Replaces `json` with the record, minified.
    void writeTo(std::string& json) const;
};

/// Writes a list of records as the indices of their patterns and the digits that change. Ids and counters mostly
/// differ from their predecessors in the last digit, so a record takes a few bytes.
class PatternEncoder {
public:
    struct Record {
        std::uint32_t pattern = 0;
        /// Those of the pattern's gaps.
        std::span<const std::uint8_t> series;
        /// None is empty or longer than `GapNumber::longest`, and twice that many bytes from its start are readable.
        const std::string_view* numbers = nullptr;
    };

    void add(const Record& record);
    /// Keeps the places of records that have no pattern.
    void skip(std::size_t records);

    [[nodiscard]] std::string_view code() const { return {m_buffer.data(), m_size}; }

private:
    char* roomFor(std::size_t bytes);

    std::vector<char> m_buffer;
    std::size_t m_size = 0;
    std::array<GapNumber, RecordPattern::seriesCount> m_last{};
};

/// The records of one PatternEncoder.
class DecodedPatterns {
public:
    void decode(std::string_view code, const RecordPatterns& patterns);

    [[nodiscard]] PatternedRecord operator[](std::size_t record) const
    {
        const Entry& entry = m_entries[record];
        return {entry.pattern, entry.pattern != nullptr ? m_numbers.data() + entry.index : nullptr};
    }
    /// The index of a record without a pattern among such records.
    [[nodiscard]] std::size_t indexAmongSkipped(std::size_t record) const { return m_entries[record].index; }

private:
    struct Entry {
        const RecordPattern* pattern = nullptr;
        std::size_t index = 0;
    };

    /// With padding on both sides.
    std::string m_code;
    std::vector<Entry> m_entries;
    std::vector<GapNumber> m_numbers;
};

} // namespace kernlane
