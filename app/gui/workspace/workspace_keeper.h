#pragma once

#include "app/gui/workspace/workspace_file.h"

class QMainWindow;

namespace kernlane {

class Opener;
class Workbench;

/// Saves the window's state as a workspace, and restores it.
class WorkspaceKeeper : public QObject {
    Q_OBJECT

public:
    WorkspaceKeeper(RunSet& runs, Opener& opener, Workbench& workbench, QMainWindow& window);

    /// Adds the workspace's runs to the open runs. `page`, unless it is empty, overrides the saved page.
    void open(const std::filesystem::path& path, const std::string& page);
    /// Saves to the current workspace file. Asks first if there is no such file, or if the file changed on disk.
    void save(const std::function<void()>& onSaved = {});
    void saveAs(const std::function<void()>& onSaved = {});
    /// Asks where the first missing source is, and looks for the other missing sources near that one.
    void locate();
    /// The open traces and their workspace file, which no export may overwrite.
    [[nodiscard]] std::vector<std::filesystem::path> filesInUse() const;
    /// Whether the user has signposts or saved queries that are in no workspace file.
    [[nodiscard]] bool hasUnsavedWork() const;
    [[nodiscard]] bool hasUnsavedSignposts(const Run& run) const;

Q_SIGNALS:
    void opened(const QString& path);
    void saved(const QString& path);
    void failed(const QString& message);
    void sourceMissing(const QString& message);

private:
    [[nodiscard]] Workspace current() const;
    void write(const QString& path, const std::function<void()>& onSaved);
    void openRuns(const std::vector<SavedRun>& runs, const std::function<void()>& onOpened);
    void apply(const SavedRun& saved, Run* run);
    void relocate(const std::filesystem::path& from, const std::filesystem::path& to);
    void reportMissingSource();

    RunSet& m_runs;
    Opener& m_opener;
    Workbench& m_workbench;
    QMainWindow& m_window;
    QString m_path;
    /// The content of the workspace file when it was last opened or saved.
    QByteArray m_contentOnDisk;
    /// The runs that did not open. They are saved again as they were, so that nothing is lost.
    std::vector<SavedRun> m_unopened;
    std::string m_page;
    std::set<QString> m_savedWork;
};

} // namespace kernlane
