#include "app/gui/shell/window_commands.h"

#include "app/gui/pages/sql_page.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/shell/exporter.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/shell/table_commands.h"
#include "model/base/errors.h"
#include "model/table/writers.h"
#include "views/charts/chart_view.h"
#include "views/charts/picture.h"
#include "views/common/qt_text.h"
#include "views/table/table_panel.h"

#include <QAbstractScrollArea>
#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QHeaderView>
#include <QSplitter>
#include <QStatusBar>

#include <sstream>

namespace kernlane {
namespace {

void showStatus(MainWindow& window, const QString& message) { window.statusBar()->showMessage(message, 15'000); }

TablePanel* tableWithRows(MainWindow& window)
{
    TablePanel* table = window.workbench().currentTable();
    if (table == nullptr || !table->view()->shown().format) {
        showStatus(window, MainWindow::tr("This page shows no table."));
        return nullptr;
    }
    return table;
}

QWidget* currentPicture(MainWindow& window)
{
    const QList<QWidget*> views = picturesIn(window);
    return views.contains(window.focusWidget()) ? window.focusWidget() : views.value(0);
}

/// The splitter that holds the pane beside other panes, or else the pane itself.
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
        constexpr std::size_t maxRows = 1000;
        Table rows = table->selectedPart();
        const std::size_t all = std::exchange(rows.rowCount, std::min(rows.rowCount, maxRows));
        std::ostringstream text;
        writeMarkdown(text, rows);
        QApplication::clipboard()->setText(sourcesInMarkdown(table->origin()) + toQString(text.view()));
        showStatus(window,
            all > maxRows ? MainWindow::tr("Copied the first %1 of %2 rows. Export the table to get all rows.")
                                .arg(maxRows)
                                .arg(all)
                          : MainWindow::tr("Copied as Markdown."));
    }
}

bool leavesRowsOut(const TablePanel& table)
{
    return table.view()->shown().rows.size() < table.view()->shown().table.rowCount || table.origin().hasMoreRows;
}

void copyAsCommand(MainWindow& window)
{
    const TablePanel* table = tableWithRows(window);
    if (table == nullptr) {
        return;
    }
    try {
        QApplication::clipboard()->setText(commandFor(*table, window.runs()));
        showStatus(window,
            leavesRowsOut(*table) ? MainWindow::tr("Copied the command. It also lists the rows that are left out here.")
                                  : MainWindow::tr("Copied the command."));
    } catch (const UsageError& error) {
        showStatus(window, sentence(error.what()));
    }
}

void openAsSql(MainWindow& window)
{
    const TablePanel* table = tableWithRows(window);
    const TableOrigin origin = table != nullptr ? table->origin() : TableOrigin();
    const QString query = table != nullptr ? queryFor(*table) : QString();
    Run* run = origin.selection ? window.runs().find(origin.selection->trace.get()) : nullptr;
    if (query.isEmpty() || run == nullptr) {
        showStatus(window, MainWindow::tr("This table has no equivalent SQL query."));
        return;
    }
    window.runs().activate(run);
    window.workbench().showPage("sql");
    window.workbench().sql().runInScope(query);
    if (leavesRowsOut(*table)) {
        showStatus(window, MainWindow::tr("The query also lists the rows that the table left out."));
    }
}

void copyChartData(MainWindow& window)
{
    const auto* chart = qobject_cast<ChartView*>(currentPicture(window));
    if (chart == nullptr || chart->dataText().isEmpty()) {
        showStatus(window, MainWindow::tr("This page shows no chart."));
    } else {
        QApplication::clipboard()->setText(chart->dataText());
        showStatus(window, MainWindow::tr("Copied the chart's data."));
    }
}

void savePicture(MainWindow& window)
{
    if (QWidget* view = currentPicture(window)) {
        window.exporter().exportPicture(*view);
    } else {
        showStatus(window, MainWindow::tr("This page has no chart or timeline to save."));
    }
}

void focusNextPane(MainWindow& window, int direction)
{
    QList<QAbstractScrollArea*> panes = window.findChildren<QAbstractScrollArea*>();
    panes.removeIf([&](const QWidget* pane) {
        return !pane->isVisible() || pane->window() != &window || qobject_cast<const QHeaderView*>(pane) != nullptr;
    });
    // The panes are visited in reading order, with the docks last.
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
