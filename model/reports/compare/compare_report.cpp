#include "model/base/errors.h"
#include "model/reports/compare/comparison.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/verdict_text.h"
#include "model/reports/efficiency/efficiency.h"
#include "model/reports/memory/memory_use.h"
#include "model/reports/report.h"
#include "model/scope/code_paths.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

constexpr Param compareBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Match the launches of the two runs by this key. The default is the first key in the list, up to op, "
            "that finds a partner for 90% of the kernel time",
    .label = "Match",
    .choices = matchKeys,
    .workspaceKey = "comparison/Match",
    .needsEvents = keyNeedsEvents};

constexpr auto divisors = std::to_array<Choice>({{"auto", "", Per::Auto}, {"total", "Totals", Per::Total},
    {"step", "Per step", Per::Step}, {"launch", "Per launch", Per::Launch}});
constexpr Param comparePer{.name = "per",
    .type = Param::Type::Choice,
    .help = "What figures are divided by (default: step if both sides have steps)",
    .label = "Show",
    .choices = divisors,
    .workspaceKey = "comparison/Show"};

constexpr Param compareRates{.name = "rates",
    .type = Param::Type::Switch,
    .help = "Give TFLOP/s and GB/s for runs of many files or launches too, which takes longer",
    .needsEvents = [](std::string_view) { return true; }};

/// The rates need the ops' arguments. A load of many files drops those, and reading them all takes half as long as a
/// load.
void addRateColumns(Table& table, const ComparisonPtr& comparison, const ReportInput& input)
{
    constexpr std::size_t mostLaunchesUnasked = 100'000;
    const bool isAskedFor = input.isInWindow || input.params.isOn(compareRates);
    const auto isPacked = [](const Source& source) { return source.launches.isPacked(); };
    const std::array sides{std::tuple(&comparison->base, &ComparisonRow::base, "base", "A"),
        std::tuple(&comparison->candidate, &ComparisonRow::candidate, "cand", "B")};
    for (const auto& [side, half, prefix, letter] : sides) {
        const auto rates = std::make_shared<std::vector<Rates>>(comparison->rows.size());
        if ((isAskedFor || side->trace().launchCount() <= mostLaunchesUnasked)
            && std::ranges::none_of(side->trace().sources(), isPacked) && hasShapes(*side->selection)) {
            const std::vector<SourceCalls>& calls = opCallsOf(side->trace(), input.threads, input.stop);
            parallelFor(input.threads, rates->size(), [&, member = half](std::size_t row) {
                throwIfStopped(input.stop);
                (*rates)[row] = ratesOf(calls, (comparison->rows[row].*member).launches);
            });
        }
        for (const auto& [name, title, field] :
            {std::tuple("tflops", "TFLOP/s", &Rates::teraflops), {"gb_s", "GB/s", &Rates::gigabytesPerSecond}}) {
            table.columns.push_back({fmt::format("{}_{}", prefix, name), fmt::format("{} {}", letter, title),
                fmt::format("The {}'s rate, over the op calls that the row's launches make up", side->role),
                ColumnType::Rate, [rates, rate = field](std::size_t row) { return toCell((*rates)[row].*rate); }});
        }
    }
}

ReportResult runCompare(const ReportInput& input)
{
    const ComparisonPtr comparison = compare(input.baseline, input.run,
        {.by = input.params.choice<GroupBy>(compareBy),
            .per = input.params.choice<Per>(comparePer).value_or(Per::Auto),
            .thresholdPercent = input.params.percent(compareThreshold).value_or(0),
            .threads = input.threads},
        input.stop);
    const GroupBy nameKey = groupsByOp(comparison->by) ? GroupBy::Op : comparison->by;
    ReportResult result{.table = comparisonTable(comparison),
        .summary = headlineOf(*comparison),
        .notices = comparison->diagnostics,
        .leadingColumns = {"phase", "op", "kind", "category", "module", "function", "family", "kernel", "shape",
            "base_calls", "base_launches", "base_ns", "base_tflops", "base_gb_s", "cand_calls", "cand_launches",
            "cand_ns", "cand_tflops", "cand_gb_s", "delta_ns", "delta_pct", "verdict"},
        .keyColumns = {nameKey == GroupBy::Shape ? "kernel" : std::string(groupingName(nameKey)), "shape", "phase"},
        .data = comparison};
    addRateColumns(result.table, comparison, input);
    for (const ComparedSide* side : {&comparison->base, &comparison->candidate}) {
        if (groupsByCode(comparison->by)
            && !codePathsOf(
                side->trace(), comparison->by == GroupBy::Module ? CodeView::Module : CodeView::PortableFunction)
                .hasFrames()) {
            result.notices.state(Severity::Caution,
                fmt::format("the {} has no {}s. {}", side->role, groupingName(comparison->by), howToRecordStacks));
        }
    }
    result.picked.setChoice(compareBy, comparison->by);
    result.picked.setChoice(comparePer, comparison->per);
    if (input.audience == Audience::Screen) {
        for (const std::string& sentence : explanationOf(*comparison)) {
            result.findings.push_back({sentence});
        }
        if (std::string peak
            = peakChangeText(*memoryUseOf(*input.baseline, input.stop), *memoryUseOf(*input.run, input.stop));
            !peak.empty()) {
            result.findings.push_back({std::move(peak)});
        }
        result.keyFigures = keyFiguresOf(*comparison);
        result.briefColumns = columnNames(briefComparison(result.table, *comparison));
    }
    return result;
}

} // namespace

Report compareReport()
{
    return {.name = "compare",
        .title = "Compare",
        .summary = "Compare two runs, largest change first",
        .example = "compare before.json.gz after.json.gz --signposts --top 20",
        .question = Question::WhatChanged,
        .runs = RunsTaken::Pair,
        .params = {compareBy, comparePer, compareThreshold, compareRates},
        .needs = {.events = false, .allColumns = false, .columns = columnsOfOpCalls()},
        .run = runCompare};
}

} // namespace kernlane
