#pragma once

#include "model/reports/gaps/idle_gaps.h"
#include "model/reports/kernels/kernel_list.h"
#include "model/reports/report.h"
#include "model/reports/steps/phases.h"
#include "model/reports/steps/time_breakdown.h"

namespace kernlane {

/// A summary of a scope: its tables, its key figures and at most five findings.
struct Overview : Highlights {
    KernelListPtr kernels;
    TimeBreakdownPtr steps;
    TimeBreakdownPtr devices;
    std::vector<IdleGap> gaps;
    /// Empty unless a serving engine marked the steps.
    std::vector<PhaseRow> phases;
    /// "PyTorch trace · 2 × NVIDIA A100 · ranks 0..1 · 6 steps, median 77.4 ms".
    std::string description;
    /// In a trace without steps, how often its launches repeat. 0 if they do not.
    std::size_t iterations = 0;
};

Overview overviewOf(const SelectionPtr& selection, const std::stop_token& stop = {});

} // namespace kernlane
