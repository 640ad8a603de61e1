#include "views/report/key_figure_row.h"

#include "views/common/style.h"

#include <QPainter>

#include <numeric>
#include <span>

namespace kernlane {
namespace {

/// An arrow repeats the colour's meaning for colour-blind readers.
QString changeLabel(const KeyFigure& figure)
{
    const QString change = toQString(figure.change);
    return figure.trend == 0 || change.isEmpty() ? change : (figure.trend > 0 ? "▲ " : "▼ ") + change.mid(1);
}

int textWidthIn(TypeRole role, const QString& text) { return QFontMetrics(fontOf(role)).horizontalAdvance(text); }

int neededWidth(const KeyFigure& figure, TypeRole valueRole)
{
    const int change = figure.change.empty() ? 0 : space::medium + textWidthIn(valueRole, changeLabel(figure));
    return 2 * space::large
        + std::max({textWidthIn(TypeRole::Caption, displayText(figure.label)),
            textWidthIn(valueRole, displayText(figure.value)) + change,
            textWidthIn(TypeRole::Caption, displayText(figure.caption))});
}

/// The cards' widths, which are as equal as their texts allow. Empty if the cards do not fit.
std::vector<int> cardWidths(std::span<const KeyFigure> figures, TypeRole valueRole, int width)
{
    std::vector<int> widths;
    for (const KeyFigure& figure : figures) {
        widths.push_back(neededWidth(figure, valueRole));
    }
    int spare = width - std::accumulate(widths.begin(), widths.end(), 0)
        - space::medium * (static_cast<int>(widths.size()) - 1);
    if (spare < 0 && figures.size() > 1) {
        return {};
    }
    for (; spare > 0; --spare) {
        ++*std::ranges::min_element(widths);
    }
    return widths;
}

void paintFigure(
    QPainter& painter, const QRect& card, const KeyFigure& figure, TypeRole valueRole, const QPalette& palette)
{
    paintPanel(painter, card, palette.color(QPalette::Base), gridLineColour(palette));
    const QRect inner = card.adjusted(space::large, space::medium, 0, -space::medium);
    painter.setFont(fontOf(TypeRole::Caption));
    painter.setPen(mutedColour(palette));
    painter.drawText(inner, Qt::AlignTop, displayText(figure.label));
    painter.drawText(inner, Qt::AlignBottom, displayText(figure.caption));
    const QString value = displayText(figure.value);
    painter.setFont(fontOf(valueRole));
    painter.setPen(plainColour(palette));
    painter.drawText(inner, Qt::AlignVCenter, value);
    painter.setPen(trendColour(palette, figure.trend));
    painter.drawText(
        inner.adjusted(textWidthIn(valueRole, value) + space::medium, 0, 0, 0), Qt::AlignVCenter, changeLabel(figure));
}

} // namespace

KeyFigureRow::KeyFigureRow()
{
    setAccessibleName(tr("Key figures"));
    setFixedHeight(2 * QFontMetrics(fontOf(TypeRole::Caption)).height()
        + QFontMetrics(fontOf(TypeRole::Headline)).height() + 2 * space::medium);
    hide();
}

void KeyFigureRow::setFigures(const std::vector<KeyFigure>& figures)
{
    m_figures = figures;
    QStringList lines;
    for (const KeyFigure& figure : figures) {
        lines << displayText(figure.label + ": " + figure.value + (figure.change.empty() ? "" : ", " + figure.change)
            + " (" + figure.caption + ')');
    }
    setAccessibleDescription(lines.join('\n'));
    setToolTip(plainToolTip(lines.join('\n')));
    setVisible(!figures.empty());
    update();
}

void KeyFigureRow::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    for (std::span<const KeyFigure> figures = m_figures; !figures.empty();
        figures = figures.first(figures.size() - 1)) {
        for (const TypeRole valueRole : {TypeRole::Headline, TypeRole::Strong}) {
            const std::vector<int> widths = cardWidths(figures, valueRole, width());
            for (int left = 0, index = 0; const int cardWidth : widths) {
                paintFigure(painter, {left, 0, cardWidth, height()}, figures[index++], valueRole, palette());
                left += cardWidth + space::medium;
            }
            if (!widths.empty()) {
                return;
            }
        }
    }
}

} // namespace kernlane
