#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Launches that follow each other in one step, or in none.
struct StepRun {
    LaunchIndex first = 0;
    Maybe<std::int64_t> step;
    LaunchIndex launches = 0;
    Picoseconds launchTime{};
    /// From the first start to the last end, in the Source's time.
    std::optional<TimeRange> onDevice;
};

/// One step of one Process, whatever the scope. Times count from the trace's start.
struct StepTime {
    std::int64_t number = 0;
    /// What the step's signposts cover.
    std::optional<TimeRange> marked;
    /// From the end of the step before it to the later of `marked`'s end and the end of its last launch. A step with
    /// no recorded predecessor begins with `marked`, or at the end of earlier work if that is later.
    std::optional<TimeRange> elapsed;
    std::size_t launches = 0;
    Picoseconds launchTime{};
    /// The recording stopped before all of the step's launches had run.
    bool hasQueuedCalls = false;
};

/// One rank in one recording.
struct Process {
    std::uint32_t recording = 0;
    Maybe<std::int64_t> rank;
    /// Indices in the Trace.
    std::vector<std::uint32_t> sources;
    /// By rising number.
    std::vector<StepTime> steps;
    /// As in MissingWork, but from the trace's start.
    std::optional<TimeRange> unrecorded;

    /// Null if the Process has no such step.
    [[nodiscard]] const StepTime* step(std::int64_t number) const;
};

class Trace;

/// Fills `process.steps` and `process.unrecorded` from its Sources.
void clockSteps(const Trace& trace, Process& process);

} // namespace kernlane
