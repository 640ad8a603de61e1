#include "views/charts/breakdown_view.h"

#include "model/base/text.h"
#include "views/common/style.h"

#include <QBarSet>
#include <QCategoryAxis>
#include <QScatterSeries>
#include <QStackedBarSeries>

#include <numeric>

namespace kernlane {
namespace {

/// Compute, communication, memory and idle time. A row without busy time, as on a mesh of devices, has the
/// time that its launches cover and no idle part.
std::vector<Picoseconds> partsOf(const BreakdownRow& row)
{
    const BusyTime busy = row.busy.value_or(row.shares.value_or(TimeShares()));
    return {busy.compute, busy.communication, busy.memory, row.idle().valueOr({})};
}

Picoseconds ownTimeOf(const BreakdownRow& row)
{
    const std::vector<Picoseconds> parts = partsOf(row);
    return std::accumulate(parts.begin(), parts.end(), Picoseconds::zero());
}

Picoseconds heightOf(const BreakdownRow& row)
{
    return std::max(ownTimeOf(row), row.range.value_or(TimeRange()).length());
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

QString nounOf(BreakdownBy by)
{
    return std::array{BreakdownView::tr("Step"), BreakdownView::tr("Rank"), BreakdownView::tr("Device")}.at(
        static_cast<std::size_t>(by));
}

/// "3", or "3, rank 1".
QString barName(const BreakdownRow& row, const TimeBreakdown& breakdown)
{
    const std::array numbers{row.step, row.rank, row.device};
    const Maybe<std::int64_t> number = numbers.at(static_cast<std::size_t>(breakdown.by));
    QStringList parts{number ? QString::number(*number) : "?"};
    if (row.rank && breakdown.by != BreakdownBy::Rank && breakdown.trace->ranks().size() > 1) {
        parts << BreakdownView::tr("rank %1").arg(*row.rank);
    }
    if (breakdown.trace->recordingCount() > 1) {
        parts << BreakdownView::tr("rec. %1").arg(row.recording);
    }
    return parts.join(", ");
}

std::vector<std::vector<Cell>> dataOf(const std::vector<BreakdownRow>& rows, const RowIndices& drawn)
{
    std::vector<std::vector<Cell>> data;
    for (const std::uint32_t index : drawn) {
        const BreakdownRow& row = rows[index];
        if (const std::vector<Picoseconds> parts = partsOf(row); row.shares || row.busy) {
            data.push_back({toCell(row.step), toCell(row.rank), toCell(row.device), parts[0], parts[1], parts[2],
                toCell(row.idle()), toCell(row.unrecorded)});
        }
    }
    return data;
}

} // namespace

BreakdownView::BreakdownView()
    : RowChart(tr("Where the time goes"))
{
    chart()->setMargins({0, 0, space::small, 0});
}

void BreakdownView::setBreakdown(const TimeBreakdownPtr& breakdown, const TimeUnit& unit)
{
    constexpr std::size_t mostRows = 8;
    const std::vector<BreakdownRow>& rows = breakdown->rows;
    clear(rows.empty() ? tr("Nothing is in scope.") : tr("These launches have no start times."));
    whenThemeChanges(*this, [=, this] { setBreakdown(breakdown, unit); });
    if (std::ranges::none_of(rows, [](const BreakdownRow& row) { return row.shares.has_value(); })) {
        return;
    }
    const RowIndices drawn = rowsToDraw(rows);
    if (rows.size() > mostRows) {
        drawColumns(breakdown, drawn, unit);
    } else {
        rows.size() == 1 ? drawParts(*breakdown, unit) : drawRows(*breakdown, unit);
    }
    setData(
        {"step", "rank", "device", "compute_ns", "communication_ns", "memory_ns", "elapsed_idle_ns", "unrecorded_ns"},
        dataOf(rows, drawn));
}

std::vector<RowChart::Part> BreakdownView::legendOf(const TimeBreakdown& breakdown) const
{
    std::vector<Part> parts{{tr("Compute"), betterColour(palette())},
        {tr("Communication"), communicationColour(palette())}, {tr("Copies"), memoryColour(palette())},
        {tr("Idle"), idleColour(palette())}};
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (std::ranges::none_of(
                breakdown.rows, [part](const BreakdownRow& row) { return partsOf(row)[part].count() > 0; })) {
            parts[part].name.clear();
        }
    }
    return parts;
}

QString BreakdownView::describe(const TimeBreakdown& breakdown, std::uint32_t row, const TimeUnit& unit) const
{
    const BreakdownRow& shown = breakdown.rows[row];
    QStringList lines{nounOf(breakdown.by) + ' ' + barName(shown, breakdown)};
    for (std::size_t index = 0; const Part& part : legendOf(breakdown)) {
        if (const Picoseconds time = partsOf(shown)[index++]; !part.name.isEmpty()) {
            lines << part.name + ": " + figureLabel(time, unit);
        }
    }
    if (shown.range) {
        lines << tr("On the host: %1").arg(figureLabel(shown.range->length(), unit));
    }
    return lines.join('\n');
}

void BreakdownView::drawParts(const TimeBreakdown& breakdown, const TimeUnit& unit)
{
    const BreakdownRow& row = breakdown.rows.front();
    const std::vector<Picoseconds> times = partsOf(row);
    std::vector<Part> parts = legendOf(breakdown);
    std::vector<Bar> bars;
    Picoseconds start{};
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (const QString name = std::exchange(parts[part].name, {}); !name.isEmpty()) {
            const QString share = toQString(shareText(percentOf(times[part], ownTimeOf(row)).value_or(0)));
            bars.push_back({name + ", " + share, figureLabel(times[part], unit), {},
                std::vector<Picoseconds>(parts.size()), start, 0});
            bars.back().lengths[part] = times[part];
            start += times[part];
        }
    }
    bars.insert(bars.begin(),
        {nounOf(breakdown.by) + ' ' + barName(row, breakdown), figureLabel(ownTimeOf(row), unit),
            describe(breakdown, 0, unit), times, {}, 0, true});
    drawBars(std::move(parts), std::move(bars));
}

void BreakdownView::drawRows(const TimeBreakdown& breakdown, const TimeUnit& unit)
{
    std::vector<Bar> bars;
    for (std::uint32_t index = 0; index < breakdown.rows.size(); ++index) {
        const BreakdownRow& row = breakdown.rows[index];
        bars.push_back({nounOf(breakdown.by) + ' ' + barName(row, breakdown),
            row.busy || row.shares ? figureLabel(ownTimeOf(row), unit) : QString(), describe(breakdown, index, unit),
            partsOf(row), {}, index});
    }
    drawBars(legendOf(breakdown), std::move(bars));
}

void BreakdownView::drawColumns(const TimeBreakdownPtr& breakdown, const RowIndices& drawn, const TimeUnit& unit)
{
    const std::vector<BreakdownRow>& rows = breakdown->rows;
    drawBars({}, {});
    chart()->setPlotArea({});
    chart()->legend()->show();
    QCategoryAxis* names = makeLabelAxis(-0.5, static_cast<double>(drawn.size()) - 0.5);
    const std::size_t maxLabels = barName(rows.back(), *breakdown).size() > 6 ? 3 : 8;
    const std::size_t stride = (drawn.size() + maxLabels - 1) / maxLabels;
    for (std::size_t bar = stride / 2; bar < drawn.size(); bar += stride) {
        // The invisible id makes each label unique, because an axis rejects a label that it already has.
        names->append(QStringLiteral("<span id='%1'>%2</span>").arg(bar).arg(barName(rows[drawn[bar]], *breakdown)),
            static_cast<double>(bar));
    }
    addAxis(names, Qt::AlignBottom,
        drawn.size() < rows.size() ? tr("The longest of every %1").arg((rows.size() + drawn.size() - 1) / drawn.size())
                                   : QString());
    names->setGridLineVisible(false);
    addNumberAxis(Qt::AlignLeft, {}, 0, inUnit(heightOf(*std::ranges::max_element(rows, {}, heightOf)), unit) * 1.06, 3,
        unit.symbol);

    auto* bars = new QStackedBarSeries;
    bars->setBarWidth(0.75);
    for (std::size_t index = 0; const Part& part : legendOf(*breakdown)) {
        if (const std::size_t own = index++; !part.name.isEmpty()) {
            auto* set = new QBarSet(part.name);
            set->setBrush(part.colour);
            set->setPen(QPen(Qt::transparent, 0));
            for (const std::uint32_t row : drawn) {
                *set << inUnit(partsOf(rows[row])[own], unit);
            }
            bars->append(set);
        }
    }
    addSeries(bars);
    connect(bars, &QAbstractBarSeries::clicked, this, [this, drawn](int index) { Q_EMIT rowClicked(drawn[index]); });
    connect(bars, &QAbstractBarSeries::hovered, this, [=, this](bool isOver, int index) {
        showToolTip(isOver ? describe(*breakdown, drawn[index], unit) : QString());
    });
    markHostTimes(*breakdown, drawn, unit);
}

void BreakdownView::markHostTimes(const TimeBreakdown& breakdown, const RowIndices& drawn, const TimeUnit& unit)
{
    std::vector<Point> points;
    for (std::size_t bar = 0; bar < drawn.size() && breakdown.by == BreakdownBy::Step; ++bar) {
        if (const std::optional<TimeRange> range = breakdown.rows[drawn[bar]].range) {
            points.push_back({{static_cast<double>(bar), inUnit(range->length(), unit)}, drawn[bar],
                tr("On the host: %1").arg(figureLabel(range->length(), unit))});
        }
    }
    addPoints(tr("On the host"), points, plainColour(palette()));
}

} // namespace kernlane
