#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

// The phrases that the headline, the table, the gate and the report share.

/// For people, and not unique: "gemm 64,64".
std::string labelOf(const GroupKey& key, std::size_t width);

/// "+1.5 ms".
std::string changeText(Picoseconds change);
/// "1.5 ms → 1.8 ms (+20.0%)".
std::string figuresText(Picoseconds before, Picoseconds after);
std::string spreadFiguresText(const Spread& spread);

/// "without each side's slowest steps", for a spread that leaves out samples.
std::string_view leftOutText(const Spread& spread, SampleUnit unit);
/// "6 and 6 steps", or with too few, "too few: n=1". Samples that are no steps or recordings are `finestUnit`.
std::string samplesText(const Judgement& judgement, std::string_view finestUnit = "launches");

} // namespace kernlane
