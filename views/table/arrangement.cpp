#include "views/table/arrangement.h"

#include "model/base/errors.h"
#include "model/table/tree.h"
#include "views/table/column_filter.h"

#include <algorithm>

namespace kernlane {
namespace {

/// Returns an empty cell if all the cells are empty.
Cell sumOfRows(const Column& column, const RowIndices& rows)
{
    Cell sum;
    for (const std::uint32_t row : rows) {
        const Cell cell = column.cell(row);
        if (isEmpty(sum) || isEmpty(cell)) {
            sum = isEmpty(sum) ? cell : sum;
        } else if (const auto* time = std::get_if<Picoseconds>(&cell)) {
            sum = checkedSum(std::get<Picoseconds>(sum), *time);
        } else if (std::holds_alternative<std::int64_t>(sum) && std::holds_alternative<std::int64_t>(cell)) {
            sum = std::get<std::int64_t>(sum) + std::get<std::int64_t>(cell);
        } else {
            sum = numberIn(sum) + numberIn(cell);
        }
    }
    return sum;
}

bool isUniform(const Column& column, std::size_t rowCount, const std::stop_token& stop)
{
    const Cell first = rowCount > 1 ? column.cell(0) : Cell();
    for (std::size_t row = 1; row < rowCount && !isEmpty(first); ++row) {
        throwIfStopped(stop);
        if (column.cell(row) != first) {
            return false;
        }
    }
    return !isEmpty(first);
}

} // namespace

ShownTable arranged(const Table& table, std::shared_ptr<const DisplayFormat> format, const Arrangement& arrangement,
    const std::stop_token& stop)
{
    constexpr std::size_t textWidth = 120;
    ShownTable shown{
        table, format ? std::move(format) : std::make_shared<const DisplayFormat>(table, textWidth), allRows(table)};
    for (const auto& [name, condition] : arrangement.filters) {
        if (const std::optional<std::size_t> column = table.find(name)) {
            filterRows(shown.rows, table.columns[*column], condition, stop);
        }
    }
    if (!arrangement.search.empty()) {
        searchRows(shown.rows, table, arrangement.search, stop);
    }
    addAncestors(shown.rows, table);
    if (const std::optional<std::size_t> column = table.find(arrangement.sortColumn)) {
        sortSiblings(shown.rows, table, inDisplayOrder(table.columns[*column]), arrangement.order);
    }
    for (const std::string& name : arrangement.summedColumns) {
        if (const std::optional<std::size_t> column = table.find(name)) {
            shown.totals.resize(table.columns.size());
            shown.totals[*column] = sumOfRows(table.columns[*column], shown.rows);
        }
    }
    for (const std::string& name : arrangement.foldableColumns) {
        if (const std::optional<std::size_t> column = table.find(name);
            column && isUniform(table.columns[*column], table.rowCount, stop)) {
            shown.uniformColumns.push_back(*column);
        }
    }
    return shown;
}

} // namespace kernlane
