#include "model/lanes.h"

#include "model/parallel.h"

#include <algorithm>
#include <queue>

namespace kernlane {
namespace {

template <class T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

std::vector<Lane> lanesOf(const BlockVector<Slice>& slices, std::vector<SliceId> members)
{
    const auto parentsFirst = [&](SliceId left, SliceId right) {
        const Slice& a = slices[left];
        const Slice& b = slices[right];
        return a.start != b.start ? a.start < b.start : a.duration > b.duration;
    };
    if (!std::ranges::is_sorted(members, parentsFirst)) {
        std::ranges::stable_sort(members, parentsFirst);
    }

    std::vector<Lane> lanes;
    MinHeap<std::pair<Picoseconds, std::size_t>> busyUntil;
    MinHeap<std::size_t> free;
    for (const SliceId id : members) {
        const Slice& slice = slices[id];
        for (; !busyUntil.empty() && busyUntil.top().first <= slice.start; busyUntil.pop()) {
            free.push(busyUntil.top().second);
        }
        if (free.empty()) {
            free.push(lanes.size());
            lanes.emplace_back();
        }
        lanes[free.top()].push_back(id);
        busyUntil.emplace(slice.end(), free.top());
        free.pop();
    }
    for (Lane& lane : lanes) {
        lane.shrink_to_fit();
    }
    return lanes;
}

/// The last slice of the lane that starts at or before `time`.
Maybe<SliceId> lastStartingBy(const Source& source, const Lane& lane, Picoseconds time)
{
    const auto after = std::ranges::upper_bound(lane, time, {}, [&](SliceId id) { return source.slices[id].start; });
    return after == lane.begin() ? Maybe<SliceId>() : *std::prev(after);
}

} // namespace

void arrangeLanes(Source& source, unsigned threads)
{
    std::vector<std::vector<SliceId>> members(source.tracks.size());
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        const Slice& slice = source.slices[id];
        if (slice.isPlaced()) {
            members[slice.track].push_back(id);
            source.span = std::max(source.span.valueOr({}), slice.end());
        }
    }
    parallelFor(threads, members.size(),
        [&](std::size_t track) { source.tracks[track].lanes = lanesOf(source.slices, std::move(members[track])); });
}

Lane::const_iterator firstEndingFrom(const Source& source, const Lane& lane, Picoseconds time)
{
    return std::ranges::lower_bound(lane, time, {}, [&](SliceId id) { return source.slices[id].end(); });
}

Maybe<SliceId> sliceAround(const Source& source, TrackId track, Picoseconds time)
{
    Maybe<SliceId> best;
    for (const Lane& lane : source.tracks[track].lanes) {
        const Maybe<SliceId> id = lastStartingBy(source, lane, time);
        if (id && source.slices[*id].end() >= time
            && (!best || source.slices[*id].start >= source.slices[*best].start)) {
            best = id;
        }
    }
    return best;
}

Maybe<SliceId> sliceFrom(const Source& source, TrackId track, Picoseconds time)
{
    const auto startOf = [&](SliceId id) { return source.slices[id].start; };
    Maybe<SliceId> best;
    for (const Lane& lane : source.tracks[track].lanes) {
        const auto found = std::ranges::lower_bound(lane, time, {}, startOf);
        if (found != lane.end() && (!best || startOf(*found) < startOf(*best))) {
            best = *found;
        }
    }
    return best;
}

std::vector<SliceId> parentsOf(const Source& source, SliceId slice)
{
    const Slice& child = source.slices[slice];
    std::vector<SliceId> parents;
    for (const Lane& lane : source.tracks[child.track].lanes) {
        const Maybe<SliceId> id = lastStartingBy(source, lane, child.start);
        if (id == slice) {
            break;
        }
        if (id && source.slices[*id].end() >= child.end()) {
            parents.push_back(*id);
        }
    }
    std::ranges::reverse(parents);
    return parents;
}

} // namespace kernlane
