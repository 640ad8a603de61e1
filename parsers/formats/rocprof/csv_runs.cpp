#include "parsers/formats/rocprof/rocprof_reader.h"

#include "model/base/text.h"
#include "parsers/assembly/process_split.h"
#include "parsers/formats/rocprof/events.h"
#include "parsers/formats/rocprof/trace_csv.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::rocprof {
namespace {

/// The first and the last time in a file, if it has times.
using Extent = std::optional<std::pair<Nanoseconds, Nanoseconds>>;

/// "out/50_" for "out/50_kernel_trace.csv". A file that the user renamed is its own prefix.
std::string prefixOf(std::string_view path)
{
    constexpr std::array kinds{"kernel_trace", "memory_copy_trace", "marker_api_trace", "hip_api_trace",
        "hsa_api_trace", "rccl_api_trace", "rocdecode_api_trace", "rocjpeg_api_trace", "regions_trace"};
    const std::string name = lowered(fileNameOf(path));
    for (const std::string_view kind : kinds) {
        if (const std::size_t at = name.rfind(kind); at != std::string::npos) {
            // What follows the kind, such as a copy's " (1)", is part of the prefix. The extension is not.
            const std::string rest = name.substr(at + kind.size());
            return std::string(path.substr(0, folderOf(path).size() + at)) + rest.substr(0, rest.find('.'));
        }
    }
    // rocprofv2 writes results_50.csv and hip_api_trace_50.csv.
    if (constexpr std::string_view results = "results"; name.starts_with("results_")) {
        return std::string(folderOf(path)) + name.substr(results.size(), name.find('.') - results.size());
    }
    return std::string(path);
}

bool areWithin(const Extent& left, const Extent& right, Nanoseconds gap)
{
    const auto reaches = [gap](Nanoseconds last, Nanoseconds first) {
        return first <= last
            || static_cast<std::uint64_t>(first.count()) - last.count() <= static_cast<std::uint64_t>(gap.count());
    };
    return left && right && reaches(left->second, right->first) && reaches(right->second, left->first);
}

Extent joined(const Extent& left, const Extent& right)
{
    if (!left || !right) {
        return left ? left : right;
    }
    return std::pair(std::min(left->first, right->first), std::max(left->second, right->second));
}

struct CsvFile {
    std::string name;
    std::string prefix;
    TraceCsv content;
    Extent extent = content.events.extent();
};

/// The files of one process, or of one run.
struct CsvGroup {
    std::vector<CsvFile*> files;
    Extent extent;
};

std::vector<CsvGroup> mergedGroups(const std::vector<CsvGroup>& groups, const auto& fits)
{
    std::vector<CsvGroup> merged;
    for (const CsvGroup& group : groups) {
        const auto match = std::ranges::find_if(merged, [&](const CsvGroup& each) { return fits(each, group); });
        CsvGroup& target = match != merged.end() ? *match : merged.emplace_back();
        target.files.insert(target.files.end(), group.files.begin(), group.files.end());
        target.extent = joined(target.extent, group.extent);
    }
    return merged;
}

bool isOfSameProcess(const CsvGroup& process, const CsvGroup& file)
{
    // A folder can hold what is left of an older run with the same prefix.
    const bool ranTogether
        = !process.extent || !file.extent || areWithin(process.extent, file.extent, std::chrono::hours(1));
    const CsvFile& added = *file.files.front();
    const auto listsSameLaunches = [&](const CsvFile* each) {
        return each->content.kind == added.content.kind && added.content.kind != CsvKind::HostEvents;
    };
    return process.files.front()->prefix == added.prefix && ranTogether
        && std::ranges::none_of(process.files, listsSameLaunches);
}

bool isOfSameRun(const CsvGroup& run, const CsvGroup& process)
{
    const CsvFile& first = *run.files.front();
    const CsvFile& added = *process.files.front();
    // A copy of a file must not count as another rank.
    const auto isAnother
        = [&](const CsvFile* each) { return each->prefix != added.prefix && each->extent != added.extent; };
    const CsvKind kind = first.content.kind;
    return folderOf(first.name) == folderOf(added.name) && added.content.kind == kind
        && (kind == CsvKind::Kernels || kind == CsvKind::V2Kernels) && areWithin(run.extent, process.extent, {})
        && std::ranges::all_of(run.files, isAnother);
}

/// Names the Source after its files, and gives it their notices.
void attachFiles(Source& source, const CsvGroup& run, const std::vector<Diagnostics>& notices, bool isOnlySource)
{
    std::string name;
    for (std::size_t index = 0; index < run.files.size(); ++index) {
        const CsvFile& file = *run.files[index];
        if (!isOnlySource && !(source.name + '/').starts_with(file.prefix + '/')) {
            continue;
        }
        source.isCutShort = source.isCutShort || file.content.isCutShort;
        if (name.empty()) {
            name = file.name + (isOnlySource ? "" : source.name.substr(file.prefix.size()));
            source.diagnostics.append(notices[index]);
            continue;
        }
        source.companions.push_back(file.name);
        for (const Notice& notice : notices[index].notices()) {
            source.diagnostics.state(notice.severity, fmt::format("in {}: {}", fileNameOf(file.name), notice.text()));
        }
    }
    source.name = name.empty() ? run.files.front()->name + '/' + source.name : name;
}

std::vector<Source> assembleRun(const CsvGroup& run, const ReadOptions& options)
{
    EventSet events;
    std::vector<Diagnostics> notices;
    for (CsvFile* file : run.files) {
        notices.push_back(std::exchange(file->content.events.diagnostics, {}));
        events.append(std::move(file->content.events));
    }
    const CsvKind firstKind = run.files.front()->content.kind;
    const std::string_view laterFormat
        = firstKind == CsvKind::V2Kernels ? formatNames::rocprofV2Csv : formatNames::rocprofCsv;
    const std::string_view format = firstKind == CsvKind::LegacyKernels ? formatNames::rocprofLegacyCsv : laterFormat;
    std::vector<Source> sources = assembleProcesses(std::move(events), {format}, options);
    for (Source& source : sources) {
        attachFiles(source, run, notices, sources.size() == 1);
        source.launchColumns = hipColumns;
        if (firstKind > CsvKind::Kernels && !source.missing.lostCalls.empty()) {
            source.diagnostics.state(Severity::Note,
                "the run's kernels are in a kernel_trace file, which was not opened; open the run's folder, or "
                "record with --kernel-trace");
        }
    }
    return sources;
}

class CsvRuns final : public FileCollector {
public:
    void add(const std::string& name, PeekStream& in, const ReadOptions& options) override
    {
        const std::string prefix = prefixOf(name);
        m_files.push_back({name, prefix, readTraceCsv(in, prefix, options)});
    }

    std::vector<Source> finish(const ReadOptions& options) override
    {
        std::ranges::stable_sort(m_files, {}, [](const CsvFile& file) { return file.content.kind; });
        std::vector<CsvGroup> groups(m_files.size());
        std::ranges::transform(m_files, groups.begin(), [](CsvFile& file) { return CsvGroup{{&file}, file.extent}; });
        groups = mergedGroups(groups, isOfSameProcess);
        for (const CsvGroup& process : groups) {
            CsvFile& file = *process.files.front();
            const CsvFile& first = *std::ranges::find(m_files, file.prefix, &CsvFile::prefix);
            if (&first != &file && first.content.kind != file.content.kind) {
                file.content.events.diagnostics.state(Severity::Caution,
                    fmt::format("this file's times are far from those of {}, so it counts as another run",
                        fileNameOf(first.name)));
            }
        }
        std::vector<Source> sources;
        for (const CsvGroup& run : mergedGroups(groups, isOfSameRun)) {
            std::ranges::move(assembleRun(run, options), std::back_inserter(sources));
        }
        return sources;
    }

private:
    std::vector<CsvFile> m_files;
};

} // namespace

std::unique_ptr<FileCollector> collectCsvRuns() { return std::make_unique<CsvRuns>(); }

} // namespace kernlane::rocprof
