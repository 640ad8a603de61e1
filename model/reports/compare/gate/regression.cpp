#include "model/reports/compare/gate/regression.h"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace kernlane {
namespace {

bool risesAbove(const Spread& spread, double percent)
{
    // A rise of exactly the percentage must not fail through rounding.
    return spread.after > spread.before * (1 + percent / 100) * (1 + 1e-12);
}

bool isSureRise(const Spread& spread, double percent, double errorRate)
{
    return risesAbove(spread, percent) && spread.isKnown() && spread.pValue() < errorRate;
}

double medianOf(const Sample& sample)
{
    std::vector<double> values = sample.batches;
    std::ranges::sort(values);
    return sample.scale * std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

/// The caps to try, between the smallest value and the largest. The caps are densest where the values cluster.
std::vector<double> capLevels(std::vector<double> values)
{
    constexpr std::size_t mostStretches = 16;
    constexpr int levelsOfStretch = 8;
    std::ranges::sort(values);
    std::vector<double> levels{values.back()};
    const std::size_t stretches = std::min(mostStretches, values.size() - 1);
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
        const double low = values[(values.size() - 1) * stretch / stretches];
        const double high = values[(values.size() - 1) * (stretch + 1) / stretches];
        levels.push_back(low);
        // A stall can lie far above the other values, and the best cap then lies just above those values.
        for (int level = 1; level < levelsOfStretch; ++level) {
            levels.push_back(std::lerp(low, high, std::pow(static_cast<double>(level) / levelsOfStretch, 3)));
        }
    }
    return levels;
}

/// Whether the rise becomes significant once the candidate's samples are capped at some level.
bool isSureWhenCapped(SpreadMethod method, Samples samples, double percent, double errorRate)
{
    SamplePair& pair = method == SpreadMethod::Trimmed && samples.typical ? *samples.typical : samples.all;
    const std::vector<double> values = pair.candidate.batches;
    // With paired samples, the cap applies to the ratio to the baseline.
    std::vector<double> units(values.size(), 1);
    if (method == SpreadMethod::Paired || samples.arePairs) {
        if (pair.base.batches.size() != values.size() || std::ranges::min(pair.base.batches) <= 0) {
            return false;
        }
        units = pair.base.batches;
    }
    std::vector<double> heights;
    std::ranges::transform(values, units, std::back_inserter(heights), std::divides());
    pair.candidate.leastVariance = 0;
    Spread unit = spreadBy(method, samples);
    if (!unit.isKnown() || !risesAbove(unit, percent)) {
        return false;
    }
    unit.standardError = 1;
    const double errorsNeeded = unit.margin(errorRate);
    return std::ranges::any_of(capLevels(heights), [&](double level) {
        std::ranges::transform(values, units, pair.candidate.batches.begin(),
            [level](double value, double base) { return std::min(value, level * base); });
        const Spread capped = spreadBy(method, samples);
        return risesAbove(capped, percent) && capped.difference() > errorsNeeded * capped.standardError;
    });
}

/// A method other than the plain one needs `minDegrees` degrees of freedom.
Regression findRegression(const Samples& samples, double percent, double errorRate, double minDegrees)
{
    using enum Regression::Certainty;
    const Spread plain = spreadBy(SpreadMethod::Plain, samples);
    const Spread trimmed = spreadBy(SpreadMethod::Trimmed, samples);
    if (!plain.isKnown()) {
        return {risesAbove(plain, percent) ? Sure : None, plain};
    }
    if (!risesAbove(plain, percent) && !risesAbove(trimmed, percent)) {
        return {None, plain};
    }
    if (const Spread best = bestSpread(samples);
        best.degreesOfFreedom >= minDegrees && isSureRise(best, percent, errorRate)) {
        return {Sure, best};
    }
    return {isSureRise(plain, percent, errorRate) ? Sure : Doubtful, risesAbove(plain, percent) ? plain : trimmed};
}

/// The sign test, which no stall on either side can sway. It is sure if far more than half of the pairs of like steps
/// rise above the percentage, beyond what their sizes explain, and then gives the median rise. Else `ofMeans` stands.
Regression withSignTest(const Regression& ofMeans, const Samples& samples, double percent, double errorRate)
{
    const auto& [base, candidate] = samples.all;
    std::vector<double> ratios;
    double risen = 0;
    for (std::size_t pair = 0; pair < base.batches.size(); ++pair) {
        const double before = base.batches[pair];
        ratios.push_back(before > 0 ? candidate.batches[pair] / before : 1);
        risen += before > 0 && risesAbove({before * samples.growth[pair], candidate.batches[pair]}, percent) ? 1 : 0;
    }
    const boost::math::binomial coinTosses(static_cast<double>(ratios.size()), 0.5);
    if (ofMeans.certainty == Regression::Certainty::Sure || risen == 0
        || 2 * cdf(complement(coinTosses, risen - 1)) >= errorRate) {
        return ofMeans;
    }
    return {Regression::Certainty::Sure, {base.figure(), base.figure() * medianOf({.batches = ratios})}, true};
}

} // namespace

Regression findRegressionOfTotal(const Samples& samples, double percent, double errorRate)
{
    const Regression regression = findRegression(samples, percent, errorRate, 2);
    if (samples.arePairs) {
        return withSignTest(regression, samples, percent, errorRate);
    }
    // The medians reveal a rise that is hidden because the baseline has more slow steps than trimming removes.
    const Spread medians{medianOf(samples.all.base), medianOf(samples.all.candidate)};
    return regression.certainty == Regression::Certainty::None && risesAbove(medians, percent)
        ? Regression{Regression::Certainty::Doubtful, medians, true}
        : regression;
}

Regression findRegressionOfRow(const Samples& samples, double percent, double errorRate)
{
    // With fewer degrees of freedom, samples agree by chance so often that some row would be a false alarm.
    constexpr double minDegrees = 4;
    Regression regression = findRegression(samples, percent, errorRate, minDegrees);
    const auto isObscured = [&](SpreadMethod method) {
        return (method == SpreadMethod::Plain || spreadBy(method, samples).degreesOfFreedom >= minDegrees)
            && isSureWhenCapped(method, samples, percent, errorRate);
    };
    if (regression.certainty == Regression::Certainty::Doubtful
        && std::ranges::none_of(
            std::array{SpreadMethod::Plain, SpreadMethod::Paired, SpreadMethod::Trimmed}, isObscured)) {
        regression.certainty = Regression::Certainty::None;
    }
    return samples.arePairs ? withSignTest(regression, samples, percent, errorRate) : regression;
}

} // namespace kernlane
