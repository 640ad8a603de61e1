#include "tests/support/every_analysis.h"

#include "model/base/errors.h"
#include "model/export/chrome_json.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/contents/trace_tables.h"
#include "model/reports/host_events_needed.h"
#include "model/reports/launches/details.h"
#include "model/reports/launches/launch_list.h"
#include "model/reports/report.h"
#include "model/reports/steps/overview.h"
#include "model/table/writers.h"
#include "model/vendors/tenstorrent/op_results.h"
#include "model/vendors/tpu/llo_report.h"
#include "parsers/loading/runs.h"

#include <sstream>

namespace kernlane::test {
namespace {

/// This many rows cover each kind of row, and still allow many files a second.
constexpr std::uint32_t rowsLookedAt = 12;

void lookAt(Table table)
{
    std::ostringstream out;
    table.rowCount = std::min<std::size_t>(table.rowCount, rowsLookedAt);
    writeCsv(out, table);
    writeText(out, table, Colour::Off);
}

void listEverything(const SelectionPtr& selection)
{
    const TracePtr& trace = selection->trace;
    const Overview overview = overviewOf(selection);
    lookAt(sourceTable(trace));
    lookAt(kernelTable(listKernels(*selection, GroupBy::Shape)));
    lookAt(kernelTable(listKernels(*selection, GroupBy::Graph)));
    lookAt(kernelTable(listKernels(*selection, GroupBy::Category)));
    for (const char* name :
        {"efficiency", "collectives", "tree", "critical-path", "memory", "findings", "compilations"}) {
        if (whyNoHostEvents(*trace).empty() || name == std::string_view("collectives")) {
            lookAt(findReport(name)->run({.run = selection, .audience = Audience::Screen, .threads = 1}).table);
        }
    }
    lookAt(breakdownTable(overview.steps));
    lookAt(phaseTable(trace, overview.phases));
    lookAt(gapTable(trace, overview.gaps));
    lookAt(signpostTable(selection, signpostsInScope(*selection)));
    lookAt(
        launchTable(std::make_shared<const LaunchList>(LaunchList{trace, selection->allSteps, selection->launches})));
    if (hasLloInstructions(*trace)) {
        lookAt(groupInstructions(lloInstructions(selection), LloGrouping::Launch).table);
    }
    if (trace->hasOpTests()) {
        lookAt(opTestTable(opResults(*selection, selection, OpFilter::All)));
    }
}

void showDetails(const SelectionPtr& selection)
{
    const Trace& trace = *selection->trace;
    runDetails(trace);
    for (std::size_t i = 0; i < std::min<std::size_t>(selection->launches.size(), rowsLookedAt); ++i) {
        launchDetails(trace, *selection->allSteps, selection->launches[i]);
    }
    for (SliceId id = 0; id < std::min<std::size_t>(trace.source(0).slices.size(), rowsLookedAt); ++id) {
        sliceDetails(trace, *selection->allSteps, {0, id});
    }
}

void compareWithAPart(const SelectionPtr& selection)
{
    const Trace& trace = *selection->trace;
    Scope part{.mergeDevices = trace.isMesh()};
    if (!trace.steps().empty()) {
        part.steps = {trace.steps().front(), trace.steps().front()};
    } else if (!trace.source(0).signposts.empty()) {
        part.start = trace.source(0).strings[trace.source(0).signposts.front().name];
    }
    const ComparisonPtr comparison = compare(selection, select(selection->trace, part), {});
    lookAt(comparisonTable(comparison));
    headlineOf(*comparison);
    explanationOf(*comparison);
}

void exportAsJson(const SelectionPtr& selection)
{
    writeChromeJson(selection, [](std::string_view /*text*/) { }, {});
}

} // namespace

void runEveryAnalysis(LoadResult& loaded)
{
    for (const TracePtr& trace : asSeparateRuns(loaded)) {
        const SelectionPtr selection = select(trace, {});
        for (const auto use : {listEverything, showDetails, compareWithAPart, exportAsJson}) {
            try {
                use(selection);
            } catch (const UsageError&) {
                continue;
            } catch (const std::overflow_error&) {
                continue;
            }
        }
    }
}

} // namespace kernlane::test
