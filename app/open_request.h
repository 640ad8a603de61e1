#pragma once

#include "app/launch_choices.h"
#include "model/scope/scope.h"

#include <filesystem>

namespace kernlane {

/// The window's tabs, in their order.
enum class View : std::uint8_t { Overview, Timeline, Kernels, Compare, Ops, Llo, Sql };
inline constexpr std::array<std::string_view, 7> viewNames{
    "overview", "timeline", "kernels", "compare", "ops", "llo", "sql"};

inline constexpr std::string_view strictRefusal
    = "data was skipped or damaged, and --strict is set. Nothing was written.";

/// What `kernlane open` asks of the window.
struct OpenRequest {
    std::vector<std::filesystem::path> paths;
    /// If not empty, these make the baseline and `paths` the candidate.
    std::vector<std::filesystem::path> baselinePaths;
    bool opensDemo = false;
    Scope scope;
    Scope baselineScope;
    std::optional<View> view;
    /// If not empty, the window is saved here once it has settled, and the program ends.
    std::filesystem::path screenshot;
    std::optional<std::pair<int, int>> size;
    unsigned threads = 1;
    /// 0 for the default.
    std::uint64_t maxMemory = 0;
    bool isStrict = false;
    LaunchChoices choices;
};

/// A contract with scripts.
enum class ExitCode : std::uint8_t { Done = 0, GateFailed = 1, Usage = 2, InputOrOutput = 3, GateCannotJudge = 4 };

} // namespace kernlane
