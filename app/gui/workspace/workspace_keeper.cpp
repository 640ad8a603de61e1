#include "app/gui/workspace/workspace_keeper.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/runs/opener.h"
#include "app/gui/shell/main_window.h"
#include "views/kept_state.h"
#include "views/look.h"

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

/// Each signpost and saved query as a line of text, to tell which of them a workspace holds.
std::set<QString> workIn(const Workspace& workspace)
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

/// Empty if it cannot be read.
QByteArray contentOfWorkspace(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

WorkspaceKeeper::WorkspaceKeeper(MainWindow& window)
    : QObject(&window)
    , m_window(window)
{
    // What is opened after all was closed is other work, and must not be saved over this.
    connect(&window.runs(), &RunSet::changed, this, [this] {
        if (m_window.runs().all().empty()) {
            m_path.clear();
            m_unopened.clear();
        }
    });
}

void WorkspaceKeeper::open(const std::filesystem::path& path, std::optional<View> view)
{
    Workspace workspace;
    try {
        workspace = readWorkspace(path);
    } catch (const std::runtime_error& error) {
        Q_EMIT failed(displayText(error.what()));
        return;
    }
    m_view = view.value_or(workspace.view);
    m_savedWork.merge(workIn(workspace));
    m_window.workbench().sql().addSavedQueries(workspace.queries);
    const QString name = toQString(absolutePath(path).string());
    openRuns(workspace.runs, [this, workspace, name, content = contentOfWorkspace(name)] {
        m_path = name;
        m_contentOnDisk = content;
        restoreKeptState(m_window, workspace.controls);
        if (m_window.runs().active() != nullptr) {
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
    const std::vector<std::filesystem::path> files = m_window.runs().filesRead();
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

bool WorkspaceKeeper::hasUnsavedWork() const { return !std::ranges::includes(m_savedWork, workIn(current())); }

bool WorkspaceKeeper::hasUnsavedSignposts(const Run& run) const
{
    return !std::ranges::includes(m_savedWork, workIn({.runs = {{run.recipe(), run.state()}}}));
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
    connect(dialog, &QDialog::rejected, this, &WorkspaceKeeper::tellOfMissing);
    dialog->open();
}

Workspace WorkspaceKeeper::current() const
{
    RunSet& runs = m_window.runs();
    Q_EMIT runs.placesWanted();
    Workspace workspace{.view = m_window.workbench().currentView(),
        .queries = m_window.workbench().sql().savedQueries(),
        .controls = keptState(m_window),
        .docks = m_window.saveState()};
    for (const Run* run : runs.all()) {
        workspace.runs.push_back(
            {run->recipe(), run->state(), run == runs.active(), run == runs.baseline(), run == runs.candidate()});
    }
    workspace.runs.insert(workspace.runs.end(), m_unopened.begin(), m_unopened.end());
    return workspace;
}

void WorkspaceKeeper::write(const QString& path, const std::function<void()>& onSaved)
{
    const Workspace workspace = current();
    try {
        writeWorkspace(workspace, path.toStdString(), m_window.runs().filesRead());
    } catch (const std::runtime_error& error) {
        Q_EMIT failed(displayText(error.what()));
        return;
    }
    m_path = path;
    m_contentOnDisk = contentOfWorkspace(path);
    m_savedWork = workIn(workspace);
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
    m_window.opener().openRecipes(recipes, [this, present, onOpened](const std::vector<Run*>& opened) {
        // In a comparison, a run with no scope would take that of the other.
        m_window.workbench().showView(View::Overview);
        for (std::size_t index = 0; index < opened.size(); ++index) {
            opened[index] != nullptr ? apply(present[index], opened[index]) : m_unopened.push_back(present[index]);
        }
        if (onOpened) {
            onOpened();
        }
        m_window.workbench().showView(m_view);
        tellOfMissing();
    });
}

void WorkspaceKeeper::apply(const SavedRun& saved, Run* run)
{
    // A run that was open already keeps its own signposts too.
    RunState state = saved.state;
    std::ranges::copy_if(run->marks(), std::back_inserter(state.marks),
        [&](const UserMark& mark) { return std::ranges::count(saved.state.marks, mark) == 0; });
    run->setState(state);
    RunSet& runs = m_window.runs();
    if (saved.isBaseline) {
        runs.markBaseline(run);
    }
    if (saved.isCandidate) {
        runs.markCandidate(run);
    }
    if (saved.isActive) {
        runs.activate(run);
    }
}

void WorkspaceKeeper::relocate(const std::filesystem::path& from, const std::filesystem::path& to)
{
    std::vector<SavedRun> runs = std::exchange(m_unopened, {});
    for (SavedRun& run : runs) {
        for (RunInput& input : run.recipe.inputs) {
            // What lay near it has most likely moved with it.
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

void WorkspaceKeeper::tellOfMissing()
{
    if (const RunInput* input = firstMissing(m_unopened)) {
        Q_EMIT sourceMissing(
            tr("%1: the workspace uses it, but it is not there.").arg(displayText(input->path.string())));
    }
}

} // namespace kernlane
