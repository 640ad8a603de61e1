#pragma once

#include "model/reports/collectives/collectives.h"
#include "model/reports/findings/host_events.h"

#include <set>

namespace kernlane {

/// What a step spends time on, other than long kernels. A moment has at most one cause.
enum class Loss : std::uint8_t {
    /// The device is idle, and the host has not issued the next launch yet.
    LateHost,
    /// The same, where the host could have been ahead had it not waited for the device.
    HostWaits,
    TinyLaunches,
    /// The device is idle although its next launch is queued, or the trace does not tell when that was issued.
    OtherIdle,
    Communication,
    LateRank,
    PageableCopies,
    OtherCopies,
};

struct LostTime {
    Picoseconds time{};
    /// The launches or calls that the time goes to.
    std::size_t count = 0;
    /// The part of the time that each kernel or call has.
    std::map<std::string, Picoseconds, std::less<>> parts;
    TimeRange longest;
    /// For idle time, what the host runs meanwhile.
    HostEvents during;

    /// `amount` of the time within `when` is lost.
    void add(TimeRange when, Picoseconds amount, std::string_view part = {});
    /// The name with the most time, or an empty one.
    [[nodiscard]] std::pair<std::string_view, Picoseconds> largestPart() const;
};

/// Launch latency and ramp-up are most of a launch that is shorter than this.
inline constexpr Picoseconds tinyLaunch = std::chrono::microseconds(10);

/// Where the steps in scope lose time. Each recording is represented by the one device that the others wait for, and
/// the figures are sums over the recordings.
struct Ledger {
    /// The elapsed time of the steps, or where that has no meaning, their kernel time.
    Picoseconds whole{};
    /// Without steps, the recordings.
    std::size_t steps = 0;
    bool hasSteps = false;
    /// The steps that were left out as warm-up or as cut off.
    std::set<std::int64_t> outliers;
    /// The Process of the first recording's device.
    std::uint32_t process = 0;
    std::array<LostTime, 8> losses;
    /// The part of TinyLaunches in which the device is idle.
    Picoseconds idleBeforeTinyLaunches{};
    /// The part of OtherIdle in which the next launch is known to be queued.
    Picoseconds idleWhileQueued{};
    /// The part of Communication that is spent waiting for other ranks.
    Picoseconds waitInCollectives{};
    std::set<std::int64_t> lateRanks;
    /// By Source and launch, how much of a compute launch the step waits for. Empty for the other devices' Sources.
    std::vector<std::vector<Picoseconds>> exposed;
    Picoseconds exposedCompute{};

    [[nodiscard]] LostTime& operator[](Loss loss) { return losses.at(static_cast<std::size_t>(loss)); }
    [[nodiscard]] const LostTime& operator[](Loss loss) const { return losses.at(static_cast<std::size_t>(loss)); }
};

Ledger ledgerOf(const Selection& selection, const Collectives& collectives, const std::stop_token& stop);

} // namespace kernlane
