#pragma once

#include "app/gui/runs/run_set.h"

#include <QWidget>

class QMenu;
class QToolButton;

namespace kernlane {

/// Names the active run, or A and B, on buttons that offer the other open runs. The widget's actions follow the runs in
/// the buttons' menus, and apply to the button's run.
class RunPicker : public QWidget {
    Q_OBJECT

public:
    explicit RunPicker(RunSet& runs);

    void setComparing(bool isComparing);

Q_SIGNALS:
    /// The user wants to compare the active run with a trace that is not open yet.
    void comparisonRequested();
    /// The user made two open runs A and B.
    void pairChosen();

private:
    [[nodiscard]] bool showsPair() const { return m_isComparing && m_runs.hasPair(); }
    void listRuns(QMenu& menu, bool isSecond);
    void offerPartners();
    void showRun(QToolButton& button, const Run* run) const;
    void refresh();

    RunSet& m_runs;
    QToolButton* m_first;
    QToolButton* m_swap;
    QToolButton* m_second;
    QToolButton* m_compare;
    bool m_isComparing = false;
};

} // namespace kernlane
