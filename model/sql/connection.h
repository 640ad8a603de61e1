#pragma once

#include "model/table/table.h"

#include <filesystem>
#include <memory>
#include <stdexcept>

struct sqlite3;
struct sqlite3_stmt;

namespace kernlane {

/// SQLite's own message. Callers say which file it is about and what to do.
class SqliteError : public std::runtime_error {
public:
    SqliteError(const std::string& message, bool isInStatement)
        : std::runtime_error(message)
        , m_isInStatement(isInStatement)
    {
    }
    /// True if the SQL is at fault, false if the file or the machine is.
    [[nodiscard]] bool isInStatement() const { return m_isInStatement; }

private:
    bool m_isInStatement;
};

/// Quotes an identifier, so that no text can inject SQL.
std::string sqlName(std::string_view name);
/// A time becomes nanoseconds: an integer if it is whole, else a real.
Cell sqlValue(const Cell& cell);
/// `("kernel" TEXT, "start_ns" NUMERIC)`. A column named `id` is the key.
std::string columnDefinitions(const Table& table);

class Statement {
public:
    explicit Statement(sqlite3_stmt* handle);

    /// Moves to the next row. Returns false at the end, after which the statement can run again.
    bool step();
    /// Parameters count from 0.
    void bind(int parameter, const Cell& value);
    /// Like `bind`, but a text is not copied, so it must last until the statement has run.
    void bindInPlace(int parameter, const Cell& value);

    [[nodiscard]] std::vector<std::string> columnNames();
    /// Text is valid UTF-8 and lasts until the next call. A blob is returned as hex digits.
    Cell value(int column);
    [[nodiscard]] sqlite3_stmt* handle() { return m_handle.get(); }

private:
    void bind(int parameter, const Cell& value, void (*keepText)(void*));

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_handle;
    std::string m_text;
};

class Connection {
public:
    enum class Access : std::uint8_t {
        Read,
        /// Creates no lock, journal or index beside the file, and therefore ignores a write-ahead log.
        Immutable,
        Write,
    };

    /// Opens a database in memory. Once `stop` is requested, a running statement throws Cancelled.
    explicit Connection(std::stop_token stop);
    Connection(const std::filesystem::path& file, Access access, std::stop_token stop);

    void execute(const std::string& statements);
    /// Removes the first statement from `sql`. The result has a null handle if only blanks and comments were left.
    Statement prepareNext(std::string_view& sql);
    Statement prepare(std::string_view sql) { return prepareNext(sql); }
    /// The first value of the first row, or 0.
    std::int64_t number(std::string_view sql);
    [[nodiscard]] sqlite3* handle() { return m_handle.get(); }

private:
    Connection(const std::string& name, int flags, std::stop_token stop);

    std::unique_ptr<std::stop_token> m_stop;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_handle;
};

} // namespace kernlane
