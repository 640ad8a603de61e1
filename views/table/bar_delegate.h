#pragma once

#include <QStyledItemDelegate>

namespace kernlane {

/// Draws a share as a bar beside its number, and a change as a bar to the left or right of zero.
class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    /// The room that a bar takes at the left of its cell.
    static int barWidth(const QFontMetrics& metrics);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override;
};

} // namespace kernlane
