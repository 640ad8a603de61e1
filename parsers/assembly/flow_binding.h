#pragma once

#include "parsers/assembly/launch_join.h"

namespace kernlane {

/// Ties the ends of a file's arrows to slices.
class FlowBinder {
public:
    /// Takes the events' flow points. `source` has its origin and its tracks.
    FlowBinder(EventSet& events, Source& source);

    /// Whether any flow tells when a launch was issued.
    [[nodiscard]] bool tellsIssues() const;
    /// As `arrangeLanes` calls it.
    void findSlices(TrackId track, std::span<const SliceId> byStart);
    /// Once all tracks' slices are found: adds the Source's flows, and returns those that tell of an issue.
    std::vector<IssueFlow> connect();

private:
    Source& m_source;
    /// By time.
    std::vector<FlowPoint> m_points;
    /// By track, the points that have yet to find their slice.
    std::vector<std::vector<std::uint32_t>> m_loosePoints;
};

} // namespace kernlane
