#include "model/reports/compare/stages.h"

#include "model/base/errors.h"
#include "model/reports/compare/matching.h"
#include "model/reports/compare/statistics/sampling.h"

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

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
        .candidateSamples = samples.all.candidate.units,
        .hasPairs = samples.arePairs};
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

/// The verdict of the confidence interval. Nothing if there are too few samples for an interval.
std::optional<Verdict> bySamples(const Judgement& judgement, double thresholdPercent)
{
    if (!judgement.interval) {
        return std::nullopt;
    }
    const bool containsZero
        = judgement.interval->begin <= Picoseconds::zero() && judgement.interval->end >= Picoseconds::zero();
    return containsZero ? Verdict::Noise
                        : byThreshold(judgement.spread.before, judgement.spread.after, thresholdPercent);
}

/// Without steps, launch counts are exact. However much the durations vary, a change in the count is real if it is
/// large or if the mean stayed the same.
bool isCausedByCount(const ComparisonRow& row, const Comparison& comparison)
{
    const double growth = row.candidate.timedCount / row.base.timedCount;
    const double meanRatio = picosecondsOf(row.candidate.time) / picosecondsOf(row.base.time) / growth;
    const bool isPlain = std::abs(std::log(growth)) >= std::log(1.5)
        || byThreshold(1, meanRatio, comparison.thresholdPercent) == Verdict::Same;
    return row.judgement.unit == SampleUnit::Launch && comparison.per != Per::Launch && isPlain
        && std::abs(std::log(meanRatio)) < std::abs(std::log(growth)) / 3;
}

/// Whether the side that seems faster has more launches with no duration.
bool mayComeFromMissingTimes(const ComparisonRow& row, Per per)
{
    const double more = row.candidate.untimedCount() - row.base.untimedCount();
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
    return isConfirmed || isCausedByCount(row, comparison) ? ofFigures : Verdict::Noise;
}

void judgeRows(std::vector<ComparisonRow>& rows, const Comparison& comparison, const RowSampler& sampler,
    const std::stop_token& stop)
{
    parallelFor(comparison.threads, rows.size(), [&](std::size_t index) {
        throwIfStopped(stop);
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
    // Half of the error budget is shared by time, so that thousands of tiny rows cannot hide a change in a large row.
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

/// The finest key that splits a row further. Nothing if the rows already use it.
std::optional<GroupBy> finerKey(const Comparison& comparison)
{
    const bool bothHaveShapes = keysToTry(comparison).front() == GroupBy::Shape;
    if (comparison.by == GroupBy::Op && bothHaveShapes) {
        return GroupBy::OpShape;
    }
    const bool bothHaveGrids = groupsByGrid(comparison.base.trace()) && groupsByGrid(comparison.candidate.trace())
        && !comparison.base.hasUnequalShapes;
    const GroupBy finest = bothHaveShapes || bothHaveGrids ? GroupBy::Shape : GroupBy::Kernel;
    return comparison.by == GroupBy::Shape || comparison.by == finest ? std::nullopt : std::optional(finest);
}

/// Shapes that moved in opposite directions widen a row's spread and cancel in its sum, yet each is a real change.
void findOpposedChanges(ComparisonRow& row, const Comparison& comparison, GroupBy finer, const RowSampler& sampler,
    const std::stop_token& stop)
{
    std::vector<ComparisonRow> parts = joinedRows(comparison, row, finer, stop);
    if (parts.size() < 2) {
        return;
    }
    judgeRows(parts, comparison, sampler, stop);
    // A part with too few samples to estimate its noise counts only if its change is large.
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

} // namespace

void judgeKernels(Comparison& comparison, const std::stop_token& stop)
{
    const RowSampler sampler(comparison);
    judgeRows(comparison.rows, comparison, sampler, stop);
    if (const std::optional<GroupBy> finer = comparison.per != Per::Launch ? finerKey(comparison) : std::nullopt) {
        // The loop over the rows is parallel, so the work on each row uses a single thread.
        const Comparison serial{.base = comparison.base,
            .candidate = comparison.candidate,
            .per = comparison.per,
            .thresholdPercent = comparison.thresholdPercent};
        parallelFor(comparison.threads, comparison.rows.size(), [&](std::size_t index) {
            ComparisonRow& row = comparison.rows[index];
            if (row.delta() && (row.judgement.verdict == Verdict::Noise || row.judgement.verdict == Verdict::Same)) {
                findOpposedChanges(row, serial, *finer, sampler, stop);
            }
        });
    }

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
    setInterval(judgement, candidate - base, maxErrorRate);
    const Verdict ofFigures = byThreshold(picosecondsOf(base), picosecondsOf(candidate), thresholdPercent);
    const Verdict ofSamples = bySamples(judgement, thresholdPercent).value_or(ofFigures);
    if (ofSamples == Verdict::Slower || ofSamples == Verdict::Faster) {
        judgement.verdict = ofSamples;
        change.isTrimmed = ofSamples != ofFigures && judgement.spread.leavesOutSamples();
    } else {
        judgement.verdict = ofFigures == Verdict::Same ? Verdict::Same : Verdict::Noise;
    }
    if (change.isTrimmed) {
        change.base = roundedTime(judgement.spread.before);
        change.candidate = roundedTime(judgement.spread.after);
    }
    return change;
}

} // namespace kernlane
