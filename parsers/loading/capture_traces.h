#pragma once

#include "parsers/loading/loader.h"

namespace kernlane {

/// Gives the graph replays in `loaded` their ops. The capture traces are those in `named`, the load of --capture, and
/// those among the files. The latter leave `loaded.files`, unless nothing else there takes captures.
void useCaptureTraces(LoadResult& loaded, const LoadResult& named);

} // namespace kernlane
