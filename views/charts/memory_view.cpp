#include "views/charts/memory_view.h"

#include "views/common/style.h"

#include <QLineSeries>

#include <cmath>

namespace kernlane {
namespace {

/// Keeps the lowest, the highest and the last of each group of consecutive samples, so that no spike is lost.
std::vector<MemorySample> thinnedSamples(std::span<const MemorySample> samples)
{
    const std::size_t stride = samples.size() / 1000 + 1;
    std::vector<MemorySample> kept;
    for (std::size_t first = 0; first < samples.size(); first += stride) {
        const std::span group = samples.subspan(first, std::min(stride, samples.size() - first));
        const auto [low, high] = std::ranges::minmax_element(group, {}, &MemorySample::allocated);
        if (stride > 1) {
            kept.insert(kept.end(), {*std::min(low, high), *std::max(low, high)});
        }
        kept.push_back(group.back());
    }
    return kept;
}

} // namespace

MemoryView::MemoryView()
    : ChartView(tr("Memory over time"))
{
    chart()->legend()->setAlignment(Qt::AlignTop);
}

void MemoryView::setMemory(const MemoryUsePtr& use, std::uint32_t row)
{
    clear();
    if (!use || row >= use->devices.size()) {
        return;
    }
    whenThemeChanges(*this, [this, use, row] { setMemory(use, row); });
    const DeviceMemory& memory = use->devices[row];
    const TimeUnit unit = fittingUnit(memory.samples.back().time - memory.samples.front().time);
    const auto most
        = static_cast<double>(std::max({memory.peak.allocated, memory.mostReserved.valueOr(0), std::int64_t{1}}));
    const int power = std::min(3, static_cast<int>(std::log10(most) / 3));
    const auto pointOf = [&](Picoseconds time, std::int64_t bytes) {
        return QPointF(inUnit(time, unit), static_cast<double>(bytes) / std::pow(1000, power));
    };
    const double first = inUnit(memory.samples.front().time, unit);
    const double last = inUnit(memory.samples.back().time, unit);
    addNumberAxis(Qt::AlignBottom, tr("Time on the host (%1)").arg(toQString(unit.symbol)),
        first - (last - first) / 100, last + (last - first) / 50, 6);
    addNumberAxis(
        Qt::AlignLeft, std::array{"bytes", "kB", "MB", "GB"}.at(power), 0, 1.08 * most / std::pow(1000, power), 4);
    std::array<QList<QPointF>, 2> lines;
    std::vector<std::vector<Cell>> cells;
    for (const MemorySample& sample : thinnedSamples(memory.samples)) {
        for (const auto& [index, bytes] : {std::pair(0U, sample.reserved), {1U, sample.allocated}}) {
            if (QList<QPointF>& line = lines.at(index); bytes) {
                const QPointF point = pointOf(sample.time, *bytes);
                line << QPointF(point.x(), line.empty() ? point.y() : line.back().y()) << point;
            }
        }
        cells.push_back({sample.time, sample.allocated, toCell(sample.reserved)});
    }
    for (const auto& [points, name, colour] : {std::tuple(lines[0], tr("reserved"), mutedColour(palette())),
             {lines[1], tr("allocated"), betterColour(palette())}}) {
        auto* series = new QLineSeries;
        series->setName(name);
        series->setPen(QPen(colour, 1.4));
        series->replace(points);
        addSeries(series);
    }
    addPoints(tr("peak"),
        {{pointOf(memory.peak.time, memory.peak.allocated), row,
            tr("%1. Click to see it on the timeline").arg(toQString(bytesText(memory.peak.allocated))), 10}},
        worseColour(palette()));
    setData({"time_ns", "allocated_bytes", "reserved_bytes"}, cells);
}

} // namespace kernlane
