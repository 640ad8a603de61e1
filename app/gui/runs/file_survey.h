#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

namespace kernlane {

/// A trace or an archive on disk, before it is loaded.
struct SurveyedFile {
    std::filesystem::path path;
    /// For an archive, the format of its first trace.
    std::string format;
    std::uint64_t size = 0;
    std::uint64_t estimatedMemory = 0;
};

/// Lists the traces and archives at `paths` if there are several and they may not fit into `memory` together.
std::vector<SurveyedFile> filesIfTooLarge(
    const std::vector<std::filesystem::path>& paths, std::uint64_t memory, const std::stop_token& stop);

} // namespace kernlane
