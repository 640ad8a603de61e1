#pragma once

#include "model/reports/steps/time_breakdown.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// Plots the time of serving steps against their tokens, by phase and on log scales. A point is a row of the breakdown.
class StepSizeView : public ChartView {
    Q_OBJECT

public:
    StepSizeView();

    void setBreakdown(const TimeBreakdownPtr& breakdown);
};

} // namespace kernlane
