#pragma once

#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

enum class Rows : std::uint8_t { None, InScope };

/// A table of the trace's own records, as opposed to the result of a report. SQL offers it and exports store it.
struct DataTable {
    std::string_view name;
    std::string_view description;
    Table (*make)(const SelectionPtr& selection, Rows rows) = nullptr;
    /// The columns that an export anonymises as the names of events, and those that it anonymises as free text.
    std::vector<std::string_view> nameColumns;
    std::vector<std::string_view> textColumns;
};

struct ExampleQuery {
    /// The command line accepts this name in place of the SQL.
    std::string_view name;
    std::string_view title;
    std::string_view sql;
    /// Whether the trace has the data that the query reads.
    bool (*suits)(const Trace& trace) = nullptr;
    bool needsPair = false;
};

} // namespace kernlane
