#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/host_events_needed.h"
#include "model/reports/report.h"
#include "model/reports/tree/call_tree.h"
#include "model/table/kernel_labels.h"
#include "model/table/table_builder.h"
#include "model/trace/formats.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr auto treeViews = std::to_array<Choice>(
    {{"module", "Module", CodeView::Module}, {"function", "Function", CodeView::Function}, {"op", "Op", CodeView::Op}});
constexpr Param treeBy{.name = "by",
    .type = Param::Type::Choice,
    .help
    = "Follow the modules, the Python functions, or the annotations and ops (default: the first that the trace has)",
    .label = "By",
    .choices = treeViews};
constexpr int anyPass = -1;
constexpr auto treePasses = std::to_array<Choice>({{"all", "All", anyPass}, {"forward", "Forward", Pass::Forward},
    {"backward", "Backward", Pass::Backward}, {"recompute", "Recompute", Pass::Recompute}});
constexpr Param treePass{.name = "pass",
    .type = Param::Type::Choice,
    .help = "Count only the launches of this pass",
    .label = "Pass",
    .choices = treePasses,
    .defaultValue = "all"};
constexpr Param treeInstances{.name = "instances",
    .type = Param::Type::Switch,
    .help = "Keep the instances of a module's class apart",
    .label = "Instances"};
constexpr Param treeBottomUp{.name = "bottom-up",
    .type = Param::Type::Switch,
    .help = "Begin at the kernels, and list their callers below them",
    .label = "Bottom up"};
constexpr Param treeFlat{.name = "flat",
    .type = Param::Type::Switch,
    .help = "Give each name one row, which counts each launch once",
    .label = "Flat"};
constexpr Param treeWithoutKernels{.name = "no-kernels",
    .type = Param::Type::Switch,
    .help = "Leave out the kernels, whose time is then the self time of their callers",
    .label = "No kernels"};
constexpr Param treeLevels{.name = "depth", .type = Param::Type::Integer, .help = "Keep only this many levels"};

CodeView viewOfTree(const ReportInput& input)
{
    if (const std::optional<CodeView> chosen = input.params.choice<CodeView>(treeBy)) {
        return *chosen;
    }
    for (const CodeView view : {CodeView::Module, CodeView::Function}) {
        if (codePathsOf(*input.run->trace, view, input.stop).hasFrames()) {
            return view;
        }
    }
    return CodeView::Op;
}

Table treeTable(const CallTreePtr& tree)
{
    using enum ColumnType;
    TableBuilder table(tree, tree->rows());
    table.add("name", "Name", Text, "The module, function, op, annotation or kernel", &TreeRow::name);
    table.add("path", "Path", Text, "The names from the root on, with semicolons between them", &TreeRow::path);
    table.add("depth", "Depth", Depth, "0 for a root", &TreeRow::depth);
    table.add("launches", "Launches", Count, "The launches in the row and below it", &TreeRow::launches);
    const auto addTime = [&](std::string_view name, std::string_view title, std::string_view description, auto timeOf) {
        table.add(name, title, Duration, description,
            [timeOf, isKnown = tree->total() > Picoseconds::zero()](
                const TreeRow& row) { return isKnown ? Cell(timeOf(row)) : Cell(); });
    };
    addTime("total_ns", "Total", "The time of those launches", [](const TreeRow& row) { return row.total; });
    addTime("self_ns", "Self", "The time that is in no row below", [](const TreeRow& row) { return row.self; });
    table.add("share_pct", "Share", Share, "The total as a share of the tree's time",
        [whole = tree->total()](const TreeRow& row) { return toCell(percentOf(row.total, whole)); });
    for (std::size_t pass = 0; pass + 1 < treePasses.size(); ++pass) {
        const Choice& choice = treePasses.at(pass + 1);
        addTime(std::string(choice.value) + "_ns", choice.title, "The part of the total that is in this pass",
            [pass](const TreeRow& row) { return row.passes.at(pass); });
    }
    Table result = table.take();
    for (const TreeRow& row : tree->rows()) {
        if (row.isKernel && !result.columns.front().labels.contains(row.name)) {
            result.columns.front().labels.emplace(row.name, elided(shortKernelName(row.name), 60));
        }
    }
    return result;
}

/// The innermost frame that has most of the time.
std::string headlineOfTree(const CallTree& tree)
{
    Picoseconds unplaced{};
    for (const TreeRow& row : tree.rows()) {
        unplaced = std::max(unplaced, row.passes.back());
    }
    const Picoseconds whole = tree.total() - unplaced;
    const TreeRow* most = nullptr;
    for (const TreeRow& row : tree.rows()) {
        most = !row.isKernel && !row.name.starts_with('(') && row.total > whole / 2 ? &row : most;
    }
    if (most == nullptr || (tree.options().isBottomUp && !tree.options().isFlat)) {
        return summaryOf(*tree.selection());
    }
    return fmt::format("{} of the {} of kernel time{} is under {}",
        shareText(percentOf(most->total, whole).value_or(0)), durationText(whole),
        unplaced > Picoseconds::zero() ? " with a host call" : "", elided(most->name, 70));
}

void noteLimitsOfTree(const CodePaths& paths, Diagnostics& notices)
{
    if (!paths.hasFrames()) {
        notices.state(Severity::Note,
            paths.view == CodeView::Op
                ? "no launch has an op. PyTorch records ops with ProfilerActivity.CPU, and Nsight with --trace=nvtx"
                : fmt::format("no launch has such a frame. {}", howToRecordStacks));
    }
    if (paths.isCutOff) {
        notices.state(
            Severity::Note, fmt::format("frames more than {} deep are left out, which is the limit", deepestPath));
    }
    for (const CallStacks& source : *paths.stacks) {
        notices.append(source.diagnostics);
    }
}

std::string whyNoTree(const Trace& trace) { return trace.launchCount() > 0 ? "" : "This run has no launches."; }

ReportResult runTree(const ReportInput& input)
{
    requireHostEvents(*input.run->trace);
    const Params& params = input.params;
    const CodeView view = viewOfTree(input);
    const std::int64_t levels = params.integer(treeLevels).value_or(deepestPath + 1);
    if (levels < 1) {
        throw UsageError("--depth takes a number of 1 or more.");
    }
    const TreeOptions options{view == CodeView::Module && params.isOn(treeInstances) ? CodeView::ModuleInstance : view,
        params.integer(treePass) == anyPass ? std::nullopt : params.choice<Pass>(treePass),
        !params.isOn(treeWithoutKernels), params.isOn(treeBottomUp), params.isOn(treeFlat),
        static_cast<std::size_t>(levels)};
    const auto tree = std::make_shared<const CallTree>(input.run, options, input.stop);
    ReportResult result{.table = treeTable(tree),
        .summary = headlineOfTree(*tree),
        .textIfEmpty = "No launch in scope is of this pass",
        .briefColumns = {"name", "depth", "launches", "total_ns", "share_pct",
            options.isFlat || !options.hasKernels ? "self_ns" : ""},
        .keyColumns = {"path"},
        .launchesOf = [tree](std::uint32_t row) -> const SelectedLaunches& { return tree->launchesOf(row); },
        .data = tree};
    for (std::size_t pass = 1; pass < 3; ++pass) {
        if (std::ranges::any_of(
                tree->rows(), [pass](const TreeRow& row) { return row.passes.at(pass) > Picoseconds::zero(); })) {
            result.briefColumns.insert(result.briefColumns.end(), pass == 1 ? 1 : 0, "forward_ns");
            result.briefColumns.emplace_back(pass == 1 ? "backward_ns" : "recompute_ns");
        }
    }
    result.picked.setChoice(treeBy, view);
    noteLimitsOfTree(codePathsOf(*input.run->trace, options.view), result.notices);
    if (view == CodeView::Op && !params.isOn(treeBy) && isFromPyTorch(input.run->trace->source(0))) {
        result.notices.state(Severity::Note, std::string(howToRecordStacks));
    }
    return result;
}

} // namespace

Report treeReport()
{
    return {.name = "tree",
        .title = "Call tree",
        .summary = "Total the launches by the modules, functions or ops that issued them",
        .example = "tree after.json.gz --signposts --no-kernels",
        .params = {treeBy, treePass, treeInstances, treeBottomUp, treeFlat, treeWithoutKernels, treeLevels},
        .whyNot = withHostEvents<whyNoTree>,
        .run = runTree};
}

} // namespace kernlane
