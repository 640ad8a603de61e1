#include "app/gui/menus.h"

#include "app/gui/command_dialogs.h"
#include "app/gui/exporter.h"
#include "app/gui/main_window.h"
#include "app/gui/opener.h"
#include "app/gui/settings.h"
#include "app/gui/timeline_page.h"
#include "app/gui/workbench.h"
#include "views/look.h"
#include "views/picture.h"
#include "views/table/table_panel.h"
#include "views/timeline/timeline_commands.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFileInfo>
#include <QMenuBar>
#include <QMessageBox>
#include <QStatusBar>

namespace kernlane {
namespace {

/// The action can be used only while a run is open.
void needsRun(QAction* action, MainWindow& window)
{
    action->setEnabled(false);
    QObject::connect(&window.runs(), &RunSet::changed, action,
        [action, &window] { action->setEnabled(window.runs().active() != nullptr); });
}

void addTableAction(
    QMenu& menu, MainWindow& window, const QString& text, const QKeySequence& key, void (TablePanel::*act)())
{
    needsRun(menu.addAction(text, key, &window,
                 [&window, act] {
                     if (TablePanel* table = window.workbench().currentTable()) {
                         (table->*act)();
                     }
                 }),
        window);
}

void addRecentMenu(QMenu& file, MainWindow& window)
{
    QMenu* recent = file.addMenu(MainWindow::tr("Open &recent"));
    recent->setProperty("holdsFiles", true);
    QObject::connect(recent, &QMenu::aboutToShow, &window, [recent, &window] {
        recent->clear();
        for (const QString& path : window.settings().recentFiles()) {
            recent->addAction(menuText(path), &window, [&window, path] { window.openPaths({path}); })
                ->setEnabled(QFileInfo::exists(path));
        }
        if (recent->isEmpty()) {
            recent->addAction(MainWindow::tr("None yet"))->setEnabled(false);
        }
    });
}

/// The one with the keyboard, or else the page's first.
void savePicture(MainWindow& window)
{
    const QList<QWidget*> views = picturesIn(window);
    if (views.empty()) {
        window.statusBar()->showMessage(MainWindow::tr("This tab has no chart or timeline to save."));
    } else {
        window.exporter().exportPicture(views.contains(window.focusWidget()) ? *window.focusWidget() : *views.front());
    }
}

void addThemeMenu(QMenu& view, Settings& settings)
{
    QMenu& menu = *view.addMenu(MainWindow::tr("T&heme"));
    auto* group = new QActionGroup(&menu);
    for (const auto& [title, theme] : {std::pair(MainWindow::tr("&System"), Theme::System),
             {MainWindow::tr("&Light"), Theme::Light}, {MainWindow::tr("&Dark"), Theme::Dark}}) {
        QAction* action = group->addAction(menu.addAction(title, &menu, [&settings, chosen = theme] {
            settings.setTheme(chosen);
            applyTheme(chosen);
        }));
        action->setCheckable(true);
        action->setChecked(settings.theme() == theme);
    }
}

void addFileMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&File"));
    menu.addAction(MainWindow::tr("&Open…"), QKeySequence::Open, &window, &MainWindow::chooseFiles);
    menu.addAction(MainWindow::tr("Open &folder…"), QKeySequence("Ctrl+Shift+O"), &window, &MainWindow::chooseFolder);
    addRecentMenu(menu, window);
    menu.addAction(MainWindow::tr("Co&mpare…"), QKeySequence("Ctrl+D"), &window, &MainWindow::chooseComparison);
    menu.addAction(MainWindow::tr("Try an e&xample"), &window, [&window] { window.open({.opensDemo = true}); });
    menu.addSeparator();
    addTableAction(menu, window, MainWindow::tr("&Export table…"), QKeySequence("Ctrl+E"), &TablePanel::requestExport);
    needsRun(menu.addAction(MainWindow::tr("Export as &database…"), QKeySequence("Ctrl+Shift+E"), &window.exporter(),
                 &Exporter::exportActiveRun),
        window);
    needsRun(menu.addAction(MainWindow::tr("Save &picture…"), QKeySequence("Ctrl+Shift+S"), &window,
                 [&window] { savePicture(window); }),
        window);
    menu.addSeparator();
    needsRun(menu.addAction(MainWindow::tr("Re&load"), Qt::Key_F5, &window.opener(), &Opener::reloadActive), window);
    needsRun(menu.addAction(MainWindow::tr("&Close run"), QKeySequence("Ctrl+W"), &window,
                 [&window] { window.runs().close(window.runs().active()); }),
        window);
    menu.addAction(MainWindow::tr("&Quit"), QKeySequence("Ctrl+Q"), &window, &QWidget::close);
}

void addEditMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&Edit"));
    // The key is only named here: it must keep copying from whatever has the keyboard.
    addTableAction(menu, window, MainWindow::tr("&Copy rows\tCtrl+C"), {}, &TablePanel::copySelection);
    needsRun(
        menu.addAction(MainWindow::tr("&Search"), QKeySequence::Find, &window.workbench(), &Workbench::focusSearch),
        window);
    needsRun(menu.addAction(MainWindow::tr("&Filter kernels"), QKeySequence("Ctrl+L"), &window.workbench(),
                 &Workbench::focusFilter),
        window);
}

void addViewMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&View"));
    const QStringList titles{MainWindow::tr("&Overview"), MainWindow::tr("&Timeline"), MainWindow::tr("&Kernels"),
        MainWindow::tr("&Compare"), MainWindow::tr("O&ps"), MainWindow::tr("&LLO"), MainWindow::tr("&SQL")};
    for (int index = 0; index < titles.size(); ++index) {
        needsRun(menu.addAction(titles[index], QKeySequence(QStringLiteral("Ctrl+%1").arg(index + 1)), &window,
                     [&window, index] { window.workbench().showView(static_cast<View>(index)); }),
            window);
    }
    menu.addSeparator();
    for (const QDockWidget* dock : window.docks()) {
        menu.addAction(dock->toggleViewAction());
    }
    addThemeMenu(menu, window.settings());
    menu.addAction(MainWindow::tr("&Reset layout"), &window, &MainWindow::resetLayout);
}

void addGoMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&Go"));
    for (const TimelineCommand& command : timelineCommands()) {
        needsRun(menu.addAction(command.menuText(), &window,
                     [&window, &command] {
                         window.workbench().showView(View::Timeline);
                         if (TimelineView* view = window.workbench().timeline().view(); view->scene() != nullptr) {
                             command.run(*view);
                         }
                     }),
            window);
    }
}

void addHelpMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&Help"));
    menu.addAction(
        MainWindow::tr("&Commands…"), QKeySequence("Ctrl+K"), &window, [&window] { showCommandPalette(window); });
    menu.addAction(MainWindow::tr("&Shortcuts"), Qt::Key_F1, &window, [&window] { showShortcutSheet(window); });
    menu.addAction(MainWindow::tr("&About kernlane"), &window, [&window] {
        QMessageBox::about(&window, MainWindow::tr("About kernlane"),
            MainWindow::tr("kernlane %1\nA trace viewer for ML accelerators.\n\nFree software under the GNU GPL, "
                           "version 3 or later.")
                .arg(QApplication::applicationVersion()));
    });
}

} // namespace

void addMenus(MainWindow& window)
{
    addFileMenu(window);
    addEditMenu(window);
    addViewMenu(window);
    addGoMenu(window);
    addHelpMenu(window);
}

} // namespace kernlane
