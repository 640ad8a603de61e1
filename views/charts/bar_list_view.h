#pragma once

#include "model/reports/compare/output/waterfall.h"
#include "model/reports/kernels/kernel_list.h"
#include "views/charts/row_chart.h"

namespace kernlane {

/// The largest rows of a table as bars. Their values are shown in `unit`, which is the table's.
class BarListView : public RowChart {
    Q_OBJECT

public:
    using RowChart::RowChart;

    void setWaterfall(const std::vector<WaterfallBar>& waterfall, const TimeUnit& unit);
    /// Draws a bar for each of the largest rows, and one bar for all other rows.
    void setLargest(const KernelList& list, const TimeUnit& unit);
    /// Draws a bar for each category, with its share of the time.
    void setShares(const KernelList& list);

private:
    enum class Style : std::uint8_t { Amounts, Changes };

    void draw(const std::vector<WaterfallBar>& ranges, const TimeUnit& unit, Style style);
};

} // namespace kernlane
