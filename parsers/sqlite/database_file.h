#pragma once

#include "model/base/diagnostics.h"
#include "model/sql/connection.h"
#include "parsers/io/spool.h"

#include <map>
#include <optional>

namespace kernlane {

/// How a rollback journal begins while its transaction is open.
inline constexpr std::string_view hotJournalMagic = "\xD9\xD5\x05\xF9\x20\xA1\x63\xD7";

bool isSqlite(PeekStream& in);

/// Another program's SQLite file. It is never written to, and nothing is put beside it. Throws SqliteError.
class DatabaseFile {
public:
    /// One that is not a plain file on disk is read to its end, into a working copy. So is one with a write-ahead log
    /// or a hot journal beside it, which is applied to the copy.
    DatabaseFile(PeekStream& in, const std::stop_token& stop);

    /// Whether it has a table or a view of that name.
    [[nodiscard]] bool has(std::string_view name) const { return m_isTable.contains(name); }
    /// Without the views.
    [[nodiscard]] std::vector<std::string> tables() const;
    [[nodiscard]] Connection& connection() { return m_connection; }
    /// Whether a hot journal undid an unfinished transaction.
    [[nodiscard]] bool wasRolledBack() const { return m_wasRolledBack; }

private:
    Connection open(PeekStream& in, const std::stop_token& stop);

    std::optional<SpooledFile> m_copy;
    bool m_wasRolledBack = false;
    Connection m_connection;
    std::map<std::string, bool, std::less<>> m_isTable;
};

/// One pass over a table. A table that is not there has no rows, and a column that is not there is unknown.
class TableScan {
public:
    using Column = std::optional<int>;

    /// With no `columns`, all are read.
    TableScan(DatabaseFile& file, std::string table, std::initializer_list<std::string_view> columns = {});

    /// The first of these that is there.
    [[nodiscard]] Column column(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] Column column(std::string_view name) const { return column({name}); }
    /// Throws InputError if the table is there and the column is not.
    [[nodiscard]] Column require(std::initializer_list<std::string_view> names) const;
    /// Those that `json` is not to show.
    void hide(std::initializer_list<std::string_view> names);

    bool next();
    [[nodiscard]] Maybe<std::int64_t> number(Column column);
    /// Valid UTF-8, which lasts until the next call.
    [[nodiscard]] std::string_view text(Column column);
    /// The row's numbers and texts as a JSON object, after any `members` of the caller's. Empty if there are none.
    /// It lasts until the next call.
    [[nodiscard]] std::string_view json(std::string_view members = {});
    /// Rows count within their table.
    [[nodiscard]] FilePosition place() const { return FilePosition::row(m_rowsRead - 1); }

private:
    std::string m_table;
    Statement m_statement;
    std::vector<std::string> m_names;
    /// Each column that is shown, with its `"name":`.
    std::vector<std::pair<int, std::string>> m_keys;
    std::uint64_t m_rowsRead = 0;
    std::string m_json;
};

/// States which tables of events go unread, with their rows. `isUnread` is asked about each table.
void noteUnreadTables(
    DatabaseFile& file, const std::function<bool(const std::string& table)>& isUnread, Diagnostics& diagnostics);

} // namespace kernlane
