#pragma once

#include "app/gui/runs/run_set.h"
#include "app/open_request.h"

#include <QMainWindow>

class QDockWidget;
class QStackedWidget;

namespace kernlane {

struct LoadOptions;
class Banner;
class Exporter;
class LoadQueue;
class LossGuard;
class Opener;
class ReloadButton;
class Settings;
class StatusBar;
class WelcomePage;
class Workbench;
class WorkspaceKeeper;

/// Assembles the welcome page or the workbench, the docks, the status bar and the ways to open files.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(Settings& settings, const LoadOptions& loading);

    /// A path may also name a workspace file.
    void open(OpenRequest request);
    void openPaths(const QStringList& paths);
    void chooseFiles();
    void chooseFolder();
    /// Asks for the candidate, and first for the baseline if no run is open.
    void chooseComparison();
    /// Reloads the runs that changed on disk, or the active run if none changed.
    void reload();
    void resetLayout();

    [[nodiscard]] RunSet& runs() const { return *m_runs; }
    [[nodiscard]] Workbench& workbench() const { return *m_workbench; }
    [[nodiscard]] Exporter& exporter() const { return *m_exporter; }
    [[nodiscard]] Opener& opener() const { return *m_opener; }
    [[nodiscard]] WorkspaceKeeper& workspace() const { return *m_workspace; }
    [[nodiscard]] LossGuard& lossGuard() const { return *m_lossGuard; }
    [[nodiscard]] Settings& settings() const { return m_settings; }
    [[nodiscard]] const std::array<QDockWidget*, 3>& docks() const { return m_docks; }
    [[nodiscard]] const QStringList& loadErrors() const { return m_loadErrors; }

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void addDocks();
    void connectOpening();
    void connectWorkspace();
    void connectExports();
    void askForFiles(const QString& title, const std::function<void(const QStringList&)>& onChosen);
    void refresh();

    Settings& m_settings;
    RunSet* m_runs;
    StatusBar* m_status;
    Banner* m_banner;
    QStackedWidget* m_pages;
    WelcomePage* m_welcome;
    Workbench* m_workbench;
    LoadQueue* m_loadQueue;
    Opener* m_opener;
    WorkspaceKeeper* m_workspace;
    Exporter* m_exporter;
    LossGuard* m_lossGuard;
    ReloadButton* m_reloadButton;
    /// The docks for runs, details and notices, in that order.
    std::array<QDockWidget*, 3> m_docks{};
    QStringList m_loadErrors;
};

} // namespace kernlane
