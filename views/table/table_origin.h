#pragma once

#include "model/reports/report.h"

namespace kernlane {

/// Where a table came from, which is what "Copy as command" and "Open as SQL" need in order to reproduce it.
struct TableOrigin {
    /// Null if no report gives the table.
    const Report* report = nullptr;
    Params params;
    SelectionPtr selection;
    /// Null unless the table is about two runs.
    SelectionPtr baseline;
    /// For a table that is the result of a query.
    std::string query;
    /// For a list of launches: the SQL condition that selects them.
    std::string launchCondition;
    /// Whether the report has rows that this table leaves out.
    bool hasMoreRows = false;
    /// For a report on a series of runs: their paths and their scope, as words of a command.
    std::vector<std::string> seriesWords;
};

} // namespace kernlane
