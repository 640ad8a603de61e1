#pragma once

#include "app/gui/runs/run_set.h"

#include <QPointer>
#include <QToolButton>

namespace kernlane {

/// A button that appears when an open run's file has been written again.
class ReloadButton : public QToolButton {
    Q_OBJECT

public:
    explicit ReloadButton(const RunSet& runs);

    [[nodiscard]] std::vector<Run*> runsChangedOnDisk() const { return stillOpen(m_changed); }

private:
    void poll();
    void refresh();

    const RunSet& m_runs;
    std::vector<QPointer<Run>> m_changed;
    bool m_isPolling = false;
    BackgroundJob m_job{this, BackgroundJob::Kind::Other};
};

} // namespace kernlane
