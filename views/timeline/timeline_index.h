#pragma once

#include "model/scope/slice_search.h"
#include "model/trace/group_activity.h"
#include "views/timeline/time_axis.h"

namespace kernlane {

/// What the timeline derives from a pass over all slices. A scene can be drawn before its index is ready.
struct TimelineIndex {
    std::map<GroupRef, GroupActivity> activity;
    /// The chips of a mesh are the tracks of one group, so each has its own strip.
    std::map<TrackRef, GroupActivity> chipActivity;
    /// The lanes of the tracks whose Python frames can be folded, when they are.
    std::map<TrackRef, std::vector<Lane>> foldedLanes;
    /// PyTorch files a Python thread that runs no op under process 0, which is also GPU 0. Each such track is listed
    /// in the group of the host that is given here.
    std::map<TrackRef, std::uint32_t> strayThreads;
    /// Null if the trace has no idle time to collapse.
    TimeAxisPtr collapsedAxis;
};

using TimelineIndexPtr = std::shared_ptr<const TimelineIndex>;

TimelineIndexPtr indexForTimeline(const Trace& trace, const std::stop_token& stop = {});

} // namespace kernlane
