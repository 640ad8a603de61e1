#pragma once

#include "model/reports/steps/elapsed_time.h"
#include "model/table/table.h"

namespace kernlane {

enum class BreakdownBy : std::uint8_t { Step, Rank, Device };
/// As the command line spells it.
std::string_view breakdownName(BreakdownBy by);

/// Unions of the times of a row's own launches, which add up to the span.
struct TimeShares {
    /// From the first launch's start to the last one's end, on the trace's clock.
    TimeRange span;
    Picoseconds compute{};
    /// Not under compute.
    Picoseconds communication{};
    /// Under neither.
    Picoseconds memory{};
    Picoseconds idle{};
};

struct BreakdownRow {
    std::uint32_t recording = 0;
    Maybe<std::int64_t> step;
    Maybe<std::int64_t> rank;
    Maybe<std::int64_t> device;
    /// The step's own range.
    std::optional<TimeRange> range;
    SelectedLaunches launches;
    Maybe<Picoseconds> elapsed;
    /// From the beginning of the elapsed time to its end.
    std::optional<TimeRange> elapsedRange;
    /// Within the elapsed time, by all launches, in scope or not.
    std::optional<BusyTime> busy;
    /// The wait behind work from before the recording, which precedes the elapsed time.
    Maybe<Picoseconds> unrecorded;
    Maybe<Picoseconds> launchTime;
    /// Nothing if no launch has a start.
    std::optional<TimeShares> shares;
    /// Among several ranks.
    Maybe<std::int64_t> slowestRank;
    /// How long this rank's collectives waited for that one. Unknown if none could be matched across ranks.
    Maybe<Picoseconds> wait;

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

TimeBreakdownPtr breakDownTime(const Selection& selection, BreakdownBy by);
Table breakdownTable(const TimeBreakdownPtr& breakdown);
/// The columns for people, in their order: those that add up to the elapsed time, and no second kind of idle time.
std::vector<std::string> briefColumnsOf(const TimeBreakdown& breakdown);
Table briefBreakdownTable(const TimeBreakdownPtr& breakdown);

} // namespace kernlane
