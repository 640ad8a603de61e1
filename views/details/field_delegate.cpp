#include "views/details/field_delegate.h"

#include "views/common/tokens.h"

#include <QPainter>
#include <QTextLayout>
#include <QTreeView>
#include <QtMath>

namespace kernlane {
namespace {

using RowKind = FieldDelegate::RowKind;
constexpr int fieldPadding = space::small - 1;

RowKind rowKindOf(const QModelIndex& index)
{
    return static_cast<RowKind>(index.siblingAtColumn(0).data(FieldDelegate::kindRole).toInt());
}

/// Breaks the lines between words where it can, and anywhere in a long name. Returns their height.
int wrapInto(QTextLayout& layout, int width)
{
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(wrapping);
    layout.beginLayout();
    double height = 0;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition({0, height});
        height += line.height();
    }
    layout.endLayout();
    return qCeil(height);
}

QFont fontOfRow(RowKind kind) { return fontOf(kind == RowKind::Heading ? TypeRole::Strong : TypeRole::Body); }

QString placeOfFrame(const QModelIndex& index)
{
    return rowKindOf(index) == RowKind::Frame ? index.siblingAtColumn(1).data().toString() : QString();
}

} // namespace

FieldDelegate::FieldDelegate(QTreeView& tree)
    : QStyledItemDelegate(&tree)
    , m_tree(tree)
{
}

int FieldDelegate::textWidthOf(const QModelIndex& index) const
{
    const RowKind kind = rowKindOf(index);
    int width = kind == RowKind::Heading || kind == RowKind::Frame ? m_tree.viewport()->width()
                                                                   : m_tree.columnWidth(index.column());
    for (QModelIndex level = index; index.column() == 0 && level.isValid(); level = level.parent()) {
        width -= m_tree.indentation();
    }
    return std::max(width - space::medium, space::large);
}

void FieldDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const RowKind kind = rowKindOf(index);
    QColor ink = plainColour(option.palette);
    if (kind == RowKind::LongText && index.column() > 0) {
        ink = betterColour(option.palette);
    } else if ((kind == RowKind::Field || kind == RowKind::LongText) && index.column() == 0) {
        ink = mutedColour(option.palette);
    }
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->fillRect(option.rect, option.palette.highlight());
    }
    painter->setPen(ink);
    QTextLayout layout(index.data().toString(), fontOfRow(kind));
    const int height = wrapInto(layout, textWidthOf(index));
    const QRect text = option.rect.adjusted(2, fieldPadding, -space::small, 0);
    layout.draw(painter, text.topLeft());
    painter->setFont(fontOf(TypeRole::Caption));
    painter->setPen(mutedColour(option.palette));
    painter->drawText(text.adjusted(0, height, 0, 0), Qt::AlignTop | Qt::TextSingleLine,
        painter->fontMetrics().elidedText(placeOfFrame(index), Qt::ElideLeft, text.width()));
    painter->restore();
}

QSize FieldDelegate::sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const
{
    const RowKind kind = rowKindOf(index);
    if (index.column() > 0 && (kind == RowKind::Heading || kind == RowKind::Frame)) {
        return {};
    }
    QTextLayout layout(index.data().toString(), fontOfRow(kind));
    const int place = placeOfFrame(index).isEmpty() ? 0 : QFontMetrics(fontOf(TypeRole::Caption)).height();
    return {textWidthOf(index), wrapInto(layout, textWidthOf(index)) + place + 2 * fieldPadding};
}

} // namespace kernlane
