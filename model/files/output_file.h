#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>
#include <stop_token>

namespace kernlane {

/// Writes the file atomically: an existing file stays as it was until the new one is safely on disk. Throws
/// OutputError, also when `path` is one of `inputs`, and Cancelled if `stop` is requested before that moment.
void writeWholeFile(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs,
    const std::function<void(std::ostream&)>& write, const std::stop_token& stop = {});

/// `writeWholeFile` for a library that opens files itself. `make` receives the path of an empty temporary file.
void makeWholeFile(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs,
    const std::function<void(const std::filesystem::path& temporary)>& make, const std::stop_token& stop = {});

/// Throws OutputError if `path` is one of `inputs`.
void refuseToOverwrite(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

} // namespace kernlane
