#pragma once

#include "model/reports/compare/gate/gate.h"

namespace kernlane {

/// What the gate's checks found, as sentences.
struct GateFindings {
    /// The names of the figures that were judged.
    std::vector<std::string> judged;
    std::vector<std::string> missing;
    std::vector<std::string> failures;
    std::vector<std::string> doubts;
    std::vector<std::string> notes;
};

/// Runs the checks on a comparison that is on the natural basis, or on one phase of it. `rowBasis` is that basis, or
/// Per::Launch. A figure with too few samples for a test fails only above `percentWithFewSamples`.
GateFindings checkFigures(
    const Comparison& comparison, Per rowBasis, const GateOptions& options, double percentWithFewSamples);

} // namespace kernlane
