#include "parsers/formats/database/tables.h"

#include "model/table/writers.h"

#include <fmt/core.h>

#include <cmath>

namespace kernlane::database {

RowCursor::RowCursor(Tables& tables, std::string_view table)
    : m_table(table)
    , m_tables(tables)
{
    tables.open(table);
}

std::string_view RowCursor::text(std::string_view column)
{
    const Cell cell = value(column);
    const auto* text = std::get_if<std::string_view>(&cell);
    return text != nullptr ? *text : std::string_view(m_digits = exactText(cell));
}

Maybe<std::int64_t> RowCursor::number(std::string_view column)
{
    const Cell cell = value(column);
    const auto* number = std::get_if<std::int64_t>(&cell);
    if (number == nullptr && !isEmpty(cell)) {
        refuse(column);
    }
    return number != nullptr ? *number : Maybe<std::int64_t>();
}

Maybe<Picoseconds> RowCursor::time(std::string_view column)
{
    const Cell cell = value(column);
    if (isEmpty(cell)) {
        return std::nullopt;
    }
    const auto* exact = std::get_if<Picoseconds>(&cell);
    const double nanoseconds = exact != nullptr ? inUnit(*exact, unitNs) : numberIn(cell);
    if (std::holds_alternative<std::string_view>(cell)
        || std::abs(nanoseconds) > 1.1 * static_cast<double>(longestSpan.count())) {
        refuse(column);
    }
    if (exact != nullptr) {
        return *exact;
    }
    const double whole = std::floor(nanoseconds);
    return Nanoseconds(std::llround(whole)) + Picoseconds(std::llround((nanoseconds - whole) * 1000));
}

void RowCursor::refuse(std::string_view column) const
{
    throw std::invalid_argument(fmt::format("{}.{} is missing, or holds a value that does not fit", m_table, column));
}

Cell RowCursor::value(std::string_view column)
{
    if (const std::optional<Cell> cell = m_tables.value(column)) {
        return *cell;
    }
    refuse(column);
}

} // namespace kernlane::database
