#pragma once

#include "model/reports/efficiency/efficiency.h"
#include "views/charts/chart_view.h"

namespace kernlane {

/// Plots each row's FLOP/s against its FLOPs per byte, under the device's roofs. A point's area follows its time.
class RooflineView : public ChartView {
    Q_OBJECT

public:
    RooflineView();

    void setEfficiency(const EfficiencyPtr& efficiency);
    /// Draws a ring around the points of these rows.
    void markRows(RowIndices rows);

protected:
    void drawForeground(QPainter* painter, const QRectF& rect) override;

private:
    /// Coordinates are logarithms to base 10 throughout.
    struct Roof {
        QString label;
        double height = 0;
        double left = 0;
    };

    void addRoofs(std::optional<double> gigabytesPerSecond);

    QRectF m_bounds;
    std::vector<Roof> m_roofs;
    std::map<std::uint32_t, Point> m_points;
    RowIndices m_marked;
};

} // namespace kernlane
