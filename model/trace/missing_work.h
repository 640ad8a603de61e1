#pragma once

#include "model/base/time.h"

#include <optional>
#include <vector>

namespace kernlane {

/// Device work that a Source shows signs of, but does not hold. Times count from the Source's origin.
struct MissingWork {
    /// The starts of the launch calls whose kernels the profiler lost, in rising order.
    std::vector<Picoseconds> lostCalls;
    /// The same for calls whose kernels were still queued when the recording stopped.
    std::vector<Picoseconds> queuedCalls;
    /// The profiler itself reports that it dropped events.
    bool isReportedByProfiler = false;
    /// The time of the slices that look like device work and are no launches, over the time of the launches.
    double uncountedShare = 0;
    /// The time in which the first launches waited behind work from before the recording.
    std::optional<TimeRange> unrecorded;
};

} // namespace kernlane
