#pragma once

#include "model/scope/selection.h"

namespace kernlane {

struct ExampleQuery {
    /// The command line takes it in place of the SQL.
    std::string_view name;
    std::string_view title;
    std::string_view sql;
    /// Whether the trace has what it asks for.
    bool (*suits)(const Trace& trace) = nullptr;
    bool needsPair = false;
};

std::span<const ExampleQuery> exampleQueries();
/// The SQL of the example with this name, or else the text as it is. Throws UsageError for what can only be a name.
std::string_view sqlOrNamedQuery(std::string_view text);

} // namespace kernlane
