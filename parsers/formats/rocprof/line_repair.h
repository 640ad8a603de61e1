#pragma once

#include "parsers/io/byte_stream.h"

namespace kernlane::rocprof {

/// Some of rocprof's CSV files are not valid CSV. Returns a repaired stream for such a file, and otherwise null.
std::unique_ptr<ByteStream> openRepairedCsv(PeekStream& in);

} // namespace kernlane::rocprof
