#include "app/gui/shell/details_dock.h"

#include "app/gui/pages/detailed_item.h"
#include "app/gui/pages/workbench.h"
#include "views/details/details_pane.h"

#include <QAction>
#include <QApplication>

namespace kernlane {

DetailsDock::DetailsDock(Workbench& workbench)
{
    auto* pane = new DetailsPane;
    setWidget(pane);
    const DetailedItem* item = &workbench.detailedItem();
    connect(item, &DetailedItem::changed, pane, &DetailsPane::setDetails);
    connect(pane, &DetailsPane::timelineRequested, &workbench, &Workbench::showDetailedInTimeline);
    connect(item, &DetailedItem::chosen, this, [this](bool isRow) {
        // Opening on a right click would move the columns away under the context menu.
        if (isHidden() && (m_opensForRows || !isRow) && !QApplication::mouseButtons().testFlag(Qt::RightButton)) {
            m_openedItself = true;
            show();
        }
    });
    connect(item, &DetailedItem::left, this, [this] {
        if (std::exchange(m_openedItself, false)) {
            hide();
        }
    });
    connect(toggleViewAction(), &QAction::triggered, this, [this](bool isShown) {
        m_openedItself = false;
        m_opensForRows = isShown;
    });
}

void DetailsDock::reset()
{
    m_openedItself = false;
    m_opensForRows = true;
    hide();
}

void DetailsDock::closeEvent(QCloseEvent* event)
{
    m_openedItself = false;
    m_opensForRows = false;
    QDockWidget::closeEvent(event);
}

} // namespace kernlane
