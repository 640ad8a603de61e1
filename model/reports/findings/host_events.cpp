#include "model/reports/findings/host_events.h"

#include "model/base/errors.h"
#include "model/scope/call_stacks.h"
#include "model/trace/python_frames.h"

namespace kernlane {
namespace {

/// The host events of one name, as far as they overlap the times in question.
struct NamedEvents {
    Picoseconds overlap{};
    Picoseconds length{};
    std::string_view category;
    /// Events of one name can nest, and their overlap must count once.
    Picoseconds coveredUntil = Picoseconds::min();
};

std::vector<std::pair<TimeRange, SliceRef>> slicesDuring(
    const Trace& trace, std::span<const HostThread> threads, const Intervals& times, const std::stop_token& stop)
{
    std::vector<std::pair<TimeRange, SliceRef>> slices;
    for (const auto& [index, track] : threads) {
        for (const Lane& lane : trace.source(index).tracks[track].lanes) {
            throwIfStopped(stop);
            auto range = times.ranges().begin();
            for (const SliceId slice : lane) {
                const TimeRange time = trace.timeOf({index, slice});
                if (range != times.ranges().end() && range->end <= time.begin) {
                    range = std::ranges::upper_bound(range, times.ranges().end(), time.begin, {}, &TimeRange::end);
                }
                if (range != times.ranges().end() && range->begin < time.end) {
                    slices.emplace_back(time, SliceRef{index, slice});
                }
            }
        }
    }
    std::ranges::sort(slices, {}, [](const auto& each) { return std::pair(each.first.begin, each.second); });
    return slices;
}

std::map<std::string_view, NamedEvents> eventsByName(
    const Trace& trace, std::span<const HostThread> threads, const Intervals& times, const std::stop_token& stop)
{
    std::vector<Picoseconds> before{Picoseconds::zero()};
    for (const TimeRange range : times.ranges()) {
        before.push_back(before.back() + range.length());
    }
    const auto lengthUntil = [&](Picoseconds time) {
        const auto range = std::ranges::upper_bound(times.ranges(), time, {}, &TimeRange::end);
        return before[range - times.ranges().begin()]
            + (range != times.ranges().end() ? std::max(time, range->begin) - range->begin : Picoseconds::zero());
    };
    std::map<std::string_view, NamedEvents> events;
    for (const auto& [time, ref] : slicesDuring(trace, threads, times, stop)) {
        const StringPool& strings = trace.source(ref.source).strings;
        NamedEvents& named = events[strings[trace.slice(ref).name]];
        if (const Picoseconds begin = std::max(time.begin, named.coveredUntil); begin < time.end) {
            named = {named.overlap + lengthUntil(time.end) - lengthUntil(begin), named.length + time.end - begin,
                strings[trace.slice(ref).category], time.end};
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
