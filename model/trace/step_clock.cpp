#include "model/trace/step_clock.h"

#include "model/base/intervals.h"
#include "model/trace/trace.h"

#include <algorithm>

namespace kernlane {
namespace {

struct StepEvidence {
    StepTime time;
    /// Covers the step's signposts and its launches.
    std::optional<TimeRange> extent;
    /// The end of the launches that were issued before the step's first one.
    Picoseconds earlierWorkEnd = Picoseconds::min();
    /// Its number is not next after that of another step, so the steps before it were not recorded.
    bool followsPause = false;

    [[nodiscard]] Picoseconds start() const { return time.marked.value_or(extent.value_or(TimeRange())).begin; }
};

using EvidenceByStep = std::map<std::int64_t, StepEvidence>;

void addMarks(const Source& source, Picoseconds offset, EvidenceByStep& steps)
{
    for (const std::int64_t step : source.unmarkedSteps) {
        steps.try_emplace(step);
    }
    for (const Signpost& signpost : source.signposts) {
        if (!signpost.step) {
            continue;
        }
        StepEvidence& step = steps[*signpost.step];
        if (signpost.begin.time && signpost.end.time) {
            const TimeRange marked{*signpost.begin.time, *signpost.end.time};
            step.time.marked = hull(step.time.marked, marked + offset);
            step.extent = hull(step.extent, marked + offset);
            const std::vector<Picoseconds>& queued = source.missing.queuedCalls;
            step.time.hasQueuedCalls = step.time.hasQueuedCalls
                || std::ranges::lower_bound(queued, marked.begin) != std::ranges::lower_bound(queued, marked.end);
        }
    }
}

void addLaunches(const std::vector<StepRun>& runs, Picoseconds offset, EvidenceByStep& steps)
{
    Picoseconds latestEnd = Picoseconds::min();
    for (const StepRun& run : runs) {
        if (run.step) {
            StepEvidence& step = steps[*run.step];
            step.earlierWorkEnd = step.time.launches == 0 ? latestEnd : step.earlierWorkEnd;
            step.time.launches += run.launches;
            step.time.launchTime = cappedSum(step.time.launchTime, run.launchTime);
            step.extent = run.onDevice ? hull(step.extent, *run.onDevice + offset) : step.extent;
        }
        latestEnd = run.onDevice ? std::max(latestEnd, run.onDevice->end + offset) : latestEnd;
    }
}

/// Some programs number their steps in tens, so the usual distance between numbers is the smallest one.
void markPauses(EvidenceByStep& steps)
{
    const auto distanceTo = [](auto step) {
        return static_cast<std::uint64_t>(step->first) - static_cast<std::uint64_t>(std::prev(step)->first);
    };
    std::uint64_t stride = std::numeric_limits<std::uint64_t>::max();
    for (auto step = steps.begin(); step != steps.end(); ++step) {
        stride = step != steps.begin() ? std::min(stride, distanceTo(step)) : stride;
    }
    for (auto step = steps.begin(); step != steps.end(); ++step) {
        step->second.followsPause = step == steps.begin() || distanceTo(step) > stride;
    }
}

void tile(EvidenceByStep& steps, Picoseconds unrecordedEnd)
{
    std::vector<StepEvidence*> inTime;
    for (auto& [number, step] : steps) {
        if (step.extent) {
            inTime.push_back(&step);
        }
    }
    std::ranges::stable_sort(inTime, {}, &StepEvidence::start);
    Picoseconds boundary = unrecordedEnd;
    for (StepEvidence* step : inTime) {
        if (step == inTime.front() || step->followsPause) {
            boundary = std::max({boundary, step->start(), step->earlierWorkEnd});
        }
        const Picoseconds begin = boundary;
        boundary = std::max(boundary, step->extent.value_or(TimeRange()).end);
        step->time.elapsed = TimeRange{begin, boundary};
    }
}

} // namespace

const StepTime* Process::step(std::int64_t number) const
{
    const auto found = std::ranges::lower_bound(steps, number, {}, &StepTime::number);
    return found != steps.end() && found->number == number ? &*found : nullptr;
}

void clockSteps(const Trace& trace, Process& process)
{
    EvidenceByStep steps;
    for (const std::uint32_t index : process.sources) {
        addMarks(trace.source(index), trace.offset(index), steps);
        addLaunches(trace.stepRuns(index), trace.offset(index), steps);
        if (const std::optional<TimeRange>& unrecorded = trace.source(index).missing.unrecorded) {
            process.unrecorded = hull(process.unrecorded, *unrecorded + trace.offset(index));
        }
    }
    markPauses(steps);
    tile(steps, process.unrecorded ? process.unrecorded->end : Picoseconds::min());
    for (const std::uint32_t index : process.sources) {
        for (const auto& [number, elapsed] : trace.source(index).exportedStepTimes) {
            steps[number].time.elapsed = elapsed + trace.offset(index);
        }
        if (const std::optional<ExportedScope>& scope = trace.source(index).exportedScope) {
            for (const auto& [number, marked] : scope->markedSteps) {
                steps[number].time.marked = marked + trace.offset(index);
            }
        }
    }
    for (auto& [number, step] : steps) {
        process.steps.emplace_back(step.time).number = number;
    }
}

} // namespace kernlane
