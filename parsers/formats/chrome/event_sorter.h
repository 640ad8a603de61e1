#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/formats/chrome/json_event.h"

namespace kernlane::chrome {

/// Adds each JSON event to the matching list of an EventSet.
class EventSorter {
public:
    EventSorter(EventSet& events, const Needs& needs)
        : m_events(events)
        , m_needs(needs)
    {
    }

    /// `offset` is the event's byte offset in the file.
    void add(const JsonEvent& event, std::uint64_t offset);

private:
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

    void addTimed(const JsonEvent& event, Nanoseconds time, std::uint64_t offset);
    void addComplete(const JsonEvent& event, Maybe<Nanoseconds> time, FilePosition position);
    SliceId addSlice(
        const JsonEvent& event, TrackId track, SliceForm form, Maybe<Nanoseconds> start, Picoseconds duration = {});
    void addFlowPoint(const JsonEvent& event, Nanoseconds time);
    void addCounter(const JsonEvent& event, Nanoseconds time, FilePosition position);
    void addLabel(const JsonEvent& event);
    Maybe<RecordId> recordOf(const JsonEvent& event);
    TrackId threadTrack(const JsonEvent& event);
    TrackId asyncTrack(const JsonEvent& event);

    EventSet& m_events;
    const Needs& m_needs;
    // Consecutive events mostly share a thread and a category, so these are cached. Their texts point into the pool.
    std::optional<KnownThread> m_thread;
    /// Two categories are cached, because ops and their calls alternate.
    std::array<KnownCategory, 2> m_categories{};
};

} // namespace kernlane::chrome
