#pragma once

#include "model/sql/connection.h"
#include "model/string_pool.h"

#include <map>

namespace kernlane::database {

/// The rows of one table in the order of writing, read by column name. Throws SqliteError, or std::invalid_argument
/// for a missing column or a value of the wrong kind.
class RowCursor {
public:
    RowCursor(Connection& connection, std::string_view table);

    bool next() { return m_statement.step(); }

    /// It lasts until the next call.
    std::string_view text(std::string_view column);
    Maybe<std::int64_t> number(std::string_view column);
    double real(std::string_view column) { return numberIn(value(column)); }
    /// The column holds nanoseconds.
    Maybe<Picoseconds> time(std::string_view column);
    [[noreturn]] void refuse(std::string_view column) const;

private:
    Cell value(std::string_view column);

    std::string_view m_table;
    Statement m_statement;
    std::map<std::string, int, std::less<>> m_columns;
    std::string m_digits;
};

} // namespace kernlane::database
