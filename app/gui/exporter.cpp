#include "app/gui/exporter.h"

#include "model/output_file.h"
#include "model/table/writers.h"
#include "model/text.h"
#include "views/look.h"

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
    const QString title = tr("Export %1").arg(toQString(counted(table.rowCount, "row", "rows")));
    auto* dialog = new QFileDialog(m_window, title, m_lastFolder, tr("CSV files (*.csv)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("csv");
    dialog->selectFile(name + ".csv");
    connect(dialog, &QFileDialog::fileSelected, this, [this, table](const QString& path) { write(table, path); });
    dialog->open();
}

void Exporter::write(const Table& table, const QString& path)
{
    m_lastFolder = QFileInfo(path).absolutePath();
    Q_EMIT progressed(tr("Writing %1…").arg(path));
    const auto job = m_jobs.emplace(m_jobs.end());
    job->start(
        [table, path, inputs = m_runs.filesRead()](const std::stop_token& stop) {
            writeWholeFile(path.toStdString(), inputs, [&](std::ostream& out) { writeCsv(out, table, stop); });
            return table.rowCount;
        },
        [this, job, path](std::size_t rows) {
            m_jobs.erase(job);
            Q_EMIT progressed(tr("Wrote %1 to %2").arg(toQString(counted(rows, "row", "rows")), path));
        },
        [this, job](const QString& message) {
            m_jobs.erase(job);
            Q_EMIT progressed({});
            Q_EMIT failed(message);
        });
}

} // namespace kernlane
