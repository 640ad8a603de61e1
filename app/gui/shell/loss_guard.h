#pragma once

#include <QObject>

namespace kernlane {

class MainWindow;
class Run;

/// Asks before closing a run or quitting would lose the user's signposts, saved queries or a running export.
class LossGuard : public QObject {
    Q_OBJECT

public:
    explicit LossGuard(MainWindow& window);

    void closeRun(Run* run);
    /// False if something would be lost. The user is then asked, and the window is closed again if the answer allows.
    bool letsQuit();

private:
    void askAboutExports();
    void askAboutWork();

    MainWindow& m_window;
    /// The user's answers, for the attempt to quit that is under way.
    bool m_discardsWork = false;
    bool m_quitsAfterExports = false;
};

} // namespace kernlane
