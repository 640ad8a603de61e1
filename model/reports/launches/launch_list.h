#pragma once

#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

struct LaunchList {
    TracePtr trace;
    SelectedLaunches launches;
};

using LaunchListPtr = std::shared_ptr<const LaunchList>;

/// The launches of these rows of a table, in issue order.
LaunchListPtr gatherLaunches(TracePtr trace, std::span<const std::uint32_t> rows,
    const std::function<const SelectedLaunches&(std::uint32_t row)>& launchesOf);

/// The launches in scope of the kernel with this name, or with this short name if only one kernel has it. Throws
/// UsageError, with the nearest names, if the trace has no such kernel.
LaunchList launchesOfKernel(const Selection& selection, std::string_view name);
/// That kernel's launch with this number. Throws UsageError, with the valid range, if it is not there or not in scope.
LaunchList numberedLaunch(const Selection& selection, std::string_view name, std::int64_t number);

Maybe<Picoseconds> timeSinceIssue(const Trace& trace, LaunchRef ref);

Table launchTable(const LaunchListPtr& list);
/// The `args` column: each launch's record as JSON. It decodes them all at once, so it suits a short list.
Column argumentsColumn(const LaunchList& list);

} // namespace kernlane
