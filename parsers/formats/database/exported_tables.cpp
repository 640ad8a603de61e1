#include "parsers/formats/database/tables.h"

#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/export/source_state.h"
#include "model/sql/schema.h"
#include "model/trace/device_launches.h"
#include "model/trace/lanes.h"
#include "model/vendors/tenstorrent/tenstorrent_data.h"
#include "model/vendors/tpu/tpu_data.h"
#include "parsers/text/json_repair.h"

#include <algorithm>

namespace kernlane::database {
namespace {

/// A Source that is being rebuilt from the tables.
struct Restored {
    Source source;
    /// The Source's time 0 on the tables' clock.
    Picoseconds offset{};
    std::int64_t firstTrackId = 0;
    /// Sorted, and parallel to the slices.
    std::vector<std::int64_t> eventIds;
    std::string state;

    StringId text(RowCursor& row, std::string_view column) { return source.strings.intern(row.text(column)); }

    [[nodiscard]] Maybe<Picoseconds> moment(RowCursor& row, std::string_view column) const
    {
        const Maybe<Picoseconds> time = row.time(column);
        return time ? *time - offset : time;
    }

    Maybe<RecordId> record(RowCursor& row)
    {
        const std::string_view arguments = row.text("args");
        return arguments.empty() ? Maybe<RecordId>() : source.records.add(validJsonRecord(arguments));
    }

    /// Unknown also for an event that the export's scope left out.
    [[nodiscard]] Maybe<SliceId> slice(Maybe<std::int64_t> eventId) const
    {
        const auto found = std::ranges::lower_bound(eventIds, eventId.valueOr(-1));
        return found != eventIds.end() && eventId == *found ? static_cast<SliceId>(found - eventIds.begin())
                                                            : Maybe<SliceId>();
    }

    [[nodiscard]] Maybe<TrackId> track(Maybe<std::int64_t> trackId) const
    {
        const auto index = static_cast<std::uint64_t>(trackId.valueOr(-1)) - static_cast<std::uint64_t>(firstTrackId);
        return index < source.tracks.size() ? static_cast<TrackId>(index) : Maybe<TrackId>();
    }
};

Maybe<Picoseconds> durationIn(RowCursor& row)
{
    const Maybe<Picoseconds> duration = row.time("duration_ns");
    if (duration.valueOr({}) < Picoseconds::zero()) {
        row.refuse("duration_ns");
    }
    return duration;
}

void drawUnfinishedToTheEnd(Source& source)
{
    for (Slice& slice : source.slices) {
        if (slice.form == SliceForm::Unfinished) {
            slice.duration = std::max(source.span.valueOr({}), slice.start) - slice.start;
        }
    }
}

class ExportReader {
public:
    explicit ExportReader(Tables& tables)
        : m_tables(tables)
    {
    }

    /// A JSON export has its tables in this order.
    std::vector<Source> read(std::string_view format, unsigned threads)
    {
        readSources();
        readTracks();
        forEachRow("events", addEvent);
        readCounters();
        forEachRow("kernlane_state", [](RowCursor& row, Restored& part) {
            restoreHeader(part.source, row.text("header"));
            part.state = row.text("state");
        });
        forEachRow("launches", addLaunch);
        forEachRow("signposts", addSignpost);
        readFlows();
        RowCursor opTests(m_tables, "op_tests");
        for (auto& [id, part] : m_parts) {
            restoreState(part.source, part.state);
            if (part.source.isTestReport) {
                fillOpTests(opTests, part.source.attachments.edit<OpTests>());
            }
        }
        RowCursor lloEvents(m_tables, "llo_events");
        std::vector<Source> sources;
        for (auto& [id, part] : m_parts) {
            Source& source = part.source;
            source.format = format;
            if (source.attachments.has<LloEvents>()) {
                fillLloEvents(lloEvents, part);
            }
            drawUnfinishedToTheEnd(source);
            source.records.seal();
            arrangeLanes(source, threads);
            numberSignposts(source);
            placeDeviceSignposts(source);
            sources.push_back(std::move(source));
        }
        return sources;
    }

private:
    template <class Add>
    void forEachRow(std::string_view table, Add add)
    {
        for (RowCursor row(m_tables, table); row.next();) {
            const auto part = m_parts.find(row.number("source_id"));
            if (part == m_parts.end()) {
                row.refuse("source_id");
            }
            add(row, part->second);
        }
    }

    void readSources()
    {
        std::optional<std::string> sharedFolder;
        for (RowCursor row(m_tables, "sources"); row.next();) {
            Restored& part = m_parts[row.number("id")];
            part.source = {.name = std::string(row.text("source")),
                .rank = row.number("rank"),
                .worldSize = row.number("world_size"),
                .deviceModel = std::string(row.text("device_model"))};
            if (const Maybe<std::int64_t> origin = row.number("origin_ns")) {
                part.source.origin = Nanoseconds(*origin);
            }
            part.offset = row.time("offset_ns").valueOr({});
            const std::string& name = part.source.name;
            const std::string before = sharedFolder.value_or(name);
            sharedFolder = folderOf({name.begin(), std::ranges::mismatch(name, before).in1});
        }
        if (!sharedFolder) {
            throw std::invalid_argument("its table of sources is empty");
        }
        for (auto& [id, part] : m_parts) {
            part.source.name.erase(0, sharedFolder->size());
        }
    }

    void readTracks()
    {
        using Listing = std::tuple<std::int64_t, std::string, bool, TrackId>;
        std::map<Restored*, std::vector<Listing>> listings;
        forEachRow("tracks", [&](RowCursor& row, Restored& part) {
            std::vector<Track>& tracks = part.source.tracks;
            if (tracks.size() == mostTracks) {
                row.refuse("id");
            }
            part.firstTrackId = tracks.empty() ? row.number("id").valueOr(0) : part.firstTrackId;
            if (const Maybe<std::int64_t> position = row.number("position")) {
                const bool isDevice = row.number("is_device") == 1;
                listings[&part].emplace_back(*position, row.text("process"), isDevice, tracks.size());
            }
            tracks.push_back({.name = std::string(row.text("name"))});
        });
        for (auto& [part, tracks] : listings) {
            std::ranges::sort(tracks);
            std::vector<TrackGroup>& groups = part->source.trackGroups;
            for (const auto& [position, process, isDevice, track] : tracks) {
                if (groups.empty() || groups.back().name != process) {
                    groups.push_back({process, isDevice});
                }
                groups.back().tracks.push_back(track);
            }
        }
    }

    static void addEvent(RowCursor& row, Restored& part)
    {
        const Maybe<TrackId> track = part.track(row.number("track_id"));
        const auto form
            = static_cast<SliceForm>(std::ranges::find(sliceFormNames, row.text("form")) - sliceFormNames.begin());
        if (!track || form > SliceForm::UnknownDuration) {
            row.refuse(track ? "form" : "track_id");
        }
        const Maybe<Picoseconds> start = part.moment(row, "start_ns");
        Slice slice{start.valueOr({}), durationIn(row).valueOr({}), part.text(row, "name"), part.text(row, "category"),
            part.record(row)};
        slice.track = *track % mostTracks;
        slice.form = form;
        if (!start) {
            slice.form = form == SliceForm::Complete ? SliceForm::Unplaced : SliceForm::UnplacedAndUntimed;
        }
        part.source.slices.add(slice);
        part.eventIds.push_back(row.number("id").valueOr(0));
    }

    static void addLaunch(RowCursor& row, Restored& part)
    {
        const auto* const kind = std::ranges::find(launchKinds, row.text("kind"), kindName);
        if (kind == launchKinds.end()) {
            row.refuse("kind");
        }
        const Maybe<std::int64_t> line = row.number("line");
        Launch launch{.start = part.moment(row, "start_ns"),
            .duration = durationIn(row),
            .issued = part.moment(row, "issued_ns"),
            .device = row.number("device"),
            .stream = row.number("stream"),
            .step = row.number("step"),
            .kernel = part.text(row, "kernel"),
            .shape = part.text(row, "shape"),
            .dtype = part.text(row, "dtype"),
            .op = part.text(row, "op"),
            .grid = part.text(row, "grid"),
            .block = part.text(row, "block"),
            .hash = part.text(row, "hash"),
            .slice = part.slice(row.number("event_id")),
            .callSlice = part.slice(row.number("call_event_id")),
            .opSlice = part.slice(row.number("op_event_id")),
            .record = part.record(row),
            .line = line ? static_cast<std::uint32_t>(*line) : Maybe<std::uint32_t>(),
            .kind = *kind};
        std::vector<NamedValue> values;
        std::vector<std::string> texts;
        texts.reserve(part.source.launchColumns.size());
        for (const ColumnKey& column : part.source.launchColumns) {
            // A cell's text lasts only until the next cell is read.
            const std::string& text = texts.emplace_back(row.text(column.name));
            const bool isReal = column.type == ValueType::Real && !text.empty();
            values.push_back(isReal ? NamedValue{column.name, row.real(column.name)} : column.parse(text));
        }
        launch.values = internValues(part.source.strings, values);
        part.source.launches.add(launch);
    }

    static void addSignpost(RowCursor& row, Restored& part)
    {
        const Maybe<Picoseconds> start = part.moment(row, "start_ns");
        const Maybe<Picoseconds> duration = row.time("duration_ns");
        part.source.signposts.push_back({.name = part.text(row, "name"),
            .begin = {.time = start},
            .end = {.time = start && duration ? *start + *duration : Maybe<Picoseconds>()},
            .step = row.number("step"),
            .device = row.number("device"),
            .record = part.record(row)});
        if (const Signpost& added = part.source.signposts.back(); added.device && added.end.time < added.begin.time) {
            row.refuse("duration_ns");
        }
    }

    void readCounters()
    {
        auto part = m_parts.begin();
        for (RowCursor row(m_tables, "counters"); row.next();) {
            const Maybe<std::int64_t> id = row.number("track_id");
            part = std::find_if(part, m_parts.end(), [id](const auto& each) { return each.second.track(id); });
            if (part == m_parts.end()) {
                row.refuse("track_id");
            }
            Restored& owner = part->second;
            owner.source.tracks[*owner.track(id)].samples.push_back(
                {owner.moment(row, "time_ns").valueOr({}), row.real("value")});
        }
    }

    void readFlows()
    {
        auto part = m_parts.begin();
        for (RowCursor row(m_tables, "flows"); row.next();) {
            const Maybe<std::int64_t> from = row.number("from_event_id");
            part = std::find_if(part, m_parts.end(), [from](const auto& each) { return each.second.slice(from); });
            const Maybe<SliceId> to
                = part != m_parts.end() ? part->second.slice(row.number("to_event_id")) : std::nullopt;
            if (!to) {
                row.refuse("to_event_id");
            }
            part->second.source.flows.push_back({*part->second.slice(from), *to});
        }
    }

    static void fillOpTests(RowCursor& row, OpTests& out)
    {
        const auto text = [&](std::string_view column) { return std::string(row.text(column)); };
        const auto list = [&](std::string_view column) {
            std::string json = text(column);
            if (!json.empty() && !isValidJson(json)) {
                row.refuse(column);
            }
            return json;
        };
        for (OpTest& test : out.tests) {
            if (!row.next()) {
                row.refuse("op_name");
            }
            test = {text("test_case_name"), text("full_test_name"), text("model_name"), text("op_kind"),
                text("framework_op_name"), text("test_start_ts"), text("test_end_ts"), row.number("success") == 1,
                row.number("skipped") == 1, text("message"), list("inputs"), list("outputs"), text("output_shape"),
                row.number("github_job_id")};
        }
    }

    static void fillLloEvents(RowCursor& row, Restored& part)
    {
        for (LloEvent& event : part.source.attachments.edit<LloEvents>().events) {
            if (!row.next()) {
                row.refuse("event_name");
            }
            event = {event.slice, event.line, event.launch, part.text(row, "details"), part.text(row, "source_info"),
                part.text(row, "llo_scopes"), part.text(row, "pallas_primitive"), part.text(row, "source_call_stack"),
                Picoseconds(row.number("offset_ps").valueOr(0)), row.number("bundle_number"),
                row.number("instruction_ordinal"), row.number("unit_id")};
        }
    }

    Tables& m_tables;
    std::map<Maybe<std::int64_t>, Restored> m_parts;
};

} // namespace

std::vector<Source> readExportedTables(Tables& tables, std::string_view format, unsigned threads)
{
    return ExportReader(tables).read(format, threads);
}

} // namespace kernlane::database
