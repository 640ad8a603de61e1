#pragma once

#include "model/reports/sweep/sweep.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// Follows some rows of a sweep across its runs. `rowClicked` gives the index of a run.
class SweepView : public ChartView {
    Q_OBJECT

public:
    SweepView();

    void setRows(const SweepPtr& sweep, RowIndices rows);

protected:
    void drawForeground(QPainter* painter, const QRectF& rect) override;

private:
    void addRunAxis(const Sweep& sweep);

    /// Where a row changes for good.
    std::vector<QPointF> m_onsets;
};

} // namespace kernlane
