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
    /// As against a fault of the file or the machine.
    [[nodiscard]] bool isInStatement() const { return m_isInStatement; }

private:
    bool m_isInStatement;
};

/// In double quotes, so that any text is a name and nothing more.
std::string sqlName(std::string_view name);
/// A time becomes nanoseconds: an integer if it is whole, else a real.
Cell sqlValue(const Cell& cell);
/// `("kernel" TEXT, "start_ns" NUMERIC)`. A column named `id` is the key.
std::string columnDefinitions(const Table& table);

class Statement {
public:
    explicit Statement(sqlite3_stmt* handle);

    /// Moves to the next row. False when there is none, and the statement can then run again.
    bool step();
    /// From 0.
    void bind(int parameter, const Cell& value);

    [[nodiscard]] std::vector<std::string> columnNames();
    /// Text lasts until the next call. It is valid UTF-8, and a blob is its hex digits.
    Cell value(int column);
    [[nodiscard]] sqlite3_stmt* handle() { return m_handle.get(); }

private:
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_handle;
    std::string m_text;
};

class Connection {
public:
    enum class Access : std::uint8_t {
        Read,
        /// Reads with no lock, journal or index beside the file, and so passes over a write-ahead log.
        Untouched,
        Write,
    };

    /// In memory. Once `stop` is requested, a running statement throws Cancelled.
    explicit Connection(std::stop_token stop);
    Connection(const std::filesystem::path& file, Access access, std::stop_token stop);

    void execute(const std::string& statements);
    /// Takes the first statement off `sql`. It has no handle if that holds only blanks and comments.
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
