#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// "grid 8,1,1 → 16,1,1; registers 64 → 96": each setting that both sides of a matched row record, and that differs.
std::string changedSettingsOf(const Comparison& comparison, const ComparisonRow& row);

} // namespace kernlane
