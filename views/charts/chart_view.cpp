#include "views/charts/chart_view.h"

#include "model/base/text.h"
#include "model/table/writers.h"
#include "views/common/style.h"

#include <QCategoryAxis>
#include <QGraphicsLayout>
#include <QLegendMarker>
#include <QToolTip>

#include <cmath>
#include <sstream>

namespace kernlane {

ChartView::ChartView(const QString& accessibleName)
{
    setAccessibleName(accessibleName);
    setRenderHint(QPainter::Antialiasing);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    setFrameShape(QFrame::NoFrame);
    setMinimumHeight(listRowHeight() * 3);
    viewport()->setBackgroundRole(QPalette::Base);
    chart()->setBackgroundRoundness(0);
    chart()->setBackgroundBrush(Qt::NoBrush);
    chart()->setBackgroundPen(Qt::NoPen);
    chart()->setMargins({0, space::small, space::large, 0});
    chart()->layout()->setContentsMargins(0, 0, 0, 0);

    chart()->legend()->setFont(fontOf(TypeRole::Caption));
    chart()->legend()->layout()->setContentsMargins(0, 0, 0, 0);
}

void ChartView::paintEvent(QPaintEvent* event)
{
    QChartView::paintEvent(event);
    if (chart()->series().isEmpty()) {
        QPainter painter(viewport());
        painter.setPen(mutedColour(palette()));
        painter.drawText(viewport()->rect().adjusted(space::large, 0, -space::large, 0),
            Qt::AlignCenter | Qt::TextWordWrap, m_message);
    }
}

void ChartView::clear(const QString& message)
{
    chart()->removeAllSeries();
    for (QAbstractAxis* axis : chart()->axes()) {
        chart()->removeAxis(axis);
        delete axis;
    }
    chart()->legend()->setLabelColor(mutedColour(palette()));
    whenThemeChanges(*this, {});
    m_message = message;
    m_dataText.clear();
    viewport()->update();
}

void ChartView::addAxis(QAbstractAxis* axis, Qt::Alignment side, const QString& title)
{
    axis->setTitleText(title);
    axis->setTitleFont(fontOf(TypeRole::Caption));
    axis->setTitleBrush(mutedColour(palette()));
    axis->setLabelsFont(fontOf(TypeRole::Caption));
    axis->setLabelsColor(mutedColour(palette()));
    axis->setGridLineColor(gridLineColour(palette()));
    axis->setLinePenColor(gridLineColour(palette()));
    axis->setTruncateLabels(false);
    chart()->addAxis(axis, side);
}

QCategoryAxis* ChartView::addNumberAxis(
    Qt::Alignment side, const QString& title, double low, double high, int ticks, std::string_view unit)
{
    // Qt's own number axis would follow the locale, and the tables do not.
    high = high > low ? high : low + 1;
    QCategoryAxis* axis = makeLabelAxis(low, high);
    for (const double tick : roundTicks(low, high, ticks)) {
        axis->append(unit.empty() ? axisNumber(tick) : axisNumber(tick) + ' ' + toQString(unit), tick);
    }
    addAxis(axis, side, title);
    return axis;
}

void ChartView::addLogAxis(
    Qt::Alignment side, const QString& title, double low, double high, QString (*labelOf)(double))
{
    std::vector<double> ticks;
    if (high - low < 0.7) {
        ticks = roundTicks(std::pow(10, low), std::pow(10, high), 3);
    } else {
        const std::vector<double> multiples = high - low < 2 ? std::vector<double>{1, 2, 5} : std::vector<double>{1};
        const auto last = static_cast<int>(std::floor(high));
        const int stride = 1 + static_cast<int>((high - low) / 7);
        for (auto power = static_cast<int>(std::floor(low)); power <= last; power += stride) {
            std::ranges::transform(
                multiples, std::back_inserter(ticks), [power](double each) { return each * std::pow(10, power); });
        }
    }
    QCategoryAxis* axis = makeLabelAxis(low, high);
    for (const double tick : ticks) {
        if (std::log10(tick) > low && std::log10(tick) <= high - (side == Qt::AlignBottom ? (high - low) / 40 : 0)) {
            axis->append(labelOf(tick), std::log10(tick));
        }
    }
    addAxis(axis, side, title);
}

void ChartView::addSeries(QAbstractSeries* series)
{
    chart()->addSeries(series);
    for (QAbstractAxis* axis : chart()->axes()) {
        series->attachAxis(axis);
    }
}

void ChartView::addPoints(
    const QString& name, const std::vector<Point>& points, const QColor& colour, QScatterSeries::MarkerShape shape)
{
    // A series has one size of marker, so each size is a series. The large ones lie below, and the smallest is in the
    // legend.
    std::map<double, std::vector<Point>, std::greater<>> bySize;
    for (const Point& point : points) {
        const double usual = points.size() > 30 ? 4 : 6;
        bySize[point.size > 0 ? 2 * std::round(point.size / 2) : usual].push_back(point);
    }
    for (const auto& [size, ofSize] : bySize) {
        auto* series = new QScatterSeries;
        series->setName(name);
        series->setMarkerShape(shape);
        series->setMarkerSize(size);
        series->setBrush(QColor(colour.red(), colour.green(), colour.blue(), size > 6 ? 150 : 255));
        series->setPen(QPen(colour, 1));
        fillSeries(series, ofSize);
        chart()->legend()->markers(series).front()->setVisible(size == bySize.rbegin()->first);
    }
}

void ChartView::fillSeries(QScatterSeries* series, const std::vector<Point>& points)
{
    QList<QPointF> positions;
    std::ranges::transform(points, std::back_inserter(positions), &Point::position);
    series->replace(positions);
    addSeries(series);

    const auto pointAt = [points](QPointF position) {
        return std::ranges::min(
            points, {}, [position](const Point& point) { return (point.position - position).manhattanLength(); });
    };
    connect(series, &QXYSeries::hovered, this,
        [pointAt](QPointF position, bool isOver) { showToolTip(isOver ? pointAt(position).toolTip : QString()); });
    connect(series, &QXYSeries::clicked, this,
        [this, pointAt](QPointF position) { Q_EMIT rowClicked(pointAt(position).row); });
}

void ChartView::setData(const std::vector<std::string>& columnNames, const std::vector<std::vector<Cell>>& rows)
{
    Table table{.rowCount = rows.size()};
    for (const std::string& name : columnNames) {
        table.columns.push_back({.name = name,
            .cell = [&rows, column = table.columns.size()](std::size_t row) { return rows[row][column]; }});
    }
    std::ostringstream text;
    writeTabSeparated(text, table);
    m_dataText = toQString(text.view());
}

void ChartView::showToolTip(const QString& text) { QToolTip::showText(QCursor::pos(), plainToolTip(text)); }

QCategoryAxis* makeLabelAxis(double low, double high)
{
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setRange(low, high);
    axis->setStartValue(low);
    return axis;
}

QString axisNumber(double value) { return toQString(withThousands(decimalText(value, 6))); }

} // namespace kernlane
