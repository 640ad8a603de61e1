#include "model/reports/contents/trace_tables.h"

#include "model/table/table_builder.h"
#include "model/trace/formats.h"

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

struct LaunchSum {
    Picoseconds time{};
    /// How many of the launches have a duration.
    LaunchIndex timed = 0;
};

/// Ranges nest and overlap, so each is a difference of two sums. An unknown `device` stands for all devices.
std::vector<LaunchSum> sumsBeforeEachLaunch(const Source& source, Maybe<std::int64_t> device)
{
    std::vector<LaunchSum> sums(source.launches.size() + 1);
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        const Maybe<Picoseconds> duration = source.launches.field(index, &Launch::duration);
        const bool counts = duration && (!device || device == source.launches.field(index, &Launch::device));
        sums[index + 1]
            = counts ? LaunchSum{checkedSum(sums[index].time, *duration), sums[index].timed + 1} : sums[index];
    }
    return sums;
}

struct SourceRow {
    const Source* source = nullptr;
    Maybe<std::int64_t> devices;
    std::size_t steps = 0;
    Maybe<Picoseconds> deviceSpan;
    Maybe<std::int64_t> recording;
};

SourceRow sourceRow(const Source& source)
{
    SourceRow row{.source = &source, .steps = stepNumbers(source).size()};
    const std::int64_t devices = std::ssize(deviceNumbers(source));
    if (devices > 0 || source.launches.empty()) {
        row.devices = devices;
    }
    TimeRange span{Picoseconds::max(), Picoseconds::zero()};
    for (const Launch& launch : source.launches) {
        if (launch.start) {
            span = {
                std::min(span.begin, *launch.start), std::max(span.end, *launch.start + launch.duration.valueOr({}))};
            row.deviceSpan = span.length();
        }
    }
    return row;
}

bool beginsInKeptTime(const Selection& selection, SignpostRef ref)
{
    const Signpost& signpost = selection.trace->signpost(ref);
    const Maybe<Picoseconds> time = selection.trace->aligned(ref.source, signpost.begin.time);
    if (!selection.keptTimes || !time) {
        return true;
    }
    // A point at the end of a kept time is its stop signpost, and is listed. A range that begins there is not listed.
    const std::vector<TimeRange>& kept = (*selection.keptTimes)[ref.source];
    const auto range
        = std::ranges::lower_bound(kept, *time + Picoseconds(signpost.isRange ? 1 : 0), {}, &TimeRange::end);
    return range != kept.end() && range->begin <= *time;
}

} // namespace

Table sourceTable(const TracePtr& trace)
{
    std::vector<std::uint32_t> all(trace->sourceCount());
    std::iota(all.begin(), all.end(), 0U);
    return sourceTable(trace, all);
}

Table sourceTable(const TracePtr& trace, std::span<const std::uint32_t> sources)
{
    using enum ColumnType;
    using Row = SourceRow;
    std::vector<Row> rows;
    for (const std::uint32_t source : sources) {
        rows.push_back(sourceRow(trace->source(source)));
        rows.back().recording = trace->recordingCount() > 1 ? trace->recordingOf(source) : Maybe<std::int64_t>();
    }

    TableBuilder table(std::move(rows), trace);
    table.add("source", "File", Path, "The file, or the member of an archive",
        [](const Row& row) { return toCell(row.source->name); });
    table.add("format", "Format", Text, "As recognised from the content",
        [](const Row& row) { return toCell(row.source->format); });
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [](const Row& row) { return toCell(row.source->rank); });
    table.add(
        "devices", "Devices", Count, "Devices that ran launches", [](const Row& row) { return toCell(row.devices); });
    table.add("events", "Events", Count, "The file's events or rows",
        [](const Row& row) { return toCell(row.source->eventCount); });
    table.add("launches", "Launches", Count, "Kernels, copies and memsets run on a device",
        [](const Row& row) { return toCell(row.source->launches.size()); });
    table.add("signposts", "Signposts", Count, "Named points and ranges, steps included",
        [](const Row& row) { return toCell(row.source->signposts.size()); });
    table.add("steps", "Steps", Count, "Profiler steps", [](const Row& row) { return toCell(row.steps); });
    table.add("span_ns", "Span", Duration, "From the first event's start to the last one's end",
        [](const Row& row) { return row.source->isOrdinal ? Cell() : toCell(row.source->span); });
    table.add("notices", "Notices", Count, "Kinds of things that were skipped, repaired or guessed",
        [](const Row& row) { return toCell(row.source->diagnostics.notices().size()); });
    table.add("device_span_ns", "Device span", Duration, "From the first launch's start to the last one's end",
        [](const Row& row) { return toCell(row.deviceSpan); });
    table.add("device_model", "Device model", Text, "The device that the file names",
        [](const Row& row) { return toCell(row.source->deviceModel); });
    table.add("origin_ns", "Origin (ns)", Identifier, "The file's own clock at its first event",
        [](const Row& row) { return row.source->origin ? Cell(std::int64_t{(*row.source->origin).count()}) : Cell(); });
    table.add("recording", "Recording", Identifier, "The recording's number from 0, if the run has several",
        [](const Row& row) { return toCell(row.recording); });
    Table result = table.take();
    Column& formats = *std::ranges::find(result.columns, "format", &Column::name);
    for (const std::uint32_t source : sources) {
        // A title may take a pass over the file's strings.
        if (const Source& file = trace->source(source); !formats.labels.contains(file.format)) {
            formats.labels.emplace(file.format, formatTitle(file));
        }
    }
    return result;
}

std::vector<SignpostRef> signpostsInScope(const Selection& selection)
{
    const Trace& trace = *selection.trace;
    std::vector<SignpostRef> signposts;
    for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
        if (!selection.scope.keepsRank(trace.source(source).rank)) {
            continue;
        }
        for (std::uint32_t index = 0; index < trace.source(source).signposts.size(); ++index) {
            const Maybe<std::int64_t> device = trace.signpost({source, index}).device;
            if ((!device || selection.scope.keepsDevice(device)) && beginsInKeptTime(selection, {source, index})) {
                signposts.push_back({source, index});
            }
        }
    }
    return signposts;
}

Table signpostTable(const SelectionPtr& selection, std::vector<SignpostRef> signposts)
{
    using enum ColumnType;
    const Trace* run = selection->trace.get();
    TableBuilder table(std::move(signposts), selection);
    table.add("name", "Signpost", Text, "The signpost's name",
        [run](SignpostRef ref) { return toCell(run->source(ref.source).strings[run->signpost(ref).name]); });
    table.add("occurrence", "@", Identifier, "The index among signposts of this name, rank and device, from 0",
        [run](SignpostRef ref) { return std::int64_t{run->signpost(ref).occurrence}; });
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [run](SignpostRef ref) { return toCell(run->source(ref.source).rank); });
    table.add("start_ns", "Start", Timestamp, "The signpost's time, from the trace's start",
        [run](SignpostRef ref) { return toCell(run->aligned(ref.source, run->signpost(ref).begin.time)); });
    table.add("duration_ns", "Duration", Duration, "The length of a range; empty for a point", [run](SignpostRef ref) {
        const Signpost& signpost = run->signpost(ref);
        const bool isKnown = signpost.isRange && signpost.begin.time && signpost.end.time;
        return isKnown ? Cell(*signpost.end.time - *signpost.begin.time) : Cell();
    });
    table.add("launches", "Launches", Count, "The launches issued inside a range", [run](SignpostRef ref) {
        const Signpost& signpost = run->signpost(ref);
        return signpost.isRange ? Cell(std::int64_t{signpost.launchCount()}) : Cell();
    });
    table.add("device", "Device", Identifier, "The device, for a range that belongs to one",
        [run](SignpostRef ref) { return toCell(run->signpost(ref).device); });
    table.add("step", "Step", Identifier, "The step's number, if the signpost is a step",
        [steps = selection->allSteps.get()](SignpostRef ref) {
            const StepMark* mark = steps->markOf(ref);
            return mark != nullptr ? Cell(mark->step) : Cell();
        });
    return table.take();
}

Column kernelTimeOfRanges(const Trace& trace, std::span<const SignpostRef> signposts)
{
    std::vector<Maybe<Picoseconds>> totals(signposts.size());
    std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, std::vector<std::size_t>> rowsOfDevice;
    for (std::size_t row = 0; row < signposts.size(); ++row) {
        if (const Signpost& signpost = trace.signpost(signposts[row]); signpost.isRange) {
            rowsOfDevice[{signposts[row].source, signpost.device}].push_back(row);
        }
    }
    for (const auto& [owner, rows] : rowsOfDevice) {
        const std::vector<LaunchSum> before = sumsBeforeEachLaunch(trace.source(owner.first), owner.second);
        for (const std::size_t row : rows) {
            const Signpost& signpost = trace.signpost(signposts[row]);
            const LaunchSum& first = before[signpost.begin.nextLaunch];
            const LaunchSum& end = before[std::max(signpost.begin.nextLaunch, signpost.end.nextLaunch)];
            const bool isKnown = end.timed > first.timed || (signpost.launchCount() == 0 && !trace.isOrdinal());
            totals[row] = isKnown ? Maybe(end.time - first.time) : std::nullopt;
        }
    }
    TableBuilder table(std::move(totals), nullptr);
    table.add("total_ns", "Kernel time", ColumnType::Duration,
        "The sum of the durations of the launches issued inside a range",
        [](Maybe<Picoseconds> total) { return toCell(total); });
    return table.take().columns.front();
}

} // namespace kernlane
