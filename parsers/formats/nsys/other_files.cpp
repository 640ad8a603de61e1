#include "parsers/formats/nsys/other_files.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/io/sibling_file.h"
#include "parsers/text/csv_header.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::nsys {
namespace {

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

} // namespace

bool isNsightSideFile(std::string_view path)
{
    // A report is a trace, so to skip it loses nothing only beside its export. An archive does not tell.
    const bool isReport = isNamedAsReport(path) || path.ends_with(".qdstrm");
    return isReport ? !isFileOnDisk(path) || hasSiblingFile(path, {".sqlite"}) : isNamedAsStats(path);
}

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

} // namespace kernlane::nsys
