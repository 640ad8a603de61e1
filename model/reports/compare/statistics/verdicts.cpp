#include "model/reports/compare/statistics/verdicts.h"

#include "model/reports/compare/matching.h"
#include "model/reports/compare/statistics/sampling.h"

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

double picosecondsOf(Maybe<Picoseconds> time) { return static_cast<double>(time.valueOr({}).count()); }

Picoseconds roundedTime(double picoseconds)
{
    const double widest = picosecondsOf(Picoseconds(longestSpan));
    return Picoseconds(std::llround(std::clamp(picoseconds, -widest, widest)));
}

Judgement judgementOf(const Samples& samples)
{
    return {.unit = samples.unit,
        .spread = bestSpread(samples),
        .baseSamples = samples.all.base.units,
        .candidateSamples = samples.all.candidate.units};
}

void setInterval(Judgement& judgement, Picoseconds delta, double errorRate)
{
    if (const Spread& spread = judgement.spread; spread.isKnown()) {
        const Picoseconds middle = spread.leavesOutSamples() ? roundedTime(spread.difference()) : delta;
        const Picoseconds margin = roundedTime(spread.margin(errorRate));
        judgement.interval = TimeRange{middle - margin, middle + margin};
    }
}

/// The threshold is a share of the smaller side, so that swapping the sides swaps slower and faster.
Verdict byThreshold(double before, double after, double thresholdPercent)
{
    if (std::abs(after - before) <= thresholdPercent / 100 * std::min(before, after)) {
        return Verdict::Same;
    }
    return after > before ? Verdict::Slower : Verdict::Faster;
}

/// Slower or faster, if the samples leave no doubt of it. With too few to tell, nothing.
std::optional<Verdict> bySamples(const Judgement& judgement, double thresholdPercent)
{
    if (!judgement.interval) {
        return std::nullopt;
    }
    const bool holdsZero
        = judgement.interval->begin <= Picoseconds::zero() && judgement.interval->end >= Picoseconds::zero();
    return holdsZero ? Verdict::Noise : byThreshold(judgement.spread.before, judgement.spread.after, thresholdPercent);
}

/// With no steps, counts are exact. A change in them is no noise, however unlike the launches are, if it is large or if
/// the mean stayed the same.
bool isMadeByCount(const ComparisonRow& row, const Comparison& comparison)
{
    const double growth = row.candidate.timedCount / row.base.timedCount;
    const double meanRatio = picosecondsOf(row.candidate.time) / picosecondsOf(row.base.time) / growth;
    const bool isPlain = std::abs(std::log(growth)) >= std::log(1.5)
        || byThreshold(1, meanRatio, comparison.thresholdPercent) == Verdict::Same;
    return row.judgement.unit == SampleUnit::Launch && comparison.per != Per::Launch && isPlain
        && std::abs(std::log(meanRatio)) < std::abs(std::log(growth)) / 3;
}

/// The side that seems to take less time has more launches whose time is unknown.
bool mayComeFromMissingTimes(const ComparisonRow& row, Per per)
{
    const double more = row.candidate.unitCount().value_or(0) - row.candidate.timedCount
        - (row.base.unitCount().value_or(0) - row.base.timedCount);
    return per != Per::Launch && std::abs(more) > 1e-9 && more * picosecondsOf(row.delta()) < 0;
}

Verdict verdictOf(const ComparisonRow& row, const Comparison& comparison)
{
    if (row.unpaired != Unpaired::No) {
        return Verdict::Unpaired;
    }
    if (!row.isMatched()) {
        return row.base.count ? Verdict::Gone : Verdict::New;
    }
    if (!row.delta()) {
        const bool isEqual = row.base.count == row.candidate.count && !row.base.time && !row.candidate.time;
        return isEqual ? Verdict::Same : Verdict::Unknown;
    }
    const Verdict ofFigures
        = byThreshold(picosecondsOf(row.base.time), picosecondsOf(row.candidate.time), comparison.thresholdPercent);
    if (ofFigures == Verdict::Same) {
        return ofFigures;
    }
    if (mayComeFromMissingTimes(row, comparison.per)) {
        return Verdict::Unknown;
    }
    // A verdict never contradicts the row's own figures.
    const bool isConfirmed = bySamples(row.judgement, comparison.thresholdPercent).value_or(ofFigures) == ofFigures;
    return isConfirmed || isMadeByCount(row, comparison) ? ofFigures : Verdict::Noise;
}

void judgeRows(std::vector<ComparisonRow>& rows, const Comparison& comparison, const RowSampler& sampler)
{
    parallelFor(comparison.threads, rows.size(), [&](std::size_t index) {
        if (ComparisonRow& row = rows[index]; row.isMatched() && row.delta()) {
            row.judgement = judgementOf(sampler.finestSamplesOf(row));
        }
    });
    std::vector<ComparisonRow*> tested;
    std::vector<double> pValues;
    std::vector<double> weights;
    double allTime = 0;
    for (ComparisonRow& row : rows) {
        if (row.judgement.spread.isKnown()) {
            tested.push_back(&row);
            pValues.push_back(row.judgement.spread.pValue());
            allTime += weights.emplace_back(picosecondsOf(row.base.time) + picosecondsOf(row.candidate.time) + 1);
        }
    }
    // Half of the allowance for errors goes where the time is, so thousands of tiny rows cannot hide a large one.
    for (double& weight : weights) {
        weight = (weight / allTime + 1 / static_cast<double>(weights.size())) / 2;
    }
    const std::vector<double> errorRates = errorRatesFor(pValues, weights);
    for (std::size_t index = 0; index < tested.size(); ++index) {
        setInterval(tested[index]->judgement, *tested[index]->delta(), errorRates[index]);
    }
    for (ComparisonRow& row : rows) {
        row.judgement.verdict = verdictOf(row, comparison);
    }
}

/// The key that splits a row into parts that each do one job.
std::optional<GroupBy> finerKey(const Comparison& comparison)
{
    const bool bothHaveShapes = keysToTry(comparison).front() == GroupBy::Shape
        || (groupsByGrid(comparison.base.trace()) && groupsByGrid(comparison.candidate.trace()));
    if (comparison.by == GroupBy::Op && keysToTry(comparison).front() == GroupBy::Shape) {
        return GroupBy::OpShape;
    }
    const GroupBy finest = bothHaveShapes ? GroupBy::Shape : GroupBy::Kernel;
    return comparison.by == GroupBy::Shape || comparison.by == finest ? std::nullopt : std::optional(finest);
}

/// Shapes that moved in opposite directions widen a row's spread and cancel in its sum, yet each is a real change.
void lookInside(ComparisonRow& row, const Comparison& comparison, GroupBy finer, const RowSampler& sampler)
{
    std::vector<ComparisonRow> parts = joinedRows(comparison, row, finer);
    if (parts.size() < 2) {
        return;
    }
    judgeRows(parts, comparison, sampler);
    // A part with too few samples to tell its noise counts only if it changed by much.
    constexpr double surePercent = 25;
    for (const ComparisonRow& part : parts) {
        const Verdict bySize
            = byThreshold(picosecondsOf(part.base.time), picosecondsOf(part.candidate.time), surePercent);
        if (part.judgement.interval || bySize != Verdict::Same) {
            row.lost += part.judgement.verdict == Verdict::Slower ? *part.delta() : Picoseconds::zero();
            row.gained -= part.judgement.verdict == Verdict::Faster ? *part.delta() : Picoseconds::zero();
        }
    }
    const double least = comparison.thresholdPercent / 100 * picosecondsOf(std::min(row.base.time, row.candidate.time));
    if (picosecondsOf(std::min(row.lost, row.gained)) > least) {
        row.judgement.verdict = Verdict::Mixed;
    }
}

void findMixedRows(Comparison& comparison, const RowSampler& sampler)
{
    const std::optional<GroupBy> finer = comparison.per != Per::Launch ? finerKey(comparison) : std::nullopt;
    if (!finer) {
        return;
    }
    // The rows are shared among the threads, so each row is worked on by one.
    const Comparison serial{.base = comparison.base,
        .candidate = comparison.candidate,
        .per = comparison.per,
        .thresholdPercent = comparison.thresholdPercent};
    parallelFor(comparison.threads, comparison.rows.size(), [&](std::size_t index) {
        ComparisonRow& row = comparison.rows[index];
        if (row.delta() && (row.judgement.verdict == Verdict::Noise || row.judgement.verdict == Verdict::Same)) {
            lookInside(row, serial, *finer, sampler);
        }
    });
}

} // namespace

void judgeKernels(Comparison& comparison)
{
    const RowSampler sampler(comparison);
    judgeRows(comparison.rows, comparison, sampler);
    findMixedRows(comparison, sampler);

    const ComparisonRow& total = comparison.total;
    OverallChange& change = comparison.kernelTime = {total.base.time, total.candidate.time};
    if (total.isMatched() && total.delta()) {
        change = judgeOverall(*total.base.time, *total.candidate.time, sampler.samplesOf(total, comparison.per),
            comparison.thresholdPercent);
        if (change.judgement.verdict != Verdict::Same && mayComeFromMissingTimes(total, comparison.per)) {
            change.judgement.verdict = Verdict::Unknown;
        }
    }
}

OverallChange judgeOverall(Picoseconds base, Picoseconds candidate, const Samples& samples, double thresholdPercent)
{
    OverallChange change{base, candidate, judgementOf(samples)};
    Judgement& judgement = change.judgement;
    setInterval(judgement, candidate - base, loosestErrorRate);
    const Verdict ofFigures = byThreshold(picosecondsOf(base), picosecondsOf(candidate), thresholdPercent);
    const Verdict ofSamples = bySamples(judgement, thresholdPercent).value_or(ofFigures);
    if (ofSamples == Verdict::Slower || ofSamples == Verdict::Faster) {
        judgement.verdict = ofSamples;
        change.isTypical = ofSamples != ofFigures && judgement.spread.leavesOutSamples();
    } else {
        judgement.verdict = ofFigures == Verdict::Same ? Verdict::Same : Verdict::Noise;
    }
    if (change.isTypical) {
        change.base = roundedTime(judgement.spread.before);
        change.candidate = roundedTime(judgement.spread.after);
    }
    return change;
}

} // namespace kernlane
