#include "model/analysis/compare/comparison.h"

#include "model/analysis/compare/comparability.h"
#include "model/analysis/compare/verdicts.h"
#include "model/analysis/statistics.h"
#include "model/errors.h"
#include "model/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace kernlane {
namespace {

GroupBy defaultMatch(const Comparison& comparison, Diagnostics& notes)
{
    const bool baseHas = hasShapes(*comparison.base);
    const bool candidateHas = hasShapes(*comparison.candidate);
    if (baseHas == candidateHas) {
        return baseHas ? GroupBy::Shape : GroupBy::Kernel;
    }
    if (comparison.base->launches.empty() || comparison.candidate->launches.empty()) {
        return GroupBy::Shape;
    }
    notes.state(Severity::Note,
        fmt::format("only the {} records shapes, so kernels are matched by name", baseHas ? "baseline" : "candidate"));
    return GroupBy::Kernel;
}

Per chosenBasis(const Selection& base, const Selection& candidate, Per wanted)
{
    const bool bothHaveSteps = !base.steps.empty() && !candidate.steps.empty();
    if (wanted == Per::Step && !bothHaveSteps) {
        throw UsageError(fmt::format("{} has no steps in scope, so figures cannot be per step. Compare totals or per "
                                     "launch.",
            (base.steps.empty() ? base : candidate).trace->name()));
    }
    if (wanted == Per::Auto) {
        return bothHaveSteps ? Per::Step : Per::Total;
    }
    return wanted;
}

SelectedLaunches launchesInSteps(const Selection& side, std::string_view role, Diagnostics& diagnostics)
{
    std::vector<SelectedLaunch> outside;
    std::set<std::int64_t> busySteps;
    Maybe<std::int64_t> lastStep;
    StepFinder stepOf(*side.trace);
    SelectedLaunches inside = side.launches.where([&](const SelectedLaunch& launch) {
        const Maybe<std::int64_t> step = stepOf(launch.ref);
        if (!step) {
            outside.push_back(launch);
        } else if (std::exchange(lastStep, step) != step) {
            busySteps.insert(*step);
        }
        return static_cast<bool>(step);
    });
    if (!outside.empty()) {
        diagnostics.state(Severity::Note,
            fmt::format("launches of the {} outside every step, left out of per-step figures: {} ({})", role,
                countText(outside.size()), durationText(totalDuration(outside).valueOr({}))));
    }
    if (!busySteps.empty() && busySteps.size() < side.steps.size()) {
        diagnostics.state(Severity::Note,
            fmt::format("only {} of the {}'s {} steps issued launches in scope; the figures are divided by all",
                busySteps.size(), role, side.steps.size()));
    }
    if (side.cutsSteps) {
        diagnostics.state(
            Severity::Note, fmt::format("the {}'s scope holds only part of some steps, and each counts as one", role));
    }
    return inside;
}

ComparedLaunches measure(SelectedLaunches launches, const Selection& side, Per per)
{
    if (launches.empty()) {
        return {};
    }
    struct Tally {
        std::int64_t launches = 0;
        std::int64_t timed = 0;
        Picoseconds time{};
    };
    // Each rank is divided by its own steps, since ranks need not have recorded the same ones.
    std::map<std::size_t, Tally> byStepCount;
    for (auto launch = launches.begin(), end = launches.end(); launch != end;) {
        const std::uint32_t source = launch->ref.source;
        Tally& tally = byStepCount[per == Per::Step ? side.stepsOfRank[source] : 1];
        for (; launch != end && launch->ref.source == source; ++launch) {
            ++tally.launches;
            tally.timed += launch->duration ? 1 : 0;
            tally.time = checkedSum(tally.time, launch->duration.valueOr({}));
        }
    }
    double count = 0;
    std::int64_t timed = 0;
    Picoseconds time{};
    for (const auto& [steps, tally] : byStepCount) {
        count += static_cast<double>(tally.launches) / static_cast<double>(steps);
        timed += tally.timed;
        time = checkedSum(time, dividedRounded(tally.time, static_cast<std::int64_t>(steps)));
    }
    const double timedCount = count * (static_cast<double>(timed) / static_cast<double>(launches.size()));
    return {std::move(launches), count,
        timed > 0 ? dividedRounded(time, per == Per::Launch ? timed : 1) : Maybe<Picoseconds>(), timedCount};
}

void keepThoseWithCounterparts(
    SelectedLaunches& launches, const Trace& trace, std::string_view role, Diagnostics& diagnostics)
{
    const std::size_t before = launches.size();
    launches = launches.where(
        [&](const SelectedLaunch& launch) { return !trace.field(launch.ref, &Launch::hasNoCounterpart); });
    if (const std::size_t dropped = before - launches.size(); dropped > 0) {
        diagnostics.state(Severity::Note,
            fmt::format("{} of the {}, left out: {}",
                trace.isSimulated() ? "ops with no kernel type" : "repeated collectives and AICPU kernels", role,
                countText(dropped)));
    }
}

void noteWhatIsUncertain(const Comparison& comparison, Diagnostics& notes)
{
    if (const std::size_t unjudged = rowsWithTooFewSamples(comparison); unjudged > 0) {
        notes.state(Severity::Note,
            fmt::format(
                "rows with too few samples to tell noise, judged by the threshold alone: {}", countText(unjudged)));
    }
    const Judgement& total = comparison.total.judgement;
    constexpr double fewDegreesOfFreedom = 4;
    if (total.goesBySteps && total.spread.degreesOfFreedom <= fewDegreesOfFreedom) {
        notes.state(Severity::Note,
            "with so few steps, only large changes can be told from noise; five a side or more do better");
    }
    const auto isChangedCollective = [&](const ComparisonRow& row) {
        const Verdict verdict = row.judgement.verdict;
        return (verdict == Verdict::Slower || verdict == Verdict::Faster) && isCommunication(comparison, row);
    };
    if (std::ranges::any_of(comparison.rows, isChangedCollective)) {
        notes.state(
            Severity::Note, "the time of communication includes waiting for other ranks, and compute may hide it");
    }
    if (comparison.by == GroupBy::Op && std::ranges::count(comparison.rows, GroupKey(), &ComparisonRow::key) > 0) {
        notes.state(Severity::Note, "launches with no known op share one row");
    }
}

} // namespace

std::string_view perName(Per per)
{
    constexpr std::array<std::string_view, 4> names{"auto", "total", "step", "launch"};
    return names.at(static_cast<std::size_t>(per));
}

std::string_view verdictName(Verdict verdict)
{
    constexpr std::array<std::string_view, 7> names{"", "slower", "faster", "same", "noise", "new", "gone"};
    return names.at(static_cast<std::size_t>(verdict));
}

Maybe<Picoseconds> ComparisonRow::delta() const
{
    const auto isUntimed = [](const ComparedLaunches& side) { return side.count && !side.time; };
    if (isUntimed(base) || isUntimed(candidate)) {
        return std::nullopt;
    }
    return candidate.time.valueOr({}) - base.time.valueOr({});
}

std::optional<double> ComparisonRow::deltaPercent() const
{
    return base.time && candidate.time ? percentOf(*candidate.time - *base.time, *base.time) : std::nullopt;
}

std::optional<Effects> ComparisonRow::effects(Per per) const
{
    const Maybe<Picoseconds> change = delta();
    if (!change) {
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
    // Figures per step are rounded to the picosecond, which is no change of speed.
    const bool isRounding = per == Per::Step && growth != 1 && std::abs(speed.count()) <= 1 + growth;
    return isRounding ? Effects{.count = *change} : Effects{*change - speed, speed};
}

bool Effects::suggestsAnotherMix() const
{
    const Picoseconds delta = std::chrono::abs(count + speed);
    return std::chrono::abs(count) > delta && std::chrono::abs(speed) > delta;
}

ComparisonPtr compare(SelectionPtr base, SelectionPtr candidate, const CompareOptions& options)
{
    Comparison comparison{.base = std::move(base),
        .candidate = std::move(candidate),
        .thresholdPercent = options.thresholdPercent,
        .threads = options.threads};
    Diagnostics notes;
    comparison.per = chosenBasis(*comparison.base, *comparison.candidate, options.per);
    comparison.by = options.by ? *options.by : defaultMatch(comparison, notes);
    if (comparison.by == GroupBy::Shape
        && (groupsByGrid(*comparison.base->trace) || groupsByGrid(*comparison.candidate->trace))) {
        notes.state(Severity::Note, std::string(gridGroupingNote));
    }

    auto measured = ofBothSides(comparison, [&](const Selection& side, auto half) {
        const std::string_view role = half == &ComparisonRow::base ? "baseline" : "candidate";
        Diagnostics leftOut;
        SelectedLaunches launches = comparison.per == Per::Step ? launchesInSteps(side, role, leftOut) : side.launches;
        if (isSimulationAgainstMeasurement(comparison)) {
            keepThoseWithCounterparts(launches, *side.trace, role, leftOut);
        }
        return std::pair(measure(std::move(launches), side, comparison.per), std::move(leftOut));
    });
    comparison.total = {.base = std::move(measured[0].first), .candidate = std::move(measured[1].first)};
    notes.append(measured[0].second);
    notes.append(measured[1].second);
    comparison.rows = joinedRows(comparison, comparison.by);
    std::ranges::stable_sort(comparison.rows, std::greater{}, [](const ComparisonRow& row) {
        // Where there are no times, the change in launches decides.
        return std::pair(std::chrono::abs(row.delta().valueOr({})),
            std::abs(row.candidate.count.value_or(0) - row.base.count.value_or(0)));
    });
    judge(comparison);
    noteWhatIsUncertain(comparison, notes);
    comparison.diagnostics = unlikenessOf(comparison);
    comparison.diagnostics.append(notes);
    return std::make_shared<const Comparison>(std::move(comparison));
}

std::vector<ComparisonRow> joinedRows(const Comparison& comparison, GroupBy by)
{
    auto [base, candidate] = ofBothSides(comparison, [&](const Selection& side, auto half) {
        std::vector<std::pair<GroupKey, ComparedLaunches>> groups;
        for (auto& [key, members] : groupLaunches(*side.trace, (comparison.total.*half).launches, by)) {
            groups.emplace_back(key, measure(std::move(members), side, comparison.per));
        }
        return groups;
    });
    std::map<GroupKey, ComparisonRow> byKey;
    for (auto& [key, launches] : base) {
        byKey.try_emplace(key, key).first->second.base = std::move(launches);
    }
    for (auto& [key, launches] : candidate) {
        byKey.try_emplace(key, key).first->second.candidate = std::move(launches);
    }
    std::vector<ComparisonRow> rows;
    rows.reserve(byKey.size());
    for (auto& [key, row] : byKey) {
        rows.push_back(std::move(row));
    }
    return rows;
}

bool isCommunication(const Comparison& comparison, const ComparisonRow& row)
{
    const auto communicates = [](const ComparedLaunches& side, const Trace& trace) {
        return std::ranges::all_of(side.launches, [&](const SelectedLaunch& launch) {
            return trace.field(launch.ref, &Launch::kind) == LaunchKind::Communication;
        });
    };
    return communicates(row.base, *comparison.base->trace) && communicates(row.candidate, *comparison.candidate->trace);
}

std::size_t rowsWithTooFewSamples(const Comparison& comparison)
{
    return std::ranges::count_if(comparison.rows,
        [](const ComparisonRow& row) { return row.judgement.baseSamples > 0 && !row.judgement.margin; });
}

bool isSimulationAgainstMeasurement(const Comparison& comparison)
{
    return comparison.base->trace->isSimulated() != comparison.candidate->trace->isSimulated();
}

} // namespace kernlane
