#pragma once

#include "model/reports/steps/time_breakdown.h"
#include "views/charts/row_chart.h"

namespace kernlane {

/// Shows what fills the time of a TimeBreakdown's rows. One row gets a bar for each part, a few rows get a stacked bar
/// each, and many rows get columns.
class BreakdownView : public RowChart {
    Q_OBJECT

public:
    BreakdownView();

    void setBreakdown(const TimeBreakdownPtr& breakdown, const TimeUnit& unit);

private:
    [[nodiscard]] std::vector<Part> legendOf(const TimeBreakdown& breakdown) const;
    void drawParts(const TimeBreakdown& breakdown, const TimeUnit& unit);
    void drawRows(const TimeBreakdown& breakdown, const TimeUnit& unit);
    void drawColumns(const TimeBreakdownPtr& breakdown, const RowIndices& drawn, const TimeUnit& unit);
    void markHostTimes(const TimeBreakdown& breakdown, const RowIndices& drawn, const TimeUnit& unit);
    [[nodiscard]] QString describe(const TimeBreakdown& breakdown, std::uint32_t row, const TimeUnit& unit) const;
};

} // namespace kernlane
