#include "model/reports/steps/device_timelines.h"

#include "model/base/sorting.h"
#include "model/reports/steps/step_times.h"

#include <algorithm>

namespace kernlane {
namespace {

/// The Source whose device numbers this one shares.
std::uint32_t firstFileOfRecording(const Trace& trace, std::uint32_t source)
{
    const std::string& recording = trace.source(source).recording;
    return *std::ranges::find_if(trace.processes()[trace.processOf(source)].sources, [&](std::uint32_t other) {
        return other == source || (!recording.empty() && trace.source(other).recording == recording);
    });
}

/// An export with merged chips stores a collective's mean duration, but its slice keeps the measured one.
Maybe<Picoseconds> measuredDuration(const Trace& trace, LaunchRef ref)
{
    const bool isMean = trace.source(ref.source).exportedScope && trace.field(ref, &Launch::isAveragedOverChips);
    const std::optional<SliceRef> slice = isMean ? trace.sliceOf(ref) : std::nullopt;
    return slice ? trace.slice(*slice).duration : trace.field(ref, &Launch::duration);
}

using WorkByDevice = std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, DeviceTimeline::Work>;

void addLaunchesOfSource(const Trace& trace, std::uint32_t index, WorkByDevice& devices)
{
    const Source& source = trace.source(index);
    const std::uint32_t part = firstFileOfRecording(trace, index);
    // If the trace has a single device, a launch that names no device ran on that device.
    const Maybe<std::int64_t> only = trace.devices().size() == 1 ? trace.devices().front() : Maybe<std::int64_t>();
    auto entry = devices.end();
    LaunchRef ref{index, 0};
    for (; ref.index < source.launches.size(); ++ref.index) {
        const std::optional<TimeRange> time = timeOnDevice(trace, {ref, measuredDuration(trace, ref)});
        const Maybe<std::int64_t> named = trace.field(ref, &Launch::device);
        const Maybe<std::int64_t> device = named ? named : only;
        if (!time) {
            continue;
        }
        if (entry == devices.end() || entry->first.second != device) {
            entry = devices.try_emplace({part, device}).first;
        }
        entry->second.launches.push_back({*time, ref, trace.field(ref, &Launch::kind)});
    }
    for (const OmittedWork& work :
        source.exportedScope ? source.exportedScope->omitted : std::span<const OmittedWork>()) {
        for (const TimeRange time : work.times) {
            devices[{part, work.device}].launches.push_back({time + trace.offset(index), ref, work.kind, true});
        }
    }
}

std::vector<DeviceTimeline> timelinesOfAllDevices(const Trace& trace, std::uint32_t process)
{
    WorkByDevice devices;
    for (const std::uint32_t source : trace.processes()[process].sources) {
        addLaunchesOfSource(trace, source, devices);
    }
    std::vector<DeviceTimeline> timelines;
    for (auto& [key, work] : devices) {
        sortMostlyOrdered(work.launches, [](const DeviceTimeline::Entry& launch) { return launch.time.begin; });
        bool isCopyOnly = true;
        for (const auto& [time, ref, kind, isOmitted] : work.launches) {
            work.busy.append(time);
            if (kind != LaunchKind::Memory) {
                work.runningKernels.append(time);
                isCopyOnly = false;
            }
            if (kind == LaunchKind::Compute) {
                work.computing.append(time);
            }
        }
        timelines.push_back(
            {key.first, key.second, std::make_shared<DeviceTimeline::Work>(std::move(work)), isCopyOnly});
    }
    return timelines;
}

} // namespace

std::vector<DeviceTimeline> deviceTimelines(const Selection& selection, std::uint32_t process)
{
    const Trace& trace = *selection.trace;
    // The timelines of a run of many ranks would take several times the memory of its packed launches.
    constexpr std::size_t mostLaunchesKept = 4'000'000;
    const bool isKept
        = !trace.source(0).launches.isPacked() && trace.sourceCount() <= 64 && trace.launchCount() <= mostLaunchesKept;
    const auto make = [&] { return timelinesOfAllDevices(trace, process); };
    std::vector<DeviceTimeline> timelines = isKept ? trace.derived<std::vector<DeviceTimeline>>(make, process) : make();
    std::erase_if(timelines, [&](const DeviceTimeline& each) { return !selection.scope.keepsDevice(each.device); });
    if (std::ranges::all_of(timelines, &DeviceTimeline::isCopyOnly)) {
        std::ranges::for_each(timelines, [](DeviceTimeline& each) { each.isCopyOnly = false; });
    }
    return timelines;
}

DeviceActivity::DeviceActivity(const Selection& selection, std::uint32_t process)
    : m_trace(selection.trace.get())
{
    const auto lacksTimes = [&](std::uint32_t source) { return m_trace->source(source).lacksLaunchTimes(); };
    if (std::ranges::none_of(m_trace->processes()[process].sources, lacksTimes)) {
        m_devices = deviceTimelines(selection, process);
    }
}

std::optional<BusyTime> DeviceActivity::meanWithin(std::span<const TimeRange> times) const
{
    return meanOf([](const DeviceTimeline& device) { return !device.isCopyOnly; }, times);
}

std::optional<BusyTime> DeviceActivity::ofDeviceWithin(LaunchRef launch, std::span<const TimeRange> times) const
{
    const std::pair wanted(firstFileOfRecording(*m_trace, launch.source), m_trace->field(launch, &Launch::device));
    return meanOf(
        [&](const DeviceTimeline& device) { return std::pair(device.source, device.device) == wanted; }, times);
}

std::optional<BusyTime> DeviceActivity::meanOf(
    const std::function<bool(const DeviceTimeline&)>& isCounted, std::span<const TimeRange> times) const
{
    const std::int64_t count = std::ranges::count_if(m_devices, isCounted);
    if (count == 0) {
        return std::nullopt;
    }
    const auto mean = [&](Intervals DeviceTimeline::Work::* activity) {
        Picoseconds sum{};
        for (const DeviceTimeline& device : m_devices) {
            for (const TimeRange time : isCounted(device) ? times : std::span<const TimeRange>()) {
                sum = checkedSum(sum, (*device.work.*activity).lengthWithin(time));
            }
        }
        return dividedRounded(sum, count);
    };
    const Picoseconds compute = mean(&DeviceTimeline::Work::computing);
    const Picoseconds kernels = mean(&DeviceTimeline::Work::runningKernels);
    return BusyTime{compute, kernels - compute, mean(&DeviceTimeline::Work::busy) - kernels};
}

} // namespace kernlane
