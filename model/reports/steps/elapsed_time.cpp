#include "model/reports/steps/elapsed_time.h"

#include "model/base/sorting.h"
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

/// The Source whose device numbers this one shares.
std::uint32_t firstFileOfRecording(const Trace& trace, std::uint32_t source)
{
    const std::string& recording = trace.source(source).recording;
    return *std::ranges::find_if(trace.processes()[trace.processOf(source)].sources, [&](std::uint32_t other) {
        return other == source || (!recording.empty() && trace.source(other).recording == recording);
    });
}

using TimelinesByDevice = std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, DeviceTimeline>;

void addOmittedLaunches(const Selection& selection, std::uint32_t index, TimelinesByDevice& devices)
{
    const Source& source = selection.trace->source(index);
    const std::uint32_t part = firstFileOfRecording(*selection.trace, index);
    const LaunchRef pastLast{index, static_cast<LaunchIndex>(source.launches.size())};
    for (const OmittedWork& work :
        source.exportedScope ? source.exportedScope->omitted : std::span<const OmittedWork>()) {
        for (const TimeRange time :
            selection.scope.keepsDevice(work.device) ? work.times : std::span<const TimeRange>()) {
            DeviceTimeline& timeline
                = devices.try_emplace({part, work.device}, DeviceTimeline{part, work.device, {}, true}).first->second;
            timeline.launches.push_back({time + selection.trace->offset(index), pastLast, work.kind, true});
            timeline.isCopyOnly = timeline.isCopyOnly && work.kind == LaunchKind::Memory;
        }
    }
}

/// An export with merged chips stores a collective's mean duration, but its slice keeps the measured one.
Maybe<Picoseconds> measuredDuration(const Trace& trace, LaunchRef ref)
{
    const bool isMean = trace.source(ref.source).exportedScope && trace.field(ref, &Launch::isAveragedOverChips);
    const std::optional<SliceRef> slice = isMean ? trace.sliceOf(ref) : std::nullopt;
    return slice ? trace.slice(*slice).duration : trace.field(ref, &Launch::duration);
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

std::vector<DeviceTimeline> deviceTimelines(const Selection& selection, std::uint32_t process)
{
    const Trace& trace = *selection.trace;
    TimelinesByDevice devices;
    for (const std::uint32_t source : trace.processes()[process].sources) {
        const std::uint32_t part = firstFileOfRecording(trace, source);
        // If the trace has a single device, a launch that names no device ran on that device.
        const Maybe<std::int64_t> only = trace.devices().size() == 1 ? trace.devices().front() : Maybe<std::int64_t>();
        auto entry = devices.end();
        for (LaunchRef ref{source, 0}; ref.index < trace.source(source).launches.size(); ++ref.index) {
            const std::optional<TimeRange> time = timeOnDevice(trace, {ref, measuredDuration(trace, ref)});
            const Maybe<std::int64_t> named = trace.field(ref, &Launch::device);
            const Maybe<std::int64_t> device = named ? named : only;
            if (!time || !selection.scope.keepsDevice(device)) {
                continue;
            }
            if (entry == devices.end() || entry->first.second != device) {
                entry = devices.try_emplace({part, device}, DeviceTimeline{part, device, {}, true}).first;
            }
            DeviceTimeline& timeline = entry->second;
            timeline.launches.push_back({*time, ref, trace.field(ref, &Launch::kind)});
            timeline.isCopyOnly = timeline.isCopyOnly && trace.field(ref, &Launch::kind) == LaunchKind::Memory;
        }
        addOmittedLaunches(selection, source, devices);
    }
    const bool allOnlyCopy = std::ranges::all_of(devices, [](const auto& each) { return each.second.isCopyOnly; });
    std::vector<DeviceTimeline> timelines;
    for (auto& [key, timeline] : devices) {
        sortMostlyOrdered(timeline.launches, [](const DeviceTimeline::Entry& launch) { return launch.time.begin; });
        timeline.isCopyOnly = timeline.isCopyOnly && !allOnlyCopy;
        timelines.push_back(std::move(timeline));
    }
    return timelines;
}

DeviceActivity::DeviceActivity(const Selection& selection, std::uint32_t process)
    : m_trace(selection.trace.get())
{
    const auto lacksTimes = [&](std::uint32_t source) { return m_trace->source(source).lacksLaunchTimes(); };
    if (std::ranges::any_of(m_trace->processes()[process].sources, lacksTimes)) {
        return;
    }
    for (const DeviceTimeline& timeline : deviceTimelines(selection, process)) {
        Device& device = m_devices.emplace_back(Device{timeline.source, timeline.device, timeline.isCopyOnly});
        for (const auto& [time, ref, kind, isOmitted] : timeline.launches) {
            device.busy.append(time);
            if (kind != LaunchKind::Memory) {
                device.runningKernels.append(time);
            }
            if (kind == LaunchKind::Compute) {
                device.computing.append(time);
            }
        }
    }
}

std::optional<BusyTime> DeviceActivity::meanWithin(std::span<const TimeRange> times) const
{
    return meanOf([](const Device& device) { return !device.isCopyOnly; }, times);
}

std::optional<BusyTime> DeviceActivity::ofDeviceWithin(LaunchRef launch, std::span<const TimeRange> times) const
{
    const std::pair wanted(firstFileOfRecording(*m_trace, launch.source), m_trace->field(launch, &Launch::device));
    return meanOf([&](const Device& device) { return std::pair(device.source, device.number) == wanted; }, times);
}

std::optional<BusyTime> DeviceActivity::meanOf(
    const std::function<bool(const Device&)>& isCounted, std::span<const TimeRange> times) const
{
    const std::int64_t count = std::ranges::count_if(m_devices, isCounted);
    if (count == 0) {
        return std::nullopt;
    }
    const auto mean = [&](Intervals Device::* activity) {
        Picoseconds sum{};
        for (const Device& device : m_devices) {
            for (const TimeRange time : isCounted(device) ? times : std::span<const TimeRange>()) {
                sum = checkedSum(sum, (device.*activity).lengthWithin(time));
            }
        }
        return dividedRounded(sum, count);
    };
    const Picoseconds compute = mean(&Device::computing);
    const Picoseconds kernels = mean(&Device::runningKernels);
    return BusyTime{compute, kernels - compute, mean(&Device::busy) - kernels};
}

} // namespace kernlane
