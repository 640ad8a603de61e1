#pragma once

#include "model/trace/source.h"

namespace kernlane::ascend {

/// An Ascend profile lists the same launches in up to six files. This leaves them to the one that says most (a CSV,
/// which has types and shapes), lends it the host ops and signposts of a database or timeline, and takes each file's
/// rank from the profiler_info_N.json above it. It also marks the tracks of a timeline that are about the device.
void relateProfileFiles(std::span<Source* const> sources, std::span<const std::string> otherFiles);

/// The profiler writes hundreds of raw and summary files beside those that list launches.
bool isProfilerSideFile(std::string_view path);

} // namespace kernlane::ascend
