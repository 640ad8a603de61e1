#include "model/export/scope_record.h"

#include "model/reports/steps/elapsed_time.h"
#include "model/reports/steps/step_times.h"
#include "model/scope/slice_scope.h"

#include <algorithm>

namespace kernlane {
namespace {

/// Keeps the times that touch `bounds`, and the nearest on either side, which ends a gap there.
void keepTimesAround(std::vector<TimeRange>& times, TimeRange bounds)
{
    const auto after = std::ranges::upper_bound(times, bounds.end, {}, &TimeRange::begin);
    times.erase(after == times.end() ? after : std::next(after), times.end());
    const auto first = std::ranges::lower_bound(times, bounds.begin, {}, &TimeRange::end);
    times.erase(times.begin(), first == times.begin() ? first : std::prev(first));
}

/// `bounds` holds the times for which `steps` reports busy time, and counts from the trace's start.
void addOmittedWork(
    const Selection& selection, const DeviceTimeline& device, std::optional<TimeRange> bounds, ExportedScope& scope)
{
    const SliceScope kept(selection);
    std::map<LaunchKind, std::vector<TimeRange>> byKind;
    for (const DeviceTimeline::Entry& launch : device.launches) {
        if (!launch.isOmitted && kept.keeps(launch.ref)) {
            bounds = hull(bounds, launch.time);
        } else if (std::vector<TimeRange>& times = byKind[launch.kind];
            !times.empty() && launch.time.begin <= times.back().end) {
            times.back().end = std::max(times.back().end, launch.time.end);
        } else {
            times.push_back(launch.time);
        }
    }
    for (auto& [kind, times] : byKind) {
        keepTimesAround(times, bounds.value_or(TimeRange()));
        for (TimeRange& time : times) {
            time = time + -selection.trace->offset(device.source);
        }
        scope.omitted.push_back({device.device, kind, std::move(times)});
    }
}

} // namespace

std::optional<ExportedScope> recordScope(const Selection& selection, std::uint32_t source)
{
    const Trace& trace = *selection.trace;
    const std::uint32_t process = trace.processOf(source);
    if (trace.source(source).lacksLaunchTimes()) {
        return std::nullopt;
    }
    const Picoseconds shift = -trace.offset(source);
    ExportedScope scope{.filtersLaunches = filtersLaunches(selection, process)};
    std::optional<TimeRange> bounds;
    const Intervals elapsed
        = whyElapsedTimeHasNoMeaning(trace).empty() ? elapsedTimeOf(selection, process) : Intervals();
    for (const TimeRange time : elapsed.ranges()) {
        scope.elapsed.push_back(time + shift);
        bounds = hull(bounds, time);
    }
    for (const StepTime* step : stepsInScope(selection, process)) {
        if (step->marked) {
            scope.markedSteps[step->number] = *step->marked + shift;
        }
        bounds = step->elapsed ? hull(bounds, *step->elapsed) : bounds;
    }
    for (const DeviceTimeline& device : deviceTimelines(selection, process)) {
        if (device.source == source) {
            addOmittedWork(selection, device, bounds, scope);
        }
    }
    return scope;
}

std::vector<const StepTime*> stepsAroundScope(const Selection& selection, std::uint32_t source)
{
    const std::uint32_t process = selection.trace->processOf(source);
    const Intervals elapsed = elapsedTimeOf(selection, process);
    const SliceScope scope(selection);
    std::vector<const StepTime*> steps;
    for (const StepTime& step : selection.trace->processes()[process].steps) {
        if (std::ranges::binary_search(selection.stepsOfProcess[process], step.number)
            || (step.elapsed && elapsed.lengthWithin(*step.elapsed) > Picoseconds::zero())
            || (step.marked && scope.touches(source, *step.marked))) {
            steps.push_back(&step);
        }
    }
    return steps;
}

} // namespace kernlane
