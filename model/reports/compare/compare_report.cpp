#include "model/reports/compare/comparison.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/verdict_text.h"
#include "model/reports/report.h"

namespace kernlane {
namespace {

constexpr auto matchKeys = std::to_array<Choice>({{"shape", "Kernel and shape", GroupBy::Shape},
    {"op-shape", "Op and shape", GroupBy::OpShape}, {"kernel", "Kernel", GroupBy::Kernel},
    {"family", "Family", GroupBy::Family}, {"op", "Op", GroupBy::Op}, {"kind", "Kind", GroupBy::Kind}});
constexpr Param compareBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Match the launches of the two runs by this key. The default is the first key in the list, other than "
            "kind, that finds a partner for 90% of the kernel time",
    .label = "Match",
    .choices = matchKeys,
    .workspaceKey = "comparison/Match"};

constexpr auto divisors = std::to_array<Choice>({{"auto", "", Per::Auto}, {"total", "Totals", Per::Total},
    {"step", "Per step", Per::Step}, {"launch", "Per launch", Per::Launch}});
constexpr Param comparePer{.name = "per",
    .type = Param::Type::Choice,
    .help = "What figures are divided by (default: step if both sides have steps)",
    .label = "Show",
    .choices = divisors,
    .workspaceKey = "comparison/Show"};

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
        .leadingColumns = {"op", "kind", "family", "kernel", "shape", "base_calls", "base_launches", "base_ns",
            "cand_calls", "cand_launches", "cand_ns", "delta_ns", "delta_pct", "verdict"},
        .keyColumns = {nameKey == GroupBy::Shape ? "kernel" : std::string(groupingName(nameKey)), "shape"},
        .data = comparison};
    result.picked.setChoice(compareBy, comparison->by);
    result.picked.setChoice(comparePer, comparison->per);
    if (input.audience == Audience::Screen) {
        for (const std::string& sentence : explanationOf(*comparison)) {
            result.findings.push_back({sentence});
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
        .runs = RunsTaken::Pair,
        .params = {compareBy, comparePer, compareThreshold},
        .needs = launchesOnly,
        .run = runCompare};
}

} // namespace kernlane
