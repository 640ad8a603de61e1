#include "views/table/bar_delegate.h"

#include "views/common/style.h"
#include "views/table/table_model.h"

#include <QPainter>

#include <cmath>

namespace kernlane {

int BarDelegate::barWidth(const QFontMetrics& metrics) { return metrics.averageCharWidth() * 10; }

void BarDelegate::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const
{
    QStyledItemDelegate::initStyleOption(option, index);
    option->textElideMode = static_cast<Qt::TextElideMode>(index.data(TableModel::elideRole).toInt());
    if (const int trend = index.data(TableModel::trendRole).toInt();
        trend != 0 && index.data(TableModel::realChangeRole).toBool()) {
        const QColor colour = trend > 0 ? worseColour(option->palette) : betterColour(option->palette);
        option->backgroundBrush = blended(colour, option->palette.color(QPalette::Base), 0.10F);
    }
}

void BarDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    QStyledItemDelegate::paint(painter, option, index);
    const double fraction = index.data(TableModel::barRole).toDouble();
    if (fraction == 0) {
        return;
    }
    const int trend = index.data(TableModel::trendRole).toInt();
    const int textWidth = option.fontMetrics.horizontalAdvance(index.data().toString());
    const QRectF room = QRectF(option.rect).adjusted(5, option.rect.height() * 0.27, 0, option.rect.height() * -0.27);
    const double width = barWidth(option.fontMetrics);
    if (width + textWidth > room.width()) {
        return;
    }

    const bool isSelected = option.state.testFlag(QStyle::State_Selected);
    QColor colour = trend > 0 ? worseColour(option.palette) : betterColour(option.palette);
    colour = index.data(TableModel::realChangeRole).toBool() ? colour : mutedColour(option.palette);
    colour = isSelected ? option.palette.color(QPalette::HighlightedText) : colour;
    const double zero = room.left() + (trend != 0 ? width / 2 : 0);
    const double length = std::max(1.0, std::abs(fraction) * (trend != 0 ? width / 2 : width));
    painter->fillRect(QRectF(fraction < 0 ? zero - length : zero, room.top(), length, room.height()), colour);
    if (trend != 0) {
        painter->fillRect(QRectF(zero, option.rect.top(), 1, option.rect.height()),
            isSelected ? colour : mutedColour(option.palette));
    }
}

} // namespace kernlane
