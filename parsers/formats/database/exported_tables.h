#pragma once

#include "model/trace/source.h"
#include "parsers/formats/database/row_cursor.h"

namespace kernlane::database {

/// Makes Sources of an export's tables. Throws what RowCursor does, or nlohmann::json::exception.
std::vector<Source> readExportedTables(Tables& tables, std::string_view format, unsigned threads);

} // namespace kernlane::database
