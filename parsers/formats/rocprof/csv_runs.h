#pragma once

#include "parsers/format.h"

namespace kernlane::rocprof {

/// rocprofv3 writes a file `PREFIX_KIND.csv` for each process and kind of event. The files of a folder with one
/// prefix make a Source, and those Sources that ran at the same time are the ranks of a run.
std::unique_ptr<FileCollector> collectCsvRuns();

} // namespace kernlane::rocprof
