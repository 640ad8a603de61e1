#pragma once

#include "model/trace/launch_store.h"

#include <map>
#include <vector>

namespace kernlane {

/// When a device ran launches of one kind that an export left out. Nothing else is known of them.
struct OmittedWork {
    Maybe<std::int64_t> device;
    LaunchKind kind = LaunchKind::Compute;
    /// Rising and disjoint.
    std::vector<TimeRange> times;
};

/// What the export of a scope records of the whole recording, so that its steps and gaps are those of the scope. Times
/// count from the Source's origin.
struct ExportedScope {
    /// The scope's elapsed time in the Source's process.
    std::vector<TimeRange> elapsed;
    /// As Scope::filtersLaunches.
    bool filtersLaunches = false;
    /// By step, what its signposts cover. They may begin before the scope, and are then not in the export.
    std::map<std::int64_t, TimeRange> markedSteps;
    std::vector<OmittedWork> omitted;
};

} // namespace kernlane
