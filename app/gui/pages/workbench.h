#pragma once

#include "app/gui/runs/run_set.h"
#include "model/reports/launches/details.h"
#include "views/common/history.h"

#include <QPointer>
#include <QWidget>

class QMenu;
class QTabWidget;

namespace kernlane {

class ScopePanel;
class Settings;
class SqlPage;
class TablePanel;
class TimelinePage;

/// One step of the Back and Forward history. Each page keeps its own sort order and scroll position.
struct HistoryEntry {
    int tab = 0;
    QPointer<QWidget> focus;
    QPointer<Run> active;
    std::vector<std::pair<QPointer<Run>, Scope>> scopes;
};

/// The scope bar and the tabs. The workbench gives the current runs to the visible page, and follows links between
/// pages.
class Workbench : public QWidget {
    Q_OBJECT

public:
    Workbench(RunSet& runs, Settings& settings);

    /// `name` is one of `pageNames`. A page that does not apply to the active run is not shown.
    void showPage(std::string_view name);
    [[nodiscard]] std::string_view currentPage() const;
    [[nodiscard]] QStringList pageTitles() const;
    /// Returns to the previous tab, run, scope and pane.
    void goBack() { restoreHistoryEntry(m_history.back(currentHistoryEntry())); }
    void goForward() { restoreHistoryEntry(m_history.forward(currentHistoryEntry())); }
    /// Reveals in the timeline the slice that the Details pane shows.
    void showDetailedInTimeline();
    void focusFilter();
    /// Focuses the timeline's search box, or the current table's search box.
    void focusSearch();
    [[nodiscard]] TimelinePage& timeline() const { return *m_timeline; }
    [[nodiscard]] SqlPage& sql() const { return *m_sql; }
    /// Returns the focused table, or else the current page's main table. Returns null if the page has no table.
    [[nodiscard]] TablePanel* currentTable() const;

Q_SIGNALS:
    /// The details describe the active run until something in that run is selected.
    void detailsChanged(const kernlane::Details& details);
    /// The track belongs to the active run.
    void launchesFromToggled(const std::string& track);

private:
    void addPage(std::string_view name);
    void connectPages();
    void changePage();
    [[nodiscard]] HistoryEntry currentHistoryEntry() const;
    void restoreHistoryEntry(const std::optional<HistoryEntry>& entry);
    void refresh();
    /// Hidden pages would otherwise keep a closed run in memory.
    void emptyHiddenPages();
    void showDetails(const TracePtr& trace, const Details& details);
    void showRowDetails(const TablePanel& panel);
    void followRow(const TablePanel& panel);
    void showSlice(const TracePtr& trace, SliceRef slice);
    void showLaunches(const TracePtr& trace, const SelectedLaunches& launches);
    void addSignpostActions(QMenu* menu, SignpostRef signpost);

    RunSet& m_runs;
    ScopePanel* m_scope;
    QTabWidget* m_tabs;
    TimelinePage* m_timeline;
    SqlPage* m_sql;
    History<HistoryEntry> m_history;
    /// While the current tab changes, this is still the tab that is being left.
    int m_tab = 0;
    bool m_isRestoringHistory = false;
    const Trace* m_detailedTrace = nullptr;
    std::optional<SliceRef> m_detailedSlice;
    /// Null unless Details shows a table's row.
    const TablePanel* m_detailedTable = nullptr;
};

} // namespace kernlane
