#pragma once

#include "model/export/export_job.h"
#include "model/scope/selection.h"

#include <filesystem>

namespace kernlane {

/// SQLite's `application_id` of an export: "KRNL".
inline constexpr std::int32_t exportApplicationId = 0x4B524E4C;
/// An export's `user_version`. Raise the number when an older reader would misread a newer file, and keep reading every
/// older one.
inline constexpr std::int32_t exportVersion = 1;

/// Writes the SQL tables of the selection atomically, so that the file opens again as a trace. Throws
/// OutputError, also when `path` is one of `inputs`.
void exportDatabase(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const ExportJob& job = {});

} // namespace kernlane
