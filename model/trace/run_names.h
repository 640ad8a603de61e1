#pragma once

#include "model/trace/trace.h"

namespace kernlane {

/// The one file's path, or the folder or archive that holds all the files. `files` is not empty.
std::string runPath(std::span<const std::string_view> files);

/// The fewest last components that distinguish the path from the others: "before/trace.json" beside "after/trace.json".
std::string shortestDistinctTail(const std::string& path, std::span<const std::string> all);

/// The run's name, with enough of its folders to distinguish it from other runs of that name. `all` includes `run`.
std::string distinctName(const Trace& run, std::span<const Trace* const> all);

} // namespace kernlane
