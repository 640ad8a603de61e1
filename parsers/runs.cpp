#include "parsers/runs.h"

#include "model/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

using RunFiles = std::vector<LoadedFile*>;

std::string_view lastComponent(std::string_view path)
{
    return fileNameOf(path.substr(0, path.find_last_not_of('/') + 1));
}

/// The file's name, or the folder or archive that holds all the files.
std::string runPath(const RunFiles& files)
{
    std::string_view shared = files.front()->source.name;
    if (files.size() == 1) {
        return std::string(shared);
    }
    for (const LoadedFile* file : files) {
        shared = shared.substr(0, std::ranges::mismatch(shared, file->source.name).in1 - shared.begin());
    }
    const std::size_t slash = shared.rfind('/');
    if (slash == std::string_view::npos
        || lastComponent(shared.substr(0, slash)).find_first_not_of('.') == std::string_view::npos) {
        return fmt::format("{} and {} more", lastComponent(files.front()->source.name), files.size() - 1);
    }
    return std::string(shared.substr(0, slash));
}

/// As few of the path's last components as tell it from the others: "before/trace.json" beside "after/trace.json".
std::string shortestDistinctTail(const std::string& path, const std::vector<std::string>& all)
{
    for (std::size_t slash = path.rfind('/'); slash != std::string::npos && slash > 0;
        slash = path.rfind('/', slash - 1)) {
        const std::string_view tail = std::string_view(path).substr(slash);
        if (std::ranges::count_if(all, [&](const std::string& other) { return other.ends_with(tail); }) == 1) {
            return std::string(tail.substr(1));
        }
    }
    return path;
}

TracePtr makeTrace(std::string name, const RunFiles& files)
{
    std::vector<Source> sources;
    for (LoadedFile* file : files) {
        sources.push_back(std::move(file->source));
    }
    return std::make_shared<const Trace>(std::move(name), std::move(sources));
}

bool sharesRecording(const RunFiles& run, const LoadedFile& file)
{
    if (!file.partOf.empty() || !run.front()->partOf.empty()) {
        return file.partOf == run.front()->partOf;
    }
    return !file.source.recording.empty() && std::ranges::any_of(run, [&](const LoadedFile* other) {
        return other->source.recording == file.source.recording;
    });
}

bool isAnotherPart(const RunFiles& run, const LoadedFile& file, const std::vector<Input>& inputs)
{
    const auto isLoose
        = [&](const LoadedFile& each) { return each.source.name == validUtf8(inputs[each.input].path.string()); };
    const LoadedFile& first = *run.front();
    if (!file.partOf.empty() || !first.partOf.empty()) {
        return false;
    }
    const bool cameTogether = first.input == file.input || (isLoose(first) && isLoose(file));
    if (!first.source.opTests.empty() && !file.source.opTests.empty()) {
        return first.input == file.input; // The shards of one report.
    }
    return cameTogether && file.source.rank && first.source.rank && first.source.worldSize == file.source.worldSize
        && first.source.deviceModel == file.source.deviceModel
        && std::ranges::none_of(run, [&](const LoadedFile* other) { return other->source.rank == file.source.rank; });
}

} // namespace

TracePtr asOneRun(LoadResult& loaded)
{
    RunFiles files;
    for (LoadedFile& file : loaded.files) {
        files.push_back(&file);
    }
    return makeTrace(std::string(lastComponent(runPath(files))), files);
}

std::vector<TracePtr> asSeparateRuns(LoadResult& loaded)
{
    std::vector<RunFiles> runs;
    for (LoadedFile& file : loaded.files) {
        // Files come folder by folder, so the latest run that fits is the nearest.
        auto run = std::find_if(
            runs.rbegin(), runs.rend(), [&](const RunFiles& each) { return sharesRecording(each, file); });
        if (run == runs.rend()) {
            run = std::find_if(runs.rbegin(), runs.rend(),
                [&](const RunFiles& each) { return isAnotherPart(each, file, loaded.inputs); });
        }
        (run == runs.rend() ? runs.emplace_back() : *run).push_back(&file);
    }

    // When a run was recorded says more than when it was last copied, but only a wall clock tells.
    const bool allDated
        = std::ranges::all_of(runs, [](const RunFiles& run) { return isOnWallClock(run.front()->source); });
    std::ranges::stable_sort(runs, {}, [allDated](const RunFiles& run) {
        return std::tuple(run.front()->source.isSimulated, allDated ? *run.front()->source.origin : Nanoseconds(),
            run.front()->modified);
    });

    std::vector<std::string> paths;
    std::ranges::transform(runs, std::back_inserter(paths), runPath);
    std::vector<TracePtr> traces;
    traces.reserve(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
        traces.push_back(makeTrace(shortestDistinctTail(paths[i], paths), runs[i]));
    }
    return traces;
}

std::vector<std::filesystem::path> filesOnDisk(const Trace& trace)
{
    std::set<std::filesystem::path> paths;
    std::vector<std::filesystem::path> names;
    for (const Source& source : trace.sources()) {
        names.emplace_back(source.name);
        names.insert(names.end(), source.companions.begin(), source.companions.end());
    }
    for (std::filesystem::path& path : names) {
        // The name of an archive's member goes on past the archive's own.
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
