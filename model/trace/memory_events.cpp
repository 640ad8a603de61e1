#include "model/trace/memory_events.h"

#include "model/base/json_view.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

std::vector<MemoryEvent> memoryEventsAmong(const Source& source, SliceId first, SliceId end)
{
    // Sums of a million such sizes still fit.
    constexpr std::int64_t mostBytes = std::int64_t{1} << 43U;
    std::vector<MemoryEvent> events;
    RecordStore::Reader records(source.records);
    for (SliceId id = first; id < end; ++id) {
        const Slice& slice = source.slices[id];
        const std::string_view name
            = slice.form == SliceForm::Instant && slice.record ? source.strings[slice.name] : "";
        if (name != memoryEventName && name != outOfMemoryEventName) {
            continue;
        }
        const std::string json = records.json(*slice.record);
        const std::vector<JsonMember> fields = JsonView(json).members();
        const auto sizeIn = [&](std::string_view key, std::int64_t least) {
            const Maybe<std::int64_t> size = findMember(fields, key).integer();
            return size >= least && size <= mostBytes ? size : std::nullopt;
        };
        const bool isOnHost = findMember(fields, "Device Type").integer() == 0;
        events.push_back(
            {id, slice.start, isOnHost ? Maybe<std::int64_t>() : findMember(fields, "Device Id").integer().valueOr(0),
                sizeIn("Bytes", -mostBytes), sizeIn("Total Allocated", 0), sizeIn("Total Reserved", 0),
                findMember(fields, "Addr").integer(), findMember(fields, "Op").text(), name == outOfMemoryEventName});
    }
    return events;
}

/// Decodes the events on all threads, and hands them to `take` in the order of their slices.
void forEachMemoryEvent(const Source& source, unsigned threads, const std::function<void(MemoryEvent&)>& take)
{
    struct Worker {
        const Source& source;
        const std::function<void(MemoryEvent&)>& take;
        SliceId& next;
        SliceId first = 0;
        SliceId end = 0;
        std::vector<MemoryEvent> events;

        bool fetch()
        {
            constexpr std::size_t slicesAtOnce = 32'768;
            first = next;
            end = next = static_cast<SliceId>(std::min(first + slicesAtOnce, source.slices.size()));
            return first < end;
        }
        void parse() { events = memoryEventsAmong(source, first, end); }
        void merge() { std::ranges::for_each(events, take); }
    };
    SliceId next = 0;
    processInOrder(threads, [&] { return Worker{source, take, next}; });
}

} // namespace

std::vector<MemoryEvent> memoryEventsOf(const Source& source, unsigned threads)
{
    std::vector<MemoryEvent> events;
    forEachMemoryEvent(source, threads, [&](MemoryEvent& event) { events.push_back(std::move(event)); });
    std::ranges::stable_sort(events, {}, &MemoryEvent::time);
    return events;
}

void addMemoryTracks(Source& source, unsigned threads)
{
    constexpr std::size_t mostDevices = 256;
    std::map<std::int64_t, std::array<Track, 2>> devices;
    forEachMemoryEvent(source, threads, [&](const MemoryEvent& event) {
        for (const auto& [index, bytes] : {std::pair(0U, event.allocated), {1U, event.reserved}}) {
            if (event.device && bytes && (devices.size() < mostDevices || devices.contains(*event.device))) {
                devices[*event.device].at(index).samples.push_back({event.time, static_cast<double>(*bytes) / 1e6});
            }
        }
    });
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
