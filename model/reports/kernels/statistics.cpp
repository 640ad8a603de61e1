#include "model/reports/kernels/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kernlane {
namespace {

/// Reorders `durations`, which is not empty.
Picoseconds percentile(std::vector<Picoseconds>& durations, std::int64_t percent)
{
    const auto [index, hundredths] = std::div((std::ssize(durations) - 1) * percent, std::int64_t{100});
    const auto below = durations.begin() + index;
    std::nth_element(durations.begin(), below, durations.end());
    if (hundredths == 0) {
        return *below;
    }
    const Picoseconds gap = *std::min_element(below + 1, durations.end()) - *below;
    return *below + gap / 100 * hundredths + dividedRounded(gap % 100 * hundredths, 100);
}

Picoseconds sampleDeviation(const std::vector<Picoseconds>& durations, Picoseconds total)
{
    const auto count = static_cast<double>(durations.size());
    const double mean = static_cast<double>(total.count()) / count;
    double squares = 0;
    for (const Picoseconds duration : durations) {
        const double distance = static_cast<double>(duration.count()) - mean;
        squares += distance * distance;
    }
    return Picoseconds(std::llround(std::sqrt(squares / (count - 1))));
}

} // namespace

std::vector<Picoseconds> knownDurations(const SelectedLaunches& launches)
{
    std::vector<Picoseconds> durations;
    durations.reserve(launches.size());
    for (const SelectedLaunch& launch : launches) {
        if (launch.duration) {
            durations.push_back(*launch.duration);
        }
    }
    return durations;
}

DurationStatistics statisticsOf(std::vector<Picoseconds> durations)
{
    if (durations.empty()) {
        return {};
    }
    const Picoseconds total = std::accumulate(durations.begin(), durations.end(), Picoseconds::zero(), checkedSum);
    const auto [min, max] = std::ranges::minmax(durations);
    DurationStatistics statistics{
        .total = total, .mean = dividedRounded(total, std::ssize(durations)), .min = min, .max = max};
    if (durations.size() > 1) {
        statistics.stddev = sampleDeviation(durations, total);
    }
    statistics.median = percentile(durations, 50);
    statistics.p95 = percentile(durations, 95);
    return statistics;
}

} // namespace kernlane
