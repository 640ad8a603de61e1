#pragma once

#include "model/scope/scope.h"
#include "model/trace/steps.h"

namespace kernlane {

/// A range of consecutive launches of one Source, in issue order.
struct LaunchRange {
    LaunchIndex firstLaunch = 0;
    LaunchIndex endLaunch = 0;
    /// The time that the timeline shades, in the Source's time.
    TimeRange time;
    /// The SignpostEdge::order of each end.
    std::int64_t beginOrder = std::numeric_limits<std::int64_t>::min();
    std::int64_t endOrder = std::numeric_limits<std::int64_t>::max();
    /// If known, the range holds only this device's launches.
    Maybe<std::int64_t> device;

    [[nodiscard]] bool hasStart() const { return beginOrder != std::numeric_limits<std::int64_t>::min(); }
    [[nodiscard]] bool hasStop() const { return endOrder != std::numeric_limits<std::int64_t>::max(); }
};

/// Sorted by device, then in issue order. The ranges of one device do not overlap.
using LaunchRanges = std::vector<LaunchRange>;

/// For each Source, the ranges that the scope's start, stop and within keep, by the Source's own signposts. A Source
/// that lacks those signposts keeps nothing and gets a warning. Throws UsageError if every Source lacks them. Where
/// signposts belong to devices, each device uses its own.
std::vector<LaunchRanges> resolveLaunchRanges(const Trace& trace, const Scope& scope, Diagnostics& diagnostics);

/// Whether a range can run from the beginning of `start` to the end of `stop`, two signposts of one Source.
bool follows(const Signpost& stop, const Signpost& start);

/// "name@2": the text with which a Scope names this occurrence.
std::string signpostReference(const Trace& trace, SignpostRef signpost);

/// Steps numbered from 0 in each Source: the ranges that `scope.stepMarks` names, or else the stretches between the
/// points that it names, or for "auto" the iterations that were found. A range nested in a step is part of that step.
/// Each device counts its own ranges. A Source whose launches have no step gets a warning. Throws UsageError if no
/// Source has a step.
StepsPtr stepsAtSignposts(const Trace& trace, const Scope& scope, Diagnostics& diagnostics);

} // namespace kernlane
