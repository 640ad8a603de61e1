#pragma once

#include "model/analysis/launch_list.h"
#include "views/table/table_panel.h"

namespace kernlane {

/// A table of launches.
class LaunchPanel : public TablePanel {
    Q_OBJECT

public:
    LaunchPanel(const QString& name, const QString& title, QWidget* parent = nullptr);

    /// Other launches are on their way, so `enter` waits for them.
    void expectLaunches() { m_isExpecting = true; }
    /// Null for none.
    void setLaunches(LaunchListPtr list, const QString& textIfEmpty);
    /// Moves the keyboard to the first launch.
    void enter();

Q_SIGNALS:
    void launchSelected(const kernlane::TracePtr& trace, const kernlane::SelectedLaunch& launch);
    /// The selected launch was double-clicked, or Enter was pressed on it.
    void launchActivated();

private:
    LaunchListPtr m_next;
    LaunchListPtr m_shown;
    bool m_isExpecting = false;
    bool m_entersWhenShown = false;
};

} // namespace kernlane
