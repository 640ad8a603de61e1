#include "model/reports/kernels/statistics.h"

#include "model/table/display_format.h"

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

/// Bins are a whole number of clock ticks wide, since a coarse clock would otherwise leave empty bins.
std::vector<double> linearEdges(Picoseconds low, Picoseconds high, std::int64_t tick, std::int64_t bins)
{
    const std::int64_t width = ((high - low).count() / tick / bins + 1) * tick;
    const double first = std::max(0.0, static_cast<double>(low.count()) - static_cast<double>(tick) / 2);
    std::vector<double> edges{first};
    while (edges.back() <= static_cast<double>(high.count())) {
        edges.push_back(first + static_cast<double>(width) * static_cast<double>(edges.size()));
    }
    return edges;
}

std::vector<double> logarithmicEdges(Picoseconds smallestPositive, Picoseconds high, std::int64_t bins)
{
    constexpr double margin = 1.02;
    const double first = static_cast<double>(smallestPositive.count()) / margin;
    const double ratio = static_cast<double>(high.count()) * margin / first;
    std::vector<double> edges;
    for (std::int64_t edge = 0; edge <= bins; ++edge) {
        edges.push_back(first * std::pow(ratio, static_cast<double>(edge) / static_cast<double>(bins)));
    }
    return edges;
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

Histogram histogramOf(const std::vector<std::vector<Picoseconds>>& sets, HistogramScale scale)
{
    Picoseconds low = Picoseconds::max();
    Picoseconds smallestPositive = Picoseconds::max();
    Picoseconds high{};
    std::int64_t tick = unitUs.length.count();
    std::size_t count = 0;
    for (const std::vector<Picoseconds>& set : sets) {
        for (const Picoseconds duration : set) {
            low = std::min(low, duration);
            high = std::max(high, duration);
            smallestPositive = duration.count() > 0 ? std::min(smallestPositive, duration) : smallestPositive;
            tick = duration.count() % tick == 0 ? tick : std::gcd(tick, duration.count());
        }
        count += set.size();
    }
    if (count == 0) {
        return {};
    }

    const std::int64_t bins = std::clamp<std::int64_t>(std::llround(3 * std::sqrt(count)), 12, 60);
    const bool isLogarithmic = scale == HistogramScale::Logarithmic && high.count() > 0;
    Histogram histogram{.unit = unitOfFigures(high),
        .edges = isLogarithmic ? logarithmicEdges(smallestPositive, high, bins) : linearEdges(low, high, tick, bins)};
    for (const std::vector<Picoseconds>& set : sets) {
        std::vector<std::size_t>& counts = histogram.counts.emplace_back(histogram.edges.size() - 1);
        for (const Picoseconds duration : set) {
            const auto inner = histogram.edges.begin() + 1;
            ++counts[std::upper_bound(inner, histogram.edges.end() - 1, static_cast<double>(duration.count())) - inner];
        }
    }
    for (double& edge : histogram.edges) {
        edge /= static_cast<double>(histogram.unit.length.count());
    }
    return histogram;
}

} // namespace kernlane
