#include "model/export/source_export.h"
#include "model/reports/steps/elapsed_time.h"
#include "model/reports/steps/step_times.h"
#include "model/scope/slice_scope.h"

#include <algorithm>

namespace kernlane {
namespace {

/// Stores each begin and end as its distance from the one before, which takes few digits.
StateJson rangesToState(const std::vector<TimeRange>& times)
{
    StateJson distances = StateJson::array();
    Picoseconds last{};
    for (const TimeRange time : times) {
        distances.push_back((time.begin - std::exchange(last, time.end)).count());
        distances.push_back(time.length().count());
    }
    return distances;
}

std::vector<TimeRange> storedRanges(const StateJson& distances)
{
    std::vector<TimeRange> times;
    Picoseconds last{};
    const auto advance = [&](std::size_t index) {
        const Picoseconds distance = storedTime(distances.at(index)).valueOr({});
        requireConsistent(
            (index == 0 || distance >= Picoseconds::zero()) && distance <= 2 * longestSpan - std::max(last, {}));
        return last += distance;
    };
    for (std::size_t index = 0; index < distances.size(); index += 2) {
        times.push_back({advance(index), advance(index + 1)});
    }
    return times;
}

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
    const Selection& selection, const DeviceTimeline& device, std::optional<TimeRange> bounds, StateJson& stored)
{
    const SliceScope kept(selection);
    std::map<LaunchKind, std::vector<TimeRange>> byKind;
    for (const DeviceTimeline::Entry& launch : device.work->launches) {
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
        stored["omitted_ps"].push_back({toState(device.device), kindName(kind), rangesToState(times)});
    }
}

} // namespace

void saveScope(SourceExport& out)
{
    const Selection& selection = *out.content.selection();
    const std::uint32_t process = selection.trace->processOf(out.index);
    const Picoseconds shift = -selection.trace->offset(out.index);
    const Intervals elapsed = elapsedTimeOf(selection, process);
    const SliceScope scope(selection);
    for (const StepTime& step : selection.allSteps->ofProcess(process)) {
        // A gap or a signpost in scope can lie in a step that is not in scope.
        if (step.elapsed
            && (std::ranges::binary_search(selection.stepsOfProcess[process], step.number)
                || elapsed.lengthWithin(*step.elapsed) > Picoseconds::zero()
                || (step.marked && scope.touches(out.index, *step.marked)))) {
            out.state["step_times_ps"].push_back({step.number, toState(*step.elapsed + shift)});
        }
    }
    // An older export does not record when the launches that it lacks ran.
    if (out.source.lacksLaunchTimes()) {
        return;
    }

    std::vector<TimeRange> times;
    std::optional<TimeRange> bounds;
    if (whyElapsedTimeHasNoMeaning(*selection.trace).empty()) {
        for (const TimeRange time : elapsed.ranges()) {
            times.push_back(time + shift);
            bounds = hull(bounds, time);
        }
    }
    StateJson& stored = out.state["scope"]
        = {{"elapsed_ps", rangesToState(times)}, {"filters", filtersLaunches(selection, process)}};
    for (const StepTime* step : stepsInScope(selection, process)) {
        if (step->marked) {
            stored["marked_steps_ps"].push_back({step->number, toState(*step->marked + shift)});
        }
        bounds = step->elapsed ? hull(bounds, *step->elapsed) : bounds;
    }
    for (const DeviceTimeline& device : deviceTimelines(selection, process)) {
        if (device.source == out.index) {
            addOmittedWork(selection, device, bounds, stored);
        }
    }
}

void restoreScope(Source& source, StateJson& state)
{
    for (const StateJson& step : state["step_times_ps"]) {
        source.exportedStepTimes[step.at(0)] = storedRange(step.at(1));
    }
    if (!state.contains("scope")) {
        return;
    }
    StateJson& stored = state["scope"];
    ExportedScope& scope
        = source.exportedScope.emplace(ExportedScope{storedRanges(stored.at("elapsed_ps")), stored.at("filters")});
    for (const StateJson& step : stored["marked_steps_ps"]) {
        scope.markedSteps[step.at(0)] = storedRange(step.at(1));
    }
    for (const StateJson& work : stored["omitted_ps"]) {
        const auto* const kind = std::ranges::find(launchKinds, work.at(1).get<std::string>(), kindName);
        requireConsistent(kind != launchKinds.end());
        scope.omitted.push_back({storedNumber(work.at(0)), *kind, storedRanges(work.at(2))});
    }
}

} // namespace kernlane
