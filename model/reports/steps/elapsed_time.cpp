#include "model/reports/steps/elapsed_time.h"

#include "model/reports/steps/step_times.h"
#include "model/trace/column_access.h"
#include "model/vendors/tenstorrent/tenstorrent_data.h"

#include <algorithm>

namespace kernlane {
namespace {

/// The elapsed times of the steps of a Process that the step filters keep.
Intervals elapsedTimeOfSteps(const Selection& selection, std::uint32_t process)
{
    std::vector<TimeRange> times;
    for (const StepTime& step : selection.allSteps->ofProcess(process)) {
        if (step.elapsed && selection.isChosen(process, step.number)) {
            times.push_back(*step.elapsed);
        }
    }
    return Intervals(std::move(times));
}

/// From the first step or launch to the last, without the pauses between the profiler's cycles or waits for requests.
Intervals wholeRecording(const Selection& selection, std::uint32_t process)
{
    std::optional<TimeRange> extent;
    for (const StepTime& step : selection.allSteps->ofProcess(process)) {
        extent = step.elapsed ? hull(extent, *step.elapsed) : extent;
    }
    std::vector<TimeRange> pauses = elapsedTimeOfSteps(selection, process).gaps();
    for (const std::uint32_t source : selection.trace->processes()[process].sources) {
        for (const auto& [step, wait] : selection.trace->source(source).requestWaits) {
            pauses.push_back(wait + selection.trace->offset(source));
        }
        for (const StepRun& run : selection.allSteps->ofSource(source).runs) {
            extent = run.onDevice ? hull(extent, *run.onDevice + selection.trace->offset(source)) : extent;
        }
    }
    return Intervals({extent.value_or(TimeRange())}) - Intervals(std::move(pauses));
}

void addLaunchRangeTimes(
    const Trace& trace, std::uint32_t source, const LaunchRanges& ranges, std::vector<TimeRange>& times)
{
    LaunchIndex next = 0;
    Picoseconds latestEnd = Picoseconds::min();
    Maybe<std::int64_t> device;
    // Advances to the launch `end`, and returns the first start among the launches passed.
    const auto advanceTo = [&](LaunchIndex end) {
        Picoseconds firstStart = Picoseconds::max();
        for (; next < end; ++next) {
            const LaunchRef ref{source, next};
            const std::optional<TimeRange> time = timeOnDevice(trace, {ref, trace.field(ref, &Launch::duration)});
            if (time && (!device || trace.field(ref, &Launch::device) == device)) {
                firstStart = std::min(firstStart, time->begin);
                latestEnd = std::max(latestEnd, time->end);
            }
        }
        return firstStart;
    };
    for (const LaunchRange& range : ranges) {
        if (std::exchange(device, range.device) != range.device) {
            next = 0;
            latestEnd = Picoseconds::min();
        }
        advanceTo(range.firstLaunch);
        const Picoseconds earlierEnd = latestEnd;
        const Picoseconds firstStart = advanceTo(range.endLaunch);
        const TimeRange marked = range.time + trace.offset(source);
        const Picoseconds begin = std::max(earlierEnd, range.hasStart() ? marked.begin : firstStart);
        times.push_back({begin, std::max({begin, latestEnd, range.hasStop() ? marked.end : begin})});
    }
}

} // namespace

std::string_view whyElapsedTimeHasNoMeaning(const Trace& trace)
{
    if (trace.isOrdinal()) {
        return "the file has no times";
    }
    if (trace.isSimulated()) {
        return "a simulation has no host and no gaps between kernels";
    }
    return trace.isMesh() || hasColumn(trace, fidelityColumn)
        ? "Tenstorrent's files have only estimates of when kernels start, and the profiler pauses between them"
        : "";
}

Intervals elapsedTimeOf(const Selection& selection, std::uint32_t process)
{
    const Trace& trace = *selection.trace;
    const Process& rank = trace.processes()[process];
    const Scope& scope = selection.scope;
    if (!scope.keepsRank(rank.rank)) {
        return {};
    }
    std::vector<TimeRange> marked;
    for (const std::uint32_t source :
        scope.hasSignposts() ? std::span(rank.sources) : std::span<const std::uint32_t>()) {
        addLaunchRangeTimes(trace, source, selection.launchRanges[source], marked);
    }
    Intervals elapsed = scope.hasSignposts() ? Intervals(std::move(marked)) : wholeRecording(selection, process);
    if (const std::optional<ExportedScope>& exported = trace.source(rank.sources.front()).exportedScope) {
        Intervals recorded;
        for (const TimeRange time : exported->elapsed) {
            recorded.append(time + trace.offset(rank.sources.front()));
        }
        elapsed = scope.hasSignposts() ? elapsed & recorded : recorded;
    }
    if (selection.chosenSteps || scope.has(FilterEffect::DefinesSteps)) {
        elapsed = elapsed & elapsedTimeOfSteps(selection, process);
    }
    if (scope.range) {
        elapsed = elapsed & Intervals({*scope.range});
    }
    return rank.unrecorded ? elapsed & Intervals({{rank.unrecorded->end, Picoseconds::max()}}) : elapsed;
}

Maybe<Picoseconds> requestWaitOf(const Selection& selection, std::uint32_t process)
{
    const std::vector<std::int64_t>& inScope = selection.stepsOfProcess[process];
    if (!selection.allSteps->areOfServing() || inScope.empty()) {
        return std::nullopt;
    }
    const std::int64_t last = selection.allSteps->ofProcess(process).back().number;
    Picoseconds total{};
    for (const std::uint32_t source : selection.trace->processes()[process].sources) {
        for (const auto& [step, wait] : selection.trace->source(source).requestWaits) {
            if (std::ranges::binary_search(inScope, std::min(step, last))) {
                total = checkedSum(total, wait.length());
            }
        }
    }
    return total;
}

bool filtersLaunches(const Selection& selection, std::uint32_t process)
{
    const Source& source = selection.trace->source(selection.trace->processes()[process].sources.front());
    return selection.scope.filtersLaunches() || (source.exportedScope && source.exportedScope->filtersLaunches);
}

} // namespace kernlane
