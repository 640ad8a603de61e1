#pragma once

#include "model/scope/launch_ranges.h"
#include "model/scope/scope.h"
#include "model/scope/selected_launches.h"

#include <stop_token>

namespace kernlane {

/// What a Scope keeps of a Trace: the input of every analysis.
struct Selection {
    TracePtr trace;
    Scope scope;
    SelectedLaunches launches;
    /// For each Source, a flag for each launch and for each slice. Both are empty if all launches are kept.
    std::vector<std::vector<bool>> keptLaunches;
    std::vector<std::vector<bool>> keptLaunchSlices;
    /// The steps that the scope defines, or else the recorded ones, whether they are in scope or not.
    StepsPtr allSteps;
    /// For each Process, the ascending numbers of the steps that the step filters keep. Nothing if none is on.
    std::optional<std::vector<std::vector<std::int64_t>>> chosenSteps;
    /// The numbers of the steps in scope. Filters by kernel or kind do not change them.
    std::vector<std::int64_t> steps;
    std::vector<std::vector<std::int64_t>> stepsOfProcess;
    /// For each Source, the launches that the scope's signposts and ranks keep.
    std::vector<LaunchRanges> launchRanges;
    /// Whether signposts or a time range leave out part of a step in scope.
    bool cutsSteps = false;
    /// For each Source, the times that the signposts, steps and time range keep, from the trace's start. Nothing if
    /// the scope has no such filter.
    std::optional<std::vector<std::vector<TimeRange>>> keptTimes;
    /// If no launch is left, the filter that dropped the last one.
    std::string_view emptiedBy;
    Diagnostics diagnostics;

    [[nodiscard]] bool isChosen(std::uint32_t process, std::int64_t step) const
    {
        return !chosenSteps || std::ranges::binary_search((*chosenSteps)[process], step);
    }
};

using SelectionPtr = std::shared_ptr<const Selection>;

/// Throws UsageError if the scope names a signpost, step, rank or device that the trace does not have.
SelectionPtr select(TracePtr trace, const Scope& scope, const std::stop_token& stop = {});

/// Whether any launch in scope has a shape.
bool hasShapes(const Selection& selection);

/// Unknown if there are launches and none has a duration.
Maybe<Picoseconds> totalDuration(const SelectedLaunches& launches);

/// "161 of 621 launches · kernel time 41.18 ms".
std::string summaryOf(const Selection& selection);

} // namespace kernlane
