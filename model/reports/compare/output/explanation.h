#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// "Rows are matched by shape, and figures are per step (6 → 6 steps)".
std::string basisOf(const Comparison& comparison);
/// The verdict on step time, and then that on kernel time: "B is faster: step time 4.426 ms → 4.007 ms (-9.5%). Kernel
/// time is higher, mostly from longer launches: 309.437 µs → 390.748 µs (+26.3%)".
std::string headlineOf(const Comparison& comparison);
/// Sentences on how sure the change in step time is, on idle time, and on the change in kernel time by kind and by
/// cause. The parts in each list add up to the delta.
std::vector<std::string> explanationOf(const Comparison& comparison);

} // namespace kernlane
