#pragma once

#include "app/gui/runs/run_set.h"
#include "app/open_request.h"
#include "model/reports/launches/details.h"
#include "views/history.h"

#include <QPointer>
#include <QWidget>

class QMenu;
class QTabWidget;

namespace kernlane {

class ComparePage;
class KernelsPage;
class LloPage;
class OpsPage;
class OverviewPage;
class ScopePanel;
class Settings;
class SqlPage;
class TablePanel;
class TimelinePage;

/// Where the user was. A page keeps its own order and scroll position.
struct HistoryEntry {
    View view = View::Overview;
    QPointer<QWidget> focus;
    QPointer<Run> active;
    std::vector<std::pair<QPointer<Run>, Scope>> scopes;
};

/// The scope bar above the tabs. It keeps the page on show on the current runs, and leads from one page to the next.
class Workbench : public QWidget {
    Q_OBJECT

public:
    Workbench(RunSet& runs, Settings& settings, QWidget* parent = nullptr);

    void showView(View view);
    [[nodiscard]] View currentView() const;
    /// To the tab, run, scope and pane before.
    void goBack() { travelTo(m_history.back(here())); }
    void goForward() { travelTo(m_history.forward(here())); }
    /// Goes to the slice that the last details were of.
    void showDetailedInTimeline();
    void focusFilter();
    /// The timeline's, or that of the current table.
    void focusSearch();
    [[nodiscard]] TimelinePage& timeline() const { return *m_timeline; }
    [[nodiscard]] SqlPage& sql() const { return *m_sql; }
    /// The table with the keyboard, or else the current page's main one; null on the timeline.
    [[nodiscard]] TablePanel* currentTable() const;

Q_SIGNALS:
    /// Those of the active run, until something in it is selected.
    void detailsChanged(const kernlane::Details& details);
    /// For the active run.
    void launchesFromToggled(const std::string& track);

private:
    void connectPages();
    void changeView();
    [[nodiscard]] HistoryEntry here() const;
    void travelTo(const std::optional<HistoryEntry>& place);
    void refresh();
    void showRunsOn(View view, const Run* active, const Run* baseline, const Run* candidate);
    /// They would keep a closed run's memory.
    void emptyHiddenPages();
    void showDetails(const TracePtr& trace, const Details& details);
    void showRowDetails(const TablePanel& panel);
    void followRow(const TablePanel& panel);
    void showSlice(const TracePtr& trace, SliceRef slice);
    void offerView(View view, bool isOffered);
    void showLaunches(const TracePtr& trace, const SelectedLaunches& launches);
    void addSignpostActions(QMenu* menu, SignpostRef signpost);

    RunSet& m_runs;
    ScopePanel* m_scope;
    QTabWidget* m_tabs;
    OverviewPage* m_overview;
    TimelinePage* m_timeline;
    KernelsPage* m_kernels;
    ComparePage* m_compare;
    OpsPage* m_ops;
    LloPage* m_llo;
    SqlPage* m_sql;
    History<HistoryEntry> m_history;
    /// It lags behind the tabs while they change.
    View m_view = View::Overview;
    bool m_isTravelling = false;
    const Trace* m_detailedTrace = nullptr;
    std::optional<SliceRef> m_detailedSlice;
};

} // namespace kernlane
