#include "model/analysis/time_breakdown.h"

#include "model/analysis/slowest_rank.h"
#include "model/analysis/step_times.h"
#include "model/intervals.h"
#include "model/table/table_builder.h"
#include "model/text.h"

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

using BreakdownKey = std::tuple<Maybe<std::int64_t>, Maybe<std::int64_t>, std::uint32_t, Maybe<std::int64_t>>;

std::vector<BreakdownRow> groupedRows(const Selection& selection, BreakdownBy by, Diagnostics& diagnostics)
{
    struct Members {
        std::optional<TimeRange> range;
        std::vector<std::uint32_t> indices;
    };
    std::map<BreakdownKey, Members> rows;
    if (by == BreakdownBy::Step) {
        for (const auto& [key, range] : stepRanges(selection)) {
            rows[{key.step, key.rank, 0, std::nullopt}].range = range;
        }
    }
    std::vector<std::uint32_t> outside;
    StepFinder stepOf(*selection.trace);
    auto row = rows.end();
    for (std::uint32_t index = 0; index < selection.launches.size(); ++index) {
        const LaunchRef ref = selection.launches[index].ref;
        if (by == BreakdownBy::Step && !stepOf(ref)) {
            outside.push_back(index);
            continue;
        }
        // Each file numbers its own devices.
        const BreakdownKey key{by == BreakdownBy::Step ? stepOf(ref) : std::nullopt,
            selection.trace->source(ref.source).rank, by == BreakdownBy::Device ? ref.source : 0,
            by == BreakdownBy::Device ? selection.trace->field(ref, &Launch::device) : std::nullopt};
        row = row != rows.end() && row->first == key ? row : rows.try_emplace(key).first;
        row->second.indices.push_back(index);
    }
    if (!outside.empty() && !rows.empty()) {
        diagnostics.state(Severity::Note,
            fmt::format("launches outside every step, which are in no row: {} ({})", countText(outside.size()),
                durationText(totalDuration(selection.launches.part(outside)).valueOr({}))));
    }
    std::vector<BreakdownRow> result;
    for (auto& [key, members] : rows) {
        const auto& [step, rank, source, device] = key;
        members.indices.shrink_to_fit();
        result.push_back({step, rank, device, members.range, selection.launches.part(std::move(members.indices))});
    }
    return result;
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
    std::vector<BreakdownRow>& rows = breakdown.rows = groupedRows(selection, by, breakdown.diagnostics);
    for (BreakdownRow& row : rows) {
        row.launchTime = totalDuration(row.launches);
        row.shares = sharesOf(*selection.trace, row.launches, breakdown.diagnostics);
    }
    for (auto first = rows.begin(); by != BreakdownBy::Device && first != rows.end();) {
        const auto end
            = std::find_if(first, rows.end(), [&](const BreakdownRow& row) { return row.step != first->step; });
        findSlowestRank(*selection.trace, {first, end});
        first = end;
    }
    if (!rows.empty() && !showsIdleTime(selection)) {
        breakdown.diagnostics.state(
            Severity::Note, "the scope leaves out launches within the span, and their time counts as idle");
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
    table.add("duration_ns", "Step time", Duration, "The step on the host, or on the device if only that is recorded",
        [](const Row& row) { return row.range ? Cell(row.range->length()) : Cell(); });
    table.add("launches", "Launches", Count, "The launches that it issued",
        [](const Row& row) { return toCell(row.launches.size()); });
    table.add("total_ns", "Launch time", Duration, "The sum of their durations, which can overlap",
        [](const Row& row) { return toCell(row.launchTime); });
    table.add("device_span_ns", "Device span", Duration, "From its first launch's start to its last one's end",
        [](const Row& row) { return row.shares ? Cell(row.shares->span.length()) : Cell(); });
    addShare("compute_ns", "Compute", "A compute kernel runs", &TimeShares::compute);
    addShare("communication_ns", "Comm.", "Communication runs, and no compute hides it", &TimeShares::communication);
    addShare("memory_ns", "Memory", "A copy or memset runs, under neither", &TimeShares::memory);
    addShare("idle_ns", "Idle", "None of its launches runs", &TimeShares::idle);
    table.add("slowest_rank", "Slowest rank", Identifier,
        "The rank that collectives waited for longest, or with no such waits, the one with most work",
        [](const Row& row) { return toCell(row.slowestRank); });
    table.add("wait_ns", "Wait", Duration, "How long this rank's collectives waited for the slowest rank",
        [](const Row& row) { return toCell(row.wait); });
    return table.take();
}

} // namespace kernlane
