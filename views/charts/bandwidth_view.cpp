#include "views/charts/bandwidth_view.h"

#include "model/base/text.h"
#include "views/common/style.h"

#include <QCategoryAxis>
#include <QRegularExpression>

#include <cmath>

namespace kernlane {

BandwidthView::BandwidthView()
    : ChartView(tr("Bandwidth against message size"))
{
    chart()->legend()->setAlignment(Qt::AlignTop);
    chart()->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
}

void BandwidthView::setCollectives(const CollectivesPtr& collectives)
{
    clear(collectives ? tr("No collective in scope has a recorded message size.") : QString());
    if (!collectives) {
        return;
    }
    whenThemeChanges(*this, [this, collectives] { setCollectives(collectives); });
    const std::vector<CollectiveRow>& rows = collectives->sizes;
    const bool usesBus = std::ranges::all_of(
        rows, [](const CollectiveRow& row) { return row.busBandwidth() || !row.algorithmBandwidth(); });
    constexpr std::array<std::string_view, 4> names{"allreduce", "allgather", "reduce_scatter", "all_to_all"};
    constexpr std::size_t mostPoints = 1000;
    std::array<std::vector<Point>, names.size() + 1> series;
    std::vector<std::vector<Cell>> cells;
    std::vector<double> sizes;
    double highest = 0;
    for (std::uint32_t index = 0; index < rows.size() && cells.size() < mostPoints; ++index) {
        const Message& message = *rows[index].message;
        if (const std::optional<double> rate
            = usesBus ? rows[index].busBandwidth() : rows[index].algorithmBandwidth()) {
            const auto bytes = static_cast<double>(*rows[index].bytes);
            highest = std::max(highest, *rate);
            series.at(std::ranges::find(names, message.collective) - names.begin())
                .push_back({{sizes.emplace_back(std::log10(bytes)), *rate}, index,
                    tr("%1 of %2 bytes\n%3 GB/s")
                        .arg(displayText(message.collective), axisNumber(bytes), toQString(significantText(*rate, 3))),
                    9});
            cells.push_back({toCell(message.collective), toCell(rows[index].bytes), *rate});
        }
    }
    if (cells.empty()) {
        return;
    }
    addLogAxis(Qt::AlignBottom, tr("Message size (bytes)"), std::ranges::min(sizes) - 0.5,
        std::ranges::max(sizes) + 0.3,
        [](double bytes) { return toQString(prefixedText(bytes)).remove(QRegularExpression(R"(\.0+(?= ))")); });
    addNumberAxis(Qt::AlignLeft, usesBus ? tr("Bus GB/s") : tr("Algorithm GB/s"), -highest / 20, highest * 1.15, 4);
    using enum QScatterSeries::MarkerShape;
    addPoints(toQString(names[0]), series[0], betterColour(palette()));
    addPoints(toQString(names[1]), series[1], communicationColour(palette()), MarkerShapeRectangle);
    addPoints(toQString(names[2]), series[2], memoryColour(palette()), MarkerShapeTriangle);
    addPoints(toQString(names[3]), series[3], worseColour(palette()), MarkerShapePentagon);
    addPoints(tr("other"), series[4], mutedColour(palette()), MarkerShapeRotatedRectangle);
    setData({"collective", "bytes", usesBus ? "bus_gb_s" : "algorithm_gb_s"}, cells);
}

} // namespace kernlane
