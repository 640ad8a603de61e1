#pragma once

#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

/// A row for each file of the trace.
Table sourceTable(const TracePtr& trace);
Table sourceTable(const TracePtr& trace, std::span<const std::uint32_t> sources);

/// The signposts of the ranks in scope that begin in the times in scope, sorted by Source and then by time.
std::vector<SignpostRef> signpostsInScope(const Selection& selection);
/// A row for each of `signposts`.
Table signpostTable(const SelectionPtr& selection, std::vector<SignpostRef> signposts);

/// The column `total_ns` for the rows of `signpostTable`. It is apart so that it can come last in SQL too.
Column kernelTimeOfRanges(const Trace& trace, std::span<const SignpostRef> signposts);

} // namespace kernlane
