#include "parsers/rocprof/rocprof_reader.h"

#include "model/errors.h"
#include "model/text.h"
#include "parsers/rocprof/csv_runs.h"
#include "parsers/rocprof/rocpd.h"
#include "parsers/rocprof/trace_csv.h"

#include <algorithm>

namespace kernlane::rocprof {
namespace {

bool isRocprofSideFile(std::string_view path)
{
    constexpr std::array endings{"agent_info.csv", "counter_collection.csv", "domain_stats.csv", "kernel_stats.csv",
        "api_stats.csv", "memory_copy_stats.csv", "memory_allocation_stats.csv", "memory_allocation_trace.csv",
        "scratch_memory_stats.csv", "scratch_memory_trace.csv", ".stats.csv", ".copy_stats.csv", ".hip_stats.csv",
        ".hsa_stats.csv", ".sysinfo.txt"};
    return std::ranges::any_of(endings, [path](std::string_view ending) { return path.ends_with(ending); });
}

void explainTable(std::string_view /*path*/, PeekStream& in)
{
    const auto isSummary = [](const CsvHeader& header) { return header.has("Calls") && header.has("TotalDurationNs"); };
    if (CsvHeader::find(in, isSummary)) {
        throw InputError({}, "it is a summary of rocprof's, with no single launches",
            "Open the folder with the run's kernel_trace.csv or results.csv.");
    }
    if (CsvHeader::find(in, [](const CsvHeader& header) { return header.has("Counter_Value"); })) {
        throw InputError({}, "it lists rocprof's hardware counters, and no launches",
            "Record with --kernel-trace, and open the folder.");
    }
}

/// rocprofv3 can write one run in several formats at once. The database holds the most, and Perfetto's the least.
bool isRicherCopy(const Source& source, const Source& other)
{
    constexpr std::array richestFirst{formatNames::rocpd, formatNames::rocprofCsv, formatNames::perfetto};
    const auto* const mine = std::ranges::find(richestFirst, source.format);
    const auto* const theirs = std::ranges::find(richestFirst, other.format);
    if (mine >= theirs || theirs == richestFirst.end() || folderOf(source.name) != folderOf(other.name)
        || source.launches.size() != other.launches.size()) {
        return false;
    }
    // Times that overlap are changed in the Perfetto file, so not all need agree.
    std::size_t equal = 0;
    for (std::size_t index = 0; index < source.launches.size(); ++index) {
        const Maybe<Picoseconds> duration = source.launches[index].duration;
        equal += duration && duration == other.launches[index].duration ? 1 : 0;
    }
    return equal > source.launches.size() / 2;
}

} // namespace

Format format()
{
    return {.title = "rocprof's CSV files and rocpd databases",
        .howToRecord = "rocprofv3 --runtime-trace -- PROGRAM",
        .recognises = isTraceCsv,
        .isSideFile = isRocprofSideFile,
        .supersedes = isRicherCopy,
        .collect = collectCsvRuns,
        .readDatabase = readRocpd,
        .explain = explainTable};
}

} // namespace kernlane::rocprof
