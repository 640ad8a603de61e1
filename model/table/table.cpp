#include "model/table/table.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/table/kernel_labels.h"
#include "model/table/text_filter.h"
#include "model/trace/shape.h"

#include <fmt/format.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <unordered_map>

namespace kernlane {
namespace {

bool comesBefore(const Cell& left, const Cell& right)
{
    // A query's column can hold integers beside reals.
    const bool isMixed = left.index() != right.index() && !std::holds_alternative<std::string_view>(left)
        && !std::holds_alternative<std::string_view>(right);
    return isMixed ? numberIn(left) < numberIn(right) : left < right;
}

bool matchesAsDisplayed(const TextFilter& pattern, std::string_view text, ColumnType type)
{
    if (type != ColumnType::Shape) {
        return type == ColumnType::KernelName && pattern.matches(shortKernelName(text));
    }
    // Few keyboards have the sign ×, so the letter x stands for it too.
    std::string typed(text);
    std::ranges::replace(typed, ',', 'x');
    return pattern.matches(shapeText(text)) || pattern.matches(typed);
}

} // namespace

double numberIn(const Cell& cell)
{
    if (const auto* time = std::get_if<Picoseconds>(&cell)) {
        return static_cast<double>(time->count());
    }
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        return static_cast<double>(*integer);
    }
    const auto* real = std::get_if<double>(&cell);
    return real != nullptr ? *real : 0;
}

std::optional<std::size_t> Table::find(std::string_view columnName) const
{
    const auto found = std::ranges::find(columns, columnName, &Column::name);
    return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

const Column& Table::column(std::string_view name) const
{
    if (const std::optional<std::size_t> index = find(name)) {
        return columns[*index];
    }
    throw UsageError(fmt::format("no column \"{}\". The columns are {}.", name, fmt::join(columnNames(*this), ", ")));
}

int trendOf(const Column& column, const Cell& cell)
{
    if (column.type < ColumnType::DurationChange || numberIn(cell) == 0) {
        return 0;
    }
    return numberIn(cell) > 0 ? 1 : -1;
}

bool isRealChange(const Table& table, std::size_t row)
{
    const auto verdicts = std::ranges::find(table.columns, ColumnType::Verdict, &Column::type);
    const Cell verdict = verdicts != table.columns.end() ? verdicts->cell(row) : Cell();
    return verdict != Cell("same") && verdict != Cell("noise");
}

int realTrendOf(const Table& table, std::size_t row, const Column& column)
{
    if (column.change) {
        return column.change(row).trend;
    }
    return isRealChange(table, row) ? trendOf(column, column.cell(row)) : 0;
}

RowIndices allRows(const Table& table)
{
    RowIndices rows(table.rowCount);
    std::iota(rows.begin(), rows.end(), 0U);
    return rows;
}

void sortRows(RowIndices& rows, const Column& column, SortOrder order)
{
    using Keyed = std::pair<Cell, std::uint32_t>;
    std::vector<Keyed> keyed;
    keyed.reserve(rows.size());
    RowIndices unknown;
    for (const std::uint32_t row : rows) {
        const Cell cell = column.cell(row);
        if (isEmpty(cell)) {
            unknown.push_back(row);
        } else {
            keyed.emplace_back(cell, row);
        }
    }
    std::ranges::stable_sort(keyed, [order](const Keyed& left, const Keyed& right) {
        return order == SortOrder::Ascending ? comesBefore(left.first, right.first)
                                             : comesBefore(right.first, left.first);
    });
    std::ranges::copy(unknown, std::ranges::transform(keyed, rows.begin(), &Keyed::second).out);
}

Column inDisplayOrder(Column column)
{
    if (column.type == ColumnType::KernelName) {
        const auto names = std::make_shared<std::unordered_map<const char*, std::string>>();
        column.cell = [cell = column.cell, names](std::size_t row) {
            const Cell value = cell(row);
            const auto* name = std::get_if<std::string_view>(&value);
            if (name == nullptr) {
                return value;
            }
            const auto [entry, isNew] = names->try_emplace(name->data());
            return Cell(isNew ? entry->second = lowered(shortKernelName(*name)) : entry->second);
        };
    }
    return column;
}

void searchRows(RowIndices& rows, const Table& table, std::string_view filter, const std::stop_token& stop)
{
    const TextFilter pattern(filter);
    // Cells share their interned text, so each distinct text is matched once, found by its address.
    std::unordered_map<const char*, bool> verdicts;
    const auto matches = [&](const Cell& cell, ColumnType type) {
        const auto* text = std::get_if<std::string_view>(&cell);
        if (text == nullptr) {
            return false;
        }
        const auto [verdict, isNew] = verdicts.try_emplace(text->data(), false);
        if (isNew) {
            verdict->second = pattern.matches(*text) || matchesAsDisplayed(pattern, *text, type);
        }
        return verdict->second;
    };
    std::erase_if(rows, [&](std::uint32_t row) {
        throwIfStopped(stop);
        return std::ranges::none_of(table.columns,
            [&](const Column& column) { return !column.isNumeric() && matches(column.cell(row), column.type); });
    });
}

Table withRows(const Table& table, RowIndices rows)
{
    const auto picked = std::make_shared<const RowIndices>(std::move(rows));
    Table result{table.columns, picked->size()};
    for (Column& column : result.columns) {
        column.cell = [picked, cell = std::move(column.cell)](std::size_t row) { return cell((*picked)[row]); };
        if (column.change) {
            column.change
                = [picked, change = std::move(column.change)](std::size_t row) { return change((*picked)[row]); };
        }
    }
    return result;
}

Table withColumns(const Table& table, std::span<const std::size_t> columns)
{
    Table result{.rowCount = table.rowCount};
    for (const std::size_t index : columns) {
        result.columns.push_back(table.columns[index]);
    }
    return result;
}

Table withColumnsNamed(const Table& table, const std::vector<std::string>& names)
{
    Table result{.rowCount = table.rowCount};
    for (const std::string& name : names) {
        if (table.find(name)) {
            result.columns.push_back(table.column(name));
        }
    }
    return result;
}

std::vector<std::string> columnNames(const Table& table)
{
    std::vector<std::string> names;
    std::ranges::transform(table.columns, std::back_inserter(names), &Column::name);
    return names;
}

void rewriteTexts(Column& column, std::function<std::string(std::string_view)> rewrite)
{
    const auto buffers = std::make_shared<tbb::enumerable_thread_specific<std::string>>();
    column.cell = [cell = column.cell, rewrite = std::move(rewrite), buffers](std::size_t row) {
        const Cell value = cell(row);
        const auto* text = std::get_if<std::string_view>(&value);
        return text != nullptr ? toCell(buffers->local() = rewrite(*text)) : value;
    };
}

} // namespace kernlane
