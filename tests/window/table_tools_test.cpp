#include "app/gui/pages/sql_page.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/drift_view.h"
#include "views/charts/scatter_view.h"
#include "views/table/column_filter.h"
#include "views/table/totals_row.h"

#include <QtWidgets>

namespace kernlane::test {

/// Filters, totals, copies and charts, on the Kernels page of a trace with four launches of gemm and two others.
class TableToolsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init();
    void cleanup();
    void conditions_data();
    void conditions();
    void aFilterIsTypedExplainedAndRemoved();
    void totalsFollowTheRowsOnShow();
    void theFirstColumnStaysInSight();
    void equalValuesAreShownOnce();
    void twoLaunchesStandSideBySide();
    void enterSelectsTheCurrentRow();
    void aSlowTableIsDimmed();
    void theExportOffersSelectedRowsAndAllColumns();
    void commandsGiveTheTableOnShow();
    void aTableWithNoCommandSaysSo();
    void markdownNamesTheFileAndTheScope();
    void aTableOpensAsSql();
    void chartsLeadToTheirRows();
    void aComparisonScattersAndExpands();

private:
    [[nodiscard]] TablePanel& kernels() const { return m_driver->table("kernels"); }
    [[nodiscard]] TablePanel& launches() const { return m_driver->table("launches"); }
    void checkCommandOf(const QString& table);

    std::unique_ptr<WindowDriver> m_driver;
};

namespace {

const QString awkwardKernel = "-it's $(a) `b`\x1b";

QByteArray sixLaunches(double slowest)
{
    return KinetoTrace()
        .annotation("ProfilerStep#1", 0, 700)
        .launch("gemm", 1, 100, "[[4, 8]]")
        .instant("start", 150)
        .launch("gemm", 200, 100, "[[4, 8]]")
        .launch("gemm", 400, 110, "[[4, 8]]")
        .launch("gemm", 600, slowest, "[[9, 8]]")
        .launch("norm", 1100, 60)
        .launch(awkwardKernel, 1200, 30)
        .json();
}

void clickInChart(ChartView& view, QPointF value)
{
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.chart()->mapToPosition(value).toPoint());
    settle();
}

QString selectedCell(const TablePanel& panel, const char* column)
{
    const Table part = panel.selectedPart();
    return part.rowCount == 1 ? QString::fromStdString(conditionValue(part.column(column).cell(0))) : "not one row";
}

} // namespace

void TableToolsTest::init()
{
    m_driver = std::make_unique<WindowDriver>();
    m_driver->drop({m_driver->scratch().write("a's run.json", sixLaunches(400))});
    m_driver->press(Qt::Key_3, Qt::ControlModifier);
}

void TableToolsTest::cleanup() { m_driver.reset(); }

void TableToolsTest::checkCommandOf(const QString& table)
{
    m_driver->table(table).setFocus();
    QApplication::clipboard()->clear();
    m_driver->press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    const QString command = QApplication::clipboard()->text();
    QVERIFY2(command.startsWith("kernlane ") && !command.contains('\x1b'), qPrintable(table));
    QProcess shell;
    shell.start("bash", {"-c", "kernlane() { \"$0\" \"$@\" --format csv; }\n" + command, KERNLANE_PROGRAM});
    QVERIFY(shell.waitForFinished() && m_driver->table(table).view()->model()->rowCount() > 0);
    QCOMPARE(command + shell.readAllStandardOutput(), command + m_driver->exportCurrentTable());
}

void TableToolsTest::conditions_data()
{
    QTest::addColumn<QString>("column");
    QTest::addColumn<QString>("condition");
    QTest::addColumn<QString>("totals");
    for (const auto& [column, condition, totals] : std::vector<std::array<const char*, 3>>{{"total_ns", ">60us", "710"},
             {"total_ns", ">=0.06ms", "710 | 60.0"}, {"total_ns", "<60000ns", "30.0"},
             {"total_ns", "30us..60us", "60.0 | 30.0"}, {"total_ns", "!=60us", "710 | 30.0"}, {"launches", "4", "710"},
             {"launches", "<=1.5", "60.0 | 30.0"}, {"share_pct", "=7.5%", "60.0"}, {"stddev_ns", "=", "60.0 | 30.0"},
             {"stddev_ns", "<1s", "710"}, {"kernel", "M", "710 | 60.0"}, {"kernel", "/m$/", "710 | 60.0"},
             {"kernel", "=gem", ""}, {"kernel", "!=gemm", "60.0 | 30.0"}}) {
        QTest::addRow("%s %s", column, condition) << column << condition << totals;
    }
}

void TableToolsTest::conditions()
{
    QFETCH(const QString, column);
    QFETCH(const QString, condition);
    kernels().setFilter(column.toStdString(), condition.toStdString());
    settle();
    QTEST(shownCells(kernels(), {"total_ns"}), "totals");
}

void TableToolsTest::aFilterIsTypedExplainedAndRemoved()
{
    useCellMenu(kernels(), 0, "total_ns", {"Filter by Total"});
    m_driver->answerDialog(">much");
    VERIFY_CONTAINS(m_driver->find<QLabel>("conditionHelp").text(), "is not a time with a unit");
    // A bare number is in the unit of the heading.
    m_driver->answerDialog("<100");
    QCOMPARE(shownCells(kernels(), {"total_ns"}), "60.0 | 30.0");
    useCellMenu(kernels(), 0, "kernel", {"Hide rows where Kernel is norm"});
    QCOMPARE(shownCells(kernels(), {"total_ns"}), "30.0");
    clickButton(kernels(), "Total: <100µs");
    QCOMPARE(shownCells(kernels(), {"total_ns"}), "710 | 30.0");
}

void TableToolsTest::totalsFollowTheRowsOnShow()
{
    const auto& totals = m_driver->find<TotalsRow>();
    QCOMPARE(totals.accessibleDescription(), "Launches 6, Total (µs) 800, Share 100.0%");
    useCellMenu(kernels(), 1, "kernel", {"Hide rows"});
    QCOMPARE(totals.accessibleDescription(), "Launches 5, Total (µs) 740, Share 92.5%");
}

void TableToolsTest::theFirstColumnStaysInSight()
{
    TableView& view = *kernels().view();
    view.setColumnWidth(static_cast<int>(view.visibleColumns().back()), 900);
    settle();
    const QRect names(0, 0, view.columnWidth(0) - 1, view.rowHeight(0) * 3);
    const QImage before
        = view.viewport()->grab(names).toImage().copy(0, view.rowHeight(0), names.width(), view.rowHeight(0) * 2);
    view.horizontalScrollBar()->setValue(300);
    QCOMPARE(view.columnViewportPosition(0), -300);
    QVERIFY(view.viewport()->grab(names).toImage().copy(0, view.rowHeight(0), names.width(), view.rowHeight(0) * 2)
        == before);
    clickRow(kernels(), 1);
    QCOMPARE(view.currentIndex().data().toString(), "norm");
    QCOMPARE(view.horizontalScrollBar()->value(), 300);
}

void TableToolsTest::equalValuesAreShownOnce()
{
    QCOMPARE(m_driver->find<QLabel>("uniformValues").text(),
        "In all rows: Op op_gemm; Device 0; Stream 7; Kernel gemm; Kind compute");
    const Table& table = launches().view()->shown().table;
    QVERIFY(launches().view()->isColumnHidden(static_cast<int>(table.find("op").value_or(0))));
    QVERIFY(!launches().view()->isColumnHidden(static_cast<int>(table.find("shape").value_or(0))));
    QCOMPARE(shownCells(launches(), {"since_issue_ns"}, 1), "1,000");
}

void TableToolsTest::twoLaunchesStandSideBySide()
{
    clickRow(launches(), 1);
    clickRow(launches(), 3, Qt::ControlModifier);
    const QTreeWidget& tree = *m_driver->window().docks().at(1)->findChild<QTreeWidget*>();
    QCOMPARE(tree.headerItem()->text(1) + tree.headerItem()->text(2), "#1#3");
    const QTreeWidgetItem& first = *tree.topLevelItem(0)->child(0);
    QCOMPARE((QStringList{first.text(0), first.text(1), first.text(2)}), (QStringList{"Duration", "100 µs", "400 µs"}));
    VERIFY_CONTAINS(m_driver->details().section("Equal", 1), "Name: gemm");
    VERIFY_CONTAINS(m_driver->details().section("Equal", 0, 0), "Shape: 4×8");
}

void TableToolsTest::enterSelectsTheCurrentRow()
{
    QWidget& rows = *kernels().view()->viewport();
    QTest::mouseClick(&rows, Qt::LeftButton, {}, {10, rows.height() - 2});
    settle();
    QCOMPARE(shownCells(launches(), {}), "");
    m_driver->press(Qt::Key_Return);
    QCOMPARE(selectedCell(launches(), "kernel"), "gemm");
}

void TableToolsTest::aSlowTableIsDimmed()
{
    const auto picture = [this] { return kernels().view()->viewport()->grab().toImage(); };
    kernels().view()->setShown(kernels().view()->shown());
    const QImage fresh = picture();
    kernels().view()->markStale();
    QCOMPARE(picture(), fresh);
    QTRY_VERIFY(picture() != fresh);
    kernels().view()->setShown(kernels().view()->shown());
    QCOMPARE(picture(), fresh);
}

void TableToolsTest::theExportOffersSelectedRowsAndAllColumns()
{
    useCellMenu(kernels(), 1, "kernel", {"Columns", "Kind"});
    m_driver->press(Qt::Key_E, Qt::ControlModifier);
    auto& kinds = m_driver->find<QComboBox>("fileTypeCombo");
    QCOMPARE(kinds.itemText(0), "CSV of 3 rows (*.csv)");
    kinds.setCurrentText("CSV of 1 selected row with all columns (*.csv)");
    m_driver->answerFileDialog(m_driver->scratch().path("one.csv"));
    const QList<QByteArray> lines = contentOf(m_driver->scratch().path("one.csv")).trimmed().split('\n');
    QCOMPARE(lines.size(), 2);
    QVERIFY(lines.back().startsWith("norm,compute,1,60000,"));
}

void TableToolsTest::commandsGiveTheTableOnShow()
{
    m_driver->pick("start", "start@0");
    clickHeader(kernels(), "min_ns");
    clickRow(kernels(), 2);
    checkCommandOf("launches");
    for (const char* grouping : {"Kernel", "Kernel and shape", "Op", "Kind", "Device", "Rank", "Family", "Step"}) {
        WindowDriver::choose(*kernels().findChild<QComboBox*>(), grouping);
        kernels().view()->selectRow(0);
        settle();
        checkCommandOf("kernels");
        checkCommandOf("launches");
    }
    m_driver->press(Qt::Key_1, Qt::ControlModifier);
    m_driver->showTab("Table");
    checkCommandOf("steps");
    checkCommandOf("gaps");

    m_driver->drop({m_driver->scratch().write("b.json", sixLaunches(500))}, nullptr, Qt::AlignRight);
    checkCommandOf("comparison");
    m_driver->press(Qt::Key_7, Qt::ControlModifier);
    m_driver->window().workbench().sql().runInEditor(
        "-- both\nSELECT sum(duration_ns) FROM a.launches UNION SELECT count(*) FROM b.launches");
    settle();
    checkCommandOf("query");
    m_driver->press(Qt::Key_4, Qt::ControlModifier);
    clickButton(m_driver->window(), "Same scope");
    m_driver->type("filter", "gemm");
    checkCommandOf("comparison");
    clickButton(m_driver->window(), "Launches");
    checkCommandOf("candidate-launches");
}

void TableToolsTest::aTableWithNoCommandSaysSo()
{
    m_driver->drop({m_driver->scratch().write(
        "ci.zip", zipOf({{"a.json", sixLaunches(1)}, {"b.json", KinetoTrace().launch("other", 0, 1).json()}}))});
    QApplication::clipboard()->setText("as it was");
    m_driver->press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    VERIFY_CONTAINS(m_driver->window().statusBar()->currentMessage(), "ci.zip holds other runs too");
    QCOMPARE(QApplication::clipboard()->text(), "as it was");
}

void TableToolsTest::markdownNamesTheFileAndTheScope()
{
    m_driver->type("steps", "1");
    useCellMenu(kernels(), 0, "kernel", {"Copy as Markdown"});
    const QStringList lines = QApplication::clipboard()->text().split('\n');
    QCOMPARE(lines.value(0), "- **a's run.json**, scope --steps 1");
    QVERIFY2(lines.value(4).simplified().startsWith("| gemm | 4 | 710 |"), qPrintable(lines.join('\n')));
}

void TableToolsTest::aTableOpensAsSql()
{
    useCellMenu(kernels(), 0, "kernel", {"Open as SQL"});
    QCOMPARE(shownCells(m_driver->table("query"), {"kernel", "launches"}, 2), "gemm 4 | norm 1");

    m_driver->window().workbench().showPage("kernels");
    kernels().setSort("kernel", SortOrder::Descending);
    settle();
    const QString sorted = shownCells(kernels(), {"kernel"});
    VERIFY_CONTAINS(sorted, "norm | gemm");
    useCellMenu(kernels(), 0, "kernel", {"Open as SQL"});
    QCOMPARE(shownCells(m_driver->table("query"), {"kernel"}), sorted);

    m_driver->runCommand("open as sql");
    QCOMPARE(m_driver->window().statusBar()->currentMessage(), "This table has no equivalent SQL query.");
}

void TableToolsTest::chartsLeadToTheirRows()
{
    clickInChart(m_driver->find<ChartView>(), {118, 1});
    QCOMPARE(shownCells(launches(), {"duration_ns"}), "100 | 100 | 110");

    m_driver->showTab("Over time");
    clickInChart(m_driver->find<DriftView>(), {3, 400});
    QCOMPARE(selectedCell(launches(), "launch"), "3");
    m_driver->runCommand("copy chart data");
    QCOMPARE(QApplication::clipboard()->text(), "launch\tduration_ns\n0\t100000\n1\t100000\n2\t110000\n3\t400000\n");

    m_driver->showTab("Largest");
    clickInChart(m_driver->find<BarListView>(), {4, 1});
    QCOMPARE(selectedCell(kernels(), "kernel"), "norm");
}

void TableToolsTest::aComparisonScattersAndExpands()
{
    m_driver->drop({m_driver->scratch().write("b.json", sixLaunches(800))}, nullptr, Qt::AlignRight);
    TablePanel& rows = m_driver->table("comparison");
    m_driver->showTab("B against A");
    clickInChart(m_driver->find<ScatterView>(), {std::log10(310e6), std::log10(310e6)});
    QCOMPARE(selectedCell(rows, "shape"), "4,8");

    WindowDriver::choose(*rows.findChild<QComboBox*>(), "Kernel");
    useCellMenu(rows, 0, "kernel", {"Expand into its shapes"});
    QCOMPARE(shownCells(rows, {"shape", "cand_ns"}), "9×8 800 | 4×8 310");
}

const bool hasTableTools = registerSuite<TableToolsTest>("table_tools");

} // namespace kernlane::test

#include "table_tools_test.moc"
