#include "views/charts/bar_list_view.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_text.h"
#include "views/common/style.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QHorizontalStackedBarSeries>

namespace kernlane {
namespace {

/// Names only what the rows are grouped by, although a key also holds any kernel that the row's launches share.
std::string labelOfRow(const GroupKey& key, GroupBy by)
{
    constexpr std::size_t width = 60;
    const auto numbered = [](const std::string& name, Maybe<std::int64_t> number) {
        return number ? name + std::to_string(*number) : "";
    };
    switch (by) {
    case GroupBy::Kernel:
    case GroupBy::Shape:
        return labelOf({.kernel = key.kernel, .shape = key.shape}, width);
    case GroupBy::Op:
    case GroupBy::Family:
        return labelOf({.family = key.family, .op = key.op}, width);
    case GroupBy::Kind:
        return std::string(key.kind);
    default:
        return std::string(
            trimmed(numbered("step ", key.step) + numbered("rank ", key.rank) + numbered(" device ", key.device)));
    }
}

} // namespace

void BarListView::setWaterfall(const std::vector<WaterfallBar>& waterfall)
{
    std::vector<Bar> bars;
    for (const WaterfallBar& bar : waterfall) {
        if (&bar == &waterfall.front() || &bar == &waterfall.back()) {
            bars.push_back({bar, durationLabel(bar.to)});
        } else {
            bars.push_back(
                {bar, toQString(changeText(bar.to - bar.from)), bar.to > bar.from ? Tone::Orange : Tone::Blue});
        }
    }
    draw(bars);
}

void BarListView::setLargest(const KernelList& list)
{
    constexpr std::uint32_t maxBars = 8;
    std::vector<Bar> bars;
    Picoseconds rest = list.total;
    for (std::uint32_t row = 0; row < std::min<std::size_t>(maxBars, list.rows.size()); ++row) {
        if (const Maybe<Picoseconds> total = list.rows[row].durations.total) {
            bars.push_back(
                {{labelOfRow(list.rows[row].key, list.by), {}, *total, row}, durationLabel(*total), Tone::Blue});
            rest -= *total;
        }
    }
    if (!bars.empty() && bars.size() < list.rows.size()) {
        bars.push_back({{counted(list.rows.size() - bars.size(), "other", "others"), {}, rest}, durationLabel(rest)});
    }
    draw(bars);
}

void BarListView::draw(const std::vector<Bar>& bars)
{
    m_bars.assign(bars.rbegin(), bars.rend());
    clear(tr("The rows have no times that add up to a total."));
    chart()->legend()->hide();
    whenThemeChanges(*this, [this, bars] { draw(bars); });
    if (bars.empty()) {
        return;
    }
    const Picoseconds longest = std::ranges::max(bars, {}, &Bar::to).to;
    const TimeUnit unit = fittingUnit(longest);
    const double width = inUnit(longest, unit) * 1.02;

    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.72);
    for (const QColor& colour :
        {QColor(Qt::transparent), mutedColour(palette()), worseColour(palette()), betterColour(palette())}) {
        // The first set is the space before each bar; the others are in the order of Tone.
        auto* set = new QBarSet({});
        set->setBrush(colour);
        set->setPen(QPen(Qt::transparent, 0));
        for (const Bar& bar : m_bars) {
            const bool hasThisTone = static_cast<int>(bar.tone) == series->count() - 1;
            const Picoseconds length = hasThisTone ? std::chrono::abs(bar.to - bar.from) : Picoseconds::zero();
            *set << inUnit(series->count() == 0 ? std::min(bar.from, bar.to) : length, unit);
        }
        series->append(set);
    }
    std::vector<std::vector<Cell>> cells;
    std::ranges::transform(bars, std::back_inserter(cells),
        [](const Bar& bar) { return std::vector{toCell(bar.label), Cell(bar.to - bar.from)}; });
    setData({"name", "time_ns"}, cells);

    auto* names = new QBarCategoryAxis;
    addNumberAxis(Qt::AlignBottom, {}, 0, width, 3, unit.symbol);
    addAxis(names, Qt::AlignLeft, {});
    names->setGridLineVisible(false);
    // The axis would drop labels that stand close together.
    names->setLabelsVisible(false);
    for (std::size_t bar = 0; bar < bars.size(); ++bar) {
        names->append(QString::number(bar));
    }
    layOut();
    addSeries(series);

    connect(series, &QAbstractBarSeries::hovered, this, [this](bool isOver, int index) {
        showToolTip(isOver ? displayText(m_bars[index].label) + "  " + m_bars[index].value : QString());
    });
    connect(series, &QAbstractBarSeries::clicked, this, [this](int index) {
        if (const Maybe<std::uint32_t> row = m_bars[index].row) {
            Q_EMIT rowClicked(*row);
        }
    });
}

void BarListView::resizeEvent(QResizeEvent* event)
{
    ChartView::resizeEvent(event);
    layOut();
}

void BarListView::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    if (chart()->series().isEmpty()) {
        return;
    }
    const QRectF plot = chart()->plotArea();
    const double pitch = plot.height() / static_cast<double>(m_bars.size());
    const int gap = fontMetrics().averageCharWidth();
    QFont plain = font();
    plain.setPointSizeF(plain.pointSizeF() * std::clamp(1.15 * pitch / fontMetrics().height(), 0.6, 1.0));
    painter->setPen(palette().color(QPalette::Text));
    QRectF line(gap, plot.bottom(), plot.left() - 2 * gap, pitch);
    for (const Bar& bar : m_bars) {
        line.translate(0, -pitch);
        painter->setFont(boldFont(plain));
        painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, bar.value);
        painter->setFont(plain);
        painter->drawText(line, Qt::AlignVCenter | Qt::TextDontClip,
            QFontMetrics(plain).elidedText(
                displayText(bar.label), Qt::ElideRight, static_cast<int>(line.width()) - valueWidth() - gap));
    }
}

int BarListView::valueWidth() const
{
    int widest = 0;
    for (const Bar& bar : m_bars) {
        widest = std::max(widest, QFontMetrics(boldFont(font())).horizontalAdvance(bar.value));
    }
    return widest;
}

void BarListView::layOut()
{
    const QFontMetrics metrics = fontMetrics();
    int labelWidth = 0;
    for (const Bar& bar : m_bars) {
        labelWidth = std::max(labelWidth, metrics.horizontalAdvance(displayText(bar.label)));
    }
    const int left = std::min(labelWidth + valueWidth() + 4 * metrics.averageCharWidth(), viewport()->width() * 5 / 8);
    chart()->setPlotArea(viewport()->rect().adjusted(left, 4, -metrics.height() * 3 / 2, -metrics.height() * 2));
}

} // namespace kernlane
