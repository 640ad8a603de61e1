#pragma once

#include "model/reports/kernels/grouping.h"
#include "model/reports/launches/launch_list.h"
#include "views/table/table_panel.h"

namespace kernlane {

/// A table of launches.
class LaunchPanel : public TablePanel {
    Q_OBJECT

public:
    LaunchPanel(const QString& name, const QString& title);

    /// Lists the launches of some rows of another table. `launchesOf` is called in the background.
    void showLaunchesOf(const SelectionPtr& selection, const RowIndices& rows,
        const std::function<const SelectedLaunches&(std::uint32_t row)>& launchesOf, const QString& textIfEmpty);
    /// The origin of the listed launches, if they form whole groups. `alsoWhere` is an extra SQL condition.
    [[nodiscard]] TableOrigin originByGroup(GroupBy by, const std::string& alsoWhere = {}) const;
    /// The launches that were gathered last, or null if gathering them failed.
    [[nodiscard]] const LaunchListPtr& launches() const { return m_gathered; }
    /// Filters the table to these durations, both ends included, until the list of launches changes.
    void keepDurations(TimeRange durations);
    /// Moves the keyboard focus to the first launch.
    void enter();

Q_SIGNALS:
    void gathered();
    void aboutToEnter();
    /// The first selected launch, and the second if there are just two.
    void launchesSelected(const kernlane::TracePtr& trace, const kernlane::SelectedLaunches& launches);
    /// The selected launch was double-clicked, or Enter was pressed on it.
    void launchActivated();

private:
    void adopt(LaunchListPtr list, const QString& textIfEmpty);
    void emitSelected(const RowIndices& rows);

    SelectionPtr m_selection;
    LaunchListPtr m_gathered;
    LaunchListPtr m_shown;
    bool m_isGathering = false;
    bool m_entersWhenShown = false;
    bool m_keepsSomeDurations = false;
    BackgroundJob m_gatherJob{this};
};

} // namespace kernlane
