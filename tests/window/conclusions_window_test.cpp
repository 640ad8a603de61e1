#include "model/table/writers.h"
#include "tests/support/command.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"
#include "views/charts/sweep_view.h"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QPlainTextEdit>

namespace kernlane::test {

class ConclusionsWindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aFindingLeadsToItsPage();
    void threeRunsOpenTheSweep();
    void aHundredRunsKeepFewOpen();
    void shareWritesTheComparison();
    void twoCompilationsStandSideBySide();
};

namespace {

/// The `gemm` is 40% slower from `firstSlow` on.
QStringList writeNights(Scratch& scratch, int count, int firstSlow)
{
    QStringList paths;
    for (int night = 1; night <= count; ++night) {
        paths << scratch.write(
            QStringLiteral("n%1.json").arg(night), nightlyTrace(night, night < firstSlow ? 500 : 700));
    }
    return paths;
}

} // namespace

void ConclusionsWindowTest::aFindingLeadsToItsPage()
{
    WindowDriver driver;
    driver.drop({demoTrace("after")});
    auto& findings = driver.find<QLabel>("findings");
    VERIFY_CONTAINS(findings.text(), "Far from the roofline");
    Q_EMIT findings.linkActivated("p1");
    settle();
    QCOMPARE(driver.window().workbench().currentPage(), "efficiency");
    const Table selected = driver.table("efficiency").selectedPart();
    QCOMPARE(exactText(selected.column("op").cell(0)), "aten::mm");
}

void ConclusionsWindowTest::threeRunsOpenTheSweep()
{
    WindowDriver driver;
    const QStringList paths = writeNights(driver.scratch(), 3, 3);
    driver.drop(paths);
    TablePanel& table = driver.table("sweep");
    QCOMPARE(shownCells(table, {"kernel"}), "(step time) | gemm | norm");
    clickRow(table, 1);
    clickRow(table, 2, Qt::ControlModifier);
    const QString plotted = driver.find<SweepView>().dataText();
    QVERIFY2(
        plotted.count("gemm") >= 1 && plotted.count("norm") >= 1 && !plotted.contains("step"), qPrintable(plotted));

    QCOMPARE(driver.exportCurrentTable(), run(QStringList{"sweep", "--format", "csv"} + paths).out.toUtf8());
    driver.runCommand("Copy as command");
    QCOMPARE(QApplication::clipboard()->text(), "kernlane sweep " + paths.join(' '));

    clickButton(driver.window(), "Open in Compare");
    QCOMPARE(driver.window().runs().baseline()->name(), "n2.json");
    QCOMPARE(shownCells(driver.table("comparison"), {"kernel", "verdict"}, 1), "gemm slower");
}

void ConclusionsWindowTest::aHundredRunsKeepFewOpen()
{
    WindowDriver driver;
    driver.drop(writeNights(driver.scratch(), 100, 61));
    const RunSet& runs = driver.window().runs();
    QCOMPARE(runs.all().size(), 2U);
    clickRow(driver.table("sweep"), 1);
    QCOMPARE(driver.find<QComboBox>("sweepB").currentText(), "n61");
    clickButton(driver.window(), "Open in Compare");
    QCOMPARE(runs.baseline()->name() + ' ' + runs.candidate()->name(), "n60.json n61.json");
    QVERIFY(runs.all().size() <= 4);

    const QString workspace = driver.scratch().path("nights.kernlane");
    driver.runCommand("Save workspace as");
    driver.answerFileDialog(workspace);
    WindowDriver reopened;
    reopened.drop({workspace});
    QCOMPARE(reopened.window().runs().swept().size(), 100U);
}

void ConclusionsWindowTest::shareWritesTheComparison()
{
    WindowDriver driver;
    driver.drop({demoTrace("before"), demoTrace("after")});
    driver.runCommand("Share");
    driver.answerFileDialog(driver.scratch().path("shared.html"));
    const QString page = contentOf(driver.scratch().path("shared.html"));
    VERIFY_CONTAINS(page, "<title>after.json.gz against before.json.gz</title>");
    VERIFY_CONTAINS(page, "<h2>What changed</h2>");
}

void ConclusionsWindowTest::twoCompilationsStandSideBySide()
{
    WindowDriver driver;
    driver.drop({fixture("triton-ndjson/two-variants.ndjson")});
    driver.window().workbench().showPage("compilations");
    settle();
    VERIFY_CONTAINS(driver.find<QPlainTextEdit>("diffOfA").toPlainText(), "BLOCK = 128");
    VERIFY_CONTAINS(driver.find<QPlainTextEdit>("diffOfB").toPlainText(), "BLOCK = 256");
}

const bool hasConclusionsWindow = registerSuite<ConclusionsWindowTest>("conclusions_window");

} // namespace kernlane::test

#include "conclusions_window_test.moc"
