#pragma once

#include <boost/sort/flat_stable_sort/flat_stable_sort.hpp>

#include <functional>
#include <ranges>

namespace kernlane {

/// A stable sort that needs little memory, and is fast on the long sorted runs that profilers write.
template <std::ranges::random_access_range Range, class Key = std::identity>
void sortMostlyOrdered(Range&& range, Key key = {})
{
    const auto comesFirst
        = [&](const auto& left, const auto& right) { return std::invoke(key, left) < std::invoke(key, right); };
    if (!std::is_sorted(range.begin(), range.end(), comesFirst)) {
        boost::sort::flat_stable_sort(range.begin(), range.end(), comesFirst);
    }
}

} // namespace kernlane
