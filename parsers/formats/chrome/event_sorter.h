#pragma once

#include "parsers/formats/chrome/event_patterns.h"

namespace kernlane::chrome {

/// Adds each JSON event to the matching list of an EventSet.
class EventSorter {
public:
    /// `chunk` is a number above 0 that no other sorter with these patterns has.
    EventSorter(EventSet& events, const Needs& needs, const EventPatterns& patterns, std::uint32_t chunk)
        : m_events(events)
        , m_needs(needs)
        , m_patterns(patterns)
        , m_chunk(chunk)
    {
    }

    /// `offset` is the event's byte offset in the file.
    void add(const JsonEvent& event, std::uint64_t offset)
    {
        m_pattern = nullptr;
        addEvent(event, offset);
    }
    /// Adds the event that has just matched the pattern.
    void add(EventPattern& pattern, std::uint64_t offset)
    {
        m_pattern = &pattern;
        addEvent(pattern.event, offset);
    }

private:
    using TrackOf = TrackId (EventSorter::*)(const JsonEvent&);

    struct KnownThread {
        std::string_view process;
        std::string_view thread;
        TrackId track = 0;
    };

    struct KnownCategory {
        std::string_view text;
        StringId id{};
        Role role = Role::Other;
    };

    void addEvent(const JsonEvent& event, std::uint64_t offset);
    void addTimed(const JsonEvent& event, Nanoseconds time, std::uint64_t offset);
    void addComplete(const JsonEvent& event, Maybe<Nanoseconds> time, FilePosition position);
    SliceId addSlice(
        const JsonEvent& event, TrackOf trackOf, SliceForm form, Maybe<Nanoseconds> start, Picoseconds duration = {});
    void addFlowPoint(const JsonEvent& event, Nanoseconds time);
    void addCounter(const JsonEvent& event, Nanoseconds time, FilePosition position);
    void addLabel(const JsonEvent& event);
    SliceIds idsOf(const JsonEvent& event, TrackOf trackOf, SliceForm form);
    Maybe<RecordId> recordOf(const JsonEvent& event);
    TrackId threadTrack(const JsonEvent& event);
    TrackId asyncTrack(const JsonEvent& event);

    EventSet& m_events;
    const Needs& m_needs;
    const EventPatterns& m_patterns;
    std::uint32_t m_chunk;
    /// The pattern of the event that is being added, or null.
    EventPattern* m_pattern = nullptr;
    // Consecutive events mostly share a thread and a category, so these are cached. Their texts point into the pool.
    std::optional<KnownThread> m_thread;
    /// Two categories are cached, because ops and their calls alternate.
    std::array<KnownCategory, 2> m_categories{};
};

} // namespace kernlane::chrome
