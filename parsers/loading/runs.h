#pragma once

#include "model/trace/trace.h"
#include "parsers/loading/loader.h"

namespace kernlane {

/// All loaded files as the recordings, ranks or parts of one run. `loaded.files` is not empty, and is used up.
TracePtr asOneRun(LoadResult& loaded);

/// The loaded files as the runs that they seem to be, the oldest first and simulations last. Each input is one run, as
/// in `asOneRun`, unless it holds files of unlike programs or machines. Loose files make one run if they are the ranks
/// or parts of one recording. `loaded.files` is used up.
std::vector<TracePtr> asSeparateRuns(LoadResult& loaded);

/// The files and archives that the trace was read from, which no export may replace.
std::vector<std::filesystem::path> filesOnDisk(const Trace& trace);

} // namespace kernlane
