#include "parsers/formats/rocprof/trace_csv.h"

#include "model/base/errors.h"
#include "parsers/formats/rocprof/events.h"
#include "parsers/formats/rocprof/line_repair.h"
#include "parsers/text/csv_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace kernlane::rocprof {
namespace {

constexpr std::string_view openAsWritten = "Open the file as rocprof wrote it.";
constexpr NoticeKind namelessEvent{Severity::Warning, "rows with no name, skipped"};
/// The column that holds an event's name, indexed by CsvKind.
constexpr std::array nameColumns{"KernelName", "Kernel_Name", "Kernel_Name", "Direction", "Function"};

/// Not every column is required here, so that the error for a damaged header can name the missing column.
std::optional<CsvKind> kindOfHeader(const CsvHeader& header)
{
    if (header.has("Counter_Value")) {
        return std::nullopt;
    }
    const auto hasSome = [&](std::ptrdiff_t least, std::initializer_list<std::string_view> names) {
        return std::ranges::count_if(names, [&](std::string_view name) { return header.has(name); }) >= least;
    };
    // rocprofv2 names its GPU column as v1 does, and its time columns as v3 does.
    if (header.has("GPU_ID") && hasSome(2, {"Kernel_Name", "Start_Timestamp", "End_Timestamp"})
        && !hasSome(1, {"BeginNs", "Agent_Id"})) {
        return CsvKind::V2Kernels;
    }
    if (hasSome(3, {"KernelName", "gpu-id", "grd", "BeginNs"})) {
        return CsvKind::LegacyKernels;
    }
    if (hasSome(3, {"Kernel_Name", "Agent_Id", "Start_Timestamp", "Workgroup_Size_X"})) {
        return CsvKind::Kernels;
    }
    if (hasSome(2, {"Direction", "Source_Agent_Id", "Destination_Agent_Id"})) {
        return CsvKind::Copies;
    }
    const bool isHost = hasSome(3, {"Domain", "Function", "Process_Id", "Start_Timestamp"});
    return isHost ? std::optional(CsvKind::HostEvents) : std::nullopt;
}

bool isTraceHeader(const CsvHeader& header) { return kindOfHeader(header).has_value(); }

struct TraceColumns {
    const CsvHeader& header;
    const Needs& needs;
    CsvKind kind = kindOfHeader(header).value_or(CsvKind::Kernels);
    bool isLegacy = kind == CsvKind::LegacyKernels;
    /// rocprof v1 writes no times unless it is asked to.
    CsvColumn start = isLegacy ? header.column({"BeginNs"}) : header.require("Start_Timestamp", openAsWritten);
    CsvColumn end = isLegacy ? header.column({"EndNs"}) : header.require("End_Timestamp", openAsWritten);
    CsvColumn name = header.require(nameColumns.at(static_cast<std::size_t>(kind)), openAsWritten);
    CsvColumn domain = kind == CsvKind::HostEvents ? header.require("Domain", openAsWritten) : CsvColumn();
    /// Distinguishes the processes of one file.
    CsvColumn process = header.column({isLegacy ? "pid" : "Guid"});
    CsvColumn pid = header.column({"Process_Id"});
    CsvColumn thread = header.column({"Thread_Id"});
    CsvColumn correlation = header.column({"Correlation_Id"});
    CsvColumn agent = header.column({"Agent_Id", "gpu-id", "Source_Agent_Id"});
    CsvColumn destination = header.column({"Destination_Agent_Id"});
    CsvColumn queue = header.column({"Queue_Id"});
    CsvColumn stream = header.column({"Stream_Id"});
    CsvColumn bytes = header.column({"Bytes", "Size"});
    CsvColumn vgprs = header.column({"VGPR_Count", "arch_vgpr", "vgpr"});
    CsvColumn sharedMemory = header.column({"LDS_Block_Size", "Group_Segment_Size", "lds", "LDS_Per_Workgroup"});
    std::array<CsvColumn, 3> grid{header.column({"Grid_Size_X", "Grid_Size", "grd"}), header.column({"Grid_Size_Y"}),
        header.column({"Grid_Size_Z"})};
    std::array<CsvColumn, 3> workgroup{header.column({"Workgroup_Size_X", "Workgroup_Size", "wgr"}),
        header.column({"Workgroup_Size_Y"}), header.column({"Workgroup_Size_Z"})};
};

/// Turns the rows of one chunk into events.
class ChunkRows {
public:
    ChunkRows(const TraceColumns& columns, std::string_view process)
        : m_columns(columns)
        , m_process(process)
    {
        m_events.needs = columns.needs;
    }

    void add(const CsvRow& cells, std::uint32_t line, RecordId record)
    {
        const std::string_view name = cells.asWritten(m_columns.name);
        if (name.empty()) {
            cells.count(namelessEvent);
            return;
        }
        // A kernel can be called "sum", but its name would not begin with a capital.
        if (m_columns.kind != CsvKind::HostEvents && name.front() != 's' && name.front() != 't' && isSumLabel(name)) {
            cells.count(sumRow);
            return;
        }
        GpuRow row{.process = processOf(cells),
            .startNs = cells.clockReading(m_columns.start),
            .endNs = cells.clockReading(m_columns.end),
            .correlation = unlessZero(cells.number(m_columns.correlation)),
            .record = record,
            .position = FilePosition::row(line)};
        if (m_columns.kind == CsvKind::HostEvents) {
            addHostRow(m_events, row, cells.text(m_columns.domain), name, cells.number(m_columns.thread));
        } else {
            row.name = m_events.set.strings.intern(name);
            addToStreamOrQueue(m_events, row, launchIn(cells, line), cells.number(m_columns.queue));
        }
    }

    EventSet take() { return std::move(m_events.set); }

private:
    StringId processOf(const CsvRow& cells)
    {
        const bool isUsable = !m_columns.isLegacy || cells.number(m_columns.process);
        const std::string_view id = isUsable ? cells.text(m_columns.process) : "";
        if (!m_recentProcess || m_recentId != id) {
            m_recentId = id;
            m_recentProcess = m_events.set.strings.intern(
                id.empty() ? std::string(m_process) : fmt::format("{}/process {}", m_process, id));
            if (m_columns.kind == CsvKind::HostEvents) {
                m_events.nameProcess(*m_recentProcess, fmt::format("Process {}", cells.text(m_columns.pid)));
            }
        }
        return *m_recentProcess;
    }

    [[nodiscard]] DeviceEvent launchIn(const CsvRow& cells, std::uint32_t line)
    {
        const auto numbersIn = [&](const std::array<CsvColumn, 3>& columns) {
            return std::array{cells.number(columns[0]), cells.number(columns[1]), cells.number(columns[2])};
        };
        const bool isCopy = m_columns.kind == CsvKind::Copies;
        const bool isToDevice = isCopy && isCopyToDevice(cells.text(m_columns.name));
        DeviceEvent launch{.role = isCopy ? Role::MemoryOp : Role::Kernel,
            .device = agentNumber(cells.text(isToDevice ? m_columns.destination : m_columns.agent)),
            .stream = cells.number(m_columns.stream),
            .values = m_events.values(
                {bytesColumn.with(cells.number(m_columns.bytes)), vgprsColumn.with(cells.number(m_columns.vgprs)),
                    sharedMemoryColumn.with(cells.number(m_columns.sharedMemory))}),
            .line = line};
        setSizes(launch, numbersIn(m_columns.grid), numbersIn(m_columns.workgroup), m_events.set.strings);
        return launch;
    }

    const TraceColumns& m_columns;
    std::string_view m_process;
    GpuEvents m_events;
    std::string m_recentId;
    std::optional<StringId> m_recentProcess;
};

struct TraceCsvWorker {
    CsvChunker& chunker;
    const TraceColumns& columns;
    std::string_view process;
    TraceCsv& file;
    CsvChunker::Chunk chunk;
    EventSet events;
    bool isCutShort = false;

    bool fetch() { return chunker.fetch(chunk); }
    void parse()
    {
        ChunkRows rows(columns, process);
        CsvBatch batch = chunker.parse(chunk, std::bind_front(&ChunkRows::add, &rows));
        isCutShort = batch.isCutShort;
        events = rows.take();
        batch.diagnostics.append(events.diagnostics);
        events.diagnostics = std::move(batch.diagnostics);
        events.records = std::move(batch.records);
    }
    void merge()
    {
        file.isCutShort = file.isCutShort || isCutShort;
        file.events.append(std::move(events));
    }
};

TraceCsv readValidCsv(PeekStream& in, std::string_view process, const ReadOptions& options)
{
    const CsvHeader header = CsvHeader::recognised(in, isTraceHeader);
    const TraceColumns columns{header, options.needs};
    CsvChunker chunker(in, header, std::array{columns.start, columns.end}, options, CsvChunker::ShortRows::Skip);
    TraceCsv file{columns.kind};
    file.events.records.setDecoder(chunker.decoder());
    processInOrder(options.threads, [&] { return TraceCsvWorker{chunker, columns, process, file}; });
    if (!columns.start) {
        file.events.diagnostics.state(
            Severity::Warning, "the file has no times; record with --timestamp on or --stats");
    }
    file.isCutShort = file.isCutShort || !in.fault().empty();
    return file;
}

} // namespace

bool isTraceCsv(PeekStream& in) { return CsvHeader::find(in, isTraceHeader).has_value(); }

TraceCsv readTraceCsv(PeekStream& in, std::string_view process, const ReadOptions& options)
{
    const std::unique_ptr<ByteStream> lines = openRepairedCsv(in);
    if (!lines) {
        return readValidCsv(in, process, options);
    }
    PeekStream repaired(*lines);
    if (!isTraceCsv(repaired)) {
        throw InputError({}, "its header is damaged", std::string(openAsWritten));
    }
    return readValidCsv(repaired, process, options);
}

} // namespace kernlane::rocprof
