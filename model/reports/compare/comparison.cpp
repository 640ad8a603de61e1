#include "model/reports/compare/comparison.h"

#include "model/base/errors.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/reports/compare/matching.h"
#include "model/reports/compare/stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

void dropLaunchesWithoutCounterpart(SelectedLaunches& launches, const ComparedSide& side, Diagnostics& diagnostics)
{
    const Trace& trace = side.trace();
    const std::size_t before = launches.size();
    launches = launches.where(
        [&](const SelectedLaunch& launch) { return !trace.field(launch.ref, &Launch::hasNoCounterpart); });
    if (const std::size_t dropped = before - launches.size(); dropped > 0) {
        diagnostics.state(Severity::Note,
            fmt::format("{} of the {}, left out: {}",
                trace.isSimulated() ? "ops with no kernel type" : "launches that no simulation lists", side.role,
                countText(dropped)));
    }
}

void measureTotal(Comparison& comparison, Diagnostics& notes)
{
    auto [base, candidate] = forBothSides(comparison, [&](const ComparedSide& side, auto /*half*/) {
        Diagnostics leftOut;
        SelectedLaunches launches
            = comparison.per == Per::Step || side.pairs > 0 ? launchesInSteps(side, leftOut) : side.selection->launches;
        if (isSimulationAgainstMeasurement(comparison)) {
            dropLaunchesWithoutCounterpart(launches, side, leftOut);
        }
        return std::pair(measure(std::move(launches), side, comparison.per), std::move(leftOut));
    });
    comparison.total = {.base = std::move(base.first), .candidate = std::move(candidate.first)};
    notes.append(base.second);
    notes.append(candidate.second);
}

/// A kernel that the simulation does not model still takes time, so unmatched rows are left out of the total.
void excludeUnmatchedRows(Comparison& comparison)
{
    std::vector<const ComparisonRow*> matched;
    for (ComparisonRow& row : comparison.rows) {
        if (row.isMatched()) {
            matched.push_back(&row);
        } else {
            const bool isSimulated = (row.base.count ? comparison.base : comparison.candidate).trace().isSimulated();
            row.unpaired = isSimulated ? Unpaired::NotMeasured : Unpaired::NotSimulated;
        }
    }
    comparison.total = combinedRow(comparison, comparison.total, matched);
}

void sortRows(std::vector<ComparisonRow>& rows)
{
    // Rows without a delta are ordered by the time of the side that has one, and then by the change in launches.
    const auto weightOf = [](const ComparisonRow& row) {
        const Maybe<Picoseconds> time = std::max(row.base.time, row.candidate.time);
        return std::tuple(row.unpaired < Unpaired::NotSimulated, std::chrono::abs(row.delta().valueOr({})),
            row.unpaired >= Unpaired::NotSimulated ? time : std::nullopt,
            std::abs(row.candidate.count.value_or(0) - row.base.count.value_or(0)));
    };
    sortLargestFirst(rows, weightOf);
}

void noteWhatIsUncertain(const Comparison& comparison, Diagnostics& notes)
{
    const auto note = [&](std::string text) { notes.state(Severity::Note, std::move(text)); };
    if (comparison.by == GroupBy::Shape
        && (groupsByGrid(comparison.base.trace()) || groupsByGrid(comparison.candidate.trace()))) {
        note(std::string(gridGroupingNote));
    }
    if (const std::size_t unjudged = rowsWithTooFewSamples(comparison); unjudged > 0) {
        note(fmt::format(
            "rows judged by the threshold alone, because they have too few samples to estimate their noise: {}",
            countText(unjudged)));
    }
    const Judgement& total = comparison.kernelTime.judgement;
    constexpr std::size_t fewSamples = 6;
    if (total.interval && total.baseSamples + total.candidateSamples <= fewSamples) {
        note(fmt::format("with so few {}, only large changes can be told from noise; record five or more for each side",
            total.unit == SampleUnit::Recording ? "recordings" : "steps"));
    }
    const auto isChangedCollective = [&](const ComparisonRow& row) {
        const Verdict verdict = row.judgement.verdict;
        return (verdict == Verdict::Slower || verdict == Verdict::Faster) && isCommunication(comparison, row);
    };
    if (std::ranges::any_of(comparison.rows, isChangedCollective)) {
        note("the time of communication includes waiting for other ranks, and compute may hide it");
    }
    if (std::ranges::count(comparison.rows, Unpaired::UnknownOp, &ComparisonRow::unpaired) > 0) {
        note("launches with no known op cannot be matched, and have one row for each side");
    }
    const Selection& a = *comparison.base.selection;
    const Selection& b = *comparison.candidate.selection;
    const bool isNarrowed = a.scope.filtersLaunches() || b.scope.filtersLaunches() || a.cutsSteps || b.cutsSteps;
    if (isNarrowed && comparison.elapsed.basis == ElapsedChange::Basis::Steps) {
        note("step time is that of the whole steps, with the launches that the scope leaves out");
    }
}

} // namespace

std::string_view verdictName(Verdict verdict)
{
    constexpr std::array<std::string_view, 9> names{
        "", "slower", "faster", "same", "noise", "new", "gone", "mixed", "unpaired"};
    return names.at(static_cast<std::size_t>(verdict));
}

Maybe<Picoseconds> ComparisonRow::delta() const
{
    const auto isUntimed = [](const ComparedLaunches& side) { return side.count && !side.time; };
    if (isUntimed(base) || isUntimed(candidate) || unpaired >= Unpaired::NotSimulated) {
        return std::nullopt;
    }
    return candidate.time.valueOr({}) - base.time.valueOr({});
}

std::optional<Effects> ComparisonRow::effects(Per per) const
{
    const Maybe<Picoseconds> change = delta();
    if (!change || unpaired != Unpaired::No) {
        return std::nullopt;
    }
    if (!isMatched()) {
        return Effects{.count = *change};
    }
    const long double growth
        = per == Per::Launch ? 1 : static_cast<long double>(candidate.timedCount) / base.timedCount;
    const long double count = (growth - 1) * static_cast<long double>((*base.time).count());
    if (std::abs(count) > 0x1p62L) {
        return std::nullopt;
    }
    const Picoseconds speed = *change - Picoseconds(std::llround(count));
    // Means are rounded to the picosecond, and that rounding must not be reported as a change of speed.
    const bool isRounding = growth != 1 && std::abs(speed.count()) <= 1 + growth;
    return isRounding ? Effects{.count = *change} : Effects{*change - speed, speed};
}

bool Effects::suggestsChangedMix() const
{
    const Picoseconds delta = std::chrono::abs(count + speed);
    return std::chrono::abs(count) > delta && std::chrono::abs(speed) > delta;
}

std::optional<double> percentChange(Maybe<Picoseconds> base, Maybe<Picoseconds> candidate)
{
    return base && candidate ? percentOf(*candidate - *base, *base) : std::nullopt;
}

ComparisonPtr compare(
    const SelectionPtr& base, const SelectionPtr& candidate, const CompareOptions& options, const std::stop_token& stop)
{
    const Per natural = naturalBasis(*base, *candidate);
    if (options.per == Per::Step && natural != Per::Step) {
        throw UsageError(
            fmt::format("{} has no steps in scope, so figures cannot be per step. Compare totals or per launch.",
                (base->steps.empty() ? base : candidate)->trace->name()));
    }
    CompareOptions settled = options;
    settled.per = options.per == Per::Auto ? natural : options.per;
    if (settled.per != Per::Total && areServingRuns(*base, *candidate)) {
        return std::make_shared<const Comparison>(compareServingRuns(base, candidate, settled, stop));
    }
    Diagnostics notes;
    std::array sides = comparedSides(base, candidate, settled.per, ComparedTime::OfLaunches, notes);
    return std::make_shared<const Comparison>(compareSides(std::move(sides), settled, std::move(notes), stop));
}

Comparison compareSides(
    std::array<ComparedSide, 2> sides, const CompareOptions& options, Diagnostics notes, const std::stop_token& stop)
{
    Comparison comparison{.base = std::move(sides.front()),
        .candidate = std::move(sides.back()),
        .per = options.per,
        .thresholdPercent = options.thresholdPercent,
        .threads = options.threads};
    measureTotal(comparison, notes);
    if (options.by) {
        comparison.by = *options.by;
        comparison.rows = joinedRows(comparison, comparison.total, comparison.by, stop);
    } else {
        matchByBestKey(comparison, notes, stop);
    }
    comparison.diagnostics = comparabilityCautions(comparison, options.by.has_value(), stop);
    if (isSimulationAgainstMeasurement(comparison)) {
        excludeUnmatchedRows(comparison);
    }
    sortRows(comparison.rows);
    judgeKernels(comparison, stop);
    comparison.elapsed = elapsedChangeOf(comparison, notes, stop);
    findChangedSettings(comparison, notes, stop);
    noteWhatIsUncertain(comparison, notes);
    comparison.diagnostics.append(notes);
    return comparison;
}

Per naturalBasis(const Selection& base, const Selection& candidate)
{
    return !base.steps.empty() && !candidate.steps.empty() ? Per::Step : Per::Total;
}

bool rowsAddUp(const Comparison& comparison)
{
    return comparison.per != Per::Launch && (comparison.total.base.time || comparison.total.candidate.time)
        && comparison.total.delta();
}

bool isCommunication(const Comparison& comparison, const ComparisonRow& row)
{
    const auto communicates = [](const ComparedLaunches& side, const Trace& trace) {
        return std::ranges::all_of(side.launches, [&](const SelectedLaunch& launch) {
            return trace.field(launch.ref, &Launch::kind) == LaunchKind::Communication;
        });
    };
    return communicates(row.base, comparison.base.trace()) && communicates(row.candidate, comparison.candidate.trace());
}

std::size_t rowsWithTooFewSamples(const Comparison& comparison)
{
    return std::ranges::count_if(comparison.rows,
        [](const ComparisonRow& row) { return row.judgement.baseSamples > 0 && !row.judgement.interval; });
}

bool isSimulationAgainstMeasurement(const Comparison& comparison)
{
    return comparison.base.trace().isSimulated() != comparison.candidate.trace().isSimulated();
}

} // namespace kernlane
