#include "model/sql/database_writer.h"

#include "model/base/errors.h"
#include "model/files/output_file.h"

#include <fmt/format.h>

#include <utility>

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

/// The cells of some rows, with their texts.
struct CopiedRows {
    std::vector<Cell> cells;
    std::string texts;

    void fill(const Table& table, std::size_t first, std::size_t end, const std::stop_token& stop)
    {
        cells.clear();
        texts.clear();
        for (std::size_t row = first; row < end; ++row) {
            throwIfStopped(stop);
            for (const Column& column : table.columns) {
                if (const auto* text = std::get_if<std::string_view>(&cells.emplace_back(column.cell(row)))) {
                    texts += *text;
                }
            }
        }
        // Only now does `texts` stay where it is.
        const char* next = texts.data();
        for (Cell& cell : cells) {
            if (auto* text = std::get_if<std::string_view>(&cell)) {
                *text = {std::exchange(next, next + text->size()), text->size()};
            }
        }
    }
};

/// A row with no id gets the next one, which spares SQLite the search for a row that has this id already.
void omitIfNext(Cell& id, Maybe<std::int64_t>& greatest)
{
    const std::int64_t number
        = std::holds_alternative<std::int64_t>(id) ? std::get<std::int64_t>(id) : greatest.valueOr(0) + 1;
    if (greatest == number - 1) {
        id = Cell();
    }
    greatest = std::max(greatest, Maybe(number));
}

Statement insertionOf(Connection& connection, std::string_view table, std::size_t columns, std::size_t rows)
{
    const std::string row = fmt::format("({})", fmt::join(std::vector(columns, '?'), ", "));
    return connection.prepare(fmt::format("INSERT INTO {} VALUES {}", table, fmt::join(std::vector(rows, row), ", ")));
}

} // namespace

void copyTable(Connection& connection, std::string_view name, const Table& table, const ExportJob& job)
{
    connection.execute(fmt::format("CREATE TABLE {} {}", name, columnDefinitions(table)));
    // Each run of a statement looks for the end of the table again, so one run inserts many rows.
    constexpr std::size_t rowsAtOnce = 16;
    const std::size_t columns = table.columns.size();
    Statement insertOne = insertionOf(connection, name, columns, 1);
    Statement insertMany = insertionOf(connection, name, columns, rowsAtOnce);
    const auto prepare
        = [&](CopiedRows& rows, std::size_t first, std::size_t end) { rows.fill(table, first, end, job.stop()); };
    const std::optional<std::size_t> idColumn = table.find("id");
    Maybe<std::int64_t> greatestId;
    job.writeInPieces<CopiedRows>(table.rowCount, prepare, [&](CopiedRows& rows) {
        for (std::size_t place = idColumn.value_or(rows.cells.size()); place < rows.cells.size(); place += columns) {
            omitIfNext(rows.cells[place], greatestId);
        }
        for (std::span<const Cell> rest = rows.cells; !rest.empty();) {
            const std::size_t count = rest.size() >= rowsAtOnce * columns ? rowsAtOnce * columns : columns;
            Statement& insert = count > columns ? insertMany : insertOne;
            for (int parameter = 0; const Cell& cell : rest.first(count)) {
                insert.bindInPlace(parameter++, cell);
            }
            insert.step();
            rest = rest.subspan(count);
        }
    });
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
