#include "model/reports/report.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QRegularExpression>

namespace kernlane {

Report callersReport(); // NOLINT(readability-redundant-declaration): a unity build has seen the definition.

} // namespace kernlane

namespace kernlane::test {

/// Registers the example of docs/adding-a-report.md, and checks all that the guide promises for it.
class NewReportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void theGuideQuotesCompiledCode();
    void getsASubcommandWithHelp();
    void keepsItsEventsOnManyRanks();
    void sortsRowsAmongTheirSiblings();
    void getsAnSqlTable();
    void getsAPageACommandAndAWorkspaceKey();

private:
    QString writeRank(int rank);

    Scratch m_scratch;
    QString m_trace;
};

QString NewReportTest::writeRank(int rank)
{
    KinetoTrace trace;
    trace.rank(rank, 3).annotation("backward", 0, 50).launch("a", 10, 5).launch("b", 20, 7);
    trace.annotation("forward", 100, 50).launch("a", 110, 30);
    trace.raw(R"({"ph": "X", "cat": "cuda_runtime", "name": "cudaMemcpyAsync", "pid": 50, "tid": 50, "ts": 200,
        "dur": 1, "args": {"correlation": 7}})");
    trace.raw(R"({"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD", "pid": 0, "tid": 7, "ts": 1200, "dur": 2,
        "args": {"correlation": 7, "bytes": 4096}})");
    return m_scratch.write(QStringLiteral("run/rank-%1.json").arg(rank), trace.json());
}

void NewReportTest::initTestCase()
{
    // This stands for the line in model/reports/registry.cmake.
    const_cast<std::vector<Report>&>(reports()).push_back(callersReport());
    m_trace = writeRank(0);
}

void NewReportTest::theGuideQuotesCompiledCode()
{
    const QString root = KERNLANE_SOURCE_DIR "/";
    const QRegularExpression quote("<!-- (\\S+) -->\n```cpp\n(.*?)```", QRegularExpression::DotMatchesEverythingOption);
    const QString guide = contentOf(root + "docs/adding-a-report.md");
    qsizetype quotes = 0;
    for (const QRegularExpressionMatch& match : quote.globalMatch(guide)) {
        VERIFY_CONTAINS(QString(contentOf(root + match.captured(1))).simplified(), match.captured(2).simplified());
        ++quotes;
    }
    QVERIFY(quotes > 0);
    QCOMPARE(quotes, guide.count("```cpp"));
}

void NewReportTest::getsASubcommandWithHelp()
{
    QCOMPARE(cellsOf({"callers", m_trace, "--depth", "2"}, {"caller", "depth", "total_ns", "bytes"}),
        "backward 0 12000 - | op_a 1 5000 - | op_b 1 7000 - | cudaMemcpyAsync 0 2000 4096 | "
        "forward 0 30000 - | op_a 1 30000 -");
    QCOMPARE(cellsOf({"callers", m_trace, "--filter", "b"}, {"caller"}), "backward | op_b | cudaLaunchKernel");
    VERIFY_CONTAINS(run({"callers", m_trace}).out, "\n· op_b");
    VERIFY_CONTAINS(run({"--help"}).out, "Total the launches by the host events");
    VERIFY_CONTAINS(run({"callers", "--help"}).out, "How many levels of callers");
    const Outcome refused = run({"callers", m_trace, "--depth", "deep"});
    QCOMPARE(refused.exitCode, 2);
    VERIFY_CONTAINS(refused.err, "--depth");
}

void NewReportTest::keepsItsEventsOnManyRanks()
{
    QCOMPARE(cellsOf({"callers", m_trace, writeRank(1), writeRank(2), "--depth", "1"}, {"total_ns", "bytes"}),
        "36000 - | 6000 12288 | 90000 -");
}

void NewReportTest::sortsRowsAmongTheirSiblings()
{
    QCOMPARE(cellsOf({"callers", m_trace, "--depth", "2", "--sort=-total_ns"}, {"caller"}),
        "forward | op_a | backward | op_b | op_a | cudaMemcpyAsync");
}

void NewReportTest::getsAnSqlTable()
{
    QCOMPARE(cellsOf({"sql", "SELECT count(*) AS n FROM callers", m_trace}, {"n"}), "9");
    QCOMPARE(cellsOf({"sql", R"(SELECT sum(total_ns) AS t FROM "callers --depth 1")", m_trace}, {"t"}), "44000");
}

void NewReportTest::getsAPageACommandAndAWorkspaceKey()
{
    const QString workspace = m_scratch.path("saved.kernlane");
    {
        WindowDriver driver;
        driver.drop({m_trace});
        driver.runCommand("Callers");
        QCOMPARE(driver.table("callers").view()->model()->rowCount(), 9);
        driver.type("depth", "1");
        QCOMPARE(shownCells(driver.table("callers"), {"caller"}), "backward | cudaMemcpyAsync | forward");
        driver.table("callers").view()->setFocus();
        driver.runCommand("Copy as command");
        QCOMPARE(QApplication::clipboard()->text(), "kernlane callers " + m_trace + " --depth 1");
        driver.press(Qt::Key_S, Qt::ControlModifier);
        driver.answerFileDialog(workspace);
    }
    VERIFY_CONTAINS(QString(contentOf(workspace)), "\"callers/Depth\"");
    WindowDriver driver;
    driver.drop({workspace});
    QCOMPARE(driver.find<QLineEdit>("depth").text(), "1");
    QCOMPARE(driver.table("callers").view()->model()->rowCount(), 3);
}

const bool hasNewReport = registerSuite<NewReportTest>("new_report");

} // namespace kernlane::test

#include "new_report_test.moc"
