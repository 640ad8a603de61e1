#include "app/gui/shell/main_window.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/common/settings.h"
#include "app/gui/pages/sweep_page.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/runs/drop_target.h"
#include "app/gui/runs/load_queue.h"
#include "app/gui/runs/notices_pane.h"
#include "app/gui/runs/opener.h"
#include "app/gui/runs/reload_button.h"
#include "app/gui/runs/runs_pane.h"
#include "app/gui/shell/analysis_progress.h"
#include "app/gui/shell/details_dock.h"
#include "app/gui/shell/exporter.h"
#include "app/gui/shell/loss_guard.h"
#include "app/gui/shell/menus.h"
#include "app/gui/shell/status_bar.h"
#include "app/gui/shell/welcome_page.h"
#include "app/gui/workspace/workspace_keeper.h"
#include "model/base/text.h"
#include "views/common/banner.h"
#include "views/common/icons.h"
#include "views/common/style.h"
#include "views/table/table_panel.h"

#include <QAction>
#include <QCloseEvent>
#include <QDockWidget>
#include <QFileInfo>
#include <QScreen>
#include <QStackedWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace kernlane {
namespace {

std::vector<std::filesystem::path> toPaths(const QStringList& texts)
{
    std::vector<std::filesystem::path> paths;
    for (const QString& text : texts) {
        paths.emplace_back(text.toStdString());
    }
    return paths;
}

} // namespace

MainWindow::MainWindow(Settings& settings, const LoadOptions& loading)
    : m_settings(settings)
    , m_runs(new RunSet(this))
    , m_status(new StatusBar)
    , m_banner(new Banner)
    , m_pages(new QStackedWidget)
    , m_welcome(
          new WelcomePage({{tr("Open…"), [this] { chooseFiles(); }}, {tr("Compare…"), [this] { chooseComparison(); }},
              {tr("Try an example"), [this] { open({.opensDemo = true}); }}}))
    , m_workbench(new Workbench(*m_runs, settings))
    , m_loadQueue(new LoadQueue(loading, this))
    , m_opener(new Opener(*m_runs, *m_loadQueue, this))
    , m_workspace(new WorkspaceKeeper(*m_runs, *m_opener, *m_workbench, *this))
    , m_exporter(new Exporter(*m_runs, *m_workspace, *this))
    , m_lossGuard(new LossGuard(*m_runs, *m_workspace, *m_exporter, *this))
    , m_reloadButton(new ReloadButton(*m_runs))
{
    setStatusBar(m_status);
    setAnimated(false);
    m_pages->addWidget(m_welcome);
    m_pages->addWidget(m_workbench);
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_banner);
    layout->addWidget(m_pages, 1);

    m_workbench->findChild<SweepPage*>()->setLoadOptions(loading);
    connectOpening();
    connectWorkspace();
    connectExports();
    m_status->addHiddenWidget(
        new AnalysisProgress([this](const QWidget* view) { return !m_workbench->isOnOtherPage(view); }));
    addDocks();
    addMenus(*this);
    connect(m_runs, &RunSet::changed, this, &MainWindow::refresh);
    refresh();
    resetLayout();
    if (!restoreGeometry(settings.geometry())) {
        resize(QSize(1440, 860).boundedTo(screen()->availableSize().expandedTo({1280, 720})));
    }
}

void MainWindow::open(OpenRequest request)
{
    std::erase_if(request.paths, [&](const std::filesystem::path& path) {
        const bool isWorkspace = isWorkspaceFile(path);
        if (isWorkspace) {
            m_workspace->open(path, request.page);
        }
        return isWorkspace;
    });
    m_opener->open(request);
}

void MainWindow::openPaths(const QStringList& paths) { open({.paths = toPaths(paths)}); }

void MainWindow::chooseFiles()
{
    askForFiles(tr("Open traces"), [this](const QStringList& paths) { openPaths(paths); });
}

void MainWindow::chooseFolder()
{
    QFileDialog* dialog = makeFileDialog(this, tr("Open a folder"), QFileDialog::Directory);
    connect(dialog, &QFileDialog::filesSelected, this, &MainWindow::openPaths);
    dialog->open();
}

void MainWindow::chooseComparison()
{
    if (const Run* active = m_runs->active()) {
        askForFiles(tr("Compare with %1").arg(active->name()),
            [this](const QStringList& paths) { m_opener->compareWithActive(toPaths(paths)); });
        return;
    }
    askForFiles(tr("Choose the baseline (A)"), [this](const QStringList& baseline) {
        askForFiles(tr("Choose the candidate (B)"), [this, baseline](const QStringList& paths) {
            open({.paths = toPaths(paths), .baselinePaths = toPaths(baseline)});
        });
    });
}

void MainWindow::reload()
{
    const std::vector<Run*> changed = m_reloadButton->runsChangedOnDisk();
    for (Run* run : changed.empty() ? std::vector{m_runs->active()} : changed) {
        m_opener->reload(run);
    }
}

void MainWindow::resetLayout()
{
    const auto [runs, details, notices] = m_docks;
    addDockWidget(Qt::RightDockWidgetArea, runs);
    splitDockWidget(runs, details, Qt::Vertical);
    addDockWidget(Qt::BottomDockWidgetArea, notices);
    runs->hide();
    findChild<DetailsDock*>()->reset();
    notices->hide();
    resizeDocks({runs, details}, {height() / 7, height() * 6 / 7}, Qt::Vertical);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (!m_lossGuard->confirmQuit()) {
        event->ignore();
        return;
    }
    m_settings.setGeometry(saveGeometry());
    QMainWindow::closeEvent(event);
}

void MainWindow::addDocks()
{
    const auto setUp = [](QDockWidget* dock, const char* storedName, const QString& title) {
        dock->setObjectName(storedName);
        dock->setWindowTitle(title);
        dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
        fillWithBase(*dock);
        return dock;
    };
    auto* notices = new NoticesPane(*m_runs);
    m_docks = {setUp(new QDockWidget, "runsDock", tr("Runs")),
        setUp(new DetailsDock(*m_workbench), "detailsDock", tr("Details")),
        setUp(new QDockWidget, "noticesDock", tr("Notices"))};
    m_docks.front()->setWidget(new RunsPane(*m_runs));
    m_docks.back()->setWidget(notices);

    QToolButton* noticeButton = makeButton(tr("Notices"));
    m_workbench->addToBar(noticeButton);
    noticeButton->hide();
    connect(noticeButton, &QToolButton::clicked, m_docks.back()->toggleViewAction(), &QAction::trigger);
    connect(notices, &NoticesPane::countChanged, noticeButton, [noticeButton](std::size_t count, bool hasWarnings) {
        noticeButton->setText(toQString(counted(count, "notice", "notices")));
        noticeButton->setIcon(hasWarnings ? iconOf(Icon::Warning) : QIcon());
        setLook(*noticeButton, hasWarnings ? ButtonLook::Warning : ButtonLook::Plain);
        noticeButton->setVisible(count > 0);
    });
}

void MainWindow::connectOpening()
{
    m_status->addHiddenWidget(m_loadQueue);
    connect(m_loadQueue, &LoadQueue::cancelled, this,
        [this] { statusBar()->showMessage(tr("Loading was cancelled."), 5000); });

    connect(m_workbench, &Workbench::launchesFromToggled, this,
        [this](const std::string& track) { m_opener->toggleLaunchesFrom(m_runs->active(), track); });
    connect(m_workbench, &Workbench::comparisonRequested, this, &MainWindow::chooseComparison);
    connect(m_workbench->findChild<SweepPage*>(), &SweepPage::comparisonRequested, m_opener, &Opener::compareSwept);
    connect(m_opener, &Opener::warned, m_banner, &Banner::post);
    const auto showLoadError = [this](const QString& message) {
        m_loadErrors << message;
        m_banner->post(message);
    };
    connect(m_opener, &Opener::failed, this, showLoadError);
    connect(m_workspace, &WorkspaceKeeper::failed, this, showLoadError);
    connect(m_opener, &Opener::opened, this, [this](const std::string& page, const QStringList& paths) {
        for (const QString& path : paths) {
            m_settings.addRecentFile(path);
        }
        m_workbench->showPage(page);
    });

    const auto* target = new DropTarget(*m_runs, this);
    connect(target, &DropTarget::droppedToOpen, this, [this](const auto& paths) { open({.paths = paths}); });
    connect(target, &DropTarget::droppedToCompare, this, [this](const auto& paths) {
        std::ranges::any_of(paths, isWorkspaceFile) ? open({.paths = paths}) : m_opener->compareWithActive(paths);
    });
    m_status->addHiddenWidget(m_reloadButton);
    connect(m_reloadButton, &QToolButton::clicked, this, &MainWindow::reload);
    connect(m_welcome, &WelcomePage::recentFileChosen, this, [this](const QString& path) { openPaths({path}); });
}

void MainWindow::connectWorkspace()
{
    connect(
        m_workspace, &WorkspaceKeeper::opened, this, [this](const QString& path) { m_settings.addRecentFile(path); });
    connect(m_workspace, &WorkspaceKeeper::saved, this, [this](const QString& path) {
        m_settings.addRecentFile(path);
        statusBar()->showMessage(tr("Saved the workspace to %1").arg(displayText(path.toStdString())));
    });
    connect(m_workspace, &WorkspaceKeeper::sourceMissing, this, [this](const QString& message) {
        m_loadErrors << message;
        m_banner->offer(message, tr("Locate…"), [this] { m_workspace->locate(); });
    });
}

void MainWindow::connectExports()
{
    QToolButton* cancelButton = makeButton(tr("Cancel the export"));
    m_status->addHiddenWidget(cancelButton);
    connect(cancelButton, &QToolButton::clicked, m_exporter, &Exporter::cancel);
    connect(m_exporter, &Exporter::busyChanged, cancelButton, &QWidget::setVisible);
    for (const TablePanel* panel : m_workbench->findChildren<TablePanel*>()) {
        connect(panel, &TablePanel::exportRequested, m_exporter, &Exporter::exportTable);
    }
    connect(
        m_exporter, &Exporter::progressed, this, [this](const QString& message) { statusBar()->showMessage(message); });
    connect(m_exporter, &Exporter::failed, m_banner, &Banner::post);
}

void MainWindow::askForFiles(const QString& title, const std::function<void(const QStringList&)>& onChosen)
{
    // The dialog has no name filter, because formats are detected from content.
    QFileDialog* dialog = makeFileDialog(
        this, title, QFileDialog::ExistingFiles, QFileInfo(m_settings.recentFiles().value(0, "./")).absolutePath());
    connect(dialog, &QFileDialog::filesSelected, this, onChosen, Qt::QueuedConnection);
    dialog->open();
}

void MainWindow::refresh()
{
    const Run* active = m_runs->active();
    setWindowTitle(active != nullptr ? titleText(active->name()) + " – kernlane" : "kernlane");
    QWidget* page = active != nullptr ? static_cast<QWidget*>(m_workbench) : m_welcome;
    if (active == nullptr) {
        m_welcome->setRecentFiles(m_settings.recentFiles());
    }
    if (page != m_pages->currentWidget()) {
        m_pages->setCurrentWidget(page);
        resetLayout();
    }
}

} // namespace kernlane
