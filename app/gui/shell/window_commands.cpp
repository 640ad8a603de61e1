#include "app/gui/shell/window_commands.h"

#include "app/gui/pages/recipe_commands.h"
#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/shell/exporter.h"
#include "app/gui/shell/main_window.h"
#include "model/base/errors.h"
#include "model/table/writers.h"
#include "views/charts/chart_view.h"
#include "views/look.h"
#include "views/picture.h"
#include "views/table/table_panel.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QSplitter>
#include <QStatusBar>

#include <sstream>

namespace kernlane {
namespace {

void tellInStatusBar(MainWindow& window, const QString& message) { window.statusBar()->showMessage(message, 15'000); }

TablePanel* tableWithRows(MainWindow& window)
{
    TablePanel* table = window.workbench().currentTable();
    if (table == nullptr || !table->view()->shown().format) {
        tellInStatusBar(window, MainWindow::tr("No table is on show."));
        return nullptr;
    }
    return table;
}

QWidget* currentPicture(MainWindow& window)
{
    const QList<QWidget*> views = picturesIn(window);
    return views.contains(window.focusWidget()) ? window.focusWidget() : views.value(0);
}

/// The splitter that holds it beside others, or else the pane.
const QWidget* rowOfPane(const QWidget* pane)
{
    for (const QWidget* widget = pane; widget != nullptr; widget = widget->parentWidget()) {
        if (const auto* splitter = qobject_cast<const QSplitter*>(widget)) {
            return splitter->orientation() == Qt::Horizontal ? widget : pane;
        }
    }
    return pane;
}

} // namespace

void copyAsMarkdown(MainWindow& window)
{
    if (const TablePanel* table = tableWithRows(window)) {
        constexpr std::size_t mostRows = 1000;
        Table rows = table->selectedPart();
        const std::size_t all = std::exchange(rows.rowCount, std::min(rows.rowCount, mostRows));
        std::ostringstream text;
        writeMarkdown(text, rows);
        QApplication::clipboard()->setText(sourcesInMarkdown(table->recipe()) + toQString(text.view()));
        tellInStatusBar(window,
            all > mostRows
                ? MainWindow::tr("Copied the first %1 of %2 rows. An export has them all.").arg(mostRows).arg(all)
                : MainWindow::tr("Copied as Markdown."));
    }
}

void copyAsCommand(MainWindow& window)
{
    const TablePanel* table = tableWithRows(window);
    if (table == nullptr) {
        return;
    }
    const ShownTable& shown = table->view()->shown();
    Arrangement arrangement = table->arrangement();
    arrangement.sortColumn = shown.table.find(arrangement.sortColumn) ? arrangement.sortColumn : "";
    try {
        const TableRecipe recipe = table->recipe();
        QApplication::clipboard()->setText(commandFor(recipe, arrangement, window.runs()));
        tellInStatusBar(window,
            shown.rows.size() < shown.table.rowCount || recipe.hasMoreRows
                ? MainWindow::tr("Copied the command. It also lists the rows that are left out here.")
                : MainWindow::tr("Copied the command."));
    } catch (const UsageError& error) {
        tellInStatusBar(window, sentence(error.what()));
    }
}

void openAsSql(MainWindow& window)
{
    const TablePanel* table = tableWithRows(window);
    const TableRecipe recipe = table != nullptr ? table->recipe() : TableRecipe();
    Run* run = recipe.selection ? window.runs().find(recipe.selection->trace.get()) : nullptr;
    if (recipe.sql.isEmpty() || run == nullptr) {
        tellInStatusBar(window, MainWindow::tr("No query gives this table."));
        return;
    }
    window.runs().activate(run);
    window.workbench().showView(View::Sql);
    window.workbench().sql().runInEditor(recipe.sql);
}

void copyChartData(MainWindow& window)
{
    const auto* chart = qobject_cast<ChartView*>(currentPicture(window));
    if (chart == nullptr || chart->dataText().isEmpty()) {
        tellInStatusBar(window, MainWindow::tr("No chart is on show."));
    } else {
        QApplication::clipboard()->setText(chart->dataText());
        tellInStatusBar(window, MainWindow::tr("Copied the chart's data."));
    }
}

void savePicture(MainWindow& window)
{
    if (QWidget* view = currentPicture(window)) {
        window.exporter().exportPicture(*view);
    } else {
        tellInStatusBar(window, MainWindow::tr("This tab has no chart or timeline to save."));
    }
}

void focusNextPane(MainWindow& window, int direction)
{
    QList<QAbstractScrollArea*> panes = window.findChildren<QAbstractScrollArea*>();
    panes.removeIf([&](const QWidget* pane) {
        return !pane->isVisible() || pane->window() != &window || qobject_cast<const QHeaderView*>(pane) != nullptr;
    });
    // In reading order, with the docks last.
    std::ranges::sort(panes, {}, [&](const QWidget* pane) {
        return std::tuple(!window.centralWidget()->isAncestorOf(pane), rowOfPane(pane)->mapTo(&window, QPoint()).y(),
            pane->mapTo(&window, QPoint()).x());
    });
    if (!panes.empty()) {
        const qsizetype now = panes.indexOf(window.focusWidget());
        panes[now < 0 ? 0 : (now + direction + panes.size()) % panes.size()]->setFocus(Qt::TabFocusReason);
    }
}

void showContextMenu(MainWindow& window)
{
    if (QWidget* widget = window.focusWidget()) {
        const QPoint point = widget->inputMethodQuery(Qt::ImCursorRectangle).toRect().center();
        QContextMenuEvent event(QContextMenuEvent::Keyboard, point, widget->mapToGlobal(point));
        QApplication::sendEvent(widget, &event);
    }
}

} // namespace kernlane
