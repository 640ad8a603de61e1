#pragma once

#include "model/reports/sql_declarations.h"

namespace kernlane {

class Connection;

/// A table as SQL sees it. Its rows are listed only when a query reads it, and its cells are never copied.
struct SqlTable {
    std::string_view name;
    std::string_view description;
    /// The columns, with no rows.
    Table header;
    std::function<Table()> load;
    /// The loaded table has these further columns, which only a query that names them sees.
    std::vector<std::string> hiddenColumns;
    std::stop_token stop;
};

std::vector<DataTable> dataTables();
std::vector<SqlTable> sqlTables(const SelectionPtr& selection);
/// Lets the connection's queries read the table in place, as `schema.name`.
void addVirtualTable(Connection& connection, std::string_view schema, SqlTable table);

/// The table `events` with these rows.
Table sqlEventTable(const SelectionPtr& selection, std::vector<SliceRef> slices);

/// Finds an event by its `events.id`.
std::optional<SliceRef> eventWithId(const Trace& trace, std::int64_t id);

/// The values of `events.form`, in the order of SliceForm. A slice with no start is named by whether it has a duration.
inline constexpr std::array<std::string_view, 6> sliceFormNames{
    "complete", "instant", "unfinished", "untimed", "complete", "untimed"};

} // namespace kernlane
