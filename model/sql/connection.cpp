#include "model/sql/connection.h"

#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace kernlane {
namespace {

void checkSqlite(int result, sqlite3* connection)
{
    if (result == SQLITE_INTERRUPT) {
        throw Cancelled();
    }
    if (result == SQLITE_NOMEM) {
        throw std::bad_alloc();
    }
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE) {
        throw SqliteError(validUtf8(sqlite3_errmsg(connection)),
            result == SQLITE_ERROR || result == SQLITE_AUTH || result == SQLITE_TOOBIG || result == SQLITE_MISMATCH);
    }
}

std::string uriOf(const std::filesystem::path& file)
{
    std::string uri = "file://";
    for (const char c : std::filesystem::absolute(file).string()) {
        uri += c == '%' || c == '?' || c == '#' ? '%' + hexText({&c, 1}) : std::string(1, c);
    }
    return uri;
}

std::string_view sqlTypeOf(const Column& column)
{
    if (column.name == "id") {
        return "INTEGER PRIMARY KEY";
    }
    if (column.type == ColumnType::Identifier || column.type == ColumnType::Count
        || column.type == ColumnType::Quantity) {
        return "INTEGER";
    }
    return column.isNumeric() ? "NUMERIC" : "TEXT";
}

} // namespace

std::string sqlName(std::string_view name) { return fmt::format("\"{}\"", fmt::join(split(name, '"'), "\"\"")); }

Cell sqlValue(const Cell& cell)
{
    const auto* time = std::get_if<Picoseconds>(&cell);
    if (time == nullptr) {
        return cell;
    }
    return *time % unitNs.length == Picoseconds::zero() ? Cell(*time / unitNs.length) : Cell(inUnit(*time, unitNs));
}

std::string columnDefinitions(const Table& table)
{
    std::vector<std::string> definitions;
    definitions.reserve(table.columns.size());
    for (const Column& column : table.columns) {
        definitions.push_back(fmt::format("{} {}", sqlName(column.name), sqlTypeOf(column)));
    }
    return fmt::format("({})", fmt::join(definitions, ", "));
}

Statement::Statement(sqlite3_stmt* handle)
    : m_handle(handle, sqlite3_finalize)
{
}

bool Statement::step()
{
    const int result = sqlite3_step(handle());
    checkSqlite(result, sqlite3_db_handle(handle()));
    if (result == SQLITE_DONE) {
        sqlite3_reset(handle());
    }
    return result == SQLITE_ROW;
}

void Statement::bind(int parameter, const Cell& value) { bind(parameter, value, SQLITE_TRANSIENT); }

void Statement::bindInPlace(int parameter, const Cell& value) { bind(parameter, value, SQLITE_STATIC); }

void Statement::bind(int parameter, const Cell& value, void (*keepText)(void*))
{
    const Cell cell = sqlValue(value);
    int result = SQLITE_OK;
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        result = sqlite3_bind_text64(handle(), parameter + 1, text->data(), text->size(), keepText, SQLITE_UTF8);
    } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        result = sqlite3_bind_int64(handle(), parameter + 1, *integer);
    } else if (const auto* real = std::get_if<double>(&cell)) {
        result = sqlite3_bind_double(handle(), parameter + 1, *real);
    } else {
        result = sqlite3_bind_null(handle(), parameter + 1);
    }
    if (result != SQLITE_OK) {
        checkSqlite(result, sqlite3_db_handle(handle()));
    }
}

std::vector<std::string> Statement::columnNames()
{
    std::vector<std::string> names(sqlite3_column_count(handle()));
    for (int column = 0; column < std::ssize(names); ++column) {
        names[column] = validUtf8(sqlite3_column_name(handle(), column));
    }
    return names;
}

Cell Statement::value(int column)
{
    const int type = sqlite3_column_type(handle(), column);
    if (type == SQLITE_INTEGER) {
        return std::int64_t{sqlite3_column_int64(handle(), column)};
    }
    if (type == SQLITE_FLOAT || type == SQLITE_NULL) {
        return type == SQLITE_FLOAT ? Cell(sqlite3_column_double(handle(), column)) : Cell();
    }
    const void* data
        = type == SQLITE_TEXT ? sqlite3_column_text(handle(), column) : sqlite3_column_blob(handle(), column);
    const std::string_view bytes(static_cast<const char*>(data), sqlite3_column_bytes(handle(), column));
    m_text = type == SQLITE_TEXT ? validUtf8(bytes) : hexText(bytes);
    return std::string_view(m_text);
}

Connection::Connection(std::stop_token stop)
    : Connection(":memory:", SQLITE_OPEN_READWRITE, std::move(stop))
{
}

Connection::Connection(const std::filesystem::path& file, Access access, std::stop_token stop)
    : Connection(uriOf(file) + (access == Access::Immutable ? "?immutable=1" : ""),
          SQLITE_OPEN_URI
              | (access == Access::Write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY),
          std::move(stop))
{
}

Connection::Connection(const std::string& name, int flags, std::stop_token stop)
    : m_stop(std::make_unique<std::stop_token>(std::move(stop)))
    , m_handle(nullptr, sqlite3_close_v2)
{
    sqlite3* opened = nullptr;
    const int result = sqlite3_open_v2(name.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    m_handle.reset(opened);
    checkSqlite(result, opened);

    // A database may come from anywhere, so nothing in it gets to run code.
    for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER,
             SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER}) {
        sqlite3_db_config(opened, feature, 0, nullptr);
    }
    constexpr int stepsBetweenChecks = 1000;
    sqlite3_progress_handler(
        opened, stepsBetweenChecks,
        [](void* token) { return static_cast<int>(static_cast<std::stop_token*>(token)->stop_requested()); },
        m_stop.get());
}

void Connection::execute(const std::string& statements)
{
    checkSqlite(sqlite3_exec(handle(), statements.c_str(), nullptr, nullptr, nullptr), handle());
}

Statement Connection::prepareNext(std::string_view& sql)
{
    if (sql.empty()) {
        return Statement(nullptr);
    }
    sqlite3_stmt* prepared = nullptr;
    const char* rest = nullptr;
    const int result = sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &prepared, &rest);
    Statement statement(prepared);
    checkSqlite(result, handle());
    sql.remove_prefix(rest - sql.data());
    return statement;
}

std::int64_t Connection::number(std::string_view sql)
{
    Statement statement = prepare(sql);
    return statement.step() ? sqlite3_column_int64(statement.handle(), 0) : 0;
}

} // namespace kernlane
