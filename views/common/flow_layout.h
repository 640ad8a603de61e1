#pragma once

#include "views/common/tokens.h"

#include <QLayout>

#include <functional>

namespace kernlane {

/// Arranges items from left to right, and wraps to a new line instead of widening the window.
class FlowLayout : public QLayout {
public:
    FlowLayout() { setContentsMargins({}); }
    ~FlowLayout() override { qDeleteAll(m_items); }

    void addItem(QLayoutItem* item) override { m_items << item; }
    [[nodiscard]] int count() const override { return static_cast<int>(m_items.size()); }
    [[nodiscard]] QLayoutItem* itemAt(int index) const override { return m_items.value(index); }
    QLayoutItem* takeAt(int index) override { return itemAt(index) != nullptr ? m_items.takeAt(index) : nullptr; }

    [[nodiscard]] Qt::Orientations expandingDirections() const override { return {}; }
    [[nodiscard]] bool hasHeightForWidth() const override { return true; }
    [[nodiscard]] int heightForWidth(int width) const override
    {
        return layOut(width, [](QLayoutItem*, QRect) { });
    }

    [[nodiscard]] QSize sizeHint() const override
    {
        int right = 0;
        const int height = layOut(QLAYOUTSIZE_MAX, [&](QLayoutItem*, QRect box) { right = box.right() + 1; });
        return {right, height};
    }

    [[nodiscard]] QSize minimumSize() const override
    {
        QSize size(0, 0);
        for (const QLayoutItem* item : m_items) {
            size = size.expandedTo(item->sizeHint());
        }
        return size;
    }

    void setGeometry(const QRect& rect) override
    {
        QLayout::setGeometry(rect);
        layOut(rect.width(), [&](QLayoutItem* item, QRect box) { item->setGeometry(box.translated(rect.topLeft())); });
    }

private:
    /// Calls `visit` with each visible item and its rectangle. Returns the total height.
    int layOut(int width, const std::function<void(QLayoutItem*, QRect)>& visit) const
    {
        constexpr QSize gap(space::medium, space::small);
        const int lineHeight = minimumSize().height();
        QPoint next;
        for (QLayoutItem* item : m_items) {
            if (item->isEmpty()) {
                continue;
            }
            const int itemWidth = item->sizeHint().width();
            if (next.x() > 0 && next.x() + itemWidth > width) {
                next = {0, next.y() + lineHeight + gap.height()};
            }
            visit(item, {next, QSize(itemWidth, lineHeight)});
            next.rx() += itemWidth + gap.width();
        }
        return next.y() + lineHeight;
    }

    QList<QLayoutItem*> m_items;
};

} // namespace kernlane
