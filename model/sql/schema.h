#pragma once

#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

/// A table as SQL sees it. Its rows are listed only when a query reads it, and its cells are never copied.
struct SqlTable {
    std::string_view name;
    std::string_view description;
    /// With no rows.
    Table header;
    /// The result serves one thread, and the text of a JSON column lasts only until that column is read again.
    std::function<Table()> load;
};

std::vector<SqlTable> sqlTables(const SelectionPtr& selection);

/// The table `events` with these rows.
Table sqlEventTable(const SelectionPtr& selection, std::vector<SliceRef> slices);

/// By `events.id`.
std::optional<SliceRef> eventWithId(const Trace& trace, std::int64_t id);

/// The values of `events.form`, in the order of SliceForm. Those with no place go by their duration.
inline constexpr std::array<std::string_view, 6> sliceFormNames{
    "complete", "instant", "unfinished", "untimed", "complete", "untimed"};

} // namespace kernlane
