#include "app/gui/pages/workbench.h"

#include "app/gui/pages/collectives_page.h"
#include "app/gui/pages/compare_page.h"
#include "app/gui/pages/compilations_page.h"
#include "app/gui/pages/critical_path_page.h"
#include "app/gui/pages/detailed_item.h"
#include "app/gui/pages/efficiency_page.h"
#include "app/gui/pages/kernels_page.h"
#include "app/gui/pages/llo_page.h"
#include "app/gui/pages/memory_page.h"
#include "app/gui/pages/ops_page.h"
#include "app/gui/pages/overview_page.h"
#include "app/gui/pages/page_list.h"
#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/sweep_page.h"
#include "app/gui/pages/timeline_page.h"
#include "app/gui/pages/tree_page.h"
#include "app/gui/pages/why_not_page.h"
#include "app/gui/runs/run_picker.h"
#include "app/gui/runs/scope_panel.h"
#include "model/scope/launch_ranges.h"
#include "model/table/writers.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/table/launch_panel.h"
#include "views/timeline/timeline_view.h"

#include <QMenu>
#include <QScopedValueRollback>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

template <class CustomPage>
ReportPage* makeCustomPage(const Report& report)
{
    return new CustomPage(report);
}

ReportPage* makeReportPage(const Report& report)
{
    static const std::map<std::string_view, ReportPage* (*)(const Report&)> custom{
        {"kernels", makeCustomPage<KernelsPage>}, {"compare", makeCustomPage<ComparePage>},
        {"efficiency", makeCustomPage<EfficiencyPage>}, {"collectives", makeCustomPage<CollectivesPage>},
        {"tree", makeCustomPage<TreePage>}, {"critical-path", makeCustomPage<CriticalPathPage>},
        {"memory", makeCustomPage<MemoryPage>}, {"ops", makeCustomPage<OpsPage>}, {"llo", makeCustomPage<LloPage>},
        {"sweep", makeCustomPage<SweepPage>}, {"compilations", makeCustomPage<CompilationsPage>}};
    return custom.contains(report.name) ? custom.at(report.name)(report) : ReportPage::makeDefault(report);
}

} // namespace

Workbench::Workbench(RunSet& runs, Settings& settings)
    : m_runs(runs)
    , m_detailed(new DetailedItem(runs, this))
    , m_list(new PageList)
    , m_bar(new QHBoxLayout(new QWidget))
    , m_picker(new RunPicker(runs))
    , m_scope(new ScopePanel(runs))
    , m_pages(new QStackedWidget)
    , m_whyNot(new WhyNotPage)
    , m_timeline(new TimelinePage(runs))
    , m_sql(new SqlPage(runs, settings))
{
    for (const std::string_view name : pageNames()) {
        addPage(name);
    }
    m_pages->addWidget(m_whyNot);
    // A page with much to say gives way, instead of making the window larger than the screen.
    m_pages->setMinimumSize(controlHeight() * 24, controlHeight() * 16);
    layOut();

    connect(&runs, &RunSet::changed, this, &Workbench::refresh);
    connect(&runs, &RunSet::closed, this, &Workbench::emptyHiddenPages);
    connect(m_list, &PageList::pageChosen, this,
        [this](int page) { m_list->hasFocus() ? changePage(page) : showPage(pageNames().at(page)); });
    connect(m_timeline, &TimelinePage::stackingChanged, this, [this] { changePage(m_page); });
    connect(m_picker, &RunPicker::pairChosen, this, [this] { showPage("compare"); });
    connect(m_picker, &RunPicker::comparisonRequested, this, &Workbench::comparisonRequested);
    connect(m_whyNot, &WhyNotPage::comparisonRequested, this, &Workbench::comparisonRequested);
    connectPages();
    connectTables();
    changePage(m_page);
}

void Workbench::addPage(std::string_view name)
{
    QWidget* page = name == "timeline" ? static_cast<QWidget*>(m_timeline) : m_sql;
    if (const Report* report = findReport(name)) {
        page = makeReportPage(*report);
    } else if (name == "overview") {
        page = new OverviewPage;
    }
    m_pages->addWidget(page);
    page->layout()->setContentsMargins(space::large, space::medium, space::large, space::large);
    page->layout()->setSpacing(space::medium);
    // A workspace may hold sizes under "overview" and "compare" that belong to other panes than these pages have.
    keepSplitters(*page, toQString(name) + (name == "overview" || name == "compare" ? " cards" : ""));
}

void Workbench::layOut()
{
    fillWithBase(*m_bar->parentWidget());
    m_bar->setContentsMargins(space::large, space::medium, space::large, space::medium);
    m_bar->addWidget(m_picker, 0, Qt::AlignTop);
    m_bar->addWidget(makeRule(Qt::Vertical));
    m_bar->addWidget(m_scope, 1);
    auto* right = new QVBoxLayout;
    right->addWidget(m_bar->parentWidget());
    right->addWidget(makeRule(Qt::Horizontal));
    right->addWidget(m_pages, 1);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_list);
    layout->addWidget(makeRule(Qt::Vertical));
    layout->addLayout(right, 1);
}

void Workbench::addToBar(QWidget* button) { m_bar->addWidget(button, 0, Qt::AlignTop); }

void Workbench::showPage(std::string_view name)
{
    const std::vector<std::string_view> names = pageNames();
    if (const auto found = std::ranges::find(names, name); found != names.end() && name != currentPage()) {
        changePage(static_cast<int>(found - names.begin()));
    }
    m_pages->currentWidget()->setFocus();
}

std::string_view Workbench::currentPage() const { return pageNames().at(m_page); }

bool Workbench::isOnOtherPage(const QWidget* widget) const
{
    return m_pages->isAncestorOf(widget) && !m_pages->currentWidget()->isAncestorOf(widget);
}

QStringList Workbench::pageTitles() const
{
    QStringList titles;
    for (int page = 0; page < std::ssize(pageNames()); ++page) {
        titles << m_list->titleOf(page);
    }
    return titles;
}

void Workbench::showDetailedInTimeline()
{
    Run* run = m_detailed->run();
    if (const std::optional<SliceRef> slice = m_detailed->slice(); slice && run != nullptr) {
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
    const QWidget* page = m_pages->currentWidget();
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
    connect(m_timeline, &TimelinePage::sliceSelected, this,
        [this](SliceRef slice) { m_detailed->showSlice(m_runs.active()->trace(), slice); });
    connect(m_timeline, &TimelinePage::launchesFromToggled, this, &Workbench::launchesFromToggled);
    connect(m_timeline, &TimelinePage::signpostSelected, m_detailed, &DetailedItem::showSignpost);
    connect(m_timeline, &TimelinePage::signpostMenuOpening, this, &Workbench::addSignpostActions);

    auto* overview = findChild<OverviewPage*>();
    const auto* efficiency = findChild<ReportPanel*>("efficiency");
    connect(efficiency, &ReportPanel::started, overview,
        [overview, efficiency] { overview->setPeaks(efficiency->params()); });
    connect(overview, &OverviewPage::subcommandActivated, this, &Workbench::showSubcommand);
    connect(overview, &OverviewPage::signpostSelected, m_detailed, &DetailedItem::showSignpost);
    connect(overview, &OverviewPage::signpostMenuOpening, this, &Workbench::addSignpostActions);
    connect(overview, &OverviewPage::signpostActivated, this, [this](SignpostRef signpost) {
        showPage("timeline");
        m_timeline->view()->reveal(signpost);
    });
    connect(overview, &OverviewPage::categoryActivated, this, [this](const std::string& name) {
        showPage("kernels");
        findChild<KernelsPage*>()->selectCategory(name);
    });
    const auto showTime = [this](TimeRange time, std::optional<SliceRef> slice) {
        showPage("timeline");
        if (slice) {
            m_detailed->showSlice(m_runs.active()->trace(), *slice);
            m_timeline->view()->reveal(*slice);
        }
        m_timeline->view()->reveal(time);
        // A time without a launch to select, such as a gap, is marked, and its events are listed.
        m_timeline->view()->measure(slice || time.length().count() == 0 ? std::nullopt : std::optional(time));
    };
    const auto showKernel = [this](const std::string& name) {
        showPage("kernels");
        findChild<KernelsPage*>()->selectKernel(name);
        m_timeline->highlightKernel(name, {}, {m_runs.active()});
    };
    const auto showSlices
        = [this](const std::string& title, const std::vector<SliceRef>& slices, std::optional<TimeRange> time) {
              showPage("timeline");
              m_timeline->highlightSlices(title, slices, m_runs.active());
              if (time) {
                  m_timeline->view()->reveal(*time);
              } else if (!slices.empty()) {
                  m_timeline->view()->reveal(slices.front());
              }
          };
    for (const Page* page : findChildren<Page*>()) {
        connect(page, &Page::slicesActivated, this, showSlices);
        connect(page, &Page::sliceSelected, m_detailed, &DetailedItem::showSlice);
        connect(page, &Page::sliceActivated, this, &Workbench::showDetailedInTimeline);
        connect(page, &Page::timeActivated, this, showTime);
        connect(page, &Page::kernelActivated, this, showKernel);
        connect(page, &Page::scopeRequested, this, [this](const Scope& scope) { m_runs.active()->setScope(scope); });
        connect(page, &Page::pageRequested, this, &Workbench::showPage);
    }
}

void Workbench::showSubcommand(const std::vector<std::string>& words, const std::vector<std::string>& rowKey)
{
    showPage(words.front());
    auto* panel = m_pages->currentWidget()->findChild<ReportPanel*>(toQString(words.front()));
    if (panel != nullptr && !rowKey.empty()) {
        panel->selectKey(rowKey);
        panel->choose("by", "shape");
    } else if (const auto by = std::ranges::find(words, "--by"); panel != nullptr && by != words.end()) {
        panel->choose("by", *std::next(by));
    }
}

void Workbench::connectTables()
{
    for (const TablePanel* panel : findChildren<TablePanel*>()) {
        // Queued, because the columns are also fitted while a table is half replaced.
        connect(
            panel->view(), &TableView::columnsFitted, this, [this, panel] { m_detailed->refill(*panel); },
            Qt::QueuedConnection);
        if (panel->hasOwnDetails()) {
            continue;
        }
        connect(panel, &TablePanel::rowsSelected, this, [this, panel] {
            if (isOnShow(*panel)) {
                m_detailed->showRow(*panel);
            }
        });
        connect(panel, &TablePanel::rowsChosen, this, [this, panel] { followRow(*panel); });
        connect(panel->view(), &QAbstractItemView::clicked, this, [this, panel] { followRow(*panel); });
    }
    for (const LaunchPanel* panel : findChildren<LaunchPanel*>()) {
        connect(panel, &LaunchPanel::launchesSelected, this,
            [this, panel](
                const TracePtr& trace, const SelectedLaunches& launches) { showLaunches(trace, launches, *panel); });
        connect(panel, &LaunchPanel::aboutToEnter, this, [this] { m_history.leave(currentHistoryEntry()); });
        connect(panel, &LaunchPanel::launchActivated, this, &Workbench::showDetailedInTimeline);
    }
}

void Workbench::changePage(int page)
{
    const bool isNewPage = page != m_page;
    if (isNewPage && !m_isRestoringHistory) {
        m_history.leave(currentHistoryEntry());
    }
    m_page = page;
    m_list->setCurrentPage(page);
    const bool isTimeline = currentPage() == "timeline";
    if (isNewPage && !(isTimeline && m_detailed->slice())) {
        Q_EMIT m_detailed->left();
    }
    const bool isComparing = isTimeline ? m_timeline->isStacked() : takesPair(currentPage());
    m_picker->setComparing(isComparing);
    m_scope->setComparing(isComparing);
    refresh();
    if (const TablePanel* table = currentTable();
        isNewPage && !m_isRestoringHistory && !isTimeline && table != nullptr && !table->hasOwnDetails()) {
        m_detailed->showRow(*table);
    } else if (m_detailed->slice() && m_detailed->table() != nullptr) {
        m_detailed->refill(*m_detailed->table());
    }
}

HistoryEntry Workbench::currentHistoryEntry() const
{
    HistoryEntry entry{m_page, m_pages->widget(m_page)->focusWidget(), m_runs.active()};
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
    changePage(entry->page);
    m_pages->currentWidget()->setFocus();
    if (!entry->focus.isNull() && entry->focus->isVisible()) {
        entry->focus->setFocus();
    }
}

void Workbench::refresh()
{
    const Run* active = m_runs.active();
    const bool isOtherRun = std::exchange(m_shownRun, active) != active;
    for (int page = 0; const std::string_view name : pageNames()) {
        m_list->setWhyNot(page++, whyNotPage(name, m_runs));
    }
    const QString whyNot = whyNotPage(currentPage(), m_runs);
    if (isOtherRun && !whyNot.isEmpty() && !takesPair(currentPage())) {
        showPage("overview");
        return;
    }
    const Report* report = findReport(currentPage());
    m_whyNot->explain(m_list->titleOf(m_page), whyNot, report != nullptr ? report->runs : RunsTaken::One);
    m_pages->setCurrentWidget(whyNot.isEmpty() ? m_pages->widget(m_page) : m_whyNot);
    m_timeline->refresh();
    // A hidden page is updated only when shown, because on a large trace its work would delay the visible page.
    if (auto* page = qobject_cast<Page*>(m_pages->currentWidget())) {
        page->showRuns({active, m_runs.baseline(), m_runs.candidate(), m_runs.swept()});
    }
    m_detailed->followActiveRun();
}

void Workbench::emptyHiddenPages()
{
    for (Page* page : findChildren<Page*>()) {
        if (page != m_pages->currentWidget()) {
            page->showRuns({});
        }
    }
}

bool Workbench::isOnShow(const TablePanel& panel) const { return m_pages->currentWidget()->isAncestorOf(&panel); }

void Workbench::followRow(const TablePanel& panel)
{
    if (!isOnShow(panel)) {
        return;
    }
    m_detailed->showRow(panel, true);
    const RowIndices rows = panel.view()->selectedTableRows();
    if (rows.empty() || currentPage() == "timeline") {
        return;
    }
    const Table& table = panel.view()->shown().table;
    const auto textIn = [&](std::string_view name) {
        return table.find(name) ? exactText(table.column(name).cell(rows.front())) : "";
    };
    if (const std::string kernel = textIn("kernel"); !kernel.empty()) {
        m_timeline->highlightKernel(kernel, textIn("shape"),
            takesPair(currentPage()) ? std::vector<QPointer<Run>>{m_runs.baseline(), m_runs.candidate()}
                                     : std::vector<QPointer<Run>>{m_runs.active()});
    }
}

void Workbench::showLaunches(const TracePtr& trace, const SelectedLaunches& launches, const TablePanel& panel)
{
    if (Run* run = m_runs.find(trace.get())) {
        m_runs.activate(run);
        m_detailed->showLaunches(trace, launches, panel);
        if (const std::optional<SliceRef> slice = m_detailed->slice()) {
            m_timeline->view()->reveal(*slice);
        }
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
