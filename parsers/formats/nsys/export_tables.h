#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/sqlite/database_file.h"

namespace kernlane::nsys {

/// A global id holds the thread in its lowest bits, the process above those, and then the machine.
inline constexpr unsigned idBits = 24;
inline constexpr std::int64_t idMask = (1 << idBits) - 1;

struct ExportedEvents {
    EventSet events;
    /// The name of each process that has events, keyed by its global id without the thread's bits.
    std::map<std::int64_t, std::string> processes;
};

/// The launches, CUDA calls and NVTX events of all processes, in one pass over each table. The tables that hold the
/// program's environment and output are never read.
ExportedEvents readEventTables(DatabaseFile& file, const Needs& needs);

} // namespace kernlane::nsys
