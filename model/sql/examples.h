#pragma once

#include "model/scope/selection.h"

namespace kernlane {

struct ExampleQuery {
    /// The command line accepts this name in place of the SQL.
    std::string_view name;
    std::string_view title;
    std::string_view sql;
    /// Whether the trace has the data that the query reads.
    bool (*suits)(const Trace& trace) = nullptr;
    bool needsPair = false;
};

std::vector<ExampleQuery> exampleQueries();
/// The SQL of the example with this name, or else the text as it is. Throws UsageError for an unknown name.
std::string_view sqlOrNamedQuery(std::string_view text);

} // namespace kernlane
