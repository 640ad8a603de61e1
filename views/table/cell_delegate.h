#pragma once

#include <QStyledItemDelegate>

namespace kernlane {

/// Draws a cell of a TableModel: a share with a bar beside it, a change in its colour with a bar to the left or right
/// of zero, and a verdict as a label.
class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    /// The room that a bar or a verdict's label takes in addition to the text.
    static int barWidth(const QFontMetrics& metrics);
    static int verdictPadding(const QFontMetrics& metrics);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override;
};

} // namespace kernlane
