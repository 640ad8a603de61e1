#include "app/gui/timeline_page.h"

#include "views/look.h"
#include "views/timeline/timeline_view.h"

#include <QLabel>
#include <QToolButton>
#include <QVBoxLayout>

namespace kernlane {

TimelinePage::TimelinePage(QWidget* parent)
    : QWidget(parent)
    , m_view(new TimelineView(this))
{
    setFocusProxy(m_view);
    QLabel* hint = makeTextLabel();
    hint->setText(tr("Zoom with W and S or Ctrl+wheel. Pan by dragging or with A and D."));
    setTextColour(*hint, mutedColour(palette()));
    auto* bar = new QHBoxLayout;
    bar->addWidget(hint, 1);

    const auto addButton = [&](const QString& text, const QString& help, auto action) {
        auto* button = new QToolButton;
        button->setText(text);
        button->setToolTip(help);
        button->setFocusPolicy(Qt::TabFocus); // A click leaves the keys with the timeline.
        connect(button, &QToolButton::clicked, m_view, action);
        bar->addWidget(button);
    };
    addButton(tr("Zoom in"), tr("Zoom in (W)"), [this] { m_view->zoomBy(2); });
    addButton(tr("Zoom out"), tr("Zoom out (S)"), [this] { m_view->zoomBy(0.5); });
    addButton(tr("Fit selection"), tr("Fit the selected slice (F)"), &TimelineView::fitSelection);
    addButton(tr("Fit scope"), tr("Fit the scope (0)"), &TimelineView::fitScope);
    addButton(tr("Fit all"), tr("Fit the whole trace (Home)"), &TimelineView::fitTrace);

    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(4);
    layout->addLayout(bar);
    layout->addWidget(m_view, 1);
}

} // namespace kernlane
