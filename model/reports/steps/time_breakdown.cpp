#include "model/reports/steps/time_breakdown.h"

#include "model/base/errors.h"
#include "model/base/intervals.h"
#include "model/base/text.h"
#include "model/reports/collectives/rank_matching.h"
#include "model/reports/steps/step_times.h"
#include "model/table/table_builder.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

using Collective = std::vector<Arrival>;

std::vector<Collective> collectivesAmong(const Trace& trace, std::span<const BreakdownRow> ranks)
{
    std::map<std::string_view, std::vector<Arrival>> kernels;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (const SelectedLaunch& launch : ranks[rank].launches) {
            const std::optional<TimeRange> time = trace.field(launch.ref, &Launch::kind) == LaunchKind::Communication
                ? timeOnDevice(trace, launch)
                : std::nullopt;
            if (time) {
                kernels[trace.text(launch.ref, &Launch::kernel)].push_back({rank, *time});
            }
        }
    }
    std::vector<Collective> collectives;
    for (const auto& [kernel, arrivals] : kernels) {
        std::ranges::copy_if(trace.hasCommonClock() ? matchByTime(arrivals) : matchByOrder(arrivals),
            std::back_inserter(collectives), [](const Collective& collective) { return collective.size() > 1; });
    }
    return collectives;
}

/// Fills `slowestRank` and `wait` in the rows of one step, if there are several ranks.
///
/// A collective ends on all ranks at about the same time. So the rank with the shortest duration arrived last, and the
/// extra duration on another rank is that rank's wait. Durations are used because hosts' clocks agree only roughly.
void findSlowestRank(const Trace& trace, std::span<BreakdownRow> ranks)
{
    if (ranks.size() < 2
        || !std::ranges::all_of(ranks, [](const BreakdownRow& row) { return static_cast<bool>(row.rank); })) {
        return;
    }
    const std::vector<Collective> collectives = collectivesAmong(trace, ranks);
    const auto lengthOf = [](const Arrival& arrival) { return arrival.time.length(); };

    // Ranks are ordered by the waiting that they caused, and then by their own work.
    std::vector<std::pair<Picoseconds, Picoseconds>> blame;
    for (const BreakdownRow& row : ranks) {
        blame.emplace_back(
            Picoseconds::zero(), row.shares ? row.shares->compute + row.shares->memory : Picoseconds::zero());
    }
    for (const Collective& collective : collectives) {
        const Arrival last = std::ranges::min(collective, {}, lengthOf);
        for (const Arrival& arrival : collective) {
            blame[last.rank].first += lengthOf(arrival) - lengthOf(last);
        }
    }
    if (std::ranges::count(blame, blame.front()) == std::ssize(blame)) {
        return;
    }
    const auto slowest = static_cast<std::size_t>(std::ranges::max_element(blame) - blame.begin());
    for (BreakdownRow& row : ranks) {
        row.slowestRank = ranks[slowest].rank;
    }

    for (const Collective& collective : collectives) {
        const auto own = std::ranges::find(collective, slowest, &Arrival::rank);
        for (const Arrival& arrival : own != collective.end() ? std::span(collective) : std::span<const Arrival>()) {
            Maybe<Picoseconds>& wait = ranks[arrival.rank].wait;
            wait = wait.valueOr({}) + std::max(lengthOf(arrival) - lengthOf(*own), Picoseconds::zero());
        }
    }
}

constexpr NoticeKind launchWithoutTimes{
    Severity::Note, "launches with no start or no duration, which are left out of the device span"};

std::optional<TimeShares> sharesOf(const Trace& trace, const SelectedLaunches& launches, Diagnostics& diagnostics)
{
    std::optional<TimeRange> span;
    std::array<std::vector<TimeRange>, launchKinds.size()> times;
    for (const SelectedLaunch& launch : launches) {
        if (const std::optional<TimeRange> time = timeOnDevice(trace, launch)) {
            times.at(static_cast<std::size_t>(trace.field(launch.ref, &Launch::kind))).push_back(*time);
            span = hull(span, *time);
        } else if (!trace.source(launch.ref.source).isOrdinal) {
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
    return TimeShares{{computing.length(), kernels.length() - computing.length(), busy - kernels.length()}, *span,
        span->length() - busy};
}

/// The recording, step, Process, Source and device.
using BreakdownKey = std::tuple<std::uint32_t, Maybe<std::int64_t>, std::uint32_t, std::uint32_t, Maybe<std::int64_t>>;
using MembersOfRows = std::map<BreakdownKey, std::vector<std::uint32_t>>;

MembersOfRows groupedLaunches(
    const Selection& selection, BreakdownBy by, Diagnostics& diagnostics, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    MembersOfRows rows;
    for (std::uint32_t process = 0; by == BreakdownBy::Step && process < trace.processes().size(); ++process) {
        for (const std::int64_t step : selection.stepsOfProcess[process]) {
            rows.try_emplace({trace.processes()[process].recording, step, process, 0, std::nullopt});
        }
    }
    std::vector<std::uint32_t> outside;
    StepFinder stepOf(*selection.allSteps);
    auto row = rows.end();
    for (std::uint32_t index = 0; index < selection.launches.size(); ++index) {
        throwIfStopped(stop);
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
                durationText(totalDuration(selection.launches.subset(outside)).valueOr({}))));
    }
    return rows;
}

void addElapsedTimes(
    const Selection& selection, std::uint32_t index, BreakdownBy by, const std::vector<BreakdownRow*>& rows)
{
    const Process& process = selection.trace->processes()[index];
    const DeviceActivity activity(selection, index);
    const Intervals whole = by == BreakdownBy::Step ? Intervals() : elapsedTimeOf(selection, index);
    const Maybe<Picoseconds> requestWait = requestWaitOf(selection, index);
    for (BreakdownRow* row : rows) {
        const StepTime* step = row->step ? &selection.allSteps->at(index, *row->step) : nullptr;
        row->requestWait = step != nullptr ? step->requestWait : requestWait;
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
    } else if (selection.cutsSteps || selection.scope.filtersLaunches()
        || (!showsIdleTime(selection) && !selection.allSteps->areOfServing())) {
        diagnostics.state(Severity::Note,
            "elapsed, busy and idle time are of all launches, in scope or not. In idle_ns, the time of launches "
            "outside the scope counts as idle");
    }
}

void addServingColumns(TableBuilder<BreakdownRow>& table)
{
    using enum ColumnType;
    table.add("phase", "Phase", Text, "Whether a serving step's requests are in prefill, in decode, or mixed",
        [](const BreakdownRow& row) { return row.load != nullptr ? toCell(row.load->phase) : Cell(); });
    const auto addCount = [&](std::string_view name, std::string_view title, std::string_view description,
                              Maybe<std::int64_t> StepLoad::* field) {
        table.add(name, title, Count, description,
            [field](const BreakdownRow& row) { return row.load != nullptr ? toCell(row.load->*field) : Cell(); });
    };
    addCount("batch", "Batch", "The requests in a serving step", &StepLoad::batch);
    addCount("tokens", "Tokens", "The tokens that a serving step computes", &StepLoad::tokens);
    addCount("kv_tokens", "KV tokens", "The summed lengths of a serving step's requests, cached tokens included",
        &StepLoad::kvTokens);
    table.add("request_wait_ns", "Waiting before", SeparateDuration,
        "Before the elapsed time, the server waits this long for requests",
        [](const BreakdownRow& row) { return toCell(row.requestWait); });
}

} // namespace

TimeBreakdownPtr breakDownTime(const Selection& selection, BreakdownBy by, const std::stop_token& stop)
{
    TimeBreakdown breakdown{.trace = selection.trace, .by = by};
    const Trace& trace = *selection.trace;
    MembersOfRows members = groupedLaunches(selection, by, breakdown.diagnostics, stop);
    std::vector<BreakdownRow>& rows = breakdown.rows;
    rows.reserve(members.size());
    std::map<std::uint32_t, std::vector<BreakdownRow*>> rowsOfProcess;
    for (auto& [key, indices] : members) {
        const auto& [recording, step, process, source, device] = key;
        throwIfStopped(stop);
        indices.shrink_to_fit();
        BreakdownRow& row = rows.emplace_back(BreakdownRow{recording, step, trace.processes()[process].rank, device,
            step ? selection.allSteps->at(process, *step).marked : std::nullopt,
            selection.launches.subset(std::move(indices))});
        row.launchTime = totalDuration(row.launches);
        row.load = step ? selection.allSteps->at(process, *step).load : nullptr;
        row.shares = sharesOf(trace, row.launches, breakdown.diagnostics);
        rowsOfProcess[process].push_back(&row);
    }
    if (whyElapsedTimeHasNoMeaning(trace).empty()) {
        for (const auto& [process, processRows] : rowsOfProcess) {
            throwIfStopped(stop);
            addElapsedTimes(selection, process, by, processRows);
        }
    }
    for (auto first = rows.begin(); by != BreakdownBy::Device && first != rows.end();) {
        const auto end = std::find_if(first, rows.end(),
            [&](const BreakdownRow& row) { return row.step != first->step || row.recording != first->recording; });
        throwIfStopped(stop);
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
    const auto addPart
        = [&](std::string_view name, std::string_view title, std::string_view description, auto whole, auto part) {
              table.add(name, title, Duration, description,
                  [whole, part](const Row& row) { return row.*whole ? Cell((*(row.*whole)).*part) : Cell(); });
          };
    table.add("step", "Step", Identifier, "The trace's own number, or with step marks, the count from 0",
        [](const Row& row) { return toCell(row.step); });
    table.add(
        "rank", "Rank", Identifier, "The rank that the file records", [](const Row& row) { return toCell(row.rank); });
    if (breakdown->by == BreakdownBy::Device) {
        table.add("device", "Device", Identifier, "The device's number in its file",
            [](const Row& row) { return toCell(row.device); });
    }
    table.add("duration_ns", "On host", Duration, "The step on the host, or on the device if only that is recorded",
        [](const Row& row) { return row.range ? Cell(row.range->length()) : Cell(); });
    table.add("launches", "Launches", Count, "The launches that belong to the row",
        [](const Row& row) { return toCell(row.launches.size()); });
    table.add("total_ns", "Kernel time", Duration, "The sum of the launches' durations, which can overlap",
        [](const Row& row) { return toCell(row.launchTime); });
    const bool hasBusy = hasBusyTime(*breakdown);
    // Without elapsed times, a span may be mostly the profiler's pauses, whose unit would not suit the other columns.
    const ColumnType spanType = hasBusy ? Duration : SeparateDuration;
    table.add("device_span_ns", "Device span", spanType, "From the first launch's start to the last one's end",
        [](const Row& row) { return row.shares ? Cell(row.shares->span.length()) : Cell(); });
    addPart("compute_ns", hasBusy ? "Own compute" : "Compute", "A compute kernel of the row runs", &Row::shares,
        &TimeShares::compute);
    addPart("communication_ns", hasBusy ? "Own comm." : "Comm.", "The row communicates and does not compute",
        &Row::shares, &TimeShares::communication);
    addPart("memory_ns", hasBusy ? "Own memory" : "Memory", "Only copies or memsets of the row run", &Row::shares,
        &TimeShares::memory);
    table.add("idle_ns", "Gaps in span", spanType, "Within the device span, no launch of the row runs",
        [](const Row& row) { return row.shares ? Cell(row.shares->idle) : Cell(); });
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
    addPart(
        "busy_compute_ns", "Compute", "The busy time in which a compute kernel runs", &Row::busy, &BusyTime::compute);
    addPart("busy_communication_ns", "Comm.", "The busy time in which communication runs, and no compute hides it",
        &Row::busy, &BusyTime::communication);
    addPart("busy_memory_ns", "Memory", "The busy time in which only copies and memsets run", &Row::busy,
        &BusyTime::memory);
    const bool hasRepeats = breakdown->trace->recordingCount() > 1;
    table.add("recording", "Recording", Identifier, "The recording's number from 0, if the run has several",
        [hasRepeats](const Row& row) { return hasRepeats ? Cell(std::int64_t{row.recording}) : Cell(); });
    addServingColumns(table);
    return table.take();
}

bool hasBusyTime(const TimeBreakdown& breakdown)
{
    return std::ranges::any_of(breakdown.rows, [](const BreakdownRow& row) { return row.busy.has_value(); });
}

std::vector<std::string> briefColumnsOf(const TimeBreakdown& breakdown)
{
    const std::string split = hasBusyTime(breakdown) ? "busy_" : "";
    return {"recording", "step", "rank", "device", "phase", "batch", "tokens", "kv_tokens", "elapsed_ns", "busy_ns",
        "elapsed_idle_ns", "unrecorded_ns", split + "compute_ns", split + "communication_ns", split + "memory_ns",
        "slowest_rank", "wait_ns", "duration_ns", "launches", "total_ns", "request_wait_ns"};
}

} // namespace kernlane
