#include "model/reports/critical_path/host_activity.h"

#include "model/base/errors.h"
#include "model/base/sorting.h"
#include "model/scope/call_stacks.h"

#include <deque>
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

std::deque<HostSlice> slicesWithClaims(
    const Trace& trace, std::span<const HostThread> threads, const Intervals& times, const std::stop_token& stop)
{
    std::deque<HostSlice> found;
    std::map<std::uint32_t, PerString<std::optional<FrameKind>>> kindsOfSource;
    for (const auto& [index, track] : threads) {
        const Source& source = trace.source(index);
        PerString<std::optional<FrameKind>>& kinds = kindsOfSource.try_emplace(index, source.strings).first->second;
        const auto add = [&](SliceRef ref, const Slice& slice, TimeRange time) {
            std::optional<FrameKind>& kind = kinds[slice.name];
            kind = kind ? *kind : frameKindOf(source.strings[slice.name], source.strings[slice.category]);
            if (time.length() > Picoseconds::zero() && kind != FrameKind::Module && kind != FrameKind::BuiltIn) {
                const bool isOp = kind == FrameKind::Op || kind == FrameKind::None;
                const bool isFunction = kind == FrameKind::Function;
                found.push_back(
                    {time.begin, ref.slice, ref.source % (1U << 30U), (isOp ? 2U : 0U) | (isFunction ? 1U : 0U)});
            }
        };
        for (const Lane& lane : source.tracks[track].lanes) {
            throwIfStopped(stop);
            forEachSliceDuring(trace, index, lane, times, add);
        }
    }
    return found;
}

} // namespace

void chargeHostTime(const Trace& trace, std::span<const HostThread> threads, std::span<const TimeRange> times,
    const std::stop_token& stop, const std::function<void(std::optional<SliceRef>, Picoseconds)>& charge)
{
    std::deque<HostSlice> slices = slicesWithClaims(trace, threads, Intervals({times.begin(), times.end()}), stop);
    sortMostlyOrdered(slices, &HostSlice::start);
    RunningLength running(times);
    std::priority_queue<HostClaim> open;
    const auto chargeUntil = [&](Picoseconds time) {
        if (const Picoseconds length = running.advanceTo(time); length > Picoseconds::zero()) {
            charge(open.empty() ? std::nullopt : std::optional(open.top().slice), length);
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
        throwIfStopped(stop);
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
}

} // namespace kernlane
