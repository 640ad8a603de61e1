#include "views/common/popover.h"

#include "views/common/style.h"

#include <QLayout>
#include <QMouseEvent>

namespace kernlane {

Popover::Popover(QWidget& anchor)
    : QFrame(&anchor, Qt::Popup)
{
    setFrameShape(StyledPanel);
    fillWithBase(*this);
}

void Popover::open(QSize least)
{
    const QWidget& anchor = *parentWidget();
    const QWidget* window = anchor.window();
    while (window->windowType() == Qt::Popup && window->parentWidget() != nullptr) {
        window = window->parentWidget()->window();
    }
    const QRect room(window->mapToGlobal(QPoint()), window->size());
    const QPoint corner = anchor.mapToGlobal(QPoint(0, anchor.height() + space::small));
    layout()->activate();
    QSize size = sizeHint().expandedTo(least);
    size.setHeight(hasHeightForWidth() ? heightForWidth(size.width()) : size.height());
    resize(size.boundedTo({room.width(), room.bottom() - corner.y()}));
    move(std::max(room.left(), std::min(corner.x(), room.right() - space::medium - width())), corner.y());
    show();
}

void Popover::hideEvent(QHideEvent* /*event*/) { Q_EMIT closed(); }

void Popover::mousePressEvent(QMouseEvent* event)
{
    // A click on the anchor closes the panel, and must not reach the anchor and open the panel again.
    const QWidget& anchor = *parentWidget();
    setAttribute(Qt::WA_NoMouseReplay, anchor.rect().contains(anchor.mapFromGlobal(event->globalPosition()).toPoint()));
    QFrame::mousePressEvent(event);
}

} // namespace kernlane
