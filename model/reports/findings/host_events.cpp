#include "model/reports/findings/host_events.h"

#include "model/base/errors.h"
#include "model/scope/call_stacks.h"
#include "model/trace/python_frames.h"

#include <set>

namespace kernlane {
namespace {

/// The host events of one name, as far as they overlap the times in question.
struct NamedEvents {
    Picoseconds overlap{};
    Picoseconds length{};
    std::string_view category;
};

/// The part of `times` that lies before a moment. Lookups are quickest in the order of time.
class LengthBefore {
public:
    explicit LengthBefore(const Intervals& times)
        : m_ranges(times.ranges())
    {
        for (const TimeRange range : m_ranges) {
            m_before.push_back(m_before.back() + range.length());
        }
    }

    Picoseconds operator()(Picoseconds time)
    {
        m_last
            = partitionPointNear(0, m_ranges.size(), m_last, [&](std::size_t at) { return m_ranges[at].end <= time; });
        const Picoseconds begin = m_last < m_ranges.size() ? m_ranges[m_last].begin : time;
        return m_before[m_last] + std::max(time, begin) - begin;
    }

private:
    const std::vector<TimeRange>& m_ranges;
    std::vector<Picoseconds> m_before{Picoseconds::zero()};
    std::size_t m_last = 0;
};

/// Only the names that may fill a tenth of `times`. Events of one name can nest, and their overlap counts once.
std::map<std::string_view, NamedEvents> eventsByName(
    const Trace& trace, std::span<const HostThread> threads, const Intervals& times, const std::stop_token& stop)
{
    LengthBefore lengthBefore(times);
    const auto forEachSlice = [&](const auto& visit) {
        for (const auto& [source, track] : threads) {
            for (const Lane& lane : trace.source(source).tracks[track].lanes) {
                throwIfStopped(stop);
                forEachSliceDuring(trace, source, lane, times, visit);
            }
        }
    };
    std::vector<std::optional<PerString<Picoseconds>>> sums(trace.sourceCount());
    std::set<std::uint32_t> sources;
    for (const HostThread& thread : threads) {
        if (sources.insert(thread.first).second) {
            sums[thread.first].emplace(trace.source(thread.first).strings);
        }
    }
    forEachSlice([&](SliceRef ref, const Slice& slice, TimeRange time) {
        const Picoseconds before = lengthBefore(time.begin);
        Picoseconds& sum = (*sums[ref.source])[slice.name];
        sum = cappedSum(sum, lengthBefore(time.end) - before);
    });
    const Picoseconds least = times.length() / 10 / std::max<std::ptrdiff_t>(std::ssize(sources), 1);
    std::map<std::string_view, std::pair<std::string_view, std::vector<TimeRange>>> candidates;
    forEachSlice([&](SliceRef ref, const Slice& slice, TimeRange time) {
        if ((*sums[ref.source])[slice.name] >= least) {
            const StringPool& strings = trace.source(ref.source).strings;
            auto& [category, ranges] = candidates[strings[slice.name]];
            category = strings[slice.category];
            ranges.push_back(time);
        }
    });
    std::map<std::string_view, NamedEvents> events;
    for (auto& [name, candidate] : candidates) {
        const Intervals covered(std::move(candidate.second));
        NamedEvents& named = events[name] = {.length = covered.length(), .category = candidate.first};
        for (const TimeRange range : covered.ranges()) {
            named.overlap -= lengthBefore(range.begin);
            named.overlap += lengthBefore(range.end);
        }
    }
    return events;
}

HostEvents eventsOfThreads(
    const Trace& trace, std::span<const HostThread> threads, const Intervals& times, const std::stop_token& stop)
{
    HostEvents found;
    using Claim = std::pair<bool, Picoseconds>;
    std::map<const HostEvents::Share*, Claim> claims;
    const Picoseconds whole = times.length();
    for (const auto& [name, events] : eventsByName(trace, threads, times, stop)) {
        const FrameKind kind = frameKindOf(name, events.category);
        // Kineto draws the whole recording as an event of the category Trace.
        if (name.starts_with(stepPrefix) || isServingMark(name) || events.category == "Trace"
            || kind == FrameKind::BuiltIn || events.overlap < whole / 10) {
            continue;
        }
        const std::optional<PythonFrame> frame = parsePythonFrame(name);
        const auto offer = [&, label = frame ? frame->label() : std::string(name), overlap = events.overlap](
                               HostEvents::Share& share, Claim claim) {
            if (claim > claims[&share]) {
                claims[&share] = claim;
                share = {label, percentOf(overlap, whole).value_or(0)};
            }
        };
        const bool coversHalf = events.overlap >= whole / 2;
        offer(found.innermost, {coversHalf, coversHalf ? -events.length : events.overlap});
        if (kind == FrameKind::Annotation && coversHalf) {
            offer(found.annotation, {true, -events.length});
        } else if (kind == FrameKind::Op || kind == FrameKind::None) {
            offer(found.op, {false, events.overlap});
        }
    }
    return found;
}

} // namespace

HostEvents hostEventsDuring(const Trace& trace, const Process& process, std::span<const HostThread> threads,
    const Intervals& times, const std::stop_token& stop)
{
    if (HostEvents found = eventsOfThreads(trace, threads, times, stop); !found.innermost.name.empty()) {
        return found;
    }
    std::vector<HostThread> all;
    for (const std::uint32_t source : process.sources) {
        for (const TrackGroup& group : trace.source(source).trackGroups) {
            for (const TrackId track : group.isDevice ? std::span<const TrackId>() : group.tracks) {
                all.emplace_back(source, track);
            }
        }
    }
    return eventsOfThreads(trace, all, times, stop);
}

} // namespace kernlane
