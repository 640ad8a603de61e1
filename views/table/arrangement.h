#pragma once

#include "model/table/display_format.h"

#include <map>
#include <memory>

namespace kernlane {

/// A Table as displayed: searched, filtered, sorted, and with its display format.
struct ShownTable {
    Table table;
    std::shared_ptr<const DisplayFormat> format;
    /// Rows of `table`, from top to bottom.
    RowIndices rows;
    /// Each column's total over `rows`. Empty if the table has no totals.
    std::vector<Cell> totals;
    /// The columns that have one value in all rows of `table`, and so are shown once.
    std::vector<std::size_t> uniformColumns;
};

/// How to display a Table. Columns are identified by name, and names that the table lacks are ignored.
struct Arrangement {
    std::string search;
    /// A condition for each filtered column, as `filterRows` takes it.
    std::map<std::string, std::string> filters;
    std::string sortColumn;
    SortOrder order = SortOrder::Ascending;
    std::vector<std::string> summedColumns;
    /// Each of these columns is shown as a single value if all its cells are equal.
    std::vector<std::string> foldableColumns;
};

/// Computes the display format if `format` is null.
ShownTable arranged(const Table& table, std::shared_ptr<const DisplayFormat> format, const Arrangement& arrangement,
    const std::stop_token& stop);

} // namespace kernlane
