#include "model/sql/connection.h"
#include "model/sql/schema.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>

namespace kernlane {
namespace {

/// SQLite builds no index of its own on a virtual table, and without one a join takes quadratic time.
struct EqualityIndex {
    /// The first lookup scans the table, since most queries make only one lookup.
    bool wasAskedFor = false;
    /// The rows that have a value, sorted by that value.
    std::optional<RowIndices> rows;
};

struct VirtualTable : sqlite3_vtab {
    const SqlTable* definition = nullptr;
    std::optional<Table> loaded;
    std::map<int, EqualityIndex> indices;

    const Table& table() { return loaded ? *loaded : loaded.emplace(definition->load()); }
};

struct VirtualCursor : sqlite3_vtab_cursor {
    const Table* table = nullptr;
    /// Null for a scan of all rows.
    const RowIndices* index = nullptr;
    std::size_t position = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t row() const { return index != nullptr ? (*index)[position] : position; }
};

/// No exception may cross SQLite's C code.
template <class Work>
int guarded(sqlite3_vtab* table, Work work)
{
    try {
        work();
        return SQLITE_OK;
    } catch (const std::bad_alloc&) {
        return SQLITE_NOMEM;
    } catch (const std::exception& error) {
        table->zErrMsg = sqlite3_mprintf("%s", error.what());
        return SQLITE_ERROR;
    }
}

bool holdsIntegers(const Column& column)
{
    return column.type == ColumnType::Identifier || column.type == ColumnType::Count
        || column.type == ColumnType::Quantity;
}

bool holdsLastingText(const Column& column) { return !column.isNumeric() && column.type != ColumnType::Json; }

int connectTable(sqlite3* connection, void* definition, int /*argc*/, const char* const* /*argv*/,
    sqlite3_vtab** result, char** /*error*/)
{
    try {
        auto table = std::make_unique<VirtualTable>();
        table->definition = static_cast<const SqlTable*>(definition);
        // The schema is not trusted, so a view may read only tables that declare themselves harmless.
        sqlite3_vtab_config(connection, SQLITE_VTAB_INNOCUOUS);
        const int code = sqlite3_declare_vtab(
            connection, ("CREATE TABLE x" + columnDefinitions(table->definition->header)).c_str());
        *result = code == SQLITE_OK ? table.release() : nullptr;
        return code;
    } catch (const std::bad_alloc&) {
        return SQLITE_NOMEM;
    }
}

int disconnectTable(sqlite3_vtab* table)
{
    delete static_cast<VirtualTable*>(table);
    return SQLITE_OK;
}

/// The plan's number has a bit for each column that can be looked up. SQLite checks each row again.
int choosePlan(sqlite3_vtab* table, sqlite3_index_info* plan)
{
    constexpr int mostColumns = 31;
    const std::vector<Column>& columns = static_cast<VirtualTable*>(table)->definition->header.columns;
    std::map<int, int> constraintOfColumn;
    for (int i = 0; i < plan->nConstraint; ++i) {
        const auto& constraint = plan->aConstraint[i];
        const int index = constraint.iColumn;
        if (constraint.usable != 0 && constraint.op == SQLITE_INDEX_CONSTRAINT_EQ && index >= 0 && index < mostColumns
            && (holdsIntegers(columns[index]) || holdsLastingText(columns[index]))
            && sqlite3_stricmp(sqlite3_vtab_collation(plan, i), "BINARY") == 0) {
            constraintOfColumn[index] = i;
        }
    }
    plan->estimatedRows = 1'000'000;
    int argument = 0;
    for (const auto& [index, constraint] : constraintOfColumn) {
        plan->idxNum |= 1 << index;
        plan->aConstraintUsage[constraint].argvIndex = ++argument;
        const bool isKey = columns[index].name == "id" || columns[index].name.ends_with("event_id");
        plan->estimatedRows = isKey ? 1 : std::max<sqlite3_int64>(1, plan->estimatedRows / 20);
    }
    plan->estimatedCost = static_cast<double>(plan->estimatedRows);
    return SQLITE_OK;
}

/// Nothing if the value is of another type than the column's, since SQLite may then convert either.
std::optional<Cell> lookupKey(const Column& column, sqlite3_value* value)
{
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER && holdsIntegers(column)) {
        return std::int64_t{sqlite3_value_int64(value)};
    }
    if (type == SQLITE_TEXT && holdsLastingText(column)) {
        const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
        return std::string_view(text, sqlite3_value_bytes(value));
    }
    return type == SQLITE_NULL ? std::optional(Cell()) : std::nullopt;
}

/// Restricts the cursor to the rows with this key, if that leaves fewer rows to scan.
void narrow(VirtualCursor& cursor, EqualityIndex& index, const Column& column, const Cell& key)
{
    if (!index.rows) {
        RowIndices rows = allRows(*cursor.table);
        std::erase_if(rows, [&](std::uint32_t row) { return isEmpty(column.cell(row)); });
        if (!std::ranges::is_sorted(rows, {}, std::cref(column.cell))) {
            sortRows(rows, column, SortOrder::Ascending);
        }
        index.rows = std::move(rows);
    }
    const auto found = std::ranges::equal_range(*index.rows, key, {}, std::cref(column.cell));
    if (found.size() < cursor.end - cursor.position) {
        cursor.index = &*index.rows;
        cursor.position = found.begin() - cursor.index->begin();
        cursor.end = cursor.position + found.size();
    }
}

int startScan(sqlite3_vtab_cursor* base, int plan, const char* /*planText*/, int /*argc*/, sqlite3_value** values)
{
    return guarded(base->pVtab, [&] {
        auto& owner = *static_cast<VirtualTable*>(base->pVtab);
        auto& cursor = *static_cast<VirtualCursor*>(base);
        cursor.table = &owner.table();
        cursor.index = nullptr;
        cursor.position = 0;
        cursor.end = cursor.table->rowCount;
        sqlite3_value* const* value = values;
        for (auto bits = static_cast<unsigned>(plan); bits != 0; bits &= bits - 1) {
            const int index = std::countr_zero(bits);
            const std::optional<Cell> key = lookupKey(cursor.table->columns[index], *value++);
            if (std::exchange(owner.indices[index].wasAskedFor, true) && key) {
                narrow(cursor, owner.indices[index], cursor.table->columns[index], *key);
            }
        }
    });
}

int readCell(sqlite3_vtab_cursor* base, sqlite3_context* result, int column)
{
    return guarded(base->pVtab, [&] {
        const auto& cursor = *static_cast<VirtualCursor*>(base);
        const Column& definition = cursor.table->columns[column];
        const Cell cell = sqlValue(definition.cell(cursor.row()));
        if (const auto* text = std::get_if<std::string_view>(&cell)) {
            // SQLite reads text up to a closing zero, which a view lacks, so it gets a copy.
            sqlite3_result_text64(result, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
        } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
            sqlite3_result_int64(result, *integer);
        } else if (const auto* real = std::get_if<double>(&cell)) {
            sqlite3_result_double(result, *real);
        }
    });
}

constexpr sqlite3_module tableModule{
    // With the same function for both, SQLite would offer each module as a table of its own.
    .xCreate = [](auto... arguments) { return connectTable(arguments...); },
    .xConnect = connectTable,
    .xBestIndex = choosePlan,
    .xDisconnect = disconnectTable,
    .xDestroy = disconnectTable,
    .xOpen = [](sqlite3_vtab* table,
                 sqlite3_vtab_cursor** cursor) { return guarded(table, [&] { *cursor = new VirtualCursor(); }); },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
            delete static_cast<VirtualCursor*>(cursor);
            return SQLITE_OK;
        },
    .xFilter = startScan,
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
            ++static_cast<VirtualCursor*>(cursor)->position;
            return SQLITE_OK;
        },
    .xEof =
        [](sqlite3_vtab_cursor* base) {
            const auto& cursor = *static_cast<VirtualCursor*>(base);
            return static_cast<int>(cursor.position >= cursor.end);
        },
    .xColumn = readCell,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
            *id = static_cast<sqlite3_int64>(static_cast<VirtualCursor*>(cursor)->row()) + 1;
            return SQLITE_OK;
        },
    // Never called. Without this function, SQLite would reject a write before our clearer message applies.
    .xUpdate = [](sqlite3_vtab*, int, sqlite3_value**, sqlite3_int64*) { return SQLITE_READONLY; },
};

} // namespace

void addVirtualTable(Connection& connection, std::string_view schema, SqlTable table)
{
    const std::string name(table.name);
    const std::string moduleName = fmt::format("kernlane_{}_{}", schema, name);
    sqlite3_create_module_v2(connection.handle(), moduleName.c_str(), &tableModule, new SqlTable(std::move(table)),
        [](void* definition) { delete static_cast<SqlTable*>(definition); });
    connection.execute(
        fmt::format("CREATE VIRTUAL TABLE {}.{} USING {}", sqlName(schema), sqlName(name), sqlName(moduleName)));
}

} // namespace kernlane
