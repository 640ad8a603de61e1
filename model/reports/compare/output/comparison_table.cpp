#include "model/reports/compare/output/comparison_table.h"

#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/kernels/categories.h"
#include "model/table/table_builder.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

std::string_view causeOf(const ComparisonRow& row, Per per)
{
    const Verdict verdict = row.judgement.verdict;
    const std::optional<Effects> effects = row.effects(per);
    if (!effects) {
        return row.isMatched() && row.base.count != row.candidate.count ? "count" : "";
    }
    if (row.isMatched() && effects->suggestsChangedMix()) {
        return "mix changed";
    }
    if (verdict != Verdict::Slower && verdict != Verdict::Faster) {
        return {};
    }
    return std::chrono::abs(effects->count) > std::chrono::abs(effects->speed) ? "count" : "speed";
}

std::string remarkOf(const Comparison& comparison, const ComparisonRow& row)
{
    constexpr std::array<std::string_view, 4> reasons{"", "no known op", "not simulated", "not measured"};
    std::vector<std::string> remarks{
        std::string(reasons.at(static_cast<std::size_t>(row.unpaired))), row.changedSettings};
    const Judgement& judgement = row.judgement;
    if (judgement.verdict == Verdict::Mixed) {
        remarks.insert(
            remarks.begin(), fmt::format("some parts {}, others {}", changeText(row.lost), changeText(-row.gained)));
    }
    if (judgement.verdict == Verdict::Noise && judgement.spread.leavesOutSamples()) {
        remarks.push_back(
            fmt::format("{} {}", spreadFiguresText(judgement.spread), leftOutText(judgement.spread, judgement.unit)));
    }
    if (isCommunication(comparison, row)) {
        remarks.emplace_back("includes waiting for other ranks");
    }
    std::erase(remarks, "");
    return fmt::format("{}", fmt::join(remarks, "; "));
}

void addKeyColumns(TableBuilder<ComparisonRow>& table, GroupBy by)
{
    using enum ColumnType;
    using Row = ComparisonRow;
    if (groupsByOp(by)) {
        table.add("op", "Op", Text, "The innermost host op around the call that issued the launches",
            [](const Row& row) { return toCell(row.key.op); });
    } else if (by == GroupBy::Kind) {
        table.add("kind", "Kind", Text, "Compute, communication or memory",
            [](const Row& row) { return toCell(row.key.kind); });
    } else if (by == GroupBy::Category) {
        table.add(
            "category", "Category", Text, categoryDescription, [](const Row& row) { return toCell(row.key.category); });
    } else if (groupsByCode(by)) {
        table.add(groupingName(by), by == GroupBy::Module ? "Module" : "Function", CodePath,
            "The path of the code that issues the launches itself, with semicolons between the names",
            [](const Row& row) { return toCell(row.key.path); });
    } else if (by == GroupBy::Family) {
        table.add(
            "family", "Family", KernelName, familyDescription, [](const Row& row) { return toCell(row.key.family); });
    }
    table.add(
        "kernel", "Kernel", KernelName, "The kernel's name", [](const Row& row) { return toCell(row.key.kernel); });
    table.add("shape", "Shape", Shape, "Input dimensions, with a semicolon between inputs",
        [](const Row& row) { return toCell(row.key.shape); });
}

void addJudgementColumns(TableBuilder<ComparisonRow>& table, const Comparison& comparison)
{
    using enum ColumnType;
    using Row = ComparisonRow;
    table.add("verdict", "Verdict", Verdict,
        "slower or faster: the change exceeds the threshold and the spread. same: it is within the threshold. noise: "
        "within the spread. mixed: some shapes are slower and others faster. new, gone: one side lacks the row. "
        "unpaired: the row can have no partner",
        [](const Row& row) { return toCell(verdictName(row.judgement.verdict)); });
    table.add("cause", "Cause", Text,
        "The larger of the count and speed effects. mix changed: they are opposed and each exceeds the delta",
        [per = comparison.per](const Row& row) { return toCell(causeOf(row, per)); });
    const auto addBound = [&](std::string_view name, std::string_view title, Picoseconds TimeRange::* end) {
        table.add(name, title, DurationOffset, "An end of the change's confidence interval, of 99.5% or more",
            [end](const Row& row) { return row.judgement.interval ? Cell((*row.judgement.interval).*end) : Cell(); });
    };
    addBound("delta_low_ns", "At least", &TimeRange::begin);
    addBound("delta_high_ns", "At most", &TimeRange::end);

    const auto addText = [&](std::string_view name, std::string_view title, std::string_view description, auto textOf) {
        const auto texts = std::make_shared<std::vector<std::string>>();
        std::ranges::transform(comparison.rows, std::back_inserter(*texts), textOf);
        table.add(name, title, Text, description,
            [texts, first = comparison.rows.data()](const Row& row) { return toCell((*texts)[&row - first]); });
    };
    addText("samples", "Samples", "What the spread is taken from. With too few, only the threshold applies",
        [&](const Row& row) { return samplesText(row.judgement, groupsByOp(comparison.by) ? "calls" : "launches"); });
    addText("remark", "Remark", "Other facts that affect how to read the row",
        [&](const Row& row) { return remarkOf(comparison, row); });
}

} // namespace

Table comparisonTable(const ComparisonPtr& comparison)
{
    using enum ColumnType;
    using Row = ComparisonRow;
    TableBuilder table(comparison, comparison->rows);
    addKeyColumns(table, comparison->by);
    // Adds the columns base_NAME and cand_NAME. The side's role replaces the {} in `description`.
    const auto addSides = [&](std::string_view name, std::string_view title, ColumnType type,
                              std::string_view description, auto field) {
        for (const auto& [side, half, prefix, letter] : {std::tuple(&comparison->base, &Row::base, "base", "A"),
                 {&comparison->candidate, &Row::candidate, "cand", "B"}}) {
            const char* const origin = side->trace().isSimulated() ? "Simulated" : "Measured";
            table.add(fmt::format("{}_{}", prefix, name),
                fmt::format("{} {}", isSimulationAgainstMeasurement(*comparison) ? origin : letter, title), type,
                fmt::format(fmt::runtime(description), side->role),
                [launches = half, field](const Row& row) { return toCell((row.*launches).*field); });
        }
    };
    if (groupsByOp(comparison->by)) {
        addSides(
            "calls", "calls", Count, "The {}'s calls of the op that launched anything", &ComparedLaunches::callCount);
    }
    addSides("launches", "launches", Count, "The {}'s launches", &ComparedLaunches::count);
    addSides("ns", "time", Duration, "The {}'s kernel time", &ComparedLaunches::time);
    table.add("delta_ns", "Delta", DurationChange, "Candidate minus baseline; a missing side counts as 0",
        [](const Row& row) { return toCell(row.delta()); });
    table.add("delta_pct", "Change", PercentChange, "The delta as a share of the baseline",
        [](const Row& row) { return toCell(percentChange(row.base.time, row.candidate.time)); });
    const auto addEffect = [&](std::string_view name, std::string_view title, std::string_view description,
                               Picoseconds Effects::* part) {
        table.add(name, title, DurationOffset, description, [part, per = comparison->per](const Row& row) {
            const std::optional<Effects> effects = row.effects(per);
            return effects ? Cell((*effects).*part) : Cell();
        });
    };
    addEffect("count_effect_ns", "From count",
        "The part of the delta from more or fewer launches (by op, calls), at the baseline's mean", &Effects::count);
    addEffect("speed_effect_ns", "From speed",
        "The part of the delta from each of the candidate's launches (by op, calls) taking more or less time",
        &Effects::speed);
    addJudgementColumns(table, *comparison);
    if (groupsByOp(comparison->by)) {
        addSides("kernels", "kernels", KernelList, "The kernels that the {}'s calls launched, largest first",
            &ComparedLaunches::kernels);
    }
    if (comparison->hasPhases()) {
        table.add("phase", "Phase", Text, "The phase of the like steps on which the row is compared",
            [](const Row& row) { return toCell(row.key.phase); });
    }
    return table.take();
}

Table briefComparison(Table table, const Comparison& comparison)
{
    std::vector<std::string_view> hidden{"delta_low_ns", "delta_high_ns"};
    if (rowsWithTooFewSamples(comparison) == 0) {
        hidden.emplace_back("samples");
    }
    if (groupsByOp(comparison.by)) {
        hidden.insert(hidden.end(), {"base_launches", "cand_launches"});
    }
    // A note explains that communication includes waiting.
    const auto hasOwnRemark = [](const ComparisonRow& row) {
        return !row.changedSettings.empty() || row.unpaired != Unpaired::No || row.judgement.verdict == Verdict::Mixed;
    };
    if (std::ranges::none_of(comparison.rows, hasOwnRemark)) {
        hidden.emplace_back("remark");
    }
    std::erase_if(table.columns, [&](const Column& column) { return std::ranges::count(hidden, column.name) > 0; });
    std::ranges::stable_partition(table.columns, [](const Column& column) { return column.name == "phase"; });
    return table;
}

} // namespace kernlane
