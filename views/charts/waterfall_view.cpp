#include "views/charts/waterfall_view.h"

#include "views/look.h"
#include "views/theme.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QHorizontalStackedBarSeries>

namespace kernlane {

WaterfallView::WaterfallView(QWidget* parent)
    : ChartView(tr("Waterfall from A to B"), parent)
{
    chart()->legend()->hide();
}

void WaterfallView::setBars(const std::vector<WaterfallBar>& bars)
{
    m_bars.assign(bars.rbegin(), bars.rend());
    clear(tr("The rows have no times that add up to a total."));
    whenThemeChanges(*this, [this, bars] { setBars(bars); });
    if (bars.empty()) {
        return;
    }
    const Picoseconds longest = std::ranges::max(bars, {}, &WaterfallBar::to).to;
    const TimeUnit unit = fittingUnit(longest);
    const double width = inUnit(longest, unit) * 1.02;

    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.72);
    const auto addSet = [&](const QString& name, const QColor& colour) {
        auto* set = new QBarSet(name);
        set->setBrush(colour);
        set->setPen(QPen(Qt::transparent, 0));
        series->append(set);
        return set;
    };
    QBarSet* space = addSet({}, Qt::transparent);
    QBarSet* totals = addSet(tr("Total"), mutedColour(palette()));
    QBarSet* worse = addSet(tr("Worse"), worseColour(palette()));
    QBarSet* better = addSet(tr("Better"), betterColour(palette()));

    for (const WaterfallBar& bar : m_bars) {
        const Picoseconds change = bar.to - bar.from;
        QBarSet* ofChange = change > Picoseconds::zero() ? worse : better;
        *space << inUnit(std::min(bar.from, bar.to), unit);
        for (QBarSet* set : {totals, worse, better}) {
            *set << (set == (isTotal(bar) ? totals : ofChange) ? inUnit(std::chrono::abs(change), unit) : 0);
        }
    }
    auto* names = new QBarCategoryAxis;
    addNumberAxis(Qt::AlignBottom, {}, 0, width, 4, unit.symbol);
    addAxis(names, Qt::AlignLeft, {});
    names->setGridLineVisible(false);
    names->setLabelsColor(palette().color(QPalette::Text));
    layOut();
    addSeries(series);

    connect(series, &QAbstractBarSeries::hovered, this, [this](bool isOver, int index) {
        showHint(isOver ? displayText(m_bars[index].label) + "  " + valueOf(m_bars[index]) : QString());
    });
    connect(series, &QAbstractBarSeries::clicked, this, [this](int index) {
        if (const Maybe<std::uint32_t> row = m_bars[index].row) {
            Q_EMIT rowClicked(*row);
        }
    });
}

void WaterfallView::resizeEvent(QResizeEvent* event)
{
    ChartView::resizeEvent(event);
    layOut();
}

bool WaterfallView::isTotal(const WaterfallBar& bar) const { return &bar == &m_bars.front() || &bar == &m_bars.back(); }

QString WaterfallView::valueOf(const WaterfallBar& bar) const
{
    return toQString(isTotal(bar) ? durationText(bar.to) : changeText(bar.to - bar.from));
}

void WaterfallView::layOut()
{
    auto* names = qobject_cast<QBarCategoryAxis*>(chart()->axes(Qt::Vertical).value(0));
    if (names == nullptr) {
        return;
    }
    // Left to itself, the chart gives labels two fifths of its width and clips the rest.
    QFont boldFont = font();
    boldFont.setBold(true);
    const QFontMetrics plain = fontMetrics();
    int valueWidth = 0;
    int labelWidth = 0;
    for (const WaterfallBar& bar : m_bars) {
        valueWidth = std::max(valueWidth, QFontMetrics(boldFont).horizontalAdvance(valueOf(bar)) + 2 * plain.height());
        labelWidth = std::max(labelWidth, plain.horizontalAdvance(displayText(bar.label)));
    }
    labelWidth = std::clamp(viewport()->width() * 3 / 5 - valueWidth, 0, labelWidth + 1);
    QStringList labels;
    for (const WaterfallBar& bar : m_bars) {
        const QString label = plain.elidedText(displayText(bar.label), Qt::ElideRight, labelWidth);
        labels << categoryLabel(label.toHtmlEscaped() + "&nbsp; <b>" + valueOf(bar) + "</b>", labels.size());
    }
    names->setCategories(labels);
    chart()->setPlotArea(
        viewport()->rect().adjusted(labelWidth + valueWidth, 4, -plain.height() * 3 / 2, -plain.height() * 2));
}

} // namespace kernlane
