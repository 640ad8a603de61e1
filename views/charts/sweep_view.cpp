#include "views/charts/sweep_view.h"

#include "model/base/text.h"
#include "views/common/style.h"

#include <QCategoryAxis>
#include <QLegendMarker>
#include <QLineSeries>

namespace kernlane {

SweepView::SweepView()
    : ChartView(tr("Across the runs"))
{
    chart()->legend()->setAlignment(Qt::AlignTop);
    chart()->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
}

void SweepView::addRunAxis(const Sweep& sweep)
{
    constexpr std::size_t mostLabels = 8;
    const std::vector<std::string> names = shortRunNames(sweep);
    QCategoryAxis* axis = makeLabelAxis(-0.5, static_cast<double>(names.size()) - 0.5);
    for (std::size_t run = 0; run < names.size(); run += (names.size() + mostLabels - 1) / mostLabels) {
        // The axis drops a label that it already has, and reads a label as HTML.
        axis->append(displayText(names[run]).right(20).toHtmlEscaped() + QStringLiteral("<a name='%1'></a>").arg(run),
            static_cast<double>(run));
    }
    addAxis(axis, Qt::AlignBottom, {});
}

void SweepView::setRows(const SweepPtr& sweep, RowIndices rows)
{
    using enum QScatterSeries::MarkerShape;
    const std::array looks{std::pair(betterColour(palette()), MarkerShapeCircle),
        std::pair(communicationColour(palette()), MarkerShapeRectangle),
        std::pair(memoryColour(palette()), MarkerShapeTriangle), std::pair(worseColour(palette()), MarkerShapePentagon),
        std::pair(mutedColour(palette()), MarkerShapeRotatedRectangle)};
    clear(sweep ? tr("Select rows that have times to follow them across the runs.") : QString());
    m_onsets.clear();
    const std::size_t selected = rows.size();
    rows.resize(sweep ? std::min(selected, looks.size()) : 0);
    Maybe<Picoseconds> longest;
    Picoseconds shortest = Picoseconds::max();
    for (const std::uint32_t row : rows) {
        longest = std::max(longest, std::ranges::max(sweep->rows[row].cells, {}, &SweepCell::time).time);
        for (const SweepCell& cell : sweep->rows[row].cells) {
            shortest = std::min(shortest, cell.time.valueOr(cell.trend() != 0 ? Picoseconds::zero() : shortest));
        }
    }
    if (!longest) {
        return;
    }
    whenThemeChanges(*this, [this, sweep, rows] { setRows(sweep, rows); });
    const TimeUnit unit = unitOfFigures(*longest);
    // A margin of at least 5% keeps noise from looking like a change.
    const double margin = inUnit(std::max((*longest - shortest) / 5, *longest / 20), unit);
    addRunAxis(*sweep);
    addNumberAxis(Qt::AlignLeft,
        selected > rows.size() ? tr("First %1 rows (%2)").arg(rows.size()).arg(toQString(unit.symbol))
                               : tr("Time (%1)").arg(toQString(unit.symbol)),
        std::max(0.0, inUnit(shortest, unit) - margin), inUnit(*longest, unit) + margin, 4);
    std::vector<std::vector<Cell>> cells;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const SweepRow& row = sweep->rows[rows[index]];
        const QString label = displayText(labelOfSweepRow(row, 36));
        auto* line = new QLineSeries;
        std::vector<Point> points;
        for (std::uint32_t run = 0; run < row.cells.size(); ++run) {
            const SweepCell& cell = row.cells[run];
            const QPointF position(run, inUnit(cell.time.valueOr({}), unit));
            m_onsets.insert(m_onsets.end(), row.onset == run ? 1 : 0, position);
            if (cell.time || cell.verdict == Verdict::Gone) {
                line->append(position);
                points.push_back({position, run,
                    QStringLiteral("%1\n%2\n%3 %4 %5")
                        .arg(label, displayText(sweep->runs[run]), cell.time ? durationLabel(*cell.time) : QString(),
                            cell.percent ? toQString(signedPercentText(*cell.percent)) : QString(),
                            toQString(verdictName(cell.verdict))),
                    row.cells.size() > 30 ? 4.0 : 8.0});
                cells.push_back({toCell(row.name), toCell(sweep->runs[run]), toCell(cell.time)});
            }
        }
        line->setPen(QPen(looks.at(index).first, 1.5));
        addSeries(line);
        chart()->legend()->markers(line).front()->setVisible(false);
        addPoints(label.toHtmlEscaped(), points, looks.at(index).first, looks.at(index).second);
    }
    setData({"name", "run", "total_ns"}, cells);
}

void SweepView::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    constexpr double radius = 9;
    painter->setPen(QPen(plainColour(palette()), 1.5));
    painter->setBrush(Qt::NoBrush);
    for (const QPointF onset : m_onsets) {
        painter->drawEllipse(chart()->mapToPosition(onset), radius, radius);
    }
}

} // namespace kernlane
