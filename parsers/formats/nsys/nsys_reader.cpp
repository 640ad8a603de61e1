#include "parsers/formats/nsys/nsys_reader.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/vendors/gpu/gpu_columns.h"
#include "parsers/assembly/process_split.h"
#include "parsers/formats/nsys/diagnostic_events.h"
#include "parsers/formats/nsys/export_tables.h"
#include "parsers/io/sibling_file.h"
#include "parsers/text/csv_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane::nsys {
namespace {

bool isNsysExport(const DatabaseFile& file)
{
    const auto isNsysTable = [](const std::string& table) {
        return table == "META_DATA_EXPORT" || table == "EXPORT_META_DATA" || table.starts_with("NVTX_EVENTS")
            || table.starts_with("CUPTI_ACTIVITY_KIND_") || table.starts_with("TARGET_INFO_");
    };
    return file.has("StringIds") && std::ranges::any_of(file.tables(), isNsysTable);
}

Maybe<std::int64_t> captureStartNs(DatabaseFile& file)
{
    TableScan session(file, "TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"});
    return session.next() ? session.number(session.column("utcEpochNs")) : std::nullopt;
}

/// Empty if the machine has several GPU models, because the export does not reliably map device numbers to models.
std::string gpuModel(DatabaseFile& file)
{
    std::set<std::string> models;
    for (TableScan gpu(file, "TARGET_INFO_GPU", {"name"}); gpu.next();) {
        models.emplace(gpu.text(gpu.column("name")));
    }
    return models.size() == 1 ? *models.begin() : "";
}

std::map<std::string, std::string> toolVersion(DatabaseFile& file)
{
    for (TableScan entry(file, "META_DATA_EXPORT"); entry.next();) {
        if (entry.text(entry.column("name")) == "EXPORT_PRODUCT_VERSION") {
            return {{"nsys", std::string(entry.text(entry.column("value")))}};
        }
    }
    return {};
}

RecordedRanks mpiRanks(DatabaseFile& file, const std::map<std::int64_t, std::string>& processes)
{
    RecordedRanks ranks;
    for (TableScan row(file, "MPI_RANKS"); row.next();) {
        const auto process = processes.find(row.number(row.column("globalTid")).valueOr(0) >> idBits);
        if (const std::int64_t rank = row.number(row.column("rank")).valueOr(-1);
            process != processes.end() && rank >= 0) {
            ranks[process->second] = rank;
        }
    }
    return ranks;
}

[[noreturn]] void refuseEmptyExport(const Diagnostics& aboutTables, const std::vector<DiagnosticEvent>& log)
{
    std::string cause = "it is an Nsight Systems export with no CUDA or NVTX events";
    for (const Notice& notice : aboutTables.notices()) {
        cause += "; " + notice.text();
    }
    if (!log.empty()) {
        cause += fmt::format("; its log says \"{}\"", log.front().text);
    }
    throw InputError({}, cause,
        "Record with nsys profile --trace=cuda,nvtx. With --capture-range or --delay, check that the program gets "
        "that far.");
}

std::vector<Source> readNsysExport(DatabaseFile& file, const ReadOptions& options)
{
    if (!isNsysExport(file)) {
        return {};
    }
    auto [events, processes] = readEventTables(file, options.needs);
    const std::vector<DiagnosticEvent> log = readDiagnosticEvents(file, processes);
    if (events.eventCount == 0) {
        refuseEmptyExport(events.diagnostics, log);
    }
    std::vector<Source> sources
        = assembleProcesses(std::move(events), {formatNames::nsysSqlite}, options, mpiRanks(file, processes));
    reportDiagnosticEvents(log, sources);
    const Nanoseconds captureStart(captureStartNs(file).valueOr(0));
    const std::string model = gpuModel(file);
    const std::map<std::string, std::string> versions = toolVersion(file);
    for (Source& source : sources) {
        // With `nsys export --ts-normalize=true`, the times are dates already.
        if (!isOnWallClock(source)) {
            moveOrigin(source, captureStart);
        }
        source.recording += source.recording.empty() ? "" : fmt::format(" after {}", captureStart.count());
        source.captureStart = captureStart > Nanoseconds::zero() ? captureStart : Maybe<Nanoseconds>();
        source.deviceModel = model;
        source.versions = versions;
        source.launchColumns = cudaColumns;
    }
    return sources;
}

bool isNamedAsReport(std::string_view path)
{
    const std::string name = lowered(path);
    return name.ends_with(".nsys-rep") || name.ends_with(".qdrep");
}

/// `nsys stats` writes NAME_REPORT.csv. The names without underscores are those of older versions.
bool isNamedAsStats(std::string_view path)
{
    constexpr std::array reports{"_cuda_api_sum", "_cuda_api_trace", "_cuda_api_gpu_sum", "_cuda_gpu_kern_sum",
        "_cuda_gpu_kern_gb_sum", "_cuda_gpu_mem_size_sum", "_cuda_gpu_mem_time_sum", "_cuda_gpu_sum", "_cuda_gpu_trace",
        "_cuda_kern_exec_", "_nvtx_sum", "_nvtx_gpu_proj_", "_nvtx_kern_sum", "_nvtx_pushpop_", "_nvtx_startend_sum",
        "_osrt_sum", "_mpi_event_", "_openmp_sum", "_um_sum", "_um_total_sum", "_um_cpu_page_faults_sum", "_cudaapisum",
        "_cudaapitrace", "_gpukernsum", "_gpumemsizesum", "_gpumemtimesum", "_gpusum", "_gputrace", "_kernexecsum",
        "_kernexectrace", "_nvtxsum", "_nvtxppsum", "_osrtsum"};
    const std::string_view name = fileNameOf(path);
    return name.ends_with(".csv")
        && std::ranges::any_of(reports, [name](std::string_view report) { return contains(name, report); });
}

/// The units in the columns' names depend on `--timeunit`.
bool isStatsHeader(const CsvHeader& header)
{
    const auto hasOneLike = [&](std::string_view start) {
        return std::ranges::any_of(
            header.names(), [start](const std::string& name) { return name.starts_with(start); });
    };
    const bool isSummary = header.has("Time (%)") && hasOneLike("Total Time");
    const bool isOfSizes = hasOneLike("Total (") && hasOneLike("StdDev (") && header.has("Operation");
    const bool isList = hasOneLike("Start (") && hasOneLike("Duration (") && header.column({"CorrId", "RangeId"});
    return isSummary || isOfSizes || isList || hasOneLike("Total Proj Time") || hasOneLike("Projected Start (")
        || hasOneLike("API Start (") || hasOneLike("TAvg (") || (header.has("NVTX Range") && header.has("Kern Inst"));
}

bool isNsightSideFile(std::string_view path)
{
    // A report is a trace, so it is a side file only beside its SQLite export. In an archive, the export is assumed.
    const bool isReport = isNamedAsReport(path) || path.ends_with(".qdstrm");
    return isReport ? !isFileOnDisk(path) || hasSiblingFile(path, {".sqlite"}) : isNamedAsStats(path);
}

/// Throws InputError, with the command that makes an export, for the other files that Nsight Systems writes.
void explainOtherFile(std::string_view path, PeekStream& in)
{
    if (path.ends_with(".qdstrm")) {
        throw InputError({}, "it is the raw stream of an Nsight Systems recording, whose format is closed",
            "Make an .nsys-rep of it with Nsight's QdstrmImporter, and convert that with nsys export --type=sqlite.");
    }
    if (in.peek(64).starts_with("NVIDIA Tegra Profiler Report") || isNamedAsReport(path)) {
        const std::string file(in.file() == nullptr ? fileNameOf(path) : path);
        throw InputError({}, "it is an Nsight Systems report, whose format is closed",
            fmt::format("Open the .sqlite file that this command writes: nsys export --type=sqlite {}",
                shellWord(file.starts_with('-') ? "./" + file : file)));
    }
    if (CsvHeader::find(in, isStatsHeader)) {
        throw InputError({}, "it is a table from nsys stats, which holds only a part of the recording",
            "Open the .sqlite file that nsys stats leaves beside the report, or make it with nsys export "
            "--type=sqlite FILE.nsys-rep.");
    }
}

} // namespace

Format format()
{
    return {.title = "Nsight Systems SQLite exports",
        .howToRecord = "nsys profile --trace=cuda,nvtx --export=sqlite PROGRAM",
        .isSideFile = isNsightSideFile,
        .readDatabase = readNsysExport,
        .explain = explainOtherFile};
}

} // namespace kernlane::nsys
