#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

// The phrases for a comparison of serving runs.

/// "decode steps", or "steps of unknown phase".
std::string phaseStepsName(std::string_view phase);
/// "812 of A's 840 and 1,500 of B's 1,610 have a partner of like size".
std::string partnersText(const StepMatch& match);

/// The headline of the leading phase, and the verdict on the step time of each other phase.
std::string servingHeadline(const ServingComparison& serving);
/// How many steps of each phase found a partner, and then the explanation of the leading phase.
std::vector<std::string> servingExplanation(const ServingComparison& serving);

} // namespace kernlane
