#pragma once

#include "views/charts/chart_view.h"

#include <QScatterSeries>

namespace kernlane {

/// A chart whose points each stand for a row of a table.
class PointChart : public ChartView {
    Q_OBJECT

public:
    using ChartView::ChartView;

Q_SIGNALS:
    void rowClicked(std::uint32_t row);

protected:
    struct Point {
        QPointF place;
        std::uint32_t row = 0;
        QString hint;
    };

    /// After the axes.
    void addPoints(const QString& name, const std::vector<Point>& points, const QColor& colour,
        QScatterSeries::MarkerShape shape = QScatterSeries::MarkerShapeCircle);
};

} // namespace kernlane
