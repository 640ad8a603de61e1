#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/formats/chrome/event_scanner.h"

#include <memory_resource>
#include <unordered_map>

namespace kernlane::chrome {

/// What an event that becomes a slice refers to, as ids in the EventSet of one chunk.
struct SliceIds {
    /// The ids are stale in any other chunk. No chunk has the number 0.
    std::uint32_t chunk = 0;
    Role role = Role::Other;
    StringId name{};
    StringId category{};
    /// The input shapes and types of an op, or the grid and block of a launch.
    StringId first{};
    StringId second{};
    TrackId track = 0;
};

/// An event with gaps for the numbers that vary. Any text that differs from it only by a valid number in each gap is a
/// valid event too, with the same strings.
struct EventPattern {
    struct Gap {
        /// The text before the gap.
        std::uint32_t offset = 0;
        std::uint32_t length = 0;
        /// Where a match leaves the gap's number. Null if the reader ignores it.
        EventField field = nullptr;
    };

    /// The event that matched last. Its `arguments` are those of the sample.
    JsonEvent event;
    /// All numbers of the sample, with or without a gap.
    std::span<const std::string_view> numbers;
    /// The event from which the pattern was learnt, followed by `json::padding` zero bytes.
    const char* sample = nullptr;
    /// The last entry stands for the text after the last gap.
    std::span<const Gap> gaps;
    /// The pattern of the arguments, the first of the gaps that lie in them, and the series of those gaps.
    Maybe<std::uint32_t> record;
    std::uint32_t firstRecordGap = 0;
    std::span<const std::uint8_t> series;
    SliceIds ids;
};

/// A program repeats itself, so most events equal an earlier one apart from their times and ids, and come in the same
/// order too. This class learns such events and predicts the next, so that one comparison replaces the parse, the
/// lookup of its strings and the compression of its arguments. What it has learnt affects only speed and memory.
class EventPatterns {
public:
    struct Match {
        /// Null if no pattern matches.
        EventPattern* pattern = nullptr;
        const char* end = nullptr;
    };

    /// Tries the likeliest patterns. `start` is in text that is followed by `json::padding` zero bytes.
    Match predict(const char* start);
    /// Finds or learns the pattern of the plain event that the scanner has just read, which `predict` did not match.
    /// Null if the event is not worth one.
    EventPattern* learn(std::string_view text, const EventScanner& scanner);
    /// Adds the arguments of the event that matched last.
    Maybe<RecordId> addRecord(const EventPattern& pattern, RecordStore& records) const
    {
        return pattern.record
            ? records.add(m_records, {*pattern.record, pattern.series, m_numbers.data() + pattern.firstRecordGap})
            : Maybe<RecordId>();
    }

private:
    /// Remembers which pattern followed the last few.
    struct Predictor {
        /// Each match shifts the history by this many of its 64 bits.
        unsigned shift = 0;
        unsigned tableBits = 0;
        std::uint64_t history = 0;
        std::vector<EventPattern*> followers;
        /// The entry for the history.
        EventPattern** next = nullptr;

        [[nodiscard]] std::uint64_t historyWith(const EventPattern* pattern) const;
        EventPattern** entryOf(std::uint64_t any);
        void add(EventPattern& pattern);
    };

    template <class T>
    std::span<T> kept(std::span<const T> values, std::size_t padding = 0);
    const char* matchEnd(EventPattern& pattern, const char* cursor);
    void noteMatch(EventPattern& pattern, std::size_t bytes);
    EventPattern* patternWithHash(std::uint64_t hash);
    void noteVaryingKeys(const EventPattern& pattern);
    EventPattern patternOf(std::string_view text, const JsonEvent& event);

    /// Holds each pattern with its parts right after it, so that all can be prefetched.
    std::pmr::monotonic_buffer_resource m_arena;
    std::shared_ptr<RecordPatterns> m_records = std::make_shared<RecordPatterns>();
    std::unordered_map<std::uint64_t, EventPattern*> m_byHash;
    /// An event is learnt when it is seen for the second time.
    std::vector<std::uint32_t> m_seenOnce;

    /// A long history tells the layers of a model apart, and a short one recovers soon after a surprise.
    std::array<Predictor, 2> m_predictors{{{4, 15}, {32, 13}}};

    /// By the hash of a key, 0 while its numbers have never varied within a pattern, and otherwise a number for it.
    std::array<std::uint8_t, 256> m_varyingKeys{};
    std::uint8_t m_varyingCount = 0;

    /// Matches earn the memory for new patterns, and the time to look for them.
    std::ptrdiff_t m_spareBytes = 8 << 20;
    std::ptrdiff_t m_spareTries = 0;

    std::vector<EventScanner::Number> m_candidates;
    std::string m_skeleton;
    /// The numbers in the gaps of the last match.
    std::array<std::string_view, RecordPattern::mostGaps> m_numbers;
};

} // namespace kernlane::chrome
