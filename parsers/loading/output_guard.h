#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace kernlane {

enum class Output : std::uint8_t {
    /// Or anything else that is no trace, such as a picture or a workspace.
    Table,
    /// It may replace an earlier export.
    Export,
};

/// Throws OutputError if writing to `path` would replace one of `inputs`, or any trace: a whole or damaged one, an
/// archive with one, or another file of a profiler. The content decides, as it does in a load.
void refuseToReplaceTrace(
    const std::filesystem::path& path, std::span<const std::filesystem::path> inputs, Output output = Output::Table);

} // namespace kernlane
