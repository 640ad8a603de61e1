#pragma once

#include "parsers/perfetto/annotations.h"
#include "parsers/perfetto/clocks.h"
#include "parsers/perfetto/track_tree.h"

namespace kernlane::perfetto {

/// rocprofv3's categories, and else Kineto's.
Role roleOfTrackEvent(std::string_view category);

/// Turns TrackEvent messages into slices, launches, counters and flows.
class TrackEvents {
public:
    /// Both throw protozero::exception.
    void add(std::string_view bytes, Maybe<Nanoseconds> time, Sequence& sequence, Place place);
    void describeTrack(std::string_view descriptor) { m_tracks.describe(descriptor); }

    [[nodiscard]] Diagnostics& diagnostics() { return m_events.diagnostics; }
    [[nodiscard]] bool isOfRocprof() const { return m_isOfRocprof; }
    EventSet take();

private:
    /// Numbered as in the file.
    enum class EventType : std::uint8_t { Other, Begin, End, Instant, Counter };
    struct Event;

    static Event parseEvent(std::string_view bytes, const Sequence& sequence);
    SliceId addSlice(const Event& event, Nanoseconds time, Sequence& sequence, Place place);
    void addRole(Role role, SliceId slice, std::string_view sizes);
    DeviceEvent launchOf(Role role, SliceId slice);
    void addEnd(const Event& event, Nanoseconds time, Sequence& sequence, Place place);
    void addCounterValue(std::uint64_t uuid, double value, Nanoseconds time, Sequence& sequence, Place place);
    void addExtraCounters(const Event& event, Nanoseconds time, Sequence& sequence, Place place);
    void addFlows(const Event& event, Nanoseconds time, Maybe<SliceId> slice);
    Maybe<RecordId> recordOfAnnotations();

    EventSet m_events;
    TrackTree m_tracks;
    Annotations m_annotations;
    bool m_isOfRocprof = false;
};

} // namespace kernlane::perfetto
