#pragma once

#include "parsers/assembly/launch_join.h"

namespace kernlane {

/// Attaches the end points of a file's flows to slices.
class FlowBinder {
public:
    /// Consumes the flow points of `events`. `source` must already have its origin and its tracks.
    FlowBinder(EventSet& events, Source& source);

    /// Whether any flow records when the host issued a launch.
    [[nodiscard]] bool marksIssues() const;
    /// The callback for `arrangeLanes`: finds the slice of each flow point on `track`.
    void findSlices(TrackId track, std::span<const SliceId> byStart);
    /// Adds the Source's flows, and returns the flows that issue a launch. Call `findSlices` for every track first.
    std::vector<IssueFlow> connect();

private:
    Source& m_source;
    /// Sorted by time.
    std::vector<FlowPoint> m_points;
    /// For each track, the indices of the points that are not attached to a slice yet.
    std::vector<std::vector<std::uint32_t>> m_loosePoints;
};

} // namespace kernlane
