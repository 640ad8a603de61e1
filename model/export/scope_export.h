#pragma once

#include "model/scope/selection.h"

#include <filesystem>
#include <stop_token>

namespace kernlane {

/// Throws UsageError unless the name ends in .sqlite, .sqlite3, .db, .json or .json.gz.
void checkExportName(const std::filesystem::path& path);

/// Writes the selection as SQLite or as Chrome JSON, as the name's ending says: whole or not at all, and so that the
/// file opens again as a trace. Throws UsageError as above, or OutputError, also when `path` is one of `inputs`.
void exportScope(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const std::stop_token& stop = {});

} // namespace kernlane
