#include "model/trace/memory_events.h"

#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"
#include "model/trace/record_members.h"

#include <fmt/core.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <ranges>

namespace kernlane {
namespace {

enum MemoryKey : std::uint8_t { DeviceType, DeviceId, Bytes, Allocated, Reserved, Address, Op };
constexpr std::array memoryKeys{"Device Type", "Device Id", "Bytes", "Total Allocated", "Total Reserved", "Addr", "Op"};

std::vector<MemoryEvent> memoryEventsAmong(const Source& source, SliceId first, SliceId end, RecordMembers& fields)
{
    // Sums of a million such sizes still fit.
    constexpr std::int64_t mostBytes = std::int64_t{1} << 43U;
    std::vector<MemoryEvent> events;
    for (SliceId id = first; id < end; ++id) {
        const Slice& slice = source.slices[id];
        const std::string_view name
            = slice.form == SliceForm::Instant && slice.record ? source.strings[slice.name] : "";
        if (name != memoryEventName && name != outOfMemoryEventName) {
            continue;
        }
        fields.moveTo(*slice.record);
        const auto sizeIn = [&](MemoryKey key, std::int64_t least) {
            const Maybe<std::int64_t> size = fields.integer(key);
            return size >= least && size <= mostBytes ? size : std::nullopt;
        };
        const bool isOnHost = fields.integer(DeviceType) == 0;
        events.push_back({id, slice.start, isOnHost ? Maybe<std::int64_t>() : fields.integer(DeviceId).valueOr(0),
            sizeIn(Bytes, -mostBytes), sizeIn(Allocated, 0), sizeIn(Reserved, 0), fields.integer(Address),
            fields[Op].text(), name == outOfMemoryEventName});
    }
    return events;
}

/// Decodes the events on all threads, and hands them to `take` in the order of their slices.
void forEachMemoryEvent(
    const Source& source, unsigned threads, const std::stop_token& stop, const std::function<void(MemoryEvent&)>& take)
{
    const auto namesEvent = [&](std::uint32_t id) {
        return source.strings[StringId{id}] == memoryEventName || source.strings[StringId{id}] == outOfMemoryEventName;
    };
    if (std::ranges::none_of(std::views::iota(0U, static_cast<std::uint32_t>(source.strings.size())), namesEvent)) {
        return;
    }
    tbb::enumerable_thread_specific<RecordMembers> readers(
        std::cref(source.records), std::vector<std::string>(memoryKeys.begin(), memoryKeys.end()));
    readInRanges(
        threads, source.slices.size(), 32'768,
        [&](std::size_t first, std::size_t end) {
            throwIfStopped(stop);
            return memoryEventsAmong(source, static_cast<SliceId>(first), static_cast<SliceId>(end), readers.local());
        },
        [&](std::vector<MemoryEvent>& events) { std::ranges::for_each(events, take); });
}

} // namespace

std::deque<MemoryEvent> memoryEventsOf(const Source& source, const std::stop_token& stop)
{
    std::deque<MemoryEvent> events;
    forEachMemoryEvent(
        source, availableThreads(), stop, [&](MemoryEvent& event) { events.push_back(std::move(event)); });
    return events;
}

MemoryTracks memoryTracksOf(const Source& source, unsigned threads)
{
    constexpr std::size_t mostDevices = 256;
    MemoryTracks devices;
    forEachMemoryEvent(source, threads, {}, [&](const MemoryEvent& event) {
        for (const auto& [index, bytes] : {std::pair(0U, event.allocated), {1U, event.reserved}}) {
            if (event.device && bytes && (devices.size() < mostDevices || devices.contains(*event.device))) {
                devices[*event.device].at(index).samples.push_back({event.time, static_cast<double>(*bytes) / 1e6});
            }
        }
    });
    return devices;
}

void addMemoryTracks(Source& source, MemoryTracks devices)
{
    for (auto& [device, tracks] : devices) {
        tracks.front().name = "Allocated (MB)";
        tracks.back().name = "Reserved (MB)";
        TrackGroup group{fmt::format("Memory of device {}", device)};
        for (Track& track : tracks) {
            if (!track.samples.empty() && source.tracks.size() < mostTracks) {
                sortMostlyOrdered(track.samples, &CounterSample::time);
                group.tracks.push_back(static_cast<TrackId>(source.tracks.size()));
                source.tracks.push_back(std::move(track));
            }
        }
        source.trackGroups.insert(
            std::ranges::find(source.trackGroups, false, &TrackGroup::isDevice), std::move(group));
    }
}

} // namespace kernlane
