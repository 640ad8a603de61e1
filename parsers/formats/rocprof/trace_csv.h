#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/format.h"

namespace kernlane::rocprof {

/// A Source is named after the file whose kind comes first here.
enum class CsvKind : std::uint8_t { LegacyKernels, V2Kernels, Kernels, Copies, HostEvents };

struct TraceCsv {
    CsvKind kind = CsvKind::Kernels;
    EventSet events;
    bool isCutShort = false;
};

bool isTraceCsv(PeekStream& in);

/// `process` names the rows' process. If the file has several processes, a slash and each process's id are appended.
TraceCsv readTraceCsv(PeekStream& in, std::string_view process, const ReadOptions& options);

} // namespace kernlane::rocprof
