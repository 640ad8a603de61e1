#pragma once

#include "parsers/assembly/source_assembly.h"

namespace kernlane {

/// Maps an owner process's name to the rank that the file records.
using RecordedRanks = std::map<std::string, std::int64_t, std::less<>>;

/// Splits a recording of several processes, because correlation ids, streams and ranges are valid only within a
/// process. Each `Owner` with launches becomes a Source named after it, and all other owners share one more Source. The
/// Sources share an origin, and the first gets the notices about the whole file. Ranks follow the order of the owners'
/// names, unless `ranks` gives each owner a distinct rank.
std::vector<Source> assembleProcesses(
    EventSet events, Assembly how, const ReadOptions& options, const RecordedRanks& ranks = {});

} // namespace kernlane
