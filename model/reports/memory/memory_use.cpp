#include "model/reports/memory/memory_use.h"

#include "model/base/errors.h"
#include "model/base/intervals.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/memory_events.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr NoticeKind unknownFree{Severity::Note, "frees of blocks that were allocated before the recording"};
constexpr NoticeKind unreadableMemoryEvent{Severity::Note, "memory events with neither a size nor a total, skipped"};

struct PlacedEvent {
    std::uint32_t source = 0;
    const MemoryEvent* event = nullptr;
};

/// What does not depend on the scope, for one Process. Times count from the trace's start.
struct ProcessEvents {
    std::deque<std::deque<MemoryEvent>> bySource;
    /// By time.
    std::map<Maybe<std::int64_t>, std::vector<PlacedEvent>> byDevice;
    std::vector<const MemoryEvent*> failures;
    Diagnostics diagnostics;
};

ProcessEvents eventsOfProcess(const Trace& trace, std::uint32_t process, const std::stop_token& stop)
{
    ProcessEvents all;
    for (const std::uint32_t source : trace.processes()[process].sources) {
        for (MemoryEvent& event : all.bySource.emplace_back(memoryEventsOf(trace.source(source), stop))) {
            event.time += trace.offset(source);
            if (event.hasFailed) {
                all.failures.push_back(&event);
            } else if (!event.bytes && !event.allocated) {
                all.diagnostics.count(unreadableMemoryEvent);
            } else {
                all.byDevice[event.device].push_back({source, &event});
            }
        }
    }
    sortMostlyOrdered(all.failures, &MemoryEvent::time);
    for (auto& [device, events] : all.byDevice) {
        sortMostlyOrdered(events, [](const PlacedEvent& each) { return each.event->time; });
    }
    return all;
}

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
        const std::uint32_t source = placed.source;
        const MemoryEvent& event = *placed.event;
        if (event.address && event.bytes > 0) {
            live[{source, *event.address}] = &event;
        } else if (event.address && event.bytes && live.erase({source, *event.address}) == 0) {
            diagnostics.count(unknownFree);
        }
    };
    // Several events can share the peak's time, and the free that ends the peak is among them.
    const auto afterPeak = std::ranges::find_if(events, [&peak = memory.peak](const PlacedEvent& each) {
        const MemoryEvent& event = *each.event;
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
    for (const PlacedEvent& placed : events) {
        const MemoryEvent& event = *placed.event;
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

void addMemoryOfProcess(
    const Selection& selection, std::uint32_t process, TimeRange time, MemoryUse& use, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    const auto& all = trace.derived<ProcessEvents>([&] { return eventsOfProcess(trace, process, stop); }, process);
    for (const MemoryEvent* event : all.failures) {
        use.failures.insert(
            use.failures.end(), time.contains(event->time) ? 1 : 0, {process, event->time, event->bytes});
    }
    use.diagnostics.append(all.diagnostics);
    for (const auto& [device, events] : all.byDevice) {
        if (DeviceMemory memory{process, device};
            selection.scope.keepsDevice(device) && findTotals(events, time, memory)) {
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
            addMemoryOfProcess(selection, process, *time, use, stop);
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
