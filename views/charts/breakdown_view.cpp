#include "views/charts/breakdown_view.h"

#include "model/table/table.h"
#include "views/common/style.h"

#include <QBarSet>
#include <QCategoryAxis>
#include <QScatterSeries>
#include <QStackedBarSeries>

namespace kernlane {
namespace {

struct BarParts {
    Picoseconds compute{};
    Picoseconds communication{};
    Picoseconds memory{};
    Picoseconds idle{};
    Picoseconds unrecorded{};
};

/// A row without busy time, as on a mesh of devices, shows the sum of its launches and no idle part.
BarParts partsOf(const BreakdownRow& row)
{
    if (row.busy) {
        return {row.busy->compute, row.busy->communication, row.busy->memory, *row.idle(), row.unrecorded.valueOr({})};
    }
    const TimeShares shares = row.shares.value_or(TimeShares());
    return {shares.compute, shares.communication, shares.memory};
}

Picoseconds heightOf(const BreakdownRow& row)
{
    const BarParts parts = partsOf(row);
    return std::max(parts.compute + parts.communication + parts.memory + parts.idle + parts.unrecorded,
        row.range.value_or(TimeRange()).length());
}

/// If there are too many rows, keeps the tallest row of each bucket, so that no slow step disappears.
RowIndices rowsToDraw(const std::vector<BreakdownRow>& rows)
{
    constexpr std::size_t maxBars = 80;
    const std::size_t bars = std::min(maxBars, rows.size());
    RowIndices drawn;
    for (std::size_t bar = 0; bar < bars; ++bar) {
        const auto rowAt = [&](std::size_t bucket) {
            return rows.begin() + static_cast<std::ptrdiff_t>(rows.size() * bucket / bars);
        };
        drawn.push_back(static_cast<std::uint32_t>(
            std::ranges::max_element(rowAt(bar), rowAt(bar + 1), {}, heightOf) - rows.begin()));
    }
    return drawn;
}

QString barName(const BreakdownRow& row, const TimeBreakdown& breakdown)
{
    const Maybe<std::int64_t> number = breakdown.by == BreakdownBy::Step ? row.step : row.device;
    QStringList parts;
    if (number) {
        parts << QString::number(*number);
    }
    if (row.rank && (breakdown.trace->ranks().size() > 1 || !number)) {
        parts << QStringLiteral("r%1").arg(*row.rank);
    }
    if (breakdown.trace->recordingCount() > 1) {
        parts << BreakdownView::tr("rec. %1").arg(row.recording);
    }
    return parts.isEmpty() ? BreakdownView::tr("all") : parts.join(' ');
}

std::vector<std::vector<Cell>> dataOf(const std::vector<BreakdownRow>& rows, const RowIndices& drawn)
{
    std::vector<std::vector<Cell>> data;
    for (const std::uint32_t index : drawn) {
        const BreakdownRow& row = rows[index];
        if (const BarParts parts = partsOf(row); row.shares || row.busy) {
            data.push_back({toCell(row.step), toCell(row.rank), toCell(row.device), parts.compute, parts.communication,
                parts.memory, toCell(row.idle()), toCell(row.unrecorded)});
        }
    }
    return data;
}

} // namespace

BreakdownView::BreakdownView()
    : ChartView(tr("Where the time goes"))
{
    chart()->setMargins({2, 0, 8, 2});
}

void BreakdownView::setBreakdown(const TimeBreakdownPtr& breakdown)
{
    const std::vector<BreakdownRow>& rows = breakdown->rows;
    clear(rows.empty() ? tr("Nothing is in scope.") : tr("These launches have no start times."));
    whenThemeChanges(*this, [this, breakdown] { setBreakdown(breakdown); });
    if (std::ranges::none_of(rows, [](const BreakdownRow& row) { return row.shares.has_value(); })) {
        return;
    }
    const RowIndices drawn = rowsToDraw(rows);
    const Picoseconds tallest = heightOf(*std::ranges::max_element(rows, {}, heightOf));
    const TimeUnit unit = fittingUnit(tallest);

    QCategoryAxis* names = makeLabelAxis(-0.5, static_cast<double>(drawn.size()) - 0.5);
    constexpr std::size_t maxLabels = 6;
    for (std::size_t bar = 0; bar < drawn.size(); bar += (drawn.size() + maxLabels - 1) / maxLabels) {
        // The invisible id makes each label unique, because an axis rejects a label that it already has.
        const QString label
            = QStringLiteral("<span id='%1'>%2</span>").arg(bar).arg(barName(rows[drawn[bar]], *breakdown));
        names->append(label, static_cast<double>(bar));
    }
    const QString title = std::array{tr("Step"), tr("Rank"), tr("Device")}.at(static_cast<std::size_t>(breakdown->by));
    addAxis(
        names, Qt::AlignBottom, drawn.size() < rows.size() ? tr("%1 (longest of each interval)").arg(title) : title);
    names->setGridLineVisible(false);
    addNumberAxis(Qt::AlignLeft, tr("Time (%1)").arg(toQString(unit.symbol)), 0, inUnit(tallest, unit) * 1.06, 4);

    auto* bars = new QStackedBarSeries;
    bars->setBarWidth(drawn.size() > 2 ? 0.7 : 0.35);
    const QColor base = palette().color(QPalette::Base);
    const auto hasUnrecordedWork = [&rows](std::uint32_t row) { return partsOf(rows[row]).unrecorded.count() > 0; };
    for (const auto& [name, part, colour] : {std::tuple(tr("Compute"), &BarParts::compute, betterColour(palette())),
             {tr("Comm."), &BarParts::communication, QColor(0xE69F00U)},
             {tr("Memory"), &BarParts::memory, QColor(0x009E73U)},
             {tr("Idle"), &BarParts::idle, blended(palette().color(QPalette::Text), base, 0.18F)},
             {tr("Earlier work"), &BarParts::unrecorded, QColor(0xCC79A7U)}}) {
        if (part == &BarParts::unrecorded && std::ranges::none_of(drawn, hasUnrecordedWork)) {
            continue;
        }
        auto* set = new QBarSet(name);
        set->setBrush(colour);
        set->setPen(QPen(Qt::transparent, 0));
        for (const std::uint32_t row : drawn) {
            *set << inUnit(partsOf(rows[row]).*part, unit);
        }
        bars->append(set);
    }
    addSeries(bars);
    setData(
        {"step", "rank", "device", "compute_ns", "communication_ns", "memory_ns", "elapsed_idle_ns", "unrecorded_ns"},
        dataOf(rows, drawn));
    connect(bars, &QAbstractBarSeries::clicked, this, [this, drawn](int index) { Q_EMIT rowClicked(drawn[index]); });
    connect(bars, &QAbstractBarSeries::hovered, this,
        [breakdown, drawn, title, unit](bool isOver, int index, QBarSet* set) {
            const QString text = QStringLiteral("%1 %2\n%3: %4 %5")
                                     .arg(title, barName(breakdown->rows[drawn[index]], *breakdown), set->label(),
                                         axisNumber(set->at(index)), toQString(unit.symbol));
            showToolTip(isOver ? text : QString());
        });

    if (breakdown->by == BreakdownBy::Step) {
        auto* marks = new QScatterSeries;
        marks->setName(tr("On host"));
        for (std::size_t bar = 0; bar < drawn.size(); ++bar) {
            if (const std::optional<TimeRange> range = rows[drawn[bar]].range) {
                marks->append(static_cast<double>(bar), inUnit(range->length(), unit));
            }
        }
        addSeries(marks);
        marks->setMarkerSize(8);
        marks->setBrush(palette().text());
        marks->setPen(QPen(base, 1));
        connect(marks, &QScatterSeries::clicked, this,
            [this, drawn](QPointF point) { Q_EMIT rowClicked(drawn.at(qRound(point.x()))); });
    }
}

} // namespace kernlane
