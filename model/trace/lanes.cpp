#include "model/trace/lanes.h"

#include "model/base/parallel.h"
#include "model/base/sorting.h"

#include <algorithm>
#include <queue>

namespace kernlane {
namespace {

template <class T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

/// Gives each slice, in the order of their starts, the first lane that is free.
class LanePicker {
public:
    std::size_t pick(const Slice& slice)
    {
        for (std::size_t lane = 0; lane < m_firstEnds.size(); ++lane) {
            if (m_firstEnds[lane] <= slice.start) {
                m_firstEnds[lane] = slice.end();
                return lane;
            }
        }
        for (; !m_busyUntil.empty() && m_busyUntil.top().first <= slice.start; m_busyUntil.pop()) {
            m_free.push(m_busyUntil.top().second);
        }
        const std::size_t lane = m_free.empty() ? m_firstEnds.size() + m_busyUntil.size() : m_free.top();
        if (!m_free.empty()) {
            m_free.pop();
        }
        m_busyUntil.emplace(slice.end(), lane);
        return lane;
    }

private:
    /// Most tracks have a few lanes, which are quicker to search than to keep in heaps.
    std::vector<Picoseconds> m_firstEnds = std::vector(16, Picoseconds::min());
    MinHeap<std::pair<Picoseconds, std::size_t>> m_busyUntil;
    MinHeap<std::size_t> m_free;
};

std::vector<Lane> lanesOf(const BlockVector<Slice>& slices, std::vector<SliceId> members)
{
    std::vector<Lane> lanes;
    LanePicker picker;
    for (const SliceId id : std::exchange(members, {})) {
        const std::size_t lane = picker.pick(slices[id]);
        (lane < lanes.size() ? lanes[lane] : lanes.emplace_back()).push_back(id);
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

void arrangeLanes(Source& source, unsigned threads, const SortedTrackVisitor& visit)
{
    std::vector<std::vector<SliceId>> members(source.tracks.size());
    Maybe<Picoseconds> span = source.span;
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        const Slice& slice = source.slices[id];
        if (slice.isPlaced()) {
            members[slice.track].push_back(id);
            span = std::max(span.valueOr({}), slice.end());
        }
    }
    source.span = span;
    parallelFor(threads, members.size(), [&, &slices = source.slices](std::size_t track) {
        sortMostlyOrdered(
            members[track], [&](SliceId id) { return std::pair(slices[id].start, -slices[id].duration); });
        if (visit) {
            visit(static_cast<TrackId>(track), members[track]);
        }
        source.tracks[track].lanes = lanesOf(slices, std::move(members[track]));
    });
}

Lane::const_iterator firstEndingFrom(const Source& source, const Lane& lane, Picoseconds time)
{
    return std::ranges::lower_bound(lane, time, {}, [&](SliceId id) { return source.slices[id].end(); });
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
