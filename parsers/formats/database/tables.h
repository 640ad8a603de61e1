#pragma once

#include "model/table/table.h"
#include "model/trace/source.h"
#include "parsers/io/byte_stream.h"

namespace kernlane::database {

/// The tables of an export, one at a time.
class Tables {
public:
    virtual ~Tables() = default;

    virtual void open(std::string_view table) = 0;
    virtual bool next() = 0;
    /// Nothing if the column is missing or unreadable. Text lasts until the next call.
    virtual std::optional<Cell> value(std::string_view column) = 0;
};

/// The rows of one table in the order of writing, read by column name. Throws SqliteError, or std::invalid_argument
/// for a missing column or a value of the wrong kind.
class RowCursor {
public:
    RowCursor(Tables& tables, std::string_view table);

    bool next() { return m_tables.next(); }

    /// The view is valid until the next call.
    std::string_view text(std::string_view column);
    Maybe<std::int64_t> number(std::string_view column);
    double real(std::string_view column) { return numberIn(value(column)); }
    /// The column holds nanoseconds.
    Maybe<Picoseconds> time(std::string_view column);
    [[noreturn]] void refuse(std::string_view column) const;

private:
    Cell value(std::string_view column);

    std::string_view m_table;
    Tables& m_tables;
    std::string m_digits;
};

/// The version of a JSON export. Nothing if its lines were reformatted, which makes it a plain Chrome trace.
std::optional<std::int64_t> jsonExportVersion(PeekStream& in);

/// The lists of a JSON export as tables, which must be opened in the file's order. `events` and then `counters` are
/// both read from `traceEvents`.
std::unique_ptr<Tables> openJsonTables(PeekStream& in, const std::stop_token& stop);

/// Makes Sources of an export's tables. Throws what RowCursor does, or nlohmann::json::exception.
std::vector<Source> readExportedTables(Tables& tables, std::string_view format, unsigned threads);

} // namespace kernlane::database
