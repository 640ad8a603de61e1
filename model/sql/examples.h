#pragma once

#include "model/reports/sql_declarations.h"

namespace kernlane {

std::vector<ExampleQuery> exampleQueries();
/// The SQL of the example with this name, or else the text as it is. Throws UsageError for an unknown name.
std::string_view sqlOrNamedQuery(std::string_view text);

} // namespace kernlane
