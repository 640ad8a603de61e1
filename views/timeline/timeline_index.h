#pragma once

#include "model/scope/slice_search.h"
#include "model/trace/group_activity.h"
#include "views/timeline/time_axis.h"

namespace kernlane {

/// What the timeline derives from a pass over all slices. A scene can be drawn before its index is ready.
struct TimelineIndex {
    std::map<GroupRef, GroupActivity> activity;
    /// The lanes of the tracks whose Python frames can be folded, when they are.
    std::map<TrackRef, std::vector<Lane>> foldedLanes;
    /// Null if the trace has no idle time to collapse.
    TimeAxisPtr collapsedAxis;
};

using TimelineIndexPtr = std::shared_ptr<const TimelineIndex>;

TimelineIndexPtr indexForTimeline(const Trace& trace, const std::stop_token& stop = {});

} // namespace kernlane
