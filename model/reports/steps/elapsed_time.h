#pragma once

#include "model/base/intervals.h"
#include "model/scope/selection.h"

namespace kernlane {

/// Why the trace's times do not tell how long the work took. Empty if they do.
std::string_view whyElapsedTimeHasNoMeaning(const Trace& trace);

/// The time that the scope takes in one Process, from the trace's start. Filters by kernel, kind or device do not
/// change it. Like a step, a window between signposts begins once earlier work has ended, and lasts until its own has.
Intervals elapsedTimeOf(const Selection& selection, std::uint32_t process);

/// Whether the scope, or the one that the Process was exported with, leaves out launches among those that it keeps.
bool filtersLaunches(const Selection& selection, std::uint32_t process);

/// Every launch of one device, in scope or not.
struct DeviceTimeline {
    struct Entry {
        /// From the trace's start.
        TimeRange time;
        LaunchRef ref;
        LaunchKind kind = LaunchKind::Compute;
        /// It stands for launches that an export left out, and `ref` lies past the Source's last launch.
        bool isOmitted = false;
    };

    /// Each file numbers its own devices. Of the parts of one recording, this is the first.
    std::uint32_t source = 0;
    Maybe<std::int64_t> device;
    /// By start.
    std::vector<Entry> launches;
    /// It only copies, beside devices that run kernels. It is then left out of the mean over devices.
    bool isBystander = false;
};

/// The devices in scope of one Process.
std::vector<DeviceTimeline> deviceTimelines(const Selection& selection, std::uint32_t process);

/// The parts of a busy time, which do not overlap.
struct BusyTime {
    Picoseconds compute{};
    /// Not under compute.
    Picoseconds communication{};
    /// Under neither.
    Picoseconds memory{};

    [[nodiscard]] Picoseconds total() const { return compute + communication + memory; }
};

/// When each device of a Process is at work.
class DeviceActivity {
public:
    DeviceActivity(const Selection& selection, std::uint32_t process);

    /// The mean over the devices. Nothing if they ran no timed launch, or if the file lacks some of their launches.
    [[nodiscard]] std::optional<BusyTime> meanWithin(std::span<const TimeRange> times) const;
    /// Of the device that ran this launch.
    [[nodiscard]] std::optional<BusyTime> ofDeviceWithin(LaunchRef launch, std::span<const TimeRange> times) const;

private:
    struct Device {
        std::uint32_t source = 0;
        Maybe<std::int64_t> number;
        bool isBystander = false;
        /// Each holds the one before it.
        Intervals computing;
        Intervals runningKernels;
        Intervals busy;
    };

    static std::optional<BusyTime> meanOf(std::span<const Device* const> devices, std::span<const TimeRange> times);

    const Trace* m_trace;
    std::vector<Device> m_devices;
};

} // namespace kernlane
