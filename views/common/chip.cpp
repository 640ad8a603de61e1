#include "views/common/chip.h"

#include "views/common/icons.h"
#include "views/common/style.h"

#include <QLayout>
#include <QMouseEvent>
#include <QStyleOption>
#include <QStylePainter>

namespace kernlane {

Chip::Chip(const QString& text)
{
    setText(menuText(text));
    setLook(*this, ButtonLook::Chip);
}

QSize Chip::sizeHint() const
{
    return {
        fontMetrics().size(Qt::TextShowMnemonic, text()).width() + space::medium + controlHeight(), controlHeight()};
}

QRect Chip::crossRect() const { return rect().adjusted(width() - height(), 0, 0, 0); }

void Chip::paintEvent(QPaintEvent* /*event*/)
{
    QStylePainter painter(this);
    QStyleOptionToolButton option;
    initStyleOption(&option);
    painter.drawPrimitive(QStyle::PE_PanelButtonTool, option);
    painter.setPen(betterColour(palette()));
    painter.drawText(rect().adjusted(space::medium, 0, 0, 0), Qt::AlignVCenter | Qt::TextHideMnemonic, text());
    const int inset = space::small + 2;
    paintIcon(painter, Icon::Close, crossRect().adjusted(inset, inset, -inset, -inset), betterColour(palette()));
}

void Chip::mouseReleaseEvent(QMouseEvent* event)
{
    if (isDown() && crossRect().contains(event->pos())) {
        setDown(false);
        Q_EMIT removalRequested();
    } else {
        QToolButton::mouseReleaseEvent(event);
    }
}

void Chip::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Delete || event->key() == Qt::Key_Backspace) {
        Q_EMIT removalRequested();
    } else {
        QToolButton::keyPressEvent(event);
    }
}

void removeChips(QWidget& parent)
{
    for (Chip* chip : parent.findChildren<Chip*>(Qt::FindDirectChildrenOnly)) {
        parent.layout()->removeWidget(chip);
        chip->hide();
        chip->deleteLater();
    }
}

} // namespace kernlane
