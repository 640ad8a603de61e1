#include "app/gui/pages/workbench.h"

#include "app/gui/pages/compare_page.h"
#include "app/gui/pages/kernels_page.h"
#include "app/gui/pages/llo_page.h"
#include "app/gui/pages/ops_page.h"
#include "app/gui/pages/overview_page.h"
#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/timeline_page.h"
#include "app/gui/runs/scope_panel.h"
#include "model/scope/launch_ranges.h"
#include "model/table/writers.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"
#include "views/timeline/timeline_view.h"

#include <QMenu>
#include <QScopedValueRollback>
#include <QTabWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

const Steps& stepsOfDetails(const Run* run, const Trace& trace)
{
    return run != nullptr && run->selection() ? *run->selection()->allSteps : *trace.recordedSteps();
}

ReportPage* makeReportPage(const Report& report)
{
    if (report.name == "kernels") {
        return new KernelsPage(report);
    }
    if (report.name == "compare") {
        return new ComparePage(report);
    }
    if (report.name == "ops") {
        return new OpsPage(report);
    }
    return report.name == "llo" ? new LloPage(report) : ReportPage::makeDefault(report);
}

} // namespace

Workbench::Workbench(RunSet& runs, Settings& settings)
    : m_runs(runs)
    , m_scope(new ScopePanel(runs))
    , m_tabs(new QTabWidget)
    , m_timeline(new TimelinePage(runs))
    , m_sql(new SqlPage(runs, settings))
{
    for (const std::string_view name : pageNames()) {
        addPage(name);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 2, 0);
    layout->addWidget(m_scope);
    layout->addWidget(m_tabs, 1);

    connect(&runs, &RunSet::changed, this, &Workbench::refresh);
    connect(&runs, &RunSet::closed, this, &Workbench::emptyHiddenPages);
    connect(m_tabs, &QTabWidget::currentChanged, this, &Workbench::changePage);
    connect(m_timeline, &TimelinePage::stackingChanged, this, &Workbench::changePage);
    connectPages();
    refresh();
}

void Workbench::addPage(std::string_view name)
{
    if (const Report* report = findReport(name)) {
        m_tabs->addTab(makeReportPage(*report), toQString(report->title));
    } else if (name == "overview") {
        m_tabs->addTab(new OverviewPage, tr("Overview"));
    } else if (name == "timeline") {
        m_tabs->addTab(m_timeline, tr("Timeline"));
    } else {
        m_tabs->addTab(m_sql, tr("SQL"));
    }
    const QWidget& page = *m_tabs->widget(m_tabs->count() - 1);
    page.layout()->setContentsMargins(6, 6, 6, 6);
    keepSplitters(page, toQString(name));
}

void Workbench::showPage(std::string_view name)
{
    const std::vector<std::string_view> names = pageNames();
    if (const auto index = static_cast<int>(std::ranges::find(names, name) - names.begin());
        index < m_tabs->count() && m_tabs->isTabVisible(index)) {
        m_tabs->setCurrentIndex(index);
    }
    m_tabs->currentWidget()->setFocus();
}

std::string_view Workbench::currentPage() const { return pageNames().at(m_tabs->currentIndex()); }

QStringList Workbench::pageTitles() const
{
    QStringList titles;
    for (int index = 0; index < m_tabs->count(); ++index) {
        titles << m_tabs->tabText(index);
    }
    return titles;
}

void Workbench::showDetailedInTimeline()
{
    Run* run = m_runs.find(m_detailedTrace);
    if (const std::optional<SliceRef> slice = m_detailedSlice; slice && run != nullptr) {
        m_runs.activate(run);
        showPage("timeline");
        m_timeline->view()->reveal(*slice);
    }
}

void Workbench::focusFilter() { m_scope->focusFilter(); }

void Workbench::focusSearch()
{
    if (currentPage() == "timeline") {
        m_timeline->focusSearch();
    } else if (TablePanel* table = currentTable()) {
        table->focusSearch();
    }
}

TablePanel* Workbench::currentTable() const
{
    const QWidget* page = m_tabs->currentWidget();
    // The main table is the page's focus proxy or, if the proxy is not a table, the page's first table.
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

    const auto* overview = findChild<OverviewPage*>();
    connect(overview, &OverviewPage::signpostSelected, this, showSignpost);
    connect(overview, &OverviewPage::signpostMenuOpening, this, &Workbench::addSignpostActions);
    connect(overview, &OverviewPage::signpostActivated, this, [this](SignpostRef signpost) {
        showPage("timeline");
        m_timeline->view()->reveal(signpost);
    });
    const auto showTime = [this](TimeRange time, std::optional<SliceRef> slice) {
        showPage("timeline");
        if (slice) {
            showSlice(m_runs.active()->trace(), *slice);
            m_timeline->view()->reveal(*slice);
        }
        m_timeline->view()->reveal(time);
    };
    const auto showKernel = [this](const std::string& name) {
        showPage("kernels");
        findChild<KernelsPage*>()->selectKernel(name);
        m_timeline->highlightKernel(name, {});
    };
    for (const Page* page : findChildren<Page*>()) {
        connect(page, &Page::sliceSelected, this, &Workbench::showSlice);
        connect(page, &Page::sliceActivated, this, &Workbench::showDetailedInTimeline);
        connect(page, &Page::timeActivated, this, showTime);
        connect(page, &Page::kernelActivated, this, showKernel);
    }
    connect(findChild<ComparePage*>(), &ComparePage::swapRequested, this, [this] {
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
        connect(panel, &LaunchPanel::aboutToEnter, this, [this] { m_history.leave(currentHistoryEntry()); });
        connect(panel, &LaunchPanel::launchActivated, this, &Workbench::showDetailedInTimeline);
    }
}

void Workbench::changePage()
{
    const bool isNewTab = m_tab != m_tabs->currentIndex() && !m_isRestoringHistory;
    if (isNewTab) {
        m_history.leave(currentHistoryEntry());
    }
    m_tab = m_tabs->currentIndex();
    const Report* report = findReport(currentPage());
    const bool isTimeline = currentPage() == "timeline";
    m_scope->setComparing(isTimeline ? m_timeline->isStacked() : report != nullptr && report->runs == RunsTaken::Pair);
    refresh();
    if (const TablePanel* table = currentTable();
        isNewTab && !isTimeline && table != nullptr && !table->hasOwnDetails()) {
        showRowDetails(*table);
    }
}

HistoryEntry Workbench::currentHistoryEntry() const
{
    HistoryEntry entry{m_tab, m_tabs->widget(m_tab)->focusWidget(), m_runs.active()};
    for (Run* run : m_runs.all()) {
        entry.scopes.emplace_back(run, run->scope());
    }
    return entry;
}

void Workbench::restoreHistoryEntry(const std::optional<HistoryEntry>& entry)
{
    if (!entry) {
        return;
    }
    const QScopedValueRollback restoring(m_isRestoringHistory, true);
    if (!entry->active.isNull()) {
        m_runs.activate(entry->active);
    }
    for (const auto& [run, scope] : entry->scopes) {
        if (!run.isNull()) {
            run->setScope(scope);
        }
    }
    showPage(pageNames().at(entry->tab));
    changePage();
    if (!entry->focus.isNull() && entry->focus->isVisible()) {
        entry->focus->setFocus();
    }
}

void Workbench::refresh()
{
    const Run* active = m_runs.active();
    m_timeline->refresh();
    // A hidden page is updated only when shown, because on a large trace its work would delay the visible page.
    if (auto* page = qobject_cast<Page*>(m_tabs->currentWidget())) {
        page->showRuns({active, m_runs.baseline(), m_runs.candidate()});
    }
    for (int index = 0; const std::string_view name : pageNames()) {
        const Report* report = findReport(name);
        const bool applies = report == nullptr || active == nullptr || report->whyNot(*active->trace()).empty();
        if (!applies && index == m_tabs->currentIndex()) {
            showPage("overview");
        }
        if (m_tabs->isTabVisible(index) != applies) {
            m_tabs->setTabVisible(index, applies);
        }
        ++index;
    }
    if (m_detailedTrace != (active != nullptr ? active->trace().get() : nullptr)) {
        active != nullptr ? showDetails(active->trace(), runDetails(*active->trace())) : showDetails(nullptr, {});
    }
}

void Workbench::emptyHiddenPages()
{
    for (Page* page : findChildren<Page*>()) {
        if (page != m_tabs->currentWidget()) {
            page->showRuns({});
        }
    }
}

void Workbench::showSlice(const TracePtr& trace, SliceRef slice)
{
    showDetails(trace, sliceDetails(*trace, stepsOfDetails(m_runs.find(trace.get()), *trace), slice));
}

void Workbench::showDetails(const TracePtr& trace, const Details& details)
{
    m_detailedTrace = trace.get();
    m_detailedSlice = details.slice;
    m_detailedTable = nullptr;
    Q_EMIT detailsChanged(details);
}

void Workbench::showRowDetails(const TablePanel& panel)
{
    const RowIndices rows = panel.view()->selectedTableRows();
    if (!rows.empty() && m_runs.active() != nullptr && m_tabs->currentWidget()->isAncestorOf(&panel)) {
        showDetails(m_runs.active()->trace(), rowDetails(panel.view()->shown().table, rows.front()));
        m_detailedTable = &panel;
    } else if (rows.empty() && m_detailedTable == &panel && m_runs.active() != nullptr) {
        showDetails(m_runs.active()->trace(), runDetails(*m_runs.active()->trace()));
    }
}

void Workbench::followRow(const TablePanel& panel)
{
    showRowDetails(panel);
    const RowIndices rows = panel.view()->selectedTableRows();
    if (rows.empty() || !m_tabs->currentWidget()->isAncestorOf(&panel) || currentPage() == "timeline") {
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
    const Details details = launches.size() == 2
        ? sideBySideDetails(*trace, stepsOfDetails(run, *trace), launches.front(), launches.back())
        : launchDetails(*trace, stepsOfDetails(run, *trace), launches.front());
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
