#include "parsers/formats/rocprof/rocprof_reader.h"

#include "model/base/json_view.h"
#include "model/base/text.h"
#include "parsers/formats/rocprof/events.h"
#include "parsers/formats/rocprof/other_files.h"
#include "parsers/sqlite/database_file.h"
#include "parsers/text/json_repair.h"

#include <algorithm>

namespace kernlane::rocprof {
namespace {

constexpr std::string_view dispatchTable = "rocpd_kernel_dispatch";
constexpr NoticeKind otherSample{Severity::Note, "samples of counters, not drawn"};

struct Symbol {
    StringId name{};
    Maybe<std::int64_t> vgprs;
};

struct EventRow {
    Maybe<std::int64_t> category;
    /// The id that links a launch to its call. The column `correlation_id` is an id that the profiled program sets.
    Maybe<std::int64_t> stack;
    /// A marker's text.
    std::string message;
};

/// Where an event ran, from the event's own row or from the row of `rocpd_track` that it refers to.
struct RowLocation {
    Maybe<std::int64_t> pid;
    Maybe<std::int64_t> thread;
    Maybe<std::int64_t> agent;
    Maybe<std::int64_t> queue;
    Maybe<std::int64_t> stream;
};

/// Ids are unique only within one recording, and a merged database has several recordings.
struct Recording {
    Lookup<std::string> strings;
    Lookup<std::string> categories;
    Lookup<Symbol> symbols;
    Lookup<Agent> agents;
    Lookup<EventRow> events;
    Lookup<RowLocation> tracks;
    Lookup<Maybe<std::int64_t>> times;
    std::map<Maybe<std::int64_t>, StringId> processes;
};

struct RocpdColumns {
    const TableScan& table;
    TableScan::Column id = table.column("id");
    TableScan::Column guid = table.column("guid");
    TableScan::Column pid = table.column("pid");
    TableScan::Column thread = table.column("tid");
    TableScan::Column agent = table.column("agent_id");
    TableScan::Column queue = table.column("queue_id");
    TableScan::Column stream = table.column("stream_id");
    TableScan::Column track = table.column("track_id");
    TableScan::Column event = table.column("event_id");
    TableScan::Column name = table.column("name_id");
    TableScan::Column start = table.column({"start", "timestamp"});
    TableScan::Column end = table.column({"end", "timestamp"});
    /// The later schema keeps times in a table of their own.
    TableScan::Column startId = table.column({"start_id", "timestamp_id"});
    TableScan::Column endId = table.column({"end_id", "timestamp_id"});
};

std::string messageIn(std::string_view extdata)
{
    return contains(extdata, "\"message\"") ? JsonView(validJsonRecord(extdata))["message"].text() : "";
}

class RocpdTables {
public:
    explicit RocpdTables(DatabaseFile& file)
        : m_file(file)
    {
    }

    std::vector<Source> read(const ReadOptions& options)
    {
        m_events.needs = options.needs;
        // Each recording's tables end in its own suffix. The plain names are views over them, which may be missing.
        for (const std::string& table : m_file.tables()) {
            if (table.starts_with(dispatchTable)) {
                m_suffix = table.substr(dispatchTable.size());
                readNames();
                readLinks();
                readDispatches();
                readCopies();
                readHostRows("rocpd_region");
                readHostRows("rocpd_sample");
            }
        }
        const auto isUnread = [](const std::string& table) {
            return table.starts_with("rocpd_memory_allocate") || table.starts_with("rocpd_pmc_event");
        };
        noteUnreadTables(m_file, isUnread, m_events.set.diagnostics);
        return m_events.assemble(formatNames::rocpd, options);
    }

private:
    TableScan scan(std::string_view table, std::initializer_list<std::string_view> columns = {})
    {
        return {m_file, std::string(table) + m_suffix, columns};
    }

    /// Calls `visit` for each row, with the row's recording and the columns that most tables have.
    template <class Visit>
    void forEachRow(TableScan& table, const Visit& visit)
    {
        const RocpdColumns columns{table};
        table.hide({"id", "guid", "nid", "pid", "start", "end", "timestamp", "start_id", "end_id", "timestamp_id",
            "track_id", "event_id", "name_id", "region_name_id"});
        auto recording = m_recordings.end();
        while (table.next()) {
            if (const std::string_view guid = table.text(columns.guid);
                recording == m_recordings.end() || recording->first != guid) {
                recording = m_recordings.try_emplace(std::string(guid)).first;
            }
            visit(recording->second, columns);
        }
    }

    void readNames()
    {
        TableScan strings = scan("rocpd_string");
        forEachRow(strings, [&, text = strings.require({"string"})](Recording& run, const RocpdColumns& columns) {
            run.strings.add(strings.number(columns.id)) = strings.text(text);
        });
        TableScan categories = scan("rocpd_info_category");
        forEachRow(categories, [&](Recording& run, const RocpdColumns& columns) {
            run.categories.add(categories.number(columns.id)) = categories.text(categories.column("name"));
        });
        TableScan symbols
            = scan("rocpd_info_kernel_symbol", {"id", "guid", "display_name", "kernel_name", "arch_vgpr_count"});
        forEachRow(symbols, [&](Recording& run, const RocpdColumns& columns) {
            const auto display = symbols.column("display_name");
            const std::string_view name
                = symbols.text(symbols.text(display).empty() ? symbols.column("kernel_name") : display);
            run.symbols.add(symbols.number(columns.id))
                = {m_events.set.strings.intern(name), symbols.number(symbols.column("arch_vgpr_count"))};
        });
        TableScan agents = scan("rocpd_info_agent", {"id", "guid", "type", "absolute_index", "product_name"});
        forEachRow(agents, [&](Recording& run, const RocpdColumns& columns) {
            const Maybe<std::int64_t> number = agents.number(agents.column({"absolute_index", "id"}));
            run.agents.add(agents.number(columns.id)) = {number, agents.text(agents.column("type")) == "GPU"};
            m_events.deviceModels[number] = agents.text(agents.column("product_name"));
        });
    }

    void readLinks()
    {
        TableScan events = scan("rocpd_event", {"id", "guid", "category_id", "stack_id", "extdata"});
        forEachRow(events,
            [&, category = events.column("category_id"), stack = events.column("stack_id"),
                extdata = events.column("extdata")](Recording& run, const RocpdColumns& columns) {
                run.events.add(events.number(columns.id))
                    = {events.number(category), unlessZero(events.number(stack)), messageIn(events.text(extdata))};
            });
        TableScan tracks = scan("rocpd_track");
        forEachRow(tracks, [&](Recording& run, const RocpdColumns& columns) {
            run.tracks.add(tracks.number(columns.id)) = locationOf(tracks, run, columns);
        });
        TableScan times = scan("rocpd_timestamp", {"id", "guid", "value"});
        forEachRow(times, [&, value = times.require({"value"})](Recording& run, const RocpdColumns& columns) {
            run.times.add(times.number(columns.id)) = times.number(value);
        });
    }

    static RowLocation locationOf(TableScan& table, const Recording& run, const RocpdColumns& columns)
    {
        if (columns.track) {
            return run.tracks[table.number(columns.track)];
        }
        return {table.number(columns.pid), table.number(columns.thread), table.number(columns.agent),
            table.number(columns.queue), table.number(columns.stream)};
    }

    StringId processOf(Recording& run, Maybe<std::int64_t> pid)
    {
        const auto [entry, isNew] = run.processes.try_emplace(pid);
        if (isNew) {
            entry->second = m_events.addProcess(pid);
        }
        return entry->second;
    }

    GpuRow rowOf(TableScan& table, Recording& run, const RocpdColumns& columns, std::string_view moreMembers = {})
    {
        const std::string_view record = table.json(moreMembers);
        return {.process = processOf(run, locationOf(table, run, columns).pid),
            .startNs = columns.start ? table.number(columns.start) : run.times[table.number(columns.startId)],
            .endNs = columns.end ? table.number(columns.end) : run.times[table.number(columns.endId)],
            .correlation = run.events[table.number(columns.event)].stack,
            .record = record.empty() ? Maybe<RecordId>() : m_events.set.records.add(record),
            .position = table.position()};
    }

    void addLaunch(GpuRow row, StringId name, DeviceEvent launch, const RowLocation& location)
    {
        row.name = name;
        launch.stream = location.stream;
        addToStreamOrQueue(m_events, row, launch, location.queue);
    }

    void readDispatches()
    {
        TableScan table = scan(dispatchTable);
        const auto sizesIn = [&](const std::string& prefix) {
            return [&, x = table.column(prefix + "x"), y = table.column(prefix + "y"), z = table.column(prefix + "z")] {
                return std::array{table.number(x), table.number(y), table.number(z)};
            };
        };
        const auto grid = sizesIn("grid_size_");
        const auto workgroup = sizesIn("workgroup_size_");
        const auto kernel = table.require({"kernel_id"});
        const auto sharedMemory = table.column("group_segment_size");
        forEachRow(table, [&](Recording& run, const RocpdColumns& columns) {
            const RowLocation location = locationOf(table, run, columns);
            const Symbol& symbol = run.symbols[table.number(kernel)];
            DeviceEvent launch{.device = run.agents[location.agent].number,
                .values = m_events.values(
                    {vgprsColumn.with(symbol.vgprs), sharedMemoryColumn.with(table.number(sharedMemory))})};
            setSizes(launch, grid(), workgroup(), m_events.set.strings);
            addLaunch(rowOf(table, run, columns), symbol.name, launch, location);
        });
    }

    void readCopies()
    {
        TableScan table = scan("rocpd_memory_copy");
        const auto source = table.column("src_agent_id");
        const auto destination = table.column("dst_agent_id");
        const auto size = table.column("size");
        forEachRow(table, [&](Recording& run, const RocpdColumns& columns) {
            const Agent& from = run.agents[table.number(source)];
            const Agent& to = run.agents[table.number(destination)];
            addLaunch(rowOf(table, run, columns), m_events.set.strings.intern(run.strings[table.number(columns.name)]),
                {.role = Role::MemoryOp,
                    .device = deviceOfCopy(from, to),
                    .values = m_events.values({bytesColumn.with(table.number(size))})},
                locationOf(table, run, columns));
        });
    }

    void readHostRows(std::string_view tableName)
    {
        TableScan table = scan(tableName);
        const bool hasCategories = m_file.has("rocpd_info_category" + m_suffix);
        const bool areSamples = tableName == "rocpd_sample";
        table.hide({"tid"});
        forEachRow(table, [&](Recording& run, const RocpdColumns& columns) {
            const EventRow& event = run.events[table.number(columns.event)];
            const std::string& domain = hasCategories ? run.categories[event.category] : run.strings[event.category];
            if (areSamples && !contains(domain, "_API")) {
                m_events.set.diagnostics.count(otherSample);
                return;
            }
            const std::string& function = columns.name ? run.strings[table.number(columns.name)] : domain;
            const std::string& text = event.message.empty() ? function : event.message;
            std::string members = "\"category\":" + jsonString(domain);
            if (RangeText(text).name.size() < text.size()) {
                members += ",\"message\":" + jsonString(text);
            }
            const GpuRow row = rowOf(table, run, columns, members);
            const Maybe<std::int64_t> thread = locationOf(table, run, columns).thread;
            addHostRow(m_events, row, domain, text, opensFreeRange(function) ? 0 : thread);
        });
    }

    DatabaseFile& m_file;
    std::string m_suffix;
    FileEvents m_events;
    std::map<std::string, Recording, std::less<>> m_recordings;
};

} // namespace

std::vector<Source> readRocpd(DatabaseFile& file, const ReadOptions& options)
{
    if (std::ranges::any_of(file.tables(), [](const std::string& name) { return name.starts_with(dispatchTable); })) {
        return RocpdTables(file).read(options);
    }
    explainOtherDatabase(file);
    return {};
}

} // namespace kernlane::rocprof
