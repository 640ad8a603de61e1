#pragma once

#include "model/reports/compare/gate/gate.h"

#include <ostream>

namespace kernlane {

/// The verdicts as one JSON object, for scripts.
void writeSummaryJson(std::ostream& out, const Comparison& comparison, const std::optional<GateResult>& gate,
    const std::vector<std::string>& warnings);

} // namespace kernlane
