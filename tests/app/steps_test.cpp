#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/breakdown_view.h"
#include "views/timeline/timeline_view.h"

#include <QAbstractBarSeries>
#include <QBarSet>
#include <QLabel>

namespace kernlane::test {

class StepsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void overlapsCountOnce();
    void unknownTimesStayEmpty();
    void theSlowestRankAndTheWaitForIt_data();
    void theSlowestRankAndTheWaitForIt();
    void gapsNameWhatTheHostDid();
    void theOverviewLeadsToTheTimeline();
};

namespace {

/// On the device, from 1,000 µs on: in step 1, gemm 0-40, nccl 30-60, a copy 55-70 and relu 90-100; in step 2, gemm
/// 400-420. Step 3 issues nothing.
QByteArray overlappingRun()
{
    return KinetoTrace()
        .annotation("ProfilerStep#1", 0, 200)
        .launch("gemm", 0, 40)
        .launch("nccl", 30, 30)
        .launch("Memcpy", 55, 15)
        .launch("relu", 90, 10)
        .annotation("ProfilerStep#2", 200, 300)
        .launch("gemm", 400, 20)
        .annotation("ProfilerStep#3", 500, 2000)
        .annotation("<i>load", 1110, 280)
        .annotation("tiny", 1249, 2)
        .json();
}

/// Each step has a gemm and then a collective, which ends 100 µs into the step on every rank.
QByteArray rankRun(int rank, const std::vector<double>& gemms, double clock)
{
    KinetoTrace trace;
    for (int step = 0; step < std::ssize(gemms); ++step) {
        const double start = clock + step * 200;
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step + 1), start, 200)
            .launch("gemm", start, gemms[step])
            .launch("ncclAllReduce", start + gemms[step], 100 - gemms[step]);
    }
    return trace.rank(rank, 3).json();
}

QString timeOnShow(WindowDriver& driver)
{
    const TimelineFrame frame = driver.find<TimelineView>().frame();
    const auto at
        = [&](double share) { return qRound(inUnit(frame.viewport.timeAt(frame.timeWidth() * share), unitUs)); };
    // A time that is revealed takes the middle nine tenths.
    return QStringLiteral("%1-%2").arg(at(0.05)).arg(at(0.95));
}

} // namespace

void StepsTest::overlapsCountOnce()
{
    Scratch scratch;
    const QString path = scratch.write("run.json", overlappingRun());
    const QStringList columns{"step", "duration_ns", "launches", "total_ns", "device_span_ns", "compute_ns",
        "communication_ns", "memory_ns", "idle_ns"};
    QCOMPARE(cellsOf({"steps", path}, columns),
        "1 200000 4 95000 100000 50000 20000 10000 20000 | 2 300000 1 20000 20000 20000 0 0 0 | 3 2000000 0 0 - - - - "
        "-");
    QCOMPARE(cellsOf({"steps", path, "--by", "device"}, columns), "- - 5 115000 420000 70000 20000 10000 320000");
    QCOMPARE(cellsOf({"steps", path, "--steps", "2"}, {"step", "slowest_rank"}), "2 -");
    VERIFY_CONTAINS(run({"steps", path, "--kind", "compute"}).err, "their time counts as idle");
}

void StepsTest::unknownTimesStayEmpty()
{
    const QString log = fixture("triton-ndjson/plain.ndjson");
    QCOMPARE(cellsOf({"steps", log}, {"step"}), "");
    VERIFY_CONTAINS(run({"steps", log}).err, "no steps in scope");
    QCOMPARE(cellsOf({"steps", log, "--by", "rank"}, {"total_ns", "idle_ns"}), "- -");
    QCOMPARE(cellsOf({"gaps", log}, {"duration_ns"}), "");
}

void StepsTest::theSlowestRankAndTheWaitForIt_data()
{
    QTest::addColumn<double>("clock");
    QTest::addColumn<double>("skew");

    QTest::newRow("one clock") << 1.7e15 << 0.0;
    QTest::newRow("clocks a little apart") << 1.7e15 << 4.0;
    QTest::newRow("no common clock") << 0.0 << 5000.0;
}

void StepsTest::theSlowestRankAndTheWaitForIt()
{
    QFETCH(const double, clock);
    QFETCH(const double, skew);
    Scratch scratch;
    scratch.write("0.json", rankRun(0, {50, 90, 20}, clock));
    scratch.write("1.json", rankRun(1, {80, 50, 70}, clock + skew));
    scratch.write("2.json", rankRun(2, {60, 50, 30}, clock + 2 * skew));
    QCOMPARE(cellsOf({"steps", scratch.path(), "--steps", "1..2"}, {"step", "rank", "slowest_rank", "wait_ns"}),
        "1 0 1 30000 | 1 1 1 0 | 1 2 1 20000 | 2 0 0 0 | 2 1 0 40000 | 2 2 0 40000");
    VERIFY_CONTAINS(run({"steps", scratch.path()}).out,
        "Rank 1 is the slowest in 2 of 3 steps; collectives wait up to 50 µs a step for it");
    QCOMPARE(cellsOf({"steps", scratch.path(), "--steps", "1", "--kind", "compute"}, {"slowest_rank", "wait_ns"}),
        "1 - | 1 - | 1 -");
}

void StepsTest::gapsNameWhatTheHostDid()
{
    Scratch scratch;
    const QString path = scratch.write("run.json", overlappingRun());
    const QStringList columns{"start_ns", "duration_ns", "host_op", "next_kernel", "step"};
    QCOMPARE(cellsOf({"gaps", path}, columns), "1100000 300000 <i>load gemm 2 | 1070000 20000 ProfilerStep#3 relu 1");
    // Between the two gemms the device was not idle.
    QCOMPARE(cellsOf({"gaps", path, "--filter", "gemm"}, columns), "");
    QCOMPARE(cellsOf({"gaps", path, "--steps", "1"}, {"duration_ns"}), "20000");
}

void StepsTest::theOverviewLeadsToTheTimeline()
{
    WindowDriver driver;
    const QString path = driver.scratch().write("run.json", overlappingRun());
    driver.drop({path});
    QCOMPARE(driver.find<QLabel>("headline").text(), "chrome-json · 3 steps, median 300 µs");
    auto& findings = driver.find<QLabel>("findings");
    VERIFY_CONTAINS(
        findings.text(), "The device is idle for 76% of the scope; the longest gap is 300 µs, during &lt;i&gt;load");
    clickRow(driver.table("steps"), 1);
    QCOMPARE(driver.exportCurrentTable(), run({"steps", path, "--format", "csv"}).out.toUtf8());
    driver.press(Qt::Key_Return);
    QCOMPARE(timeOnShow(driver), "200-1420");

    driver.press(Qt::Key_1, Qt::ControlModifier);
    auto& chart = driver.find<BreakdownView>();
    QStringList parts;
    for (const QBarSet* set : qobject_cast<QAbstractBarSeries*>(chart.chart()->series().front())->barSets()) {
        parts << set->label() + ' ' + QString::number(set->at(0));
    }
    QCOMPARE(parts.join(", "), "Compute 0.05, Comm. 0.02, Memory 0.01, Idle 0.02");
    QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, chart.chart()->mapToPosition({0.25, 0.03}).toPoint());
    settle();
    VERIFY_CONTAINS(driver.details(), "Step: 1");
    QCOMPARE(driver.window().workbench().currentView(), View::Timeline);

    driver.press(Qt::Key_1, Qt::ControlModifier);
    clickRow(driver.table("gaps"), 0);
    driver.press(Qt::Key_Return);
    QCOMPARE(timeOnShow(driver), "1100-1400");

    driver.press(Qt::Key_1, Qt::ControlModifier);
    WindowDriver::choose(*driver.table("steps").findChild<QComboBox*>(), "Rank");
    QCOMPARE(shownCells(driver.table("steps"), {"idle_ns"}), "320.0");
    findings.setFocus();
    driver.press(Qt::Key_Backtab);
    driver.press(Qt::Key_Return);
    QCOMPARE(shownCells(driver.table("launches"), {"kernel"}), "gemm | gemm");
}

const bool hasSteps = registerSuite<StepsTest>("steps");

} // namespace kernlane::test

#include "steps_test.moc"
