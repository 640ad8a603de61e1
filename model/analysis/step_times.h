#pragma once

#include "model/analysis/selection.h"

namespace kernlane {

struct StepKey {
    std::int64_t step = 0;
    Maybe<std::int64_t> rank;

    auto operator<=>(const StepKey&) const = default;
};

/// Each step in scope of each rank, with the time that its signposts cover, from the trace's start.
std::map<StepKey, std::optional<TimeRange>> stepRanges(const Selection& selection);

struct OddStep {
    StepKey key;
    /// "step 1 looks like warm-up: ...".
    std::string text;
};

/// A first step that looks like warm-up, and a last one that looks cut off. Of each kind, only the first rank's.
std::vector<OddStep> oddSteps(const Selection& selection);

struct StepOfRun {
    std::int64_t number = 0;
    /// The longest among the ranks.
    Maybe<Picoseconds> duration;
    /// Why it looks like warm-up or cut off; empty if it does not.
    std::string oddity;
};

/// Each step in scope once, for all ranks.
std::vector<StepOfRun> stepsOfRun(const Selection& selection);

/// When a launch ran, from the trace's start. Nothing unless it has a start and a duration.
std::optional<TimeRange> timeOnDevice(const Trace& trace, const SelectedLaunch& launch);

/// Whether the scope is one stretch of all work, so that a time with no launch in it is idle.
bool showsIdleTime(const Selection& selection);

/// How long the work took, as against the sum of its launches. It is the mean over devices and ranks.
struct Pace {
    /// From the first kernel that starts after all earlier ones have ended, to the last one's end. Copies are left out,
    /// as they run ahead on their own streams.
    Picoseconds onDevice{};
    /// Of that.
    Picoseconds idle{};
    /// The mean step.
    Maybe<Picoseconds> onHost;
};

/// `launches` are some of the selection's. Nothing unless `showsIdleTime`, and they have times.
std::optional<Pace> paceOf(const Selection& selection, const SelectedLaunches& launches, bool isPerStep);

} // namespace kernlane
