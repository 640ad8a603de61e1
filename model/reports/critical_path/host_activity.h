#pragma once

#include "model/base/intervals.h"
#include "model/base/searching.h"
#include "model/trace/trace.h"

#include <stop_token>

namespace kernlane {

/// A track, with its Source.
using HostThread = std::pair<std::uint32_t, TrackId>;

/// Calls `visit(ref, slice, time)` for the slices of one lane that overlap `times`, in order.
void forEachSliceDuring(
    const Trace& trace, std::uint32_t source, const Lane& lane, const Intervals& times, const auto& visit)
{
    const BlockVector<Slice>& slices = trace.source(source).slices;
    const Picoseconds offset = trace.offset(source);
    const std::vector<TimeRange>& ranges = times.ranges();
    for (std::size_t next = 0, range = 0; next < lane.size() && range < ranges.size();) {
        const Slice& slice = slices[lane[next]];
        if (slice.start + offset >= ranges[range].end) {
            range = partitionPointNear(range, ranges.size(), range,
                [&](std::size_t index) { return ranges[index].end <= slice.start + offset; });
        } else if (slice.end() + offset <= ranges[range].begin) {
            next = partitionPointNear(next, lane.size(), next,
                [&](std::size_t index) { return slices[lane[index]].end() + offset <= ranges[range].begin; });
        } else {
            visit(SliceRef{source, lane[next++]}, slice, TimeRange{slice.start + offset, slice.end() + offset});
        }
    }
}

/// Charges each moment of `times` to what the threads do: to the outermost op or call, or else to the innermost Python
/// function, or else to the innermost annotation, or else to no slice. A moment counts once for each range that has it.
void chargeHostTime(const Trace& trace, std::span<const HostThread> threads, std::span<const TimeRange> times,
    const std::stop_token& stop, const std::function<void(std::optional<SliceRef>, Picoseconds)>& charge);

} // namespace kernlane
