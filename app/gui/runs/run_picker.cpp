#include "app/gui/runs/run_picker.h"

#include "views/common/icons.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QMenu>
#include <QToolButton>

namespace kernlane {

RunPicker::RunPicker(RunSet& runs)
    : m_runs(runs)
    , m_first(makeButton(tr("Run")))
    , m_swap(makeButton({}, ButtonLook::Link))
    , m_second(makeButton(tr("Run")))
    , m_compare(makeButton(tr("Compare with…"), ButtonLook::Dashed))
{
    m_first->setObjectName("firstRun");
    m_second->setObjectName("secondRun");
    m_swap->setText(tr("Swap A and B"));
    m_swap->setToolTip(m_swap->text());
    m_swap->setIcon(iconOf(Icon::Swap));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(space::small);
    for (QToolButton* button : {m_first, m_swap, m_second, m_compare}) {
        layout->addWidget(button);
    }
    for (QToolButton* button : {m_first, m_second}) {
        auto* menu = new QMenu(button);
        button->setMenu(menu);
        connect(menu, &QMenu::aboutToShow, this, [this, menu, button] { listRuns(*menu, button == m_second); });
    }
    connect(m_swap, &QToolButton::clicked, this, [this] { m_runs.markBaseline(m_runs.candidate()); });
    connect(m_compare, &QToolButton::clicked, this, &RunPicker::offerPartners);
    connect(&runs, &RunSet::changed, this, &RunPicker::refresh);
    refresh();
}

void RunPicker::setComparing(bool isComparing)
{
    m_isComparing = isComparing;
    refresh();
}

void RunPicker::listRuns(QMenu& menu, bool isSecond)
{
    menu.clear();
    void (RunSet::*choose)(Run*) = &RunSet::activate;
    if (showsPair()) {
        m_runs.activate(isSecond ? m_runs.candidate() : m_runs.baseline());
        choose = isSecond ? &RunSet::markCandidate : &RunSet::markBaseline;
    }
    for (Run* run : m_runs.all()) {
        QAction* action = menu.addAction(menuText(run->name()), run, [this, choose, run] { (m_runs.*choose)(run); });
        action->setCheckable(true);
        action->setChecked(run == m_runs.active());
    }
    menu.addSeparator();
    menu.addActions(actions());
}

void RunPicker::offerPartners()
{
    if (m_runs.all().size() < 2) {
        Q_EMIT comparisonRequested();
        return;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (Run* run : m_runs.all()) {
        if (run == m_runs.active()) {
            continue;
        }
        menu->addAction(menuText(run->name()), run, [this, run] {
            // Two runs that are B and A already keep their roles.
            if (m_runs.active() != m_runs.candidate() || run != m_runs.baseline()) {
                m_runs.markBaseline(m_runs.active());
                m_runs.markCandidate(run);
            }
            Q_EMIT pairChosen();
        });
    }
    menu->addSeparator();
    menu->addAction(tr("Another trace…"), this, &RunPicker::comparisonRequested);
    menu->popup(m_compare->mapToGlobal(m_compare->rect().bottomLeft()));
}

void RunPicker::showRun(QToolButton& button, const Run* run) const
{
    if (run == nullptr) {
        return;
    }
    const QString name = run->trace()->isCutShort() ? tr("%1 (partial)").arg(run->name()) : run->name();
    const bool hasRole = m_runs.hasPair() && (run == m_runs.baseline() || run == m_runs.candidate());
    button.setText(menuText(fontMetrics().elidedText(name, Qt::ElideMiddle, controlHeight() * (showsPair() ? 6 : 10))));
    button.setToolTip(plainToolTip(name));
    button.setIcon(hasRole ? badgeIcon(run == m_runs.baseline() ? "A" : "B") : QIcon());
}

void RunPicker::refresh()
{
    showRun(*m_first, showsPair() ? m_runs.baseline() : m_runs.active());
    showRun(*m_second, m_runs.candidate());
    m_swap->setVisible(showsPair());
    m_second->setVisible(showsPair());
    m_compare->setVisible(!showsPair());
}

} // namespace kernlane
