#include "app/gui/shell/exporter.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/workspace/workspace_keeper.h"
#include "model/base/text.h"
#include "model/export/scope_export.h"
#include "model/files/output_file.h"
#include "model/share/html_report.h"
#include "model/table/writers.h"
#include "parsers/loading/output_guard.h"
#include "views/charts/picture.h"
#include "views/common/qt_text.h"

#include <QFileInfo>
#include <QTimer>

#include <atomic>
#include <ranges>

namespace kernlane {
namespace {

/// Reports progress as the table's first column is read.
Table countingRows(Table table, const ExportJob& job)
{
    constexpr std::size_t rowsBetweenReports = 1024;
    job.expectRows(table.rowCount);
    for (Column& column : table.columns | std::views::take(1)) {
        column.cell = [&job, cell = column.cell](std::size_t row) {
            (row + 1) % rowsBetweenReports == 0 ? job.countRows(rowsBetweenReports) : void();
            return cell(row);
        };
    }
    return table;
}

} // namespace

Exporter::Exporter(const RunSet& runs, const WorkspaceKeeper& workspace, QWidget& window)
    : QObject(&window)
    , m_runs(runs)
    , m_workspace(workspace)
    , m_window(window)
{
}

void Exporter::exportTable(const std::vector<ExportChoice>& choices, const QString& name)
{
    QStringList filters;
    for (const ExportChoice& choice : choices) {
        filters << tr("CSV of %1 (*.csv)").arg(choice.content);
    }
    askForFile(choices.front().content, name + ".csv", filters, [this, choices](const QString& file, qsizetype filter) {
        const ExportChoice& choice = choices[filter];
        write(choice.content, file, [table = choice.table](const auto& path, auto inputs, const ExportJob& job) {
            refuseToReplaceTrace(path, inputs);
            writeWholeFile(
                path, inputs, [&](std::ostream& out) { writeCsv(out, countingRows(table, job), job.stop()); },
                job.stop());
        });
    });
}

void Exporter::exportActiveRun()
{
    const SelectionPtr selection = m_runs.active()->selection();
    if (!selection) {
        Q_EMIT failed(tr("There is no scope to export yet. %1").arg(m_runs.active()->scopeError()).trimmed());
        return;
    }
    if (selection->scope.has(FilterEffect::DefinesSteps)) {
        Q_EMIT failed(tr("An export cannot hold chosen steps. Clear Step marks, and set it again on the export."));
        return;
    }
    const Writer writer = [selection](const auto& path, auto inputs, const ExportJob& job) {
        refuseToReplaceTrace(path, inputs, Output::Export);
        exportScope(selection, path, inputs, job);
    };
    const QString content = toQString(counted(selection->launches.size(), "launch", "launches"));
    askForFile(content, "run.sqlite", {tr("SQLite or Chrome JSON (*.sqlite *.json.gz *.json)")},
        [this, content, writer](const QString& file, qsizetype) { write(content, file, writer); });
}

void Exporter::share(const Run& run, const Run* baseline, const Params& peaks)
{
    const ReportInput input{
        .run = run.selection(), .baseline = baseline != nullptr ? baseline->selection() : nullptr, .params = peaks};
    if (!input.run || (baseline != nullptr && !input.baseline)) {
        Q_EMIT failed(
            tr("There is no scope to share yet. %1").arg((input.run ? *baseline : run).scopeError()).trimmed());
        return;
    }
    std::vector<Notice> skipped = run.origin().notices;
    std::ranges::copy(
        baseline != nullptr ? baseline->origin().notices : std::span<const Notice>(), std::back_inserter(skipped));
    const Writer writer = [input, skipped](const std::filesystem::path& path, auto inputs, const ExportJob& job) {
        if (const std::string ending = lowered(path.extension().string()); ending != ".html" && ending != ".htm") {
            throw std::runtime_error(path.string() + ": a report's name must end in .html.");
        }
        refuseToReplaceTrace(path, inputs);
        ReportInput cancellable = input;
        cancellable.stop = job.stop();
        const std::string page = htmlReport(cancellable, skipped);
        writeWholeFile(path, inputs, [&](std::ostream& out) { out << page; }, job.stop());
    };
    const QString content = baseline != nullptr ? tr("a report on %1 against %2").arg(run.name(), baseline->name())
                                                : tr("a report on %1").arg(run.name());
    askForFile(content, "report.html", {tr("HTML pages (*.html)")},
        [this, content, writer](const QString& file, qsizetype) { write(content, file, writer); });
}

void Exporter::exportPicture(QWidget& view)
{
    const auto onChosen = [this, &view](const QString& file, qsizetype) {
        const QString suffix = QFileInfo(file).suffix().toLower();
        const QByteArray bytes = pictureOf(view, suffix == "svg" ? PictureFormat::Svg : PictureFormat::Png);
        write(tr("a picture"), file,
            [suffix, bytes](const std::filesystem::path& path, auto inputs, const ExportJob& job) {
                if (suffix != "png" && suffix != "svg") {
                    throw std::runtime_error(path.string() + ": a picture's name must end in .png or .svg.");
                }
                refuseToReplaceTrace(path, inputs);
                writeWholeFile(
                    path, inputs, [&](std::ostream& out) { out.write(bytes.constData(), bytes.size()); }, job.stop());
            });
    };
    askForFile(tr("a picture"), "picture.png", {tr("PNG or SVG pictures (*.png *.svg)")}, onChosen);
}

void Exporter::cancel()
{
    m_jobs.clear();
    Q_EMIT busyChanged(false);
    Q_EMIT progressed(tr("The export was cancelled."));
    Q_EMIT cancelled();
}

void Exporter::askForFile(const QString& content, const QString& fileName, const QStringList& filters,
    const std::function<void(const QString& path, qsizetype filter)>& onChosen)
{
    QFileDialog* dialog = makeFileDialog(&m_window, tr("Export %1").arg(content), QFileDialog::AnyFile, m_lastFolder);
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(QFileInfo(fileName).suffix());
    dialog->selectFile(fileName);
    connect(dialog, &QFileDialog::fileSelected, this, [dialog, filters, onChosen](const QString& path) {
        onChosen(path, std::max<qsizetype>(0, filters.indexOf(dialog->selectedNameFilter())));
    });
    dialog->open();
}

void Exporter::write(const QString& content, const QString& path, const Writer& writer)
{
    m_lastFolder = QFileInfo(path).absolutePath();
    Q_EMIT progressed(tr("Writing %1…").arg(displayText(path.toStdString())));
    const auto job = m_jobs.emplace(m_jobs.end(), nullptr, BackgroundJob::Kind::Other);
    Q_EMIT busyChanged(true);
    // Only the work owns the share, so the timer can tell when the work has ended.
    const auto share = std::make_shared<std::atomic<double>>();
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, [this, timer, path, watched = std::weak_ptr(share)] {
        if (const auto done = watched.lock(); !done || !isBusy()) {
            timer->deleteLater();
        } else if (*done > 0) {
            Q_EMIT progressed(
                tr("Writing %1… %2%").arg(displayText(path.toStdString()), QString::number(qRound(*done * 100))));
        }
    });
    timer->start(200);
    job->start(
        [writer, path, share, inputs = m_workspace.filesInUse()](const std::stop_token& stop) {
            writer(path.toStdString(), inputs, {stop, [&](double done) { *share = done; }});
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
