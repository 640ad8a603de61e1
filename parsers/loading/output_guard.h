#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace kernlane {

enum class Output : std::uint8_t {
    /// A table, or any other output that is not a trace, such as a picture or a workspace.
    Table,
    /// An export, which may replace an earlier export.
    Export,
};

/// Throws OutputError if writing to `path` would replace one of `inputs`, or any trace: a complete or damaged trace,
/// an archive that holds a trace, or another file of a profiler. As in a load, the content decides and not the name.
void refuseToReplaceTrace(
    const std::filesystem::path& path, std::span<const std::filesystem::path> inputs, Output output = Output::Table);

} // namespace kernlane
