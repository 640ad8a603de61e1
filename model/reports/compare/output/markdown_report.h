#pragma once

#include "model/reports/compare/gate/gate.h"
#include "model/table/table.h"

#include <ostream>

namespace kernlane {

/// A summary for a pull request's comment. `rows` are those of the comparison's table that it should list.
void writeMarkdownReport(
    std::ostream& out, const Comparison& comparison, const Table& rows, const std::optional<GateResult>& gate);

} // namespace kernlane
