#include "views/flow_layout.h"

namespace kernlane {

FlowLayout::FlowLayout() { setContentsMargins({}); }

void FlowLayout::addItem(QLayoutItem* item) { m_items.emplace_back(item); }

QLayoutItem* FlowLayout::itemAt(int index) const
{
    return index >= 0 && index < count() ? m_items[index].get() : nullptr;
}

QLayoutItem* FlowLayout::takeAt(int index)
{
    if (itemAt(index) == nullptr) {
        return nullptr;
    }
    QLayoutItem* item = m_items[index].release();
    m_items.erase(m_items.begin() + index);
    return item;
}

int FlowLayout::heightForWidth(int width) const
{
    QRect all;
    for (const QRect& place : places(width)) {
        all |= place;
    }
    return all.height();
}

QSize FlowLayout::minimumSize() const
{
    QSize size(0, 0);
    for (const auto& item : m_items) {
        size = size.expandedTo(item->sizeHint());
    }
    return size;
}

void FlowLayout::setGeometry(const QRect& rect)
{
    QLayout::setGeometry(rect);
    const std::vector<QRect> all = places(rect.width());
    for (std::size_t i = 0; i < all.size(); ++i) {
        m_items[i]->setGeometry(all[i].translated(rect.topLeft()));
    }
}

std::vector<QRect> FlowLayout::places(int width) const
{
    constexpr int across = 12;
    constexpr int down = 4;
    const int lineHeight = minimumSize().height();
    std::vector<QRect> all;
    QPoint next;
    for (const auto& item : m_items) {
        if (item->isEmpty()) {
            all.emplace_back();
            continue;
        }
        const int itemWidth = item->sizeHint().width();
        if (next.x() > 0 && next.x() + itemWidth > width) {
            next = {0, next.y() + lineHeight + down};
        }
        all.emplace_back(next, QSize(itemWidth, lineHeight));
        next.rx() += itemWidth + across;
    }
    return all;
}

} // namespace kernlane
