#pragma once

#include "app/gui/runs/run_set.h"
#include "views/common/history.h"

#include <QPointer>
#include <QWidget>

class QBoxLayout;
class QMenu;
class QStackedWidget;

namespace kernlane {

class DetailedItem;
class PageList;
class RunPicker;
class ScopePanel;
class Settings;
class SqlPage;
class TablePanel;
class TimelinePage;
class WhyNotPage;

/// One step of the Back and Forward history. Each page keeps its own sort order and scroll position.
struct HistoryEntry {
    int page = 0;
    QPointer<QWidget> focus;
    QPointer<Run> active;
    std::vector<std::pair<QPointer<Run>, Scope>> scopes;
};

/// The side list of pages, the bar with the runs and the scope, and the pages. The workbench gives the current runs to
/// the visible page, and follows links between pages.
class Workbench : public QWidget {
    Q_OBJECT

public:
    Workbench(RunSet& runs, Settings& settings);

    /// `name` is one of `pageNames`. A page that does not apply to the active run says why.
    void showPage(std::string_view name);
    [[nodiscard]] std::string_view currentPage() const;
    [[nodiscard]] bool isOnOtherPage(const QWidget* widget) const;
    [[nodiscard]] QStringList pageTitles() const;
    /// Returns to the previous page, run, scope and pane.
    void goBack() { restoreHistoryEntry(m_history.back(currentHistoryEntry())); }
    void goForward() { restoreHistoryEntry(m_history.forward(currentHistoryEntry())); }
    /// Reveals in the timeline the slice that the Details pane shows.
    void showDetailedInTimeline();
    void focusFilter();
    /// Focuses the timeline's search box, or the current table's search box.
    void focusSearch();
    /// Adds a button to the end of the bar.
    void addToBar(QWidget* button);
    [[nodiscard]] RunPicker& runPicker() const { return *m_picker; }
    [[nodiscard]] DetailedItem& detailedItem() const { return *m_detailed; }
    [[nodiscard]] TimelinePage& timeline() const { return *m_timeline; }
    [[nodiscard]] SqlPage& sql() const { return *m_sql; }
    /// Returns the focused table, or else the current page's main table. Returns null if the page has no table.
    [[nodiscard]] TablePanel* currentTable() const;

Q_SIGNALS:
    /// Asks for a trace to compare the active run with.
    void comparisonRequested();
    /// The track belongs to the active run.
    void launchesFromToggled(const std::string& track);

private:
    void addPage(std::string_view name);
    void layOut();
    void connectPages();
    /// Shows the page of a report, with the grouping that its flags choose.
    void showSubcommand(const std::vector<std::string>& words, const std::vector<std::string>& rowKey);
    void connectTables();
    void changePage(int page);
    [[nodiscard]] HistoryEntry currentHistoryEntry() const;
    void restoreHistoryEntry(const std::optional<HistoryEntry>& entry);
    void refresh();
    /// Hidden pages would otherwise keep a closed run in memory.
    void emptyHiddenPages();
    [[nodiscard]] bool isOnShow(const TablePanel& panel) const;
    void followRow(const TablePanel& panel);
    void showLaunches(const TracePtr& trace, const SelectedLaunches& launches, const TablePanel& panel);
    void addSignpostActions(QMenu* menu, SignpostRef signpost);

    RunSet& m_runs;
    DetailedItem* m_detailed;
    PageList* m_list;
    QBoxLayout* m_bar;
    RunPicker* m_picker;
    ScopePanel* m_scope;
    /// The pages in the order of `pageNames`, followed by `m_whyNot`.
    QStackedWidget* m_pages;
    WhyNotPage* m_whyNot;
    TimelinePage* m_timeline;
    SqlPage* m_sql;
    History<HistoryEntry> m_history;
    int m_page = 0;
    bool m_isRestoringHistory = false;
    /// The run that was active at the last refresh.
    QPointer<const Run> m_shownRun;
};

} // namespace kernlane
