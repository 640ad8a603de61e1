#pragma once

#include <QWidget>

class QListWidget;

namespace kernlane {

/// What the window shows while no run is open.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    explicit WelcomePage(QWidget* parent = nullptr);

    void setRecentFiles(const QStringList& paths);

Q_SIGNALS:
    void openRequested();
    void compareRequested();
    void demoRequested();
    void recentFileChosen(const QString& path);

private:
    QWidget* m_recentBox;
    QListWidget* m_recent;
};

} // namespace kernlane
