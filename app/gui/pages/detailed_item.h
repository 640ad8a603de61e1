#pragma once

#include "app/gui/runs/run_set.h"
#include "model/reports/launches/details.h"

namespace kernlane {

class TablePanel;

/// What the Details pane describes: the item that was selected last, or else the active run.
class DetailedItem : public QObject {
    Q_OBJECT

public:
    DetailedItem(const RunSet& runs, QObject* parent);

    /// Goes back to the active run if the item belongs to another run.
    void followActiveRun();
    /// Describes the table's first selected row, without the cells that can be read there. The pane opens only if
    /// `isChosen`, because a table also selects a row by itself.
    void showRow(const TablePanel& panel, bool isChosen = false);
    void showSlice(const TracePtr& trace, SliceRef slice);
    /// The signpost belongs to the active run.
    void showSignpost(SignpostRef signpost);
    /// The launches are those that are selected in `panel`.
    void showLaunches(const TracePtr& trace, const SelectedLaunches& launches, const TablePanel& panel);
    /// Shows again what the panel's row does not show, now that its columns or its visibility have changed.
    void refill(const TablePanel& panel);

    [[nodiscard]] Run* run() const { return m_runs.find(m_trace); }
    [[nodiscard]] std::optional<SliceRef> slice() const { return m_slice; }
    /// The table in which the item was selected, or null.
    [[nodiscard]] const TablePanel* table() const { return m_table; }

Q_SIGNALS:
    void changed(const kernlane::Details& details);
    /// The user selected the item.
    void chosen(bool isRow);
    /// The user left the page on which the item was selected.
    void left();

private:
    void showActiveRun();
    void show(const Trace* trace, const Details& details);
    [[nodiscard]] const Steps& stepsOf(const Trace& trace) const;

    const RunSet& m_runs;
    const Trace* m_trace = nullptr;
    std::optional<SliceRef> m_slice;
    const TablePanel* m_table = nullptr;
    /// All fields of the launch, if the item is one that was selected in `m_table`.
    std::optional<Details> m_launch;
    std::optional<std::set<std::string>> m_titlesOnShow;
};

} // namespace kernlane
