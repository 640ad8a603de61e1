#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/kernels/categories.h"
#include "model/reports/sweep/sweep.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

constexpr Param sweepBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Give a row to each group of launches with this key",
    .label = "Rows",
    .choices = matchKeys,
    .defaultValue = "kernel",
    .needsEvents = keyNeedsEvents};

constexpr Param sweepThreshold = [] {
    Param threshold = compareThreshold;
    threshold.workspaceKey = {};
    return threshold;
}();

/// "gemm is slower from run-5 on (+74%)".
std::string onsetText(const Sweep& sweep, const SweepRow& row)
{
    const SweepCell& cell = row.cells[*row.onset];
    const std::vector<std::string> names = shortRunNames(sweep);
    const bool isLast
        = std::find(sweep.isJudged.begin() + *row.onset + 1, sweep.isJudged.end(), true) == sweep.isJudged.end();
    std::string size = cell.percent ? signedPercentText(*cell.percent) : "";
    size += cell.delta && !row.isOverall ? (size.empty() ? "" : ", ") + changeText(*cell.delta) : "";
    if (const std::optional<double> last = row.cells.back().percent;
        last && cell.percent && std::abs(*last) > 1.5 * std::abs(*cell.percent)) {
        size += fmt::format(", and {} in {}", signedPercentText(*last), elided(names.back(), 40));
    }
    return fmt::format("{} is {} {} {}{}{}", labelOfSweepRow(row, 50), verdictName(cell.verdict),
        isLast ? "in the last run," : "from", elided(names[*row.onset], 40), isLast ? "" : " on",
        size.empty() ? "" : " (" + size + ')');
}

std::string headlineOfSweep(const Sweep& sweep)
{
    if (sweep.rows.empty()) {
        return "No run could be compared with the baseline";
    }
    const SweepRow& row = sweep.rows.front();
    if (row.onset) {
        return capitalised(onsetText(sweep, row));
    }
    const auto changed = std::ranges::count_if(row.cells, [](const SweepCell& cell) { return cell.trend() != 0; });
    const std::string label = capitalised(labelOfSweepRow(row, 50));
    if (std::ranges::count(row.cells, Verdict::Unknown, &SweepCell::verdict) == std::ssize(row.cells)) {
        return label + " cannot be judged in these runs";
    }
    return changed > 0 ? fmt::format("{} differs from the baseline in {} of the {} other runs, but not for good", label,
                             changed, sweep.runs.size() - 1)
                       : fmt::format("{} shows no real change in {} runs", label, sweep.runs.size());
}

ReportResult runSweep(const ReportInput& input)
{
    if (input.series.size() < fewestRunsInSweep) {
        throw UsageError("a sweep takes three or more runs, each as a path of its own. For two runs, use compare.");
    }
    const SweepPtr sweep = sweepOf(input, input.params.choice<GroupBy>(sweepBy).value_or(GroupBy::Kernel),
        findReport("sweep")->needsWith(input.params));
    ReportResult result{.table = input.audience == Audience::Script ? longSweepTable(sweep) : wideSweepTable(sweep),
        .summary = headlineOfSweep(*sweep),
        .notices = sweep->notices,
        .textIfEmpty = "There are no rows",
        .data = sweep};
    result.rowsInGroup = input.audience == Audience::Script ? sweep->runs.size() : 1;
    result.keyColumns = columnNames(result.table);
    result.keyColumns.resize(input.audience == Audience::Script ? 0 : result.keyColumns.size() - sweep->runs.size());
    constexpr std::size_t mostOnsets = 3;
    for (const SweepRow& row : sweep->rows) {
        if (row.onset && !row.isOverall && result.findings.size() < mostOnsets) {
            result.findings.push_back({onsetText(*sweep, row)});
        }
    }
    const std::string_view basis = sweep->per == Per::Step ? "per step" : "totals";
    result.notices.state(Severity::Note,
        fmt::format("figures are {}, and changes are against {}{}",
            sweep->hasTimes() ? basis : "counts of launches, as the baseline has no times", sweep->runs.front(),
            input.audience == Audience::Script ? "" : ". ▶ marks the run at which a row changes for good"));
    if (!sweep->rows.empty() && !sweep->rows.front().phase.empty()) {
        result.notices.state(Severity::Note,
            "each run is compared on the steps that are like the baseline's, and its times are scaled to the "
            "baseline's mix of steps");
    }
    return result;
}

} // namespace

Report sweepReport()
{
    return {.name = "sweep",
        .title = "Sweep",
        .summary = "Follow each kernel across three or more runs, and find where it changed",
        .example = "sweep before.json.gz before.json.gz after.json.gz --signposts --top 10",
        .question = Question::WhatChanged,
        .runs = RunsTaken::Series,
        .params = {sweepBy, sweepThreshold},
        .needs = categoryNeeds(),
        .run = runSweep};
}

} // namespace kernlane
