#pragma once

#include "model/analysis/selection.h"
#include "model/table/table.h"

namespace kernlane {

/// A time in which a device ran no launch at all, in scope or not.
struct IdleGap {
    /// From the trace's start.
    TimeRange time;
    /// The launch that ends it.
    LaunchRef next;
    /// The host event whose time is most like the gap's.
    std::optional<SliceRef> hostEvent;
};

inline constexpr std::size_t gapsListed = 100;

/// The longest first. A gap is in scope if the launches on both sides of it are.
std::vector<IdleGap> longestGaps(const SelectionPtr& selection, std::size_t count = gapsListed);
Table gapTable(const TracePtr& trace, std::vector<IdleGap> gaps);

} // namespace kernlane
