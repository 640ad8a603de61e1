#include "model/reports/compare/statistics/spread.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

/// Without the policy, Boost works in long doubles and takes several times as long.
using StudentsT = boost::math::students_t_distribution<double,
    boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

/// Of the values and of `repeats` times `repeated`.
double sumOfSquares(std::span<const double> values, std::size_t repeats = 0, double repeated = 0)
{
    const double mean = std::accumulate(values.begin(), values.end(), static_cast<double>(repeats) * repeated)
        / static_cast<double>(std::max<std::size_t>(values.size() + repeats, 1));
    return std::accumulate(values.begin(), values.end(),
        static_cast<double>(repeats) * (repeated - mean) * (repeated - mean),
        [mean](double sum, double value) { return sum + (value - mean) * (value - mean); });
}

double degreesOfFreedomOf(const Sample& sample)
{
    return std::max(0.0, static_cast<double>(sample.batchCount() - sample.trimmed) - 1);
}

double unitsKept(const Sample& sample) { return static_cast<double>(sample.units - sample.trimmed); }

/// The variance of one unit, estimated from the batches as if units were independent. As in Yuen's test, the batches
/// are winsorised: a trimmed batch counts as the largest remaining one.
double unitVariance(const Sample& sample)
{
    if (degreesOfFreedomOf(sample) == 0 || sample.trimmed >= sample.batches.size()) {
        return 0;
    }
    std::vector<double> winsorised = sample.batches;
    const auto kept = winsorised.end() - static_cast<std::ptrdiff_t>(sample.trimmed);
    std::fill(kept, winsorised.end(), *std::prev(kept));
    return sumOfSquares(winsorised, sample.zeros) / degreesOfFreedomOf(sample) * static_cast<double>(sample.units)
        / static_cast<double>(sample.batchCount());
}

double varianceOfFigure(const Sample& sample, double ofUnit)
{
    return sample.units == 0 ? 0
                             : std::max(sample.leastVariance, sample.scale * sample.scale * ofUnit / unitsKept(sample));
}

Spread unpairedSpread(const SamplePair& pair, SampleUnit unit, SpreadMethod method)
{
    const auto& [a, b] = pair;
    Spread spread{a.figure(), b.figure(), 0, degreesOfFreedomOf(a) + degreesOfFreedomOf(b), method};
    if (spread.degreesOfFreedom == 0) {
        return spread;
    }
    const double ofA = unitVariance(a);
    const double ofB = unitVariance(b);
    // A small sample of skewed timings often misses the tail, so the smaller side gets at least the pooled variance.
    const double pooled = (ofA * degreesOfFreedomOf(a) + ofB * degreesOfFreedomOf(b)) / spread.degreesOfFreedom;
    spread.standardError = std::sqrt(varianceOfFigure(a, a.units < b.units ? std::max(ofA, pooled) : ofA)
        + varianceOfFigure(b, b.units < a.units ? std::max(ofB, pooled) : ofB));
    // The few steps left after trimming are often equal within the timer's resolution, so assume at least 1% noise.
    if (spread.leavesOutSamples() && spread.degreesOfFreedom < 4) {
        spread.standardError = std::max(spread.standardError, 0.01 * std::min(spread.before, spread.after));
    }
    // Two recordings against one give one degree of freedom, with which not even a doubling would be significant.
    if (unit != SampleUnit::Launch && a.trimmed + b.trimmed == 0 && method != SpreadMethod::Later) {
        spread.degreesOfFreedom = std::max(2.0, spread.degreesOfFreedom);
    }
    return spread;
}

/// The jackknife of the logarithm of the ratio. It is 0 if all batches change in proportion, and large if one batch
/// makes all the change.
Spread pairedSpread(const SamplePair& pair)
{
    const auto& [a, b] = pair;
    Spread spread{.before = a.figure(), .after = b.figure(), .method = SpreadMethod::Paired};
    if (a.units != b.units) {
        return spread;
    }
    const double sumA = std::accumulate(a.batches.begin(), a.batches.end(), 0.0);
    const double sumB = std::accumulate(b.batches.begin(), b.batches.end(), 0.0);
    std::vector<double> ratios;
    std::ranges::transform(a.batches, b.batches, std::back_inserter(ratios),
        [&](double before, double after) { return std::log(sumB - after) - std::log(sumA - before); });
    const double error = std::sqrt(sumOfSquares(ratios, a.zeros, std::log(sumB) - std::log(sumA))
        * degreesOfFreedomOf(a) / static_cast<double>(a.batchCount()));
    // The logarithmic mean turns a difference of logarithms into one of figures.
    const double logRatio = std::log(spread.after) - std::log(spread.before);
    if (std::isfinite(error) && std::isfinite(logRatio)) {
        spread.standardError = error * (std::abs(logRatio) > 1e-9 ? spread.difference() / logRatio : spread.before);
        spread.degreesOfFreedom = degreesOfFreedomOf(a);
    }
    return spread;
}

/// If one pair has all the time of a side, the jackknife has no value, and the pairs' differences give the error.
Spread spreadOfLikeSteps(const SamplePair& pair)
{
    Spread spread = pairedSpread(pair);
    spread.method = SpreadMethod::Plain;
    if (const double degrees = degreesOfFreedomOf(pair.base); degrees > spread.degreesOfFreedom) {
        std::vector<double> differences;
        std::ranges::transform(pair.base.batches, pair.candidate.batches, std::back_inserter(differences),
            [&](double before, double after) { return after * pair.candidate.scale - before * pair.base.scale; });
        spread.standardError = std::sqrt(sumOfSquares(differences) / degrees / (degrees + 1));
        spread.degreesOfFreedom = degrees;
    }
    return spread;
}

/// Each further method is a further chance of a false alarm, so it gets only a part of the error rate.
double shareOfErrorRate(SpreadMethod method) { return method == SpreadMethod::Plain ? 1 : 0.25; }

} // namespace

double Sample::figure() const
{
    const auto kept = std::span(batches).first(batches.size() - std::min(trimmed, batches.size()));
    return scale
        * (std::accumulate(kept.begin(), kept.end(), 0.0)
            / static_cast<double>(std::max<std::size_t>(batchCount() - trimmed, 1)));
}

double Sample::variance() const { return varianceOfFigure(*this, unitVariance(*this)); }

double Spread::pValue() const
{
    // The difference that rounding can leave between two equal figures.
    if (standardError <= 0) {
        return std::abs(difference()) <= 1e-12 * before ? 1 : 0;
    }
    const StudentsT distribution(degreesOfFreedom);
    return std::min(
        1.0, 2 * cdf(complement(distribution, std::abs(difference()) / standardError)) / shareOfErrorRate(method));
}

double Spread::margin(double errorRate) const
{
    const StudentsT distribution(degreesOfFreedom);
    return standardError * quantile(complement(distribution, errorRate * shareOfErrorRate(method) / 2));
}

Spread spreadBy(SpreadMethod method, const Samples& samples)
{
    if (samples.arePairs) {
        return method == SpreadMethod::Plain ? spreadOfLikeSteps(samples.all) : Spread();
    }
    if (method == SpreadMethod::Paired) {
        // Nothing makes the first recording of one side the counterpart of the other side's first.
        return samples.unit != SampleUnit::Recording ? pairedSpread(samples.all) : Spread();
    }
    if (method != SpreadMethod::Plain) {
        const std::optional<SamplePair>& pair = method == SpreadMethod::Trimmed ? samples.typical : samples.later;
        return pair ? unpairedSpread(*pair, samples.unit, method) : Spread();
    }
    return unpairedSpread(samples.all, samples.unit, method);
}

Spread bestSpread(const Samples& samples)
{
    Spread best = spreadBy(SpreadMethod::Plain, samples);
    double toBeat = best.isKnown() ? best.margin(maxErrorRate) / 2 : 0;
    for (const SpreadMethod method : {SpreadMethod::Paired, SpreadMethod::Trimmed, SpreadMethod::Later}) {
        // Comparing the standard errors first only avoids computing a costly quantile.
        if (const Spread other = spreadBy(method, samples);
            other.isKnown() && other.standardError < toBeat / 3 && other.margin(maxErrorRate) < toBeat) {
            best = other;
            toBeat = other.margin(maxErrorRate);
        }
    }
    return best;
}

std::vector<double> errorRatesFor(std::span<const double> pValues, std::span<const double> weights)
{
    constexpr double falseShare = 0.05;
    std::vector<double> weighted;
    std::ranges::transform(pValues, weights, std::back_inserter(weighted), [](double p, double weight) {
        return p <= maxErrorRate ? p / weight : std::numeric_limits<double>::infinity();
    });
    std::ranges::sort(weighted);
    std::size_t passing = weighted.size();
    while (passing > 1 && weighted[passing - 1] > falseShare * static_cast<double>(passing)) {
        --passing;
    }
    std::vector<double> rates;
    std::ranges::transform(weights, std::back_inserter(rates),
        [&](double weight) { return std::min(maxErrorRate, falseShare * weight * static_cast<double>(passing)); });
    return rates;
}

} // namespace kernlane
