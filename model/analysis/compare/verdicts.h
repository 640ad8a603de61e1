#pragma once

#include "model/analysis/compare/comparison.h"

namespace kernlane {

/// Gives each row, and the total, its Judgement.
void judge(Comparison& comparison);

} // namespace kernlane
