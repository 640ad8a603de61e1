#pragma once

#include "model/table/table.h"

#include <limits>
#include <optional>

namespace kernlane {

/// The columns by which a query looks rows up.
struct IndexColumns {
    std::vector<int> equal;
    /// A column with a lower bound, an upper bound or both.
    std::optional<int> range;
    /// Another column with a lower bound. With the starts of intervals as `range`, it holds their ends.
    std::optional<int> reach;
};

struct IndexKey {
    /// The values of the `equal` columns, combined by `addEqual`.
    std::size_t hash = 0;
    double least = -std::numeric_limits<double>::infinity();
    double greatest = std::numeric_limits<double>::infinity();
    double leastReach = -std::numeric_limits<double>::infinity();

    /// Values that SQLite may take for equal, such as 5, 5.0 and '5', have the same effect.
    void addEqual(const Cell& value);
};

/// SQLite builds no index of its own on a virtual table, and without one a join takes quadratic time. A lookup may give
/// more rows than match, since SQLite checks each row again.
class RowIndex {
public:
    RowIndex(const Table& table, const IndexColumns& columns, const std::stop_token& stop);

    /// The positions from the first to before the second. Walk them with `nextFrom`.
    [[nodiscard]] std::pair<std::size_t, std::size_t> find(const IndexKey& key) const;
    /// The first position from this one on that has the key's reach, or one past all positions.
    [[nodiscard]] std::size_t nextFrom(std::size_t position, const IndexKey& key) const;
    [[nodiscard]] std::size_t rowAt(std::size_t position) const { return m_entries[position].row; }

private:
    struct Entry {
        std::size_t hash = 0;
        double value = 0;
        std::uint32_t row = 0;
    };

    void indexReaches(const Column& column);

    /// The rows that have values, sorted.
    std::vector<Entry> m_entries;
    /// A binary tree over the entries with its root at 1. Each node holds the greatest reach below it.
    std::vector<double> m_reaches;
};

} // namespace kernlane
