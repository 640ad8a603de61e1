#pragma once

#include "model/export/export_job.h"
#include "model/scope/selection.h"

#include <filesystem>

namespace kernlane {

/// Throws UsageError unless the name ends in .sqlite, .sqlite3, .db, .json or .json.gz.
void checkExportName(const std::filesystem::path& path);

/// Writes the selection as SQLite or as Chrome JSON, according to the name's ending. The write is atomic, and the
/// file opens again as a trace. Throws UsageError as above, or OutputError, also when `path` is one of `inputs`.
void exportScope(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const ExportJob& job = {});

/// Throws UsageError unless the name ends in .launches.
void checkLaunchFileName(const std::filesystem::path& path);

/// Like `exportScope`, for a launch file: the launches and signposts of the selection, without its events.
void exportLaunches(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const ExportJob& job = {});

} // namespace kernlane
