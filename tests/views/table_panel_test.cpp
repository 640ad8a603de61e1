#include "model/reports/kernels/kernel_list.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/scope/signpost_picker.h"
#include "views/table/column_widths.h"

#include <QAbstractItemModelTester>
#include <QtWidgets>

namespace kernlane::test {

class TablePanelTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init();
    void cleanup();
    void aHeaderSortsByValueAndKeepsTheSelection();
    void aSearchNarrowsAndABadOneIsSurvived();
    void noNumberIsCutAtTheEdge();
    void onlyTheLatestTableIsShown();
    void copyingGivesTheSelectedRowsAndVisibleColumns();
    void aToolTipShowsMarkupAsTyped();
    void thePickerListsEachOccurrenceAndAll();

private:
    std::unique_ptr<TablePanel> m_panel;
};

namespace {

TracePtr threeKernels()
{
    return loadBytes(KinetoTrace()
            .instant("mark", 0)
            .launch("<b>bold</b>", 1, 30)
            .launch("=sum", 5, 9)
            .launch("=sum", 7, 11)
            .instant("mark", 8)
            .launch("relu", 9, 100)
            .json());
}

Table threeKernelsTable() { return kernelTable(listKernels(*select(threeKernels(), {}), GroupBy::Kernel)); }

} // namespace

void TablePanelTest::init()
{
    m_panel = std::make_unique<TablePanel>("kernels", "Kernels");
    new QAbstractItemModelTester(m_panel->view()->model(), m_panel.get());
    m_panel->resize(1200, 300);
    m_panel->show();
    m_panel->setTable(threeKernelsTable());
    settle();
}

void TablePanelTest::cleanup() { m_panel.reset(); }

void TablePanelTest::aHeaderSortsByValueAndKeepsTheSelection()
{
    clickRow(*m_panel, 0);
    clickHeader(*m_panel, "mean_ns");
    QCOMPARE(shownCells(*m_panel, {"mean_ns"}), "100 | 30.0 | 10.0");
    clickHeader(*m_panel, "mean_ns");
    QCOMPARE(shownCells(*m_panel, {"mean_ns"}), "10.0 | 30.0 | 100");
    QCOMPARE(m_panel->view()->currentIndex().row(), 2);
}

void TablePanelTest::aSearchNarrowsAndABadOneIsSurvived()
{
    auto* search = m_panel->findChild<QLineEdit*>();
    for (const auto& [text, kernels] : {std::pair("RELU", "relu"), {"/(/", ""}, {"/^[=<]/", "<b>bold</b> | =sum"}}) {
        search->setText(text);
        settle();
        QCOMPARE(shownCells(*m_panel, {"kernel"}), kernels);
    }
}

void TablePanelTest::noNumberIsCutAtTheEdge()
{
    // A name that would like 500 and can do with 200, then two numbers.
    const std::vector<ColumnNeed> needs{{200, 300, 500, true}, {100, 100, 100}, {100, 100, 100}};
    // Text gets four shares of the room that is left over, and a number gets one.
    QCOMPARE(fitColumns(needs, 1000), (std::vector{700, 150, 150}));
    QCOMPARE(fitColumns(needs, 600), (std::vector{400, 100, 100}));
    QCOMPARE(fitColumns(needs, 450), (std::vector{250, 100, 100}));
    QCOMPARE(fitColumns(needs, 350), (std::vector{350, 100, 100}));
    QCOMPARE(fitColumns({{290, 300, 500}, {100, 100, 100}}, 350), (std::vector{350, 100}));
    QCOMPARE(fitColumns({{40, 40, 40}, {100, 100, 100}, {100, 100, 100}}, 181), (std::vector{60, 121, 100}));
}

void TablePanelTest::onlyTheLatestTableIsShown()
{
    m_panel->setTable(withRows(threeKernelsTable(), {0}));
    m_panel->setTable(withRows(threeKernelsTable(), {2}));
    settle();
    QCOMPARE(shownCells(*m_panel, {"kernel"}), "=sum");
}

void TablePanelTest::copyingGivesTheSelectedRowsAndVisibleColumns()
{
    clickRow(*m_panel, 2);
    clickRow(*m_panel, 0, Qt::ControlModifier);
    QTest::keyClick(m_panel->view(), Qt::Key_C, Qt::ControlModifier);
    settle();
    QCOMPARE(QApplication::clipboard()->text(),
        "kernel\tkind\tlaunches\ttotal_ns\tshare_pct\tmean_ns\tmedian_ns\tmin_ns\tmax_ns\tp95_ns\tstddev_ns\n"
        "relu\tcompute\t1\t100000\t66.666667\t100000\t100000\t100000\t100000\t100000\t\n"
        "'=sum\tcompute\t2\t20000\t13.333333\t10000\t10000\t9000\t11000\t10900\t1414.214\n");
}

void TablePanelTest::aToolTipShowsMarkupAsTyped()
{
    QTextDocument toolTip;
    toolTip.setHtml(m_panel->view()->model()->index(1, 0).data(Qt::ToolTipRole).toString());
    QCOMPARE(toolTip.toPlainText(), "<b>bold</b>");
}

void TablePanelTest::thePickerListsEachOccurrenceAndAll()
{
    SignpostPicker picker(SignpostPicker::Purpose::Stop);
    const QAbstractItemModelTester tester(picker.model());
    picker.offer(threeKernels(), "mark@0");
    QCOMPARE(picker.count(), 3);
    QCOMPARE(picker.itemText(1), "mark@1");
    QCOMPARE(picker.itemText(2), "mark@all");
}

const bool hasTablePanel = registerSuite<TablePanelTest>("table_panel");

} // namespace kernlane::test

#include "table_panel_test.moc"
