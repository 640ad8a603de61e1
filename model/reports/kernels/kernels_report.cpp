#include "model/reports/kernels/categories.h"
#include "model/reports/kernels/kernel_list.h"
#include "model/reports/report.h"
#include "model/trace/column_access.h"
#include "model/vendors/tpu/tpu_data.h"

namespace kernlane {
namespace {

constexpr auto kernelGroupings = std::to_array<Choice>({{"kernel", "Kernel", GroupBy::Kernel},
    {"shape", "Kernel and shape", GroupBy::Shape}, {"family", "Family", GroupBy::Family}, {"op", "Op", GroupBy::Op},
    {"kind", "Kind", GroupBy::Kind}, {"device", "Device", GroupBy::Device}, {"rank", "Rank", GroupBy::Rank},
    {"step", "Step", GroupBy::Step}, {"phase", "Phase", GroupBy::Phase}, {"graph", "Graph", GroupBy::Graph},
    {"category", "Category", GroupBy::Category}, {"hlo_category", "HLO category", GroupBy::HloCategory}});
constexpr Param kernelsBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Group the launches by this key",
    .label = "Group by",
    .choices = kernelGroupings,
    .defaultValue = "kernel"};

ReportResult runKernels(const ReportInput& input)
{
    const Selection& run = *input.run;
    const GroupBy by = input.params.choice<GroupBy>(kernelsBy).value_or(GroupBy::Kernel);
    const KernelListPtr list = listKernels(run, by, input.stop);
    const std::string summary = summaryOf(run);
    ReportResult result{.table = kernelTable(list),
        .summary = summary,
        .textIfEmpty = summary,
        .leadingColumns
        = {by == GroupBy::Shape ? "kernel" : std::string(groupingName(by)), "kernel", "shape", "replays", "launches",
            "total_ns", "share_pct", "mean_ns", "median_ns", "p95_ns", "min_ns", "max_ns", "stddev_ns"},
        .summedColumns = {"launches", "total_ns", "share_pct"},
        .keyColumns
        = by == GroupBy::Category ? std::vector<std::string>{"category"} : std::vector<std::string>{"kernel", "shape"},
        .launchesOf = [list](std::uint32_t row) -> const SelectedLaunches& { return list->rows[row].launches; },
        .data = list};
    if (by == GroupBy::Category || by == GroupBy::HloCategory) {
        result.briefColumns = {std::string(groupingName(by)), "launches", "total_ns", "share_pct", "mean_ns", "max_ns"};
    }
    if (by == GroupBy::Shape && groupsByGrid(*run.trace)) {
        result.notices.state(Severity::Note, std::string(gridGroupingNote));
    } else if (by == GroupBy::Shape && !run.launches.empty() && !hasShapes(run)) {
        result.notices.state(Severity::Note, "no launch in scope has a recorded shape, so rows are by kernel alone");
    } else if (by == GroupBy::Phase && !run.allSteps->areOfServing()) {
        result.notices.state(Severity::Note, std::string(noPhasesNote));
    } else if (by == GroupBy::Graph && !hasColumn(*run.trace, graphColumn)) {
        result.notices.state(Severity::Note, "no launch was replayed from a graph");
    } else if (by == GroupBy::HloCategory && !hasColumn(*run.trace, hloCategoryColumn)) {
        result.notices.state(Severity::Note, "only TPU traces record an HLO category; --by category serves all");
    }
    return result;
}

} // namespace

Report kernelsReport()
{
    return {.name = "kernels",
        .title = "Kernels",
        .summary = "Total the launches, largest first",
        .example = "kernels after.json.gz --steps 3..5 --by shape --top 20",
        .params = {kernelsBy},
        .needs = categoryNeeds(),
        .run = runKernels};
}

} // namespace kernlane
