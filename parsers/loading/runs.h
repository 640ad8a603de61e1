#pragma once

#include "model/trace/trace.h"
#include "parsers/loading/loader.h"

namespace kernlane {

/// Makes one run of all loaded files, as its recordings, ranks or parts. Consumes `loaded.files`, which is not empty.
TracePtr asOneRun(LoadResult& loaded);

/// Groups the loaded files into runs, the oldest first and simulations last, and consumes `loaded.files`. Each input is
/// one run, unless it holds files of different programs or machines. Files that are separate inputs make one run if
/// they are the ranks or parts of one recording.
std::vector<TracePtr> asSeparateRuns(LoadResult& loaded);

/// The files and archives that the trace was read from, which no export may replace.
std::vector<std::filesystem::path> filesOnDisk(const Trace& trace);

} // namespace kernlane
