#pragma once

#include "model/scope/selection.h"
#include "model/table/table_builder.h"

namespace kernlane {

struct LaunchList {
    TracePtr trace;
    StepsPtr steps;
    SelectedLaunches launches;
};

using LaunchListPtr = std::shared_ptr<const LaunchList>;

/// The launches of these rows of a table, in issue order.
LaunchListPtr gatherLaunches(const Selection& selection, std::span<const std::uint32_t> rows,
    const std::function<const SelectedLaunches&(std::uint32_t row)>& launchesOf, const std::stop_token& stop = {});

Maybe<Picoseconds> timeSinceIssue(const Trace& trace, LaunchRef ref);

Table launchTable(const LaunchListPtr& list);
/// Adds the optional columns of slices to a table of events. The table must keep `trace` alive.
void addSliceColumns(TableBuilder<SliceRef>& table, const Trace& trace);
/// The `args` column: each launch's record as JSON. It decodes them all at once, so it suits a short list.
Column argumentsColumn(const LaunchList& list);

} // namespace kernlane
