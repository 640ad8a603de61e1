#pragma once

#include "model/reports/launches/launch_list.h"
#include "views/table/table_panel.h"

namespace kernlane {

/// A table of launches.
class LaunchPanel : public TablePanel {
    Q_OBJECT

public:
    LaunchPanel(const QString& name, const QString& title, QWidget* parent = nullptr);

    /// `gather` runs in the background, and must own all that it reads.
    void showLaunches(std::function<LaunchListPtr()> gather, const QString& textIfEmpty);
    [[nodiscard]] bool isGathering() const { return m_isGathering; }
    /// Those gathered last; null if that failed.
    [[nodiscard]] const LaunchListPtr& launches() const { return m_gathered; }
    /// Filters the table to these durations, both ends included, until other launches come.
    void keepDurations(TimeRange durations);
    /// Moves the keyboard to the first launch.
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
    void tellSelected(const RowIndices& rows);

    LaunchListPtr m_gathered;
    LaunchListPtr m_shown;
    bool m_isGathering = false;
    bool m_entersWhenShown = false;
    bool m_keepsSomeDurations = false;
    BackgroundJob m_gatherJob;
};

} // namespace kernlane
