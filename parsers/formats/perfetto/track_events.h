#pragma once

#include "parsers/formats/perfetto/annotations.h"
#include "parsers/formats/perfetto/clocks.h"
#include "parsers/formats/perfetto/track_tree.h"

namespace kernlane::perfetto {

/// Looks the category up in the tables of rocprofv3 and rocprof-sys, and then among Kineto's categories.
Role roleOfTrackEvent(std::string_view category);

/// Turns TrackEvent messages into slices, launches, counters and flows.
class TrackEvents {
public:
    explicit TrackEvents(const Needs& needs)
        : m_needs(needs)
    {
    }

    /// Both throw protozero::exception.
    void add(std::string_view bytes, Maybe<Nanoseconds> time, Sequence& sequence, FilePosition position);
    void describeTrack(std::string_view descriptor) { m_tracks.describe(descriptor); }

    [[nodiscard]] Diagnostics& diagnostics() { return m_events.diagnostics; }
    [[nodiscard]] bool isOfRocprof() const { return m_isOfRocprof; }
    EventSet take();

private:
    /// Numbered as in the file.
    enum class EventType : std::uint8_t { Other, Begin, End, Instant, Counter };
    struct Event;

    static Event parseEvent(std::string_view bytes, const Sequence& sequence);
    SliceId addSlice(const Event& event, Nanoseconds time, Sequence& sequence, FilePosition position);
    void addRole(Role role, SliceId slice, std::string_view sizes);
    [[nodiscard]] Role roleInRocprofSys(std::string_view category) const;
    void addRoleByFlow(Role role, SliceId slice, std::span<const std::uint64_t> flows);
    DeviceEvent launchOf(Role role, SliceId slice);
    void addEnd(const Event& event, Nanoseconds time, Sequence& sequence, FilePosition position);
    void addCounterValue(std::uint64_t uuid, double value, Nanoseconds time, Sequence& sequence, FilePosition position);
    void addExtraCounters(const Event& event, Nanoseconds time, Sequence& sequence, FilePosition position);
    void addFlows(const Event& event, Nanoseconds time, Maybe<SliceId> slice);
    Maybe<RecordId> recordOfAnnotations();

    const Needs& m_needs;
    EventSet m_events;
    TrackTree m_tracks;
    Annotations m_annotations;
    /// The index of a device event, and the flow that leads to it.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> m_flowsOfLaunches;
    std::unordered_map<std::uint64_t, std::int64_t> m_correlationOfFlow;
    bool m_isOfRocprof = false;
};

} // namespace kernlane::perfetto
