#include "model/analysis/compare/verdicts.h"

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

double picosecondsOf(Maybe<Picoseconds> time) { return static_cast<double>(time.valueOr({}).count()); }

bool liesInSteps(const ComparedLaunches& side, const Selection& selection)
{
    return std::ranges::all_of(side.launches,
        [&](const SelectedLaunch& launch) { return static_cast<bool>(selection.trace->launch(launch.ref).step); });
}

/// The ranks of a step wait for each other, so together they make one sample.
Sample stepSample(const ComparedLaunches& side, const Selection& selection, Per per)
{
    std::vector<double> totals(selection.steps.size());
    std::vector<double> counts(totals.size());
    double timed = 0;
    for (const SelectedLaunch& launch : side.launches) {
        const auto step = std::ranges::lower_bound(selection.steps, *selection.trace->launch(launch.ref).step);
        if (launch.duration && step != selection.steps.end()) {
            totals[step - selection.steps.begin()] += picosecondsOf(launch.duration);
            ++counts[step - selection.steps.begin()];
            ++timed;
        }
    }
    // A mean does not vary because a step launches more often, so that part is taken out.
    for (std::size_t step = 0; per == Per::Launch && step < totals.size(); ++step) {
        totals[step] -= picosecondsOf(side.time) * (counts[step] - timed / static_cast<double>(totals.size()));
    }
    return sampleOfSteps(totals, picosecondsOf(side.time));
}

Sample launchSample(const ComparedLaunches& side)
{
    std::vector<double> durations;
    durations.reserve(side.launches.size());
    for (const SelectedLaunch& launch : side.launches) {
        if (launch.duration) {
            durations.push_back(picosecondsOf(launch.duration));
        }
    }
    return sampleOfLaunches(durations, picosecondsOf(side.time));
}

Judgement spreadOf(const ComparisonRow& row, const Comparison& comparison)
{
    const Selection& base = *comparison.base;
    const Selection& candidate = *comparison.candidate;
    constexpr std::size_t fewestSteps = 4;
    const bool goesBySteps = !base.steps.empty() && !candidate.steps.empty()
        && base.steps.size() + candidate.steps.size() >= fewestSteps
        && (comparison.per == Per::Step || (liesInSteps(row.base, base) && liesInSteps(row.candidate, candidate)));
    const Sample a = goesBySteps ? stepSample(row.base, base, comparison.per) : launchSample(row.base);
    const Sample b = goesBySteps ? stepSample(row.candidate, candidate, comparison.per) : launchSample(row.candidate);
    return {.spread = goesBySteps ? spreadBetween(a, b) : spreadInPairs(a, b),
        .goesBySteps = goesBySteps,
        .baseSamples = a.units,
        .candidateSamples = b.units};
}

/// With no steps, the launches of a whole run differ mostly by what they are. Their noise is at most that of each
/// kernel and shape added up, however closely those move together.
Spread spreadOverShapes(const Comparison& comparison)
{
    const std::vector<ComparisonRow> regrouped
        = comparison.by == GroupBy::Shape ? std::vector<ComparisonRow>() : joinedRows(comparison, GroupBy::Shape);
    Spread sum;
    double judgedTime = 0;
    double freedom = 0;
    for (const ComparisonRow& row : comparison.by == GroupBy::Shape ? comparison.rows : regrouped) {
        if (const Spread spread = spreadInPairs(launchSample(row.base), launchSample(row.candidate));
            spread.isKnown()) {
            const double time = picosecondsOf(row.base.time) + picosecondsOf(row.candidate.time);
            sum.standardError += spread.standardError;
            judgedTime += time;
            freedom += spread.degreesOfFreedom * time;
        }
    }
    const double allTime = picosecondsOf(comparison.total.base.time) + picosecondsOf(comparison.total.candidate.time);
    sum.degreesOfFreedom = judgedTime > allTime / 2 ? std::round(freedom / judgedTime) : 0;
    return sum;
}

void decide(ComparisonRow& row, double errorRate, double thresholdPercent)
{
    Judgement& judgement = row.judgement;
    const Maybe<Picoseconds> delta = row.delta();
    if (!row.isMatched()) {
        judgement.verdict = row.base.count ? Verdict::Gone : Verdict::New;
        return;
    }
    if (!delta) {
        const bool isEqual = row.base.count == row.candidate.count && !row.base.time && !row.candidate.time;
        judgement.verdict = isEqual ? Verdict::Same : Verdict::Unknown;
        return;
    }
    if (judgement.spread.isKnown()) {
        const double widest = picosecondsOf(Picoseconds(longestSpan));
        judgement.margin = Picoseconds(std::llround(std::min(judgement.spread.margin(errorRate), widest)));
    }
    // Of the smaller side, so that swapping the sides swaps slower and faster and changes nothing else.
    const double threshold = thresholdPercent / 100 * picosecondsOf(std::min(row.base.time, row.candidate.time));
    if (std::abs(picosecondsOf(delta)) <= threshold) {
        judgement.verdict = Verdict::Same;
    } else if (judgement.margin && std::chrono::abs(*delta) <= *judgement.margin) {
        judgement.verdict = Verdict::Noise;
    } else {
        judgement.verdict = *delta > Picoseconds::zero() ? Verdict::Slower : Verdict::Faster;
    }
}

void judgeTotal(Comparison& comparison)
{
    ComparisonRow& total = comparison.total;
    if (total.isMatched() && total.delta()) {
        total.judgement = spreadOf(total, comparison);
        Spread& spread = total.judgement.spread;
        if (!total.judgement.goesBySteps && comparison.per != Per::Launch) {
            const Spread overShapes = spreadOverShapes(comparison);
            spread = !overShapes.isKnown() || overShapes.standardError < spread.standardError ? overShapes : spread;
        }
    }
    if (total.base.count || total.candidate.count) {
        decide(total, loosestErrorRate, comparison.thresholdPercent);
    }
}

} // namespace

void judge(Comparison& comparison)
{
    std::vector<ComparisonRow*> tested;
    std::vector<double> pValues;
    std::vector<double> weights;
    double allTime = 0;
    for (ComparisonRow& row : comparison.rows) {
        if (row.isMatched() && row.delta()) {
            row.judgement = spreadOf(row, comparison);
        }
        if (row.judgement.spread.isKnown()) {
            tested.push_back(&row);
            pValues.push_back(row.judgement.spread.pValue(picosecondsOf(row.delta())));
            allTime += weights.emplace_back(picosecondsOf(row.base.time) + picosecondsOf(row.candidate.time) + 1);
        } else {
            decide(row, 0, comparison.thresholdPercent);
        }
    }
    // Half of the allowance for errors goes where the time is, so thousands of tiny rows cannot hide a large one.
    for (double& weight : weights) {
        weight = (weight / allTime + 1 / static_cast<double>(weights.size())) / 2;
    }
    const std::vector<double> errorRates = errorRatesFor(pValues, weights);
    for (std::size_t index = 0; index < tested.size(); ++index) {
        decide(*tested[index], errorRates[index], comparison.thresholdPercent);
    }
    judgeTotal(comparison);
}

} // namespace kernlane
