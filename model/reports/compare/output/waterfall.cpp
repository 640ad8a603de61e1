#include "model/reports/compare/output/waterfall.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/table/kernel_labels.h"
#include "model/trace/shape.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {

std::vector<WaterfallBar> waterfallOf(const Comparison& comparison, std::size_t mostChanges)
{
    if (!rowsAddUp(comparison)) {
        return {};
    }
    constexpr std::size_t labelWidth = 60;
    const Picoseconds end = comparison.total.delta().valueOr({});
    std::vector<WaterfallBar> bars;
    const auto changes = static_cast<std::size_t>(std::ranges::count_if(
        comparison.rows, [](const ComparisonRow& row) { return row.delta().valueOr({}) != Picoseconds::zero(); }));
    const std::size_t shown = changes > mostChanges + 1 ? mostChanges : changes;

    std::vector<std::string_view> names;
    names.reserve(shown);
    for (std::size_t index = 0; index < shown; ++index) {
        names.push_back(comparison.rows[index].key.kernel);
    }
    const KernelLabels labels = distinctLabels(names, labelWidth);
    for (std::uint32_t index = 0; index < shown; ++index) {
        const ComparisonRow& row = comparison.rows[index];
        const Picoseconds from = bars.empty() ? Picoseconds::zero() : bars.back().to;
        std::string label = row.key.kernel.empty()
            ? labelOf(row.key, labelWidth)
            : fmt::format("{} {}", labels.at(row.key.kernel), elided(shapeText(row.key.shape), 100));
        if (row.unpaired == Unpaired::UnknownOp) {
            label = row.base.count ? "no known op in A" : "no known op in B";
        }
        bars.push_back({std::string(trimmed(label)), from, from + *row.delta(), index});
    }
    if (shown < changes) {
        bars.push_back({counted(changes - shown, "other row", "other rows"), bars.back().to, end});
    } else if (shown > 0) {
        bars.back().to = end; // Absorbs the error of rounding each row to the picosecond.
    }
    bars.push_back({"Total", {}, end});
    return bars;
}

} // namespace kernlane
