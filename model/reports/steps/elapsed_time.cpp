#include "model/reports/steps/elapsed_time.h"

#include "model/base/sorting.h"
#include "model/reports/steps/step_times.h"

#include <algorithm>

namespace kernlane {
namespace {

/// From the first step or launch to the last, without the pauses between cycles of the profiler.
Intervals wholeRecording(const Trace& trace, const Process& process)
{
    std::vector<TimeRange> tiles;
    std::optional<TimeRange> extent;
    for (const StepTime& step : process.steps) {
        if (step.elapsed) {
            tiles.push_back(*step.elapsed);
            extent = hull(extent, *step.elapsed);
        }
    }
    for (const std::uint32_t source : process.sources) {
        for (const StepRun& run : trace.stepRuns(source)) {
            extent = run.onDevice ? hull(extent, *run.onDevice + trace.offset(source)) : extent;
        }
    }
    return Intervals({extent.value_or(TimeRange())}) - Intervals(Intervals(std::move(tiles)).gaps());
}

void addWindowTimes(const Trace& trace, std::uint32_t source, const Windows& windows, std::vector<TimeRange>& times)
{
    LaunchIndex next = 0;
    Picoseconds latestEnd = Picoseconds::min();
    Maybe<std::int64_t> device;
    // Passes the launches before `end`, and returns the first start among them.
    const auto passUntil = [&](LaunchIndex end) {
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
    for (const Window& window : windows) {
        if (std::exchange(device, window.device) != window.device) {
            next = 0;
            latestEnd = Picoseconds::min();
        }
        passUntil(window.firstLaunch);
        const Picoseconds earlierEnd = latestEnd;
        const Picoseconds firstStart = passUntil(window.endLaunch);
        const TimeRange marked = window.time + trace.offset(source);
        const Picoseconds begin = std::max(earlierEnd, window.hasStart() ? marked.begin : firstStart);
        times.push_back({begin, std::max({begin, latestEnd, window.hasStop() ? marked.end : begin})});
    }
}

/// The Source whose device numbers this one shares.
std::uint32_t firstPartOf(const Trace& trace, std::uint32_t source)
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
    const std::uint32_t part = firstPartOf(*selection.trace, index);
    const LaunchRef pastLast{index, static_cast<LaunchIndex>(source.launches.size())};
    for (const OmittedWork& work :
        source.exportedScope ? source.exportedScope->omitted : std::span<const OmittedWork>()) {
        for (const TimeRange time :
            selection.scope.keepsDevice(work.device) ? work.times : std::span<const TimeRange>()) {
            DeviceTimeline& timeline
                = devices.try_emplace({part, work.device}, DeviceTimeline{part, work.device, {}, true}).first->second;
            timeline.launches.push_back({time + selection.trace->offset(index), pastLast, work.kind, true});
            timeline.isBystander = timeline.isBystander && work.kind == LaunchKind::Memory;
        }
    }
}

/// An export with merged chips has the mean in place of a collective's duration, but its slice is as it ran.
Maybe<Picoseconds> durationAsRun(const Trace& trace, LaunchRef ref)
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
    const auto isOpsReport = [](const Source& source) {
        return source.isMesh || std::ranges::count(source.vendorColumns, "math_fidelity", &VendorColumn::name) > 0;
    };
    return std::ranges::any_of(trace.sources(), isOpsReport)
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
    std::vector<TimeRange> windows;
    for (const std::uint32_t source :
        scope.hasSignposts() ? std::span(rank.sources) : std::span<const std::uint32_t>()) {
        addWindowTimes(trace, source, selection.windows[source], windows);
    }
    Intervals elapsed = scope.hasSignposts() ? Intervals(std::move(windows)) : wholeRecording(trace, rank);
    if (const std::optional<ExportedScope>& exported = trace.source(rank.sources.front()).exportedScope) {
        Intervals recorded;
        for (const TimeRange time : exported->elapsed) {
            recorded.append(time + trace.offset(rank.sources.front()));
        }
        elapsed = scope.hasSignposts() ? elapsed & recorded : recorded;
    }
    if (scope.steps) {
        std::vector<TimeRange> tiles;
        for (const StepTime& step : rank.steps) {
            if (step.elapsed && scope.steps->contains(step.number)) {
                tiles.push_back(*step.elapsed);
            }
        }
        elapsed = elapsed & Intervals(std::move(tiles));
    }
    if (scope.range) {
        elapsed = elapsed & Intervals({*scope.range});
    }
    return rank.unrecorded ? elapsed & Intervals({{rank.unrecorded->end, Picoseconds::max()}}) : elapsed;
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
        const std::uint32_t part = firstPartOf(trace, source);
        // A launch that names no device ran on the only one, if there is only one.
        const Maybe<std::int64_t> only = trace.devices().size() == 1 ? trace.devices().front() : Maybe<std::int64_t>();
        auto entry = devices.end();
        for (LaunchRef ref{source, 0}; ref.index < trace.source(source).launches.size(); ++ref.index) {
            const std::optional<TimeRange> time = timeOnDevice(trace, {ref, durationAsRun(trace, ref)});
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
            timeline.isBystander = timeline.isBystander && trace.field(ref, &Launch::kind) == LaunchKind::Memory;
        }
        addOmittedLaunches(selection, source, devices);
    }
    const bool allOnlyCopy = std::ranges::all_of(devices, [](const auto& each) { return each.second.isBystander; });
    std::vector<DeviceTimeline> timelines;
    for (auto& [key, timeline] : devices) {
        sortMostlyOrdered(timeline.launches, [](const DeviceTimeline::Entry& launch) { return launch.time.begin; });
        timeline.isBystander = timeline.isBystander && !allOnlyCopy;
        timelines.push_back(std::move(timeline));
    }
    return timelines;
}

DeviceActivity::DeviceActivity(const Selection& selection, std::uint32_t process)
    : m_trace(selection.trace.get())
{
    const auto isFiltered = [&](std::uint32_t source) { return m_trace->source(source).lacksLaunchTimes(); };
    if (std::ranges::any_of(m_trace->processes()[process].sources, isFiltered)) {
        return;
    }
    for (const DeviceTimeline& timeline : deviceTimelines(selection, process)) {
        Device& device = m_devices.emplace_back(Device{timeline.source, timeline.device, timeline.isBystander});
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
    std::vector<const Device*> devices;
    for (const Device& device : m_devices) {
        if (!device.isBystander) {
            devices.push_back(&device);
        }
    }
    return meanOf(devices, times);
}

std::optional<BusyTime> DeviceActivity::ofDeviceWithin(LaunchRef launch, std::span<const TimeRange> times) const
{
    const auto device = std::ranges::find(m_devices,
        std::pair(firstPartOf(*m_trace, launch.source), m_trace->field(launch, &Launch::device)),
        [](const Device& each) { return std::pair(each.source, each.number); });
    return device != m_devices.end() ? meanOf(std::array{&*device}, times) : std::nullopt;
}

std::optional<BusyTime> DeviceActivity::meanOf(std::span<const Device* const> devices, std::span<const TimeRange> times)
{
    if (devices.empty()) {
        return std::nullopt;
    }
    const auto mean = [&](Intervals Device::* activity) {
        Picoseconds sum{};
        for (const Device* device : devices) {
            for (const TimeRange time : times) {
                sum = checkedSum(sum, (device->*activity).lengthWithin(time));
            }
        }
        return dividedRounded(sum, std::ssize(devices));
    };
    const Picoseconds compute = mean(&Device::computing);
    const Picoseconds kernels = mean(&Device::runningKernels);
    return BusyTime{compute, kernels - compute, mean(&Device::busy) - kernels};
}

} // namespace kernlane
