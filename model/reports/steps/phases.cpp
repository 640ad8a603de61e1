#include "model/reports/steps/phases.h"

#include "model/base/text.h"
#include "model/reports/kernels/statistics.h"
#include "model/reports/steps/elapsed_time.h"
#include "model/reports/steps/step_times.h"
#include "model/table/table_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

std::optional<double> plusCount(std::optional<double> sum, Maybe<std::int64_t> count)
{
    return sum && count ? std::optional(*sum + static_cast<double>(*count)) : std::nullopt;
}

std::optional<double> tokensPerSecond(const PhaseRow& row)
{
    return row.tokens && row.elapsed > Picoseconds::zero() ? std::optional(*row.tokens / inUnit(row.elapsed, unitS))
                                                           : std::nullopt;
}

std::vector<PhaseRow> phasesOfProcess(
    const Selection& selection, std::uint32_t process, const std::set<const StepTime*>& cutOff)
{
    std::map<std::string_view, PhaseRow> byPhase;
    for (const StepTime* step : stepsInScope(selection, process)) {
        if (step->load == nullptr || !step->elapsed || cutOff.contains(step)) {
            continue;
        }
        PhaseRow& row
            = byPhase.try_emplace(step->phase(), PhaseRow{process, step->phase(), {}, {}, 0, 0}).first->second;
        row.elapsed = checkedSum(row.elapsed, row.times.emplace_back(step->elapsed->length()));
        row.meanBatch = plusCount(row.meanBatch, step->load->batch);
        row.tokens = plusCount(row.tokens, step->load->tokens);
    }
    const Picoseconds wait = requestWaitOf(selection, process).valueOr({});
    Picoseconds whole = wait;
    std::vector<PhaseRow> rows;
    for (auto& [phase, row] : byPhase) {
        whole = checkedSum(whole, row.elapsed);
        row.meanBatch = row.meanBatch ? *row.meanBatch / static_cast<double>(row.times.size()) : row.meanBatch;
        rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, std::greater{}, &PhaseRow::elapsed);
    if (wait > Picoseconds::zero()) {
        rows.push_back({.process = process, .phase = idlePhase, .elapsed = wait});
    }
    for (PhaseRow& row : rows) {
        row.percent = percentOf(row.elapsed, whole);
    }
    return rows;
}

} // namespace

std::vector<PhaseRow> phasesOf(const Selection& selection)
{
    std::vector<PhaseRow> rows;
    if (!selection.allSteps->areOfServing()) {
        return rows;
    }
    std::set<const StepTime*> cutOff;
    std::ranges::transform(outlierSteps(selection), std::inserter(cutOff, cutOff.end()), &OutlierStep::step);
    for (std::uint32_t process = 0; process < selection.stepsOfProcess.size(); ++process) {
        std::ranges::move(phasesOfProcess(selection, process, cutOff), std::back_inserter(rows));
    }
    return rows;
}

Table phaseTable(const TracePtr& trace, std::vector<PhaseRow> rows)
{
    using enum ColumnType;
    const Trace* run = trace.get();
    TableBuilder table(std::move(rows), trace);
    table.add("phase", "Phase", Text, "The steps' phase, or idle for the time in which the server waits for requests",
        [](const PhaseRow& row) { return toCell(row.phase); });
    table.labelEmptyCells("unknown");
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [run](const PhaseRow& row) { return toCell(run->processes()[row.process].rank); });
    table.add("steps", "Steps", Count, "The steps in scope, without any that is cut off",
        [](const PhaseRow& row) { return row.times.empty() ? Cell() : toCell(row.times.size()); });
    table.add("median_ns", "Median", SeparateDuration, "Half of the steps take less time",
        [](const PhaseRow& row) { return toCell(statisticsOf(row.times).median); });
    table.add("p95_ns", "p95", SeparateDuration, "The 95th percentile of step time, interpolated",
        [](const PhaseRow& row) { return toCell(statisticsOf(row.times).p95); });
    table.add("tokens_per_s", "Tokens/s", Count, "The steps' tokens divided by their elapsed time",
        [](const PhaseRow& row) { return toCell(tokensPerSecond(row)); });
    table.add("mean_batch", "Mean batch", Count, "The mean number of requests in a step",
        [](const PhaseRow& row) { return toCell(row.meanBatch); });
    table.add("tokens", "Tokens", Count, "The tokens that the steps computed",
        [](const PhaseRow& row) { return toCell(row.tokens); });
    table.add("elapsed_ns", "Elapsed", Duration, "The sum of the steps' elapsed times, or the time spent waiting",
        [](const PhaseRow& row) { return row.elapsed; });
    table.add("share_pct", "Share", Share, "The row's share of the rank's time in scope",
        [](const PhaseRow& row) { return toCell(row.percent); });
    table.add("recording", "Recording", Identifier, "The recording's number from 0, if the run has several",
        [run](const PhaseRow& row) {
            return run->recordingCount() > 1 ? Cell(std::int64_t{run->processes()[row.process].recording}) : Cell();
        });
    return table.take();
}

std::vector<KeyFigure> phaseFigures(const std::vector<PhaseRow>& rows)
{
    std::vector<PhaseRow> pooled;
    std::map<std::string_view, std::size_t> mostSteps;
    for (const PhaseRow& row : rows) {
        mostSteps[row.phase] = std::max(mostSteps[row.phase], row.times.size());
        if (const auto sum = std::ranges::find(pooled, row.phase, &PhaseRow::phase); sum != pooled.end()) {
            sum->times.insert(sum->times.end(), row.times.begin(), row.times.end());
            sum->elapsed = cappedSum(sum->elapsed, row.elapsed);
            sum->tokens = sum->tokens && row.tokens ? std::optional(*sum->tokens + *row.tokens) : std::nullopt;
        } else if (row.phase != idlePhase) {
            pooled.push_back(row);
        }
    }
    std::vector<KeyFigure> figures;
    for (const PhaseRow& row : pooled) {
        const std::size_t steps = mostSteps[row.phase];
        const std::optional<double> rate = tokensPerSecond(row);
        figures.push_back({row.phase.empty() ? "Step of unknown phase" : capitalised(std::string(row.phase)) + " step",
            durationText(*statisticsOf(row.times).median),
            (steps > 1 ? "median of " + countText(steps) : "the only one")
                + (rate ? fmt::format(" · {} tokens/s", significantText(*rate, 3)) : "")});
    }
    return figures;
}

std::optional<KeyFigure> requestWaitFigure(const std::vector<PhaseRow>& rows)
{
    Picoseconds wait{};
    Picoseconds whole{};
    std::set<std::uint32_t> processes;
    for (const PhaseRow& row : rows) {
        wait = cappedSum(wait, row.phase == idlePhase ? row.elapsed : Picoseconds::zero());
        whole = cappedSum(whole, row.elapsed);
        processes.insert(row.process);
    }
    if (wait == Picoseconds::zero()) {
        return std::nullopt;
    }
    return KeyFigure{"Waiting for requests", shareText(percentOf(wait, whole).value_or(0)),
        durationText(dividedRounded(wait, std::ssize(processes))) + ", in no step"};
}

} // namespace kernlane
