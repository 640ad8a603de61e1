#include "model/sql/query.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/report.h"
#include "model/sql/connection.h"
#include "model/sql/shortcut_columns.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace kernlane {
namespace {

constexpr std::string_view noSuchTable = "no such table: ";
constexpr std::string_view writesAreRefused
    = "queries are read-only. To change the tables, write them to a file with `kernlane export`.";

/// Why a query may not do this; empty if it may.
std::string_view refusalOf(int action, std::string_view first, std::string_view second)
{
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return {};
    case SQLITE_FUNCTION:
        return second == "load_extension" ? "queries are read-only, and loading extensions is refused." : "";
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
        return "queries are read-only, and ATTACH is refused, because a query may not open other files.";
    case SQLITE_PRAGMA:
        return lowered(first).starts_with("table_")
            ? ""
            : "queries are read-only, and of the pragmas only table_info and table_list are allowed.";
    default:
        // Table-valued functions such as json_each ask for this when they declare their columns.
        return action == SQLITE_UPDATE && first == "sqlite_master" ? "" : writesAreRefused;
    }
}

/// What SQLite's authorizer has seen of a statement.
struct QueryGuard {
    std::string_view refusal;
    /// The table that a pragma such as `table_info` asks about. SQLite gives no error if that table does not exist.
    std::string describedTable;
    /// The schema, table and name of each column that the statement names. A shortcut counts as what it stands for.
    std::multiset<std::array<std::string, 3>> columnsRead;

    void countRead(const char* schema, const char* table, std::string_view column)
    {
        if (column == endShortcut) {
            countRead(schema, table, "start_ns");
            countRead(schema, table, "duration_ns");
        } else {
            columnsRead.insert({schema, table, std::string(column.starts_with(argumentShortcut) ? "args" : column)});
        }
    }

    static int authorize(
        void* self, int action, const char* first, const char* second, const char* schema, const char* /*view*/)
    {
        auto& guard = *static_cast<QueryGuard*>(self);
        const std::string_view reason
            = refusalOf(action, first != nullptr ? first : "", second != nullptr ? second : "");
        guard.refusal = reason.empty() ? guard.refusal : reason;
        if (action == SQLITE_PRAGMA && second != nullptr) {
            guard.describedTable = fmt::format("{}.{}", schema != nullptr ? schema : "main", second);
        }
        if (action == SQLITE_READ && schema != nullptr && first != nullptr && second != nullptr && *second != '\0') {
            guard.countRead(schema, first, second);
        }
        return reason.empty() ? SQLITE_OK : SQLITE_DENY;
    }
};

struct QueryResult {
    StringPool strings;
    std::vector<BlockVector<Cell>> columns;

    Cell kept(const Cell& cell, std::string_view column)
    {
        if (const auto* text = std::get_if<std::string_view>(&cell)) {
            return text->empty() ? std::string_view("") : strings[strings.intern(*text)];
        }
        const auto* real = std::get_if<double>(&cell);
        if (real != nullptr && std::isinf(*real)) {
            return std::string_view(*real > 0 ? "Inf" : "-Inf"); // JSON has no number for it.
        }
        // A time ends at the picosecond. Further digits of a sum of reals are only rounding errors.
        const bool isTime = real != nullptr && column.ends_with("_ns") && std::abs(*real) < 1e12;
        return isTime ? Cell(std::round(*real * 1000) / 1000) : cell;
    }
};

ColumnType typeOfResult(std::string_view name, const BlockVector<Cell>& cells)
{
    for (const Cell& cell : cells) {
        if (std::holds_alternative<std::string_view>(cell)) {
            const ColumnType unlessKernel = name == "shape" ? ColumnType::Shape : ColumnType::Text;
            return name == "kernel" ? ColumnType::KernelName : unlessKernel;
        }
    }
    return ColumnType::Number;
}

Table collectRows(Statement& statement, const std::vector<std::string>& names)
{
    constexpr std::size_t mostCells = 100'000'000;
    const auto result = std::make_shared<QueryResult>();
    result->columns.resize(names.size());
    Table table;
    for (; statement.step(); ++table.rowCount) {
        if (table.rowCount * names.size() >= mostCells) {
            throw UsageError(fmt::format("the result has more than {} values, which is the limit. Add a LIMIT, or "
                                         "use `kernlane export`.",
                countText(mostCells)));
        }
        for (int column = 0; column < std::ssize(names); ++column) {
            result->columns[column].add(result->kept(statement.value(column), names[column]));
        }
    }
    for (std::size_t column = 0; column < names.size(); ++column) {
        // Names are the keys of JSON objects, so each must be there once.
        std::string name = names[column];
        for (int copy = 1; table.find(name); ++copy) {
            name = fmt::format("{}:{}", names[column], copy);
        }
        table.columns.push_back({name, name, "A column of the query", typeOfResult(name, result->columns[column]),
            [result, column](std::size_t row) { return result->columns[column][row]; }});
    }
    return table;
}

/// `before` is the SQL in front of the position.
std::string positionInQuery(std::string_view before)
{
    return fmt::format(
        " (line {}, column {})", std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n'));
}

std::string adviceOn(std::string_view message, Connection& connection, bool hasReports)
{
    const bool isTable = message.starts_with(noSuchTable);
    if (isTable && hasReports && connection.number("SELECT count(*) FROM a.sqlite_master") == 0
        && (contains(message, ": a.") || contains(message, ": b."))) {
        return " The tables of a and b exist only when two runs are open, or with --baseline.";
    }
    if (!isTable && !message.starts_with("no such column: ")) {
        return {};
    }
    Statement listed = connection.prepare(isTable
            ? "SELECT name FROM sqlite_master WHERE type = 'table'"
            : "SELECT DISTINCT c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'");
    StringPool pool;
    std::vector<std::string_view> names;
    while (listed.step()) {
        names.push_back(pool[pool.intern(std::get<std::string_view>(listed.value(0)))]);
    }
    if (names.empty()) {
        return " There are no tables.";
    }
    for (const Report& report : reports()) {
        if (isTable && hasReports && report.runs != RunsTaken::Series && std::ranges::count(names, report.name) == 0) {
            names.push_back(report.name);
        }
    }
    return isTable
        ? fmt::format(" The tables are {}.", fmt::join(names, ", "))
        : fmt::format(" The nearest are {}.", nearestNames(message.substr(message.find_last_of(" .") + 1), names));
}

/// Runs the report that a table's name stands for, such as `kernels` or `b.kernels --by op`, and adds its result under
/// that name. A report's columns depend on its flags and runs, so it cannot be declared before a query names it.
bool addReportTable(Connection& connection, std::string_view name, const QueryRuns& runs, const std::stop_token& stop,
    Diagnostics& notices)
{
    const std::string prefix = lowered(name.substr(0, name.find('.') + 1));
    const bool isSide = prefix == "a." || prefix == "b.";
    const std::string schema = isSide ? prefix.substr(0, 1) : "main";
    name.remove_prefix(isSide || prefix == "main." ? prefix.size() : 0);
    std::vector<std::string_view> words = split(name, ' ');
    std::erase(words, "");
    const Report* report = words.empty() ? nullptr : findReport(lowered(words.front()));
    const bool exists = sqlite3_table_column_metadata(connection.handle(), schema.c_str(), std::string(name).c_str(),
                            nullptr, nullptr, nullptr, nullptr, nullptr, nullptr)
        == SQLITE_OK;
    if (report == nullptr || report->runs == RunsTaken::Series || exists) {
        return false;
    }
    ReportInput input{.run = runs.main,
        .params = parseFlags(*report, std::span(words).subspan(1)),
        .rowsWanted = std::numeric_limits<std::size_t>::max(),
        .stop = stop};
    const bool isPair = report->runs == RunsTaken::Pair;
    if (isPair || isSide) {
        input.run = schema == "a" && !isPair ? runs.a : runs.b;
    }
    if (!input.run) {
        throw UsageError(fmt::format(
            "the table {}{} needs two runs. Open a second one, or give --baseline.", isSide ? prefix : "", name));
    }
    if (isPair || (report->runs == RunsTaken::OptionalBaseline && !isSide && input.run == runs.b)) {
        input.baseline = runs.a;
    }
    const ReportResult result = report->run(input);
    notices.append(result.notices);
    if (std::string whyNot = report->whyNot(*input.run->trace); !whyNot.empty()) {
        notices.state(Severity::Note, std::move(whyNot));
    }
    sqlite3_set_authorizer(connection.handle(), nullptr, nullptr);
    connection.execute("PRAGMA query_only = OFF");
    addVirtualTable(
        connection, schema, {name, report->summary, result.table, [table = result.table] { return table; }, {}, stop});
    if (isSide) {
        // SQLite looks for a name without a prefix in every schema, and would now find this side's table. The view
        // takes the name in `main`. It reads another spelling of the report, which only runs if the query uses it.
        connection.execute(fmt::format(
            "CREATE VIEW IF NOT EXISTS main.{} AS SELECT * FROM {}", sqlName(name), sqlName(fmt::format(" {}", name))));
    }
    return true;
}

/// Prepares the query with those of its shortcuts that read the same columns as the query that `guard` has just seen.
/// Others do not apply, as when `args` is a column of a subquery. Nothing if none applies.
std::optional<Statement> prepareWithShortcuts(
    std::string_view sql, std::span<const Shortcut> shortcuts, Connection& connection, QueryGuard& guard)
{
    const auto columnsRead = guard.columnsRead;
    const auto prepare = [&](std::span<const Shortcut> some) -> std::optional<Statement> {
        guard.columnsRead.clear();
        try {
            Statement statement = connection.prepare(withShortcuts(sql, some));
            return guard.columnsRead == columnsRead ? std::optional(std::move(statement)) : std::nullopt;
        } catch (const SqliteError&) {
            return std::nullopt;
        }
    };
    if (std::optional<Statement> withAll = shortcuts.empty() ? std::nullopt : prepare(shortcuts)) {
        return withAll;
    }
    std::vector<Shortcut> applying;
    std::ranges::copy_if(shortcuts, std::back_inserter(applying),
        [&](const Shortcut& shortcut) { return prepare({&shortcut, 1}).has_value(); });
    return applying.empty() ? std::nullopt : prepare(applying);
}

/// The names that no data table gives to a column of text.
std::vector<std::string> numericColumnNames(const std::vector<SqlTable>& tables)
{
    std::map<std::string, bool> isNumeric;
    for (const SqlTable& table : tables) {
        for (const Column& column : table.header.columns) {
            isNumeric.try_emplace(column.name, true).first->second &= column.isNumeric();
        }
    }
    std::vector<std::string> names;
    for (const auto& [name, isNumber] : isNumeric) {
        names.insert(names.end(), isNumber ? 1 : 0, name);
    }
    return names;
}

/// `addTable` gets the name of a table that does not exist, and returns whether it has added that table. It is null
/// for a database file, which has no reports.
Table runGuarded(std::string_view sql, Connection& connection, const std::function<bool(std::string_view)>& addTable,
    std::span<const Shortcut> shortcuts = {})
{
    connection.execute("PRAGMA query_only = ON");
    QueryGuard guard;
    sqlite3_set_authorizer(connection.handle(), QueryGuard::authorize, &guard);

    std::string_view rest = sql;
    try {
        Statement statement = connection.prepareNext(rest);
        if (statement.handle() == nullptr) {
            throw UsageError("the query is empty. Try: SELECT name FROM sqlite_master");
        }
        if (sqlite3_stmt_readonly(statement.handle()) == 0 || statement.columnNames().empty()) {
            throw UsageError(std::string(writesAreRefused));
        }
        if (connection.prepareNext(rest).handle() != nullptr) {
            throw UsageError("the query has several statements. Run one at a time.");
        }
        std::optional<Statement> quicker = prepareWithShortcuts(sql, shortcuts, connection, guard);
        const Table result = collectRows(quicker ? *quicker : statement, statement.columnNames());
        return addTable && addTable(std::string(guard.describedTable))
            ? runGuarded(sql, connection, addTable, shortcuts)
            : result;
    } catch (const SqliteError& error) {
        if (!guard.refusal.empty()) {
            throw UsageError(std::string(guard.refusal));
        }
        if (!error.isInStatement()) {
            throw;
        }
        if (const std::string_view message = error.what();
            addTable && message.starts_with(noSuchTable) && addTable(message.substr(noSuchTable.size()))) {
            return runGuarded(sql, connection, addTable, shortcuts);
        }
        const int offset = sqlite3_error_offset(connection.handle());
        const std::string position
            = offset < 0 ? "" : positionInQuery(sql.substr(0, sql.size() - rest.size() + offset));
        throw UsageError(
            fmt::format("{}{}.{}", error.what(), position, adviceOn(error.what(), connection, addTable != nullptr)));
    }
}

} // namespace

Table runQuery(
    std::string_view sql, const QueryRuns& runs, const std::stop_token& stop, Diagnostics* notices, unsigned threads)
{
    Connection connection(stop);
    connection.execute("ATTACH ':memory:' AS a; ATTACH ':memory:' AS b");
    const std::vector<Shortcut> shortcuts
        = runs.main ? findShortcuts(sql, numericColumnNames(sqlTables(runs.main))) : std::vector<Shortcut>();
    for (const auto& [schema, selection] : {std::pair("main", runs.main), {"a", runs.a}, {"b", runs.b}}) {
        for (SqlTable& table : selection ? sqlTables(selection) : std::vector<SqlTable>()) {
            table.stop = stop;
            addShortcutColumns(table, selection, shortcuts, threads);
            addVirtualTable(connection, schema, std::move(table));
        }
    }
    std::set<std::string> added;
    Diagnostics unwanted;
    const auto addTable = [&](std::string_view name) {
        return added.emplace(name).second
            && addReportTable(connection, name, runs, stop, notices != nullptr ? *notices : unwanted);
    };
    return runGuarded(sql, connection, addTable, shortcuts);
}

Table runQuery(std::string_view sql, const std::filesystem::path& database)
{
    try {
        // After a writer was killed, SQLite needs write access to roll the journal back before it can read.
        std::error_code ignored;
        const std::string target = std::filesystem::canonical(database, ignored).string();
        const bool hasJournal = !target.empty() && std::filesystem::exists(target + "-journal", ignored);
        Connection connection(database, hasJournal ? Connection::Access::Write : Connection::Access::Read, {});
        connection.number("SELECT count(*) FROM sqlite_master");
        return runGuarded(sql, connection, nullptr);
    } catch (const SqliteError& error) {
        throw InputError(
            {}, fmt::format("{}: {}", database.string(), error.what()), "Write it with `kernlane llo-load`.");
    }
}

std::string_view statementAt(std::string_view script, std::size_t offset)
{
    std::string_view found;
    for (std::size_t begin = 0; begin < script.size();) {
        std::size_t end = script.find(';', begin);
        // A semicolon in a string or a comment does not end the statement.
        while (end != std::string_view::npos
            && sqlite3_complete(std::string(script.substr(begin, end + 1 - begin)).c_str()) == 0) {
            end = script.find(';', end + 1);
        }
        end = std::min(end, script.size() - 1) + 1;
        const std::string_view statement = trimmed(script.substr(begin, end - begin));
        const auto start = static_cast<std::size_t>(statement.data() - script.data());
        if (!statement.empty() && (found.empty() || start < offset || (start == offset && start > begin))) {
            found = statement;
        }
        begin = end;
    }
    return found;
}

std::vector<std::string_view> sqlKeywords()
{
    std::vector<std::string_view> words;
    for (int index = 0; index < sqlite3_keyword_count(); ++index) {
        const char* word = nullptr;
        int length = 0;
        sqlite3_keyword_name(index, &word, &length);
        words.emplace_back(word, length);
    }
    return words;
}

} // namespace kernlane
