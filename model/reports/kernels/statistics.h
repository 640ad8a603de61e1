#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// Over the launches whose duration is known; all unknown if there are none.
struct DurationStatistics {
    Maybe<Picoseconds> total;
    Maybe<Picoseconds> mean;
    Maybe<Picoseconds> median;
    Maybe<Picoseconds> min;
    Maybe<Picoseconds> max;
    /// Interpolated between its neighbours, as NumPy and pandas do by default.
    Maybe<Picoseconds> p95;
    /// Of the sample (n - 1), so unknown for a single launch.
    Maybe<Picoseconds> stddev;
};

std::vector<Picoseconds> knownDurations(const SelectedLaunches& launches);
DurationStatistics statisticsOf(std::vector<Picoseconds> durations);

} // namespace kernlane
