#include "views/table/cell_delegate.h"

#include "views/common/style.h"
#include "views/table/table_model.h"

#include <QPainter>

#include <cmath>

namespace kernlane {
namespace {

ColumnType columnTypeAt(const QModelIndex& index)
{
    return static_cast<ColumnType>(index.data(TableModel::typeRole).toInt());
}

/// 0 unless the cell is a real change.
int realTrendAt(const QModelIndex& index)
{
    return index.data(TableModel::realChangeRole).toBool() ? index.data(TableModel::trendRole).toInt() : 0;
}

bool hasVerdictLabel(const QModelIndex& index)
{
    return columnTypeAt(index) == ColumnType::Verdict && realTrendAt(index) != 0;
}

/// The arrow repeats the colour's meaning for colour-blind readers.
void paintVerdict(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index)
{
    const int trend = realTrendAt(index);
    const QColor ink = trendColour(option.palette, trend);
    const QString text = (trend > 0 ? "▲ " : "▼ ") + index.data().toString();
    painter.save();
    painter.setFont(fontOf(TypeRole::Caption));
    QRect label = option.rect.adjusted(space::small, 3, 0, -3);
    label.setWidth(painter.fontMetrics().horizontalAdvance(text) + space::large);
    paintPanel(painter, label, tintOf(ink, option.palette), Qt::NoPen);
    painter.setPen(ink);
    painter.drawText(label, Qt::AlignCenter, text);
    painter.restore();
}

void paintBar(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index, double fraction)
{
    const int textWidth = option.fontMetrics.horizontalAdvance(index.data(TableModel::widestTextRole).toString());
    const double inset = option.rect.height() * 0.27;
    const QRectF room = QRectF(option.rect).adjusted(space::medium, inset, -textWidth - 2 * space::medium, -inset);
    if (room.width() < 2 * space::large) {
        return;
    }
    const bool isChange = columnTypeAt(index) == ColumnType::DurationChange;
    const bool isReal = index.data(TableModel::realChangeRole).toBool();
    const QColor colour = isChange ? trendColour(option.palette, realTrendAt(index)) : betterColour(option.palette);
    const double zero = isChange ? room.center().x() : room.left();
    const double length = std::max(1.0, std::abs(fraction) * (room.right() - zero));
    painter.fillRect(QRectF(fraction < 0 ? zero - length : zero, room.top(), length, room.height()),
        isReal ? colour : controlBorderColour(option.palette));
}

/// Keeps the part that tells a kernel from its like: what follows the label's first gap, or else the label's end.
void fitKernelLabel(QStyleOptionViewItem& option, const QString& longText)
{
    constexpr qsizetype keptAtStart = 10;
    const int room = option.rect.width() - 2 * space::medium;
    if (longText.isEmpty()) {
        option.textElideMode = Qt::ElideMiddle;
        return;
    }
    if (option.fontMetrics.horizontalAdvance(longText) <= room) {
        option.text = longText;
        return;
    }
    // A label that is cut at its end goes on for as long as there is room.
    const QString tail = option.text.section(u'…', -2, -2);
    if (const qsizetype from = longText.indexOf(tail);
        option.text.endsWith(u'…') && from >= 0 && from == longText.lastIndexOf(tail)) {
        option.text = option.text.chopped(1) + longText.mid(from + tail.size());
    }
    if (const qsizetype gap = option.text.indexOf(u'…'); gap > keptAtStart && gap + 1 < option.text.size()) {
        const int spare = room - option.fontMetrics.horizontalAdvance(option.text.mid(gap, 2 * keptAtStart));
        const qsizetype fitting = option.fontMetrics.elidedText(option.text.left(gap), Qt::ElideRight, spare).size();
        if (fitting < gap) {
            const qsizetype kept = std::max(keptAtStart, fitting - 1);
            option.text.remove(kept, gap - kept);
        }
    }
}

} // namespace

int CellDelegate::barWidth(const QFontMetrics& metrics) { return metrics.height() * 5; }

int CellDelegate::verdictPadding(const QFontMetrics& metrics) { return metrics.height() + space::small; }

void CellDelegate::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const
{
    QStyledItemDelegate::initStyleOption(option, index);
    const ColumnType type = columnTypeAt(index);
    option->textElideMode = type == ColumnType::Path ? Qt::ElideLeft : Qt::ElideRight;
    if (type == ColumnType::KernelName) {
        fitKernelLabel(*option, index.data(TableModel::longTextRole).toString());
    }
    if (type == ColumnType::Shape || type == ColumnType::Verdict || type >= ColumnType::DurationChange) {
        const QColor ink = trendColour(option->palette, realTrendAt(index));
        option->palette.setColor(QPalette::Text, ink);
        option->palette.setColor(QPalette::HighlightedText, ink);
    }
    if (const QVariant heat = index.data(TableModel::heatRole); heat.isValid()) {
        option->backgroundBrush = blended(trendColour(option->palette, realTrendAt(index)),
            option->palette.color(QPalette::Base), 0.12F + 0.3F * heat.toFloat());
    }
    if (hasVerdictLabel(index)) {
        option->text.clear();
    }
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    // The colour of a change stays visible in a selected row.
    QStyleOptionViewItem shown = option;
    shown.state.setFlag(QStyle::State_Selected,
        option.state.testFlag(QStyle::State_Selected) && !index.data(TableModel::heatRole).isValid());
    QStyledItemDelegate::paint(painter, shown, index);
    painter->fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0),
        blended(gridLineColour(option.palette), option.palette.color(QPalette::Base), 0.7F));
    if (hasVerdictLabel(index)) {
        paintVerdict(*painter, option, index);
    } else if (const double fraction = index.data(TableModel::barRole).toDouble(); fraction != 0) {
        paintBar(*painter, option, index, fraction);
    }
}

} // namespace kernlane
