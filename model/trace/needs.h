#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace kernlane {

/// What a load must keep beyond the launches' own fields and launch settings, the signposts and the steps. The default
/// is everything.
struct Needs {
    /// The timeline's slices, with their parents and arguments. Without them, a launch of a run with many files also
    /// loses its issue time, line, slices and record, and `Trace::launchNumber` throws.
    bool events = true;
    /// Every optional column that a file has, and not only those in `columns`.
    bool allColumns = true;
    /// The names of optional launch and slice columns.
    std::vector<std::string_view> columns;

    [[nodiscard]] bool wants(std::string_view column) const
    {
        return allColumns || std::ranges::count(columns, column) > 0;
    }
};

inline const Needs launchesOnly{.events = false, .allColumns = false};

} // namespace kernlane
