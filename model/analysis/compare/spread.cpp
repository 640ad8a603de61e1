#include "model/analysis/compare/spread.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

/// Few enough that each outlasts a slow drift, and enough to tell a variance.
constexpr std::size_t launchBatches = 8;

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

double freedomOf(const Sample& sample) { return std::max(0.0, static_cast<double>(sample.batches.size()) - 1); }

/// What the variance of one unit would be, if the units were independent and their batches varied as they do.
double unitVariance(const Sample& sample)
{
    return freedomOf(sample) == 0 ? 0
                                  : sumOfSquares(sample.batches) / freedomOf(sample) * static_cast<double>(sample.units)
            / static_cast<double>(sample.batches.size());
}

double figurePerMean(const Sample& sample) { return sample.mean != 0 ? sample.figure / sample.mean : 1; }

Spread spreadApart(const Sample& a, const Sample& b)
{
    const double freedom = freedomOf(a) + freedomOf(b);
    if (freedom == 0) {
        return {};
    }
    const double pooled = (unitVariance(a) * freedomOf(a) + unitVariance(b) * freedomOf(b)) / freedom;
    const auto varianceOf = [pooled](const Sample& own, const Sample& other) {
        // A few skewed timings mostly miss the tail, so the smaller side is taken to vary no less than both together.
        const double variance = own.units < other.units ? std::max(unitVariance(own), pooled) : unitVariance(own);
        return own.units == 0 ? 0 : std::pow(figurePerMean(own), 2) * variance / static_cast<double>(own.units);
    };
    return {std::sqrt(varianceOf(a, b) + varianceOf(b, a)), freedom};
}

/// The jackknife of the logarithm of the ratio. It is 0 if all batches change in proportion, and large if one batch
/// makes all the change.
Spread spreadInPairs(const Sample& a, const Sample& b)
{
    const double sumA = std::accumulate(a.batches.begin(), a.batches.end(), 0.0);
    const double sumB = std::accumulate(b.batches.begin(), b.batches.end(), 0.0);
    std::vector<double> ratios;
    std::ranges::transform(a.batches, b.batches, std::back_inserter(ratios),
        [&](double before, double after) { return std::log(sumB - after) - std::log(sumA - before); });
    const double error = std::sqrt(sumOfSquares(ratios) * freedomOf(a) / static_cast<double>(ratios.size()));
    // The logarithmic mean turns a difference of logarithms into one of figures.
    const double logRatio = std::log(b.figure) - std::log(a.figure);
    const double scale = std::abs(logRatio) > 1e-9 ? (b.figure - a.figure) / logRatio : a.figure;
    return std::isfinite(error) && std::isfinite(logRatio) ? Spread{error * scale, freedomOf(a)} : Spread();
}

} // namespace

Sample sampleOfSteps(std::span<const double> totals, double figure)
{
    return {totals.size(), {totals.begin(), totals.end()}, meanOf(totals), figure};
}

Sample sampleOfLaunches(std::span<const double> durations, double figure)
{
    Sample sample{.units = durations.size(), .mean = meanOf(durations), .figure = figure};
    const std::size_t batches = std::min(launchBatches, durations.size());
    for (std::size_t batch = 0; batch < batches; ++batch) {
        const std::size_t first = durations.size() * batch / batches;
        sample.batches.push_back(meanOf(durations.subspan(first, durations.size() * (batch + 1) / batches - first)));
    }
    return sample;
}

double Spread::pValue(double difference) const
{
    if (standardError <= 0) {
        return difference == 0 ? 1 : 0;
    }
    return 2 * cdf(complement(boost::math::students_t(degreesOfFreedom), std::abs(difference) / standardError));
}

double Spread::margin(double errorRate) const
{
    return standardError * quantile(complement(boost::math::students_t(degreesOfFreedom), errorRate / 2));
}

Spread spreadBetween(const Sample& a, const Sample& b)
{
    const Spread apart = spreadApart(a, b);
    const Spread inPairs = a.units == b.units ? spreadInPairs(a, b) : Spread();
    // Pairs halve the degrees of freedom, and a few of them often match by luck, so they must earn their place.
    const double leastGain = a.batches.size() < 6 ? 10 : 3;
    return inPairs.isKnown() && inPairs.standardError < apart.standardError / leastGain ? inPairs : apart;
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
