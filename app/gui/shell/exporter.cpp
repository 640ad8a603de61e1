#include "app/gui/shell/exporter.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/shell/main_window.h"
#include "model/base/text.h"
#include "model/export/scope_export.h"
#include "model/files/output_file.h"
#include "model/table/writers.h"
#include "parsers/loading/output_guard.h"
#include "views/look.h"
#include "views/picture.h"

namespace kernlane {

Exporter::Exporter(MainWindow& window)
    : QObject(&window)
    , m_window(window)
{
}

void Exporter::exportTable(const std::vector<ExportChoice>& choices, const QString& name)
{
    std::vector<Choice> offered;
    for (const ExportChoice& choice : choices) {
        const auto writerFor = [table = choice.table](const QString&) -> Writer {
            return [table](const auto& path, auto inputs, const auto& stop) {
                refuseToReplaceTrace(path, inputs);
                writeWholeFile(path, inputs, [&](std::ostream& out) { writeCsv(out, table, stop); }, stop);
            };
        };
        offered.push_back({choice.content, tr("CSV of %1 (*.csv)").arg(choice.content), writerFor});
    }
    ask(name + ".csv", offered);
}

void Exporter::exportActiveRun()
{
    const SelectionPtr selection = m_window.runs().active()->selection();
    if (!selection) {
        Q_EMIT failed(tr("There is no scope to export yet. %1").arg(m_window.runs().active()->scopeError()).trimmed());
        return;
    }
    const auto writerFor = [selection](const QString&) -> Writer {
        return [selection](const auto& path, auto inputs, const auto& stop) {
            refuseToReplaceTrace(path, inputs, Output::Export);
            exportScope(selection, path, inputs, stop);
        };
    };
    ask("run.sqlite",
        {{toQString(counted(selection->launches.size(), "launch", "launches")),
            tr("SQLite or Chrome JSON (*.sqlite *.json.gz *.json)"), writerFor}});
}

void Exporter::exportPicture(QWidget& view)
{
    const auto writerFor = [&view](const QString& name) -> Writer {
        const QString suffix = QFileInfo(name).suffix().toLower();
        return [suffix, bytes = pictureOf(view, suffix == "svg" ? PictureFormat::Svg : PictureFormat::Png)](
                   const std::filesystem::path& path, auto inputs, const auto& stop) {
            if (suffix != "png" && suffix != "svg") {
                throw std::runtime_error(path.string() + ": a picture's name must end in .png or .svg.");
            }
            refuseToReplaceTrace(path, inputs);
            writeWholeFile(path, inputs, [&](std::ostream& out) { out.write(bytes.constData(), bytes.size()); }, stop);
        };
    };
    ask("picture.png", {{tr("a picture"), tr("PNG or SVG pictures (*.png *.svg)"), writerFor}});
}

void Exporter::cancel()
{
    m_jobs.clear();
    Q_EMIT busyChanged(false);
    Q_EMIT progressed(tr("The export was cancelled."));
    Q_EMIT cancelled();
}

void Exporter::ask(const QString& fileName, const std::vector<Choice>& choices)
{
    QFileDialog* dialog
        = makeFileDialog(&m_window, tr("Export %1").arg(choices.front().content), QFileDialog::AnyFile, m_lastFolder);
    QStringList kinds;
    std::ranges::transform(choices, std::back_inserter(kinds), &Choice::kind);
    dialog->setNameFilters(kinds);
    dialog->setDefaultSuffix(QFileInfo(fileName).suffix());
    dialog->selectFile(fileName);
    connect(dialog, &QFileDialog::fileSelected, this, [this, dialog, choices, kinds](const QString& path) {
        const Choice& choice = choices[std::max<qsizetype>(0, kinds.indexOf(dialog->selectedNameFilter()))];
        write(choice.content, path, choice.writerFor(path));
    });
    dialog->open();
}

void Exporter::write(const QString& content, const QString& path, const Writer& writer)
{
    m_lastFolder = QFileInfo(path).absolutePath();
    Q_EMIT progressed(tr("Writing %1…").arg(displayText(path.toStdString())));
    const auto job = m_jobs.emplace(m_jobs.end());
    Q_EMIT busyChanged(true);
    job->start(
        [writer, path, inputs = m_window.filesRead()](const std::stop_token& stop) {
            writer(path.toStdString(), inputs, stop);
            return displayText(path.toStdString());
        },
        [this, job, content](const QString& written) {
            m_jobs.erase(job);
            Q_EMIT busyChanged(!m_jobs.empty());
            Q_EMIT progressed(tr("Wrote %1 to %2").arg(content, written));
            if (m_jobs.empty()) {
                Q_EMIT allWritten();
            }
        },
        [this, job](const QString& message) {
            m_jobs.erase(job);
            Q_EMIT busyChanged(!m_jobs.empty());
            Q_EMIT progressed({});
            Q_EMIT failed(message);
        });
}

} // namespace kernlane
