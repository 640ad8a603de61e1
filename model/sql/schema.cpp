#include "model/sql/schema.h"

#include "model/reports/contents/trace_tables.h"
#include "model/reports/launches/launch_list.h"
#include "model/scope/slice_scope.h"
#include "model/table/table_builder.h"
#include "model/trace/arguments.h"
#include "model/vendors/tenstorrent/op_tables.h"
#include "model/vendors/tpu/llo_tables.h"

#include <algorithm>

namespace kernlane {
namespace {

enum class Rows : std::uint8_t { None, InScope };

/// Numbers the events or tracks of all Sources in one row, whatever the scope.
class RunWideIds {
public:
    template <class Items>
    RunWideIds(const Trace& trace, Items Source::* items)
    {
        for (const Source& source : trace.sources()) {
            m_first.push_back(m_first.back() + std::ssize(source.*items));
        }
    }
    Cell operator()(std::uint32_t source, Maybe<std::uint32_t> index) const
    {
        return index ? Cell(m_first[source] + *index) : Cell();
    }

private:
    std::vector<std::int64_t> m_first{0};
};

constexpr std::string_view sourceIdMeaning = "Its file: sources.id";
constexpr std::string_view argumentsMeaning = "Every field of its record, as JSON: args ->> 'name'";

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
    more.add("offset_ns", "", Timestamp, "Its first event, from the trace's start",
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
        std::size_t place = 0;
    };
    const Trace* trace = selection->trace.get();
    std::vector<Row> tracks;
    for (const std::uint32_t source : sourcesInScope(*selection, rows)) {
        const std::size_t first = tracks.size();
        for (TrackId track = 0; track < trace->source(source).tracks.size(); ++track) {
            tracks.push_back({source, track});
        }
        std::size_t place = 0;
        for (const TrackGroup& group : trace->source(source).trackGroups) {
            for (const TrackId track : group.tracks) {
                tracks[first + track] = {source, track, &group, place++};
            }
        }
    }
    TableBuilder table(std::move(tracks), selection);
    table.add("id", "", Identifier, "The track's number in the run",
        [idOf = RunWideIds(*trace, &Source::tracks)](const Row& row) { return idOf(row.source, row.track); });
    table.add("source_id", "", Identifier, sourceIdMeaning, [](const Row& row) { return std::int64_t{row.source}; });
    table.add("name", "", Text, "The thread, stream, unit or counter",
        [trace](const Row& row) { return toCell(trace->source(row.source).tracks[row.track].name); });
    table.add("process", "", Text, "The process or device that it belongs to",
        [](const Row& row) { return row.group != nullptr ? toCell(row.group->name) : Cell(); });
    table.add("is_device", "", Count, "1 on a device, 0 on the host",
        [](const Row& row) { return std::int64_t{row.group != nullptr && row.group->isDevice ? 1 : 0}; });
    table.add("position", "", Count, "Its place among its file's tracks on the timeline",
        [](const Row& row) { return row.group != nullptr ? toCell(row.place) : Cell(); });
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
    const auto list = std::make_shared<const LaunchList>(
        LaunchList{selection->trace, rows == Rows::InScope ? selection->launches : SelectedLaunches()});
    TableBuilder more(list, list->launches);
    const auto addEvent = [&](std::string_view name, std::string_view description, Maybe<SliceId> Launch::* field) {
        more.add(name, "", Identifier, description,
            [trace, field, idOf = RunWideIds(*trace, &Source::slices)](
                const Row& row) { return idOf(row.ref.source, trace->launch(row.ref).*field); });
    };
    more.add("source_id", "", Identifier, sourceIdMeaning, [](const Row& row) { return std::int64_t{row.ref.source}; });
    addEvent("event_id", "What the timeline draws for it: events.id", &Launch::slice);
    addEvent("call_event_id", "The host call that issued it: events.id", &Launch::callSlice);
    addEvent("op_event_id", "The host op around that call: events.id", &Launch::opSlice);
    more.add("issued_ns", "", Timestamp, "When the host issued it, from the trace's start",
        [trace](const Row& row) { return toCell(trace->issueTime(row.ref)); });
    more.add("args", "", Json, argumentsMeaning,
        [trace, arguments = std::make_shared<ArgumentReader>(*trace)](
            const Row& row) { return toCell(arguments->of(row.ref.source, trace->launch(row.ref).record)); });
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
    more.add("args", "", ColumnType::Json, argumentsMeaning,
        [trace, arguments = std::make_shared<ArgumentReader>(*trace)](
            SignpostRef ref) { return toCell(arguments->of(ref.source, trace->signpost(ref).record)); });
    return sideBySide(signpostTable(selection->trace, signposts), more.take());
}

Table sqlOpTests(const SelectionPtr& selection, Rows rows)
{
    const bool hasRows = rows == Rows::InScope && selection->trace->hasOpTests();
    Table table
        = opTestTable(hasRows ? opResults(*selection, nullptr, OpFilter::All) : std::make_shared<const OpResults>());
    for (Column& column : table.columns) {
        // SQL takes the text "true" for false.
        if (column.name == "success" || column.name == "skipped") {
            column.type = ColumnType::Count;
            column.description = "1 or 0, as the record says";
            column.cell
                = [flag = column.cell](std::size_t row) { return std::int64_t{flag(row) == Cell("true") ? 1 : 0}; };
        }
    }
    return table;
}

Table sqlLloEvents(const SelectionPtr& selection, Rows rows)
{
    return lloEventTable(selection->trace, rows == Rows::InScope ? lloEventsInScope(selection) : std::vector<LloRef>());
}

Table sqlCounters(const SelectionPtr& selection, Rows rows)
{
    struct Row {
        std::uint32_t source = 0;
        TrackId track = 0;
        CounterSample sample;
    };
    const Trace& trace = *selection->trace;
    std::vector<Row> samples;
    for (const std::uint32_t source : sourcesInScope(*selection, rows)) {
        const SliceScope scope(*selection);
        for (TrackId track = 0; track < trace.source(source).tracks.size(); ++track) {
            for (const CounterSample& sample : trace.source(source).tracks[track].samples) {
                if (const Picoseconds time = sample.time + trace.offset(source); scope.touches(source, {time, time})) {
                    samples.push_back({source, track, {time, sample.value}});
                }
            }
        }
    }
    TableBuilder table(std::move(samples), selection);
    table.add("track_id", "", ColumnType::Identifier, "The counter: tracks.id",
        [idOf = RunWideIds(trace, &Source::tracks)](const Row& row) { return idOf(row.source, row.track); });
    table.add(
        "time_ns", "", ColumnType::Timestamp, "From the trace's start", [](const Row& row) { return row.sample.time; });
    table.add(
        "value", "", ColumnType::Number, "The value from then on", [](const Row& row) { return row.sample.value; });
    return table.take();
}

Table sqlFlows(const SelectionPtr& selection, Rows rows)
{
    using Row = std::pair<std::uint32_t, Flow>;
    std::vector<Row> flows;
    for (const std::uint32_t source : sourcesInScope(*selection, rows)) {
        const SliceScope scope(*selection);
        for (const Flow flow : selection->trace->source(source).flows) {
            if (scope.keeps(SliceRef{source, flow.from}) && scope.keeps(SliceRef{source, flow.to})) {
                flows.emplace_back(source, flow);
            }
        }
    }
    const RunWideIds idOf(*selection->trace, &Source::slices);
    TableBuilder table(std::move(flows), selection);
    table.add("from_event_id", "", ColumnType::Identifier, "Where the arrow starts: events.id",
        [idOf](const Row& row) { return idOf(row.first, row.second.from); });
    table.add("to_event_id", "", ColumnType::Identifier, "Where it ends: events.id",
        [idOf](const Row& row) { return idOf(row.first, row.second.to); });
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
    table.add("id", "", Identifier, "The event's number in the run",
        [idOf = RunWideIds(*trace, &Source::slices)](SliceRef ref) { return idOf(ref.source, ref.slice); });
    table.add("source_id", "", Identifier, sourceIdMeaning, [](SliceRef ref) { return std::int64_t{ref.source}; });
    table.add("track_id", "", Identifier, "Its track: tracks.id",
        [trace, idOf = RunWideIds(*trace, &Source::tracks)](
            SliceRef ref) { return idOf(ref.source, TrackId{trace->slice(ref).track}); });
    addText("name", "The event's name", &Slice::name);
    addText("category", "Its category, such as cpu_op or kernel", &Slice::category);
    table.add("start_ns", "", Timestamp, "Its start, from the trace's start", [trace](SliceRef ref) {
        const bool isKnown = trace->slice(ref).isPlaced() && !trace->source(ref.source).isOrdinal;
        return isKnown ? Cell(trace->timeOf(ref).begin) : Cell();
    });
    table.add("duration_ns", "", Duration, "Its duration, if the file measures one",
        [trace](SliceRef ref) { return trace->slice(ref).isTimed() ? Cell(trace->slice(ref).duration) : Cell(); });
    table.add("form", "", Text, "complete, instant, unfinished or untimed",
        [trace](SliceRef ref) { return sliceFormNames.at(static_cast<std::size_t>(trace->slice(ref).form)); });
    table.add("args", "", Json, argumentsMeaning,
        [arguments = std::make_shared<ArgumentReader>(*trace)](SliceRef ref) { return toCell(arguments->of(ref)); });
    return table.take();
}

std::vector<SqlTable> sqlTables(const SelectionPtr& selection)
{
    const auto table
        = [&](std::string_view name, std::string_view description, Table (*make)(const SelectionPtr&, Rows)) {
              return SqlTable{name, description, make(selection, Rows::None),
                  [selection, make] { return make(selection, Rows::InScope); }};
          };
    return {
        table("launches", "Executions on a device, in issue order", sqlLaunches),
        table("events", "All that the timeline draws, on hosts and devices", sqlEvents),
        table("signposts", "Named points and ranges, steps included", sqlSignposts),
        table("tracks", "Threads, streams, units and counters", sqlTracks),
        table("sources", "The files of the run", sqlSources),
        table("counters", "The samples of counter tracks", sqlCounters),
        table("flows", "The arrows that the files draw between events", sqlFlows),
        table("op_tests", "The tests of op-by-op reports", sqlOpTests),
        table("llo_events", "Low-level TPU instructions, and notes on them", sqlLloEvents),
    };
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
