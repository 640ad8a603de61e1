#pragma once

#include <QObject>

namespace kernlane {

class Exporter;
class Run;
class RunSet;
class WorkspaceKeeper;

/// Asks before closing a run or quitting would lose the user's signposts, saved queries or a running export.
class LossGuard : public QObject {
    Q_OBJECT

public:
    LossGuard(RunSet& runs, WorkspaceKeeper& workspace, Exporter& exporter, QWidget& window);

    void closeRun(Run* run);
    /// Returns false and asks the user if quitting would lose work. An answer that allows quitting closes the window.
    bool confirmQuit();

private:
    void askAboutExports();
    void askAboutWork();

    RunSet& m_runs;
    WorkspaceKeeper& m_workspace;
    Exporter& m_exporter;
    QWidget& m_window;
    /// The user's answers to the questions of the current attempt to quit.
    bool m_discardsWork = false;
    bool m_quitsAfterExports = false;
};

} // namespace kernlane
