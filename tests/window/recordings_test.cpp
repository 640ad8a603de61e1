#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/synthetic_recording.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"

#include <QLabel>

namespace kernlane::test {

/// Which files are repeats of a run, which are its parts, and which are copies.
class RecordingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void repeatsAreAveragedAndRanksAdded();
    void thePauseBetweenRecordingsIsNotIdle();
    void ranksJoinTheNearestRecording();
    void filesWithNoRankAreToldApartByTime();
    void partsAddUp();
    void copiesCountOnce_data();
    void copiesCountOnce();
    void nearCopiesAreKept();
    void unlikeFilesAreNoRepeats();
    void theWindowGroupsAsTheCommandLineDoes();
    void sidesWithOneNameGetTwoLabels();
};

namespace {

constexpr double someDate = 1.7e15;
constexpr double tenMinutes = 600e6;

/// Two steps of 2 ms, each with one gemm. Rank -1 is none.
KinetoTrace twoGemms(int rank, double start, double duration, int device = 0)
{
    KinetoTrace trace;
    for (const int step : {0, 1}) {
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step + 1), start + 2000 * step, 2000)
            .launch("gemm", start + 2000 * step, duration + step, {}, device);
    }
    return rank < 0 ? trace : trace.rank(rank);
}

QByteArray tritonLaunches(const QByteArray& kernel, int count, int process = 7)
{
    return (R"({"event_type": "launch", "pid": )" + QByteArray::number(process) + R"(, "name": ")" + kernel
        + R"(", "grid": [1], "timestamp": "2025-01-02T03:04:05"})" + '\n')
        .repeated(count);
}

QString baselineOf(const QString& path) { return cellsOf({"compare", path, path}, {"base_launches", "base_ns"}); }

} // namespace

void RecordingsTest::repeatsAreAveragedAndRanksAdded()
{
    Scratch scratch;
    for (int repeat = 0; repeat < 3; ++repeat) {
        for (const int rank : {0, 1}) {
            scratch.write(QStringLiteral("%1.%2.json").arg(2 - repeat).arg(rank),
                twoGemms(rank, someDate + repeat * tenMinutes, 10 * (repeat + 1) + 100 * rank).json());
        }
    }
    QCOMPARE(cellsOf({"info", scratch.path()}, {"rank", "recording"}), "0 2 | 0 1 | 0 0 | 1 2 | 1 1 | 1 0");
    // Rank 0 takes 10.5, 20.5 and 30.5 µs a step, and rank 1 takes 100 µs more.
    QCOMPARE(baselineOf(scratch.path()), "2 141000");
    QCOMPARE(cellsOf({"compare", scratch.path(), scratch.path(), "--per", "total"}, {"base_ns", "samples"}),
        "282000 3 and 3 recordings");
    QCOMPARE(cellsOf({"compare", scratch.path(), scratch.path(), "--per", "launch"}, {"base_launches", "base_ns"}),
        "4 70500");
    QCOMPARE(totalsOf({scratch.path()}), "12 846000");
}

void RecordingsTest::thePauseBetweenRecordingsIsNotIdle()
{
    Scratch scratch;
    scratch.write("first.json", twoGemms(0, someDate, 10).json());
    scratch.write("second.json", twoGemms(0, someDate + tenMinutes, 20).json());
    QCOMPARE(cellsOf({"steps", scratch.path()}, {"recording", "step", "elapsed_ns", "busy_ns"}),
        "0 1 2000000 10000 | 0 2 2000000 11000 | 1 1 2000000 20000 | 1 2 2000000 21000");
    QCOMPARE(cellsOf({"steps", scratch.path(), "--by", "rank"}, {"elapsed_ns", "idle_ns"}),
        "4000000 1990000 | 4000000 1980000");
    QCOMPARE(cellsOf({"gaps", scratch.path(), "--top", "1"}, {"duration_ns"}), "1990000");

    // Two cycles in one file.
    const QString cycles = scratch.write(
        "more/cycles.json", twoGemms(0, 0, 10).annotation("ProfilerStep#7", 1e6, 2000).launch("gemm", 1e6, 10).json());
    QCOMPARE(cellsOf({"steps", cycles}, {"elapsed_ns"}), "2000000 | 2000000 | 2000000");
    QCOMPARE(cellsOf({"steps", cycles, "--by", "rank"}, {"elapsed_ns"}), "6000000");
}

void RecordingsTest::ranksJoinTheNearestRecording()
{
    Scratch scratch;
    for (const int repeat : {0, 1, 2}) {
        scratch.write(QStringLiteral("a%1.json").arg(repeat), twoGemms(0, someDate + repeat * tenMinutes, 10).json());
    }
    scratch.write("b.json", twoGemms(1, someDate + tenMinutes + 3e6, 10).json());
    QCOMPARE(cellsOf({"info", scratch.path()}, {"rank", "recording"}), "0 0 | 0 1 | 0 2 | 1 1");
    QCOMPARE(baselineOf(scratch.path()), "2 21000");
}

void RecordingsTest::filesWithNoRankAreToldApartByTime()
{
    Scratch scratch;
    scratch.write("at once/a.json", twoGemms(-1, someDate, 10).json());
    scratch.write("at once/b.json", twoGemms(-1, someDate + 50, 30).json());
    QCOMPARE(baselineOf(scratch.path("at once")), "2 41000");
    scratch.write("in turn/a.json", twoGemms(-1, someDate, 10).json());
    scratch.write("in turn/b.json", twoGemms(-1, someDate + tenMinutes, 30, 1).json());
    QCOMPARE(baselineOf(scratch.path("in turn")), "1 20500");
    scratch.write("no dates/a.json", twoGemms(-1, 0, 10).json());
    scratch.write("no dates/b.json", twoGemms(-1, 0, 30).json());
    QCOMPARE(baselineOf(scratch.path("no dates")), "1 20500");
}

void RecordingsTest::partsAddUp()
{
    Scratch scratch;
    scratch.write("log/f0.ndjson", tritonLaunches("add", 3));
    scratch.write("log/f1.ndjson", tritonLaunches("add", 2));
    QCOMPARE(baselineOf(scratch.path("log")), "5 -");
    scratch.write("log/rerun.ndjson", tritonLaunches("add", 7, 8));
    QCOMPARE(baselineOf(scratch.path("log")), "6 -");

    const QByteArray header = "Op Name,OP Type,Task Start Time(us),Task Duration(us)\n";
    scratch.write("npu/op_summary_slice_0.csv", header + "a,Add,1700000000000000,10\n");
    scratch.write("npu/op_summary_slice_1.csv", header + "a,Add,1700000000001000,30\n");
    QCOMPARE(baselineOf(scratch.path("npu")), "2 40000");
}

void RecordingsTest::copiesCountOnce_data()
{
    QTest::addColumn<Members>("files");
    QTest::addColumn<QString>("kept");

    const QByteArray trace = twoGemms(0, someDate, 10).json();
    QTest::newRow("gzip") << Members{{"a.json", trace}, {"a.json.gz", gzipped(trace)}} << "a.json";
    QTest::newRow("three") << Members{{"a", trace}, {"bb", trace}, {"ccc", trace}} << "a";
    QTest::newRow("cut off") << Members{{"a", trace.left(trace.size() - 100)}, {"whole", trace}} << "whole";
    Scratch scratch;
    for (const auto& [name, flag] :
        {std::pair("b.sqlite", "--rank=0"), {"b.json.gz", "--rank=0"}, {"b.db", "--steps=2"}}) {
        run({"export", scratch.write("a.json", trace), flag, "-o", scratch.path(name)});
        QTest::addRow("export %s %s", name, flag)
            << Members{{"a.json", trace}, {name, contentOf(scratch.path(name))}} << "a.json";
    }

    KinetoTrace merged = twoGemms(0, someDate, 10);
    merged.launch("gemm", someDate + 7, 20, {}, 1).launch("gemm", someDate + 2007, 21, {}, 1);
    const QByteArray otherRank = twoGemms(1, someDate + 7, 20, 1).json();
    QTest::newRow("merged") << Members{{"m", merged.json()}, {"r0", trace}, {"r1", otherRank}} << "r0 | r1";

    const QByteArray add = tritonLaunches("add", 2);
    const QByteArray mul = tritonLaunches("mul", 1);
    QTest::newRow("raw and parsed") << Members{{"f0", add}, {"f1", mul},
        {"raw", tritonLaunches("add", 1) + mul + tritonLaunches("add", 1)}}
                                    << "raw";
    for (const char* name : {"tt-xla-op-by-op/several-tests.json", "tt-ops-csv/two-chips-signposts.csv"}) {
        QTest::newRow(name) << Members{{"a", contentOf(fixture(name))}, {"a copy", contentOf(fixture(name))}} << "a";
    }
}

void RecordingsTest::copiesCountOnce()
{
    QFETCH(const Members, files);
    Scratch scratch;
    for (const auto& [name, content] : files) {
        scratch.write(name, content);
    }
    QTEST(cellsOf({"info", scratch.path()}, {"source"}).remove(scratch.path() + '/'), "kept");
    VERIFY_CONTAINS(run({"kernels", scratch.path()}).err, "left out, as all its launches are also in");
    for (const auto& [name, content] : files) {
        QCOMPARE(run({"kernels", scratch.path(), "-o", scratch.path(name)}).exitCode, 3);
    }
}

void RecordingsTest::nearCopiesAreKept()
{
    Scratch scratch;
    KinetoTrace one;
    KinetoTrace other;
    for (int index = 0; index < 50; ++index) {
        one.launch("gemm", 100 * index, 10);
        other.launch("gemm", 100 * index, index == 7 ? 11 : 10);
    }
    QCOMPARE(totalsOf({scratch.write("one", one.json()), scratch.write("other", other.json())}), "100 1001000");
    QCOMPARE(
        totalsOf({scratch.write("r0", one.rank(0).json()), scratch.write("r1", one.rank(1).json())}), "100 1000000");
}

void RecordingsTest::unlikeFilesAreNoRepeats()
{
    Scratch scratch;
    scratch.write("a.json", twoGemms(0, someDate, 10).json());
    scratch.write("b.json", KinetoTrace().rank(0).launch("conv", someDate + tenMinutes, 10).json());
    VERIFY_CONTAINS(run({"kernels", scratch.path()}).err, "are of different programs or machines");
    LoadResult loaded = load({{scratch.path().toStdString()}}, {});
    QCOMPARE(asSeparateRuns(loaded).size(), 2);
}

void RecordingsTest::theWindowGroupsAsTheCommandLineDoes()
{
    WindowDriver driver;
    SeededRandom random(1);
    for (const auto& [folder, side] :
        {std::pair("before", repeatsOf({}, {1, 1.01})), {"after", repeatsOf({}, {2, 2.01, 2.02})}}) {
        for (int index = 0; const SyntheticRecording& recording : side) {
            const QByteArray json = recording.json(random);
            driver.scratch().write(QStringLiteral("%1/%2.json").arg(folder).arg(index), json);
            driver.scratch().write(QStringLiteral("%1/%2.json.gz").arg(folder).arg(index++), gzipped(json));
        }
    }
    const QStringList folders{driver.scratch().path("before"), driver.scratch().path("after")};
    driver.drop(folders);
    QCOMPARE(driver.window().runs().all().size(), 2);
    const QString text = run(QStringList("compare") + folders).out;
    VERIFY_CONTAINS(text, '\n' + driver.textOf("comparisonHeadline") + '\n');
    VERIFY_CONTAINS(text + '\n', driver.textOf("comparisonExplanation").replace(".\n", "\n").chopped(1));
    VERIFY_CONTAINS(text, "from 2 and 3 recordings");
    clickRow(driver.table("comparison"), 0);
    QCOMPARE(driver.exportCurrentTable(), run(QStringList{"compare", "--format", "csv"} + folders).out.toUtf8());

    driver.runCommand("split into runs");
    QCOMPARE(driver.window().runs().all().size(), 4);
}

void RecordingsTest::sidesWithOneNameGetTwoLabels()
{
    WindowDriver driver;
    const QString a = driver.scratch().write("main/out/trace.json", twoGemms(0, 0, 10).json());
    const QString b = driver.scratch().write("branch/out/trace.json", twoGemms(0, 0, 20).json());
    VERIFY_CONTAINS(run({"compare", a, b}).out, "A is main/out/trace.json, B is branch/out/trace.json");
    VERIFY_CONTAINS(run({"compare", a, a, "--base-steps", "1", "--cand-steps", "2", "--format", "md"}).out,
        "A is trace.json (steps 1), B is trace.json (steps 2)");
    VERIFY_CONTAINS(run({"compare", a, a}).out, "A is trace.json (baseline), B is trace.json (candidate)");
    driver.drop({a});
    driver.drop({b}, nullptr, Qt::AlignRight);
    QCOMPARE(driver.window().runs().baseline()->name(), "main/out/trace.json");
    QCOMPARE(driver.window().runs().candidate()->name(), "branch/out/trace.json");
}

const bool hasRecordings = registerSuite<RecordingsTest>("recordings");

} // namespace kernlane::test

#include "recordings_test.moc"
