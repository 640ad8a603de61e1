#pragma once

#include "model/reports/compare/comparison.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// Plots each matched row's time in B against its time in A, on log scales. A point above the diagonal got slower.
class ScatterView : public ChartView {
    Q_OBJECT

public:
    ScatterView();

    void setComparison(const ComparisonPtr& comparison);

private:
    /// `low` and `high` are powers of ten, in picoseconds.
    void addAxes(int low, int high);
};

} // namespace kernlane
