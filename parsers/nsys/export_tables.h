#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/sqlite/database_file.h"

namespace kernlane::nsys {

/// The launches, CUDA calls and NVTX events of all processes, in one pass over each table. The tables that hold the
/// program's environment and output are never read.
EventSet readEventTables(DatabaseFile& file);

} // namespace kernlane::nsys
