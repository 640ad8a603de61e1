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
    void stepsTileTheTime();
    void busyTimeIsTheMeanOverDevices();
    void earlierWorkIsNotIdle();
    void signpostsBoundTheElapsedTime();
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
    VERIFY_CONTAINS(
        run({"steps", path, "--kind", "compute"}).err, "the time of launches outside the scope counts as idle");
}

void StepsTest::stepsTileTheTime()
{
    Scratch scratch;
    const QString path = scratch.write("run.json", overlappingRun());
    const QStringList columns{"elapsed_ns", "busy_ns", "elapsed_idle_ns"};
    const QString all = "1100000 80000 1020000 | 320000 20000 300000 | 1080000 0 1080000";
    QCOMPARE(cellsOf({"steps", path}, columns), all);
    QCOMPARE(cellsOf({"steps", path, "--steps", "1", "--kind", "memory"},
                 {"busy_compute_ns", "busy_communication_ns", "busy_memory_ns"}),
        "50000 20000 10000");
    QCOMPARE(cellsOf({"steps", path, "--filter", "relu"}, columns), all);
    QCOMPARE(cellsOf({"steps", path, "--steps", "2"}, columns), "320000 20000 300000");
    QCOMPARE(run({"export", path, "--steps", "2", "-o", scratch.path("2.sqlite")}).exitCode, 0);
    QCOMPARE(cellsOf({"steps", scratch.path("2.sqlite")}, columns), "320000 20000 300000");

    // A long kernel outlasts the second step, and a launch between two steps is the third's busy time.
    const QString uneven = scratch.write("uneven.json",
        KinetoTrace()
            .annotation("ProfilerStep#1", 0, 100)
            .launch("long", 0, 900)
            .annotation("ProfilerStep#2", 100, 100)
            .launch("short", 100, 10)
            .launch("between", 950, 30)
            .annotation("ProfilerStep#3", 1000, 100)
            .launch("short", 1000, 10)
            .json());
    QCOMPARE(cellsOf({"steps", uneven}, columns), "1900000 900000 1000000 | 0 0 0 | 110000 40000 70000");
}

void StepsTest::busyTimeIsTheMeanOverDevices()
{
    Scratch scratch;
    const QString path = scratch.write("run.json",
        KinetoTrace()
            .annotation("ProfilerStep#1", 0, 2000)
            .launch("gemm", 0, 100)
            .launch("gemm", 10, 300, {}, 1)
            .launch("Memcpy", 20, 2, {}, 2)
            .json());
    QCOMPARE(cellsOf({"steps", path}, {"elapsed_ns", "busy_ns"}), "2000000 200000");
    QCOMPARE(cellsOf({"steps", path, "--device", "1"}, {"elapsed_ns", "busy_ns"}), "2000000 300000");
    QCOMPARE(cellsOf({"steps", path, "--by", "device"}, {"elapsed_idle_ns"}), "1900000 | 1700000 | 1998000");
}

void StepsTest::earlierWorkIsNotIdle()
{
    // In each step, a call returns after 0.5 µs and its kernel starts at 50,000 µs.
    const auto runWith = [](const char* callDuration) {
        KinetoTrace trace;
        for (const int step : {0, 1}) {
            trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 60'000, 100)
                .launch("gemm", step * 60'000, 10'000);
        }
        return trace.json()
            .replace(R"("ts": 1000.000)", R"("ts": 50000)")
            .replace(R"("ts": 61000.000)", R"("ts": 110000)")
            .replace("0.500", callDuration);
    };
    Scratch scratch;
    const QString path = scratch.write("queued.json", runWith("0.5"));
    QCOMPARE(cellsOf({"steps", path}, {"unrecorded_ns", "elapsed_ns", "elapsed_idle_ns"}),
        "49999500 10000000 0 | - 60000000 50000000");
    QCOMPARE(cellsOf({"gaps", path}, {"start_ns"}), "60000000");
    VERIFY_CONTAINS(run({"steps", path}).out, "The first launches wait 50 ms behind work that was not recorded");
    // A call that takes long is the host's own delay.
    QCOMPARE(cellsOf({"steps", scratch.write("slow call.json", runWith("49990")), "--steps", "0"},
                 {"unrecorded_ns", "elapsed_ns"}),
        "- 60000000");
}

void StepsTest::signpostsBoundTheElapsedTime()
{
    Scratch scratch;
    const auto runOf = [](int launches) {
        KinetoTrace trace;
        trace.launch("before", 0, 200).instant("start", 10);
        for (int index = 0; index < launches; ++index) {
            trace.launch("gemm", 300 + 100 * index, 50);
        }
        return trace.instant("stop", 900).json();
    };
    const QStringList command{"compare", scratch.write("a.json", runOf(2)), scratch.write("b.json", runOf(4))};
    // From the end of the earlier launch, at 1,200 µs, to the end of the last.
    VERIFY_CONTAINS(
        run(command + QStringList{"--signposts"}).out, "B is slower: elapsed time 250 µs → 450 µs (+80.0%)");
    VERIFY_CONTAINS(run(command).out, "Elapsed time, 450 µs → 650 µs, gets no verdict");
    VERIFY_CONTAINS(run(command + QStringList{"--start", "start"}).out, "gets no verdict");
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
    QCOMPARE(cellsOf({"gaps", path}, columns),
        "1420000 1080000 ProfilerStep#3 - 3 | 0 1000000 ProfilerStep#2 gemm 1 | 1100000 300000 <i>load gemm 2 | "
        "1070000 20000 ProfilerStep#3 relu 1");
    // Between the two gemms the device was not idle.
    QCOMPARE(cellsOf({"gaps", path, "--filter", "gemm"}, {"start_ns"}), "1420000 | 0");
    QCOMPARE(cellsOf({"gaps", path, "--steps", "1"}, {"duration_ns"}), "1000000 | 20000");
    QCOMPARE(cellsOf({"gaps", path, "--steps", "2"}, {"duration_ns"}), "300000");
}

void StepsTest::theOverviewLeadsToTheTimeline()
{
    WindowDriver driver;
    const QString path = driver.scratch().write("run.json", overlappingRun());
    driver.drop({path});
    QCOMPARE(driver.find<QLabel>("headline").text(), "PyTorch trace · 3 steps, median 1.08 ms");
    auto& findings = driver.find<QLabel>("findings");
    VERIFY_CONTAINS(findings.text(), "although its next launch is issued");
    driver.showTab("Table");
    clickRow(driver.table("steps"), 1);
    QCOMPARE(driver.exportCurrentTable(), run({"steps", path, "--format", "csv"}).out.toUtf8());
    driver.press(Qt::Key_Return);
    QCOMPARE(timeOnShow(driver), "200-1420");

    driver.press(Qt::Key_1, Qt::ControlModifier);
    driver.showTab("Steps");
    auto& chart = driver.find<BreakdownView>();
    QStringList parts;
    for (const QBarSet* set : qobject_cast<QAbstractBarSeries*>(chart.chart()->series().front())->barSets()) {
        // The first step is the top bar. The axis, 0 to 100, spans the longest step, of 1.1 ms.
        if (!set->label().isEmpty()) {
            parts << set->label() + ' ' + QString::number(set->at(2) * 1.1 / 100);
        }
    }
    QCOMPARE(parts.join(", "), "Compute 0.05, Communication 0.02, Copies 0.01, Idle 1.02");
    QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, chart.chart()->mapToPosition({50, 2}).toPoint());
    settle();
    VERIFY_CONTAINS(driver.details(), "Step: 1");
    QCOMPARE(driver.window().workbench().currentPage(), "timeline");

    driver.press(Qt::Key_1, Qt::ControlModifier);
    clickRow(driver.table("gaps"), 2);
    driver.press(Qt::Key_Return);
    QCOMPARE(timeOnShow(driver), "1100-1400");

    driver.press(Qt::Key_1, Qt::ControlModifier);
    driver.showTab("Table");
    WindowDriver::choose(driver.find<QComboBox>("by"), "Rank");
    QCOMPARE(shownCells(driver.table("steps"), {"elapsed_idle_ns"}), "2,400");
    findings.setFocus();
    driver.press(Qt::Key_Backtab);
    driver.press(Qt::Key_Return);
    QCOMPARE(driver.window().workbench().currentPage(), "timeline");
}

const bool hasSteps = registerSuite<StepsTest>("steps");

} // namespace kernlane::test

#include "steps_test.moc"
