#pragma once

#include "model/reports/steps/time_breakdown.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// A stacked bar for each row of a TimeBreakdown, with a marker at the step's duration on the host.
class BreakdownView : public ChartView {
    Q_OBJECT

public:
    BreakdownView();

    void setBreakdown(const TimeBreakdownPtr& breakdown);
};

} // namespace kernlane
