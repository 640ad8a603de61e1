#pragma once

#include "parsers/format.h"

namespace kernlane::database {

/// Nothing unless the stream is a launch file, which `export --launches-only` writes.
std::optional<std::int64_t> versionOfLaunchFile(PeekStream& in);

/// Throws std::invalid_argument or nlohmann::json::exception if the file is damaged.
std::vector<Source> readLaunchFile(PeekStream& in, const ReadOptions& options);

} // namespace kernlane::database
