#include "model/analysis/compare/comparison_table.h"

#include "model/table/table_builder.h"
#include "model/text.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

/// What a column's title calls this side.
std::string sideName(const Comparison& comparison, const Selection& side, const char* letter)
{
    if (!isSimulationAgainstMeasurement(comparison)) {
        return letter;
    }
    return side.trace->isSimulated() ? "Simulated" : "Measured";
}

std::string_view causeOf(const ComparisonRow& row, Per per)
{
    const Verdict verdict = row.judgement.verdict;
    const std::optional<Effects> effects = row.effects(per);
    if (!effects) {
        return row.isMatched() && row.base.count != row.candidate.count ? "count" : "";
    }
    if (row.isMatched() && effects->suggestsAnotherMix()) {
        return "mix changed";
    }
    if (verdict != Verdict::Slower && verdict != Verdict::Faster) {
        return {};
    }
    return std::chrono::abs(effects->count) > std::chrono::abs(effects->speed) ? "count" : "speed";
}

void addKeyColumns(TableBuilder<ComparisonRow>& table, GroupBy by)
{
    using enum ColumnType;
    using Row = ComparisonRow;
    if (by == GroupBy::Op) {
        table.add("op", "Op", Text, "The innermost host op around the call that issued the launches",
            [](const Row& row) { return toCell(row.key.op); });
    } else if (by == GroupBy::Kind) {
        table.add("kind", "Kind", Text, "Compute, communication or memory",
            [](const Row& row) { return toCell(row.key.kind); });
    } else if (by == GroupBy::Family) {
        table.add("family", "Family", KernelName, familyMeaning, [](const Row& row) { return toCell(row.key.family); });
    }
    table.add(
        "kernel", "Kernel", KernelName, "The kernel's name", [](const Row& row) { return toCell(row.key.kernel); });
    table.add("shape", "Shape", Text, "Input dimensions, with a semicolon between inputs",
        [](const Row& row) { return toCell(row.key.shape); });
}

void addJudgementColumns(TableBuilder<ComparisonRow>& table, const Comparison& comparison)
{
    using enum ColumnType;
    using Row = ComparisonRow;
    table.add("verdict", "Verdict", Verdict,
        "slower or faster: the change exceeds the threshold and the spread. same: it is within the threshold. noise: "
        "within the spread. new, gone: one side lacks the row",
        [](const Row& row) { return toCell(verdictName(row.judgement.verdict)); });
    table.add("cause", "Cause", Text, "The larger effect. mix changed: the two are opposed and each exceeds the delta",
        [per = comparison.per](const Row& row) { return toCell(causeOf(row, per)); });
    const auto addBound = [&](std::string_view name, std::string_view title, int sign) {
        table.add(name, title, DurationOffset, "An end of the delta's confidence interval, of 99.5% or more",
            [sign](const Row& row) {
                return row.judgement.margin ? Cell(*row.delta() + sign * *row.judgement.margin) : Cell();
            });
    };
    addBound("delta_low_ns", "At least", -1);
    addBound("delta_high_ns", "At most", 1);

    const auto texts = std::make_shared<std::vector<std::string>>();
    for (const Row& row : comparison.rows) {
        texts->push_back(samplesText(row.judgement));
    }
    table.add("samples", "Samples", Text, "What the spread is taken from. With too few, only the threshold applies",
        [texts, first = comparison.rows.data()](const Row& row) { return toCell((*texts)[&row - first]); });
    table.add("remark", "Remark", Text, "What else bears on the row", [&comparison](const Row& row) {
        const bool waits = isCommunication(comparison, row);
        return toCell(waits ? "includes waiting for other ranks" : "");
    });
}

} // namespace

Table comparisonTable(const ComparisonPtr& comparison)
{
    using enum ColumnType;
    using Row = ComparisonRow;
    TableBuilder table(comparison, comparison->rows);
    addKeyColumns(table, comparison->by);
    const std::string a = sideName(*comparison, *comparison->base, "A");
    const std::string b = sideName(*comparison, *comparison->candidate, "B");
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
    const auto addEffect = [&](std::string_view name, std::string_view title, std::string_view description,
                               Picoseconds Effects::* part) {
        table.add(name, title, DurationOffset, description, [part, per = comparison->per](const Row& row) {
            const std::optional<Effects> effects = row.effects(per);
            return effects ? Cell((*effects).*part) : Cell();
        });
    };
    addEffect("count_effect_ns", "Count",
        "The part of the delta from launching more or less often, at the baseline's mean", &Effects::count);
    addEffect("speed_effect_ns", "Speed",
        "The part of the delta from each of the candidate's launches taking more or less time", &Effects::speed);
    addJudgementColumns(table, *comparison);
    return table.take();
}

Table briefComparison(Table table, const Comparison& comparison)
{
    const bool hasEnoughSamples = rowsWithTooFewSamples(comparison) == 0;
    std::erase_if(table.columns, [&](const Column& column) {
        return column.name == "delta_low_ns" || column.name == "delta_high_ns" || column.name == "remark"
            || (column.name == "samples" && hasEnoughSamples);
    });
    return table;
}

std::string samplesText(const Judgement& judgement)
{
    const std::size_t fewest = std::min(judgement.baseSamples, judgement.candidateSamples);
    if (fewest == 0) {
        return {};
    }
    if (!judgement.spread.isKnown()) {
        return fewest == 1 ? "too few: n=1" : "too few";
    }
    return fmt::format("{} and {} {}", countText(judgement.baseSamples), countText(judgement.candidateSamples),
        judgement.goesBySteps ? "steps" : "launches");
}

} // namespace kernlane
