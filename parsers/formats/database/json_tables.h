#pragma once

#include "parsers/formats/database/row_cursor.h"
#include "parsers/io/byte_stream.h"

namespace kernlane::database {

/// Nothing unless it is a JSON export with its lines as they were written. Any other is a plain Chrome trace.
std::optional<std::int64_t> jsonExportVersion(PeekStream& in);

/// The lists of a JSON export as tables, which must be opened in the file's order. `events` and then `counters` are
/// those of `traceEvents`.
std::unique_ptr<Tables> openJsonTables(PeekStream& in, const std::stop_token& stop);

} // namespace kernlane::database
