#include "model/reports/steps/time_breakdown.h"

#include "model/base/intervals.h"
#include "model/base/text.h"
#include "model/reports/steps/slowest_rank.h"
#include "model/reports/steps/step_times.h"
#include "model/table/table_builder.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr NoticeKind launchWithoutTimes{
    Severity::Note, "launches with no start or no duration, which are in no share of the span"};

std::optional<TimeShares> sharesOf(const Trace& trace, const SelectedLaunches& launches, Diagnostics& diagnostics)
{
    std::optional<TimeRange> span;
    std::array<std::vector<TimeRange>, launchKinds.size()> times;
    for (const SelectedLaunch& launch : launches) {
        if (const std::optional<TimeRange> time = timeOnDevice(trace, launch)) {
            times.at(static_cast<std::size_t>(trace.field(launch.ref, &Launch::kind))).push_back(*time);
            span = hull(span, *time);
        } else {
            diagnostics.count(launchWithoutTimes);
        }
    }
    if (!span) {
        return std::nullopt;
    }
    auto& [compute, communication, memory] = times;
    const Intervals computing(std::move(compute));
    const Intervals kernels = computing | Intervals(std::move(communication));
    const Picoseconds busy = (kernels | Intervals(std::move(memory))).length();
    return TimeShares{*span, computing.length(), kernels.length() - computing.length(), busy - kernels.length(),
        span->length() - busy};
}

/// The recording, step, Process, Source and device.
using BreakdownKey = std::tuple<std::uint32_t, Maybe<std::int64_t>, std::uint32_t, std::uint32_t, Maybe<std::int64_t>>;
using MembersOfRows = std::map<BreakdownKey, std::vector<std::uint32_t>>;

MembersOfRows groupedLaunches(const Selection& selection, BreakdownBy by, Diagnostics& diagnostics)
{
    const Trace& trace = *selection.trace;
    MembersOfRows rows;
    for (std::uint32_t process = 0; by == BreakdownBy::Step && process < trace.processes().size(); ++process) {
        for (const std::int64_t step : selection.stepsOfProcess[process]) {
            rows.try_emplace({trace.processes()[process].recording, step, process, 0, std::nullopt});
        }
    }
    std::vector<std::uint32_t> outside;
    StepFinder stepOf(trace);
    auto row = rows.end();
    for (std::uint32_t index = 0; index < selection.launches.size(); ++index) {
        const LaunchRef ref = selection.launches[index].ref;
        if (by == BreakdownBy::Step && !stepOf(ref)) {
            outside.push_back(index);
            continue;
        }
        // Each file numbers its own devices.
        const BreakdownKey key{trace.recordingOf(ref.source), by == BreakdownBy::Step ? stepOf(ref) : std::nullopt,
            trace.processOf(ref.source), by == BreakdownBy::Device ? ref.source : 0,
            by == BreakdownBy::Device ? trace.field(ref, &Launch::device) : std::nullopt};
        row = row != rows.end() && row->first == key ? row : rows.try_emplace(key).first;
        row->second.push_back(index);
    }
    if (!outside.empty() && !rows.empty()) {
        diagnostics.state(Severity::Note,
            fmt::format("launches outside every step, which are in no row: {} ({})", countText(outside.size()),
                durationText(totalDuration(selection.launches.part(outside)).valueOr({}))));
    }
    return rows;
}

void addElapsedTimes(
    const Selection& selection, std::uint32_t index, BreakdownBy by, const std::vector<BreakdownRow*>& rows)
{
    const Process& process = selection.trace->processes()[index];
    const DeviceActivity activity(selection, index);
    const Intervals whole = by == BreakdownBy::Step ? Intervals() : elapsedTimeOf(selection, index);
    for (BreakdownRow* row : rows) {
        const StepTime* step = row->step ? process.step(*row->step) : nullptr;
        std::span<const TimeRange> times = whole.ranges();
        if (step != nullptr && step->elapsed) {
            times = {&*step->elapsed, 1};
        } else if (times.empty()) {
            continue;
        }
        row->elapsedRange = TimeRange{times.front().begin, times.back().end};
        row->elapsed = step != nullptr ? times.front().length() : whole.length();
        row->busy = by == BreakdownBy::Device ? activity.ofDeviceWithin(row->launches.front().ref, times)
                                              : activity.meanWithin(times);
        if (process.unrecorded && process.unrecorded->end == times.front().begin) {
            row->unrecorded = process.unrecorded->length();
        }
    }
}

void explainColumns(const Selection& selection, Diagnostics& diagnostics)
{
    if (const std::string_view reason = whyElapsedTimeHasNoMeaning(*selection.trace); !reason.empty()) {
        diagnostics.state(Severity::Note, fmt::format("elapsed and idle time have no meaning here: {}", reason));
    } else if (std::ranges::any_of(selection.trace->sources(), &Source::lacksLaunchTimes)) {
        diagnostics.state(Severity::Note, "the export lacks some launches, so busy and idle time are unknown");
    } else if (!showsIdleTime(selection) || selection.cutsSteps) {
        diagnostics.state(Severity::Note,
            "elapsed, busy and idle time are of all launches, in scope or not. In idle_ns, the time of launches "
            "outside the scope counts as idle");
    }
}

} // namespace

std::string_view breakdownName(BreakdownBy by)
{
    constexpr std::array<std::string_view, 3> names{"step", "rank", "device"};
    return names.at(static_cast<std::size_t>(by));
}

TimeBreakdownPtr breakDownTime(const Selection& selection, BreakdownBy by)
{
    TimeBreakdown breakdown{.trace = selection.trace, .by = by};
    const Trace& trace = *selection.trace;
    MembersOfRows members = groupedLaunches(selection, by, breakdown.diagnostics);
    std::vector<BreakdownRow>& rows = breakdown.rows;
    rows.reserve(members.size());
    std::map<std::uint32_t, std::vector<BreakdownRow*>> rowsOfProcess;
    for (auto& [key, indices] : members) {
        const auto& [recording, step, process, source, device] = key;
        const StepTime* time = step ? trace.processes()[process].step(*step) : nullptr;
        indices.shrink_to_fit();
        BreakdownRow& row = rows.emplace_back(BreakdownRow{recording, step, trace.processes()[process].rank, device,
            time != nullptr ? time->marked : std::nullopt, selection.launches.part(std::move(indices))});
        row.launchTime = totalDuration(row.launches);
        row.shares = sharesOf(trace, row.launches, breakdown.diagnostics);
        rowsOfProcess[process].push_back(&row);
    }
    if (whyElapsedTimeHasNoMeaning(trace).empty()) {
        for (const auto& [process, itsRows] : rowsOfProcess) {
            addElapsedTimes(selection, process, by, itsRows);
        }
    }
    for (auto first = rows.begin(); by != BreakdownBy::Device && first != rows.end();) {
        const auto end = std::find_if(first, rows.end(),
            [&](const BreakdownRow& row) { return row.step != first->step || row.recording != first->recording; });
        findSlowestRank(trace, {first, end});
        first = end;
    }
    if (!rows.empty()) {
        explainColumns(selection, breakdown.diagnostics);
    }
    return std::make_shared<const TimeBreakdown>(std::move(breakdown));
}

Table breakdownTable(const TimeBreakdownPtr& breakdown)
{
    using enum ColumnType;
    using Row = BreakdownRow;
    TableBuilder table(breakdown, breakdown->rows);
    const auto addShare = [&](std::string_view name, std::string_view title, std::string_view description,
                              Picoseconds TimeShares::* part) {
        table.add(name, title, Duration, description,
            [part](const Row& row) { return row.shares ? Cell((*row.shares).*part) : Cell(); });
    };
    table.add("step", "Step", Identifier, "The trace's own number", [](const Row& row) { return toCell(row.step); });
    table.add(
        "rank", "Rank", Identifier, "The rank that the file records", [](const Row& row) { return toCell(row.rank); });
    if (breakdown->by == BreakdownBy::Device) {
        table.add("device", "Device", Identifier, "The device's number in its file",
            [](const Row& row) { return toCell(row.device); });
    }
    table.add("duration_ns", "On host", Duration, "The step on the host, or on the device if only that is recorded",
        [](const Row& row) { return row.range ? Cell(row.range->length()) : Cell(); });
    table.add("launches", "Launches", Count, "The launches that it issued",
        [](const Row& row) { return toCell(row.launches.size()); });
    table.add("total_ns", "Launch time", Duration, "The sum of their durations, which can overlap",
        [](const Row& row) { return toCell(row.launchTime); });
    table.add("device_span_ns", "Device span", Duration, "From its first launch's start to its last one's end",
        [](const Row& row) { return row.shares ? Cell(row.shares->span.length()) : Cell(); });
    addShare("compute_ns", "Own compute", "One of its compute kernels runs", &TimeShares::compute);
    addShare(
        "communication_ns", "Own comm.", "Its communication runs, and none of its compute", &TimeShares::communication);
    addShare("memory_ns", "Own memory", "One of its copies or memsets runs, under neither", &TimeShares::memory);
    addShare("idle_ns", "Gaps in span", "Within the device span, none of its launches runs", &TimeShares::idle);
    table.add("slowest_rank", "Slowest rank", Identifier,
        "The rank that collectives waited for longest, or with no such waits, the one with most work",
        [](const Row& row) { return toCell(row.slowestRank); });
    table.add("wait_ns", "Wait", Duration, "How long this rank's collectives waited for the slowest rank",
        [](const Row& row) { return toCell(row.wait); });
    table.add("elapsed_ns", "Elapsed", Duration,
        "From the end of the step before to the step's end on the host, or its last launch's end if that is later",
        [](const Row& row) { return toCell(row.elapsed); });
    table.add("busy_ns", "Busy", Duration,
        "The part of the elapsed time in which any launch runs: the mean over devices",
        [](const Row& row) { return row.busy ? Cell(row.busy->total()) : Cell(); });
    table.add("elapsed_idle_ns", "Idle", Duration, "Elapsed minus busy time",
        [](const Row& row) { return toCell(row.idle()); });
    table.add("unrecorded_ns", "Earlier work", Duration,
        "Before the elapsed time, the first launches wait this long behind work that was not recorded",
        [](const Row& row) { return toCell(row.unrecorded); });
    const auto addBusyPart = [&](std::string_view name, std::string_view title, std::string_view description,
                                 Picoseconds BusyTime::* part) {
        table.add(name, title, Duration, description,
            [part](const Row& row) { return row.busy ? Cell((*row.busy).*part) : Cell(); });
    };
    addBusyPart("busy_compute_ns", "Compute", "The busy time in which a compute kernel runs", &BusyTime::compute);
    addBusyPart("busy_communication_ns", "Comm.", "The busy time in which communication runs, and no compute hides it",
        &BusyTime::communication);
    addBusyPart("busy_memory_ns", "Memory", "The busy time in which only copies and memsets run", &BusyTime::memory);
    const bool hasRepeats = breakdown->trace->recordingCount() > 1;
    table.add("recording", "Recording", Identifier, "Its number from 0, if the run has several",
        [hasRepeats](const Row& row) { return hasRepeats ? Cell(std::int64_t{row.recording}) : Cell(); });
    return table.take();
}

std::vector<std::string> briefColumnsOf(const TimeBreakdown& breakdown)
{
    const bool hasBusyTime
        = std::ranges::any_of(breakdown.rows, [](const BreakdownRow& row) { return row.busy.has_value(); });
    const std::string split = hasBusyTime ? "busy_" : "";
    return {"recording", "step", "rank", "device", "elapsed_ns", "busy_ns", "elapsed_idle_ns", "unrecorded_ns",
        split + "compute_ns", split + "communication_ns", split + "memory_ns", "slowest_rank", "wait_ns", "duration_ns",
        "launches", "total_ns"};
}

Table briefBreakdownTable(const TimeBreakdownPtr& breakdown)
{
    const Table table = breakdownTable(breakdown);
    std::vector<std::size_t> columns;
    for (const std::string& name : briefColumnsOf(*breakdown)) {
        if (const std::optional<std::size_t> column = table.find(name)) {
            columns.push_back(*column);
        }
    }
    return withColumns(table, columns);
}

} // namespace kernlane
