#include "model/analysis/comparison.h"

#include "model/analysis/statistics.h"
#include "model/errors.h"
#include "model/table/table_builder.h"
#include "model/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

GroupBy defaultMatch(Comparison& comparison)
{
    const bool baseHas = hasShapes(*comparison.base);
    const bool candidateHas = hasShapes(*comparison.candidate);
    if (baseHas == candidateHas) {
        return baseHas ? GroupBy::Shape : GroupBy::Kernel;
    }
    if (comparison.base->launches.empty() || comparison.candidate->launches.empty()) {
        return GroupBy::Shape;
    }
    comparison.diagnostics.state(Severity::Note,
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
    SelectedLaunches inside;
    SelectedLaunches outside;
    std::set<std::int64_t> busySteps;
    for (const SelectedLaunch& launch : side.launches) {
        const Maybe<std::int64_t> step = side.trace->launch(launch.ref).step;
        (step ? inside : outside).push_back(launch);
        if (step) {
            busySteps.insert(busySteps.end(), *step);
        }
    }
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

/// Each rank is divided by its own steps, since ranks need not have recorded the same ones.
ComparedLaunches measurePerStep(const SelectedLaunches& launches, const Selection& side)
{
    std::map<std::size_t, SelectedLaunches> byStepCount;
    for (const SelectedLaunch& launch : launches) {
        byStepCount[side.stepsOfRank[launch.ref.source]].push_back(launch);
    }
    double count = 0;
    Maybe<Picoseconds> time;
    for (const auto& [steps, part] : byStepCount) {
        count += static_cast<double>(part.size()) / static_cast<double>(steps);
        if (const Maybe<Picoseconds> total = totalDuration(part)) {
            time = time.valueOr({}) + dividedRounded(*total, static_cast<std::int64_t>(steps));
        }
    }
    return {.count = count, .time = time};
}

ComparedLaunches measure(SelectedLaunches launches, const Selection& side, Per per)
{
    if (launches.empty()) {
        return {};
    }
    ComparedLaunches result{.count = static_cast<double>(launches.size()), .time = totalDuration(launches)};
    if (per == Per::Step) {
        result = measurePerStep(launches, side);
    } else if (per == Per::Launch && result.time) {
        result.time = dividedRounded(*result.time, std::ssize(knownDurations(launches)));
    }
    result.launches = std::move(launches);
    return result;
}

bool isSimulationAgainstMeasurement(const Comparison& comparison)
{
    return comparison.base->trace->isSimulated() != comparison.candidate->trace->isSimulated();
}

void keepThoseWithCounterparts(
    SelectedLaunches& launches, const Trace& trace, std::string_view role, Diagnostics& diagnostics)
{
    const std::size_t dropped = std::erase_if(
        launches, [&](const SelectedLaunch& launch) { return trace.launch(launch.ref).hasNoCounterpart; });
    if (dropped > 0) {
        diagnostics.state(Severity::Note,
            fmt::format("{} of the {}, left out: {}",
                trace.isSimulated() ? "ops with no kernel type" : "repeated collectives and AICPU kernels", role,
                countText(dropped)));
    }
}

/// What a column's title calls this side.
std::string_view sideName(const Comparison& comparison, const Selection& side, std::string_view letter)
{
    if (!isSimulationAgainstMeasurement(comparison)) {
        return letter;
    }
    return side.trace->isSimulated() ? "Simulated" : "Measured";
}

void noteUnlikeSides(Comparison& comparison)
{
    const Trace& base = *comparison.base->trace;
    const Trace& candidate = *comparison.candidate->trace;
    const auto note = [&](std::string text) { comparison.diagnostics.state(Severity::Note, std::move(text)); };
    const Source& a = base.sources().back();
    const Source& b = candidate.sources().back();
    if (isSimulationAgainstMeasurement(comparison)) {
        note(fmt::format(
            "this is simulated against measured, and the simulation is {}", base.isSimulated() ? "A" : "B"));
    }
    if (!a.deviceModel.empty() && !b.deviceModel.empty() && a.deviceModel != b.deviceModel) {
        note(fmt::format("the devices differ: {} against {}", a.deviceModel, b.deviceModel));
    }
    if (a.worldSize && b.worldSize && a.worldSize != b.worldSize) {
        note(fmt::format("the world sizes differ: {} against {}", *a.worldSize, *b.worldSize));
    }
    const auto ranksIn = [](const Selection& side) {
        return std::max<std::size_t>(1, (side.scope.ranks.empty() ? side.trace->ranks() : side.scope.ranks).size());
    };
    if (ranksIn(*comparison.base) != ranksIn(*comparison.candidate)) {
        note(fmt::format("the figures are sums over {} against {} ranks", ranksIn(*comparison.base),
            ranksIn(*comparison.candidate)));
    }
    for (const Trace* trace : {&base, &candidate}) {
        if (trace->isCutShort()) {
            note(fmt::format("{} is cut short, so its figures are partial", trace->name()));
        }
    }
}

std::string_view presenceOf(const ComparisonRow& row)
{
    if (row.base.launches.empty()) {
        return "new";
    }
    return row.candidate.launches.empty() ? "gone" : "";
}

} // namespace

std::string_view perName(Per per)
{
    constexpr std::array<std::string_view, 4> names{"auto", "total", "step", "launch"};
    return names.at(static_cast<std::size_t>(per));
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
    if (!base.time || !candidate.time || *base.time == Picoseconds::zero()) {
        return std::nullopt;
    }
    return 100 * inUnit(*candidate.time - *base.time, unitNs) / inUnit(*base.time, unitNs);
}

ComparisonPtr compare(SelectionPtr base, SelectionPtr candidate, std::optional<GroupBy> by, Per per)
{
    Comparison comparison{.base = std::move(base), .candidate = std::move(candidate)};
    noteUnlikeSides(comparison);
    comparison.per = chosenBasis(*comparison.base, *comparison.candidate, per);
    comparison.by = by ? *by : defaultMatch(comparison);

    std::map<GroupKey, ComparisonRow> rows;
    const auto addSide = [&](const Selection& side, std::string_view role, ComparedLaunches ComparisonRow::* half) {
        SelectedLaunches launches
            = comparison.per == Per::Step ? launchesInSteps(side, role, comparison.diagnostics) : side.launches;
        if (isSimulationAgainstMeasurement(comparison)) {
            keepThoseWithCounterparts(launches, *side.trace, role, comparison.diagnostics);
        }
        for (auto& [key, members] : groupLaunches(*side.trace, launches, comparison.by)) {
            ComparisonRow& row = rows[key];
            row.key = key;
            row.*half = measure(std::move(members), side, comparison.per);
        }
        comparison.total.*half = measure(std::move(launches), side, comparison.per);
    };
    addSide(*comparison.base, "baseline", &ComparisonRow::base);
    addSide(*comparison.candidate, "candidate", &ComparisonRow::candidate);

    for (auto& [key, row] : rows) {
        comparison.rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(comparison.rows, std::greater{}, [](const ComparisonRow& row) {
        // Where there are no times, the change in launches decides.
        return std::pair(std::chrono::abs(row.delta().valueOr({})),
            std::abs(row.candidate.count.value_or(0) - row.base.count.value_or(0)));
    });
    return std::make_shared<const Comparison>(std::move(comparison));
}

Table comparisonTable(const ComparisonPtr& comparison)
{
    using enum ColumnType;
    using Row = ComparisonRow;
    TableBuilder table(comparison, comparison->rows);
    if (comparison->by == GroupBy::Op) {
        table.add("op", "Op", Text, "The innermost host op around the call that issued the launches",
            [](const Row& row) { return toCell(row.key.op); });
    }
    if (comparison->by == GroupBy::Kind) {
        table.add("kind", "Kind", Text, "Compute, communication or memory",
            [](const Row& row) { return toCell(row.key.kind); });
    }
    table.add(
        "kernel", "Kernel", KernelName, "The kernel's name", [](const Row& row) { return toCell(row.key.kernel); });
    table.add("shape", "Shape", Text, "Input dimensions, with a semicolon between inputs",
        [](const Row& row) { return toCell(row.key.shape); });
    const std::string a(sideName(*comparison, *comparison->base, "A"));
    const std::string b(sideName(*comparison, *comparison->candidate, "B"));
    table.add("base_launches", a + " launches", Count, "The baseline's launches",
        [](const Row& row) { return toCell(row.base.count); });
    table.add("cand_launches", b + " launches", Count, "The candidate's launches",
        [](const Row& row) { return toCell(row.candidate.count); });
    table.add("base_ns", a + " time", Duration, "The baseline's launch time",
        [](const Row& row) { return toCell(row.base.time); });
    table.add("cand_ns", b + " time", Duration, "The candidate's launch time",
        [](const Row& row) { return toCell(row.candidate.time); });
    table.add("delta_ns", "Delta", DurationChange, "Candidate minus baseline; a missing side counts as 0",
        [](const Row& row) { return toCell(row.delta()); });
    table.add("delta_pct", "Change", PercentChange, "The delta as a share of the baseline",
        [](const Row& row) { return toCell(row.deltaPercent()); });
    table.add("verdict", "Verdict", Text, "new: only the candidate has it. gone: only the baseline has it",
        [](const Row& row) { return toCell(presenceOf(row)); });
    return table.take();
}

std::string basisOf(const Comparison& comparison)
{
    if (comparison.per == Per::Step) {
        return fmt::format("Figures are per step ({} against {} steps)",
            countText(std::ranges::max(comparison.base->stepsOfRank)),
            countText(std::ranges::max(comparison.candidate->stepsOfRank)));
    }
    return comparison.per == Per::Launch ? "Times are means per launch" : "Figures are totals";
}

std::string headlineOf(const Comparison& comparison)
{
    const ComparisonRow& total = comparison.total;
    const TimeUnit unit = std::max(total.base.time, total.candidate.time) >= 10 * unitS.length ? unitMs : unitUs;
    const auto timeText = [&](const ComparedLaunches& side) {
        return side.time
            ? fmt::format("{} {}",
                  withThousands(decimalText(inUnit(*side.time, unit), *side.time < 100 * unit.length ? 3 : 1)),
                  unit.symbol)
            : "no launch time";
    };
    const auto launchesText
        = [](const ComparedLaunches& side) { return withThousands(decimalText(side.count.value_or(0), 2)); };
    if (!total.base.time && !total.candidate.time) {
        return fmt::format("{} against {} launches", launchesText(total.base), launchesText(total.candidate));
    }
    const std::optional<double> percent = total.deltaPercent();
    return fmt::format("{} against {}{}{}, {} against {} launches{}", timeText(total.base), timeText(total.candidate),
        comparison.per == Per::Launch ? " a launch" : "", percent ? fmt::format(" ({:+.1f}%)", *percent) : "",
        launchesText(total.base), launchesText(total.candidate), comparison.per == Per::Step ? " a step" : "");
}

} // namespace kernlane
