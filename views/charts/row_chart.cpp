#include "views/charts/row_chart.h"

#include "model/table/display_format.h"
#include "views/common/style.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QHorizontalStackedBarSeries>
#include <QValueAxis>

#include <numeric>

namespace kernlane {

void RowChart::drawBars(std::vector<Part> parts, std::vector<Bar> bars)
{
    m_parts = std::move(parts);
    m_bars = std::move(bars);
    std::ranges::reverse(m_bars);
    chart()->legend()->hide();
    if (m_bars.empty()) {
        return;
    }
    const auto endOf
        = [](const Bar& bar) { return std::accumulate(bar.lengths.begin(), bar.lengths.end(), bar.start); };
    const Picoseconds low = std::ranges::min(m_bars, {}, &Bar::start).start;
    const Picoseconds span = std::max(endOf(std::ranges::max(m_bars, {}, endOf)) - low, Picoseconds(1));

    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.72);
    const auto addSet = [&](const Part& part, const auto& lengthOf) {
        auto* set = new QBarSet(part.name);
        set->setBrush(part.colour);
        set->setPen(QPen(Qt::transparent, 0));
        for (const Bar& bar : m_bars) {
            *set << percentOf(lengthOf(bar), span).value_or(0);
        }
        series->append(set);
    };
    addSet({{}, Qt::transparent}, [low](const Bar& bar) { return bar.start - low; });
    for (std::size_t part = 0; part < m_parts.size(); ++part) {
        addSet(m_parts[part], [part](const Bar& bar) { return bar.lengths[part]; });
    }
    auto* lengths = new QValueAxis;
    auto* names = new QBarCategoryAxis;
    for (std::size_t bar = 0; bar < m_bars.size(); ++bar) {
        names->append(QString::number(bar));
    }
    addAxis(lengths, Qt::AlignBottom, {});
    addAxis(names, Qt::AlignLeft, {});
    lengths->hide();
    names->hide();
    layOut();
    addSeries(series);
    lengths->setRange(0, 100);

    connect(series, &QAbstractBarSeries::hovered, this,
        [this](bool isOver, int index) { showToolTip(isOver ? m_bars[index].toolTip : QString()); });
    connect(series, &QAbstractBarSeries::clicked, this, [this](int index) {
        if (const Maybe<std::uint32_t> row = m_bars[index].row) {
            Q_EMIT rowClicked(*row);
        }
    });
}

void RowChart::resizeEvent(QResizeEvent* event)
{
    ChartView::resizeEvent(event);
    if (!m_bars.empty()) {
        layOut();
    }
}

void RowChart::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    if (chart()->series().isEmpty() || m_bars.empty()) {
        return;
    }
    drawLegend(*painter);
    const QRectF plot = chart()->plotArea();
    const double pitch = plot.height() / static_cast<double>(m_bars.size());
    const double scale = std::clamp(1.15 * pitch / fontMetrics().height(), 0.6, 1.0);
    const int labelWidth = static_cast<int>(plot.left()) - valueWidth() - 2 * space::large;
    painter->setPen(plainColour(palette()));
    QRectF line(0, plot.bottom(), plot.left() - space::large, pitch);
    for (const Bar& bar : m_bars) {
        line.translate(0, -pitch);
        QFont font = fontOf(bar.isTotal ? TypeRole::Strong : TypeRole::Body);
        font.setPointSizeF(font.pointSizeF() * scale);
        painter->setFont(font);
        painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, bar.value);
        painter->drawText(line, Qt::AlignVCenter | Qt::TextDontClip,
            QFontMetrics(font).elidedText(bar.label, Qt::ElideRight, labelWidth));
    }
}

int RowChart::valueWidth() const
{
    const QFontMetrics metrics(fontOf(TypeRole::Strong));
    int widest = 0;
    for (const Bar& bar : m_bars) {
        widest = std::max(widest, metrics.horizontalAdvance(bar.value));
    }
    return widest;
}

int RowChart::legendHeight() const
{
    return std::ranges::all_of(m_parts, &QString::isEmpty, &Part::name) ? 0 : fontMetrics().height() + space::small;
}

void RowChart::drawLegend(QPainter& painter) const
{
    painter.setFont(fontOf(TypeRole::Caption));
    painter.setPen(mutedColour(palette()));
    const int height = legendHeight() - space::small;
    int left = 0;
    for (const Part& part : m_parts) {
        if (!part.name.isEmpty()) {
            painter.fillRect(left, (height - space::medium) / 2, space::medium, space::medium, part.colour);
            const int width = painter.fontMetrics().horizontalAdvance(part.name);
            painter.drawText(QRect(left + space::large, 0, width + 1, height), Qt::AlignVCenter, part.name);
            left += width + 2 * space::large;
        }
    }
}

void RowChart::layOut()
{
    const QFontMetrics metrics(fontOf(TypeRole::Strong));
    int labelWidth = 0;
    for (const Bar& bar : m_bars) {
        labelWidth = std::max(labelWidth, metrics.horizontalAdvance(bar.label));
    }
    const int left = std::min(labelWidth + valueWidth() + 2 * space::large, viewport()->width() * 2 / 3);
    QRect plot = viewport()->rect().adjusted(left, legendHeight(), -1, 0);
    // A few bars in a tall card stay at the top, at the pitch of a table's rows or a little more.
    plot.setHeight(std::clamp(plot.height(), 1, static_cast<int>(m_bars.size()) * listRowHeight() * 4 / 3));
    chart()->setPlotArea(plot);
}

QString figureLabel(Picoseconds time, const TimeUnit& unit)
{
    return toQString(figureText(time, unit)) + ' ' + toQString(unit.symbol);
}

} // namespace kernlane
