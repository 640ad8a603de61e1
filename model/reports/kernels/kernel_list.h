#pragma once

#include "model/reports/kernels/grouping.h"
#include "model/reports/kernels/statistics.h"
#include "model/table/table.h"

namespace kernlane {

struct KernelRow {
    /// The grouping key, and also the kernel and the kind if all launches of the row share them.
    GroupKey key;
    SelectedLaunches launches;
    DurationStatistics durations;
    /// The last launch's hash, if all launches are of one kernel.
    std::string_view hash;
    std::size_t shapeCount = 0;
    /// Each distinct list of input types, when grouped by shape.
    std::string dtypes;
    /// How often the graph ran, when grouped by graph.
    std::size_t replays = 0;
};

struct KernelList {
    TracePtr trace;
    GroupBy by = GroupBy::Kernel;
    Picoseconds total{};
    /// The largest total first.
    std::vector<KernelRow> rows;
};

using KernelListPtr = std::shared_ptr<const KernelList>;

KernelListPtr listKernels(const Selection& selection, GroupBy by, const std::stop_token& stop = {});
Table kernelTable(const KernelListPtr& list);

} // namespace kernlane
