#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// The steps in scope of one Process, by rising number.
std::vector<const StepTime*> stepsInScope(const Selection& selection, std::uint32_t process);

enum class OutlierKind : std::uint8_t { WarmUp, CutOff };

struct OutlierStep {
    OutlierKind kind = OutlierKind::WarmUp;
    std::uint32_t process = 0;
    const StepTime* step = nullptr;
    /// "step 1 looks like warm-up: ...".
    std::string text;
    /// False for a warm-up that lengthens only the elapsed time.
    bool isInLaunches = true;
};

/// For each Process, the steps in scope that were only partly recorded, and a first step that looks like warm-up.
/// Launch filters do not change the result, and each Process keeps at least one step that is no outlier.
std::vector<OutlierStep> outlierSteps(const Selection& selection);

struct StepOfRun {
    std::int64_t number = 0;
    /// The longest elapsed time among the ranks and recordings.
    Maybe<Picoseconds> duration;
    std::optional<OutlierStep> outlier;
};

/// One entry for each step number in scope.
std::vector<StepOfRun> stepsOfRun(const Selection& selection);

/// When a launch ran, from the trace's start. Nothing unless it has a start and a duration.
inline std::optional<TimeRange> timeOnDevice(const Trace& trace, const SelectedLaunch& launch)
{
    const Maybe<Picoseconds> start = trace.field(launch.ref, &Launch::start);
    return start && launch.duration
        ? std::optional(TimeRange{*start, *start + *launch.duration} + trace.offset(launch.ref.source))
        : std::nullopt;
}

/// Whether the scope is one unfiltered stretch of time, so that a time with no launch in scope is idle.
bool showsIdleTime(const Selection& selection);

} // namespace kernlane
