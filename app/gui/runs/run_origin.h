#pragma once

#include "app/launch_choices.h"
#include "model/base/diagnostics.h"

#include <filesystem>

namespace kernlane {

/// A file, folder or archive that holds a run, or part of it.
struct RunInput {
    /// Absolute, unless it names one of the built-in examples.
    std::filesystem::path path;
    /// The names of this run's traces from the end of `path` on: "/b/rank-0.json". None for all that a file holds.
    std::vector<std::string> members;
    /// Of the files on disk that were read.
    std::uint64_t size = 0;
    std::string fingerprint;
    bool isFolder = false;
    bool holdsOtherRuns = false;

    [[nodiscard]] bool isExample() const { return !path.is_absolute(); }
};

/// Enough to load a run again.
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
    /// Those of its load, damaged ones too. No export may replace one.
    std::vector<std::filesystem::path> filesToKeep;
    /// About the files: those beside the traces that were passed over, and changes since a workspace was saved.
    std::vector<Notice> notices;

    /// Whether a file of it was written since. One that is gone does not count.
    [[nodiscard]] bool hasChangedOnDisk() const;
    /// Whether it came from this input, and no file of it has changed since.
    [[nodiscard]] bool isCurrentCopyOf(const std::filesystem::path& input) const;
};

/// Sets the input's size and fingerprint from these files of it. It reads only their beginnings and ends.
void takeFingerprint(RunInput& input, const std::vector<std::filesystem::path>& files);

} // namespace kernlane
