#pragma once

#include "model/analysis/idle_gaps.h"
#include "model/analysis/kernel_list.h"
#include "model/analysis/time_breakdown.h"

namespace kernlane {

/// A sentence on a run, with its figure and what it leads to.
struct Finding {
    std::string text;
    /// From the trace's start.
    std::optional<TimeRange> time;
    std::string kernel;
};

/// The first look at a scope.
struct Overview {
    KernelListPtr kernels;
    TimeBreakdownPtr steps;
    TimeBreakdownPtr devices;
    std::vector<IdleGap> gaps;
    /// At most five, the weightiest first.
    std::vector<Finding> findings;
    /// "NVIDIA A100 · chrome-json · ranks 0..1 · 6 steps, median 77.4 ms".
    std::string description;
};

Overview overviewOf(const SelectionPtr& selection);

} // namespace kernlane
