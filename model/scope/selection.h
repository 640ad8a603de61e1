#pragma once

#include "model/scope/scope.h"
#include "model/scope/selected_launches.h"
#include "model/scope/signpost_windows.h"

#include <stop_token>

namespace kernlane {

/// What a Scope keeps of a Trace: the input of every analysis.
struct Selection {
    TracePtr trace;
    Scope scope;
    SelectedLaunches launches;
    /// The same by Source, as a flag for each launch and for each slice. Both are empty if all launches are kept.
    std::vector<std::vector<bool>> keptLaunches;
    std::vector<std::vector<bool>> keptLaunchSlices;
    /// The steps in scope. Filters by kernel, kind or device do not change them.
    std::vector<std::int64_t> steps;
    /// The same for each Process.
    std::vector<std::vector<std::int64_t>> stepsOfProcess;
    /// For each Source, what the scope's signposts and ranks leave of it.
    std::vector<Windows> windows;
    /// Whether signposts or a range leave out part of a step in scope.
    bool cutsSteps = false;
    /// For each Source, the times that its signposts and steps keep, from the trace's start; none if the scope has
    /// no such part.
    std::optional<std::vector<std::vector<TimeRange>>> keptTimes;
    /// If nothing is left, the part of the scope that took the last launch.
    std::string_view emptiedBy;
    Diagnostics diagnostics;
};

using SelectionPtr = std::shared_ptr<const Selection>;

/// Throws UsageError if the scope names a signpost, step, rank or device that the trace does not have.
SelectionPtr select(TracePtr trace, const Scope& scope, const std::stop_token& stop = {});

/// Whether any launch has one.
bool hasShapes(const Selection& selection);

/// Unknown if there are launches and none has a duration.
Maybe<Picoseconds> totalDuration(const SelectedLaunches& launches);

/// "161 of 621 launches · launch time 41.179 ms (41,179,171 ns)".
std::string summaryOf(const Selection& selection);

} // namespace kernlane
