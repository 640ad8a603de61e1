#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

// The phrases that the headline, the table, the gate and the report share.

/// A short label that need not be unique: "gemm 64×64".
std::string labelOf(const GroupKey& key, std::size_t width);

/// The largest cause of the change in kernel time, such as "longer launches". `sign` is that of the change, and the
/// rows must add up.
std::string_view mainCause(const Comparison& comparison, int sign);
/// ", mostly from more idle time", or less, if that holds for a change that was judged slower or faster. Else empty.
std::string_view idleCauseText(const ElapsedChange& elapsed);
/// "B is faster: step time 4.426 ms → 4.007 ms (-9.5%)". Empty if elapsed time has no verdict.
std::string elapsedVerdictText(const ElapsedChange& elapsed);

/// "+1.5 ms".
std::string changeText(Picoseconds change);
/// "1.5 ms → 1.8 ms (+20.0%)".
std::string figuresText(Picoseconds before, Picoseconds after);
std::string spreadFiguresText(const Spread& spread);

/// "without each side's slowest steps", for a spread that leaves out samples.
std::string_view leftOutText(const Spread& spread, SampleUnit unit);
/// "6 and 6 steps", or with too few, "too few: n=1". `finestUnit` names samples that are launches or calls.
std::string samplesText(const Judgement& judgement, std::string_view finestUnit = "launches");

/// "Rows are matched by shape, and figures are per step (6 → 6 steps)".
std::string basisOf(const Comparison& comparison);
/// The verdict on step time, and then that on kernel time: "B is faster: step time 4.426 ms → 4.007 ms (-9.5%). Kernel
/// time is higher, mostly from longer launches: 309.4 µs → 390.7 µs (+26.3%)".
std::string headlineOf(const Comparison& comparison);
/// Sentences on how sure the change in step time is, on idle time, and on the change in kernel time by kind and by
/// cause. The parts in each list add up to the delta.
std::vector<std::string> explanationOf(const Comparison& comparison);

} // namespace kernlane
