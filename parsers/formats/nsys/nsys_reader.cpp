#include "parsers/formats/nsys/nsys_reader.h"

#include "model/base/errors.h"
#include "parsers/assembly/process_split.h"
#include "parsers/formats/nsys/diagnostic_events.h"
#include "parsers/formats/nsys/export_tables.h"
#include "parsers/formats/nsys/other_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane::nsys {
namespace {

constexpr std::array<VendorColumn, 3> cudaColumns{{
    {"bytes", "Bytes", "What a copy or a memset moved", true},
    {"registers", "Registers", "Registers a thread", true},
    {"shared_memory", "Shared memory", "Bytes a block, static and dynamic", true},
}};

bool isNsysExport(const DatabaseFile& file)
{
    const auto isSign = [](const std::string& table) {
        return table == "META_DATA_EXPORT" || table == "EXPORT_META_DATA" || table.starts_with("NVTX_EVENTS")
            || table.starts_with("CUPTI_ACTIVITY_KIND_") || table.starts_with("TARGET_INFO_");
    };
    return file.has("StringIds") && std::ranges::any_of(file.tables(), isSign);
}

Maybe<std::int64_t> captureStartNs(DatabaseFile& file)
{
    TableScan session(file, "TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"});
    return session.next() ? session.number(session.column("utcEpochNs")) : std::nullopt;
}

/// Empty if the machine has several kinds: the export does not tell for sure which number is whose.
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
    auto [events, processes] = readEventTables(file);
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
        source.vendorColumns = {cudaColumns.begin(), cudaColumns.end()};
    }
    return sources;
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
