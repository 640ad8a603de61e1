#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>
#include <stop_token>

namespace kernlane {

/// Writes the file whole or not at all: an older one stays as it was until the new one is safely on disk. Throws
/// OutputError, also when `path` is one of `inputs`, and Cancelled if `stop` is requested before that moment.
void writeWholeFile(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs,
    const std::function<void(std::ostream&)>& write, const std::stop_token& stop = {});

/// The same for a library that writes files itself. `make` gets the path of an empty draft.
void makeWholeFile(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs,
    const std::function<void(const std::filesystem::path& draft)>& make, const std::stop_token& stop = {});

/// Throws OutputError if `path` is one of `inputs`.
void refuseToOverwrite(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

} // namespace kernlane
