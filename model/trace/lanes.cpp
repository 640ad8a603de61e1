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
        while (m_depth > 0 && m_earliestEnds[m_depth - 1] <= slice.start) {
            --m_depth;
        }
        while (m_depth < m_firstEnds.size()) {
            const std::size_t lane = m_depth++;
            const bool isFree = m_firstEnds[lane] <= slice.start;
            m_firstEnds[lane] = isFree ? slice.end() : m_firstEnds[lane];
            m_earliestEnds[lane]
                = std::min(m_firstEnds[lane], lane > 0 ? m_earliestEnds[lane - 1] : Picoseconds::max());
            if (isFree) {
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
    /// The first lanes are searched like a stack, which takes one step if slices nest. Heaps hold any further lanes.
    std::vector<Picoseconds> m_firstEnds = std::vector(128, Picoseconds::min());
    /// For each lane below `m_depth`, when the first of the lanes up to it becomes free.
    std::vector<Picoseconds> m_earliestEnds = m_firstEnds;
    std::size_t m_depth = 0;
    MinHeap<std::pair<Picoseconds, std::size_t>> m_busyUntil;
    MinHeap<std::size_t> m_free;
};

std::vector<Lane> lanesOf(const BlockVector<Slice>& slices, std::span<const SliceId> byStart)
{
    // The lanes are counted first, since growing lanes would leave twice their size behind in freed memory.
    std::vector<std::uint32_t> sizes;
    std::vector<std::uint8_t> nearLanes(byStart.size());
    std::vector<std::size_t> farLanes;
    constexpr std::uint8_t far = std::numeric_limits<std::uint8_t>::max();
    LanePicker picker;
    for (std::size_t index = 0; index < byStart.size(); ++index) {
        const std::size_t lane = picker.pick(slices[byStart[index]]);
        ++(lane < sizes.size() ? sizes[lane] : sizes.emplace_back());
        nearLanes[index] = static_cast<std::uint8_t>(std::min<std::size_t>(lane, far));
        if (lane >= far) {
            farLanes.push_back(lane);
        }
    }
    std::vector<Lane> lanes(sizes.size());
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        lanes[lane].reserve(sizes[lane]);
    }
    auto nextFar = farLanes.begin();
    for (std::size_t index = 0; index < byStart.size(); ++index) {
        lanes[nearLanes[index] < far ? nearLanes[index] : *nextFar++].push_back(byStart[index]);
    }
    return lanes;
}

void sortByStart(std::vector<SliceId>& ids, const BlockVector<Slice>& slices)
{
    sortMostlyOrdered(ids, [&](SliceId id) { return std::pair(slices[id].start, -slices[id].duration); });
}

} // namespace

std::vector<Lane> stackedInLanes(const Source& source, std::vector<SliceId> slices)
{
    sortByStart(slices, source.slices);
    return lanesOf(source.slices, slices);
}

void forEachSortedTrack(const Source& source, unsigned threads, const SortedTrackVisitor& visit)
{
    // The lists are sized first, because this can be the peak of a load.
    std::vector<std::size_t> counts(source.tracks.size());
    for (const Slice& slice : source.slices) {
        if (slice.isPlaced()) {
            ++counts[slice.track];
        }
    }
    std::vector<std::vector<SliceId>> slicesByTrack(counts.size());
    for (std::size_t track = 0; track < counts.size(); ++track) {
        slicesByTrack[track].reserve(counts[track]);
    }
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        if (const Slice& slice = source.slices[id]; slice.isPlaced()) {
            slicesByTrack[slice.track].push_back(id);
        }
    }
    parallelFor(threads, slicesByTrack.size(), [&, &slices = source.slices](std::size_t track) {
        std::vector<SliceId> ids = std::move(slicesByTrack[track]);
        sortByStart(ids, slices);
        visit(static_cast<TrackId>(track), ids);
    });
}

void arrangeLanes(Source& source, unsigned threads, const SortedTrackVisitor& visit)
{
    forEachSortedTrack(source, threads, [&](TrackId track, std::span<const SliceId> byStart) {
        if (visit) {
            visit(track, byStart);
        }
        source.tracks[track].lanes = lanesOf(source.slices, byStart);
    });
    for (const Track& track : source.tracks) {
        for (const Lane& lane : track.lanes) {
            // Other threads may read a span that already covers the slices.
            if (const Picoseconds end = source.slices[lane.back()].end(); source.span < end) {
                source.span = end;
            }
        }
    }
}

Lane::const_iterator firstEndingFrom(const Source& source, const Lane& lane, Picoseconds time)
{
    return std::ranges::lower_bound(lane, time, {}, [&](SliceId id) { return source.slices[id].end(); });
}

} // namespace kernlane
