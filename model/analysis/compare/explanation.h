#pragma once

#include "model/analysis/compare/comparison.h"

namespace kernlane {

/// "Figures are per step (6 against 6 steps)".
std::string basisOf(const Comparison& comparison);
/// "B is slower, mostly from new kernels: 83,594.5 µs against 151,207.5 µs (+80.9%), 1,575 against 2,503 launches a
/// step".
std::string headlineOf(const Comparison& comparison);
/// Sentences on the elapsed and idle time, the change by kind and by cause, and how sure it is. The parts in each add
/// up to the delta.
std::vector<std::string> accountOf(const Comparison& comparison);

/// For people, and not unique: "gemm 64,64".
std::string labelOf(const GroupKey& key, std::size_t width);

struct WaterfallBar {
    std::string label;
    Picoseconds from{};
    Picoseconds to{};
    /// None for a side's total and for the rest.
    Maybe<std::uint32_t> row;
};

/// The baseline, the largest changes, the rest, and the candidate: each change starts where the last one ended. Empty
/// if the rows have no times that add up.
std::vector<WaterfallBar> waterfallOf(const Comparison& comparison, std::size_t mostChanges);

/// "+1.5 ms".
std::string changeText(Picoseconds change);

} // namespace kernlane
