#include "model/sql/database_writer.h"

#include "model/base/errors.h"
#include "model/files/output_file.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

namespace fs = std::filesystem;

/// SQLite would apply the old database's journal to the new database, and so damage it.
void refuseBesideJournal(const fs::path& path)
{
    std::error_code error;
    const std::string target = fs::weakly_canonical(path, error).string();
    for (const std::string& journal : {target + "-wal", target + "-journal"}) {
        if (fs::is_regular_file(journal, error) && !fs::is_empty(journal, error)) {
            throw OutputError(fmt::format("{}: not written, as {} shows that it is in use or was not closed. Close the "
                                          "program that has it open, or choose another name.",
                path.string(), journal));
        }
    }
}

} // namespace

void copyTable(Connection& connection, std::string_view name, const Table& table, const std::stop_token& stop)
{
    connection.execute(fmt::format("CREATE TABLE {} {}", name, columnDefinitions(table)));
    Statement insert = connection.prepare(
        fmt::format("INSERT INTO {} VALUES ({})", name, fmt::join(std::vector(table.columns.size(), '?'), ", ")));
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        throwIfStopped(stop);
        for (int column = 0; column < std::ssize(table.columns); ++column) {
            insert.bind(column, table.columns[column].cell(row));
        }
        insert.step();
    }
}

void throwUnwritable(const fs::path& path, const SqliteError& error)
{
    throw OutputError(fmt::format(
        "{}: cannot be written: {}. Check the file, its folder and the free space.", path.string(), error.what()));
}

void writeNewDatabase(const fs::path& path, std::span<const fs::path> inputs, const std::stop_token& stop,
    const std::function<void(Connection&)>& fill)
{
    refuseBesideJournal(path);
    const auto make = [&](const fs::path& temporary) {
        Connection connection(temporary, Connection::Access::Write, stop);
        // A temporary file that fails is deleted, so it needs no journal.
        connection.execute("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
        fill(connection);
        connection.execute("COMMIT");
    };
    try {
        makeWholeFile(path, inputs, make, stop);
    } catch (const SqliteError& error) {
        throwUnwritable(path, error);
    }
}

} // namespace kernlane
