#pragma once

#include "model/reports/compare/comparison.h"
#include "views/charts/point_chart.h"

namespace kernlane {

/// Each matched row's time in B against its time in A, on logarithmic scales: what lies above the diagonal is slower.
class ScatterView : public PointChart {
    Q_OBJECT

public:
    explicit ScatterView(QWidget* parent = nullptr);

    void setComparison(const ComparisonPtr& comparison);

private:
    /// `low` and `high` are powers of ten, in picoseconds.
    void addAxes(int low, int high);
};

} // namespace kernlane
