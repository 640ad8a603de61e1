#include "app/gui/exporter.h"

#include "model/output_file.h"
#include "model/sql/database_export.h"
#include "model/table/writers.h"
#include "model/text.h"
#include "views/look.h"
#include "views/picture.h"

#include <QFileDialog>

namespace kernlane {

Exporter::Exporter(const RunSet& runs, QWidget* window)
    : QObject(window)
    , m_runs(runs)
    , m_window(window)
{
}

void Exporter::exportTable(const Table& table, const QString& name)
{
    ask(toQString(counted(table.rowCount, "row", "rows")), name + ".csv", tr("CSV files (*.csv)"),
        [table](const auto& path, auto inputs, const auto& stop) {
            writeWholeFile(path, inputs, [&](std::ostream& out) { writeCsv(out, table, stop); });
        });
}

void Exporter::exportActiveRun()
{
    const SelectionPtr selection = m_runs.active()->selection();
    if (!selection) {
        Q_EMIT failed(tr("There is no scope to export yet. %1").arg(m_runs.active()->scopeError()).trimmed());
        return;
    }
    ask(toQString(counted(selection->launches.size(), "launch", "launches")), "run.sqlite",
        tr("SQLite databases (*.sqlite)"), [selection](const auto& path, auto inputs, const auto& stop) {
            exportDatabase(selection, path, inputs, stop);
        });
}

void Exporter::exportPicture(QWidget& view)
{
    ask(tr("a picture"), "picture.png", tr("PNG or SVG pictures (*.png *.svg)"),
        [png = pictureOf(view, PictureFormat::Png), svg = pictureOf(view, PictureFormat::Svg)](
            const std::filesystem::path& path, auto inputs, const auto&) {
            const QString suffix = toQString(path.extension().string()).toLower();
            if (suffix != ".png" && suffix != ".svg") {
                throw std::runtime_error(path.string() + ": a picture's name must end in .png or .svg.");
            }
            const QByteArray& bytes = suffix == ".svg" ? svg : png;
            writeWholeFile(path, inputs, [&](std::ostream& out) { out.write(bytes.constData(), bytes.size()); });
        });
}

void Exporter::ask(const QString& content, const QString& fileName, const QString& kind, const Writer& writer)
{
    auto* dialog = new QFileDialog(m_window, tr("Export %1").arg(content), m_lastFolder, kind);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(fileName).suffix());
    dialog->selectFile(fileName);
    connect(dialog, &QFileDialog::fileSelected, this,
        [this, content, writer](const QString& path) { write(content, path, writer); });
    dialog->open();
}

void Exporter::write(const QString& content, const QString& path, const Writer& writer)
{
    m_lastFolder = QFileInfo(path).absolutePath();
    Q_EMIT progressed(tr("Writing %1…").arg(path));
    const auto job = m_jobs.emplace(m_jobs.end());
    job->start(
        [writer, path, inputs = m_runs.filesRead()](const std::stop_token& stop) {
            writer(path.toStdString(), inputs, stop);
            return path;
        },
        [this, job, content](const QString& written) {
            m_jobs.erase(job);
            Q_EMIT progressed(tr("Wrote %1 to %2").arg(content, written));
        },
        [this, job](const QString& message) {
            m_jobs.erase(job);
            Q_EMIT progressed({});
            Q_EMIT failed(message);
        });
}

} // namespace kernlane
