#include "app/gui/shell/menus.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/common/settings.h"
#include "app/gui/pages/timeline_page.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/runs/opener.h"
#include "app/gui/runs/run_picker.h"
#include "app/gui/shell/command_dialogs.h"
#include "app/gui/shell/exporter.h"
#include "app/gui/shell/loss_guard.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/shell/window_commands.h"
#include "app/gui/workspace/workspace_keeper.h"
#include "views/charts/chart_view.h"
#include "views/common/style.h"
#include "views/report/report_panel.h"
#include "views/timeline/timeline_commands.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFileInfo>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QRegularExpression>

namespace kernlane {
namespace {

/// The action is enabled only while a run is open and `applies` holds.
QAction* addRunAction(QMenu& menu, MainWindow& window, const QString& text, const QKeySequence& key,
    const std::function<void(MainWindow&)>& act, bool (*applies)(const RunSet&) = nullptr)
{
    QAction* action = menu.addAction(text, key, &window, [&window, act] { act(window); });
    action->setEnabled(false);
    QObject::connect(&window.runs(), &RunSet::changed, action, [action, &runs = window.runs(), applies] {
        action->setEnabled(runs.active() != nullptr && (applies == nullptr || applies(runs)));
    });
    return action;
}

std::function<void(MainWindow&)> onCurrentTable(void (TablePanel::*act)())
{
    return [act](MainWindow& window) {
        if (TablePanel* table = window.workbench().currentTable()) {
            (table->*act)();
        }
    };
}

template <class Widget>
void addToContextMenus(MainWindow& window, QAction* action)
{
    for (Widget* widget : window.findChildren<Widget*>()) {
        widget->addAction(action);
    }
}

void addRecentMenu(QMenu& file, MainWindow& window)
{
    QMenu* recent = file.addMenu(MainWindow::tr("Open &recent"));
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

/// While B is the active run, or the comparison is on show, the report is about both runs.
void shareReport(MainWindow& window)
{
    const RunSet& runs = window.runs();
    const bool isPair
        = runs.hasPair() && (runs.active() == runs.candidate() || window.workbench().currentPage() == "compare");
    window.exporter().share(*(isPair ? runs.candidate() : runs.active()), isPair ? runs.baseline() : nullptr,
        window.findChild<ReportPanel*>("efficiency")->params());
}

void addFileMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&File"));
    menu.addAction(MainWindow::tr("&Open…"), QKeySequence::Open, &window, &MainWindow::chooseFiles);
    menu.addAction(MainWindow::tr("Open &folder…"), QKeySequence("Ctrl+Shift+O"), &window, &MainWindow::chooseFolder);
    addRecentMenu(menu, window);
    menu.addAction(MainWindow::tr("Co&mpare…"), QKeySequence("Ctrl+D"), &window, &MainWindow::chooseComparison);
    menu.addAction(MainWindow::tr("Try an e&xample"), &window, [&window] { window.open({.opensDemo = true}); });
    menu.addAction(
        MainWindow::tr("Try a ser&ving example"), &window, [&window] { window.open({.example = "serving"}); });
    menu.addAction(MainWindow::tr("Try an example of four ran&ks"), &window,
        [&window] { window.open({.example = "ranks", .page = "collectives"}); });
    menu.addSeparator();
    addRunAction(menu, window, MainWindow::tr("&Save workspace"), QKeySequence("Ctrl+S"),
        [](MainWindow& on) { on.workspace().save(); });
    addRunAction(
        menu, window, MainWindow::tr("Save workspace &as…"), {}, [](MainWindow& on) { on.workspace().saveAs(); });
    menu.addSeparator();
    addRunAction(menu, window, MainWindow::tr("S&hare…"), {}, shareReport);
    addRunAction(menu, window, MainWindow::tr("&Export table…"), QKeySequence("Ctrl+E"),
        onCurrentTable(&TablePanel::requestExport));
    addRunAction(menu, window, MainWindow::tr("Export the scope as a &trace…"), QKeySequence("Ctrl+Shift+E"),
        [](MainWindow& on) { on.exporter().exportActiveRun(); });
    addToContextMenus<ChartView>(window,
        addRunAction(menu, window, MainWindow::tr("Save &picture…"), QKeySequence("Ctrl+Shift+S"), savePicture));
    menu.addSeparator();
    menu.addAction(MainWindow::tr("&Quit"), QKeySequence("Ctrl+Q"), &window, &QWidget::close);
}

void addEditMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&Edit"));
    // Ctrl+C is only shown here and not bound, because the key must keep copying from the focused widget.
    addRunAction(menu, window, MainWindow::tr("&Copy rows\tCtrl+C"), {}, onCurrentTable(&TablePanel::copySelection));
    for (QAction* action :
        {addRunAction(menu, window, MainWindow::tr("Copy as &Markdown"), {}, copyAsMarkdown),
            addRunAction(menu, window, MainWindow::tr("Copy as c&ommand"), QKeySequence("Ctrl+Shift+C"), copyAsCommand),
            addRunAction(menu, window, MainWindow::tr("Open as S&QL"), {}, openAsSql)}) {
        addToContextMenus<TablePanel>(window, action);
    }
    addToContextMenus<ChartView>(
        window, addRunAction(menu, window, MainWindow::tr("Copy the chart's &data"), {}, copyChartData));
    menu.addSeparator();
    addRunAction(menu, window, MainWindow::tr("&Search"), QKeySequence::Find,
        [](MainWindow& on) { on.workbench().focusSearch(); });
    addRunAction(menu, window, MainWindow::tr("&Filter kernels"), QKeySequence("Ctrl+L"),
        [](MainWindow& on) { on.workbench().focusFilter(); });
}

void askForLabel(MainWindow& window)
{
    Run* run = window.runs().active();
    const QInputDialog* dialog = askForName(&window, MainWindow::tr("Rename the run"), run->name());
    QObject::connect(dialog, &QInputDialog::textValueSelected, run, &Run::setLabel);
}

void addMergeMenu(QMenu& parent, MainWindow& window)
{
    QMenu* menu = parent.addMenu(MainWindow::tr("&Merge into one run with"));
    QObject::connect(menu, &QMenu::aboutToShow, &window, [menu, &window] {
        menu->clear();
        const RunSet& runs = window.runs();
        for (Run* run : runs.all()) {
            if (run != runs.active()) {
                menu->addAction(menuText(run->name()), run,
                    [&window, run] { window.opener().merge({window.runs().active(), run}); });
            }
        }
        menu->addAction(
                MainWindow::tr("All open runs"), &window, [&window] { window.opener().merge(window.runs().all()); })
            ->setEnabled(runs.all().size() > 1);
    });
}

void addRunMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&Run"));
    const auto hasPair = [](const RunSet& runs) { return runs.hasPair(); };
    addRunAction(
        menu, window, MainWindow::tr("Use as baseline (&A)"), {},
        [](MainWindow& on) { on.runs().markBaseline(on.runs().active()); }, hasPair);
    addRunAction(
        menu, window, MainWindow::tr("Use as candidate (&B)"), {},
        [](MainWindow& on) { on.runs().markCandidate(on.runs().active()); }, hasPair);
    addRunAction(menu, window, MainWindow::tr("Re&name…"), Qt::Key_F2, askForLabel);
    menu.addSeparator();
    addRunAction(
        menu, window, MainWindow::tr("&Split into runs"), {},
        [](MainWindow& on) { on.opener().split(on.runs().active()); },
        [](const RunSet& runs) { return runs.active()->trace()->sourceCount() > 1; });
    addMergeMenu(menu, window);
    menu.addSeparator();
    addRunAction(menu, window, MainWindow::tr("Re&load"), Qt::Key_F5, &MainWindow::reload);
    addRunAction(menu, window, MainWindow::tr("&Close"), QKeySequence("Ctrl+W"),
        [](MainWindow& on) { on.lossGuard().closeRun(on.runs().active()); });
    window.docks().front()->widget()->addActions(menu.actions());
    window.workbench().runPicker().addActions(menu.actions());
}

void addViewMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&View"));
    const QStringList titles = window.workbench().pageTitles();
    QString mnemonics;
    for (int index = 0; const std::string_view name : pageNames()) {
        QString title = titles[index++];
        if (const qsizetype letter = title.indexOf(QRegularExpression("(?i)[^ " + mnemonics + ']')); letter >= 0) {
            mnemonics += title[letter];
            title.insert(letter, '&');
        }
        addRunAction(menu, window, title,
            index < 10 ? QKeySequence(QStringLiteral("Ctrl+%1").arg(index)) : QKeySequence(),
            [name](MainWindow& on) { on.workbench().showPage(name); });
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
    addRunAction(menu, window, MainWindow::tr("&Back"), QKeySequence("Alt+Left"),
        [](MainWindow& on) { on.workbench().goBack(); });
    addRunAction(menu, window, MainWindow::tr("&Forward"), QKeySequence("Alt+Right"),
        [](MainWindow& on) { on.workbench().goForward(); });
    addRunAction(menu, window, MainWindow::tr("&Next pane"), Qt::Key_F6, [](MainWindow& on) { focusNextPane(on, 1); });
    addRunAction(menu, window, MainWindow::tr("&Previous pane"), QKeySequence("Shift+F6"),
        [](MainWindow& on) { focusNextPane(on, -1); });
    addRunAction(menu, window, MainWindow::tr("&Context menu"), QKeySequence("Shift+F10"), showContextMenu);
    QMenu& timeline = *menu.addMenu(MainWindow::tr("&Timeline"));
    for (const TimelineCommand& command : timelineCommands()) {
        addRunAction(timeline, window, command.menuText(), {}, [&command](MainWindow& on) {
            on.workbench().showPage("timeline");
            command.run(*on.workbench().timeline().view());
        });
    }
}

void addHelpMenu(MainWindow& window)
{
    QMenu& menu = *window.menuBar()->addMenu(MainWindow::tr("&Help"));
    menu.addAction(MainWindow::tr("&Commands…"), &window, [&window] { showCommandPalette(window); })
        ->setShortcuts({QKeySequence("Ctrl+K"), QKeySequence("Ctrl+Shift+P")});
    menu.addAction(MainWindow::tr("&Shortcuts"), &window, [&window] { showShortcutSheet(window); })
        ->setShortcuts({Qt::Key_F1, Qt::Key_Question});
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
    addRunMenu(window);
    addGoMenu(window);
    addHelpMenu(window);
}

} // namespace kernlane
