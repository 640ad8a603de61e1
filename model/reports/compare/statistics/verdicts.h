#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// Gives each row its Judgement, and sets `kernelTime`.
void judgeKernels(Comparison& comparison);

/// With one sample a side, the threshold alone decides.
OverallChange judgeOverall(Picoseconds base, Picoseconds candidate, const Samples& samples, double thresholdPercent);

} // namespace kernlane
