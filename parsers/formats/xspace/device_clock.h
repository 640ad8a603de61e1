#pragma once

#include "parsers/formats/xspace/event_rules.h"
#include "parsers/formats/xspace/profile.h"

namespace kernlane::xspace {

/// Puts the events of one TPU plane on the device's clock.
///
/// An event's own times were fitted to the host's clock, with errors of up to hundreds of milliseconds. The stats
/// `device_offset_ps` and `device_duration_ps` are measured values. Some files have these stats only on ops, so the
/// other events must be shifted with the ops, or a program's run would contain the ops of the next run.
class DeviceClock {
public:
    /// If the event has both stats, they replace the times of `slice`, whose start is relative to `lineTimestamp`.
    void takeDeviceTimes(Slice& slice, SliceId id, const EventStats& stats, Nanoseconds lineTimestamp, LineRole role);
    /// Shifts each slice without device times as far as the ops around it. Call this after the plane's last line.
    void moveOtherSlices(std::span<const Profile::LineSlices> lines, Source& source);

private:
    /// The start or the end of an op on both clocks, counted from `m_base`.
    struct Anchor {
        Picoseconds own{};
        Picoseconds device{};

        auto operator<=>(const Anchor&) const = default;
    };

    [[nodiscard]] Maybe<Picoseconds> sinceBase(Nanoseconds timestamp) const;
    [[nodiscard]] Picoseconds onDevice(Picoseconds own) const;

    /// The timestamp of the first line with device times.
    Maybe<Nanoseconds> m_base;
    std::vector<Anchor> m_anchors;
    /// The sorted ids of the slices that have device times.
    std::vector<SliceId> m_measured;
};

} // namespace kernlane::xspace
