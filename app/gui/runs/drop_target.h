#pragma once

#include "app/gui/runs/run_set.h"

#include <QWidget>

namespace kernlane {

/// Accepts files that are dropped anywhere on a window, and covers the window with a hint during the drag. If a run is
/// open, a drop on the right half compares the file with the active run.
class DropTarget : public QWidget {
    Q_OBJECT

public:
    DropTarget(const RunSet& runs, QWidget* window);

Q_SIGNALS:
    void droppedToOpen(const std::vector<std::filesystem::path>& paths);
    void droppedToCompare(const std::vector<std::filesystem::path>& paths);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    const RunSet& m_runs;
    bool m_offersCompare = false;
    bool m_isOverCompare = false;
};

} // namespace kernlane
