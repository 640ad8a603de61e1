#pragma once

#include "model/base/time.h"
#include "model/scope/selection.h"

#include <vector>

namespace kernlane {

/// Statistics of the launches whose duration is known. All are unknown if there is no such launch.
struct DurationStatistics {
    Maybe<Picoseconds> total;
    Maybe<Picoseconds> mean;
    Maybe<Picoseconds> median;
    Maybe<Picoseconds> min;
    Maybe<Picoseconds> max;
    /// Interpolated between its neighbours, as NumPy and pandas do by default.
    Maybe<Picoseconds> p95;
    /// The sample standard deviation (n - 1), which is unknown for a single launch.
    Maybe<Picoseconds> stddev;
};

std::vector<Picoseconds> knownDurations(const SelectedLaunches& launches);
DurationStatistics statisticsOf(std::vector<Picoseconds> durations);

enum class HistogramScale : std::uint8_t { Linear, Logarithmic };

/// Several sets of durations counted into the same bins, so that they can be drawn over each other.
struct Histogram {
    TimeUnit unit = unitNs;
    /// In `unit`; one more than there are bins, or none if there are no durations.
    std::vector<double> edges;
    /// For each set, the count in each bin.
    std::vector<std::vector<std::size_t>> counts;
};

/// On the logarithmic scale, durations of 0 count into the first bin.
Histogram histogramOf(const std::vector<std::vector<Picoseconds>>& sets, HistogramScale scale);

} // namespace kernlane
