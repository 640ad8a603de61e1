#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

bool isResultsJson(PeekStream& in);

/// A Source for each process of rocprofv3's JSON. Of the metadata only the process id is read: the rest holds the
/// command line, the configuration and the names of the machine.
std::vector<Source> readResultsJson(PeekStream& in, const ReadOptions& options);

} // namespace kernlane::rocprof
