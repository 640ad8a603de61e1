#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QRandomGenerator>

namespace kernlane::test {

class ServingStepsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void marksGiveTheLoad_data();
    void marksGiveTheLoad();
    void bothEnginesInOneFile();
    void nestedMarksAreOneStep();
    void aProgramsOwnNamesAreNoSteps();
    void theProfilersNumbersStay();
    void nvtxRangesAreSteps();
    void waitsAreInNoStep_data();
    void waitsAreInNoStep();
    void anIdleMarkIsAWait();
    void launchesAfterAWaitPrepareTheNextStep();
    void phasesAreSummarisedAndFiltered();
    void eachRankHasItsOwnPhases();
    void exportsKeepPhasesAndWaits();
    void stepsAndWaitsTileTheTime();
};

namespace {

/// In each step, the mark takes 100 µs. Its kernel and the sampling after it end 2,000 µs after the mark's start.
KinetoTrace& addServingStep(KinetoTrace& trace, const QString& mark, double start)
{
    return trace.annotation(mark, start, 100).launch("model", start + 10, 100).launch("sample", start + 200, 800);
}

KinetoTrace servingRun(const std::vector<std::pair<QString, double>>& steps)
{
    KinetoTrace trace;
    for (const auto& [mark, start] : steps) {
        addServingStep(trace, mark, start);
    }
    return trace;
}

/// The decode steps take 2,100, 2,300 and 2,500 µs, and the last prefill follows a wait of 10 ms.
KinetoTrace threePhases()
{
    return servingRun({{"execute_context_2(600)_generation_0(0)", 0}, {"execute_context_0(0)_generation_2(2)", 2100},
        {"execute_context_1(98)_generation_2(2)", 4200}, {"execute_context_0(0)_generation_3(3)", 6500},
        {"execute_context_0(0)_generation_1(1)", 9000}, {"execute_context_1(200)_generation_0(0)", 21'000}});
}

} // namespace

void ServingStepsTest::marksGiveTheLoad_data()
{
    QTest::addColumn<QString>("load");
    const auto row = [](const char* mark, const char* load) { QTest::newRow(mark) << load; };

    row("execute_context_2(6144)_generation_3(3)", "mixed 5 6147 -");
    row("execute_context_0(0)_generation_3(12)", "decode 3 12 -");
    row("execute_9_context_1(sq7sk20sqsq49sqsk140)_generation_2(sq2sk50sqsq2sqsk50)", "mixed 3 9 70");
    row("execute_context_2(512_77)_generation_0(0_0)", "prefill 2 512 -");
    row("execute_new_2_cached_0", "prefill 2 - -");
    row("execute_new_0_cached_7", "decode 7 - -");
    row("step[EXTEND bs=15 toks=15360]", "prefill 15 15360 -");
    row("step[prefill toks=40 bs=2]", "prefill 2 40 -");
    row("step[DECODE bs=64]", "decode 64 64 -");
    row("step[DECODE bs=4 g_sq=16 g_sk=900 g_sqsq=64 g_sqsk=3600]", "decode 4 16 900");
    row("step[MIXED bs=2]", "mixed 2 - -");
    row("step[MIXED bs=3 c=1 g=2 c_sq=9 c_sk=11 g_sq=2 g_sk=40]", "mixed 3 11 51");
    row("step[TARGET_VERIFY bs=8]", "target_verify 8 - -");
    row("step[DECODE bs=many]", "- - - -");
    row("step[DECODE bs=-4]", "- - - -");
    row("execute_context_x", "- - - -");
    row("execute_context_99999999999999999999(1)_generation_0(0)", "- - - -");
}

void ServingStepsTest::marksGiveTheLoad()
{
    QFETCH(const QString, load);
    Scratch scratch;
    const QString path = scratch.write("t.json", servingRun({{QTest::currentDataTag(), 0}}).json());
    QCOMPARE(cellsOf({"steps", path}, {"phase", "batch", "tokens", "kv_tokens", "launches"}), load + " 2");
    const QString notes = run({"steps", path, "--strict"}).err;
    QCOMPARE(notes.contains("mark does not parse"), load.startsWith('-'));
    QCOMPARE(notes.contains("phase is a guess"), QByteArray(QTest::currentDataTag()).startsWith("execute_new"));
}

void ServingStepsTest::bothEnginesInOneFile()
{
    QCOMPARE(cellsOf({"steps", fixture("chrome-json/serving-steps.json")},
                 {"step", "phase", "batch", "tokens", "launches", "total_ns"}),
        "0 decode 32 32 1 50000 | 1 decode 32 32 1 50000");
}

void ServingStepsTest::nestedMarksAreOneStep()
{
    Scratch scratch;
    KinetoTrace trace = servingRun({{"execute_context_?", 0}, {"execute_context_0(0)_generation_2(2)", 3000}});
    trace.annotation("step[EXTEND bs=2 toks=30]", 5, 50).annotation("step[DECODE bs=2 g_sk=32]", 3005, 50);
    QCOMPARE(cellsOf({"steps", scratch.write("t.json", trace.json())}, {"phase", "tokens", "kv_tokens", "duration_ns"}),
        "prefill 30 - 100000 | decode 2 32 100000");
}

void ServingStepsTest::aProgramsOwnNamesAreNoSteps()
{
    Scratch scratch;
    const QString path = scratch.write("t.json", servingRun({{"execute_model", 0}, {"step[3]", 3000}}).json());
    QCOMPARE(rowsOf({"steps", path}).size(), 0U);
    const Outcome outcome = run({"kernels", path, "--phase", "decode"});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, "needs the steps that vLLM or SGLang marks");

    const QByteArray training = servingRun({{"step[train]", 10}}).annotation("ProfilerStep#7", 0, 150).json();
    QCOMPARE(cellsOf({"steps", scratch.write("u.json", training)}, {"step", "launches"}), "7 1");
}

void ServingStepsTest::theProfilersNumbersStay()
{
    Scratch scratch;
    const KinetoTrace marks = servingRun({{"step[DECODE bs=1]", 10}, {"step[DECODE bs=2]", 3010}});
    const QByteArray inStep
        = KinetoTrace(marks).annotation("ProfilerStep#5", 0, 3000).annotation("ProfilerStep#6", 3000, 3000).json();
    QCOMPARE(cellsOf({"steps", scratch.write("a.json", inStep)}, {"step", "batch", "launches"}), "5 1 2 | 6 2 2");
    const QByteArray around = KinetoTrace(marks).annotation("ProfilerStep#5", 0, 6000).json();
    QCOMPARE(cellsOf({"steps", scratch.write("b.json", around)}, {"step", "batch", "launches"}), "0 1 2 | 1 2 2");
}

void ServingStepsTest::nvtxRangesAreSteps()
{
    Scratch scratch;
    const QString path = withSql(scratch.write("run.sqlite", contentOf(fixture("nsys-sqlite/graph-nodes.sqlite"))),
        "CREATE TABLE NVTX_EVENTS (start INTEGER, end INTEGER, eventType INTEGER, text TEXT, globalTid INTEGER);"
        "INSERT INTO NVTX_EVENTS VALUES (900, 1600, 59, 'execute_context_0(0)_generation_8(8)', 281475144482826)");
    QCOMPARE(cellsOf({"steps", path}, {"step", "phase", "batch", "launches", "elapsed_ns"}), "0 decode 8 3 3500");
    QCOMPARE(cellsOf({"kernels", path, "--by", "graph"}, {"graph", "replays", "launches"}), "graph 0 1 3");
}

void ServingStepsTest::waitsAreInNoStep_data()
{
    QTest::addColumn<QStringList>("marks");
    QTest::addColumn<int>("gap");
    QTest::addColumn<bool>("isWait");
    const QString decodeOne = "step[DECODE bs=1]";
    const QString prefillOne = "step[EXTEND bs=1 toks=50]";

    QTest::newRow("a new request") << QStringList{decodeOne, prefillOne, decodeOne} << 500 << true;
    QTest::newRow("a stall in decode") << QStringList{decodeOne, decodeOne, decodeOne} << 50'000 << false;
    QTest::newRow("a stall before a mixed step")
        << QStringList{decodeOne, "execute_context_1(50)_generation_1(1)", decodeOne} << 50'000 << false;
    QTest::newRow("a paused request goes on")
        << QStringList{decodeOne, prefillOne, "step[DECODE bs=2]"} << 50'000 << false;
    QTest::newRow("the next chunk") << QStringList{prefillOne, prefillOne, decodeOne} << 500 << false;
    QTest::newRow("too late for a chunk") << QStringList{prefillOne, prefillOne, decodeOne} << 50'000 << true;
    QTest::newRow("nothing is cached") << QStringList{prefillOne, "step[EXTEND bs=1 c_sq=9 c_sk=9]", decodeOne} << 500
                                       << true;
    QTest::newRow("a server that only prefills") << QStringList{prefillOne, prefillOne, prefillOne} << 500 << true;
}

void ServingStepsTest::waitsAreInNoStep()
{
    QFETCH(const QStringList, marks);
    QFETCH(const int, gap);
    QFETCH(const bool, isWait);
    Scratch scratch;
    const QString path
        = scratch.write("t.json", servingRun({{marks[0], 0}, {marks[1], 2000 + gap}, {marks[2], 4000 + gap}}).json());
    QCOMPARE(cellsOf({"steps", path, "--steps", "1"}, {"elapsed_ns", "request_wait_ns"}),
        isWait ? QStringLiteral("2000000 %1").arg(1000 * gap) : QStringLiteral("%1 -").arg(1000 * (2000 + gap)));
    QVERIFY(rowsOf({"steps", path, "--by", "rank"})[0]["elapsed_ns"] == 1000 * (isWait ? 6000 : 6000 + gap));
}

void ServingStepsTest::anIdleMarkIsAWait()
{
    Scratch scratch;
    KinetoTrace trace = servingRun({{"step[DECODE bs=1]", 1000}, {"step[DECODE bs=1]", 9000}});
    trace.annotation("step[IDLE bs=0]", 0, 100).annotation("step[IDLE bs=0]", 4000, 100).launch("moe", 4010, 50);
    trace.annotation("execute_context_0(0)_generation_0(0)", 11'500, 500);
    const QString path = scratch.write("t.json", trace.json());
    QCOMPARE(cellsOf({"steps", path}, {"step", "launches", "elapsed_ns", "request_wait_ns"}),
        "1 2 2000000 1000000 | 3 2 2000000 6000000");
    QCOMPARE(cellsOf({"steps", path, "--by", "phase"}, {"phase", "steps", "elapsed_ns"}),
        "decode 2 4000000 | idle - 8000000");
    // The longest idle gap is a step's own, from its start to its first kernel.
    QVERIFY(rowsOf({"gaps", path})[0]["duration_ns"] == 1'010'000);
}

void ServingStepsTest::launchesAfterAWaitPrepareTheNextStep()
{
    Scratch scratch;
    KinetoTrace trace = servingRun({{"step[DECODE bs=1]", 0}, {"step[EXTEND bs=1 toks=9]", 50'000}});
    QCOMPARE(cellsOf({"steps", scratch.write("t.json", trace.launch("Memcpy", 49'900, 5).json())},
                 {"launches", "elapsed_ns", "request_wait_ns"}),
        "2 2000000 - | 3 2100000 47900000");
}

void ServingStepsTest::phasesAreSummarisedAndFiltered()
{
    Scratch scratch;
    const QString path = scratch.write("t.json", threePhases().json());
    QCOMPARE(cellsOf({"steps", path, "--by", "phase"}, {"phase", "steps", "median_ns", "p95_ns", "elapsed_ns"}),
        "decode 3 2300000 2480000 6900000 | prefill 2 2000000 2000000 4000000 | mixed 1 2100000 2100000 2100000 | "
        "idle - - - 10000000");
    // 800 tokens in 4 ms.
    QVERIFY(rowsOf({"steps", path, "--by", "phase"})[1]["tokens_per_s"] == 200'000);
    QCOMPARE(cellsOf({"kernels", path, "--by", "phase"}, {"phase", "launches", "total_ns"}),
        "decode 6 2700000 | prefill 4 1800000 | mixed 2 900000");

    QCOMPARE(cellsOf({"steps", path, "--phase", "Prefill, mixed"}, {"step"}), "0 | 2 | 5");
    QCOMPARE(cellsOf({"steps", path, "--batch", "2.."}, {"step"}), "0 | 1 | 2 | 3");
    QCOMPARE(cellsOf({"steps", path, "--batch", "..2", "--phase", "decode"}, {"step"}), "1 | 4");
    QCOMPARE(cellsOf({"signposts", path, "--batch", "..2", "--phase", "decode"}, {"step"}), "1 | 4");
    QCOMPARE(cellsOf({"steps", path, "--phase", "decode", "--by", "rank"}, {"elapsed_ns", "launches"}), "6900000 6");
    VERIFY_CONTAINS(run({"kernels", path, "--batch", "9"}).out, "none is left after the batch size");
    VERIFY_CONTAINS(run({"kernels", path, "--phase", "decod"}).err, "The phases are decode, mixed, prefill.");
    // Steps of other sizes are neither warm-up nor cut off.
    QVERIFY(!run({"steps", path}).out.contains("looks"));
}

void ServingStepsTest::eachRankHasItsOwnPhases()
{
    Scratch scratch;
    const QString prefill = "step[EXTEND bs=1 toks=9]";
    scratch.write("run/0.json", servingRun({{prefill, 0}, {"step[DECODE bs=1]", 3000}}).rank(0).json());
    scratch.write("run/1.json", servingRun({{"step[DECODE bs=4]", 0}, {prefill, 3100}}).rank(1).json());
    QCOMPARE(cellsOf({"steps", scratch.path("run"), "--phase", "decode"}, {"step", "rank", "batch"}), "0 1 4 | 1 0 1");
}

void ServingStepsTest::exportsKeepPhasesAndWaits()
{
    Scratch scratch;
    const QString path = scratch.write("t.json", threePhases().json());
    for (const QStringList& scope : {QStringList(), {"--phase", "prefill"}, {"--range", "3ms.."}}) {
        for (const char* ending : {".sqlite", ".json"}) {
            const QString exported = scratch.path(scope.value(0) + "-export" + ending);
            QCOMPARE(run(QStringList{"export", path, "-o", exported} + scope).exitCode, 0);
            for (const char* by : {"step", "phase"}) {
                QCOMPARE(rowsOf({"steps", exported, "--by", by}).dump(),
                    rowsOf(QStringList{"steps", path, "--by", by} + scope).dump());
            }
        }
    }
}

void ServingStepsTest::stepsAndWaitsTileTheTime()
{
    const QStringList marks{"step[DECODE bs=1]", "step[DECODE bs=3]", "step[EXTEND bs=1 toks=9]", "step[MIXED bs=2]",
        "step[IDLE bs=0]", "step[?]"};
    QRandomGenerator random(19);
    Scratch scratch;
    for (int trial = 0; trial < 60; ++trial) {
        std::vector<std::pair<QString, double>> steps{{marks.front(), 0}};
        for (int step = 1; step < 12; ++step) {
            steps.emplace_back(
                marks[random.bounded(step < 11 ? 6 : 4)], steps.back().second + random.bounded(300, 9000));
        }
        const QString path = scratch.write("t.json", servingRun(steps).json());
        const nlohmann::json rows = rowsOf({"steps", path});
        double covered = sumOf(rows, "elapsed_ns");
        for (const nlohmann::json& row : rows) {
            covered += row["request_wait_ns"].is_null() ? 0 : row["request_wait_ns"].get<double>();
        }
        QCOMPARE(covered, 1000 * (steps.back().second + 2000));
        QCOMPARE(sumOf(rowsOf({"steps", path, "--by", "phase"}), "elapsed_ns"), covered);
    }
}

const bool hasServingStepsTest = registerSuite<ServingStepsTest>("serving_steps");

} // namespace kernlane::test

#include "serving_steps_test.moc"
