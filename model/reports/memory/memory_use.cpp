#include "model/reports/memory/memory_use.h"

#include "model/base/errors.h"
#include "model/base/intervals.h"
#include "model/base/text.h"
#include "model/trace/memory_events.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr NoticeKind unknownFree{Severity::Note, "frees of blocks that were allocated before the recording"};
constexpr NoticeKind unreadableMemoryEvent{Severity::Note, "memory events with neither a size nor a total, skipped"};

/// With its Source, and its time counted from the trace's start.
using PlacedEvent = std::pair<std::uint32_t, MemoryEvent>;

/// The host's time of the steps in scope, or else the scope's time. Allocations happen when work is issued.
std::optional<TimeRange> hostTimeInScope(const Selection& selection, std::uint32_t process)
{
    if (!selection.keptTimes) {
        return TimeRange{Picoseconds::min(), Picoseconds::max()};
    }
    std::optional<TimeRange> time;
    for (const std::int64_t step :
        selection.chosenSteps ? selection.stepsOfProcess[process] : std::vector<std::int64_t>()) {
        const std::optional<TimeRange> marked = selection.allSteps->at(process, step).marked;
        time = marked ? hull(time, *marked) : time;
    }
    for (const std::uint32_t source :
        !time ? selection.trace->processes()[process].sources : std::vector<std::uint32_t>()) {
        for (const TimeRange kept : (*selection.keptTimes)[source]) {
            time = hull(time, kept);
        }
    }
    return time;
}

void findLiveBlocks(std::span<const PlacedEvent> events, DeviceMemory& memory, Diagnostics& diagnostics)
{
    // Each file numbers its own blocks.
    std::map<std::pair<std::uint32_t, std::int64_t>, const MemoryEvent*> live;
    const auto apply = [&](const PlacedEvent& placed) {
        const auto& [source, event] = placed;
        if (event.address && event.bytes > 0) {
            live[{source, *event.address}] = &event;
        } else if (event.address && event.bytes && live.erase({source, *event.address}) == 0) {
            diagnostics.count(unknownFree);
        }
    };
    // Several events can share the peak's time, and the free that ends the peak is among them.
    const auto afterPeak = std::ranges::find_if(events, [&peak = memory.peak](const PlacedEvent& each) {
        const MemoryEvent& event = each.second;
        const bool leavesPeak = event.bytes && event.bytes < 0 && event.allocated == peak.allocated + *event.bytes;
        return event.time > peak.time || (event.time == peak.time && leavesPeak);
    });
    std::for_each(events.begin(), afterPeak, apply);
    for (const auto& [key, block] : live) {
        memory.liveBlocks.push_back({{key.first, block->slice}, *block->bytes, block->op});
    }
    std::for_each(afterPeak, events.end(), apply);
}

/// Only the ends of steps are compared, so what the first step adds does not count: it makes the optimiser's state and
/// fills caches.
Maybe<std::int64_t> growthPerStep(const Selection& selection, const DeviceMemory& memory)
{
    std::vector<std::int64_t> ends;
    for (const std::int64_t number : selection.stepsOfProcess[memory.process]) {
        const StepTime& step = selection.allSteps->at(memory.process, number);
        const auto after
            = std::ranges::upper_bound(memory.samples, step.marked.value_or(TimeRange()).end, {}, &MemorySample::time);
        if (step.marked && after != memory.samples.begin() && std::prev(after)->time >= step.marked->begin) {
            ends.push_back(std::prev(after)->allocated);
        }
    }
    const bool grows = ends.size() >= 3 && std::ranges::adjacent_find(ends, std::greater_equal()) == ends.end();
    return grows ? (ends.back() - ends.front()) / (std::ssize(ends) - 1) : Maybe<std::int64_t>();
}

/// False if no total was recorded in `time`.
bool findTotals(std::span<const PlacedEvent> events, TimeRange time, DeviceMemory& memory)
{
    for (const auto& [source, event] : events) {
        if (!event.allocated || !time.contains(event.time)) {
            continue;
        }
        const MemorySample sample{event.time, *event.allocated, event.reserved};
        if (memory.samples.empty()) {
            memory.startBytes = std::max<std::int64_t>(sample.allocated - event.bytes.valueOr(0), 0);
            memory.peak = memory.startBytes > sample.allocated
                ? MemorySample{sample.time, memory.startBytes, sample.reserved}
                : sample;
        }
        memory.peak = sample.allocated > memory.peak.allocated ? sample : memory.peak;
        memory.mostReserved = std::max(memory.mostReserved, sample.reserved);
        memory.samples.push_back(sample);
    }
    return !memory.samples.empty();
}

void addMemoryOfProcess(const Selection& selection, std::uint32_t process, TimeRange time, MemoryUse& use)
{
    const Trace& trace = *selection.trace;
    std::map<Maybe<std::int64_t>, std::vector<PlacedEvent>> devices;
    for (const std::uint32_t source : trace.processes()[process].sources) {
        for (MemoryEvent& event : memoryEventsOf(trace.source(source))) {
            event.time += trace.offset(source);
            if (event.hasFailed) {
                use.failures.insert(
                    use.failures.end(), time.contains(event.time) ? 1 : 0, {process, event.time, event.bytes});
            } else if (!event.bytes && !event.allocated) {
                use.diagnostics.count(unreadableMemoryEvent);
            } else if (selection.scope.keepsDevice(event.device)) {
                devices[event.device].emplace_back(source, std::move(event));
            }
        }
    }
    for (auto& [device, events] : devices) {
        std::ranges::stable_sort(events, {}, [](const PlacedEvent& each) { return each.second.time; });
        if (DeviceMemory memory{process, device}; findTotals(events, time, memory)) {
            findLiveBlocks(events, memory, use.diagnostics);
            memory.growthPerStep = growthPerStep(selection, memory);
            use.devices.push_back(std::move(memory));
        }
    }
}

} // namespace

MemoryUsePtr memoryUseOf(const Selection& selection, const std::stop_token& stop)
{
    MemoryUse use{selection.trace};
    for (std::uint32_t process = 0; process < selection.trace->processes().size(); ++process) {
        throwIfStopped(stop);
        const std::optional<TimeRange> time = hostTimeInScope(selection, process);
        if (time && selection.scope.keepsRank(selection.trace->processes()[process].rank)) {
            addMemoryOfProcess(selection, process, *time, use);
        }
    }
    std::ranges::stable_sort(use.devices, std::greater{},
        [](const DeviceMemory& each) { return std::pair(static_cast<bool>(each.device), each.peak.allocated); });
    return std::make_shared<const MemoryUse>(std::move(use));
}

std::string bytesText(std::int64_t bytes)
{
    const std::string text = prefixedText(static_cast<double>(bytes));
    return text + (isDigit(text.back()) ? " B" : "B");
}

std::string peakChangeText(const MemoryUse& base, const MemoryUse& candidate)
{
    if (base.fullest() == nullptr || candidate.fullest() == nullptr || base.fullest()->peak.allocated == 0) {
        return {};
    }
    const std::int64_t before = base.fullest()->peak.allocated;
    const std::int64_t after = candidate.fullest()->peak.allocated;
    return fmt::format("Peak memory {} → {} ({})", bytesText(before), bytesText(after),
        signedPercentText(100 * static_cast<double>(after - before) / static_cast<double>(before)));
}

} // namespace kernlane
