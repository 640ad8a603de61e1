#include "parsers/formats/rocprof/rocprof_reader.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/formats/rocprof/events.h"
#include "parsers/formats/rocprof/json_walker.h"
#include "parsers/formats/rocprof/other_files.h"
#include "parsers/text/json_repair.h"

#include <fmt/format.h>
#include <simdjson.h>

namespace kernlane::rocprof {
namespace {

constexpr std::string_view toolKey = "rocprofiler-sdk-tool";
constexpr NoticeKind repairedRecord{Severity::Warning, "records that are not valid JSON, repaired"};
constexpr NoticeKind damagedRecord{
    Severity::Warning, "records that are damaged or nested beyond the limit of 1,000 levels, skipped"};

using JsonValue = simdjson::simdjson_result<simdjson::dom::element>;

std::string_view textIn(const JsonValue& value) { return value.is_string() ? value.get_string().value_unsafe() : ""; }

Maybe<std::int64_t> integerIn(const JsonValue& value)
{
    if (value.is_int64()) {
        return value.get_int64().value_unsafe();
    }
    // A script that has rewritten the file may have made its numbers reals or text.
    return value.is_double() ? parseScaled(fmt::to_string(value.get_double().value_unsafe()), 0)
                             : wholeNumber(textIn(value));
}

DispatchSizes sizesIn(const JsonValue& value)
{
    return {integerIn(value["x"]), integerIn(value["y"]), integerIn(value["z"])};
}

/// What every record of `buffer_records` has. Its names are looked up once the whole process is read, since a tool
/// that sorts keys puts the records before the tables.
struct BufferRecord {
    GpuRow row;
    Maybe<std::int64_t> kind;
    Maybe<std::int64_t> operation;
    Maybe<std::int64_t> thread;
};

struct DeviceRecord {
    BufferRecord record;
    DeviceEvent launch;
    Maybe<std::int64_t> kernel;
    /// With `--kernel-rename`, the key of the ROCTx text that names the kernel.
    Maybe<std::int64_t> rename;
    Maybe<std::int64_t> sharedMemory;
    Maybe<std::int64_t> queue;
    /// The agent that ran a kernel, or the source of a copy.
    Maybe<std::int64_t> agent;
    Maybe<std::int64_t> destination;
};

struct KernelSymbol {
    std::string name;
    Maybe<std::int64_t> vgprs;
};

struct RecordKind {
    std::string name;
    Lookup<std::string> operations;
};

struct JsonProcess {
    Maybe<std::int64_t> pid;
    Lookup<Agent> agents;
    Lookup<KernelSymbol> symbols;
    Lookup<RecordKind> kinds;
    /// By correlation id.
    Lookup<std::string> markerTexts;
    Lookup<std::string> renames;
    BlockVector<DeviceRecord> deviceRecords;
    BlockVector<BufferRecord> hostRecords;
};

class ResultsReader {
public:
    ResultsReader(PeekStream& in, const ReadOptions& options)
        : m_walker(in, options)
        , m_options(options)
    {
        m_events.needs = options.needs;
    }

    std::vector<Source> read()
    {
        const bool isWhole = walk();
        if (isWhole && !m_hasBuffers) {
            throw InputError({}, "it holds rocprofv3's settings, and no events", "Open the run's results.json.");
        }
        if (m_events.set.deviceEvents.empty() && m_unread.contains("counter_collection")) {
            refuseCountersAlone();
        }
        std::string kinds;
        for (const auto& [kind, count] : m_unread) {
            kinds += fmt::format("{}{} ({})", kinds.empty() ? "" : ", ", kind, countText(count));
        }
        if (!kinds.empty()) {
            m_events.set.diagnostics.state(Severity::Note, "records of other kinds, not read: " + elided(kinds, 300));
        }
        std::vector<Source> sources = m_events.assemble(formatNames::rocprofJson, m_options);
        sources.back().isCutShort = !isWhole;
        return sources;
    }

private:
    /// Returns false if damage stopped the walk before the end of the file.
    bool walk()
    {
        try {
            m_walker.forEachMember([&](std::string_view key) {
                if (key == toolKey) {
                    m_walker.forEachElement([&] { readProcess(); });
                } else {
                    m_walker.skipValue();
                }
            });
            m_walker.expectEnd();
            return true;
        } catch (const JsonWalker::Stop& stop) {
            addEvents();
            if (m_events.set.eventCount == 0) {
                throw InputError(stop.position, fmt::format("{}, and no event precedes that point", stop.cause),
                    "Copy or record it again.");
            }
            m_events.set.diagnostics.state(
                Severity::Warning, fmt::format("{}; the earlier records are shown", stop.cause), stop.position);
            return false;
        }
    }

    void readProcess()
    {
        m_walker.forEachMember([&](std::string_view key) {
            if (key == "metadata") {
                // The other metadata holds the command line, the configuration and the machine's names.
                readMember("pid", [&] { m_process.pid = wholeNumber(m_walker.takeValue()); });
            } else if (key == "agents") {
                readAgents();
            } else if (key == "strings") {
                m_walker.forEachMember([&](std::string_view table) { readStrings(table); });
            } else if (key == "kernel_symbols") {
                readSymbols();
            } else if (key == "buffer_records" || key == "callback_records") {
                m_hasBuffers = true;
                m_walker.forEachMember([&, areBuffers = key == "buffer_records"](std::string_view kind) {
                    areBuffers ? readBuffer(kind) : skipRecords(kind);
                });
            } else {
                m_walker.skipValue();
            }
        });
        addEvents();
    }

    /// Calls `read` for one member of an object, and skips the others.
    void readMember(std::string_view wanted, const std::function<void()>& read)
    {
        m_walker.forEachMember([&](std::string_view key) { key == wanted ? read() : m_walker.skipValue(); });
    }

    /// Calls `visit` for each object of an array, with the object's text in `m_recordText`.
    void forEachRecord(const std::function<void(const JsonValue& record)>& visit)
    {
        m_walker.forEachElement([&] {
            m_recordText = m_walker.takeValue();
            JsonValue record = m_parser.parse(m_recordText.data(), m_recordText.size());
            std::string repaired;
            if (record.error() != simdjson::SUCCESS) {
                m_recordText = repaired = repairJson(m_recordText).text;
                record = m_parser.parse(repaired);
                if (record.is_object()) {
                    m_events.set.diagnostics.count(repairedRecord, m_walker.position());
                }
            }
            if (record.is_object()) {
                visit(record);
            } else {
                m_events.set.diagnostics.count(damagedRecord, m_walker.position());
            }
        });
    }

    void readAgents()
    {
        constexpr std::int64_t gpuType = 2;
        forEachRecord([&](const JsonValue& agent) {
            // The CSV files number agents this way by default.
            Maybe<std::int64_t> number = integerIn(agent["logical_node_id"]);
            number = number ? number : integerIn(agent["node_id"]);
            m_process.agents.add(integerIn(agent["id"]["handle"])) = {number, integerIn(agent["type"]) == gpuType};
            m_events.deviceModels[number] = textIn(agent["product_name"]);
        });
    }

    void readSymbols()
    {
        forEachRecord([&](const JsonValue& symbol) {
            const std::string_view shown = textIn(symbol["formatted_kernel_name"]);
            m_process.symbols.add(integerIn(symbol["kernel_id"]))
                = {std::string(shown.empty() ? textIn(symbol["kernel_name"]) : shown),
                    integerIn(symbol["arch_vgpr_count"])};
        });
    }

    void readStrings(std::string_view table)
    {
        const auto readPairs = [&](Lookup<std::string>& texts) {
            forEachRecord([&](const JsonValue& pair) { texts.add(integerIn(pair["key"])) = textIn(pair["value"]); });
        };
        if (table == "buffer_records") {
            readKinds();
        } else if (table == "marker_api") {
            readPairs(m_process.markerTexts);
        } else if (table == "correlation_id") {
            readMember("external", [&] { readPairs(m_process.renames); });
        } else {
            m_walker.skipValue();
        }
    }

    /// A record's `kind` and `operation` are indices into these lists.
    void readKinds()
    {
        std::int64_t index = 0;
        forEachRecord([&](const JsonValue& entry) {
            RecordKind& kind = m_process.kinds.add(index++);
            kind.name = textIn(entry["kind"]);
            simdjson::dom::array operations;
            if (entry["operations"].get(operations) != simdjson::SUCCESS) {
                return;
            }
            for (std::int64_t operation = 0; const simdjson::dom::element name : operations) {
                kind.operations.add(operation++) = textIn(JsonValue(simdjson::dom::element(name)));
            }
        });
    }

    void readBuffer(std::string_view kind)
    {
        if (kind == "kernel_dispatch") {
            forEachRecord([&](const JsonValue& record) { m_process.deviceRecords.add(dispatchIn(record)); });
        } else if (kind == "memory_copy") {
            forEachRecord([&](const JsonValue& record) { m_process.deviceRecords.add(copyIn(record)); });
        } else if (kind.ends_with("_api")) {
            forEachRecord([&](const JsonValue& record) { m_process.hostRecords.add(commonPartOf(record)); });
        } else {
            skipRecords(kind);
        }
    }

    void skipRecords(std::string_view kind)
    {
        const std::string name = elided(validUtf8(kind), 40);
        m_walker.forEachElement([&] {
            m_walker.skipValue();
            ++m_unread[name];
        });
    }

    BufferRecord commonPartOf(const JsonValue& record)
    {
        return {.row = {.startNs = integerIn(record["start_timestamp"]),
                    .endNs = integerIn(record["end_timestamp"]),
                    .correlation = unlessZero(integerIn(record["correlation_id"]["internal"])),
                    .record = m_events.set.records.add(m_recordText),
                    .position = m_walker.position()},
            .kind = integerIn(record["kind"]),
            .operation = integerIn(record["operation"]),
            .thread = integerIn(record["thread_id"])};
    }

    DeviceRecord dispatchIn(const JsonValue& record)
    {
        const JsonValue info = record["dispatch_info"];
        DeviceEvent launch{.stream = integerIn(record["stream_id"]["handle"])};
        setSizes(launch, sizesIn(info["grid_size"]), sizesIn(info["workgroup_size"]), m_events.set.strings);
        return {.record = commonPartOf(record),
            .launch = launch,
            .kernel = integerIn(info["kernel_id"]),
            .rename = unlessZero(integerIn(record["correlation_id"]["external"])),
            .sharedMemory = integerIn(info["group_segment_size"]),
            .queue = integerIn(info["queue_id"]["handle"]),
            .agent = integerIn(info["agent_id"]["handle"])};
    }

    DeviceRecord copyIn(const JsonValue& record)
    {
        return {.record = commonPartOf(record),
            .launch = {.role = Role::MemoryOp,
                .stream = integerIn(record["stream_id"]["handle"]),
                .values = m_events.values({bytesColumn.with(integerIn(record["bytes"]))})},
            .agent = integerIn(record["src_agent_id"]["handle"]),
            .destination = integerIn(record["dst_agent_id"]["handle"])};
    }

    /// Turns the records of the current process into events.
    void addEvents()
    {
        JsonProcess process = std::exchange(m_process, {});
        const StringId owner = m_events.addProcess(process.pid);
        process.deviceRecords.drain([&](DeviceRecord each) {
            each.record.row.process = owner;
            addDeviceRecord(process, each);
        });
        process.hostRecords.drain([&](BufferRecord each) {
            const RecordKind& kind = process.kinds[each.kind];
            const std::string& function = kind.operations[each.operation];
            const std::string& message = process.markerTexts[each.row.correlation];
            const bool hasMessage = kind.name.starts_with("MARKER") && !message.empty();
            each.row.process = owner;
            addHostRow(m_events, each.row, kind.name, hasMessage ? message : function,
                opensFreeRange(function) ? 0 : each.thread);
        });
    }

    void addDeviceRecord(const JsonProcess& process, DeviceRecord& each)
    {
        std::string_view name;
        if (each.launch.role == Role::Kernel) {
            const KernelSymbol& symbol = process.symbols[each.kernel];
            const std::string& rename = process.renames[each.rename];
            name = rename.empty() ? symbol.name : rename;
            each.launch.device = process.agents[each.agent].number;
            each.launch.values
                = m_events.values({vgprsColumn.with(symbol.vgprs), sharedMemoryColumn.with(each.sharedMemory)});
        } else {
            name = process.kinds[each.record.kind].operations[each.record.operation];
            each.launch.device = deviceOfCopy(process.agents[each.agent], process.agents[each.destination]);
        }
        each.record.row.name = m_events.set.strings.intern(name);
        addToStreamOrQueue(m_events, each.record.row, each.launch, each.queue);
    }

    JsonWalker m_walker;
    const ReadOptions& m_options;
    simdjson::dom::parser m_parser;
    std::string_view m_recordText;
    JsonProcess m_process;
    FileEvents m_events;
    std::map<std::string, std::size_t> m_unread;
    bool m_hasBuffers = false;
};

bool isResultsJson(PeekStream& in)
{
    const std::string_view head = trimmed(in.peek(4096));
    return head.starts_with('{') && trimmed(head.substr(1)).starts_with(jsonString(toolKey));
}

} // namespace

Format jsonFormat()
{
    return {.title = "rocprofv3's JSON",
        .howToRecord = "rocprofv3 --runtime-trace --output-format json -- PROGRAM",
        .recognises = isResultsJson,
        .readRun = [](PeekStream& in, const ReadOptions& options) { return ResultsReader(in, options).read(); }};
}

} // namespace kernlane::rocprof
