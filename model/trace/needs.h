#pragma once

#include <string_view>
#include <vector>

namespace kernlane {

/// What a load must keep beyond the launches' own fields and launch settings, the signposts and the steps. The default
/// is everything.
struct Needs {
    /// The timeline's slices, with their parents and arguments.
    bool events = true;
    /// Every optional column that a file has, and not only those in `columns`.
    bool allColumns = true;
    /// The names of optional launch and slice columns.
    std::vector<std::string_view> columns;
};

inline const Needs launchesOnly{.events = false, .allColumns = false};

} // namespace kernlane
