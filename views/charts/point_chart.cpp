#include "views/charts/point_chart.h"

namespace kernlane {

void PointChart::addPoints(
    const QString& name, const std::vector<Point>& points, const QColor& colour, QScatterSeries::MarkerShape shape)
{
    if (points.empty()) {
        return;
    }
    QList<QPointF> places;
    std::ranges::transform(points, std::back_inserter(places), &Point::place);
    auto* series = new QScatterSeries;
    series->setName(name);
    series->setMarkerShape(shape);
    series->setMarkerSize(points.size() > 100 ? 5 : 8);
    series->setBrush(colour);
    series->setPen(QPen(colour, 1));
    series->replace(places);
    addSeries(series);

    const auto pointAt = [points](QPointF place) {
        return std::ranges::min(
            points, {}, [place](const Point& point) { return (point.place - place).manhattanLength(); });
    };
    connect(series, &QXYSeries::hovered, this,
        [pointAt](QPointF place, bool isOver) { showHint(isOver ? pointAt(place).hint : QString()); });
    connect(
        series, &QXYSeries::clicked, this, [this, pointAt](QPointF place) { Q_EMIT rowClicked(pointAt(place).row); });
}

} // namespace kernlane
