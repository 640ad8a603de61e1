#include "model/trace/lanes.h"

#include "model/base/parallel.h"
#include "model/base/sorting.h"

#include <algorithm>
#include <bit>
#include <numeric>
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

void sortByStart(std::span<SliceId> ids, const BlockVector<Slice>& slices)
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
    // One track can hold most of a trace, so each is first cut into stretches of time, which all threads then sort.
    constexpr std::size_t leastSlicesToCut = 65'536;
    const std::size_t stretches = source.slices.size() > std::max(leastSlicesToCut, 64 * source.tracks.size()) ? 16 : 1;
    const auto shift
        = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(source.span.valueOr({}).count()) / 16));
    const auto stretchOf = [&](const Slice& slice) {
        return slice.track * stretches
            + std::clamp<std::int64_t>(slice.start.count() >> shift, 0, static_cast<std::int64_t>(stretches) - 1);
    };
    std::vector<std::size_t> counts(source.tracks.size() * stretches);
    for (const Slice& slice : source.slices) {
        if (slice.isPlaced()) {
            ++counts[stretchOf(slice)];
        }
    }
    std::vector<std::vector<SliceId>> slicesByTrack(source.tracks.size());
    std::vector<SliceId*> ends;
    ends.reserve(counts.size());
    for (std::vector<SliceId>& ids : slicesByTrack) {
        const auto own = std::span(counts).subspan(ends.size(), stretches);
        ids.resize(std::reduce(own.begin(), own.end()));
        for (SliceId* next = ids.data(); const std::size_t count : own) {
            ends.push_back(std::exchange(next, next + count));
        }
    }
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        if (const Slice& slice = source.slices[id]; slice.isPlaced()) {
            *ends[stretchOf(slice)]++ = id;
        }
    }
    // A caller may hold a lock.
    runIsolated([&] {
        parallelFor(stretches > 1 ? availableThreads() : threads, counts.size(), [&](std::size_t stretch) {
            sortByStart({ends[stretch] - counts[stretch], counts[stretch]}, source.slices);
        });
    });
    parallelFor(threads, slicesByTrack.size(), [&](std::size_t track) {
        const std::vector<SliceId> ids = std::move(slicesByTrack[track]);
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
