#include "model/base/errors.h"
#include "model/sql/connection.h"
#include "model/sql/row_index.h"
#include "model/sql/schema.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <deque>

namespace kernlane {
namespace {

/// One way to look rows up. A lookup has a value for each of the `equal` columns, and then one for each bound.
struct LookupPlan {
    IndexColumns columns;
    std::vector<double IndexKey::*> bounds;
    /// The first lookup scans the table, since most queries make only one lookup.
    bool wasUsed = false;
    std::optional<RowIndex> index;

    [[nodiscard]] bool isLike(const LookupPlan& other) const
    {
        return std::tie(columns.equal, columns.range, columns.reach, bounds)
            == std::tie(other.columns.equal, other.columns.range, other.columns.reach, other.bounds);
    }
};

struct VirtualTable : sqlite3_vtab {
    const SqlTable* definition = nullptr;
    std::optional<Table> loaded;
    /// By the number that SQLite is given.
    std::deque<LookupPlan> plans;

    const Table& table() { return loaded ? *loaded : loaded.emplace(definition->load()); }
};

struct VirtualCursor : sqlite3_vtab_cursor {
    const Table* table = nullptr;
    /// Null for a scan of all rows.
    const RowIndex* index = nullptr;
    IndexKey key;
    std::size_t position = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t row() const { return index != nullptr ? index->rowAt(position) : position; }
    void moveTo(std::size_t next) { position = index != nullptr && next < end ? index->nextFrom(next, key) : next; }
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
    } catch (const Cancelled&) {
        return SQLITE_INTERRUPT;
    } catch (const std::exception& error) {
        table->zErrMsg = sqlite3_mprintf("%s", error.what());
        return SQLITE_ERROR;
    }
}

/// BLOB leaves a hidden column without an affinity, like the expression that it stands for.
std::string declarationOf(const SqlTable& table)
{
    std::string definitions = columnDefinitions(table.header);
    for (const std::string& name : table.hiddenColumns) {
        definitions.insert(definitions.size() - 1, fmt::format(", {} BLOB HIDDEN", sqlName(name)));
    }
    return "CREATE TABLE x" + definitions;
}

int connectTable(sqlite3* connection, void* definition, int /*argc*/, const char* const* /*argv*/,
    sqlite3_vtab** result, char** /*error*/)
{
    try {
        auto table = std::make_unique<VirtualTable>();
        table->definition = static_cast<const SqlTable*>(definition);
        // The schema is not trusted, so a view may read only tables that declare themselves harmless.
        sqlite3_vtab_config(connection, SQLITE_VTAB_INNOCUOUS);
        const int code = sqlite3_declare_vtab(connection, declarationOf(*table->definition).c_str());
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

/// By column, a constraint of each kind that an index can serve.
struct UsableConstraints {
    std::map<int, int> equal;
    std::map<int, int> lower;
    std::map<int, int> upper;

    UsableConstraints(const std::vector<Column>& columns, sqlite3_index_info* request)
    {
        for (int i = 0; i < request->nConstraint; ++i) {
            const auto& constraint = request->aConstraint[i];
            const int column = constraint.iColumn;
            const bool isHidden = column >= std::ssize(columns);
            if (constraint.usable == 0 || column < 0 || (!isHidden && columns[column].type == ColumnType::Json)
                || sqlite3_stricmp(sqlite3_vtab_collation(request, i), "BINARY") != 0) {
                continue;
            }
            const bool isOrdered = isHidden || columns[column].isNumeric();
            const int op = constraint.op;
            if (op == SQLITE_INDEX_CONSTRAINT_EQ) {
                equal[column] = i;
            } else if (isOrdered && (op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_GT)) {
                lower[column] = i;
            } else if (isOrdered && (op == SQLITE_INDEX_CONSTRAINT_LE || op == SQLITE_INDEX_CONSTRAINT_LT)) {
                upper[column] = i;
            }
        }
    }

    /// A column with both bounds is best. Next comes an interval that must hold a value, and last any one bound.
    void addRange(LookupPlan& plan, std::vector<int>& used) const
    {
        const auto use = [&](std::optional<int>& column, std::pair<int, int> constraint, double IndexKey::* bound) {
            column = constraint.first;
            used.push_back(constraint.second);
            plan.bounds.push_back(bound);
        };
        const auto both = std::ranges::find_if(upper, [&](const auto& each) { return lower.contains(each.first); });
        if (both != upper.end()) {
            use(plan.columns.range, *both, &IndexKey::greatest);
            use(plan.columns.range, *lower.find(both->first), &IndexKey::least);
        } else if (!upper.empty()) {
            use(plan.columns.range, *upper.begin(), &IndexKey::greatest);
            if (!lower.empty()) {
                // The end of an interval is a hidden column, and those come last.
                use(plan.columns.reach, *lower.rbegin(), &IndexKey::leastReach);
            }
        } else if (!lower.empty()) {
            use(plan.columns.range, *lower.begin(), &IndexKey::least);
        }
    }
};

sqlite3_int64 estimatedRowsOf(const LookupPlan& plan, const std::vector<Column>& columns)
{
    sqlite3_int64 rows = 1'000'000;
    for (const int column : plan.columns.equal) {
        const std::string_view name = column < std::ssize(columns) ? std::string_view(columns[column].name) : "";
        rows = name == "id" || name.ends_with("event_id") ? 1 : rows / 20;
    }
    if (plan.columns.range) {
        const int ofTwoBounds = plan.columns.reach ? 200 : 1000;
        rows /= plan.bounds.size() == 2 ? ofTwoBounds : 2;
    }
    return std::max<sqlite3_int64>(rows, 1);
}

/// SQLite checks each row again.
int choosePlan(sqlite3_vtab* base, sqlite3_index_info* request)
{
    return guarded(base, [&] {
        auto& table = *static_cast<VirtualTable*>(base);
        const std::vector<Column>& columns = table.definition->header.columns;
        const UsableConstraints constraints(columns, request);
        LookupPlan plan;
        std::vector<int> used;
        for (const auto& [column, constraint] : constraints.equal) {
            plan.columns.equal.push_back(column);
            used.push_back(constraint);
        }
        constraints.addRange(plan, used);
        for (int argument = 0; const int constraint : used) {
            request->aConstraintUsage[constraint].argvIndex = ++argument;
        }
        request->estimatedRows = estimatedRowsOf(plan, columns);
        request->estimatedCost = static_cast<double>(request->estimatedRows);
        const auto known = std::ranges::find_if(table.plans, [&](const LookupPlan& each) { return each.isLike(plan); });
        request->idxNum = static_cast<int>(known - table.plans.begin());
        if (known == table.plans.end()) {
            table.plans.push_back(std::move(plan));
        }
    });
}

/// Nothing if an index could miss rows that SQLite takes for matches: it may turn a real into a rounded text.
std::optional<IndexKey> lookupKey(const Table& table, const LookupPlan& plan, sqlite3_value* const* values)
{
    IndexKey key;
    for (const int column : plan.columns.equal) {
        sqlite3_value* value = *values++;
        const int type = sqlite3_value_type(value);
        if (type == SQLITE_TEXT) {
            const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
            key.addEqual(std::string_view(text, sqlite3_value_bytes(value)));
        } else if (type == SQLITE_INTEGER || (type == SQLITE_FLOAT && table.columns[column].isNumeric())) {
            key.addEqual(sqlite3_value_double(value));
        } else {
            return std::nullopt;
        }
    }
    for (const auto bound : plan.bounds) {
        sqlite3_value* value = *values++;
        if (const int type = sqlite3_value_type(value); type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
            key.*bound = sqlite3_value_double(value);
        }
    }
    return key;
}

int startScan(sqlite3_vtab_cursor* base, int planNumber, const char* /*planText*/, int count, sqlite3_value** values)
{
    return guarded(base->pVtab, [&] {
        auto& owner = *static_cast<VirtualTable*>(base->pVtab);
        auto& cursor = *static_cast<VirtualCursor*>(base);
        cursor.table = &owner.table();
        cursor.index = nullptr;
        cursor.position = 0;
        const bool hasNull = std::ranges::count(std::span(values, count), SQLITE_NULL, sqlite3_value_type) > 0;
        cursor.end = hasNull ? 0 : cursor.table->rowCount;
        LookupPlan& plan = owner.plans[planNumber];
        if (hasNull || count == 0 || !std::exchange(plan.wasUsed, true)) {
            return;
        }
        if (const std::optional<IndexKey> key = lookupKey(*cursor.table, plan, values)) {
            cursor.index
                = plan.index ? &*plan.index : &plan.index.emplace(*cursor.table, plan.columns, owner.definition->stop);
            cursor.key = *key;
            std::tie(cursor.position, cursor.end) = cursor.index->find(*key);
            cursor.moveTo(cursor.position);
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
        [](sqlite3_vtab_cursor* base) {
            auto& cursor = *static_cast<VirtualCursor*>(base);
            cursor.moveTo(cursor.position + 1);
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
