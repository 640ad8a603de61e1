#pragma once

#include "model/reports/steps/time_breakdown.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// A stacked bar for each row of a TimeBreakdown, with a mark at the step's own time.
class BreakdownView : public ChartView {
    Q_OBJECT

public:
    explicit BreakdownView(QWidget* parent = nullptr);

    void setBreakdown(const TimeBreakdownPtr& breakdown);

Q_SIGNALS:
    void rowClicked(std::uint32_t row);
};

} // namespace kernlane
