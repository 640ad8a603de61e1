#pragma once

#include "model/base/parallel.h"
#include "model/reports/params.h"
#include "model/scope/scope.h"

#include <filesystem>
#include <vector>

namespace kernlane {

inline constexpr std::string_view strictRefusal
    = "data was skipped or damaged, and --strict is set. Nothing was written.";

/// The values of --threads, --max-memory and --strict. A `maxMemory` of 0 selects the default limit.
struct LoadFlags {
    unsigned threads = availableThreads();
    std::uint64_t maxMemory = 0;
    bool isStrict = false;
};

/// The user's additions to the readers' rules on which slices are launches, of which kind, and from which op.
struct LaunchChoices {
    /// The categories and tracks that --launches-from names.
    std::vector<std::string> launchesFrom;
    /// The absolute path of the --rules file, or an empty path.
    std::filesystem::path rulesFile;
    /// The absolute paths that --capture names.
    std::vector<std::filesystem::path> captures;

    /// The flags that make these choices.
    [[nodiscard]] std::vector<std::string> flags() const
    {
        std::vector<std::string> words;
        const auto add = [&](std::string_view flag, const std::string& value) {
            std::ranges::move(flagWithValue(flag, value), std::back_inserter(words));
        };
        for (const std::string& text : launchesFrom) {
            add("launches-from", text);
        }
        for (const std::filesystem::path& path : captures) {
            add("capture", path.string());
        }
        if (!rulesFile.empty()) {
            add("rules", rulesFile.string());
        }
        return words;
    }

    bool operator==(const LaunchChoices&) const = default;
};

/// What `kernlane open` asks of the window.
struct OpenRequest {
    std::vector<std::filesystem::path> paths;
    /// If there are baseline paths, they form the baseline, and `paths` form the candidate.
    std::vector<std::filesystem::path> baselinePaths;
    bool opensDemo = false;
    /// "serving", "ranks" or empty.
    std::string example;
    Scope scope;
    Scope baselineScope;
    /// One of `pageNames`. If it is empty, the window picks the page that suits the runs.
    std::string page;
    /// If this path is set, a picture of the window is saved there once loading ends, and the program exits.
    std::filesystem::path screenshot;
    std::optional<std::pair<int, int>> size;
    LoadFlags load;
    LaunchChoices choices;
};

/// Scripts rely on these values.
enum class ExitCode : std::uint8_t { Done = 0, GateFailed = 1, Usage = 2, InputOrOutput = 3, GateCannotJudge = 4 };

} // namespace kernlane
