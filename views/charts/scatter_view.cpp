#include "views/charts/scatter_view.h"

#include "model/reports/compare/output/comparison_text.h"
#include "views/common/style.h"

#include <QCategoryAxis>
#include <QLegendMarker>
#include <QLineSeries>

#include <cmath>

namespace kernlane {

ScatterView::ScatterView()
    : ChartView(tr("B against A"))
{
    chart()->legend()->setAlignment(Qt::AlignRight);
    chart()->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
}

void ScatterView::setComparison(const ComparisonPtr& comparison)
{
    clear(tr("No row has a time on both sides."));
    whenThemeChanges(*this, [this, comparison] { setComparison(comparison); });

    // The rows are sorted by the size of their change, so the omitted rows lie nearest to the diagonal.
    constexpr std::size_t maxPoints = 500;
    std::map<Verdict, std::vector<Point>> points;
    std::vector<std::vector<Cell>> cells;
    std::vector<double> coordinates;
    for (std::uint32_t index = 0; index < comparison->rows.size() && cells.size() < maxPoints; ++index) {
        const ComparisonRow& row = comparison->rows[index];
        const Picoseconds base = row.base.time.valueOr({});
        const Picoseconds candidate = row.candidate.time.valueOr({});
        if (base.count() <= 0 || candidate.count() <= 0) {
            continue;
        }
        const Verdict verdict = row.judgement.verdict;
        const QPointF position(std::log10(base.count()), std::log10(candidate.count()));
        points[verdict == Verdict::Slower || verdict == Verdict::Faster ? verdict : Verdict::Same].push_back(
            {position, index,
                tr("%1\nA %2, B %3")
                    .arg(displayText(labelOf(row.key, 80)), durationLabel(base), durationLabel(candidate))});
        cells.push_back({toCell(row.key.name()), toCell(row.key.shape), base, candidate});
        coordinates.insert(coordinates.end(), {position.x(), position.y()});
    }
    if (cells.empty()) {
        return;
    }
    addAxes(static_cast<int>(std::ceil(std::ranges::min(coordinates) - 1.02)),
        static_cast<int>(std::floor(std::ranges::max(coordinates) + 1.02)));
    if (cells.size() == maxPoints) {
        chart()->axes(Qt::Horizontal).front()->setTitleText(tr("A (the %1 largest changes)").arg(maxPoints));
    }
    addPoints(tr("unmoved"), points[Verdict::Same], mutedColour(palette()));
    addPoints(tr("faster"), points[Verdict::Faster], betterColour(palette()), QScatterSeries::MarkerShapeRectangle);
    addPoints(tr("slower"), points[Verdict::Slower], worseColour(palette()), QScatterSeries::MarkerShapeTriangle);
    setData({"name", "shape", "base_ns", "cand_ns"}, cells);
}

void ScatterView::addAxes(int low, int high)
{
    for (const auto& [side, title] : {std::pair(Qt::AlignBottom, tr("A")), {Qt::AlignLeft, tr("B")}}) {
        QCategoryAxis* axis = makeLabelAxis(low, high);
        axis->setStartValue(low - 1);
        const int stride = (high - low) / 4 + 1;
        for (int tick = low; tick <= high; tick += stride) {
            const Picoseconds time(std::llround(std::pow(10, std::min(tick, 18))));
            const TimeUnit unit = fittingUnit(time);
            axis->append(axisNumber(inUnit(time, unit)) + ' ' + toQString(unit.symbol), tick);
        }
        addAxis(axis, side, title);
    }
    auto* diagonal = new QLineSeries;
    diagonal->replace({QPointF(low, low), QPointF(high, high)});
    addSeries(diagonal);
    diagonal->setPen(QPen(mutedColour(palette()), 1, Qt::DashLine));
    chart()->legend()->markers(diagonal).front()->setVisible(false);
}

} // namespace kernlane
