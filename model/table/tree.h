#pragma once

#include "model/table/table.h"

namespace kernlane {

// A Table is a tree if it has a column of the type Depth. Its rows are then in depth-first order, and a row's parent is
// the nearest row above it that is less deep. For any other table, these functions treat every row as a root.

/// What goes in front of a cell's text for people. Only the first column is indented.
std::string indentOf(const Table& table, std::size_t row, std::size_t column);
/// Adds the ancestors of `rows`, which must be ascending, so that a search or a filter leaves no orphans.
void addAncestors(RowIndices& rows, const Table& table);
/// Sorts each row among its siblings, and keeps its descendants below it. `rows` must hold each row's ancestors.
void sortSiblings(RowIndices& rows, const Table& table, const Column& column, SortOrder order);

} // namespace kernlane
