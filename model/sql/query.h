#pragma once

#include "model/base/parallel.h"
#include "model/scope/selection.h"
#include "model/table/table.h"

#include <filesystem>

namespace kernlane {

/// What a query can read. The tables of `a` and `b`, which may be null, are named `a.launches` and so on.
struct QueryRuns {
    SelectionPtr main;
    SelectionPtr a;
    SelectionPtr b;
};

/// Runs one read-only statement. Throws UsageError for any other statement, and for a mistake in the SQL. `notices`
/// receives the warnings and notes of the reports that the statement reads.
Table runQuery(std::string_view sql, const QueryRuns& runs, const std::stop_token& stop = {},
    Diagnostics* notices = nullptr, unsigned threads = availableThreads());
/// Runs a read-only query on a SQLite file. Throws InputError if the file cannot be read.
Table runQuery(std::string_view sql, const std::filesystem::path& database);

/// The statement of `script` that contains `offset`. Between two statements, the earlier one is chosen.
std::string_view statementAt(std::string_view script, std::size_t offset);
std::vector<std::string_view> sqlKeywords();

} // namespace kernlane
