#include "model/reports/launches/details.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class ChromeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void reportedFaults_data();
    void reportedFaults();
    void whatIsDrawn_data();
    void whatIsDrawn();
    void overlappingKernelsAreBusyForTheirUnion();
    void aSliceThatNeverEndsIsMarked();
    void stringIdsNameTheirProcesses();
    void repairedArgumentsKeepTheirNeighbours();
    void aGraphsKernelsBelongToTheStepOfItsCall();
    void theInnermostOpGivesTheShape();
    void ascendFlowsJoinToTheNanosecond();
    void oddFiles_data();
    void oddFiles();
    void keysMayFollowTheEvents();
    void countersAndFlowsAreKept();
    void theArgumentsOfAnEndWin();
    void chunksAndThreadsChangeNothing();
    void layoutChangesNothing();
};

namespace {

QString chromeCase(const QString& name) { return fixture("chrome-json/" + name + ".json"); }

QByteArray kernelEvent(const QByteArray& fields)
{
    return R"({"ph": "X", "cat": "kernel", "pid": 0, "tid": 7, )" + fields + "}";
}

/// Its strings and arguments look like the places where one event ends and the next begins.
QByteArray traceWithFalseBoundaries()
{
    KinetoTrace trace;
    for (int i = 0; i < 12; ++i) {
        trace.annotation(R"(a},{"ph":"X"} \ ]})", i * 10, 9).launch("gemm<é, \"q\">", i * 10, 1.5 + i, "[[4, 8], []]");
        trace.raw(
            QStringLiteral(R"({"ph": "X", "cat": "kernel", "name": "nested", "pid": 0, "tid": 8, "ts": %1, "dur": 1,)"
                           R"( "args": {"list": [{"ph": "X"}, {"ph": "X", "name": "inner"}, {"ts": 1}]}})")
                .arg(i));
    }
    return trace.rank(3).json();
}

} // namespace

void ChromeTest::reportedFaults_data()
{
    QTest::addColumn<QString>("totals");
    QTest::addColumn<QString>("warning");

    QTest::newRow("overlapping-kernels") << "3 21500" << "";
    QTest::newRow("raw-backslash") << "1 3000" << "repaired: 1 (at byte 38)";
    QTest::newRow("bad-bytes") << "1 3000" << "repaired: 1";
    QTest::newRow("bad-arg-values") << "3 8000" << "repaired: 3";
    QTest::newRow("empty-last-event") << "1 3000" << "";
    QTest::newRow("unterminated-array") << "2 7000" << "";
    QTest::newRow("cut-mid-event") << "2 7000" << "cut short; the events before the cut are shown (at byte 210)";
    QTest::newRow("graph-launch-no-rank") << "3 30000" << "";
    QTest::newRow("host-op-with-stream") << "1 6000" << "";
    QTest::newRow("begin-end") << "0 0" << "end events with no begin";
    QTest::newRow("async-string-pids") << "0 0" << "could be device work";
    QTest::newRow("ascend-string-times") << "3 240" << "";
}

void ChromeTest::reportedFaults()
{
    QFETCH(const QString, warning);
    const QString path = chromeCase(QTest::currentDataTag());
    QTEST(totalsOf({path}), "totals");

    const Outcome strict = run({"kernels", path, "--strict"});
    QCOMPARE(strict.exitCode, warning.isEmpty() ? 0 : 3);
    QCOMPARE(strict.err.contains("warning:"), !warning.isEmpty());
    VERIFY_CONTAINS(strict.err, warning);

    const QString whole = everythingIn(loadBytes(contentOf(path)));
    for (std::size_t chunkBytes = 1; chunkBytes < 300; chunkBytes += 7) {
        QCOMPARE(everythingIn(loadBytes(contentOf(path), {.threads = 2, .chunkBytes = chunkBytes})), whole);
    }
}

void ChromeTest::whatIsDrawn_data()
{
    QTest::addColumn<QString>("slices");

    QTest::newRow("overlapping-kernels") << "gemm 100-112.5 | scale 118-119 | softmax 110.25-118.25";
    QTest::newRow("raw-backslash") << R"(lib\site\util.py(4): go 10-15 | gemm 20-23)";
    QTest::newRow("bad-bytes") << "opts.py(0): \uFFFDff\uFFFDfe\uFFFD01 10-15 | gemm 20-23";
    QTest::newRow("begin-end") << "outer 10-30 | next 30-40 | inner 12-20 | tick 12-12 | other 35-40";
    QTest::newRow("async-string-pids") << "read 0-6 | decode 2-9 | read 3-11";
}

void ChromeTest::whatIsDrawn() { QTEST(slicesOf(loadFile(chromeCase(QTest::currentDataTag()))->source(0)), "slices"); }

void ChromeTest::overlappingKernelsAreBusyForTheirUnion()
{
    const TracePtr trace = loadFile(chromeCase("overlapping-kernels"));
    std::vector<TimeRange> intervals;
    for (const Launch& launch : trace->source(0).launches) {
        intervals.push_back({*launch.start, *launch.start + *launch.duration});
    }
    QCOMPARE(exactText(busyTime(intervals)), "19000");
}

void ChromeTest::aSliceThatNeverEndsIsMarked()
{
    const TracePtr trace = loadFile(chromeCase("begin-end"));
    const Lane& top = trace->source(0).tracks[0].lanes[0];
    QCOMPARE(trace->slice({0, top[0]}).form, SliceForm::Complete);
    QCOMPARE(trace->slice({0, top[1]}).form, SliceForm::Unfinished);
}

void ChromeTest::stringIdsNameTheirProcesses()
{
    const TracePtr trace = loadFile(chromeCase("async-string-pids"));
    const Source& source = trace->source(0);
    QCOMPARE(source.trackGroups.size(), 2U);
    QCOMPARE(source.trackGroups[0].name, "cache");
    QCOMPARE(source.trackGroups[1].name, "loader");
    QCOMPARE(source.tracks[source.trackGroups[1].tracks[0]].lanes.size(), 2U);
}

void ChromeTest::repairedArgumentsKeepTheirNeighbours()
{
    QCOMPARE(
        cellsOf({"launches", chromeCase("bad-arg-values"), "--kernel", "gemm", "--launch", "0"}, {"stream", "args"}),
        R"(7 {"stream":7,"warps per SM":"N/A"})");
}

void ChromeTest::aGraphsKernelsBelongToTheStepOfItsCall()
{
    const QString path = chromeCase("graph-launch-no-rank");
    QCOMPARE(cellsOf({"kernels", path, "--steps", "1", "--by", "shape"}, {"kernel", "shape", "launches", "total_ns"}),
        "gemm - 2 20000 | relu - 1 10000");
    QCOMPARE(totalsOf({path, "--steps", "2"}), "0 0");
    QCOMPARE(cellsOf({"info", path}, {"rank", "steps"}), "- 2");
}

void ChromeTest::theInnermostOpGivesTheShape()
{
    QCOMPARE(cellsOf({"launches", chromeCase("host-op-with-stream")}, {"op", "shape", "step", "stream"}),
        "triton_fused_0 64,8; 1 0");
}

void ChromeTest::ascendFlowsJoinToTheNanosecond()
{
    const QString path = chromeCase("ascend-string-times");
    QCOMPARE(cellsOf({"info", path}, {"format", "origin_ns"}), "ascend-trace-view 1750000000000010000");
    QCOMPARE(cellsOf({"launches", path}, {"op", "kernel", "start_ns", "duration_ns"}),
        "aten::to Cast 90001 80 | aten::add Add 90081 80 | aten::mul Mul 90161 80");
}

void ChromeTest::oddFiles_data()
{
    QTest::addColumn<QByteArray>("json");
    QTest::addColumn<QString>("launches");
    QTest::addColumn<QString>("notice");
    const QByteArray good = kernelEvent(R"("name": "good", "ts": 1700000000000001, "dur": 2)");
    const auto before = [&](const QByteArray& event) { return "[" + event + "," + good + "," + good + "]"; };
    const QString twoGood = "good 0 2000 | good 0 2000";

    QTest::newRow("byte order mark") << "\xEF\xBB\xBF[" + good + "]" << "good 0 2000" << "";
    QTest::newRow("time 0 on an epoch clock")
        << before(kernelEvent(R"("name": "lost", "ts": 0, "dur": 5)")) << twoGood + " | lost - 5000" << "weeks";
    QTest::newRow("no duration") << before(kernelEvent(R"("name": "k", "ts": 1700000000000001)"))
                                 << "k 0 - | " + twoGood << "no usable duration";
    QTest::newRow("negative duration") << before(kernelEvent(R"("name": "k", "ts": 1700000000000001, "dur": -1)"))
                                       << "k 0 - | " + twoGood << "no usable duration";
    QTest::newRow("raw quotes") << before(kernelEvent(R"("name": "say "hi", ok", "ts": 1700000000000001, "dur": 1)"))
                                << R"(say "hi", ok 0 1000 | )" + twoGood << "repaired";
    QTest::newRow("lone surrogate") << before(kernelEvent(R"("name": "\ud800", "ts": 1700000000000001, "dur": 1)"))
                                    << "\uFFFDd800 0 1000 | " + twoGood << "repaired";
    QTest::newRow("damaged event") << before(R"({"ph": "X", "args": {"a": [1}})") << twoGood << "damaged sections";
    QTest::newRow("nested too deep") << before(R"({"ph": "X", "a": )" + QByteArray(5000, '[') + "}") << twoGood
                                     << "more than 1,000 levels deep";
    QTest::newRow("object never closed") << R"({"traceEvents": [)" + good + "]" << "good 0 2000" << "cut short";
    QTest::newRow("two traces in one file") << "[" + good + "]\n[" + good + "]" << "good 0 2000" << "text follows";
    QTest::newRow("raw quotes before the events")
        << R"({"INFO": ["a "b" c"], "traceEvents": [)" + good + "]}" << "good 0 2000" << "repaired";
    QTest::newRow("long head") << R"({"pad": ")" + QByteArray(300'000, 'x') + R"(", "traceEvents": [)" + good + "]}"
                               << "good 0 2000" << "";
    QTest::newRow("a list of categories")
        << QByteArray(R"([{"ph": "X", "cat": "gpu,kernel", "name": "k", "ts": 1, "dur": 1}])") << "k 0 1000" << "";
    QTest::newRow("begin and end") << QByteArray(
        R"([{"ph": "B", "cat": "Kernel", "name": "k", "ts": 1}, {"ph": "E", "ts": 4}])")
                                   << "k 0 3000" << "";
}

void ChromeTest::oddFiles()
{
    QFETCH(const QByteArray, json);
    QFETCH(const QString, notice);
    Scratch scratch;
    QTEST(cellsOf({"launches", scratch.write("odd", json)}, {"kernel", "start_ns", "duration_ns"}), "launches");
    const QString notices = noticesOf(*loadBytes(json));
    QCOMPARE(notices.isEmpty(), notice.isEmpty());
    VERIFY_CONTAINS(notices, notice);
    QCOMPARE(everythingIn(loadBytes(json, {.threads = 2, .chunkBytes = 50})), everythingIn(loadBytes(json)));
}

void ChromeTest::keysMayFollowTheEvents()
{
    Scratch scratch;
    const QString path = scratch.write("late",
        R"({"traceEvents": [)" + kernelEvent(R"("name": "k", "ts": 1.5, "dur": 2)")
            + R"(], "deviceProperties": [{"id": 1, "name": "other"}, {"name": "A100", "id": 0}],)"
              R"( "baseTimeNanoseconds": 1735632360000000000, "distributedInfo": {"rank": 5}})");
    QCOMPARE(cellsOf({"info", path}, {"rank", "origin_ns", "device_model", "notices"}), "5 1735632360000001500 A100 0");
}

void ChromeTest::countersAndFlowsAreKept()
{
    const TracePtr trace = loadBytes(R"([{"ph": "C", "name": "mem", "ts": 5, "args": {"used": 2, "free": "1.5"}},
            {"ph": "C", "name": "mem", "ts": 0, "args": {"used": 1}},
            {"ph": "X", "name": "from", "tid": 1, "ts": 1, "dur": 2}, {"ph": "X", "name": "to", "tid": 2, "ts": 8, "dur": 2},
            {"ph": "s", "name": "f", "id": 1, "tid": 1, "ts": 2}, {"ph": "f", "name": "f", "id": 1, "tid": 2, "ts": 6}])");
    const Source& source = trace->source(0);
    QCOMPARE(source.tracks[0].name, "mem used");
    QCOMPARE(source.tracks[0].samples.front().value, 1.0);
    QCOMPARE(source.tracks[1].samples.front().value, 1.5);
    QCOMPARE(source.flows.size(), 1U);
    QCOMPARE(source.strings[source.slices[source.flows[0].to].name], "to");
}

void ChromeTest::theArgumentsOfAnEndWin()
{
    const TracePtr trace = loadBytes(
        R"([{"ph": "B", "name": "s", "ts": 1, "args": {"a": 1, "b": 1}}, {"ph": "E", "ts": 2, "args": {"b": 2}}])");
    const std::vector<Field> arguments = sliceDetails(*trace, *trace->recordedSteps(), {0, 0}).fields.back().children;
    QCOMPARE(arguments.at(0).value + arguments.at(1).value, "12");
}

void ChromeTest::chunksAndThreadsChangeNothing()
{
    const QByteArray json = traceWithFalseBoundaries();
    const TracePtr whole = loadBytes(json);
    QCOMPARE(whole->launchCount(), 24U);
    QCOMPARE(whole->source(0).eventCount, 60U);
    for (std::size_t chunkBytes = 1; chunkBytes < 1500; chunkBytes += 13) {
        const auto threads = static_cast<unsigned>(1 + chunkBytes % 4);
        QCOMPARE(everythingIn(loadBytes(json, {.threads = threads, .chunkBytes = chunkBytes})), everythingIn(whole));
    }
}

void ChromeTest::layoutChangesNothing()
{
    const auto document = nlohmann::ordered_json::parse(traceWithFalseBoundaries().toStdString());
    const QByteArray minified = QByteArray::fromStdString(document.dump());
    const QByteArray pretty = QByteArray::fromStdString(document.dump(4)).replace("\n", "\r\n");
    QCOMPARE(everythingIn(loadBytes(pretty, {.chunkBytes = 900})), everythingIn(loadBytes(minified)));
}

const bool hasChrome = registerSuite<ChromeTest>("chrome");

} // namespace kernlane::test

#include "chrome_test.moc"
