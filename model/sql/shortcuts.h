#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

// SQLite computes `args ->> 'key'` by parsing each whole record, on one thread, and looks no row up by an expression.
// A shortcut puts a hidden column with the same values in place of such an expression.

/// The hidden column that stands for `start_ns + duration_ns`.
inline constexpr std::string_view endShortcut = "kernlane end";
/// The hidden column that stands for `args ->> 'key'` is named by this prefix and the key in hex, because SQLite
/// ignores the case of names.
inline constexpr std::string_view argumentShortcut = "kernlane argument ";

struct Shortcut {
    /// A part of the query.
    std::string_view expression;
    std::string replacement;
    std::string column;
    /// Empty for `endShortcut`.
    std::string key;
};

/// In the order of the query. It goes by the spelling alone, so the caller must check that each name means a table's
/// column. `numericColumns` are the names that mean a number in every table.
std::vector<Shortcut> findShortcuts(std::string_view sql, std::span<const std::string> numericColumns);

std::string withShortcuts(std::string_view sql, std::span<const Shortcut> shortcuts);

} // namespace kernlane
