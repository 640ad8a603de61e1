#include "model/reports/compare/statistics/spread.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

/// Few enough that each outlasts a slow drift, and enough to tell a variance.
constexpr std::size_t launchBatches = 8;

/// Without the policy, Boost works in long doubles and takes several times as long.
using StudentsT = boost::math::students_t_distribution<double,
    boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

double meanOf(std::span<const double> values)
{
    return std::accumulate(values.begin(), values.end(), 0.0)
        / static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

double sumOfSquares(std::span<const double> values)
{
    const double mean = meanOf(values);
    return std::accumulate(values.begin(), values.end(), 0.0,
        [mean](double sum, double value) { return sum + (value - mean) * (value - mean); });
}

double freedomOf(const Sample& sample)
{
    return std::max(0.0, static_cast<double>(sample.batches.size() - sample.trimmed) - 1);
}

double unitsKept(const Sample& sample) { return static_cast<double>(sample.units - sample.trimmed); }

/// What the variance of one unit would be, if the units were independent and their batches varied as they do. As in
/// Yuen's test, a batch that is left out counts as the largest one that stays.
double unitVariance(const Sample& sample)
{
    if (freedomOf(sample) == 0) {
        return 0;
    }
    std::vector<double> winsorised = sample.batches;
    const auto kept = winsorised.end() - static_cast<std::ptrdiff_t>(sample.trimmed);
    std::fill(kept, winsorised.end(), *std::prev(kept));
    return sumOfSquares(winsorised) / freedomOf(sample) * static_cast<double>(sample.units)
        / static_cast<double>(sample.batches.size());
}

double varianceOfFigure(const Sample& sample, double ofUnit)
{
    return sample.units == 0 ? 0
                             : std::max(sample.leastVariance, sample.scale * sample.scale * ofUnit / unitsKept(sample));
}

Spread spreadApart(const SamplePair& pair, SampleUnit unit, SpreadMethod method)
{
    const auto& [a, b] = pair;
    Spread spread{a.figure(), b.figure(), 0, freedomOf(a) + freedomOf(b), method};
    if (spread.degreesOfFreedom == 0) {
        return spread;
    }
    const double ofA = unitVariance(a);
    const double ofB = unitVariance(b);
    // A few skewed timings mostly miss the tail, so the smaller side is taken to vary no less than both together.
    const double pooled = (ofA * freedomOf(a) + ofB * freedomOf(b)) / spread.degreesOfFreedom;
    spread.standardError = std::sqrt(varianceOfFigure(a, a.units < b.units ? std::max(ofA, pooled) : ofA)
        + varianceOfFigure(b, b.units < a.units ? std::max(ofB, pooled) : ofB));
    // Two steps that are left of three are often equal to the timer's tick, which is no sign that they never vary.
    if (spread.leavesOutSamples() && spread.degreesOfFreedom < 4) {
        spread.standardError = std::max(spread.standardError, 0.01 * std::min(spread.before, spread.after));
    }
    // With one degree of freedom, not even a doubling would be sure. Two recordings against one have that many.
    if (unit != SampleUnit::Launch && a.trimmed + b.trimmed == 0 && method != SpreadMethod::Later) {
        spread.degreesOfFreedom = std::max(2.0, spread.degreesOfFreedom);
    }
    return spread;
}

/// The jackknife of the logarithm of the ratio. It is 0 if all batches change in proportion, and large if one batch
/// makes all the change.
Spread spreadInPairs(const SamplePair& pair)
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
    const double error = std::sqrt(sumOfSquares(ratios) * freedomOf(a) / static_cast<double>(ratios.size()));
    // The logarithmic mean turns a difference of logarithms into one of figures.
    const double logRatio = std::log(spread.after) - std::log(spread.before);
    if (std::isfinite(error) && std::isfinite(logRatio)) {
        spread.standardError = error * (std::abs(logRatio) > 1e-9 ? spread.difference() / logRatio : spread.before);
        spread.degreesOfFreedom = freedomOf(a);
    }
    return spread;
}

/// Each further method is a further chance of a false alarm, so it gets only a part of the error rate.
double shareOfErrorRate(SpreadMethod method) { return method == SpreadMethod::Plain ? 1 : 0.25; }

} // namespace

double Sample::figure() const { return scale * meanOf(std::span(batches).first(batches.size() - trimmed)); }

double Sample::variance() const { return varianceOfFigure(*this, unitVariance(*this)); }

Sample sampleOf(std::span<const double> values, double figure)
{
    const double mean = meanOf(values);
    return {values.size(), {values.begin(), values.end()}, mean != 0 ? figure / mean : 1};
}

Sample sampleOfLaunches(std::span<const double> durations, double figure)
{
    std::vector<double> means;
    const std::size_t batches = std::min(launchBatches, durations.size());
    for (std::size_t batch = 0; batch < batches; ++batch) {
        const std::size_t first = durations.size() * batch / batches;
        means.push_back(meanOf(durations.subspan(first, durations.size() * (batch + 1) / batches - first)));
    }
    Sample sample = sampleOf(means, figure);
    sample.units = durations.size();
    return sample;
}

Sample withoutSlowest(Sample sample)
{
    std::ranges::sort(sample.batches);
    sample.trimmed = (sample.batches.size() + 3) / 5;
    return sample;
}

double Spread::pValue() const
{
    // Rounding leaves this much between two equal figures.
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
    if (method == SpreadMethod::Paired) {
        // Nothing makes the first recording of one side the counterpart of the other side's first.
        return samples.unit != SampleUnit::Recording ? spreadInPairs(samples.all) : Spread();
    }
    if (method != SpreadMethod::Plain) {
        const std::optional<SamplePair>& pair = method == SpreadMethod::Trimmed ? samples.typical : samples.later;
        return pair ? spreadApart(*pair, samples.unit, method) : Spread();
    }
    return spreadApart(samples.all, samples.unit, method);
}

Spread bestSpread(const Samples& samples)
{
    Spread best = spreadBy(SpreadMethod::Plain, samples);
    double toBeat = best.isKnown() ? best.margin(loosestErrorRate) / 2 : 0;
    for (const SpreadMethod method : {SpreadMethod::Paired, SpreadMethod::Trimmed, SpreadMethod::Later}) {
        // The test of the errors only saves working out a quantile.
        if (const Spread other = spreadBy(method, samples);
            other.isKnown() && other.standardError < toBeat / 3 && other.margin(loosestErrorRate) < toBeat) {
            best = other;
            toBeat = other.margin(loosestErrorRate);
        }
    }
    return best;
}

std::vector<double> errorRatesFor(std::span<const double> pValues, std::span<const double> weights)
{
    constexpr double falseShare = 0.05;
    std::vector<double> weighted;
    std::ranges::transform(pValues, weights, std::back_inserter(weighted), [](double p, double weight) {
        return p <= loosestErrorRate ? p / weight : std::numeric_limits<double>::infinity();
    });
    std::ranges::sort(weighted);
    std::size_t passing = weighted.size();
    while (passing > 1 && weighted[passing - 1] > falseShare * static_cast<double>(passing)) {
        --passing;
    }
    std::vector<double> rates;
    std::ranges::transform(weights, std::back_inserter(rates),
        [&](double weight) { return std::min(loosestErrorRate, falseShare * weight * static_cast<double>(passing)); });
    return rates;
}

} // namespace kernlane
