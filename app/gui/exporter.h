#pragma once

#include "app/gui/run_set.h"
#include "model/table/table.h"

#include <list>

class QWidget;

namespace kernlane {

/// Asks where a table or a run should go, and writes it there in the background.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(const RunSet& runs, QWidget* window);

    /// As CSV.
    void exportTable(const Table& table, const QString& name);
    /// Its scope, as a SQLite file.
    void exportActiveRun();
    /// A chart or a timeline, as PNG or SVG by the file's name.
    void exportPicture(QWidget& view);

Q_SIGNALS:
    void progressed(const QString& message);
    void failed(const QString& message);

private:
    using Writer = std::function<void(
        const std::filesystem::path& path, std::span<const std::filesystem::path> inputs, const std::stop_token& stop)>;

    /// `content` says how much there is, such as "12 rows".
    void ask(const QString& content, const QString& fileName, const QString& kind, const Writer& writer);
    void write(const QString& content, const QString& path, const Writer& writer);

    const RunSet& m_runs;
    QWidget* m_window;
    QString m_lastFolder;
    /// One each, as a second export must not stop the first.
    std::list<BackgroundJob> m_jobs;
};

} // namespace kernlane
