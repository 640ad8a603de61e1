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
    /// The units' values. For launches, the means of consecutive launches, which are closer to independent and normal.
    std::vector<double> batches;
    /// The figure divided by the mean of the batches.
    double scale = 1;
    /// How many of the largest batches are left out.
    std::size_t trimmed = 0;
    /// A lower bound on the figure's variance.
    double leastVariance = 0;
    /// Further batches that are 0, and are not listed because a rare kernel has nearly as many as there are steps.
    std::size_t zeros = 0;

    [[nodiscard]] std::size_t batchCount() const { return batches.size() + zeros; }
    [[nodiscard]] double figure() const;
    /// The figure's variance, estimated from this sample alone.
    [[nodiscard]] double variance() const;
};

enum class SampleUnit : std::uint8_t { Launch, Step, Recording };

struct SamplePair {
    Sample base;
    Sample candidate;
};

/// The evidence for one change.
struct Samples {
    SampleUnit unit = SampleUnit::Launch;
    SamplePair all;
    /// Without the slowest steps of each side, which may be warm-up or stalls.
    std::optional<SamplePair> typical;
    /// For step time only: the samples without each side's first step, which lacks the work between two steps.
    std::optional<SamplePair> later;
    /// The batches of `all` are pairs of like serving steps, which differ too much in size for any other method.
    bool arePairs = false;
    /// For each pair, the factor by which the candidate's steps may take longer just by being larger.
    std::vector<double> growth;
};

/// The ways to estimate noise. Each after the first removes one kind of pattern that would otherwise pass for noise.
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
    /// Whether `before` and `after` are computed from only some of the samples.
    [[nodiscard]] bool leavesOutSamples() const { return method >= SpreadMethod::Trimmed; }
    /// The chance of a difference this large, either way, if nothing had changed.
    [[nodiscard]] double pValue() const;
    /// Half the width of the interval that misses the true difference with this chance.
    [[nodiscard]] double margin(double errorRate) const;
};

Spread spreadBy(SpreadMethod method, const Samples& samples);
/// The plain spread, unless another method gives an interval under half as wide.
Spread bestSpread(const Samples& samples);

/// The highest error rate of any one confidence interval.
inline constexpr double maxErrorRate = 0.005;

/// The error rate to allow each of many tests, so that at most 5% of those that pass are false: the weighted procedure
/// of Benjamini and Hochberg. `weights` add up to 1.
std::vector<double> errorRatesFor(std::span<const double> pValues, std::span<const double> weights);

} // namespace kernlane
