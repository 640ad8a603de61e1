#pragma once

#include "model/base/diagnostics.h"
#include "model/sql/connection.h"
#include "parsers/io/spool.h"

#include <optional>
#include <set>

namespace kernlane {

/// The first bytes of a rollback journal whose transaction is still open.
inline constexpr std::string_view hotJournalMagic = "\xD9\xD5\x05\xF9\x20\xA1\x63\xD7";

bool isSqlite(PeekStream& in);

/// Another program's SQLite file. It is never written to, and nothing is put beside it. Throws SqliteError.
class DatabaseFile {
public:
    /// Works on a temporary copy if the database is not a plain file on disk, or if a write-ahead log or a hot journal
    /// has to be applied to it.
    DatabaseFile(PeekStream& in, const std::stop_token& stop);

    /// Whether the database has a table or a view of that name.
    [[nodiscard]] bool has(std::string_view name) const { return m_tables.contains(name) || m_views.contains(name); }
    [[nodiscard]] const std::set<std::string, std::less<>>& tables() const { return m_tables; }
    [[nodiscard]] Connection& connection() { return m_connection; }
    /// Whether a hot journal undid an unfinished transaction.
    [[nodiscard]] bool wasRolledBack() const { return m_wasRolledBack; }

    /// Advances the stream by the pages that SQLite has read, which is what the load's progress counts. TableScan
    /// calls this by itself.
    void reportProgress();
    /// Can be cancelled, although SQLite counts rows in a single step.
    std::int64_t countRows(const std::string& table);

private:
    Connection open(PeekStream& in, const std::stop_token& stop);

    PeekStream* m_in;
    std::stop_token m_stop;
    std::optional<SpooledFile> m_copy;
    bool m_wasRolledBack = false;
    Connection m_connection;
    std::uint64_t m_pageBytes;
    std::set<std::string, std::less<>> m_tables;
    std::set<std::string, std::less<>> m_views;
};

/// One pass over a table. A missing table has no rows, and a missing column gives unknown values.
class TableScan {
public:
    using Column = std::optional<int>;

    /// With no `columns`, all are read.
    TableScan(DatabaseFile& file, std::string table, std::initializer_list<std::string_view> columns = {});

    /// The first of these columns that exists.
    [[nodiscard]] Column column(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] Column column(std::string_view name) const { return column({name}); }
    /// Like `column`, but throws InputError if the table exists and has none of these columns.
    [[nodiscard]] Column require(std::initializer_list<std::string_view> names) const;
    /// Leaves these columns out of `json`.
    void hide(std::initializer_list<std::string_view> names);

    bool next();
    [[nodiscard]] Maybe<std::int64_t> number(Column column);
    /// Returns valid UTF-8. The view lasts until the next call.
    [[nodiscard]] std::string_view text(Column column);
    /// The row's numbers and texts as a JSON object, after the caller's own `members`. Empty if there are none.
    /// The view lasts until the next call.
    [[nodiscard]] std::string_view json(std::string_view members = {});
    /// The current row's number within its table.
    [[nodiscard]] FilePosition position() const { return FilePosition::row(m_rowsRead - 1); }

private:
    DatabaseFile* m_file;
    std::string m_table;
    Statement m_statement;
    std::vector<std::string> m_names;
    /// The index and the `"name":` prefix of each column that `json` includes.
    std::vector<std::pair<int, std::string>> m_keys;
    std::uint64_t m_rowsRead = 0;
    std::string m_json;
};

/// Adds a note that lists the unread tables of events, with their row counts. `isUnread` is asked about each table.
void noteUnreadTables(
    DatabaseFile& file, const std::function<bool(const std::string& table)>& isUnread, Diagnostics& diagnostics);

} // namespace kernlane
