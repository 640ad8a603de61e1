#include "model/reports/compare/comparison.h"
#include "model/reports/gaps/idle_gaps.h"
#include "model/trace/device_launches.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <cmath>

namespace kernlane::test {

class StepMarksTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void rangesAreSteps();
    void stretchesBetweenPointsAreSteps();
    void theStepsFilterTakesTheNewNumbers();
    void gapsAndSqlShowTheNewSteps();
    void oneSideOfAComparisonCanBeMarked();
    void aComparisonWarnsIfMostTimeIsInNoStep();
    void earlierWorkOnAnotherStreamDoesNotShortenAStep();
    void eachDeviceCountsItsOwnRanges();
    void aRankWithoutTheMarksIsReported();
    void badMarksAreRefused();
    void theRecordedStepsAreSharedAndUnchanged();

private:
    Scratch m_scratch;
    QString m_path;
};

void StepMarksTest::initTestCase()
{
    // Each kernel starts 1,000 µs after its issue. The third "iter" is nested in the second.
    KinetoTrace trace;
    trace.annotation("ProfilerStep#7", 0, 10'000)
        .launch("setup", 10, 5)
        .instant("tick", 50)
        .annotation("iter", 100, 100)
        .launch("gemm", 110, 300)
        .launch("relu", 150, 20)
        .instant("tick", 2050)
        .annotation("iter", 2100, 100)
        .annotation("iter", 2110, 20)
        .launch("gemm", 2120, 400)
        .launch("between", 3000, 10)
        .instant("tick", 5050)
        .annotation("iter", 5100, 100)
        .launch("gemm", 5110, 510)
        .instant("once", 6000);
    m_path = m_scratch.write("trace.json", trace.json());
}

void StepMarksTest::rangesAreSteps()
{
    QCOMPARE(cellsOf({"launches", m_path, "--step-marks", "iter"}, {"kernel", "step"}),
        "setup - | gemm 0 | relu 0 | gemm 1 | between - | gemm 2");
    QCOMPARE(cellsOf({"kernels", m_path, "--step-marks", "iter", "--by", "step"}, {"step", "launches", "total_ns"}),
        "2 1 510000 | 1 1 400000 | 0 2 320000 | - 2 15000");
    // The steps end with their kernels, at 1410, 3520 and 6620 µs. The first begins when "setup" ends, at 1015 µs, and
    // the others with their ranges, at 2100 and 5100 µs. The kernel "between" is in neither.
    QCOMPARE(cellsOf({"steps", m_path, "--step-marks", "iter"}, {"step", "duration_ns", "elapsed_ns", "busy_ns"}),
        "0 100000 395000 300000 | 1 100000 1420000 400000 | 2 100000 1520000 510000");
}

void StepMarksTest::stretchesBetweenPointsAreSteps()
{
    QCOMPARE(cellsOf({"launches", m_path, "--step-marks", "tick"}, {"step"}), "- | 0 | 0 | 1 | 1 | -");
    QCOMPARE(cellsOf({"steps", m_path, "--step-marks", "tick"}, {"step", "duration_ns", "total_ns", "elapsed_ns"}),
        "0 2000000 320000 1035000 | 1 3000000 410000 3000000");
}

void StepMarksTest::theStepsFilterTakesTheNewNumbers()
{
    const QStringList scope{m_path, "--step-marks", "iter", "--steps", "1..2"};
    QCOMPARE(cellsOf(QStringList{"launches"} + scope, {"duration_ns"}), "400000 | 510000");
    QCOMPARE(cellsOf(QStringList{"steps", "--by", "rank"} + scope, {"elapsed_ns"}), "2940000");
    QCOMPARE(cellsOf(QStringList{"signposts"} + scope, {"name", "step"}), "iter 1 | iter - | tick - | iter 2");
    VERIFY_CONTAINS(run({"kernels", m_path, "--step-marks", "iter", "--steps", "7"}).err, "Its steps are 0..2.");
}

void StepMarksTest::gapsAndSqlShowTheNewSteps()
{
    QStringList gaps;
    for (const IdleGap& gap : longestGaps(select(loadFile(m_path), {.stepMarks = "iter"}))) {
        gaps << QStringLiteral("%1 in %2").arg(inUnit(gap.time.length(), unitUs)).arg(gap.step.valueOr(-1));
    }
    QCOMPARE(gaps.join(", "), "1020 in 1, 1010 in 2, 95 in 0");
    QCOMPARE(cellsOf({"sql", "SELECT step, sum(duration_ns) AS ns FROM launches GROUP BY step ORDER BY step", m_path,
                         "--step-marks", "tick"},
                 {"step", "ns"}),
        "- 515000 | 0 320000 | 1 410000");
}

void StepMarksTest::oneSideOfAComparisonCanBeMarked()
{
    KinetoTrace trace;
    for (int step = 0; step < 3; ++step) {
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step + 11), step * 2000, 2000);
        trace.launch("gemm", step * 2000 + 10, 600);
    }
    const QString stepped = m_scratch.write("stepped.json", trace.json());
    const ComparisonPtr comparison
        = compare(select(loadFile(m_path), {.stepMarks = "iter"}), select(loadFile(stepped), {}), {});
    QCOMPARE(comparison->per, Per::Step);
    QCOMPARE(inUnit(*comparison->total.base.time, unitUs), (320 + 400 + 510) / 3.0);
    QCOMPARE(inUnit(*comparison->total.candidate.time, unitUs), 600.0);
    QCOMPARE((*comparison->elapsed.time.base).count(), std::llround((395 + 1420 + 1520) * 1e6 / 3));
    VERIFY_CONTAINS(run({"compare", m_path, stepped, "--base-step-marks", "iter"}).err, "per step (3 → 3 steps)");
}

void StepMarksTest::aComparisonWarnsIfMostTimeIsInNoStep()
{
    KinetoTrace trace;
    for (const int start : {0, 5000, 10'000}) {
        trace.annotation("forward", start, 100).launch("short", start + 10, 20);
        trace.annotation("backward", start + 2000, 100).launch("long", start + 2010, 80);
    }
    const QString path = m_scratch.write("passes.json", trace.json());
    const Outcome outcome = run({"compare", path, path, "--step-marks", "forward", "--strict"});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, "3 (240 µs). That is most of its kernel time");
    QCOMPARE(run({"compare", path, path, "--step-marks", "backward", "--strict"}).exitCode, 0);
}

void StepMarksTest::earlierWorkOnAnotherStreamDoesNotShortenAStep()
{
    // "early" runs from 1,010 to 1,510 µs, and the step's own kernel from 1,110 to 1,710 µs. "late" is in no step.
    KinetoTrace trace;
    trace.launch("early", 10, 500).annotation("iter", 100, 100).launch("own", 110, 600).launch("late", 5000, 1);
    const QString path = m_scratch.write("overlap.json", trace.json());
    QCOMPARE(cellsOf({"steps", path, "--step-marks", "iter"}, {"elapsed_ns"}), "600000");
    QCOMPARE(cellsOf({"gaps", path, "--step-marks", "iter"}, {"step"}), "");
}

void StepMarksTest::eachDeviceCountsItsOwnRanges()
{
    // Device 1 runs each program 5 µs after device 0, so the ranges of the two overlap.
    std::vector<Source> sources(1);
    Source& source = sources.front();
    for (const int start : {0, 5, 20, 25}) {
        const Picoseconds time = start * unitUs.length;
        const std::int64_t device = start % 2;
        source.launches.add({.start = time, .duration = unitUs.length, .device = device});
        source.signposts.emplace_back(timedSignpost(source.strings.intern("jit"), time, time + 10 * unitUs.length))
            .device
            = device;
    }
    placeSignpostsByTime(source);
    placeDeviceSignposts(source);
    const SelectionPtr selection
        = select(std::make_shared<const Trace>("chips", std::move(sources)), {.stepMarks = "jit"});
    std::vector<std::int64_t> steps;
    for (const SelectedLaunch& launch : selection->launches) {
        steps.push_back(selection->allSteps->stepOf(launch.ref).valueOr(-1));
    }
    QCOMPARE(steps, (std::vector<std::int64_t>{0, 0, 1, 1}));
    QCOMPARE(selection->steps, (std::vector<std::int64_t>{0, 1}));
}

void StepMarksTest::aRankWithoutTheMarksIsReported()
{
    m_scratch.write("ranks/0.json", KinetoTrace().rank(0).annotation("iter", 0, 20).launch("a", 10, 1).json());
    m_scratch.write("ranks/1.json", KinetoTrace().rank(1).launch("b", 10, 1).json());
    const QStringList command{"launches", m_scratch.path("ranks"), "--step-marks", "iter"};
    QCOMPARE(cellsOf(command, {"kernel", "step"}), "a 0 | b -");
    VERIFY_CONTAINS(run(command).err, "1.json, so its launches are in no step");
    QVERIFY(!run(command + QStringList{"--rank", "0"}).err.contains("in no step"));
}

void StepMarksTest::badMarksAreRefused()
{
    for (const auto& [name, message] : {std::pair("itr", "The nearest are"), {"iter@0", "no signpost \"iter@0\""},
             {"once", "is a single point"}, {"", "name is empty"}}) {
        const Outcome outcome = run({"steps", m_path, "--step-marks", name});
        QCOMPARE(outcome.exitCode, 2);
        VERIFY_CONTAINS(outcome.err, message);
    }
    for (const char* file : {"out.sqlite", "out.json"}) {
        const Outcome outcome = run({"export", m_path, "--step-marks", "iter", "-o", m_scratch.path(file)});
        QCOMPARE(outcome.exitCode, 2);
        VERIFY_CONTAINS(outcome.err, "cannot hold the steps of --step-marks");
        QVERIFY(!QFile::exists(m_scratch.path(file)));
        // The advice holds: an export without the marks takes them later.
        QCOMPARE(run({"export", m_path, "-o", m_scratch.path(file)}).exitCode, 0);
        QCOMPARE(cellsOf({"steps", m_scratch.path(file), "--step-marks", "iter"}, {"elapsed_ns"}),
            "395000 | 1420000 | 1520000");
    }
}

void StepMarksTest::theRecordedStepsAreSharedAndUnchanged()
{
    const TracePtr trace = loadFile(m_path);
    QCOMPARE(select(trace, {.stepMarks = "iter"})->steps.size(), 3U);
    const SelectionPtr recorded = select(trace, {});
    QVERIFY(recorded->allSteps == trace->recordedSteps());
    QCOMPARE(recorded->steps, std::vector<std::int64_t>{7});
}

const bool hasStepMarksSuite = registerSuite<StepMarksTest>("step_marks");

} // namespace kernlane::test

#include "step_marks_test.moc"
