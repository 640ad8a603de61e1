#include "app/gui/workspace/workspace_keeper.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/runs/opener.h"
#include "views/common/kept_state.h"
#include "views/common/qt_text.h"

#include <QFile>
#include <QFileInfo>
#include <QMainWindow>

namespace kernlane {
namespace {

bool isMissing(const RunInput& input)
{
    std::error_code ignored;
    return !input.isExample() && !std::filesystem::exists(input.path, ignored);
}

const RunInput* firstMissing(std::span<const SavedRun> runs)
{
    for (const SavedRun& run : runs) {
        if (const auto input = std::ranges::find_if(run.recipe.inputs, isMissing); input != run.recipe.inputs.end()) {
            return &*input;
        }
    }
    return nullptr;
}

/// Lists each signpost and saved query as text, so that two workspaces can be compared as sets.
std::set<QString> workItemsIn(const Workspace& workspace)
{
    std::set<QString> work;
    for (const SavedRun& run : workspace.runs) {
        for (const UserMark& mark : run.state.marks) {
            work.insert(toQString(run.recipe.name + '\n' + mark.name + '\n' + timeRangeText(mark.time)));
        }
    }
    for (const auto& [name, sql] : workspace.queries.asKeyValueRange()) {
        work.insert(name + '\n' + sql);
    }
    return work;
}

/// Returns no bytes if the file cannot be read.
QByteArray contentOfWorkspace(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

WorkspaceKeeper::WorkspaceKeeper(RunSet& runs, Opener& opener, Workbench& workbench, QMainWindow& window)
    : QObject(&window)
    , m_runs(runs)
    , m_opener(opener)
    , m_workbench(workbench)
    , m_window(window)
{
    // Runs that are opened after the last run was closed are new work, and must not be saved over this workspace.
    connect(&runs, &RunSet::changed, this, [this] {
        if (m_runs.all().empty()) {
            m_path.clear();
            m_unopened.clear();
        }
    });
}

void WorkspaceKeeper::open(const std::filesystem::path& path, const std::string& page)
{
    Workspace workspace;
    try {
        workspace = readWorkspace(path);
    } catch (const std::runtime_error& error) {
        Q_EMIT failed(displayText(error.what()));
        return;
    }
    m_page = page.empty() ? workspace.page : page;
    m_savedWork.merge(workItemsIn(workspace));
    m_workbench.sql().addSavedQueries(workspace.queries);
    const QString name = toQString(absolutePath(path).string());
    openRuns(workspace.runs, [this, workspace, name, content = contentOfWorkspace(name)] {
        m_path = name;
        m_contentOnDisk = content;
        restoreKeptState(m_window, workspace.controls);
        if (!workspace.sweep.empty()) {
            m_runs.setSweepList(workspace.sweep);
        }
        if (m_runs.active() != nullptr) {
            m_window.restoreState(workspace.docks);
        }
        Q_EMIT opened(name);
    });
}

void WorkspaceKeeper::save(const std::function<void()>& onSaved)
{
    if (m_path.isEmpty()) {
        saveAs(onSaved);
    } else if (const QByteArray now = contentOfWorkspace(m_path); now.isEmpty() || now == m_contentOnDisk) {
        write(m_path, onSaved);
    } else {
        askQuestion(&m_window, tr("Save the workspace"),
            tr("%1 has changed on disk since it was opened or saved here. Overwriting it loses those changes.")
                .arg(displayText(m_path.toStdString())),
            {{tr("Save as…"), [this, onSaved] { saveAs(onSaved); }},
                {tr("Overwrite"), [this, path = m_path, onSaved] { write(path, onSaved); }}});
    }
}

void WorkspaceKeeper::saveAs(const std::function<void()>& onSaved)
{
    const std::vector<std::filesystem::path> files = m_runs.filesRead();
    const QString beside = m_path.isEmpty() && !files.empty() ? toQString(files.front().string()) : m_path;
    QFileDialog* dialog
        = makeFileDialog(&m_window, tr("Save the workspace"), QFileDialog::AnyFile, QFileInfo(beside).path());
    dialog->setNameFilter(tr("kernlane workspaces (*.kernlane)"));
    dialog->setDefaultSuffix("kernlane");
    dialog->selectFile(m_path.isEmpty() ? "workspace.kernlane" : m_path);
    connect(
        dialog, &QFileDialog::fileSelected, this, [this, onSaved](const QString& path) { write(path, onSaved); },
        Qt::QueuedConnection);
    dialog->open();
}

std::vector<std::filesystem::path> WorkspaceKeeper::filesInUse() const
{
    std::vector<std::filesystem::path> files = m_runs.filesRead();
    files.emplace_back(m_path.toStdString());
    return files;
}

bool WorkspaceKeeper::hasUnsavedWork() const { return !std::ranges::includes(m_savedWork, workItemsIn(current())); }

bool WorkspaceKeeper::hasUnsavedSignposts(const Run& run) const
{
    return !std::ranges::includes(m_savedWork, workItemsIn({.runs = {{run.recipe(), run.state()}}}));
}

void WorkspaceKeeper::locate()
{
    const RunInput* input = firstMissing(m_unopened);
    if (input == nullptr) {
        openRuns(std::exchange(m_unopened, {}), {});
        return;
    }
    QFileDialog* dialog = makeFileDialog(&m_window, tr("Locate %1").arg(toQString(input->path.filename().string())),
        input->isFolder ? QFileDialog::Directory : QFileDialog::ExistingFile, QFileInfo(m_path).path());
    connect(dialog, &QFileDialog::fileSelected, this,
        [this, from = input->path](const QString& path) { relocate(from, absolutePath(path.toStdString())); });
    connect(dialog, &QDialog::rejected, this, &WorkspaceKeeper::reportMissingSource);
    dialog->open();
}

Workspace WorkspaceKeeper::current() const
{
    Q_EMIT m_runs.viewportsRequested();
    Workspace workspace{.page = std::string(m_workbench.currentPage()),
        .queries = m_workbench.sql().savedQueries(),
        .controls = keptState(m_window),
        .docks = m_window.saveState(),
        .sweep = m_runs.sweepList()};
    for (const Run* run : m_runs.all()) {
        workspace.runs.push_back(
            {run->recipe(), run->state(), run == m_runs.active(), run == m_runs.baseline(), run == m_runs.candidate()});
    }
    workspace.runs.insert(workspace.runs.end(), m_unopened.begin(), m_unopened.end());
    return workspace;
}

void WorkspaceKeeper::write(const QString& path, const std::function<void()>& onSaved)
{
    const Workspace workspace = current();
    try {
        writeWorkspace(workspace, path.toStdString(), m_runs.filesRead());
    } catch (const std::runtime_error& error) {
        Q_EMIT failed(displayText(error.what()));
        return;
    }
    m_path = path;
    m_contentOnDisk = contentOfWorkspace(path);
    m_savedWork = workItemsIn(workspace);
    Q_EMIT saved(path);
    if (onSaved) {
        onSaved();
    }
}

void WorkspaceKeeper::openRuns(const std::vector<SavedRun>& runs, const std::function<void()>& onOpened)
{
    std::vector<SavedRun> present;
    std::vector<RunRecipe> recipes;
    for (const SavedRun& run : runs) {
        if (firstMissing({&run, 1}) != nullptr) {
            m_unopened.push_back(run);
        } else {
            present.push_back(run);
            recipes.push_back(run.recipe);
        }
    }
    m_opener.openRecipes(recipes, [this, present, onOpened](const std::vector<Run*>& opened) {
        // Leave the comparison while the scopes are restored, or a run with no scope would take the other's scope.
        m_workbench.showPage("overview");
        for (std::size_t index = 0; index < opened.size(); ++index) {
            opened[index] != nullptr ? apply(present[index], opened[index]) : m_unopened.push_back(present[index]);
        }
        if (onOpened) {
            onOpened();
        }
        m_workbench.showPage(m_page);
        reportMissingSource();
    });
}

void WorkspaceKeeper::apply(const SavedRun& saved, Run* run)
{
    // A run that was open already keeps its own signposts too.
    RunState state = saved.state;
    std::ranges::copy_if(run->marks(), std::back_inserter(state.marks),
        [&](const UserMark& mark) { return std::ranges::count(saved.state.marks, mark) == 0; });
    run->setState(state);
    if (saved.isBaseline) {
        m_runs.markBaseline(run);
    }
    if (saved.isCandidate) {
        m_runs.markCandidate(run);
    }
    if (saved.isActive) {
        m_runs.activate(run);
    }
}

void WorkspaceKeeper::relocate(const std::filesystem::path& from, const std::filesystem::path& to)
{
    std::vector<SavedRun> runs = std::exchange(m_unopened, {});
    for (SavedRun& run : runs) {
        for (RunInput& input : run.recipe.inputs) {
            // Files near the located file have most likely moved with it.
            const RunInput moved{input.path == from
                    ? to
                    : absolutePath(to.parent_path() / input.path.lexically_proximate(from.parent_path()))};
            if (isMissing(input) && !isMissing(moved)) {
                input.path = moved.path;
            }
        }
    }
    openRuns(runs, {});
}

void WorkspaceKeeper::reportMissingSource()
{
    if (const RunInput* input = firstMissing(m_unopened)) {
        Q_EMIT sourceMissing(tr("%1: the workspace needs this missing file.").arg(displayText(input->path.string())));
    }
}

} // namespace kernlane
