#pragma once

#include "app/gui/workspace/workspace_file.h"

namespace kernlane {

class MainWindow;

/// Saves the window's state as a workspace, and brings it back.
class WorkspaceKeeper : public QObject {
    Q_OBJECT

public:
    explicit WorkspaceKeeper(MainWindow& window);

    /// It adds to what is open. `view` replaces the saved one.
    void open(const std::filesystem::path& path, std::optional<View> view);
    /// To the file that was opened or saved last, or else as `saveAs` does. It asks first if that file has changed.
    void save(const std::function<void()>& onSaved = {});
    void saveAs(const std::function<void()>& onSaved = {});
    /// Asks where the first missing source is, and looks for the others beside it.
    void locate();
    /// Of the workspace that was opened or saved last; empty if there is none.
    [[nodiscard]] const QString& path() const { return m_path; }
    /// Whether there are signposts or saved queries of the user's that no workspace holds.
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
    void tellOfMissing();

    MainWindow& m_window;
    QString m_path;
    /// What that file held when it was opened or saved.
    QByteArray m_contentOnDisk;
    /// The runs that did not open. They are saved again as they were, so that nothing is lost.
    std::vector<SavedRun> m_unopened;
    View m_view = View::Overview;
    std::set<QString> m_savedWork;
};

} // namespace kernlane
