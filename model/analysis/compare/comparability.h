#pragma once

#include "model/analysis/compare/comparison.h"

namespace kernlane {

/// A caution for each way in which the sides differ other than in speed, the gravest first.
Diagnostics unlikenessOf(const Comparison& comparison);

/// The percent of each side's launch time that is in rows which both sides have. Unknown with no time.
std::optional<std::pair<double, double>> matchedShares(std::span<const ComparisonRow> rows);

} // namespace kernlane
