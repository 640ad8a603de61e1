#pragma once

#include "model/vendors/gpu/gpu_columns.h"

#include <array>

namespace kernlane::chrome {

struct ArgumentColumn {
    /// A key inside an event's `args`.
    std::string_view argument;
    ColumnKey column;
};

/// The arguments that become columns. A launch event fills launch columns, and any other event fills slice columns. A
/// file gets only the columns for which it has a value.
inline constexpr auto argumentColumns = std::to_array<ArgumentColumn>({
    {"registers per thread", registersColumn},
});

} // namespace kernlane::chrome
