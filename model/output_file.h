#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>

namespace kernlane {

/// Writes the file whole or not at all: an older one stays as it was until the new one is safely on disk. Throws
/// OutputError, also when `path` is one of `inputs`.
void writeWholeFile(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs,
    const std::function<void(std::ostream&)>& write);

} // namespace kernlane
