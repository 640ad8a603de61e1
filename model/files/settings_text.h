#pragma once

#include <filesystem>
#include <functional>

namespace kernlane {

/// Reads a file of up to 1 MiB that the flag `--NAME` names. Throws UsageError.
std::string readSettingsFile(const std::filesystem::path& path, std::string_view name);

/// Passes each line to `read`, trimmed, unless it is empty or begins with #. Throws UsageError if a line is not UTF-8.
/// Any UsageError gets `origin` and the line's number in front.
void readSettingsLines(
    std::string_view text, std::string_view origin, const std::function<void(std::string_view line)>& read);

} // namespace kernlane
