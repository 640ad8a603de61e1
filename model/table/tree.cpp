#include "model/table/tree.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace kernlane {
namespace {

bool isTree(const Table& table) { return std::ranges::count(table.columns, ColumnType::Depth, &Column::type) > 0; }

std::size_t depthOf(const Table& table, std::size_t row)
{
    const auto depths = std::ranges::find(table.columns, ColumnType::Depth, &Column::type);
    return depths != table.columns.end() ? static_cast<std::size_t>(numberIn(depths->cell(row))) : 0;
}

/// A root's parent is `table.rowCount`.
RowIndices parentRows(const Table& table)
{
    RowIndices parents(table.rowCount);
    RowIndices path;
    for (std::uint32_t row = 0; row < table.rowCount; ++row) {
        path.resize(std::min(path.size(), depthOf(table, row)));
        parents[row] = path.empty() ? static_cast<std::uint32_t>(table.rowCount) : path.back();
        path.push_back(row);
    }
    return parents;
}

} // namespace

std::string indentOf(const Table& table, std::size_t row, std::size_t column)
{
    std::string indent;
    for (std::size_t level = column == 0 ? depthOf(table, row) : 0; level > 0; --level) {
        indent += "· "; // Markdown would drop plain spaces.
    }
    return indent;
}

void addAncestors(RowIndices& rows, const Table& table)
{
    if (!isTree(table)) {
        return;
    }
    const RowIndices parents = parentRows(table);
    std::vector<bool> isKept(table.rowCount);
    for (std::uint32_t row : std::exchange(rows, allRows(table))) {
        for (; row < table.rowCount && !isKept[row]; row = parents[row]) {
            isKept[row] = true;
        }
    }
    std::erase_if(rows, [&](std::uint32_t row) { return !isKept[row]; });
}

void sortSiblings(RowIndices& rows, const Table& table, const Column& column, SortOrder order)
{
    sortRows(rows, column, order);
    if (!isTree(table)) {
        return;
    }
    const RowIndices parents = parentRows(table);
    // In reverse order, since they are taken from the end of a stack.
    std::vector<RowIndices> children(table.rowCount + 1);
    for (const std::uint32_t row : std::views::reverse(rows)) {
        children[parents[row]].push_back(row);
    }
    rows.clear();
    for (RowIndices stack = children.back(); !stack.empty();) {
        rows.push_back(stack.back());
        stack.pop_back();
        std::ranges::copy(children[rows.back()], std::back_inserter(stack));
    }
}

} // namespace kernlane
