#pragma once

#include "parsers/format.h"

namespace kernlane::ascend {

/// Reads msprof_*.db, and ascend_pytorch_profiler*.db, which adds PyTorch's tables to the same ones. Returns nothing
/// for another program's database.
std::vector<Source> readProfileDatabase(DatabaseFile& file, const ReadOptions& options);

} // namespace kernlane::ascend
