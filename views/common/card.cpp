#include "views/common/card.h"

#include "views/common/kept_state.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QEvent>
#include <QPainter>
#include <QTabBar>

namespace kernlane {
namespace {

class Card : public QWidget {
public:
    explicit Card(QWidget* content)
    {
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins(space::large, space::medium, space::large, space::medium);
        layout->addWidget(content);
        // A card's tools must not make the window wider than a small screen.
        setMinimumWidth(controlHeight() * 6);
        content->installEventFilter(this);
        if (content->isHidden() && content->testAttribute(Qt::WA_WState_ExplicitShowHide)) {
            hide();
        }
    }

protected:
    bool eventFilter(QObject* /*content*/, QEvent* event) override
    {
        // A card with no parent yet would open as a window.
        if (event->type() == QEvent::HideToParent || (event->type() == QEvent::ShowToParent && !isWindow())) {
            setVisible(event->type() == QEvent::ShowToParent);
        }
        return false;
    }

    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        paintPanel(painter, rect(), palette().color(QPalette::Base), gridLineColour(palette()));
    }
};

} // namespace

QWidget* onCard(QWidget* content) { return new Card(content); }

CardTabs::CardTabs(const QString& key)
    : m_tools(new QHBoxLayout(new QWidget))
{
    setObjectName(key);
    setDocumentMode(true);
    setUsesScrollButtons(false);
    tabBar()->setDrawBase(false);
    m_tools->setContentsMargins({});
    setCornerWidget(m_tools->parentWidget());
    keepState(*this, key);
}

void CardTabs::addPage(QWidget* page, const QString& title, QWidget* tools)
{
    addTab(page, title);
    page->setContentsMargins(0, space::small, 0, 0);
    if (tools != nullptr) {
        m_tools->addWidget(tools);
        const auto follow = [this, page, tools] { tools->setVisible(currentWidget() == page); };
        connect(this, &QTabWidget::currentChanged, tools, follow);
        follow();
    }
}

void CardTabs::offerPage(QWidget* page, bool isOffered)
{
    if (isTabVisible(indexOf(page)) != isOffered) {
        setTabVisible(indexOf(page), isOffered);
    }
    int first = 0;
    while (first < count() && !isTabVisible(first)) {
        ++first;
    }
    if (first < count() && !isTabVisible(currentIndex())) {
        setCurrentIndex(first);
    }
    setVisible(first < count());
}

} // namespace kernlane
