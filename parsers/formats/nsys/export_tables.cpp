#include "parsers/formats/nsys/export_tables.h"

#include "model/base/decimal.h"
#include "model/base/text.h"
#include "model/vendors/gpu/gpu_columns.h"
#include "parsers/assembly/gpu_events.h"
#include "parsers/formats/nsys/nvtx_domains.h"
#include "parsers/formats/nsys/nvtx_payloads.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kernlane::nsys {
namespace {

constexpr NoticeKind namelessKernel{Severity::Warning, "kernels whose name is missing from StringIds"};
constexpr NoticeKind wholeGraph{Severity::Note,
    "CUDA graphs traced as a whole, each counted as one launch; record with --cuda-graph-trace=node for their kernels"};
constexpr NoticeKind otherNvtxEvent{Severity::Note, "NVTX events of other types, not drawn"};

enum class NvtxType : std::uint8_t { Mark, NestedRange, FreeRange, ThreadName, DomainName, OtherName, Unknown };

/// Each type has two codes. The second code is for events that were imported from an NVTXT file.
NvtxType nvtxType(std::int64_t eventType)
{
    using enum NvtxType;
    static constexpr auto types = std::to_array<std::pair<std::int64_t, NvtxType>>(
        {{34, Mark}, {65, Mark}, {59, NestedRange}, {70, NestedRange}, {60, FreeRange}, {71, FreeRange},
            {39, ThreadName}, {75, DomainName}, {33, OtherName}, {64, OtherName}, {76, OtherName}});
    const auto* const found = std::ranges::find(types, eventType, &std::pair<std::int64_t, NvtxType>::first);
    return found != types.end() ? found->second : Unknown;
}

/// Names a copy as the vendor's reports do.
std::string copyName(Maybe<std::int64_t> copyKind)
{
    constexpr std::array directions{"Unknown", "Host-to-Device", "Device-to-Host", "Host-to-Array", "Array-to-Host",
        "Array-to-Array", "Array-to-Device", "Device-to-Array", "Device-to-Device", "Host-to-Host", "Peer-to-Peer",
        "Unified Host-to-Device", "Unified Device-to-Host", "Unified Device-to-Device"};
    const auto kind = static_cast<std::size_t>(copyKind.valueOr(0));
    return fmt::format("[CUDA memcpy {}]", directions.at(kind < directions.size() ? kind : 0));
}

/// `cudaLaunchKernel_v7000` gives `cudaLaunchKernel`. The `_v2` of `cuMemAlloc_v2` is part of its name.
std::string_view withoutApiVersion(std::string_view call)
{
    const std::size_t at = call.rfind("_v");
    const bool hasVersion = at != std::string_view::npos && parseInteger(call.substr(at + 2)).value_or(0) >= 1000;
    return hasVersion ? call.substr(0, at) : call;
}

/// The columns that every table of events has.
struct RowColumns {
    const TableScan& table;
    TableScan::Column start = table.require({"start"});
    TableScan::Column end = table.require({"end"});
    TableScan::Column globalId = table.column({"globalPid", "globalTid"});
    TableScan::Column correlation = table.column("correlationId");
    TableScan::Column device = table.column("deviceId");
    TableScan::Column stream = table.column("streamId");
    TableScan::Column domain = table.column("domainId");
};

class EventTables {
public:
    EventTables(DatabaseFile& file, const Needs& needs)
        : m_file(file)
    {
        m_events.needs = needs;
    }

    ExportedEvents read()
    {
        TableScan strings(m_file, "StringIds", {"id", "value"});
        for (const auto id = strings.require({"id"}), value = strings.require({"value"}); strings.next();) {
            m_strings[strings.number(id).valueOr(-1)].text = strings.text(value);
        }
        readThreadNames();
        readKernels();
        readMemoryOps("CUPTI_ACTIVITY_KIND_MEMCPY", true);
        readMemoryOps("CUPTI_ACTIVITY_KIND_MEMSET", false);
        readGraphs();
        readCalls();
        readNvtx();
        nameProcesses();
        noteUnreadTables(
            m_file, [&](const std::string& table) { return !m_readTables.contains(table) && listsEvents(table); },
            m_events.set.diagnostics);
        m_events.set.records.seal();
        ExportedEvents exported{std::move(m_events.set)};
        for (const auto& [id, name] : m_processes) {
            exported.processes[id] = exported.events.strings[name];
        }
        return exported;
    }

private:
    struct SharedString {
        std::string text;
        /// A string is interned only when an event uses it, because other strings include the program's output.
        std::optional<StringId> id;
    };

    /// Later schemas may add `_V2` or `_V3` to a table's name.
    TableScan scan(const std::string& name)
    {
        std::string chosen = name;
        for (const std::string& table : m_file.tables()) {
            if (table.starts_with(name + "_V") && parseInteger(table.substr(name.size() + 2))) {
                chosen = table;
            }
        }
        m_readTables.insert(chosen);
        return {m_file, chosen};
    }

    bool listsEvents(const std::string& table)
    {
        return table != "DIAGNOSTIC_EVENT" && TableScan(m_file, table).column({"start", "timestamp"});
    }

    std::string_view textOf(Maybe<std::int64_t> id) const
    {
        const auto found = id ? m_strings.find(*id) : m_strings.end();
        return found != m_strings.end() ? found->second.text : std::string_view();
    }

    StringId kernelName(Maybe<std::int64_t> id)
    {
        const auto found = id ? m_strings.find(*id) : m_strings.end();
        if (found == m_strings.end()) {
            return StringId::Empty;
        }
        auto& [text, interned] = found->second;
        interned = interned ? *interned : m_events.set.strings.intern(text);
        return *interned;
    }

    StringId processOf(Maybe<std::int64_t> globalId)
    {
        const std::int64_t key = globalId.valueOr(0) >> idBits;
        const auto [entry, isNew] = m_processes.try_emplace(key);
        if (isNew) {
            const std::int64_t machine = key >> idBits;
            const bool isFirstMachine = machine == m_firstMachine.value_or(machine);
            m_firstMachine = m_firstMachine.value_or(machine);
            entry->second = m_events.set.strings.intern(fmt::format(
                "process {}{}", key & idMask, isFirstMachine ? "" : fmt::format(" of machine {}", machine)));
        }
        return entry->second;
    }

    GpuRow rowOf(TableScan& table, const RowColumns& columns, StringId name, std::string_view moreMembers = {})
    {
        const std::string_view record = table.json(moreMembers);
        return {.process = processOf(table.number(columns.globalId)),
            .name = name,
            .startNs = table.number(columns.start),
            .endNs = table.number(columns.end),
            .correlation = table.number(columns.correlation),
            .record = record.empty() ? Maybe<RecordId>() : m_events.set.records.add(record),
            .position = table.position()};
    }

    /// Reads a row that CUPTI wrote. CUPTI writes a start and an end of 0 for an activity that it could not time.
    GpuRow activityOf(TableScan& table, const RowColumns& columns, StringId name)
    {
        GpuRow row = rowOf(table, columns, name);
        if (row.startNs == 0 && row.endNs == 0) {
            row.startNs = row.endNs = std::nullopt;
        }
        return row;
    }

    void readKernels()
    {
        TableScan table = scan("CUPTI_ACTIVITY_KIND_KERNEL");
        const RowColumns columns{table};
        const auto sizesIn = [&](const std::string& prefix) {
            return [&, x = table.column(prefix + "X"), y = table.column(prefix + "Y"), z = table.column(prefix + "Z")] {
                return m_events.set.strings.intern(sizesText({table.number(x), table.number(y), table.number(z)}));
            };
        };
        const auto grid = sizesIn("grid");
        const auto block = sizesIn("block");
        const auto name = table.require({"demangledName", "shortName", "mangledName"});
        const auto registers = table.column("registersPerThread");
        const auto staticMemory = table.column("staticSharedMemory");
        const auto dynamicMemory = table.column("dynamicSharedMemory");
        table.hide({"start", "end", "globalPid", "demangledName", "shortName", "mangledName"});
        while (table.next()) {
            StringId kernel = kernelName(table.number(name));
            if (kernel == StringId::Empty) {
                m_events.set.diagnostics.count(namelessKernel, table.position());
                kernel = m_events.set.strings.intern("[unnamed kernel]");
            }
            Maybe<std::int64_t> shared = table.number(staticMemory);
            shared = shared ? (*shared & 0xFFFF'FFFF) + (table.number(dynamicMemory).valueOr(0) & 0xFFFF'FFFF) : shared;
            m_events.addLaunch(activityOf(table, columns, kernel),
                {.grid = grid(),
                    .block = block(),
                    .device = table.number(columns.device),
                    .stream = table.number(columns.stream),
                    .values = m_events.values(
                        {registersColumn.with(table.number(registers)), sharedMemoryColumn.with(shared)})});
        }
    }

    void readMemoryOps(const std::string& tableName, bool areCopies)
    {
        TableScan table = scan(tableName);
        const RowColumns columns{table};
        const auto copyKind = table.column("copyKind");
        const auto bytes = table.column("bytes");
        table.hide({"start", "end", "globalPid"});
        while (table.next()) {
            const std::string name = areCopies ? copyName(table.number(copyKind)) : "[CUDA memset]";
            m_events.addLaunch(activityOf(table, columns, m_events.set.strings.intern(name)),
                {.role = Role::MemoryOp,
                    .device = table.number(columns.device),
                    .stream = table.number(columns.stream),
                    .values = m_events.values({bytesColumn.with(table.number(bytes))})},
                "Stream", areCopies ? "gpu_memcpy" : "gpu_memset");
        }
    }

    void readGraphs()
    {
        TableScan table = scan("CUPTI_ACTIVITY_KIND_GRAPH_TRACE");
        const RowColumns columns{table};
        const auto graph = table.column("graphId");
        table.hide({"start", "end", "globalPid"});
        while (table.next()) {
            const Maybe<std::int64_t> id = table.number(graph);
            const std::string name = id ? fmt::format("[CUDA graph {}]", *id) : "[CUDA graph]";
            m_events.addLaunch(activityOf(table, columns, m_events.set.strings.intern(name)),
                {.device = table.number(columns.device), .stream = table.number(columns.stream)});
            m_events.set.diagnostics.count(wholeGraph);
        }
    }

    static Maybe<std::int64_t> threadOf(TableScan& table, const RowColumns& columns)
    {
        const Maybe<std::int64_t> id = table.number(columns.globalId);
        return id ? *id & idMask : id;
    }

    void readCalls()
    {
        TableScan table = scan("CUPTI_ACTIVITY_KIND_RUNTIME");
        const RowColumns columns{table};
        const auto name = table.column("nameId");
        const auto error = table.column("returnValue");
        table.hide({"start", "end", "globalTid", "nameId", "eventClass", "callchainId"});
        while (table.next()) {
            const StringId call = m_events.set.strings.intern(withoutApiVersion(textOf(table.number(name))));
            GpuRow row = activityOf(table, columns, call);
            if (table.number(error).valueOr(0) != 0 && contains(m_events.set.strings[call], "Launch")) {
                // A failed launch call ran no kernel, so the call must not be reported as missing its kernel.
                row.correlation = std::nullopt;
            }
            m_events.addCall(row, threadOf(table, columns));
        }
    }

    void readNvtx()
    {
        TableScan table = scan("NVTX_EVENTS");
        const RowColumns columns{table};
        const auto eventType = table.require({"eventType"});
        const auto text = table.column("text");
        const auto textId = table.column("textId");
        table.hide({"start", "end", "globalTid", "endGlobalTid", "eventType", "text", "textId", "jsonTextId"});
        const auto binary = table.column("binaryData");
        const NvtxPayloads payloads(m_file);
        std::string written;
        while (table.next()) {
            std::string members = payloads.membersOf(table.number(columns.domain).valueOr(0), table.text(binary));
            written = table.text(text);
            if (written.empty()) {
                written = textOf(table.number(textId));
            }
            addNvtxEvent(table, columns, nvtxType(table.number(eventType).valueOr(0)), written, std::move(members));
        }
        m_domains.qualifySharedNames(m_events.set);
    }

    /// `members` are further arguments, each with a comma in front.
    void addNvtxEvent(
        TableScan& table, const RowColumns& columns, NvtxType type, std::string_view written, std::string members)
    {
        const Maybe<std::int64_t> thread = threadOf(table, columns);
        const NvtxDomains::Id domain{
            table.number(columns.globalId).valueOr(0) >> idBits, table.number(columns.domain).valueOr(0)};
        if (type == NvtxType::DomainName) {
            m_domains.setName(domain, written);
        } else if (type == NvtxType::ThreadName && thread) {
            m_threadNames[*table.number(columns.globalId)] = written;
        } else if (type == NvtxType::Unknown) {
            m_events.set.diagnostics.count(otherNvtxEvent);
        }
        if (type >= NvtxType::ThreadName) {
            return;
        }
        const RangeText text(written);
        members += text.name.size() < written.size() ? ",\"text\":" + jsonString(written) : "";
        const GpuRow row = rowOf(table, columns, m_events.set.strings.intern(text.name), members.erase(0, 1));
        m_domains.addEvent(domain, static_cast<SliceId>(m_events.set.slices.size()), row.name);
        if (type == NvtxType::Mark) {
            m_events.addMark(row, thread);
        } else if (type == NvtxType::NestedRange && thread) {
            m_events.addNestedRange(row, *thread, text.sizes);
        } else {
            m_events.addFreeRange(row);
        }
    }

    void readThreadNames()
    {
        for (TableScan thread(m_file, "ThreadNames"); thread.next();) {
            if (const Maybe<std::int64_t> id = thread.number(thread.column("globalTid"))) {
                m_threadNames[*id] = textOf(thread.number(thread.column("nameId")));
            }
        }
    }

    /// The export lists every process of the machine. Only those with events are named.
    void nameProcesses()
    {
        for (TableScan process(m_file, "PROCESSES"); process.next();) {
            const std::int64_t key = process.number(process.column("globalPid")).valueOr(0) >> idBits;
            const std::string_view name = fileNameOf(process.text(process.column("name")));
            if (const auto found = m_processes.find(key); found != m_processes.end() && !name.empty()) {
                m_events.nameProcess(found->second, fmt::format("{} {}", name, key & idMask));
            }
        }
        for (const auto& [id, name] : m_threadNames) {
            if (const auto found = m_processes.find(id >> idBits); found != m_processes.end() && !name.empty()) {
                m_events.nameThread(found->second, id & idMask, name);
            }
        }
    }

    DatabaseFile& m_file;
    GpuEvents m_events;
    std::unordered_map<std::int64_t, SharedString> m_strings;
    std::map<std::int64_t, StringId> m_processes;
    std::optional<std::int64_t> m_firstMachine;
    std::map<std::int64_t, std::string> m_threadNames;
    NvtxDomains m_domains;
    std::set<std::string> m_readTables;
};

} // namespace

ExportedEvents readEventTables(DatabaseFile& file, const Needs& needs) { return EventTables(file, needs).read(); }

} // namespace kernlane::nsys
