#pragma once

#include <QDockWidget>

namespace kernlane {

class Workbench;

/// The dock of the Details pane. It opens when something is selected, and closes again when the user leaves that page.
class DetailsDock : public QDockWidget {
    Q_OBJECT

public:
    explicit DetailsDock(Workbench& workbench);

    /// Hides the dock until the next selection.
    void reset();

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    bool m_openedItself = false;
    /// A row is selected all the time to see its launches, so rows do not reopen a dock that the user has closed.
    bool m_opensForRows = true;
};

} // namespace kernlane
