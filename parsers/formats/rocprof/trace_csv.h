#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/format.h"
#include "parsers/text/csv_header.h"

namespace kernlane::rocprof {

/// In the order in which a file gives its name to a Source.
enum class CsvKind : std::uint8_t { LegacyKernels, V2Kernels, Kernels, Copies, HostEvents };

struct TraceCsv {
    CsvKind kind = CsvKind::Kernels;
    EventSet events;
    bool isCutShort = false;
};

bool isTraceCsv(PeekStream& in);

/// The rows belong to the process `process`. In a file of several, that is followed by a slash and each one's id.
TraceCsv readTraceCsv(PeekStream& in, std::string_view process, const ReadOptions& options);

} // namespace kernlane::rocprof
