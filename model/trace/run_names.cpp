#include "model/trace/run_names.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

std::string pathOfRun(const Trace& run)
{
    std::vector<std::string_view> files(run.copies().begin(), run.copies().end());
    for (const Source& source : run.sources()) {
        files.emplace_back(source.name);
    }
    return runPath(files);
}

} // namespace

std::string runPath(std::span<const std::string_view> files)
{
    std::string_view shared = files.front();
    if (files.size() == 1) {
        return std::string(shared);
    }
    for (const std::string_view file : files) {
        shared = shared.substr(0, std::ranges::mismatch(shared, file).in1 - shared.begin());
    }
    const std::string_view folder = shared.substr(0, folderOf(shared).find_last_not_of('/') + 1);
    if (fileNameOf(folder).find_first_not_of('.') == std::string_view::npos) {
        return fmt::format("{} and {} more", fileNameOf(files.front()), files.size() - 1);
    }
    return std::string(folder);
}

std::string shortestDistinctTail(const std::string& path, std::span<const std::string> all)
{
    for (std::size_t slash = path.rfind('/'); slash != std::string::npos && slash > 0;
        slash = path.rfind('/', slash - 1)) {
        const std::string_view tail = std::string_view(path).substr(slash);
        const auto endsAlike = [&](const std::string& other) { return ('/' + other).ends_with(tail); };
        if (std::ranges::count_if(all, endsAlike) == 1) {
            return std::string(tail.substr(1));
        }
    }
    return path;
}

std::string distinctName(const Trace& run, std::span<const Trace* const> all)
{
    std::vector<std::string> paths;
    for (const Trace* other : all) {
        if (other->name() == run.name()) {
            paths.push_back(pathOfRun(*other));
        }
    }
    std::ranges::sort(paths);
    paths.erase(std::ranges::unique(paths).begin(), paths.end());
    return paths.size() > 1 ? shortestDistinctTail(pathOfRun(run), paths) : run.name();
}

} // namespace kernlane
