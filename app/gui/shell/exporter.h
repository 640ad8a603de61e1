#pragma once

#include "model/export/export_job.h"
#include "views/common/background_job.h"
#include "views/table/table_panel.h"

#include <filesystem>
#include <list>
#include <span>

namespace kernlane {

class Run;
class RunSet;
class WorkspaceKeeper;

/// Asks for a file name, and writes a table, a run or a picture to that file in the background.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(const RunSet& runs, const WorkspaceKeeper& workspace, QWidget& window);

    void exportTable(const std::vector<ExportChoice>& choices, const QString& name);
    /// Writes the run's scope. The file's suffix chooses SQLite or Chrome JSON.
    void exportActiveRun();
    /// Writes the HTML page about `run`, which is compared with `baseline` unless that is null.
    void share(const Run& run, const Run* baseline, const Params& peaks);
    /// `view` is a chart or a timeline. The file's suffix chooses PNG or SVG.
    void exportPicture(QWidget& view);
    /// Stops every running export. A stopped export leaves no file.
    void cancel();
    [[nodiscard]] bool isBusy() const { return !m_jobs.empty(); }

Q_SIGNALS:
    void progressed(const QString& message);
    void busyChanged(bool isBusy);
    void failed(const QString& message);
    /// The last export that was running has been written.
    void allWritten();
    void cancelled();

private:
    using Writer = std::function<void(
        const std::filesystem::path& path, std::span<const std::filesystem::path> inputs, const ExportJob& job)>;

    /// `content` describes what will be written, such as "12 rows". The dialog offers each of `filters`, and
    /// `onChosen` gets the index of the filter that the user selected.
    void askForFile(const QString& content, const QString& fileName, const QStringList& filters,
        const std::function<void(const QString& path, qsizetype filter)>& onChosen);
    void write(const QString& content, const QString& path, const Writer& writer);

    const RunSet& m_runs;
    const WorkspaceKeeper& m_workspace;
    QWidget& m_window;
    QString m_lastFolder;
    /// Each export has its own job, because a second export must not stop the first.
    std::list<BackgroundJob> m_jobs;
};

} // namespace kernlane
