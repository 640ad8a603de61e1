#pragma once

#include "model/reports/steps/elapsed_time.h"
#include "model/table/table.h"

namespace kernlane {

enum class BreakdownBy : std::uint8_t { Step, Rank, Device, Phase };

/// How a row's own launches divide their span. The parts add up to the span.
struct TimeShares : BusyTime {
    /// From the first launch's start to the last one's end, on the trace's clock.
    TimeRange span;
    Picoseconds idle{};
};

struct BreakdownRow {
    std::uint32_t recording = 0;
    Maybe<std::int64_t> step;
    Maybe<std::int64_t> rank;
    Maybe<std::int64_t> device;
    /// The time that the step's marks cover.
    std::optional<TimeRange> range;
    SelectedLaunches launches;
    Maybe<Picoseconds> elapsed;
    /// From the beginning of the elapsed time to its end.
    std::optional<TimeRange> elapsedRange;
    /// Busy time within the elapsed time, counting all launches, in scope or not.
    std::optional<BusyTime> busy;
    /// The wait behind work from before the recording, which precedes the elapsed time.
    Maybe<Picoseconds> unrecorded;
    Maybe<Picoseconds> launchTime;
    /// Nothing if no launch has a start.
    std::optional<TimeShares> shares;
    /// Unknown with a single rank.
    Maybe<std::int64_t> slowestRank;
    /// How long this rank's collectives waited for the slowest rank. Unknown if no collective was matched across ranks.
    Maybe<Picoseconds> wait;
    /// Null unless the row is a serving step.
    const StepLoad* load = nullptr;
    /// The engine's wait for requests before the step, or between the steps of a rank or device.
    Maybe<Picoseconds> requestWait;

    [[nodiscard]] Maybe<Picoseconds> idle() const
    {
        return elapsed && busy ? *elapsed - busy->total() : Maybe<Picoseconds>();
    }
};

struct TimeBreakdown {
    TracePtr trace;
    BreakdownBy by = BreakdownBy::Step;
    /// By recording, step, rank and device.
    std::vector<BreakdownRow> rows;
    Diagnostics diagnostics;
};

using TimeBreakdownPtr = std::shared_ptr<const TimeBreakdown>;

/// `by` is not Phase, whose rows come from `phasesOf`.
TimeBreakdownPtr breakDownTime(const Selection& selection, BreakdownBy by, const std::stop_token& stop = {});
/// False if elapsed, busy and idle time have no meaning in this trace.
bool hasBusyTime(const TimeBreakdown& breakdown);

Table breakdownTable(const TimeBreakdownPtr& breakdown);
/// The columns shown by default, in order. The times among them add up to the elapsed time.
std::vector<std::string> briefColumnsOf(const TimeBreakdown& breakdown);

} // namespace kernlane
