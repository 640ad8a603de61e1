#pragma once

#include "model/table/display_format.h"

#include <map>
#include <memory>

namespace kernlane {

/// A Table as it is on show: searched, filtered, sorted and with its format worked out.
struct ShownTable {
    Table table;
    std::shared_ptr<const DisplayFormat> format;
    /// Rows of `table`, from top to bottom.
    RowIndices rows;
    /// Of those rows, for each column; none if the table has no totals.
    std::vector<Cell> totals;
    /// The columns that have one value in all rows of `table`, and so are shown once.
    std::vector<std::size_t> uniformColumns;
};

/// How a Table is to be shown. Columns go by name, and those that the table lacks are passed over.
struct Arrangement {
    std::string search;
    /// A condition for each filtered column, as `filterRows` takes it.
    std::map<std::string, std::string> filters;
    std::string sortColumn;
    SortOrder order = SortOrder::Ascending;
    std::vector<std::string> summedColumns;
    /// These are shown once if they are uniform.
    std::vector<std::string> foldableColumns;
};

/// `format` is worked out if it is null.
ShownTable arranged(const Table& table, std::shared_ptr<const DisplayFormat> format, const Arrangement& arrangement,
    const std::stop_token& stop);

} // namespace kernlane
