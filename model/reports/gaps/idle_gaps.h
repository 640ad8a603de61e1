#pragma once

#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

/// A time in which a device ran no launch at all, in scope or not.
struct IdleGap {
    /// From the trace's start.
    TimeRange time;
    /// A launch of the gap's device: the one that ends the gap if `endsAtLaunch`, and else the nearest. If an export
    /// left that launch out, the index lies past the Source's last launch.
    LaunchRef next;
    bool endsAtLaunch = false;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> step;
    /// The host event that best overlaps the gap.
    std::optional<SliceRef> hostEvent;
};

inline constexpr std::size_t gapsListed = 100;

/// The longest first. A device's gaps are the scope's elapsed time minus the device's busy time. With a filter on
/// launches, a gap is in scope if the launches on both sides of it are.
std::vector<IdleGap> longestGaps(
    const SelectionPtr& selection, std::size_t count = gapsListed, const std::stop_token& stop = {});
Table gapTable(const TracePtr& trace, std::vector<IdleGap> gaps);

} // namespace kernlane
