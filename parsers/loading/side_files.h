#pragma once

#include "parsers/io/byte_stream.h"

namespace kernlane {

// Files that are no trace and are expected beside one, so that skipping them loses nothing.

/// What macOS and Windows leave in folders and archives, and the draft of an output whose writer was killed.
bool isLitter(std::string_view path);

/// What a profiler writes beside its trace.
bool isSideFileOfProfiler(std::string_view path);

/// A table, report or workspace that kernlane wrote. Only peeks.
bool isOwnOutput(PeekStream& in);

} // namespace kernlane
