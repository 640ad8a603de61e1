#pragma once

#include "parsers/assembly/event_set.h"

namespace kernlane::perfetto {

using CategoryRole = std::pair<std::string_view, Role>;

/// Each profiler's table of categories is defined in `dialects/`.
std::span<const CategoryRole> rocprofV3Categories();
std::span<const CategoryRole> rocprofSysCategories();

/// Nothing if the table lacks the category.
inline std::optional<Role> roleAmong(std::span<const CategoryRole> table, std::string_view category)
{
    const auto found = std::ranges::find(table, category, &CategoryRole::first);
    return found != table.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace kernlane::perfetto
