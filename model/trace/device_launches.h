#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// A Source's launches by device and start, for what belongs to one device and goes by its time.
class DeviceLaunches {
public:
    explicit DeviceLaunches(const Source& source);

    /// By start.
    [[nodiscard]] std::span<const LaunchIndex> startingIn(std::int64_t device, TimeRange range) const;
    /// The last to start by `time`, if it has not ended by then.
    [[nodiscard]] Maybe<LaunchIndex> runningAt(std::int64_t device, Picoseconds time) const;

private:
    [[nodiscard]] std::span<const LaunchIndex> of(std::int64_t device) const;

    const Source& m_source;
    std::map<std::int64_t, std::vector<LaunchIndex>> m_launches;
};

/// Ties the signposts that have a device to the launches that start within them on it, and gives those their step.
void placeDeviceSignposts(Source& source);
/// Ties each LLO event to its launch.
void placeLloEvents(Source& source);

} // namespace kernlane
