#include "app/gui/shell/loss_guard.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/shell/exporter.h"
#include "app/gui/workspace/workspace_keeper.h"

#include <QPointer>

namespace kernlane {

LossGuard::LossGuard(RunSet& runs, WorkspaceKeeper& workspace, Exporter& exporter, QWidget& window)
    : QObject(&window)
    , m_runs(runs)
    , m_workspace(workspace)
    , m_exporter(exporter)
    , m_window(window)
{
    connect(&exporter, &Exporter::allWritten, this, [this] {
        if (std::exchange(m_quitsAfterExports, false)) {
            m_window.close();
        }
    });
    // The window stays open after a failure, so that the user can read the message.
    connect(&exporter, &Exporter::failed, this, [this] { m_quitsAfterExports = false; });
    connect(&exporter, &Exporter::cancelled, this, [this] { m_quitsAfterExports = false; });
}

void LossGuard::closeRun(Run* run)
{
    const auto close = [this, watched = QPointer(run)] {
        if (!watched.isNull()) {
            m_runs.close(watched);
        }
    };
    if (!m_workspace.hasUnsavedSignposts(*run)) {
        close();
        return;
    }
    askQuestion(&m_window, tr("Close the run"),
        tr("Your signposts in %1 are lost unless you save the workspace.").arg(run->name()),
        {{tr("Save"), [this, close] { m_workspace.save(close); }}, {tr("Discard"), close}});
}

bool LossGuard::confirmQuit()
{
    if (m_exporter.isBusy()) {
        askAboutExports();
        return false;
    }
    if (!std::exchange(m_discardsWork, false) && m_workspace.hasUnsavedWork()) {
        askAboutWork();
        return false;
    }
    return true;
}

void LossGuard::askAboutExports()
{
    // The export may end while the question is open.
    const auto quitWhenWritten = [this] {
        m_quitsAfterExports = m_exporter.isBusy();
        if (!m_quitsAfterExports) {
            m_window.close();
        }
    };
    const auto abandon = [this] {
        m_exporter.cancel();
        m_window.close();
    };
    askQuestion(&m_window, tr("Quit"), tr("An export is still being written."),
        {{tr("Quit when it is done"), quitWhenWritten}, {tr("Abandon it"), abandon}});
}

void LossGuard::askAboutWork()
{
    const auto discard = [this] {
        m_discardsWork = true;
        m_window.close();
    };
    askQuestion(&m_window, tr("Quit"), tr("Your signposts and saved queries are lost unless you save the workspace."),
        {{tr("Save"), [this] { m_workspace.save([this] { m_window.close(); }); }}, {tr("Discard"), discard}});
}

} // namespace kernlane
