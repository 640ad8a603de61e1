#pragma once

#include <QStyledItemDelegate>

class QTreeView;

namespace kernlane {

/// Draws the rows of the Details pane. Names and values wrap, so that none is clipped.
class FieldDelegate : public QStyledItemDelegate {
public:
    enum class RowKind : std::uint8_t {
        Field,
        /// Spans the columns.
        Heading,
        /// Spans the columns: the function, and below it the file and line from the second column.
        Frame,
        /// The value is a link to the whole text.
        LongText,
    };
    /// Holds a RowKind, in the first column.
    static constexpr int kindRole = Qt::UserRole;

    explicit FieldDelegate(QTreeView& tree);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    [[nodiscard]] int textWidthOf(const QModelIndex& index) const;

    QTreeView& m_tree;
};

} // namespace kernlane
