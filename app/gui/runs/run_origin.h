#pragma once

#include "app/open_request.h"
#include "model/base/diagnostics.h"

#include <filesystem>

namespace kernlane {

/// A file, folder or archive that holds a run or a part of a run.
struct RunInput {
    /// The path is absolute, unless it names a built-in example.
    std::filesystem::path path;
    /// This run's traces as suffixes of `path`, such as "/b/rank-0.json". Empty if the run is the whole input.
    std::vector<std::string> members;
    /// The total size of the files on disk that were read.
    std::uint64_t size = 0;
    std::string fingerprint;
    bool isFolder = false;
    bool holdsOtherRuns = false;

    [[nodiscard]] bool isExample() const { return !path.is_absolute(); }
};

/// Describes how to load a run again.
struct RunRecipe {
    std::string name;
    std::vector<RunInput> inputs;
    LaunchChoices choices;
};

/// Where a run came from.
struct RunOrigin {
    std::vector<RunInput> inputs;
    LaunchChoices choices;
    std::vector<std::pair<std::filesystem::path, std::filesystem::file_time_type>> filesRead;
    /// Every file that the load read, including damaged ones. An export must not overwrite any of these files.
    std::vector<std::filesystem::path> filesToKeep;
    /// Notices about skipped files, and about files that changed after the workspace was saved.
    std::vector<Notice> notices;

    /// Whether a file of the run was modified after the load. A deleted file does not count.
    [[nodiscard]] bool hasChangedOnDisk() const;
    /// Whether the run holds all of `input`, and none of the run's files has changed.
    [[nodiscard]] bool isCurrentCopyOf(const std::filesystem::path& input) const;
};

} // namespace kernlane
