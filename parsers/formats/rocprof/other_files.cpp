#include "parsers/formats/rocprof/other_files.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/io/sibling_file.h"
#include "parsers/sqlite/database_file.h"
#include "parsers/text/csv_header.h"

#include <algorithm>

namespace kernlane::rocprof {
namespace {

struct OtherTable {
    /// Two columns that identify the table.
    std::array<std::string_view, 2> columns;
    std::string_view cause;
    std::string_view advice;
};

constexpr std::string_view openKernelTrace
    = "Open the folder with the run's kernel_trace.csv, which rocprofv3 --kernel-trace --output-format csv writes.";
constexpr std::string_view recordV2Kernels
    = "Record with rocprofv2 --kernel-trace --plugin file -d FOLDER and open its results CSV, or use rocprofv3.";

constexpr std::array<OtherTable, 8> otherTables{{
    {{"Calls", "TotalDurationNs"}, "it is a rocprof summary, with no individual launches",
        "Open the folder with the run's kernel_trace.csv or results.csv."},
    {{"Agent_Type", "Simd_Count"}, "it is rocprofv3's list of CPUs and GPUs, with no launches", openKernelTrace},
    {{"Operation", "Allocation_Size"}, "it lists rocprofv3's memory allocations, and no launches", openKernelTrace},
    {{"Operation", "Alloc_Flags"}, "it lists rocprofv3's scratch memory, and no launches", openKernelTrace},
    {{"Sample_Timestamp", "Exec_Mask"}, "it lists rocprofv3's program counter samples, and no launches",
        openKernelTrace},
    {{"PC_Sample", "GPU_ID"}, "it lists rocprofv2's program counter samples, and no launches", recordV2Kernels},
    {{"ROCTX_ID", "Message"}, "it lists rocprofv2's ROCTx calls, which are not read",
        "For signposts, record with rocprofv3 --runtime-trace."},
    {{"Operation", "Stop_Timestamp"},
        "it lists rocprofv2's HIP or HSA operations, which name no GPU and are not counted", recordV2Kernels},
}};

const OtherTable* otherTableOf(const CsvHeader& header)
{
    const auto* const found = std::ranges::find_if(otherTables,
        [&](const OtherTable& table) { return header.has(table.columns[0]) && header.has(table.columns[1]); });
    return found != otherTables.end() ? found : nullptr;
}

} // namespace

bool isRocprofSideFile(std::string_view path)
{
    constexpr std::array endings{"agent_info.csv", "counter_collection.csv", "counter_collection_stats.csv",
        "domain_stats.csv", "kernel_stats.csv", "api_stats.csv", "memory_copy_stats.csv", "memory_allocation_stats.csv",
        "memory_allocation_trace.csv", "scratch_memory_stats.csv", "scratch_memory_trace.csv",
        "page_migration_stats.csv", "page_migration_trace.csv", "_config.json", "_results.otf2", "_results.def", ".att",
        ".stats.csv", ".copy_stats.csv", ".hip_stats.csv", ".hsa_stats.csv", ".kfd_stats.csv", ".sysinfo_stats.txt",
        ".sysinfo.txt"};
    const std::string_view name = fileNameOf(path);
    if (name.ends_with(".rpd")) {
        // An .rpd file is a trace, so it is a side file only beside its JSON conversion. That is assumed in an archive.
        return !isFileOnDisk(path) || hasSiblingFile(path, {".json"});
    }
    if (name.ends_with(".db")) {
        // This is the working database of rocprof v1. The name of a rocpd database always has a prefix.
        return name == "results.db" || hasSiblingFile(path, {".stats.csv", ".sysinfo.txt"});
    }
    const bool isOtf2Part = folderOf(path).ends_with("_results/") && (name.ends_with(".evt") || name.ends_with(".def"));
    return std::ranges::any_of(endings, [name](std::string_view ending) { return name.ends_with(ending); })
        || isOtf2Part || (name.ends_with(".out") && contains(name, "_code_object_id_"))
        || (name.ends_with(".csv") && (contains(name, "pc_sampling_") || name.starts_with("roctx_trace")));
}

void refuseCountersAlone()
{
    throw InputError({}, "it lists rocprof's hardware counters, and no launches",
        "Record with --kernel-trace, and open the folder.");
}

void explainOtherFile(std::string_view path, PeekStream& in)
{
    if (path.ends_with("_results.otf2")) {
        throw InputError({}, "it is rocprofv3's OTF2 output, which is not read",
            "Record without --output-format, or with its value csv or json.");
    }
    const auto isKnown
        = [](const CsvHeader& header) { return otherTableOf(header) != nullptr || header.has("Counter_Value"); };
    const std::optional<CsvHeader> header = CsvHeader::find(in, isKnown);
    if (!header) {
        return;
    }
    if (const OtherTable* table = otherTableOf(*header)) {
        throw InputError({}, std::string(table->cause), std::string(table->advice));
    }
    refuseCountersAlone();
}

void explainOtherDatabase(DatabaseFile& file)
{
    if (file.has("rocpd_api")) {
        throw InputError({}, "it is a trace of rocmProfileData (.rpd), which has other tables than rocprofv3's",
            "Convert it with rocmProfileData's tools/rpd2tracing.py FILE.rpd FILE.json and open the JSON, or record "
            "with rocprofv3.");
    }
    for (const char* const table : {"A", "KERN", "OPS", "COPY", "HIP", "HSA"}) {
        if (TableScan(file, table).column({"KernelName", "BeginNs"})) {
            throw InputError({}, "it is the working database of rocprof's first version",
                "Open the .csv or .json file of the same name, which rocprof writes beside it.");
        }
    }
}

} // namespace kernlane::rocprof
