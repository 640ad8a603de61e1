#pragma once

#include "app/gui/runs/run_set.h"

#include <QPointer>
#include <QToolButton>

namespace kernlane {

/// A button that appears when an open run's file has been written again.
class ReloadChip : public QToolButton {
    Q_OBJECT

public:
    explicit ReloadChip(const RunSet& runs, QWidget* parent = nullptr);

    /// Those that it stands for.
    [[nodiscard]] std::vector<Run*> changedRuns() const;

private:
    void look();
    void refresh();

    const RunSet& m_runs;
    std::vector<QPointer<Run>> m_changed;
    bool m_isLooking = false;
    BackgroundJob m_job;
};

} // namespace kernlane
