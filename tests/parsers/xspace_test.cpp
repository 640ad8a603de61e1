#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

namespace kernlane::test {

class XspaceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cases_data();
    void cases();
    void gridAndBlockStandWhereNoInstructionMatches();
    void stepsOnTheHostHoldTheirLaunches();
    void unreadableFilesNameTheCause();
    void eachDeviceGoesByItsOwnRanges();
    void aDeviceStepHoldsWhatRanInIt();
    void derivedLinesAndCopiesAreDrawnButNotCounted();
    void kindsFollowTheOpcode();
    void asyncCollectivesCommunicate();
    void graphsAndMemsetsAreLaunches();
    void aNamedSparseCoreIsADeviceOfItsOwn();
    void tpuEventsGoByTheDeviceClock();
    void aDeviceOffsetCountsFromTheProfilesStart();
    void aRiegeliFileIsNamed();
    void oddTimesAreCounted();
    void theHostsOfARunAreItsRanks();
    void aPerfettoTraceIsNotTakenForOne();
    void aLongPlaneIsReadAlikeInAnyPieces();
};

namespace {

QString xspaceCase(const QString& name) { return fixture("xspace/" + name + ".xplane.pb"); }

xplane::Event tpuOp(
    const std::string& name, std::int64_t startNs, std::int64_t durationNs, const std::string& opcode = "add")
{
    return {"%" + name + " = f32[8]{0} " + opcode + "(f32[8]{0} %x)", startNs * 1000, durationNs * 1000};
}

xplane::Event gpuKernel(const std::string& name, std::int64_t startNs, std::int64_t correlation)
{
    return {name, startNs * 1000, 2000, {{"kernel_details", "grid:1,1,1"}, {"correlation_id", correlation}}};
}

QByteArray hostOfRun(const std::string& name, std::int64_t startNs)
{
    return xplane::plane("/device:TPU:0", {{"XLA Ops", {tpuOp(name, 0, 1000)}}})
        + xplane::plane("Task Environment", {}, {{"profile_start_time", 1'700'000'000'000'000'000 + startNs}})
        + xplane::host(name);
}

} // namespace

void XspaceTest::cases_data()
{
    QTest::addColumn<QString>("launches");
    QTest::addColumn<QString>("notice");

    const QString pair = "add 0 2000 - | mul 4000 3000 -";
    QTest::newRow("wide-hlo-ids") << "fusion_1 0 2000 bf16[8,64],s32[64] -> pred[8]" << "";
    QTest::newRow("no-instruction-match") << "fusion_1 0 2000 - | fusion_1 4000 2000 -" << "is not in the file";
    QTest::newRow("hlo-text") << "sel.1 0 1000 pred[8],s32[8],s32[8] -> s32[8] | "
                                 "fusion.2 1000 1000 f8e4m3fn[<=16,4] -> ((bf16[2,4],u32[]),token[]) | "
                                 "iota.3 2000 1000  -> u64[4] | cut.4 3000 1000 -"
                              << "gives no shape: 1";
    QTest::newRow("loop-and-async")
        << "add.1 1000 4000 s32[],s32[] -> s32[] | add.1 5000 4000.078 s32[],s32[] -> s32[] | "
           "add.1 9000.5 0 s32[],s32[] -> s32[]"
        << "around other ops, not counted as launches: 1";
    QTest::newRow("dropped-events") << pair << "the activity buffer was full.*12 device events were lost";
    QTest::newRow("host-only") << "" << "no device activity was recorded";
    QTest::newRow("epoch-times") << "add 0 2000 - | add 4000 1000 -" << "aggregated events";
    QTest::newRow("bad-utf8") << "add 0 2000 - | m\uFFFDffl 4000 3000 -" << "not UTF-8";
    QTest::newRow("truncated") << pair << "warning: .* cut short";
}

void XspaceTest::cases()
{
    QFETCH(const QString, notice);
    const QString path = xspaceCase(QTest::currentDataTag());
    QTEST(cellsOf({"launches", path}, {"kernel", "start_ns", "duration_ns", "shape"}), "launches");
    const QString told = run({"info", path}).err.simplified();
    QVERIFY2(notice.isEmpty() ? told.isEmpty() : told.contains(QRegularExpression(notice)), qPrintable(told));
}

void XspaceTest::gridAndBlockStandWhereNoInstructionMatches()
{
    QCOMPARE(
        cellsOf({"launches", xspaceCase("no-instruction-match")}, {"grid", "block"}), "4,1,1 128,1,1 | 4,1,1 128,1,1");
    QCOMPARE(cellsOf({"launches", xspaceCase("epoch-times")}, {"grid", "block"}), "1,1,1 64,1,1 | 2,1,1 64,1,1");
}

void XspaceTest::stepsOnTheHostHoldTheirLaunches()
{
    const QString path = xspaceCase("host-steps");
    QCOMPARE(cellsOf({"signposts", path}, {"step", "start_ns", "duration_ns"}), "0 0 4000 | 1 4000 5000");
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "step"}), "add 0 | mul 1");
    QCOMPARE(cellsOf({"info", xspaceCase("host-only")}, {"events", "launches"}), "2 0");
    QCOMPARE(cellsOf({"signposts", xspaceCase("loop-and-async")}, {"name", "launches"}), "jit_f(1) 3");
}

void XspaceTest::unreadableFilesNameTheCause()
{
    for (const auto& [name, cause] : {std::pair("text-mangled", "is damaged"), {"empty", "is empty"}}) {
        const Outcome outcome = run({"kernels", xspaceCase(name)});
        QCOMPARE(outcome.exitCode, 3);
        VERIFY_CONTAINS(outcome.err, cause);
    }
}

void XspaceTest::eachDeviceGoesByItsOwnRanges()
{
    // The second device runs 15 ns behind, so its first run overlaps the other's second.
    const auto device = [](const char* name, std::int64_t late) {
        return xplane::plane(name,
            {{"XLA Modules", {{"f(1)", late * 1000, 20'000}, {"f(1)", (late + 20) * 1000, 20'000}}},
                {"XLA Ops",
                    {tpuOp("a", late, 5), tpuOp("b", late + 10, 5), tpuOp("c", late + 20, 0),
                        tpuOp("d", late + 30, 5)}}});
    };
    Scratch scratch;
    const QString path = scratch.write("run.pb",
        device("/device:TPU:0", 0) + device("/device:TPU:1", 15)
            + xplane::plane("/device:TPU:1 SparseCore 0", {{"Sparse Core Ops", {tpuOp("sparse", 22, 1)}}}));
    QCOMPARE(cellsOf({"signposts", path}, {"occurrence", "device", "launches"}), "0 0 2 | 0 1 2 | 1 0 2 | 1 1 2");
    QCOMPARE(cellsOf({"launches", path, "--within", "f(1)@1"}, {"kernel", "device"}), "c 0 | d 0 | c 1 | d 1");
    QCOMPARE(cellsOf({"launches", path, "--stop", "f(1)@0"}, {"kernel", "device"}), "a 0 | b 0 | a 1 | b 1");
    VERIFY_CONTAINS(
        run({"kernels", path, "--within", "f(1)"}).err, "devices that lack these signposts, left out: 1001");
    QCOMPARE(run({"kernels", path, "--within", "f(1)@2"}).exitCode, 2);
}

void XspaceTest::aDeviceStepHoldsWhatRanInIt()
{
    // Both are issued before the first step begins on the device.
    Scratch scratch;
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:GPU:0",
            {{"Stream #1", {gpuKernel("first", 100, 1), gpuKernel("second", 200, 2)}},
                {"Steps", {{"7", 100'000, 50'000}, {"8", 200'000, 50'000}}}})
            + xplane::plane("/host:CPU",
                {{"python",
                    {{"launch", 0, 1000, {{"correlation_id", 1}}},
                        {"launch", 10'000, 1000, {{"correlation_id", 2}}}}}}));
    QCOMPARE(
        cellsOf({"sql", "SELECT * FROM launches", path}, {"kernel", "step", "issued_ns"}), "first 7 0 | second 8 10");
    QCOMPARE(cellsOf({"launches", path, "--within", "Step 8"}, {"kernel"}), "second");

    const QString two = scratch.write("two.pb",
        contentOf(path)
            + xplane::plane(
                "/device:GPU:1", {{"Stream #1", {gpuKernel("first", 100, 3)}}, {"Steps", {{"7", 100'000, 50'000}}}}));
    QCOMPARE(cellsOf({"compare", two, two, "--device", "1"}, {"base_launches"}), "1");
}

void XspaceTest::derivedLinesAndCopiesAreDrawnButNotCounted()
{
    Scratch scratch;
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:GPU:0",
            {{"Stream #1", {gpuKernel("k", 0, 1), {"MemcpyH2D", 5000, 3000, {{"memcpy_details", "size:4"}}}}},
                {"XLA Ops", {gpuKernel("k", 0, 1)}, 0, -559038734}}));
    QCOMPARE(totalsOf({path}), "1 2");
    QCOMPARE(cellsOf({"sql", "SELECT * FROM events", path}, {"name", "category"}), "k kernel | MemcpyH2D memcpy | k -");
    VERIFY_CONTAINS(run({"info", path}).err, "not counted as launches: 1 (3 ns)");
}

void XspaceTest::kindsFollowTheOpcode()
{
    Scratch scratch;
    xplane::Event dot = tpuOp("dot", 0, 1, "dot");
    dot.stats = {{"tf_op", "jit(f)/jit(main)/dot_general:"}};
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:TPU:0",
            {{"XLA Ops",
                {dot, tpuOp("sum", 1, 1, "all-reduce-start"), tpuOp("in", 2, 1, "copy-done"),
                    tpuOp("leaf", 3, 1, "call")}}}));
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "kind", "op"}),
        "dot compute dot_general | sum communication - | in memory - | leaf compute -");
}

void XspaceTest::asyncCollectivesCommunicate()
{
    QCOMPARE(
        cellsOf({"steps", xspaceCase("tpu-async-collective")}, {"compute_ns", "communication_ns"}), "100000 900000");

    Scratch scratch;
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:TPU:0",
            {{"XLA Ops",
                {tpuOp("all-to-all.1.call-done", 0, 1, "async-done"), tpuOp("slice-done.2", 1, 1, "async-done"),
                    tpuOp("async_collective_fusion.3", 2, 1, "fusion")}}}));
    QCOMPARE(cellsOf({"launches", path}, {"kind"}), "communication | compute | compute");
}

void XspaceTest::graphsAndMemsetsAreLaunches()
{
    const QString path = xspaceCase("gpu-graph-memset");
    QCOMPARE(cellsOf({"kernels", path}, {"kernel", "kind", "total_ns"}),
        "CudaGraphExec:2 compute 5000000 | Memset memory 400000 | fusion_1 compute 200000");
    QCOMPARE(cellsOf({"steps", path, "--by", "device"}, {"compute_ns", "memory_ns", "idle_ns"}), "5200000 400000 0");
}

void XspaceTest::aNamedSparseCoreIsADeviceOfItsOwn()
{
    QCOMPARE(
        cellsOf({"launches", xspaceCase("tpu-named-sparsecore")}, {"kernel", "device"}), "fusion.1 0 | gather.1 2000");
}

void XspaceTest::tpuEventsGoByTheDeviceClock()
{
    const auto measured = [](xplane::Event op, std::int64_t startNs, std::int64_t durationNs) {
        op.stats = {{"device_offset_ps", startNs * 1000}, {"device_duration_ps", durationNs * 1000}};
        return op;
    };
    // On the device's clock, b starts where the second run lies on the host's.
    Scratch scratch;
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:TPU:0",
            {{"XLA Modules", {{"f(1)", 0, 20'000}, {"g(2)", 20'000, 40'000}}},
                {"XLA Ops",
                    {measured(tpuOp("a", 0, 10), 0, 30), measured(tpuOp("b", 10, 10), 30, 10),
                        measured(tpuOp("c", 20, 40), 40, 5)}}}));
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "start_ns", "duration_ns"}), "a 0 30 | b 30 10 | c 40 5");
    QCOMPARE(
        cellsOf({"signposts", path}, {"name", "start_ns", "duration_ns", "launches"}), "f(1) 0 40 2 | g(2) 40 5 1");
    VERIFY_CONTAINS(run({"info", path}).err, "along with the ops around them: 2");
}

void XspaceTest::aDeviceOffsetCountsFromTheProfilesStart()
{
    xplane::Event both = tpuOp("both", 0, 1);
    both.stats = {{"device_offset_ps", 1'007'000}, {"device_duration_ps", 3000}};
    Scratch scratch;
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:TPU:0", {{"XLA Ops", {both}, 1000}})
            + xplane::plane("/device:TPU:1", {{"XLA Ops", {tpuOp("own", 0, 1)}, 1000}}));
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "start_ns", "duration_ns"}), "own 0 1 | both 7 3");
}

void XspaceTest::aRiegeliFileIsNamed()
{
    const Outcome outcome = run({"kernels", fixture("xspace/host.xplane.riegeli")});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, "continuous profiling stores an XSpace");
    VERIFY_CONTAINS(outcome.err, "open the *.xplane.pb");
}

void XspaceTest::oddTimesAreCounted()
{
    Scratch scratch;
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:TPU:0",
            {{"XLA Ops", {tpuOp("early", -3, 1), tpuOp("negative", 1, -1)}, 1'700'000'000'000'000'000},
                {"XLA Ops", {tpuOp("stray", 0, 2)}}}));
    QCOMPARE(
        cellsOf({"launches", path}, {"kernel", "start_ns", "duration_ns"}), "early 0 1 | negative 4 - | stray - 2");
    QCOMPARE(run({"info", path}).err.count("warning:"), 2);
}

void XspaceTest::theHostsOfARunAreItsRanks()
{
    Scratch scratch;
    scratch.write("one/a.xplane.pb", hostOfRun("w10", 0));
    scratch.write("one/b.xplane.pb", hostOfRun("w2", 300));
    QCOMPARE(cellsOf({"launches", scratch.path("one")}, {"kernel", "rank", "start_ns"}), "w2 0 300 | w10 1 0");
    LoadResult together = load({{scratch.path("one").toStdString()}}, {});
    QCOMPARE(asSeparateRuns(together).size(), 1);

    scratch.write("two/a.xplane.pb", hostOfRun("w0", 0));
    scratch.write("two/b.xplane.pb", hostOfRun("w1", 5000));
    LoadResult oneAfterTheOther = load({{scratch.path("two").toStdString()}}, {});
    QCOMPARE(asSeparateRuns(oneAfterTheOther).size(), 2);
}

void XspaceTest::aPerfettoTraceIsNotTakenForOne()
{
    QVERIFY(!loadBytes(QByteArray::fromHex("0a0a12080a0408011002100a")));
}

void XspaceTest::aLongPlaneIsReadAlikeInAnyPieces()
{
    // The plane has 10 MB, so that the threads read it from the file by themselves.
    constexpr int count = 5000;
    xplane::Line calls{"python"};
    xplane::Line kernels{"Stream #1"};
    for (int index = 0; index < count; ++index) {
        calls.events.push_back({"cuLaunchKernel", std::int64_t{index} * 10'000, 1000, {{"correlation_id", index}}});
        kernels.events.push_back(gpuKernel(index % 2 == 0 ? "even" : "odd", index * 10 + 5, index));
        kernels.events.back().stats.emplace_back("note", std::string(2000, 'x') + std::to_string(index));
    }
    Scratch scratch;
    const QByteArray bytes = xplane::plane("/host:CPU", {calls}) + xplane::plane("/device:GPU:0", {kernels});
    const Input input{scratch.write("long.xplane.pb", bytes).toStdString()};
    for (const auto& [threads, chunkBytes] : {std::pair(1U, 1U << 30U), {2U, 100'000U}, {3U, 1U}}) {
        LoadResult loaded = load({input}, {.read = {.threads = threads, .chunkBytes = chunkBytes}});
        const Source& source = loaded.files.at(0).source;
        QCOMPARE(source.eventCount, 2U * count);
        QCOMPARE(source.launches.size(), std::size_t{count});
        for (int index = 0; index < count; index += 49) {
            const Launch launch = source.launches[index];
            QVERIFY(source.strings[launch.kernel] == (index % 2 == 0 ? "even" : "odd"));
            QVERIFY(launch.issued == Picoseconds(index * 10'000) && launch.start == Picoseconds(index * 10'000 + 5000));
            QVERIFY(source.records.json(*launch.record).ends_with('x' + std::to_string(index) + "\"}"));
        }
    }
    QCOMPARE(cellsOf({"info", scratch.write("cut.xplane.pb", bytes.chopped(10))}, {"events", "launches"}), "5000 0");
}

const bool hasXspace = registerSuite<XspaceTest>("xspace");

} // namespace kernlane::test

#include "xspace_test.moc"
