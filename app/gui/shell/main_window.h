#pragma once

#include "app/gui/runs/run_set.h"
#include "app/open_request.h"

#include <QMainWindow>

class QStackedWidget;

namespace kernlane {

struct LoadOptions;
class Banner;
class Exporter;
class LossGuard;
class Opener;
class ReloadChip;
class Settings;
class WelcomePage;
class Workbench;
class WorkspaceKeeper;

/// Puts the parts together: the welcome page or the workbench, the docks, the status bar and the ways to open files.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(Settings& settings, const LoadOptions& loading);

    /// A workspace among the paths is opened as one.
    void open(OpenRequest request);
    void openPaths(const QStringList& paths);
    void chooseFiles();
    void chooseFolder();
    /// Asks for the candidate, and first for the baseline if no run is open.
    void chooseComparison();
    /// The runs that changed on disk, or else the active one.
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
    /// The open traces and their workspace, which no export may replace.
    [[nodiscard]] std::vector<std::filesystem::path> filesRead() const;

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void addDocks();
    void connectOpening(const LoadOptions& loading);
    void connectWorkspace();
    void connectExports();
    void askForFiles(const QString& title, const std::function<void(const QStringList&)>& onChosen);
    void refresh();

    Settings& m_settings;
    RunSet* m_runs;
    Banner* m_banner;
    QStackedWidget* m_pages;
    WelcomePage* m_welcome;
    Workbench* m_workbench;
    Exporter* m_exporter;
    Opener* m_opener = nullptr;
    WorkspaceKeeper* m_workspace;
    LossGuard* m_lossGuard;
    ReloadChip* m_reloadChip;
    /// Runs, details and notices.
    std::array<QDockWidget*, 3> m_docks{};
    QStringList m_loadErrors;
};

} // namespace kernlane
