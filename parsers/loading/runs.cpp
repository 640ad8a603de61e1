#include "parsers/loading/runs.h"

#include "model/base/text.h"
#include "model/trace/recordings.h"
#include "model/trace/run_names.h"

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

using RunFiles = std::vector<LoadedFile*>;

std::string pathOfFiles(const RunFiles& files)
{
    std::vector<std::string_view> names(files.size());
    std::ranges::transform(files, names.begin(), [](LoadedFile* file) { return std::string_view(file->source.name); });
    return runPath(names);
}

TracePtr makeTrace(std::string name, const RunFiles& files)
{
    std::vector<Source> sources;
    std::ranges::transform(files, std::back_inserter(sources), [](auto* file) { return std::move(file->source); });
    return std::make_shared<const Trace>(std::move(name), std::move(sources));
}

struct FileToGroup {
    LoadedFile* file = nullptr;
    Workload workload;
    /// Numbers the recordings of the loose files, which have a rank and were named as inputs by themselves.
    Maybe<std::uint32_t> looseRecording;
};

using FileGroup = std::vector<const FileToGroup*>;

std::vector<FileToGroup> filesToGroup(LoadResult& loaded)
{
    std::vector<FileToGroup> files;
    std::vector<const Source*> loose;
    std::vector<std::size_t> indices;
    for (LoadedFile& file : loaded.files) {
        if (file.source.rank && file.source.name == validUtf8(loaded.inputs[file.input].path.string())) {
            loose.push_back(&file.source);
            indices.push_back(files.size());
        }
        files.push_back({&file, Workload(file.source)});
    }
    const std::vector<std::uint32_t> recordings = numberRecordings(loose);
    for (std::size_t index = 0; index < loose.size(); ++index) {
        files[indices[index]].looseRecording = recordings[index];
    }
    return files;
}

/// Two inputs can hold the same recording, or logs of one process id, and are still meant as A and B.
bool sharesRecording(const FileGroup& run, const FileToGroup& added)
{
    const LoadedFile& file = *added.file;
    return std::ranges::any_of(run, [&](const FileToGroup* each) {
        const LoadedFile& other = *each->file;
        return !file.partOf.empty() || !other.partOf.empty() ? file.partOf == other.partOf
                                                             : !file.source.recording.empty()
                && file.source.recording == other.source.recording && !file.source.isOrdinal;
    });
}

bool fitsRun(const FileGroup& run, const FileToGroup& added)
{
    const auto sameRank = std::ranges::find(
        run, added.file->source.rank, [](const FileToGroup* each) { return each->file->source.rank; });
    const FileToGroup& first = *run.front();
    const bool isAnotherRank
        = added.looseRecording && added.looseRecording == first.looseRecording && sameRank == run.end();
    return (isAnotherRank || added.file->input == first.file->input)
        && added.workload.isLike((sameRank != run.end() ? **sameRank : first).workload);
}

std::vector<RunFiles> groupIntoRuns(LoadResult& loaded)
{
    const std::vector<FileToGroup> files = filesToGroup(loaded);
    std::vector<FileGroup> groups;
    for (const FileToGroup& file : files) {
        // Files come folder by folder, so the latest run that fits is the nearest.
        const auto latestThat = [&](auto holds) {
            return std::find_if(groups.rbegin(), groups.rend(), [&](const FileGroup& run) { return holds(run, file); });
        };
        auto run = latestThat(sharesRecording);
        run = run != groups.rend() ? run : latestThat(fitsRun);
        (run != groups.rend() ? *run : groups.emplace_back()).push_back(&file);
    }
    std::vector<RunFiles> runs;
    for (const FileGroup& group : groups) {
        std::ranges::transform(group, std::back_inserter(runs.emplace_back()), &FileToGroup::file);
    }
    return runs;
}

} // namespace

TracePtr asOneRun(LoadResult& loaded)
{
    RunFiles files;
    std::ranges::transform(loaded.files, std::back_inserter(files), [](LoadedFile& file) { return &file; });
    return makeTrace(std::string(fileNameOf(pathOfFiles(files))), files);
}

std::vector<TracePtr> asSeparateRuns(LoadResult& loaded)
{
    std::vector<RunFiles> runs = groupIntoRuns(loaded);

    // The recording time is better than the modification time, but it is known only for files on a wall clock.
    const bool allDated
        = std::ranges::all_of(runs, [](const RunFiles& run) { return isOnWallClock(run.front()->source); });
    std::ranges::stable_sort(runs, {}, [allDated](const RunFiles& run) {
        return std::tuple(run.front()->source.isSimulated, allDated ? *run.front()->source.origin : Nanoseconds(),
            run.front()->modified);
    });

    std::vector<std::string> paths;
    std::ranges::transform(runs, std::back_inserter(paths), pathOfFiles);
    std::vector<TracePtr> traces(runs.size());
    std::ranges::transform(paths, runs, traces.begin(), [&](const std::string& path, const RunFiles& run) {
        return makeTrace(shortestDistinctTail(path, paths), run);
    });
    return traces;
}

std::vector<std::filesystem::path> filesOnDisk(const Trace& trace)
{
    std::set<std::filesystem::path> paths;
    std::vector<std::filesystem::path> names(trace.copies().begin(), trace.copies().end());
    for (const Source& source : trace.sources()) {
        names.emplace_back(source.name);
        names.insert(names.end(), source.companions.begin(), source.companions.end());
    }
    for (std::filesystem::path& path : names) {
        // The name of an archive's member starts with the archive's path.
        std::error_code ignored;
        while (path.has_relative_path() && !std::filesystem::is_regular_file(path, ignored)) {
            path = path.parent_path();
        }
        if (path.has_relative_path()) {
            paths.insert(path);
        }
    }
    return {paths.begin(), paths.end()};
}

} // namespace kernlane
