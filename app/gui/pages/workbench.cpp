#include "app/gui/pages/workbench.h"

#include "app/gui/pages/compare_page.h"
#include "app/gui/pages/kernels_page.h"
#include "app/gui/pages/llo_page.h"
#include "app/gui/pages/ops_page.h"
#include "app/gui/pages/overview_page.h"
#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/timeline_page.h"
#include "app/gui/runs/scope_panel.h"
#include "model/scope/signpost_windows.h"
#include "model/table/writers.h"
#include "views/kept_state.h"
#include "views/look.h"
#include "views/table/launch_panel.h"
#include "views/timeline/timeline_view.h"

#include <QMenu>
#include <QScopedValueRollback>
#include <QTabWidget>
#include <QVBoxLayout>

namespace kernlane {

Workbench::Workbench(RunSet& runs, Settings& settings, QWidget* parent)
    : QWidget(parent)
    , m_runs(runs)
    , m_scope(new ScopePanel(runs))
    , m_tabs(new QTabWidget)
    , m_overview(new OverviewPage)
    , m_timeline(new TimelinePage(runs))
    , m_kernels(new KernelsPage)
    , m_compare(new ComparePage)
    , m_ops(new OpsPage)
    , m_llo(new LloPage)
    , m_sql(new SqlPage(runs, settings))
{
    // In the order of View.
    m_tabs->addTab(m_overview, tr("Overview"));
    m_tabs->addTab(m_timeline, tr("Timeline"));
    m_tabs->addTab(m_kernels, tr("Kernels"));
    m_tabs->addTab(m_compare, tr("Compare"));
    m_tabs->addTab(m_ops, tr("Ops"));
    m_tabs->addTab(m_llo, tr("LLO"));
    m_tabs->addTab(m_sql, tr("SQL"));
    for (int index = 0; index < m_tabs->count(); ++index) {
        m_tabs->widget(index)->layout()->setContentsMargins(6, 6, 6, 6);
        keepSplitters(*m_tabs->widget(index), toQString(viewNames.at(index)));
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 2, 0);
    layout->addWidget(m_scope);
    layout->addWidget(m_tabs, 1);

    connect(&runs, &RunSet::changed, this, &Workbench::refresh);
    connect(&runs, &RunSet::closed, this, &Workbench::emptyHiddenPages);
    connect(m_tabs, &QTabWidget::currentChanged, this, &Workbench::changeView);
    connect(m_timeline, &TimelinePage::stackingChanged, this, &Workbench::changeView);
    connectPages();
    refresh();
}

void Workbench::showView(View view)
{
    if (m_tabs->isTabVisible(static_cast<int>(view))) {
        m_tabs->setCurrentIndex(static_cast<int>(view));
    }
    m_tabs->currentWidget()->setFocus();
}

View Workbench::currentView() const { return static_cast<View>(m_tabs->currentIndex()); }

void Workbench::showDetailedInTimeline()
{
    Run* run = m_runs.find(m_detailedTrace);
    if (const std::optional<SliceRef> slice = m_detailedSlice; slice && run != nullptr) {
        m_runs.activate(run);
        showView(View::Timeline);
        m_timeline->view()->reveal(*slice);
    }
}

void Workbench::focusFilter() { m_scope->focusFilter(); }

void Workbench::focusSearch()
{
    if (currentView() == View::Timeline) {
        m_timeline->focusSearch();
    } else if (TablePanel* table = currentTable()) {
        table->focusSearch();
    }
}

TablePanel* Workbench::currentTable() const
{
    const QWidget* page = m_tabs->currentWidget();
    // A page's focus proxy is its main table, unless it has only one.
    for (QWidget* widget :
        {window()->focusWidget(), page->focusProxy(), static_cast<QWidget*>(page->findChild<TablePanel*>())}) {
        for (; widget != nullptr && page->isAncestorOf(widget); widget = widget->parentWidget()) {
            if (auto* panel = qobject_cast<TablePanel*>(widget)) {
                return panel;
            }
        }
    }
    return nullptr;
}

void Workbench::connectPages()
{
    const auto showSignpost = [this](SignpostRef signpost) {
        showDetails(m_runs.active()->trace(), signpostDetails(*m_runs.active()->trace(), signpost));
    };
    connect(m_timeline, &TimelinePage::sliceSelected, this,
        [this](SliceRef slice) { showSlice(m_runs.active()->trace(), slice); });
    connect(m_timeline, &TimelinePage::launchesFromToggled, this, &Workbench::launchesFromToggled);
    connect(m_timeline, &TimelinePage::signpostSelected, this, showSignpost);
    connect(m_timeline, &TimelinePage::signpostMenuOpening, this, &Workbench::addSignpostActions);

    connect(m_overview, &OverviewPage::signpostSelected, this, showSignpost);
    connect(m_overview, &OverviewPage::signpostMenuOpening, this, &Workbench::addSignpostActions);
    connect(m_overview, &OverviewPage::signpostActivated, this, [this](SignpostRef signpost) {
        showView(View::Timeline);
        m_timeline->view()->reveal(signpost);
    });
    connect(m_overview, &OverviewPage::timeActivated, this, [this](TimeRange time, std::optional<SliceRef> slice) {
        showView(View::Timeline);
        if (slice) {
            showSlice(m_runs.active()->trace(), *slice);
            m_timeline->view()->reveal(*slice);
        }
        m_timeline->view()->reveal(time);
    });
    connect(m_overview, &OverviewPage::kernelActivated, this, [this](const std::string& name) {
        showView(View::Kernels);
        m_kernels->selectKernel(name);
        m_timeline->highlightKernel(name, {});
    });

    connect(m_llo, &LloPage::sliceSelected, this, &Workbench::showSlice);
    connect(m_llo, &LloPage::sliceActivated, this, &Workbench::showDetailedInTimeline);
    connect(m_sql, &SqlPage::sliceSelected, this, &Workbench::showSlice);
    connect(m_sql, &SqlPage::sliceActivated, this, &Workbench::showDetailedInTimeline);

    connect(m_compare, &ComparePage::swapRequested, this, [this] {
        if (m_runs.hasPair()) {
            m_runs.markBaseline(m_runs.candidate());
        }
    });
    for (const TablePanel* panel : findChildren<TablePanel*>()) {
        if (panel->hasOwnDetails()) {
            continue;
        }
        connect(panel, &TablePanel::rowsSelected, this, [this, panel] { showRowDetails(*panel); });
        connect(panel, &TablePanel::rowsChosen, this, [this, panel] { followRow(*panel); });
        connect(panel->view(), &QAbstractItemView::clicked, this, [this, panel] { followRow(*panel); });
    }
    for (const LaunchPanel* panel : findChildren<LaunchPanel*>()) {
        connect(panel, &LaunchPanel::launchesSelected, this, &Workbench::showLaunches);
        connect(panel, &LaunchPanel::aboutToEnter, this, [this] { m_history.leave(here()); });
        connect(panel, &LaunchPanel::launchActivated, this, &Workbench::showDetailedInTimeline);
    }
}

void Workbench::changeView()
{
    const bool isArrival = m_view != currentView() && !m_isTravelling;
    if (isArrival) {
        m_history.leave(here());
    }
    m_view = currentView();
    m_scope->setComparing(m_view == View::Compare || (m_view == View::Timeline && m_timeline->isStacked()));
    refresh();
    if (const TablePanel* table = currentTable();
        isArrival && m_view != View::Timeline && table != nullptr && !table->hasOwnDetails()) {
        showRowDetails(*table);
    }
}

HistoryEntry Workbench::here() const
{
    HistoryEntry place{m_view, m_tabs->widget(static_cast<int>(m_view))->focusWidget(), m_runs.active()};
    for (Run* run : m_runs.all()) {
        place.scopes.emplace_back(run, run->scope());
    }
    return place;
}

void Workbench::travelTo(const std::optional<HistoryEntry>& place)
{
    if (!place) {
        return;
    }
    const QScopedValueRollback travelling(m_isTravelling, true);
    if (!place->active.isNull()) {
        m_runs.activate(place->active);
    }
    for (const auto& [run, scope] : place->scopes) {
        if (!run.isNull()) {
            run->setScope(scope);
        }
    }
    showView(place->view);
    changeView();
    if (!place->focus.isNull() && place->focus->isVisible()) {
        place->focus->setFocus();
    }
}

void Workbench::refresh()
{
    const Run* active = m_runs.active();
    m_timeline->refresh();
    // A hidden page catches up when it is shown: on a large trace, its work would keep the visible one waiting.
    showRunsOn(currentView(), active, m_runs.baseline(), m_runs.candidate());
    offerView(View::Ops, active != nullptr && active->trace()->hasOpTests());
    offerView(View::Llo, active != nullptr && active->trace()->hasLloInstructions());
    if (m_detailedTrace != (active != nullptr ? active->trace().get() : nullptr)) {
        active != nullptr ? showDetails(active->trace(), runDetails(*active->trace())) : showDetails(nullptr, {});
    }
}

void Workbench::showRunsOn(View view, const Run* active, const Run* baseline, const Run* candidate)
{
    switch (view) {
    case View::Overview:
        m_overview->showRun(active);
        break;
    case View::Timeline:
        // It is never behind, as the other pages select and light up its slices.
        break;
    case View::Kernels:
        m_kernels->showRun(active);
        break;
    case View::Compare:
        m_compare->showRuns(baseline, candidate);
        break;
    case View::Ops:
        m_ops->showRuns(active, active == candidate ? baseline : nullptr);
        break;
    case View::Llo:
        m_llo->showRun(active);
        break;
    case View::Sql:
        m_sql->showRuns(active, baseline, candidate);
        break;
    }
}

void Workbench::emptyHiddenPages()
{
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (index != m_tabs->currentIndex()) {
            showRunsOn(static_cast<View>(index), nullptr, nullptr, nullptr);
        }
    }
}

void Workbench::offerView(View view, bool isOffered)
{
    if (!isOffered && currentView() == view) {
        showView(View::Overview);
    }
    if (m_tabs->isTabVisible(static_cast<int>(view)) != isOffered) {
        m_tabs->setTabVisible(static_cast<int>(view), isOffered);
    }
}

void Workbench::showSlice(const TracePtr& trace, SliceRef slice) { showDetails(trace, sliceDetails(*trace, slice)); }

void Workbench::showDetails(const TracePtr& trace, const Details& details)
{
    m_detailedTrace = trace.get();
    m_detailedSlice = details.slice;
    Q_EMIT detailsChanged(details);
}

void Workbench::showRowDetails(const TablePanel& panel)
{
    const RowIndices rows = panel.view()->selectedTableRows();
    if (!rows.empty() && m_runs.active() != nullptr && m_tabs->currentWidget()->isAncestorOf(&panel)) {
        showDetails(m_runs.active()->trace(), rowDetails(panel.view()->shown().table, rows.front()));
    }
}

void Workbench::followRow(const TablePanel& panel)
{
    showRowDetails(panel);
    const RowIndices rows = panel.view()->selectedTableRows();
    if (rows.empty() || !m_tabs->currentWidget()->isAncestorOf(&panel) || currentView() == View::Timeline) {
        return;
    }
    const Table& table = panel.view()->shown().table;
    const auto textIn = [&](std::string_view name) {
        return table.find(name) ? exactText(table.column(name).cell(rows.front())) : "";
    };
    if (const std::string kernel = textIn("kernel"); !kernel.empty()) {
        m_timeline->highlightKernel(kernel, textIn("shape"));
    }
}

void Workbench::showLaunches(const TracePtr& trace, const SelectedLaunches& launches)
{
    Run* run = m_runs.find(trace.get());
    if (run == nullptr) {
        return;
    }
    const Details details = launches.size() == 2 ? sideBySideDetails(*trace, launches.front(), launches.back())
                                                 : launchDetails(*trace, launches.front());
    m_runs.activate(run);
    showDetails(trace, details);
    if (details.slice) {
        m_timeline->view()->reveal(*details.slice);
    }
}

void Workbench::addSignpostActions(QMenu* menu, SignpostRef signpost)
{
    Run* run = m_runs.active();
    const auto addAction = [&](const QString& text, std::string Scope::* part) {
        menu->addAction(text, run, [run, part, reference = signpostReference(*run->trace(), signpost)] {
            Scope scope = run->scope();
            scope.*part = reference;
            run->setScope(scope);
        });
    };
    addAction(tr("Start here"), &Scope::start);
    addAction(tr("Stop here"), &Scope::stop);
    if (run->trace()->signpost(signpost).isRange) {
        addAction(tr("Keep what lies within"), &Scope::within);
    }
}

} // namespace kernlane
