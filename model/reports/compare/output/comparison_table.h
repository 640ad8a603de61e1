#pragma once

#include "model/reports/compare/comparison.h"
#include "model/table/table.h"

namespace kernlane {

Table comparisonTable(const ComparisonPtr& comparison);
/// Reduces a table from `comparisonTable` to the columns that fit a screen.
Table briefComparison(Table table, const Comparison& comparison);

} // namespace kernlane
