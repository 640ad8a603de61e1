#pragma once

#include "views/table/table_panel.h"

#include <filesystem>
#include <list>
#include <span>

namespace kernlane {

class MainWindow;

/// Asks where a table or a run should go, and writes it there in the background.
class Exporter : public QObject {
    Q_OBJECT

public:
    explicit Exporter(MainWindow& window);

    /// As CSV.
    void exportTable(const std::vector<ExportChoice>& choices, const QString& name);
    /// Its scope, as SQLite or Chrome JSON by the file's name.
    void exportActiveRun();
    /// A chart or a timeline, as PNG or SVG by the file's name.
    void exportPicture(QWidget& view);
    /// Stops all that are being written, which leaves no file.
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
        const std::filesystem::path& path, std::span<const std::filesystem::path> inputs, const std::stop_token& stop)>;

    struct Choice {
        /// How much there is, such as "12 rows".
        QString content;
        /// As the dialog lists it: "CSV of 12 rows (*.csv)".
        QString kind;
        /// Called on the GUI thread, once the file is known.
        std::function<Writer(const QString& path)> writerFor;
    };

    void ask(const QString& fileName, const std::vector<Choice>& choices);
    void write(const QString& content, const QString& path, const Writer& writer);

    MainWindow& m_window;
    QString m_lastFolder;
    /// One each, as a second export must not stop the first.
    std::list<BackgroundJob> m_jobs;
};

} // namespace kernlane
