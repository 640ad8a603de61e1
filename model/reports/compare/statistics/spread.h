#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace kernlane {

/// How the units behind one side's figure vary. A unit is a recording, a step or a launch.
struct Sample {
    std::size_t units = 0;
    /// The units' values. Of launches, the means of runs of neighbours, which are closer to independent and to normal.
    std::vector<double> batches;
    /// The figure over the mean of the batches.
    double scale = 1;
    /// The largest batches that are left out.
    std::size_t trimmed = 0;
    /// What the figure's variance is known to be at least.
    double leastVariance = 0;

    [[nodiscard]] double figure() const;
    /// Of the figure, from this sample alone.
    [[nodiscard]] double variance() const;
};

/// Each value is a batch of its own.
Sample sampleOf(std::span<const double> values, double figure);
/// `durations` are in issue order.
Sample sampleOfLaunches(std::span<const double> durations, double figure);
/// Without the slowest fifth, and at least one of two or more.
Sample withoutSlowest(Sample sample);

enum class SampleUnit : std::uint8_t { Launch, Step, Recording };

struct SamplePair {
    Sample base;
    Sample candidate;
};

/// The evidence for one change.
struct Samples {
    SampleUnit unit = SampleUnit::Launch;
    SamplePair all;
    /// Without the slowest steps of each side, so that no warm-up or stall is in them.
    std::optional<SamplePair> typical;
    /// Of step time, without each side's first step. That step lacks the work that lies between two steps.
    std::optional<SamplePair> later;
};

/// The ways to tell noise. Each after the first is for one kind of pattern that would otherwise pass for noise.
enum class SpreadMethod : std::uint8_t {
    Plain,
    /// Each batch against its counterpart, for sides that share a pattern, such as layers of different sizes.
    Paired,
    /// From `Samples::typical`.
    Trimmed,
    /// From `Samples::later`.
    Later,
};

/// A change from one figure to another, and how uncertain it is.
struct Spread {
    double before = 0;
    double after = 0;
    double standardError = 0;
    double degreesOfFreedom = 0;
    SpreadMethod method = SpreadMethod::Plain;

    [[nodiscard]] double difference() const { return after - before; }
    [[nodiscard]] bool isKnown() const { return degreesOfFreedom >= 2; }
    /// Whether the figures are not those of all samples.
    [[nodiscard]] bool leavesOutSamples() const { return method >= SpreadMethod::Trimmed; }
    /// The chance of a difference this large, either way, if nothing had changed.
    [[nodiscard]] double pValue() const;
    /// Half the width of the interval that misses the true difference with this chance.
    [[nodiscard]] double margin(double errorRate) const;
};

Spread spreadBy(SpreadMethod method, const Samples& samples);
/// The plain one, unless another has an interval under half as wide.
Spread bestSpread(const Samples& samples);

/// The most that any one interval may miss.
inline constexpr double loosestErrorRate = 0.005;

/// The error rate to allow each of many tests, so that at most 5% of those that pass are false: the weighted procedure
/// of Benjamini and Hochberg. `weights` add up to 1.
std::vector<double> errorRatesFor(std::span<const double> pValues, std::span<const double> weights);

} // namespace kernlane
