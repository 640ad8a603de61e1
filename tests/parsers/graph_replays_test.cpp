#include "model/vendors/gpu/graphs.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class GraphReplaysTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void withoutACaptureTheyAreOneNamedGroup();
    void aStepTakesTheNextCapturedSize();
    void piecewiseGraphsPairInOrder();
    void uncertainMatchesLeaveTheOpEmpty_data();
    void uncertainMatchesLeaveTheOpEmpty();
    void streamsArePairedByName();
    void aTraceThatHoldsItsOwnCapture();
    void eachRunTakesTheNearestCapture();
    void aFileWithNoCaptureIsRefused();
    void launchesOfOneOpAreOneCall();
    void exportsKeepOpsAndStacks();
};

namespace {

/// A graph of the ops `norm` and `mm` with this many rows. ROCm records the kernels of the calls.
KinetoTrace& addCapturedGraph(KinetoTrace& trace, double time, int rows, bool isRocm = false)
{
    const QString dims = QStringLiteral("[[%1, 64]]").arg(rows);
    return trace.call("cudaStreamBeginCapture", time)
        .call("cudaLaunchKernel", time + 2, "norm", dims, isRocm ? "k_norm" : "")
        .call("cudaLaunchKernel", time + 4, "mm", dims, isRocm ? "k_mm" : "")
        .call("cudaStreamEndCapture", time + 6);
}

/// A full graph for each size, and one launch that is no part of any graph.
KinetoTrace capturesOfSizes(const std::vector<int>& sizes, bool isRocm = false)
{
    KinetoTrace trace;
    trace.launch("warm_up", 0, 5);
    for (double time = 10; const int size : sizes) {
        addCapturedGraph(
            trace.annotation(QStringLiteral("capture_%1_FULL").arg(size), time, 10), time + 1, size, isRocm);
        time += 20;
    }
    return trace;
}

KinetoTrace decodeReplays(const std::vector<int>& batches, const QStringList& kernels = {"k_norm", "k_mm"})
{
    KinetoTrace trace;
    for (double time = 0; const int batch : batches) {
        trace.annotation(QStringLiteral("step[DECODE bs=%1]").arg(batch), time, 100).replay(time + 10, kernels);
        time += 2000;
    }
    return trace;
}

} // namespace

void GraphReplaysTest::withoutACaptureTheyAreOneNamedGroup()
{
    Scratch scratch;
    KinetoTrace trace = decodeReplays({1, 1, 1});
    const QString path = scratch.write("t.json", trace.replay(6000, {"other"}).launch("eager", 6100, 5).json());
    QCOMPARE(cellsOf({"kernels", path, "--by", "op"}, {"op", "launches"}), "replayed from a graph 7 | op_eager 1");
    QCOMPARE(cellsOf({"kernels", path, "--by", "graph"}, {"graph", "replays", "launches", "total_ns"}),
        "graph 0 3 6 60000 | graph 1 1 1 10000 | - - 1 5000");
    QCOMPARE(cellsOf({"launches", path, "--top", "2"}, {"op", "graph", "graph_node"}), "- graph 0 0 | - graph 0 1");
    const Outcome outcome = run({"kernels", path, "--strict"});
    QCOMPARE(outcome.exitCode, 0);
    VERIFY_CONTAINS(outcome.err, "replayed from a graph, which have no op or shape: 7 (70 µs). To get them");
}

void GraphReplaysTest::aStepTakesTheNextCapturedSize()
{
    Scratch scratch;
    const QString trace = scratch.write("run/t.json", decodeReplays({8, 9, 100, 200}).json());
    const QString capture = scratch.write("run/capture.json", capturesOfSizes({128, 64, 16, 8}).json());
    for (const QStringList& inputs :
        {QStringList{trace, "--capture", capture}, {trace, capture}, {scratch.path("run")}}) {
        const QStringList command = QStringList{"launches"} + inputs;
        QCOMPARE(cellsOf(command + QStringList{"--filter", "k_mm"}, {"op", "shape", "dtype", "graph"}),
            "mm 8,64 float capture_8_FULL | mm 16,64 float capture_16_FULL | mm 128,64 float capture_128_FULL | "
            "- - - graph 0");
        QCOMPARE(rowsOf(command).size(), 8U);
        VERIFY_CONTAINS(run(command).err,
            "2 replayed launches get no op, because a step is above every captured size (200 tokens in the step, 128");
    }
    QCOMPARE(cellsOf({"kernels", capture}, {"kernel"}), "warm_up");
}

void GraphReplaysTest::piecewiseGraphsPairInOrder()
{
    Scratch scratch;
    KinetoTrace capture = capturesOfSizes({8});
    capture.annotation("capture_8_PIECEWISE", 100, 50);
    addCapturedGraph(addCapturedGraph(capture, 101, 1), 120, 2);
    KinetoTrace trace = decodeReplays({8, 8});
    trace.replay(2050, {"k_norm", "k_mm"});
    QCOMPARE(cellsOf({"launches", scratch.write("t.json", trace.json()), "--filter", "k_mm", "--capture",
                         scratch.write("c.json", capture.json())},
                 {"step", "shape", "graph"}),
        "0 8,64 capture_8_FULL | 1 1,64 capture_8_PIECEWISE/0 | 1 2,64 capture_8_PIECEWISE/1");
}

void GraphReplaysTest::uncertainMatchesLeaveTheOpEmpty_data()
{
    QTest::addColumn<QByteArray>("trace");
    QTest::addColumn<QByteArray>("capture");
    QTest::addColumn<QString>("reason");
    const QByteArray ofEight = capturesOfSizes({8}).json();
    KinetoTrace unmarked;

    QTest::newRow("a larger size") << decodeReplays({40}).json() << capturesOfSizes({8, 512}).json()
                                   << "size is not among those given (40 tokens in the step, 512 captured)";
    QTest::newRow("a smaller size") << decodeReplays({9}).json() << ofEight << "above every captured size";
    QTest::newRow("more launches") << decodeReplays({8}, {"a", "b", "c"}).json() << ofEight
                                   << "(3 replayed, 2 captured)";
    QTest::newRow("more graphs") << decodeReplays({8}).replay(50, {"a", "b"}).json() << ofEight << "number of graphs";
    QTest::newRow("other names") << decodeReplays({8}, {"k_norm", "conv"}).json() << capturesOfSizes({8}, true).json()
                                 << "(conv replayed, k_mm captured)";
    QTest::newRow("other kinds") << decodeReplays({8}, {"a", "Memcpy DtoD"}).json() << ofEight << "other kernels";
    QTest::newRow("two streams") << decodeReplays({8}, {"a@7", "b@8"}).json() << ofEight << "spans streams";
    QTest::newRow("no step mark") << KinetoTrace().replay(0, {"a", "b"}).json() << capturesOfSizes({8, 16}).json()
                                  << "several captures fit";
    QTest::newRow("no capture mark") << decodeReplays({8}).json() << addCapturedGraph(unmarked, 0, 8).json()
                                     << "the capture has no mark";
}

void GraphReplaysTest::uncertainMatchesLeaveTheOpEmpty()
{
    QFETCH(const QByteArray, trace);
    QFETCH(const QByteArray, capture);
    QFETCH(const QString, reason);
    Scratch scratch;
    const QStringList command{
        "kernels", "--by", "op", scratch.write("t.json", trace), "--capture", scratch.write("c.json", capture)};
    QCOMPARE(cellsOf(command, {"op"}), "replayed from a graph");
    VERIFY_CONTAINS(run(command).err, "the capture is refused, and the trace opens without it");
    VERIFY_CONTAINS(run(command).err, reason);
}

void GraphReplaysTest::streamsArePairedByName()
{
    Scratch scratch;
    QCOMPARE(cellsOf({"launches", scratch.write("t.json", decodeReplays({8}, {"k_mm@8", "k_norm@7"}).json()),
                         "--capture", scratch.write("c.json", capturesOfSizes({8}, true).json())},
                 {"kernel", "op", "graph_node"}),
        "k_mm mm 1 | k_norm norm 0");
}

void GraphReplaysTest::aTraceThatHoldsItsOwnCapture()
{
    Scratch scratch;
    KinetoTrace trace;
    addCapturedGraph(trace.replay(0, {"earlier", "graph"}), 100, 32).replay(200, {"a", "b"}).replay(300, {"a", "b"});
    const QString path = scratch.write("t.json", trace.json());
    QCOMPARE(cellsOf({"launches", path, "--strict"}, {"op"}), "- | - | norm | mm | norm | mm");
    QCOMPARE(cellsOf({"kernels", path, "--by", "graph"}, {"graph", "replays"}), "capture 0 2 | graph 0 1");
}

void GraphReplaysTest::eachRunTakesTheNearestCapture()
{
    Scratch scratch;
    for (int rank = 0; rank < 3; ++rank) {
        KinetoTrace capture;
        addCapturedGraph(capture.annotation("capture_8_FULL", 0, 10), 1, 100 + rank);
        scratch.write(QStringLiteral("all/%1/captures/c.json").arg(rank), capture.json());
        scratch.write(QStringLiteral("all/%1/t.json").arg(rank), decodeReplays({8}).rank(rank, 3).json());
    }
    // With this many files, the launches are packed before the captures are applied.
    QCOMPARE(cellsOf({"kernels", scratch.path("all"), "--by", "shape", "--filter", "k_mm"}, {"shape", "launches"}),
        "100,64 1 | 101,64 1 | 102,64 1");
    QCOMPARE(cellsOf({"kernels", scratch.path("all"), "--by", "shape", "--filter", "k_mm", "--rank", "1"}, {"shape"}),
        "101,64");
}

void GraphReplaysTest::aFileWithNoCaptureIsRefused()
{
    Scratch scratch;
    const QString path = scratch.write("t.json", decodeReplays({8}).json());
    const QString other = scratch.write("other.json", KinetoTrace().launch("k", 0, 5).json());
    QCOMPARE(totalsOf({path, "--capture", other}), "2 20000");
    VERIFY_CONTAINS(run({"kernels", path, "--capture", other}).err, "other.json has no launch calls between");
    QCOMPARE(run({"kernels", path, "--capture", other, "--strict"}).exitCode, 3);
    QCOMPARE(run({"kernels", path, "--capture", scratch.path("missing.json")}).exitCode, 3);
    QCOMPARE(run({"kernels", path, "--capture", ""}).exitCode, 2);
    QCOMPARE(run({"export", path, "--capture", other, "-o", other}).exitCode, 3);
}

void GraphReplaysTest::launchesOfOneOpAreOneCall()
{
    Scratch scratch;
    KinetoTrace capture;
    capture.annotation("capture_8_FULL", 0, 10)
        .call("cudaStreamBeginCapture", 1)
        .call("cudaMemsetAsync", 2, "mm", "[[8]]");
    capture.call("cudaLaunchKernel", 2.5).call("cudaLaunchKernel", 4, "mm", "[[8]]").call("cudaStreamEndCapture", 6);
    const QString path = scratch.write("t.json", decodeReplays({8, 8}, {"Memset", "gemm", "gemm"}).json());
    const QString exported = scratch.path("e.sqlite");
    QCOMPARE(run({"export", path, "--capture", scratch.write("c.json", capture.json()), "-o", exported}).exitCode, 0);
    QCOMPARE(cellsOf({"compare", exported, path, "--by", "op", "--per", "total", "--capture", scratch.path("c.json")},
                 {"op", "base_calls", "cand_calls", "cand_launches"}),
        "mm 4 4 6");
}

void GraphReplaysTest::exportsKeepOpsAndStacks()
{
    Scratch scratch;
    scratch.write("run/t.json", decodeReplays({8, 16}).json());
    scratch.write("run/c.json", capturesOfSizes({8, 16}).json());
    for (const char* name : {"e.sqlite", "e.json"}) {
        QCOMPARE(
            run({"export", scratch.path("run"), "--steps", "1", "--filter", "k_mm", "-o", scratch.path(name)}).exitCode,
            0);
        QCOMPARE(cellsOf({"launches", scratch.path(name)}, {"op", "shape", "graph", "graph_node"}),
            "mm 16,64 capture_16_FULL 1");
        QVERIFY(capturedStackOf(loadFile(scratch.path(name))->source(0), 0)
            == (std::vector<std::string_view>{"mm", "capture_16_FULL"}));
        QVERIFY(!contentOf(scratch.path(name)).contains("\"norm"));
    }
}

const bool hasGraphReplays = registerSuite<GraphReplaysTest>("graph_replays");

} // namespace kernlane::test

#include "graph_replays_test.moc"
