#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// The steps in scope of one Process, by rising number.
std::vector<const StepTime*> stepsInScope(const Selection& selection, std::uint32_t process);

enum class Oddity : std::uint8_t { WarmUp, CutOff };

struct OddStep {
    Oddity oddity = Oddity::WarmUp;
    std::uint32_t process = 0;
    const StepTime* step = nullptr;
    /// "step 1 looks like warm-up: ...".
    std::string text;
    /// False for a warm-up that lengthens only the elapsed time.
    bool isInLaunches = true;
};

/// Of each Process, the steps in scope that the recording holds only a part of, and a first step that looks like
/// warm-up. Filters do not change them, and each Process keeps a step that is not odd.
std::vector<OddStep> oddSteps(const Selection& selection);

struct StepOfRun {
    std::int64_t number = 0;
    /// The longest elapsed time among the ranks and recordings.
    Maybe<Picoseconds> duration;
    std::optional<OddStep> odd;
};

/// Each step number in scope once.
std::vector<StepOfRun> stepsOfRun(const Selection& selection);

/// When a launch ran, from the trace's start. Nothing unless it has a start and a duration.
inline std::optional<TimeRange> timeOnDevice(const Trace& trace, const SelectedLaunch& launch)
{
    const Maybe<Picoseconds> start = trace.field(launch.ref, &Launch::start);
    return start && launch.duration
        ? std::optional(TimeRange{*start, *start + *launch.duration} + trace.offset(launch.ref.source))
        : std::nullopt;
}

/// Whether the scope is one stretch of all work, so that a time with no launch of the scope in it is idle.
bool showsIdleTime(const Selection& selection);

} // namespace kernlane
