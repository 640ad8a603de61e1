#pragma once

#include "model/base/intervals.h"
#include "model/trace/trace.h"

#include <stop_token>

namespace kernlane {

/// The times at which at least one launch of a group of tracks runs. They count from the trace's start.
class GroupActivity {
public:
    GroupActivity(Intervals busy, Maybe<std::int64_t> device);

    [[nodiscard]] const Intervals& busy() const { return m_busy; }
    /// Known if all launches name the same device.
    [[nodiscard]] Maybe<std::int64_t> device() const { return m_device; }
    /// The busy time between each of these rising times and the next.
    [[nodiscard]] std::vector<Picoseconds> busyBetween(std::span<const Picoseconds> times) const;

private:
    Intervals m_busy;
    /// For each busy range, the length of all earlier ones.
    std::vector<Picoseconds> m_busyBefore;
    Maybe<std::int64_t> m_device;
};

/// The index of a Source, and that of one of its track groups.
using GroupRef = std::pair<std::uint32_t, std::uint32_t>;

/// Nothing if no launch is drawn on these tracks. Throws Cancelled.
std::optional<GroupActivity> activityOfTracks(
    const Trace& trace, std::uint32_t source, std::span<const TrackId> tracks, const std::stop_token& stop = {});
/// Has an entry for each group in which a launch is drawn. Throws Cancelled.
std::map<GroupRef, GroupActivity> activityOfGroups(const Trace& trace, const std::stop_token& stop = {});

} // namespace kernlane
