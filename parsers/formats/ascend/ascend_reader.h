#pragma once

#include "parsers/format.h"

namespace kernlane::ascend {

/// kernel_details.csv and op_summary_*.csv: one table under two sets of column names, with a row for each launch.
/// The format also covers a profile's databases.
Format format();

/// Reads msprof_*.db, and ascend_pytorch_profiler*.db, which adds PyTorch's tables to the same ones. Returns nothing
/// for another program's database.
std::vector<Source> readProfileDatabase(DatabaseFile& file, const ReadOptions& options);

/// An Ascend profile lists the same launches in up to six files. Only the most detailed file (a CSV, which has types
/// and shapes) keeps its launches, and gets the host ops and signposts of a database or timeline. This also takes each
/// file's rank from the profiler_info_N.json above the file, and marks the device tracks of a timeline.
void relateProfileFiles(std::span<Source* const> sources, std::span<const std::string> otherFiles);

/// The profiler writes hundreds of raw and summary files beside the files that list launches.
bool isProfilerSideFile(std::string_view path);

} // namespace kernlane::ascend
