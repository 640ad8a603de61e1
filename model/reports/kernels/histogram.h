#pragma once

#include "model/base/time.h"

#include <vector>

namespace kernlane {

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
