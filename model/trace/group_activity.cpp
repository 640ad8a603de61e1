#include "model/trace/group_activity.h"

#include "model/base/errors.h"

#include <set>

namespace kernlane {
namespace {

Intervals busyTimesOfLane(const Trace& trace, std::uint32_t source, const Lane& lane, std::optional<SliceRef>& aLaunch)
{
    Intervals busy;
    for (const SliceId id : lane) {
        if (const SliceRef slice{source, id}; trace.isLaunch(slice)) {
            busy.append(trace.timeOf(slice));
            aLaunch = slice;
        }
    }
    return busy;
}

} // namespace

std::optional<GroupActivity> activityOfTracks(
    const Trace& trace, std::uint32_t source, std::span<const TrackId> tracks, const std::stop_token& stop)
{
    std::vector<Intervals> parts;
    std::set<Maybe<std::int64_t>> devices;
    for (const TrackId track : tracks) {
        for (const Lane& lane : trace.source(source).tracks[track].lanes) {
            throwIfStopped(stop);
            std::optional<SliceRef> slice;
            Intervals busy = busyTimesOfLane(trace, source, lane, slice);
            if (const std::optional<LaunchRef> launch = slice ? trace.launchOf(*slice) : std::nullopt) {
                devices.insert(trace.field(*launch, &Launch::device));
                parts.push_back(std::move(busy));
            }
        }
    }
    if (parts.empty()) {
        return std::nullopt;
    }
    // Lanes are united in pairs, as adding one after the other would be quadratic in their number.
    for (std::size_t next = 0; next + 1 < parts.size(); next += 2) {
        throwIfStopped(stop);
        parts.push_back(std::exchange(parts[next], {}) | std::exchange(parts[next + 1], {}));
    }
    return GroupActivity(std::move(parts.back()), devices.size() == 1 ? *devices.begin() : std::nullopt);
}

GroupActivity::GroupActivity(Intervals busy, Maybe<std::int64_t> device)
    : m_busy(std::move(busy))
    , m_device(device)
{
    m_busyBefore.reserve(m_busy.ranges().size() + 1);
    m_busyBefore.emplace_back();
    for (const TimeRange range : m_busy.ranges()) {
        m_busyBefore.push_back(m_busyBefore.back() + range.length());
    }
}

std::vector<Picoseconds> GroupActivity::busyBetween(std::span<const Picoseconds> times) const
{
    const std::vector<TimeRange>& ranges = m_busy.ranges();
    std::vector<Picoseconds> lengths;
    lengths.reserve(times.size());
    std::optional<Picoseconds> before;
    auto next = ranges.begin();
    for (const Picoseconds time : times) {
        if (next != ranges.end() && next->end <= time) {
            next = std::ranges::upper_bound(next, ranges.end(), time, {}, &TimeRange::end);
        }
        const Picoseconds sofar = m_busyBefore[next - ranges.begin()]
            + (next != ranges.end() && next->begin < time ? time - next->begin : Picoseconds::zero());
        if (before) {
            lengths.push_back(sofar - *before);
        }
        before = sofar;
    }
    return lengths;
}

std::map<GroupRef, GroupActivity> activityOfGroups(const Trace& trace, const std::stop_token& stop)
{
    std::map<GroupRef, GroupActivity> groups;
    for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
        const Source& file = trace.source(source);
        for (std::uint32_t group = 0; !file.launches.empty() && group < file.trackGroups.size(); ++group) {
            if (std::optional<GroupActivity> activity
                = activityOfTracks(trace, source, file.trackGroups[group].tracks, stop)) {
                groups.emplace(GroupRef(source, group), std::move(*activity));
            }
        }
    }
    return groups;
}

} // namespace kernlane
