#include "tests/support/every_use.h"

#include "model/base/errors.h"
#include "model/export/chrome_json.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/explanation.h"
#include "model/reports/contents/trace_tables.h"
#include "model/reports/launches/details.h"
#include "model/reports/launches/launch_list.h"
#include "model/reports/steps/overview.h"
#include "model/table/writers.h"
#include "model/vendors/tenstorrent/op_tables.h"
#include "model/vendors/tpu/llo_tables.h"
#include "parsers/loading/runs.h"

#include <sstream>

namespace kernlane::test {
namespace {

/// Enough to meet each kind of row, and few enough to try many files a second.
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
    lookAt(breakdownTable(overview.steps));
    lookAt(gapTable(trace, overview.gaps));
    lookAt(signpostTable(trace, signpostsInScope(*selection)));
    lookAt(launchTable(std::make_shared<const LaunchList>(LaunchList{trace, selection->launches})));
    if (trace->hasLloInstructions()) {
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
        launchDetails(trace, selection->launches[i]);
    }
    for (SliceId id = 0; id < std::min<std::size_t>(trace.source(0).slices.size(), rowsLookedAt); ++id) {
        sliceDetails(trace, {0, id});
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

void putToEveryUse(LoadResult& loaded)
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
