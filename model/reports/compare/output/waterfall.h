#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

struct WaterfallBar {
    std::string label;
    Picoseconds from{};
    Picoseconds to{};
    /// The index of the comparison's row. Unknown for a side's total and for the sum of the other rows.
    Maybe<std::uint32_t> row;
};

/// The baseline, the largest changes, the rest, and the candidate: each change starts where the last one ended. Empty
/// if the rows have no times that add up.
std::vector<WaterfallBar> waterfallOf(const Comparison& comparison, std::size_t mostChanges);

} // namespace kernlane
