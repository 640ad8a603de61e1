#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Finds a Source's launches by device and time.
class DeviceLaunches {
public:
    explicit DeviceLaunches(const Source& source);

    /// Sorted by start.
    [[nodiscard]] std::span<const LaunchIndex> startingIn(std::int64_t device, TimeRange range) const;
    /// The last launch to start by `time`, if it has not ended by then.
    [[nodiscard]] Maybe<LaunchIndex> runningAt(std::int64_t device, Picoseconds time) const;

private:
    [[nodiscard]] std::span<const LaunchIndex> of(std::int64_t device) const;

    const Source& m_source;
    std::map<std::int64_t, std::vector<LaunchIndex>> m_launches;
};

/// A slice that becomes a signpost, although its category does not mark it as one.
struct MarkedRange {
    SliceId slice = 0;
    Maybe<std::int64_t> step;
    /// Known if the range bounds the launches of only one device.
    Maybe<std::int64_t> device;
};

/// Adds a signpost for each range. Steps that devices mark themselves are more exact, and replace the host's.
void addMarkedRanges(const std::vector<MarkedRange>& ranges, Source& source);
/// Ties each signpost that has a device to the launches that start inside it on that device, and sets their step.
void placeDeviceSignposts(Source& source);

} // namespace kernlane
