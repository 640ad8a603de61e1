#include "app/cli/commands.h"

#include "model/base/text.h"
#include "model/export/scope_export.h"
#include "model/reports/contents/trace_tables.h"
#include "model/reports/kernels/kernel_list.h"
#include "model/reports/launches/launch_list.h"
#include "model/reports/steps/overview.h"
#include "model/sql/database_export.h"
#include "model/sql/examples.h"
#include "model/sql/query.h"
#include "model/vendors/ascend/shape_comparison.h"
#include "model/vendors/tenstorrent/op_tables.h"
#include "model/vendors/tpu/llo_tables.h"
#include "parsers/loading/output_guard.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

SelectionPtr loadAndSelect(Invocation& invocation)
{
    // Before the load, so that a typing error does not have to wait for it.
    const Scope scope = invocation.options().scope.appliedTo();
    return invocation.select(invocation.load(invocation.options().traces), scope);
}

/// In the same scope. Null if none is named.
SelectionPtr loadBaseline(Invocation& invocation, const Selection& selection)
{
    const std::vector<std::string>& paths = invocation.options().baselines;
    return paths.empty() ? nullptr : invocation.select(invocation.load(paths), selection.scope);
}

void writeLaunchTable(const Invocation& invocation, const Table& table, const Selection& selection)
{
    if (selection.launches.empty() && selection.trace->launchCount() > 0 && !invocation.showsText()) {
        invocation.tell(summaryOf(selection));
    }
    invocation.write(table, {summaryOf(selection)});
}

} // namespace

void runInfo(Invocation& invocation) { invocation.write(sourceTable(invocation.load(invocation.options().traces))); }

void runSignposts(Invocation& invocation)
{
    const SelectionPtr selection = loadAndSelect(invocation);
    invocation.write(signpostTable(selection->trace, signpostsInScope(*selection)));
}

void runKernels(Invocation& invocation)
{
    invocation.needLaunchesOnly();
    const SelectionPtr selection = loadAndSelect(invocation);
    const KernelListPtr list = listKernels(*selection, invocation.options().groupBy.value_or(GroupBy::Kernel));
    if (list->by == GroupBy::Shape && groupsByGrid(*selection->trace)) {
        invocation.tell(gridGroupingNote);
    } else if (list->by == GroupBy::Shape && !selection->launches.empty() && !hasShapes(*selection)) {
        invocation.tell("no launch in scope has a recorded shape, so rows are by kernel alone");
    }
    writeLaunchTable(invocation, kernelTable(list), *selection);
}

void runLaunches(Invocation& invocation)
{
    const Options& options = invocation.options();
    const SelectionPtr selection = loadAndSelect(invocation);
    if (!options.kernel) {
        const auto list = std::make_shared<const LaunchList>(LaunchList{selection->trace, selection->launches});
        writeLaunchTable(invocation, launchTable(list), *selection);
    } else if (!options.launch) {
        invocation.write(
            launchTable(std::make_shared<const LaunchList>(launchesOfKernel(*selection, *options.kernel))));
    } else {
        const auto list
            = std::make_shared<const LaunchList>(numberedLaunch(*selection, *options.kernel, *options.launch));
        Table table = launchTable(list);
        table.columns.push_back(argumentsColumn(*list));
        invocation.write(table);
    }
}

void runSteps(Invocation& invocation)
{
    invocation.needLaunchesOnly();
    const BreakdownBy by = invocation.options().breakdownBy;
    const SelectionPtr selection = loadAndSelect(invocation);
    // First, so that the overview's memory is free again for the table.
    std::vector<std::string> footer;
    if (invocation.showsText()) {
        const Overview overview = overviewOf(selection);
        footer.push_back(overview.description);
        std::ranges::transform(overview.findings, std::back_inserter(footer), &Finding::text);
    }
    const TimeBreakdownPtr breakdown = breakDownTime(*selection, by);
    invocation.tell(breakdown->diagnostics.notices());
    if (by == BreakdownBy::Step && selection->steps.empty()) {
        invocation.tell("there are no steps in scope; --by device splits the whole scope");
    }
    const bool isForPeople
        = invocation.options().sort.empty() && (invocation.format() == "table" || invocation.format() == "md");
    invocation.write(isForPeople ? briefBreakdownTable(breakdown) : breakdownTable(breakdown), footer);
}

void runGaps(Invocation& invocation)
{
    const SelectionPtr selection = loadAndSelect(invocation);
    const auto top = static_cast<std::size_t>(invocation.options().top.value_or(0));
    invocation.write(gapTable(selection->trace, longestGaps(selection, std::max(top, gapsListed))));
}

void runOps(Invocation& invocation)
{
    const Options& options = invocation.options();
    const SelectionPtr selection = loadAndSelect(invocation);
    const SelectionPtr baseline = loadBaseline(invocation, *selection);
    const OpResultsPtr results
        = opResults(*selection, baseline, options.keepsFailedOnly ? OpFilter::Failed : OpFilter::All);
    const OpGrouping by = options.opGrouping;
    if (by != OpGrouping::Test) {
        invocation.write(opGroupTable(results, groupOps(*results, by), by), {summaryOf(*results)});
    } else {
        invocation.write(
            invocation.wantsFewColumns() ? briefOpTestTable(results) : opTestTable(results), {summaryOf(*results)});
    }
}

void runLlo(Invocation& invocation)
{
    const LloInstructionsPtr instructions = lloInstructions(loadAndSelect(invocation));
    if (instructions->count == 0 && !invocation.showsText()) {
        invocation.tell(summaryOf(*instructions));
    }
    invocation.write(
        groupInstructions(instructions, invocation.options().lloGrouping).table, {summaryOf(*instructions)});
}

void runLloLoad(Invocation& invocation)
{
    const std::string& path = invocation.options().database;
    const SelectionPtr selection = loadAndSelect(invocation);
    if (!selection->trace->hasLloInstructions()) {
        invocation.tell(summaryOf(*lloInstructions(selection)));
    }
    invocation.checkStrictness();
    refuseToReplaceTrace(path, invocation.inputs(), Output::Export);
    const std::size_t rows = writeLloDatabase(selection, path, invocation.inputs());
    invocation.say(fmt::format("Loaded {} into llo_events of {}", counted(rows, "row", "rows"), path));
}

void runLloQuery(Invocation& invocation)
{
    const Options& options = invocation.options();
    invocation.addInput(options.database);
    invocation.write(runQuery(sqlOrNamedQuery(options.query), options.database));
}

void runSql(Invocation& invocation)
{
    const SelectionPtr selection = loadAndSelect(invocation);
    const SelectionPtr baseline = loadBaseline(invocation, *selection);
    invocation.write(
        runQuery(sqlOrNamedQuery(invocation.options().query), {selection, baseline, baseline ? selection : nullptr}));
}

void runExport(Invocation& invocation)
{
    const std::string& path = invocation.options().output;
    checkExportName(path);
    const SelectionPtr selection = loadAndSelect(invocation);
    invocation.checkStrictness();
    refuseToReplaceTrace(path, invocation.inputs(), Output::Export);
    exportScope(selection, path, invocation.inputs());
    invocation.tell(fmt::format("wrote {}: {}", path, summaryOf(*selection)));
}

void runShapeCompare(Invocation& invocation)
{
    const Options& options = invocation.options();
    const TracePtr simulation = invocation.load({options.simulation});
    const TracePtr profile = invocation.load({options.profile});
    const std::vector<ShapeComparisonRow> rows = compareShapes(*simulation, *profile);
    invocation.deliver([&](std::ostream& out) { writeShapeComparison(out, rows); });
    if (invocation.writesFile()) {
        // Word for word what the vendor's script prints, for the scripts that look for it.
        invocation.say(fmt::format("Generated {} per-shape comparison rows → {}", rows.size(), options.output));
    }
}

} // namespace kernlane
