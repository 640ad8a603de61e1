#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

/// A Source for each process, or nothing if it is no rocpd database. The processes' commands and environments are
/// never read.
std::vector<Source> readRocpd(DatabaseFile& file, const ReadOptions& options);

} // namespace kernlane::rocprof
