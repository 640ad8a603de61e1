#pragma once

#include <boost/sort/flat_stable_sort/flat_stable_sort.hpp>

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>
#include <vector>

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

/// A stable sort for large rows or a costly key: it takes each key once, and moves each row once.
template <class Row, class Key>
void sortLargestFirst(std::vector<Row>& rows, const Key& key)
{
    std::vector<std::pair<std::invoke_result_t<Key, const Row&>, std::size_t>> order;
    order.reserve(rows.size());
    for (const Row& row : rows) {
        order.emplace_back(std::invoke(key, row), order.size());
    }
    std::ranges::stable_sort(order, std::greater{}, [](const auto& each) -> const auto& { return each.first; });
    for (std::size_t first = 0; first < rows.size(); ++first) {
        if (order[first].second == first) {
            continue;
        }
        Row displaced = std::move(rows[first]);
        std::size_t place = first;
        for (; order[place].second != first; place = std::exchange(order[place].second, place)) {
            rows[place] = std::move(rows[order[place].second]);
        }
        rows[place] = std::move(displaced);
        order[place].second = place;
    }
}

} // namespace kernlane
