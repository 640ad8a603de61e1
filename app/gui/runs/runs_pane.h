#pragma once

#include "app/gui/runs/run_set.h"

#include <QTreeWidget>

namespace kernlane {

/// Lists the open runs with their files. The widget's actions form its context menu, and apply to the active run.
class RunsPane : public QTreeWidget {
    Q_OBJECT

public:
    explicit RunsPane(RunSet& runs);

    [[nodiscard]] QSize sizeHint() const override;

private:
    void refresh();
    [[nodiscard]] Run* runOf(const QTreeWidgetItem* item) const;

    RunSet& m_runs;
    std::vector<Run*> m_listed;
};

} // namespace kernlane
