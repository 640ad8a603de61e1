#include "model/reports/critical_path/host_activity.h"

#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"
#include "model/scope/call_stacks.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <numeric>
#include <queue>

namespace kernlane {
namespace {

/// Of the slices that run at one time, the greatest claim says what the host does.
struct HostClaim {
    std::tuple<int, Picoseconds, Picoseconds> rank;
    SliceRef slice;
    Picoseconds end{};

    auto operator<=>(const HostClaim&) const = default;
};

/// How much of some ranges lies before a time, for times that never fall.
class RunningLength {
public:
    explicit RunningLength(std::span<const TimeRange> ranges)
    {
        for (const TimeRange range : ranges) {
            m_edges.insert(m_edges.end(), {{range.begin, 1}, {range.end, -1}});
        }
        sortMostlyOrdered(m_edges, &std::pair<Picoseconds, int>::first);
    }

    /// The length since the last call.
    Picoseconds advanceTo(Picoseconds time)
    {
        Picoseconds length{};
        const auto moveTo = [&](Picoseconds until) {
            length += m_open > 0 ? m_open * (until - m_now) : Picoseconds::zero();
            m_now = until;
        };
        for (; m_next < m_edges.size() && m_edges[m_next].first <= time; m_open += m_edges[m_next++].second) {
            moveTo(m_edges[m_next].first);
        }
        moveTo(time);
        return length;
    }

private:
    std::vector<std::pair<Picoseconds, int>> m_edges;
    std::size_t m_next = 0;
    int m_open = 0;
    Picoseconds m_now{};
};

/// A slice that can have a claim. It is small, since a trace has millions.
struct HostSlice {
    Picoseconds start{};
    SliceId slice = 0;
    std::uint32_t source : 30 = 0;
    /// 2 for an op or a call, 1 for a Python function, and 0 for an annotation.
    std::uint32_t level : 2 = 0;
};

/// By Source and name: the category with which the name was seen last, and the kind that both give.
using KnownFrameKinds = std::map<std::uint32_t, PerString<std::optional<std::pair<StringId, FrameKind>>>>;

std::vector<HostSlice> slicesWithClaims(
    const Trace& trace, std::span<const HostThread> threads, const Intervals& times, KnownFrameKinds& kindsOfSource)
{
    std::vector<HostSlice> found;
    for (const auto& [index, track] : threads) {
        const Source& source = trace.source(index);
        auto& kinds = kindsOfSource.try_emplace(index, source.strings).first->second;
        const auto add = [&](SliceRef ref, const Slice& slice, TimeRange time) {
            std::optional<std::pair<StringId, FrameKind>>& known = kinds[slice.name];
            if (!known || known->first != slice.category) {
                known.emplace(slice.category, frameKindOf(source.strings[slice.name], source.strings[slice.category]));
            }
            const FrameKind kind = known->second;
            if (time.length() > Picoseconds::zero() && kind != FrameKind::Module && kind != FrameKind::BuiltIn) {
                const bool isOp = kind == FrameKind::Op || kind == FrameKind::None;
                const bool isFunction = kind == FrameKind::Function;
                found.push_back(
                    {time.begin, ref.slice, ref.source % (1U << 30U), (isOp ? 2U : 0U) | (isFunction ? 1U : 0U)});
            }
        };
        for (const Lane& lane : source.tracks[track].lanes) {
            forEachSliceDuring(trace, index, lane, times, add);
        }
    }
    return found;
}

using HostCharges = std::vector<std::pair<std::optional<SliceRef>, Picoseconds>>;

HostCharges chargesDuring(const Trace& trace, std::span<const HostThread> threads, const std::vector<TimeRange>& times,
    KnownFrameKinds& kinds)
{
    HostCharges charges;
    std::vector<HostSlice> slices = slicesWithClaims(trace, threads, Intervals(times), kinds);
    sortMostlyOrdered(slices, &HostSlice::start);
    RunningLength running(times);
    std::priority_queue<HostClaim> open;
    const auto chargeUntil = [&](Picoseconds time) {
        if (const Picoseconds length = running.advanceTo(time); length > Picoseconds::zero()) {
            charges.emplace_back(open.empty() ? std::nullopt : std::optional(open.top().slice), length);
        }
        while (!open.empty() && open.top().end <= time) {
            open.pop();
        }
    };
    const auto closeUntil = [&](Picoseconds time) {
        while (!open.empty() && open.top().end <= time) {
            chargeUntil(open.top().end);
        }
    };
    for (const HostSlice& each : slices) {
        closeUntil(each.start);
        const SliceRef ref{each.source, each.slice};
        const Picoseconds end = each.start + trace.slice(ref).duration;
        const int sign = each.level == 2 ? -1 : 1;
        const HostClaim claim{{static_cast<int>(each.level), sign * each.start, -sign * end}, ref, end};
        if (open.empty() || open.top() < claim) {
            chargeUntil(each.start);
            open.push(claim);
        } else if (open.top().end < end) {
            open.push(claim);
        }
    }
    closeUntil(Picoseconds::max());
    chargeUntil(Picoseconds::max());
    return charges;
}

/// Cuts the times into equal stretches, each with about as many slices as the processor's cache holds.
std::vector<std::vector<TimeRange>> stretchesOf(
    const Trace& trace, std::span<const HostThread> threads, std::span<const TimeRange> times)
{
    constexpr std::size_t slicesInStretch = 16'384;
    std::size_t slices = 0;
    std::size_t lanes = 1;
    for (const auto& [source, track] : threads) {
        for (const Lane& lane : trace.source(source).tracks[track].lanes) {
            slices += lane.size();
            ++lanes;
        }
    }
    // Each stretch searches every lane.
    const auto count = static_cast<std::int64_t>(slices / std::max(slicesInStretch, 16 * lanes) + 1);
    if (times.empty()) {
        return {};
    }
    const TimeRange whole = std::accumulate(times.begin(), times.end(), times.front(), hull);
    const Picoseconds length = whole.length() / count + Picoseconds(1);
    std::vector<std::vector<TimeRange>> stretches(count);
    for (const TimeRange time : times) {
        for (std::int64_t index = (time.begin - whole.begin) / length; whole.begin + index * length < time.end;
            ++index) {
            const Picoseconds begin = whole.begin + index * length;
            stretches[index].push_back({std::max(time.begin, begin), std::min(time.end, begin + length)});
        }
    }
    return stretches;
}

} // namespace

void chargeHostTime(const Trace& trace, std::span<const HostThread> threads, std::span<const TimeRange> times,
    const std::stop_token& stop, const std::function<void(std::optional<SliceRef>, Picoseconds)>& charge)
{
    const std::vector<std::vector<TimeRange>> stretches = stretchesOf(trace, threads, times);
    tbb::enumerable_thread_specific<KnownFrameKinds> kinds;
    // A charge goes on across the end of a stretch.
    HostCharges::value_type pending;
    readInRanges(
        availableThreads(), stretches.size(), 1,
        [&](std::size_t index, std::size_t /*end*/) {
            throwIfStopped(stop);
            return chargesDuring(trace, threads, stretches[index], kinds.local());
        },
        [&](const HostCharges& charges) {
            for (const auto& [slice, time] : charges) {
                if (slice != pending.first && pending.second > Picoseconds::zero()) {
                    charge(pending.first, std::exchange(pending.second, {}));
                }
                pending = {slice, pending.second + time};
            }
        });
    if (pending.second > Picoseconds::zero()) {
        charge(pending.first, pending.second);
    }
}

} // namespace kernlane
