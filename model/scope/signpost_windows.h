#pragma once

#include "model/scope/scope.h"
#include "model/trace/trace.h"

namespace kernlane {

/// A stretch of one Source's issue order.
struct Window {
    LaunchIndex firstLaunch = 0;
    LaunchIndex endLaunch = 0;
    /// Where the timeline shades it, in the Source's time.
    TimeRange time;
    /// SignpostEdge::order of its ends.
    std::int64_t beginOrder = std::numeric_limits<std::int64_t>::min();
    std::int64_t endOrder = std::numeric_limits<std::int64_t>::max();
    /// If known, the window holds only this device's launches.
    Maybe<std::int64_t> device;

    [[nodiscard]] bool hasStart() const { return beginOrder != std::numeric_limits<std::int64_t>::min(); }
    [[nodiscard]] bool hasStop() const { return endOrder != std::numeric_limits<std::int64_t>::max(); }
};

/// Device by device if they have one; rising, and no two of a device overlap.
using Windows = std::vector<Window>;

/// For each Source, what the scope's start, stop and within leave of it, by its own signposts. A Source that lacks
/// them keeps nothing, with a warning. Throws UsageError if all lack them. Where signposts belong to devices, each
/// device goes by its own.
std::vector<Windows> resolveWindows(const Trace& trace, const Scope& scope, Diagnostics& diagnostics);

/// Whether a window can run from the beginning of `start` to the end of `stop`, two signposts of one Source.
bool follows(const Signpost& stop, const Signpost& start);

/// "name@2": how a Scope names this very signpost.
std::string signpostReference(const Trace& trace, SignpostRef signpost);

/// Its end. One that the profiler left unfinished lasts up to the next step, or else to the end of the source.
Picoseconds assumedEnd(const Source& source, const Signpost& signpost);

} // namespace kernlane
