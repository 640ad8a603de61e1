#include "parsers/assembly/process_split.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

StringId ownerOf(const TrackTable& tracks, TrackId track) { return tracks.ownerOf(tracks.key(track).process); }

/// The owner processes that have launches, in the natural order of their names.
std::vector<StringId> launchingOwners(const EventSet& events)
{
    std::set<TrackId> tracks;
    for (const DeviceEvent& event : events.deviceEvents) {
        tracks.insert(events.slices[event.slice].track);
    }
    std::set<StringId> distinct;
    for (const TrackId track : tracks) {
        distinct.insert(ownerOf(events.tracks, track));
    }
    std::vector<StringId> owners(distinct.begin(), distinct.end());
    std::ranges::sort(owners, naturallyBefore, [&](StringId owner) { return events.strings[owner]; });
    return owners;
}

/// Records keep their ids in every part, and each part gets the strings that it uses.
std::vector<EventSet> splitByTrack(EventSet all, const std::vector<std::size_t>& partOfTrack, std::size_t partCount)
{
    std::vector<EventSet> parts(partCount);
    for (EventSet& part : parts) {
        part.records = all.records;
    }
    parts.front().diagnostics = std::move(all.diagnostics);
    const auto textIn = [&](std::size_t part) {
        return [&, part](StringId text) { return parts[part].strings.intern(all.strings[text]); };
    };
    std::vector<TrackId> newTracks(partOfTrack.size());
    for (TrackId track = 0; track < partOfTrack.size(); ++track) {
        newTracks[track] = parts[partOfTrack[track]].tracks.adopt(all.tracks, track, textIn(partOfTrack[track]));
    }

    std::vector<std::pair<std::uint32_t, SliceId>> newSlices;
    newSlices.reserve(all.slices.size());
    all.slices.drain([&](RawSlice slice) {
        const std::size_t part = partOfTrack[slice.track];
        slice.track = newTracks[slice.track] % mostTracks;
        slice.name = textIn(part)(slice.name);
        slice.category = textIn(part)(slice.category);
        newSlices.emplace_back(part, parts[part].slices.add(slice));
    });
    const auto splitBySlice = [&]<class Item>(BlockVector<Item> EventSet::* items) {
        (all.*items).drain([&](Item item) {
            const auto [part, slice] = newSlices[item.slice];
            item.slice = slice;
            item.translateStrings(textIn(part));
            (parts[part].*items).add(item);
        });
    };
    splitBySlice(&EventSet::sliceValues);
    splitBySlice(&EventSet::hostOps);
    splitBySlice(&EventSet::hostCalls);
    splitBySlice(&EventSet::deviceEvents);

    std::map<std::uint64_t, std::size_t> partOfChannel;
    for (SpanEdge& edge : all.spanEdges) {
        if (edge.begunSlice) {
            partOfChannel[edge.channel] = newSlices[*edge.begunSlice].first;
            edge.begunSlice = newSlices[*edge.begunSlice].second;
        }
    }
    all.spanEdges.drain([&](SpanEdge edge) {
        const std::size_t part = partOfChannel[edge.channel];
        edge.name = textIn(part)(edge.name);
        parts[part].spanEdges.add(edge);
    });
    all.flowPoints.drain([&](FlowPoint point) {
        EventSet& part = parts[partOfTrack[point.track]];
        point.track = newTracks[point.track];
        point.slice = point.slice ? newSlices[*point.slice].second : point.slice;
        part.flowPoints.add(point);
    });
    all.counterPoints.drain([&](const CounterPoint& point) {
        parts[partOfTrack[point.track]].counterPoints.add({point.time, point.value, newTracks[point.track]});
    });
    for (EventSet& part : parts) {
        part.eventCount = part.slices.size() + part.counterPoints.size();
    }
    return parts;
}

bool hasRankForEach(const RecordedRanks& ranks, const std::vector<std::string>& owners)
{
    std::set<std::int64_t> distinct;
    return std::ranges::all_of(owners, [&](const std::string& owner) {
        const auto found = ranks.find(owner);
        return found != ranks.end() && distinct.insert(found->second).second;
    });
}

} // namespace

std::vector<Source> assembleProcesses(
    EventSet events, Assembly how, const ReadOptions& options, const RecordedRanks& ranks)
{
    std::vector<std::string> owners;
    std::map<StringId, std::size_t> partOfOwner;
    for (const StringId owner : launchingOwners(events)) {
        partOfOwner[owner] = owners.size();
        owners.emplace_back(events.strings[owner]);
    }
    std::vector<std::size_t> partOfTrack(events.tracks.size());
    std::size_t partCount = 1;
    for (TrackId track = 0; track < events.tracks.size(); ++track) {
        partOfTrack[track] = partOfOwner.try_emplace(ownerOf(events.tracks, track), owners.size()).first->second;
        partCount = std::max(partCount, partOfTrack[track] + 1);
    }
    how.origin = originOfEvents(events);
    std::vector<EventSet> parts;
    if (partCount > 1) {
        parts = splitByTrack(std::move(events), partOfTrack, partCount);
    } else {
        parts.push_back(std::move(events));
    }

    const bool areRanksRecorded = hasRankForEach(ranks, owners);
    std::vector<Source> sources;
    for (std::size_t index = 0; index < partCount; ++index) {
        Source& source = sources.emplace_back(assembleSource(std::move(parts[index]), how, options));
        source.name = index < owners.size() ? owners[index] : "other processes";
        if (partCount > 1) {
            source.recording = fmt::format("{} from {}", how.format, how.origin.valueOr({}).count());
        }
        if (areRanksRecorded && index < owners.size()) {
            source.rank = ranks.at(owners[index]);
        } else if (owners.size() > 1 && index < owners.size()) {
            source.rank = static_cast<std::int64_t>(index);
            source.diagnostics.state(
                Severity::Note, fmt::format("taken as rank {}, by the order of the processes' ids", index));
        }
        useGridsAsShapes(source);
    }
    return sources;
}

} // namespace kernlane
