#include "app/gui/shell/status_bar.h"

#include <QEvent>

namespace kernlane {

StatusBar::StatusBar()
{
    setSizeGripEnabled(false);
    hide();
    connect(this, &QStatusBar::messageChanged, this, &StatusBar::refresh);
}

void StatusBar::addHiddenWidget(QWidget* widget)
{
    addPermanentWidget(widget);
    widget->hide();
    widget->installEventFilter(this);
    m_widgets.push_back(widget);
}

bool StatusBar::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::ShowToParent || event->type() == QEvent::HideToParent) {
        refresh();
    }
    return false;
}

void StatusBar::refresh()
{
    setVisible(!currentMessage().isEmpty() || !std::ranges::all_of(m_widgets, &QWidget::isHidden));
}

} // namespace kernlane
