#pragma once

#include "app/gui/common/dialogs.h"

#include <QWidget>

class QListWidget;

namespace kernlane {

/// The page that the window shows while no run is open.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    explicit WelcomePage(const std::vector<ButtonSpec>& buttons);

    void setRecentFiles(const QStringList& paths);

Q_SIGNALS:
    void recentFileChosen(const QString& path);

private:
    QWidget* m_recentBox;
    QListWidget* m_recent;
};

} // namespace kernlane
