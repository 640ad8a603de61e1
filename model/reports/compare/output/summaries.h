#pragma once

#include "model/reports/compare/gate/gate.h"
#include "model/table/table.h"

#include <ostream>

namespace kernlane {

/// A summary for a pull request's comment. `rows` are the rows of the comparison's table to list.
void writeMarkdownReport(std::ostream& out, const Comparison& comparison, const Table& rows,
    const std::optional<GateResult>& gate, const std::vector<std::string>& warnings,
    const std::function<std::string(std::string_view)>& anonymised);

/// The verdicts as one JSON object, for scripts.
void writeSummaryJson(std::ostream& out, const Comparison& comparison, std::optional<GateResult> gate,
    std::vector<std::string> warnings, const std::function<std::string(std::string_view)>& anonymised);

} // namespace kernlane
