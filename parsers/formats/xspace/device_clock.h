#pragma once

#include "parsers/formats/xspace/event_rules.h"
#include "parsers/formats/xspace/profile.h"

namespace kernlane::xspace {

/// Puts the events of one TPU plane on the device's clock.
///
/// An event's own times are on the host's clock, to which they are fitted with errors of up to hundreds of
/// milliseconds. The stats `device_offset_ps` and `device_duration_ps` are as measured. Some files have them only on
/// the ops, so the other events must follow the ops, or else a program's run would hold the ops of its neighbour.
class DeviceClock {
public:
    /// If the event has both stats, they replace the times of `slice`. Its start counts from its line's timestamp.
    void takeDeviceTimes(Slice& slice, SliceId id, const EventStats& stats, Nanoseconds lineTimestamp, LineRole role);
    /// Once all lines of the plane are read: moves each slice that has no device times along with the ops around it.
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
    /// The slices that have device times, rising.
    std::vector<SliceId> m_measured;
};

} // namespace kernlane::xspace
