#include "model/sql/schema.h"

#include "model/reports/contents/trace_tables.h"
#include "model/reports/launches/launch_list.h"
#include "model/reports/report.h"
#include "model/scope/slice_scope.h"
#include "model/table/table_builder.h"
#include "model/trace/arguments.h"

#include <algorithm>

namespace kernlane {
namespace {

constexpr std::string_view sourceIdMeaning = "The file that the row comes from: sources.id";
constexpr std::string_view argumentsMeaning = "Every field of the record in the file, as JSON: args ->> 'name'";

Table sideBySide(Table left, Table right)
{
    std::ranges::move(right.columns, std::back_inserter(left.columns));
    return left;
}

std::vector<std::uint32_t> sourcesInScope(const Selection& selection, Rows rows)
{
    std::vector<std::uint32_t> sources;
    for (std::uint32_t index = 0; rows == Rows::InScope && index < selection.trace->sourceCount(); ++index) {
        if (selection.scope.keepsRank(selection.trace->source(index).rank)) {
            sources.push_back(index);
        }
    }
    return sources;
}

Table sqlSources(const SelectionPtr& selection, Rows rows)
{
    using enum ColumnType;
    const Trace* trace = selection->trace.get();
    const std::vector<std::uint32_t> sources = sourcesInScope(*selection, rows);
    TableBuilder more(sources, selection);
    more.add(
        "id", "", Identifier, "The file's number in the run", [](std::uint32_t index) { return std::int64_t{index}; });
    more.add("world_size", "", Count, "The number of ranks that the file records",
        [trace](std::uint32_t index) { return toCell(trace->source(index).worldSize); });
    more.add("offset_ns", "", Timestamp, "The time of the file's first event, from the trace's start",
        [trace](std::uint32_t index) { return trace->offset(index); });
    return sideBySide(sourceTable(selection->trace, sources), more.take());
}

Table sqlTracks(const SelectionPtr& selection, Rows rows)
{
    using enum ColumnType;
    struct Row {
        std::uint32_t source = 0;
        TrackId track = 0;
        const TrackGroup* group = nullptr;
        std::size_t position = 0;
    };
    const Trace* trace = selection->trace.get();
    std::vector<Row> tracks;
    for (const std::uint32_t source : sourcesInScope(*selection, rows)) {
        const std::size_t first = tracks.size();
        for (TrackId track = 0; track < trace->source(source).tracks.size(); ++track) {
            tracks.push_back({source, track});
        }
        std::size_t position = 0;
        for (const TrackGroup& group : trace->source(source).trackGroups) {
            for (const TrackId track : group.tracks) {
                tracks[first + track] = {source, track, &group, position++};
            }
        }
    }
    TableBuilder table(std::move(tracks), selection);
    table.add("id", "", Identifier, "The track's number in the run",
        [trace](const Row& row) { return trace->trackId(row.source, row.track); });
    table.add("source_id", "", Identifier, sourceIdMeaning, [](const Row& row) { return std::int64_t{row.source}; });
    table.add("name", "", Text, "The thread, stream, unit or counter",
        [trace](const Row& row) { return toCell(trace->source(row.source).tracks[row.track].name); });
    table.add("process", "", Text, "The process or device that the track belongs to",
        [](const Row& row) { return row.group != nullptr ? toCell(row.group->name) : Cell(); });
    table.add("is_device", "", Count, "1 on a device, 0 on the host",
        [](const Row& row) { return std::int64_t{row.group != nullptr && row.group->isDevice ? 1 : 0}; });
    table.add("position", "", Count, "The track's position on the timeline, among the tracks of its file",
        [](const Row& row) { return row.group != nullptr ? toCell(row.position) : Cell(); });
    return table.take();
}

Table sqlEvents(const SelectionPtr& selection, Rows rows)
{
    return sqlEventTable(selection, rows == Rows::InScope ? slicesInScope(selection) : std::vector<SliceRef>());
}

Table sqlLaunches(const SelectionPtr& selection, Rows rows)
{
    using enum ColumnType;
    using Row = SelectedLaunch;
    const Trace* trace = selection->trace.get();
    const auto list = std::make_shared<const LaunchList>(LaunchList{
        selection->trace, selection->allSteps, rows == Rows::InScope ? selection->launches : SelectedLaunches()});
    TableBuilder more(list, list->launches);
    const auto addEvent = [&](std::string_view name, std::string_view description, Maybe<SliceId> Launch::* field) {
        more.add(name, "", Identifier, description, [trace, field](const Row& row) {
            const Maybe<SliceId> slice = trace->field(row.ref, field);
            return slice ? Cell(trace->eventId({row.ref.source, *slice})) : Cell();
        });
    };
    more.add("source_id", "", Identifier, sourceIdMeaning, [](const Row& row) { return std::int64_t{row.ref.source}; });
    addEvent("event_id", "The event that the timeline draws for the launch: events.id", &Launch::slice);
    addEvent("call_event_id", "The host call that issued the launch: events.id", &Launch::callSlice);
    addEvent("op_event_id", "The host op around that call: events.id", &Launch::opSlice);
    more.add("issued_ns", "", Timestamp, "When the host issued the launch, from the trace's start",
        [trace](const Row& row) { return toCell(trace->issueTime(row.ref)); });
    more.add("args", "", Json, argumentsMeaning, [trace, arguments = ArgumentReader(*trace)](const Row& row) {
        return toCell(arguments.of(row.ref.source, trace->launch(row.ref).record).json());
    });
    return sideBySide(launchTable(list), more.take());
}

Table sqlSignposts(const SelectionPtr& selection, Rows rows)
{
    const Trace* trace = selection->trace.get();
    const std::vector<SignpostRef> signposts
        = rows == Rows::InScope ? signpostsInScope(*selection) : std::vector<SignpostRef>();
    TableBuilder more(signposts, selection);
    more.add("source_id", "", ColumnType::Identifier, sourceIdMeaning,
        [](SignpostRef ref) { return std::int64_t{ref.source}; });
    more.add(
        "args", "", ColumnType::Json, argumentsMeaning, [trace, arguments = ArgumentReader(*trace)](SignpostRef ref) {
            return toCell(arguments.of(ref.source, trace->signpost(ref).record).json());
        });
    Table table = sideBySide(signpostTable(selection, signposts), more.take());
    table.columns.push_back(kernelTimeOfRanges(*trace, signposts));
    return table;
}

Table sqlCounters(const SelectionPtr& selection, Rows rows)
{
    struct Row {
        Maybe<std::int64_t> track;
        Picoseconds time;
        double value = 0;
    };
    const Trace& trace = *selection->trace;
    std::vector<Row> samples;
    for (const std::uint32_t source : sourcesInScope(*selection, rows)) {
        const SliceScope scope(*selection);
        for (TrackId track = 0; track < trace.source(source).tracks.size(); ++track) {
            for (const CounterSample& sample : trace.source(source).tracks[track].samples) {
                if (const Picoseconds time = sample.time + trace.offset(source); scope.touches(source, {time, time})) {
                    samples.push_back({trace.trackId(source, track), time, sample.value});
                }
            }
        }
    }
    TableBuilder table(std::move(samples), selection);
    table.add("track_id", "", ColumnType::Identifier, "The counter: tracks.id", &Row::track);
    table.add("time_ns", "", ColumnType::Timestamp, "The time of the sample, from the trace's start", &Row::time);
    table.add("value", "", ColumnType::Number, "The counter's value until the next sample",
        [](const Row& row) { return row.value; });
    return table.take();
}

Table sqlFlows(const SelectionPtr& selection, Rows rows)
{
    using Row = std::pair<Maybe<std::int64_t>, Maybe<std::int64_t>>;
    const Trace& trace = *selection->trace;
    std::vector<Row> flows;
    for (const std::uint32_t source : sourcesInScope(*selection, rows)) {
        const SliceScope scope(*selection);
        for (const Flow flow : trace.source(source).flows) {
            if (scope.keeps(SliceRef{source, flow.from}) && scope.keeps(SliceRef{source, flow.to})) {
                flows.emplace_back(trace.eventId({source, flow.from}), trace.eventId({source, flow.to}));
            }
        }
    }
    TableBuilder table(std::move(flows), selection);
    table.add("from_event_id", "", ColumnType::Identifier, "Where the arrow starts: events.id", &Row::first);
    table.add("to_event_id", "", ColumnType::Identifier, "Where the arrow ends: events.id", &Row::second);
    return table.take();
}

} // namespace

Table sqlEventTable(const SelectionPtr& selection, std::vector<SliceRef> slices)
{
    using enum ColumnType;
    const Trace* trace = selection->trace.get();
    TableBuilder table(std::move(slices), selection);
    const auto addText = [&](std::string_view name, std::string_view description, StringId Slice::* field) {
        table.add(name, "", Text, description, [trace, field](SliceRef ref) {
            return toCell(trace->source(ref.source).strings[trace->slice(ref).*field]);
        });
    };
    table.add(
        "id", "", Identifier, "The event's number in the run", [trace](SliceRef ref) { return trace->eventId(ref); });
    table.add("source_id", "", Identifier, sourceIdMeaning, [](SliceRef ref) { return std::int64_t{ref.source}; });
    table.add("track_id", "", Identifier, "The event's track: tracks.id",
        [trace](SliceRef ref) { return trace->trackId(ref.source, trace->slice(ref).track); });
    addText("name", "The event's name", &Slice::name);
    addText("category", "The event's category, such as cpu_op or kernel", &Slice::category);
    table.add("start_ns", "", Timestamp, "The event's start, from the trace's start", [trace](SliceRef ref) {
        const bool isKnown = trace->slice(ref).isPlaced() && !trace->source(ref.source).isOrdinal;
        return isKnown ? Cell(trace->timeOf(ref).begin) : Cell();
    });
    table.add("duration_ns", "", Duration, "The event's duration, if the file measures one",
        [trace](SliceRef ref) { return trace->slice(ref).isTimed() ? Cell(trace->slice(ref).duration) : Cell(); });
    table.add("form", "", Text, "complete, instant, unfinished or untimed",
        [trace](SliceRef ref) { return sliceFormNames.at(static_cast<std::size_t>(trace->slice(ref).form)); });
    addSliceColumns(table, *trace);
    table.add("args", "", Json, argumentsMeaning,
        [arguments = ArgumentReader(*trace)](SliceRef ref) { return toCell(arguments.of(ref).json()); });
    return table.take();
}

std::vector<DataTable> dataTables()
{
    std::vector<DataTable> tables{
        {"launches", "Executions on a device, in issue order", sqlLaunches},
        {"events", "Everything that the timeline draws, on hosts and devices", sqlEvents},
        {"signposts", "Named points and ranges, steps included", sqlSignposts},
        {"tracks", "Threads, streams, units and counters", sqlTracks},
        {"sources", "The files of the run", sqlSources},
        {"counters", "The samples of counter tracks", sqlCounters},
        {"flows", "The arrows that the files draw between events", sqlFlows},
    };
    for (const Report& report : reports()) {
        std::ranges::copy(report.dataTables, std::back_inserter(tables));
    }
    return tables;
}

std::vector<SqlTable> sqlTables(const SelectionPtr& selection)
{
    std::vector<SqlTable> tables;
    for (const DataTable& table : dataTables()) {
        tables.push_back({table.name, table.description, table.make(selection, Rows::None),
            [selection, make = table.make] { return make(selection, Rows::InScope); }});
    }
    return tables;
}

std::optional<SliceRef> eventWithId(const Trace& trace, std::int64_t id)
{
    for (std::uint32_t source = 0; source < trace.sourceCount() && id >= 0; ++source) {
        const std::int64_t count = std::ssize(trace.source(source).slices);
        if (id < count) {
            return SliceRef{source, static_cast<SliceId>(id)};
        }
        id -= count;
    }
    return std::nullopt;
}

} // namespace kernlane
