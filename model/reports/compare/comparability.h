#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// A caution for each way in which the sides differ other than in speed, the gravest first. If `offersKeys`, a poor
/// match is followed by the key that would pair more.
Diagnostics unlikenessOf(const Comparison& comparison, bool offersKeys);

} // namespace kernlane
