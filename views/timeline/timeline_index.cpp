#include "views/timeline/timeline_index.h"

#include "model/base/errors.h"
#include "model/trace/python_frames.h"

namespace kernlane {
namespace {

void findStrayThreads(const Source& source, std::uint32_t sourceIndex, TimelineIndex& index)
{
    const auto isGpu = [](const TrackGroup& group) { return group.isDevice || group.name.starts_with("GPU "); };
    const auto host = std::ranges::find_if_not(source.trackGroups, isGpu);
    for (const TrackGroup& group : source.trackGroups) {
        for (const TrackId track : group.tracks) {
            if (isGpu(group) && host != source.trackGroups.end() && holdsOnlyFrames(source, source.tracks[track])) {
                index.strayThreads.emplace(TrackRef{sourceIndex, track}, host - source.trackGroups.begin());
            }
        }
    }
}

void findChipActivity(const Trace& trace, GroupRef group, TimelineIndex& index)
{
    for (const TrackId track : trace.source(group.first).trackGroups[group.second].tracks) {
        if (auto activity = activityOfTracks(trace, group.first, {&track, 1})) {
            index.chipActivity.emplace(TrackRef{group.first, track}, std::move(*activity));
        }
    }
}

} // namespace

TimelineIndexPtr indexForTimeline(const Trace& trace, const std::stop_token& stop)
{
    TimelineIndex index{.activity = activityOfGroups(trace, stop)};
    for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
        throwIfStopped(stop);
        findStrayThreads(trace.source(source), source, index);
        for (auto& [track, lanes] : lanesWithFoldedFrames(trace.source(source))) {
            index.foldedLanes.emplace(TrackRef{source, track}, std::move(lanes));
        }
    }
    std::vector<TimeRange> busy;
    for (const auto& [group, activity] : index.activity) {
        if (trace.source(group.first).isMesh) {
            findChipActivity(trace, group, index);
        }
        std::ranges::copy(activity.busy().ranges(), std::back_inserter(busy));
    }
    if (TimeAxis axis(Intervals(std::move(busy)), trace.span()); axis.collapsesAny() && !trace.isOrdinal()) {
        index.collapsedAxis = std::make_shared<const TimeAxis>(std::move(axis));
    }
    return std::make_shared<const TimelineIndex>(std::move(index));
}

} // namespace kernlane
