#include "app/gui/pages/utilisation_view.h"

#include "views/common/style.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QLineSeries>

namespace kernlane {

UtilisationView::UtilisationView()
    : ChartView(tr("Utilisation of each unit"))
{
    chart()->legend()->hide();
}

void UtilisationView::setUtilisation(const LloUtilisation& utilisation)
{
    clear(tr("No instructions to draw."));
    whenThemeChanges(*this, [this, utilisation] { setUtilisation(utilisation); });
    const TimeRange time = utilisation.time;
    if (time.length() <= Picoseconds::zero()) {
        return;
    }
    const TimeUnit unit = fittingUnit(time.length());
    const double width = inUnit(time.length(), unit);
    addNumberAxis(
        Qt::AlignBottom, tr("Time from %1 (%2)").arg(durationLabel(time.begin), toQString(unit.symbol)), 0, width);
    auto* bands = new QCategoryAxis;
    bands->setRange(0, static_cast<double>(utilisation.units.size()));
    addAxis(bands, Qt::AlignLeft, tr("Busy, 0 to 100%"));

    std::vector<std::vector<Cell>> cells;
    for (auto band = utilisation.units.rbegin(); band != utilisation.units.rend(); ++band) {
        const auto floor = static_cast<double>(band - utilisation.units.rbegin());
        const QString name = toQString(unitName(band->first));
        const std::vector<double>& shares = band->second;
        const double part = width / static_cast<double>(shares.size());
        bands->append(name, floor + 1);

        QList<QPointF> outline;
        for (std::size_t index = 0; index < shares.size(); ++index) {
            const QPointF corner(part * static_cast<double>(index), floor + 0.9 * shares[index]);
            outline << corner << corner + QPointF(part, 0);
            cells.push_back({unitName(band->first),
                time.begin + time.length() / std::ssize(shares) * static_cast<std::int64_t>(index),
                100 * shares[index]});
        }
        auto* area = new QAreaSeries;
        area->setName(name);
        area->setUpperSeries(new QLineSeries(area));
        area->upperSeries()->replace(outline);
        area->setLowerSeries(new QLineSeries(area));
        area->lowerSeries()->replace({{0, floor}, {width, floor}});
        addSeries(area);
        area->setPen(Qt::NoPen);
        area->setBrush(blended(betterColour(palette()), palette().color(QPalette::Base), 0.75F));

        const auto partAt = [part, last = shares.size() - 1](QPointF point) {
            return std::min(static_cast<std::size_t>(std::max(0.0, point.x() / part)), last);
        };
        connect(area, &QAreaSeries::hovered, this, [name, shares, partAt](QPointF point, bool isOver) {
            showToolTip(isOver ? tr("%1 is %2% busy").arg(name).arg(qRound(100 * shares[partAt(point)])) : QString());
        });
        connect(area, &QAreaSeries::clicked, this, [this, time, partAt, parts = std::ssize(shares)](QPointF point) {
            const Picoseconds length = std::max(time.length() / parts, unitNs.length);
            const Picoseconds begin = time.begin + time.length() / parts * static_cast<std::int64_t>(partAt(point));
            Q_EMIT timeClicked({begin - 5 * length, begin + 6 * length});
        });
    }
    setData({"unit", "start_ns", "busy_pct"}, cells);
}

} // namespace kernlane
