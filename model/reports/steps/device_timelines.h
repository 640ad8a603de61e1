#pragma once

#include "model/base/intervals.h"
#include "model/scope/selection.h"

#include <functional>

namespace kernlane {

/// Every launch of one device, in scope or not.
struct DeviceTimeline {
    struct Entry {
        /// From the trace's start.
        TimeRange time;
        LaunchRef ref;
        LaunchKind kind = LaunchKind::Compute;
        /// The entry stands for launches that an export left out, and `ref` lies past the Source's last launch.
        bool isOmitted = false;
    };

    /// What does not depend on the scope. Each set of intervals includes the one before it.
    struct Work {
        /// By start.
        std::vector<Entry> launches;
        Intervals computing;
        Intervals runningKernels;
        Intervals busy;
    };

    /// Each file numbers its own devices. For a recording in several files, this is the first file.
    std::uint32_t source = 0;
    Maybe<std::int64_t> device;
    std::shared_ptr<const Work> work;
    /// The device only copies while others run kernels, so it is left out of the mean over devices.
    bool isCopyOnly = false;
};

/// The devices in scope of one Process.
std::vector<DeviceTimeline> deviceTimelines(const Selection& selection, std::uint32_t process);

/// The parts of a busy time, which do not overlap.
struct BusyTime {
    Picoseconds compute{};
    /// Communication that no compute overlaps.
    Picoseconds communication{};
    /// Copies that no kernel overlaps.
    Picoseconds memory{};

    [[nodiscard]] Picoseconds total() const { return compute + communication + memory; }
};

/// When each device of a Process is at work.
class DeviceActivity {
public:
    DeviceActivity(const Selection& selection, std::uint32_t process);

    /// Busy time as the mean over the devices. Nothing if they ran no timed launch, or if the file lacks some launches.
    [[nodiscard]] std::optional<BusyTime> meanWithin(std::span<const TimeRange> times) const;
    /// Busy time of the device that ran this launch.
    [[nodiscard]] std::optional<BusyTime> ofDeviceWithin(LaunchRef launch, std::span<const TimeRange> times) const;

private:
    [[nodiscard]] std::optional<BusyTime> meanOf(
        const std::function<bool(const DeviceTimeline&)>& isCounted, std::span<const TimeRange> times) const;

    const Trace* m_trace;
    std::vector<DeviceTimeline> m_devices;
};

} // namespace kernlane
