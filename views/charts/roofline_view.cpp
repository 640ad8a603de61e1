#include "views/charts/roofline_view.h"

#include "model/base/text.h"
#include "model/trace/shape.h"
#include "views/common/style.h"

#include <QLegendMarker>
#include <QLineSeries>

#include <cmath>

namespace kernlane {
namespace {

constexpr std::size_t mostRooflinePoints = 400;

/// The rows that have a rate, the longest first, so that large points do not hide small ones.
RowIndices plottedRows(const std::vector<EfficiencyRow>& rows)
{
    RowIndices plotted;
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
        const EfficiencyRow& row = rows[index];
        if ((row.teraflops() > 0 || row.gigabytesPerSecond() > 0) && !row.model->work.leavesDevice) {
            plotted.push_back(index);
        }
    }
    std::ranges::stable_sort(plotted, std::greater{}, [&](std::uint32_t index) { return rows[index].total; });
    return plotted;
}

std::optional<double> logIntensity(const EfficiencyRow& row)
{
    return row.teraflops() > 0 && row.gigabytesPerSecond() > 0
        ? std::optional(std::log10(1000 * row.teraflops().value_or(0) / row.gigabytesPerSecond().value_or(1)))
        : std::nullopt;
}

/// A row that lacks FLOPs or bytes stands at an edge, where its distance to the roof is still the true one.
QPointF rooflinePosition(const EfficiencyRow& row, double left, double right)
{
    if (row.teraflops() > 0) {
        return {logIntensity(row).value_or(right), std::log10(row.teraflops().value_or(1))};
    }
    return {left, left + std::log10(row.gigabytesPerSecond().value_or(1) / 1000)};
}

QString describeRow(const EfficiencyRow& row, EfficiencyBy by)
{
    QStringList lines{displayText(elided(row.model->op, 60))};
    lines << (by <= EfficiencyBy::Call ? displayText(elided(shapeText(row.model->shape), 60)) : QString());
    lines << durationLabel(row.total.valueOr({}));
    for (const auto& [rate, unit] : {std::pair(row.teraflops(), " TFLOP/s"), {row.gigabytesPerSecond(), " GB/s"},
             {row.percent(), "% of the roof"}}) {
        lines << (rate > 0 ? toQString(significantText(rate.value_or(0), 3) + unit) : QString());
    }
    lines.removeAll(QString());
    return lines.join('\n');
}

} // namespace

RooflineView::RooflineView()
    : ChartView(tr("Roofline"))
{
    chart()->legend()->setAlignment(Qt::AlignTop);
    chart()->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
}

void RooflineView::setEfficiency(const EfficiencyPtr& efficiency)
{
    clear(efficiency ? tr("No op in scope has FLOPs or bytes.") : QString());
    m_points.clear();
    m_roofs.clear();
    RowIndices plotted = efficiency ? plottedRows(efficiency->rows) : RowIndices();
    if (plotted.empty()) {
        return;
    }
    whenThemeChanges(*this, [this, efficiency] { setEfficiency(efficiency); });
    const std::vector<EfficiencyRow>& rows = efficiency->rows;
    const std::size_t leftOut = plotted.size() - std::min(plotted.size(), mostRooflinePoints);
    plotted.resize(plotted.size() - leftOut);
    const DevicePeaks* peaks = rows[plotted.front()].peaks;
    const std::optional<double> bandwidth = peaks != nullptr ? peaks->gigabytesPerSecond : std::nullopt;
    for (const auto& [peak, label] :
        peaks != nullptr ? computeRoofsOf(*efficiency, *peaks) : std::map<double, std::string>()) {
        m_roofs.push_back({toQString(label), std::log10(peak)});
    }

    std::vector<double> xs{
        bandwidth && !m_roofs.empty() ? m_roofs.back().height - std::log10(*bandwidth / 1000) : 0, 0};
    std::ranges::transform(
        plotted, std::back_inserter(xs), [&](std::uint32_t row) { return logIntensity(rows[row]).value_or(0); });
    const double left = std::ranges::min(xs) - 0.4;
    const double right = std::ranges::max(xs) + 0.7;
    // Rows of a few elements lie many decades down, and would squeeze the others together.
    const double longest = inUnit(*rows[plotted.front()].total, unitNs);
    std::vector<double> ys;
    std::ranges::transform(m_roofs, std::back_inserter(ys), &Roof::height);
    for (const std::uint32_t row : plotted) {
        const double share = inUnit(*rows[row].total, unitNs) / longest;
        m_points[row] = {rooflinePosition(rows[row], left, right), row, describeRow(rows[row], efficiency->by),
            std::max(6.0, 22 * std::sqrt(share))};
        ys.insert(ys.end(), share > 0.02 ? 1 : 0, m_points[row].position.y());
    }
    m_bounds = {QPointF(left - 0.2, std::ranges::min(ys) - 0.5), QPointF(right + 0.2, std::ranges::max(ys) + 0.55)};
    addLogAxis(Qt::AlignBottom,
        leftOut > 0 ? tr("FLOPs per byte (%1 not shown)").arg(toQString(counted(leftOut, "short row", "short rows")))
                    : tr("FLOPs per byte"),
        m_bounds.left(), m_bounds.right());
    addLogAxis(Qt::AlignLeft, tr("TFLOP/s"), m_bounds.top(), m_bounds.bottom());
    addRoofs(bandwidth);

    std::array<std::vector<Point>, 3> series;
    std::vector<std::vector<Cell>> cells;
    for (const std::uint32_t index : plotted) {
        const EfficiencyRow& row = rows[index];
        Point& point = m_points[index];
        const bool isAtEdge = !logIntensity(row) || point.position.y() < m_bounds.top() + 0.1;
        point.position.setY(std::clamp(point.position.y(), m_bounds.top() + 0.1, m_bounds.bottom()));
        series.at(isAtEdge ? 2 : static_cast<std::size_t>(!row.model->work.precision)).push_back(point);
        cells.push_back(
            {toCell(row.model->op), toCell(row.total), toCell(row.teraflops()), toCell(row.gigabytesPerSecond())});
    }
    addPoints(tr("matrix ops"), series[0], betterColour(palette()));
    addPoints(tr("other ops"), series[1], communicationColour(palette()));
    addPoints(tr("beyond the edge"), series[2], mutedColour(palette()), QScatterSeries::MarkerShapeRotatedRectangle);
    setData({"op", "total_ns", "tflops", "gb_s"}, cells);
}

void RooflineView::addRoofs(std::optional<double> gigabytesPerSecond)
{
    const auto addLine = [this](QPointF from, QPointF to) {
        auto* line = new QLineSeries;
        line->append({from, to});
        line->setPen(QPen(plainColour(palette()), 1.2));
        addSeries(line);
        chart()->legend()->markers(line).front()->setVisible(false);
    };
    // The memory's roof is y = x + rise.
    const double rise = gigabytesPerSecond ? std::log10(*gigabytesPerSecond / 1000) : 1e3;
    for (Roof& roof : m_roofs) {
        roof.left = std::max(m_bounds.left(), roof.height - rise);
        addLine({roof.left, roof.height}, {m_bounds.right(), roof.height});
    }
    if (gigabytesPerSecond) {
        const double top = m_roofs.empty() ? m_bounds.bottom() : m_roofs.back().height;
        addLine({m_bounds.left(), m_bounds.left() + rise}, {top - rise, top});
    }
}

void RooflineView::markRows(RowIndices rows)
{
    m_marked = std::move(rows);
    viewport()->update();
}

void RooflineView::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    painter->setFont(fontOf(TypeRole::Caption));
    painter->setPen(plainColour(palette()));
    const QFontMetrics metrics = painter->fontMetrics();
    // No point lies left of a roof's ridge. The labels of close roofs stand side by side.
    QRectF last;
    for (const Roof& roof : m_roofs) {
        QRectF box = metrics.boundingRect(roof.label).adjusted(0, 0, space::medium, 0);
        box.moveBottomRight(chart()->mapToPosition({roof.left, roof.height}));
        box.moveLeft(std::max(box.left(), chart()->plotArea().left()));
        box.moveRight(box.intersects(last) ? last.left() : box.right());
        painter->drawText(last = box, Qt::AlignCenter, roof.label);
    }
    painter->setPen(QPen(worseColour(palette()), 2));
    painter->setBrush(Qt::NoBrush);
    for (const std::uint32_t row : m_marked) {
        if (const auto point = m_points.find(row); point != m_points.end()) {
            const double radius = point->second.size / 2 + 3;
            painter->drawEllipse(chart()->mapToPosition(point->second.position), radius, radius);
        }
    }
}

} // namespace kernlane
