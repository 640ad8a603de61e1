#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

struct WaterfallBar {
    std::string label;
    Picoseconds from{};
    Picoseconds to{};
    /// The index of the comparison's row. Unknown for the total and for the sum of the other rows.
    Maybe<std::uint32_t> row;
};

/// The largest changes, the rest, and their total. The first change starts at zero, and each other where the last one
/// ended. Empty if the rows have no times that add up.
std::vector<WaterfallBar> waterfallOf(const Comparison& comparison, std::size_t mostChanges);

} // namespace kernlane
