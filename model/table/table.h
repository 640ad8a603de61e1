#pragma once

#include "model/base/maybe.h"
#include "model/base/time.h"

#include <functional>
#include <map>
#include <span>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

namespace kernlane {

/// A value, not its text: only writers and views format. std::monostate is "unknown".
using Cell = std::variant<std::monostate, std::int64_t, double, Picoseconds, std::string_view>;

inline bool isEmpty(const Cell& cell) { return std::holds_alternative<std::monostate>(cell); }
inline Cell toCell(std::string_view text) { return text.empty() ? Cell() : Cell(text); }
inline Cell toCell(std::size_t count) { return static_cast<std::int64_t>(count); }
inline Cell toCell(std::optional<double> value) { return value ? Cell(*value) : Cell(); }
inline Cell toCell(Maybe<Picoseconds> time) { return time ? Cell(*time) : Cell(); }
inline Cell toCell(Maybe<std::int64_t> number) { return number ? Cell(*number) : Cell(); }
/// 0 for text and for an empty cell. A time is in picoseconds.
double numberIn(const Cell& cell);

enum class ColumnType : std::uint8_t {
    Text,
    /// Text that is never shortened.
    Sentences,
    /// Text that is shortened for display.
    KernelName,
    /// Kernel names with `kernelSeparator` between them, of which only the first is displayed.
    KernelList,
    /// A shape, a list of types or a grid, which is displayed by `shapeText`.
    Shape,
    /// Text that is shortened for display from its beginning.
    Path,
    /// Names with semicolons between them, of which the last are displayed.
    CodePath,
    /// Text that is a JSON value.
    Json,
    /// Text that says whether the row's change is real.
    Verdict,
    /// A number that names something, such as a rank.
    Identifier,
    /// How deep the row lies in a tree, from 0. See model/table/tree.h.
    Depth,
    /// A number of no known meaning, which is shown as it is.
    Number,
    Count,
    /// A whole number that people see with a prefix, as in "51.6 G".
    Quantity,
    /// A real number that people see with three digits.
    Rate,
    /// Percent of a whole.
    Share,
    Duration,
    /// A duration on another scale than the table's others, such as one launch's beside sums. It has a unit of its own.
    SeparateDuration,
    /// A time counted from the trace's start.
    Timestamp,
    /// A duration with a sign.
    DurationOffset,
    /// A duration with a sign, where a rise is bad.
    DurationChange,
    PercentChange,
};

inline constexpr std::string_view kernelSeparator = " | ";

/// How a cell stands against a baseline that lies in another column.
struct CellChange {
    /// 1 for a real change for the worse, -1 for one for the better, and else 0.
    int trend = 0;
    std::optional<double> percent;
    /// What people see in place of a percentage: "new".
    std::string_view word;
    /// The change begins here and lasts.
    bool isOnset = false;
};

struct Column {
    /// Scripts use this name, so it never changes.
    std::string name;
    /// The heading that people see.
    std::string title;
    std::string description;
    ColumnType type = ColumnType::Text;
    /// Keeps its data alive, and may be called from any thread. Text lasts as long as the Table, except in SQL's `args`
    /// and after `rewriteTexts`, where it lasts until the same thread reads the column again.
    std::function<Cell(std::size_t row)> cell;
    /// What people see in place of these texts, which scripts rely on.
    std::map<std::string, std::string, std::less<>> labels;
    /// Null for most columns.
    std::function<CellChange(std::size_t row)> change;

    [[nodiscard]] bool isNumeric() const { return type >= ColumnType::Identifier; }
};

using RowIndices = std::vector<std::uint32_t>;

/// The window, the terminal, SQL and the exports all read a result as a Table. A Table computes its cells on demand and
/// is cheap to copy.
struct Table {
    std::vector<Column> columns;
    std::size_t rowCount = 0;

    [[nodiscard]] std::optional<std::size_t> find(std::string_view columnName) const;
    /// Throws UsageError, with the valid names, if there is no such column.
    [[nodiscard]] const Column& column(std::string_view name) const;
};

/// 1 for a change for the worse, -1 for one for the better, and 0 for any other cell.
int trendOf(const Column& column, const Cell& cell);
/// The trend of a cell that holds a real change, or of the change that its column gives it. Else 0.
int realTrendOf(const Table& table, std::size_t row, const Column& column);
/// False if the row's verdict is `same` or `noise`, so that its change should not catch the eye.
bool isRealChange(const Table& table, std::size_t row);

enum class SortOrder : std::uint8_t { Ascending, Descending };

RowIndices allRows(const Table& table);
/// Stable, with empty cells last in either order.
void sortRows(RowIndices& rows, const Column& column, SortOrder order);
/// The column to sort by for a person, who expects kernel names in the order in which they are displayed. Only one
/// thread may read it.
Column inDisplayOrder(Column column);
/// Keeps the rows in which some text cell, exact or as displayed, matches `filter`, a TextFilter pattern.
void searchRows(RowIndices& rows, const Table& table, std::string_view filter, const std::stop_token& stop);

Table withRows(const Table& table, RowIndices rows);
Table withColumns(const Table& table, std::span<const std::size_t> columns);
/// The columns with these names, in this order. A name that the table lacks is ignored.
Table withColumnsNamed(const Table& table, const std::vector<std::string>& names);
std::vector<std::string> columnNames(const Table& table);
/// Passes each text cell through `rewrite` when the cell is read.
void rewriteTexts(Column& column, std::function<std::string(std::string_view)> rewrite);

} // namespace kernlane
