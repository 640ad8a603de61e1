#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace kernlane {

/// How the units behind one side's figure vary. A unit is a step or a launch, and the figure a multiple of their mean.
struct Sample {
    std::size_t units = 0;
    /// The means of runs of neighbouring units, which are closer to independent and to normal than the units.
    std::vector<double> batches;
    double mean = 0;
    double figure = 0;
};

/// Each unit is a batch of its own.
Sample sampleOfSteps(std::span<const double> totals, double figure);
/// `durations` are in issue order.
Sample sampleOfLaunches(std::span<const double> durations, double figure);

/// Of the difference between two figures.
struct Spread {
    double standardError = 0;
    double degreesOfFreedom = 0;

    [[nodiscard]] bool isKnown() const { return degreesOfFreedom >= 2; }
    /// The chance of a difference this large, either way, if nothing had changed.
    [[nodiscard]] double pValue(double difference) const;
    /// Half the width of the interval that misses the true difference with this chance.
    [[nodiscard]] double margin(double errorRate) const;
};

/// Where both sides have equally many units and share a pattern, such as layers of different sizes or a warm-up, batch
/// is set against batch, so that the pattern is not taken for noise.
Spread spreadBetween(const Sample& a, const Sample& b);

/// The most that any one interval may miss.
inline constexpr double loosestErrorRate = 0.005;

/// The error rate to allow each of many tests, so that at most 5% of those that pass are false: the weighted procedure
/// of Benjamini and Hochberg. `weights` add up to 1.
std::vector<double> errorRatesFor(std::span<const double> pValues, std::span<const double> weights);

} // namespace kernlane
