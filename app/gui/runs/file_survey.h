#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

namespace kernlane {

/// A trace or an archive on disk, before it is loaded.
struct SurveyedFile {
    std::filesystem::path path;
    /// Of an archive, that of its first trace.
    std::string format;
    std::uint64_t size = 0;
    /// A rough guess.
    std::uint64_t memoryNeeded = 0;
};

/// The traces and archives at these paths if there are several and together they may not fit into `memory`; else none.
std::vector<SurveyedFile> filesIfTooLarge(
    const std::vector<std::filesystem::path>& paths, std::uint64_t memory, const std::stop_token& stop);

} // namespace kernlane
