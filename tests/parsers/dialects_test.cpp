#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

namespace kernlane::test {

class DialectsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void launchesAreFoundWithoutAFlag_data();
    void launchesAreFoundWithoutAFlag();
    void rocprofMayNumberItsProcesses();
    void otherRuntimesJoinLikeCudas();
    void xlaHasStepsOnDevicesAndHosts();
    void aTpuLoopIsNoLaunchAndItsOwnClockCounts();
    void rpdOverlaysAreNoLaunchesAndFlowsJoin();
    void onnxRuntimeOnACpuNamesItsNodes();
    void rocpdsConversionHasGridsOfThreeAxes();
    void omnitraceJoinsByFlows();
    void gpuEventsOfPerfettoAreReported();
    void uncountedSlicesAreNamedInEveryFormat();
    void uncountedSlicesBesideLaunchesAreNamed();
    void aHostOnlyTraceRecordsNoDeviceWork();
    void uncountedWorkOfAnotherDeviceIsToldAndStopsTheGate();
    void launchesFromTakesACategoryOrATrack_data();
    void launchesFromTakesACategoryOrATrack();
    void chosenLaunchesJoinTheirCallsAndCountOnce();
    void anUnknownDeviceOfAnXSpaceIsNamedAndCanBeCounted();
};

namespace {

QString dialectFile(const QString& name) { return fixture("chrome-dialects/" + name); }

QByteArray unknownWritersTrace()
{
    return R"([{"ph": "M", "name": "process_name", "pid": 3, "args": {"name": "Accel 0"}},
        {"ph": "M", "name": "thread_name", "pid": 3, "tid": 1, "args": {"name": "Queue A"}},
        {"ph": "M", "name": "thread_name", "pid": 3, "tid": 2, "args": {"name": "Queue B"}},
        {"ph": "X", "cat": "tile", "name": "mm", "pid": 3, "tid": 1, "ts": 10, "dur": 30},
        {"ph": "B", "cat": "tile,slow", "name": "mm", "pid": 3, "tid": 2, "ts": 10},
        {"ph": "E", "pid": 3, "tid": 2, "ts": 17},
        {"ph": "X", "cat": "dma", "name": "MemcpyIn", "pid": 3, "tid": 2, "ts": 20, "dur": 2},
        {"ph": "i", "cat": "tile", "name": "tick", "pid": 3, "tid": 1, "ts": 50}])";
}

} // namespace

void DialectsTest::launchesAreFoundWithoutAFlag_data()
{
    QTest::addColumn<QString>("launches");

    QTest::newRow("kineto-mtia.json") << "pe_exe compute 0 1 300000 aten::mm - | dma_request memory 0 2 50000 - -";
    QTest::newRow("xla-trace.json") << "fusion.1 compute 0 3 200000 - - | all-reduce.1 communication 0 3 100000 - -";
    QTest::newRow("jax-gpu.trace.json") << "loop_add_fusion compute 0 13 100000 - 8,1,1 | "
                                           "ncclDevKernel_AllGather_RING_LL communication 0 13 200000 - 2,1,1";
    QTest::newRow("rpd2tracing.json") << "gemm compute 2 0 50000 - -";
    QTest::newRow("rocprof-v1-results.json")
        << "CopyHostToDevice memory 2 0 20500 - - | scale(float*) compute 2 0 100250 - -";
    QTest::newRow("onnxruntime.json") << "sgemm compute - 13 30000 MatMul 4,1,1";
}

void DialectsTest::launchesAreFoundWithoutAFlag()
{
    const QString path = dialectFile(QTest::currentDataTag());
    QTEST(cellsOf({"launches", path, "--strict"}, {"kernel", "kind", "device", "stream", "duration_ns", "op", "grid"}),
        "launches");
    QCOMPARE(everythingIn(loadBytes(contentOf(path), {.threads = 2, .chunkBytes = 90})),
        everythingIn(loadBytes(contentOf(path))));
}

void DialectsTest::rocprofMayNumberItsProcesses()
{
    Scratch scratch;
    QByteArray json = contentOf(dialectFile("rocprof-v1-results.json"));
    json.replace("CPU HIP", "0 CPU HIP").replace("COPY", "1 COPY").replace("GPU2", "2 GPU2");
    QCOMPARE(totalsOf({scratch.write("results.json", json), "--strict"}), "2 120750");
}

void DialectsTest::otherRuntimesJoinLikeCudas()
{
    for (const char* const name : {"kineto-xpu.json", "kineto-privateuse1.json"}) {
        QCOMPARE(cellsOf({"launches", dialectFile(name)}, {"op", "shape", "step"}), "aten::mm 4,8;8,2 1");
    }
    QCOMPARE(cellsOf({"launches", dialectFile("kineto-mtia.json")}, {"op", "step"}), "aten::mm 1 | - 1");
}

void DialectsTest::xlaHasStepsOnDevicesAndHosts()
{
    for (const char* const name : {"xla-trace.json", "jax-gpu.trace.json"}) {
        QCOMPARE(cellsOf({"steps", dialectFile(name)}, {"step", "launches", "total_ns"}), "1 2 300000");
    }
}

void DialectsTest::aTpuLoopIsNoLaunchAndItsOwnClockCounts()
{
    Scratch scratch;
    const QString path = scratch.write("trace.json", R"([
        {"ph": "M", "name": "process_name", "pid": 3, "args": {"name": "/device:TPU:1"}},
        {"ph": "M", "name": "thread_name", "pid": 3, "tid": 3, "args": {"name": "XLA Ops"}},
        {"ph": "M", "name": "thread_name", "pid": 3, "tid": 2, "args": {"name": "XLA Modules"}},
        {"ph": "X", "name": "jit_f", "pid": 3, "tid": 2, "ts": 0, "dur": 100},
        {"ph": "X", "name": "while.2", "pid": 3, "tid": 3, "ts": 0, "dur": 50},
        {"ph": "X", "name": "dot.1", "pid": 3, "tid": 3, "ts": 1, "dur": 9, "args": {"tf_op": "f/dot_general:"}},
        {"ph": "X", "name": "copy-done", "pid": 3, "tid": 3, "ts": 20, "dur": 1,
            "args": {"device_offset_ps": "11000000", "device_duration_ps": "10000000"}},
        {"ph": "X", "name": "call.7", "pid": 3, "tid": 3, "ts": 60, "dur": 5}])");
    QCOMPARE(cellsOf({"launches", path, "--strict"}, {"kernel", "kind", "device", "start_ns", "duration_ns", "op"}),
        "dot.1 compute 1 1000 9000 dot_general | copy-done memory 1 11000 10000 - | call.7 compute 1 60000 5000 -");
}

void DialectsTest::rpdOverlaysAreNoLaunchesAndFlowsJoin()
{
    Scratch scratch;
    const QString path = scratch.write("trace.json", R"([ {}
        ,{"name": "process_name", "ph": "M", "pid": "2", "args": {"name": "GPU2"}}
        ,{"pid": "2", "tid": "0", "name": "gemm", "ts": "100", "dur": "50", "ph": "X", "args": {"desc": "KernelExecution"}}
        ,{"pid": "2", "tid": "0", "name": "FillBuffer", "ts": "150", "dur": "5", "ph": "X", "args": {"desc": "FillBuffer"}}
        ,{"pid": "2", "tid": "0", "name": "Graph 0x1", "ts": "100", "dur": "55", "ph": "X", "args": {"kernels": "2"}}
        ,{"pid": "2", "tid": "0", "name": "fwd", "ts": "99", "dur": "51", "ph": "X", "args": {"desc": "UserMarker frame: 1 ops"}}
        ,{"pid": "9", "tid": "9", "name": "fwd", "ts": "5", "dur": "30", "ph": "X", "args": {"desc": "fwd"}}
        ,{"pid": "9", "tid": "9", "name": "hipLaunchKernel", "ts": "10", "dur": "8", "ph": "X", "args": {"desc": ""}}
        ,{"pid": "9", "tid": "9", "cat": "api_op", "name": "api_op", "ts": "16", "id": "1", "ph": "s"}
        ,{"pid": "2", "tid": "0", "cat": "api_op", "name": "api_op", "ts": "100", "id": "1", "ph": "f", "bp": "e"}])");
    QCOMPARE(cellsOf({"launches", path, "--strict"}, {"kernel", "kind", "since_issue_ns"}),
        "gemm compute 90000 | FillBuffer memory -");
    QCOMPARE(totalsOf({path, "--within", "fwd"}), "1 50000");
}

void DialectsTest::onnxRuntimeOnACpuNamesItsNodes()
{
    Scratch scratch;
    const QString path = scratch.write("trace.json", R"([
        {"ph": "X", "cat": "Session", "name": "model_run", "pid": 7, "tid": 7, "ts": 10, "dur": 500},
        {"ph": "X", "cat": "Node", "name": "MatMul_0_kernel_time", "pid": 7, "tid": 7, "ts": 20, "dur": 40}])");
    VERIFY_CONTAINS(run({"kernels", path}).err, "Largest categories: \"Node\" (1 slice, 40 µs). ");
    QCOMPARE(totalsOf({path, "--launches-from", "Node", "--within", "model_run", "--strict"}), "1 40000");
}

void DialectsTest::rocpdsConversionHasGridsOfThreeAxes()
{
    QCOMPARE(cellsOf({"launches", fixture("perfetto/rocpd-converted.pftrace")}, {"grid", "block"}),
        "4,1,1 256,1,1 | 256,1,1 256,1,1");
}

void DialectsTest::omnitraceJoinsByFlows()
{
    const auto slice = [](int track, int begin, int end, const QByteArray& fields) {
        return QStringLiteral("packet { timestamp: %2 track_event { type: 1 track_uuid: %1 %4 } }"
                              "packet { timestamp: %3 track_event { type: 2 track_uuid: %1 } }")
            .arg(track)
            .arg(begin)
            .arg(end)
            .arg(QString(fields))
            .toUtf8();
    };
    const auto onDevice = [](const QByteArray& name, const QByteArray& op) {
        return R"(categories: "device_hip" name: ")" + name + R"(" debug_annotations { name: "op" string_value: ")" + op
            + R"(" } debug_annotations { name: "device" int_value: 2 })";
    };
    Scratch scratch;
    const QString path = scratch.write("perfetto-trace.proto",
        perfettoTrace(slice(1, 100, 150, R"(categories: "rocm_hip" name: "hipLaunchKernel" flow_ids: 77)")
            + slice(2, 400, 700, onDevice("add [clone .kd]", "DISPATCH") + " flow_ids: 77")
            + slice(2, 700, 710, onDevice("Marker", "BARRIER"))
            + slice(2, 800, 850, onDevice("CopyDeviceToHost", "COPY"))));
    QCOMPARE(cellsOf({"launches", path, "--strict"}, {"kernel", "kind", "device", "duration_ns", "since_issue_ns"}),
        "add compute 2 300 300 | CopyDeviceToHost memory 2 50 -");
}

void DialectsTest::gpuEventsOfPerfettoAreReported()
{
    const Outcome outcome = run({"kernels", fixture("perfetto/torch-render-stages.pftrace")});
    VERIFY_CONTAINS(outcome.err, "GPU events (render stages), which are neither drawn nor counted");
    VERIFY_CONTAINS(outcome.out, "may hold device work that is not counted");
}

void DialectsTest::uncountedSlicesAreNamedInEveryFormat()
{
    Scratch scratch;
    const QString path = scratch.write("trace.json", unknownWritersTrace());
    for (const char* const format : {"table", "csv", "json", "md"}) {
        const Outcome outcome = run({"kernels", path, "--format", format});
        VERIFY_CONTAINS(outcome.err, "could be device work (3 slices, 39 µs)");
        VERIFY_CONTAINS(outcome.err, "Largest categories: \"tile\" (1 slice, 30 µs), \"tile,slow\"");
        VERIFY_CONTAINS(outcome.err, "\"Accel 0/Queue A\" (1 slice, 30 µs), \"Accel 0/Queue B\" (2 slices, 9 µs)");
        QVERIFY(!outcome.out.contains("records no device work"));
    }
    QCOMPARE(run({"kernels", path, "--strict"}).exitCode, 3);
    VERIFY_CONTAINS(run({"kernels", dialectFile("cupti-range.json")}).err, "\"cuda_profiler_range\" (1 slice, 500 µs)");
}

void DialectsTest::uncountedSlicesBesideLaunchesAreNamed()
{
    KinetoTrace trace;
    trace.launch("gemm", 1, 2)
        .raw(R"({"ph": "X", "cat": "cuda_sync", "name": "Stream Sync", "pid": 0, "tid": 7, "ts": 5, "dur": 1})")
        .raw(R"({"ph": "X", "cat": "mine", "name": "load", "pid": 99, "tid": 99, "ts": 5, "dur": 1})");
    QCOMPARE(noticesOf(*loadBytes(trace.json())), "");
    trace.raw(R"({"ph": "X", "cat": "dsp", "name": "fft", "pid": 0, "tid": 9, "ts": 5, "dur": 4})");
    VERIFY_CONTAINS(noticesOf(*loadBytes(trace.json())),
        "device's tracks are not counted as launches (1 slice, 4 µs). Largest categories: \"dsp\"");
}

void DialectsTest::aHostOnlyTraceRecordsNoDeviceWork()
{
    Scratch scratch;
    KinetoTrace trace;
    trace.annotation("ProfilerStep#1", 0, 10)
        .raw(R"({"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 9, "tid": 9, "ts": 1, "dur": 4})")
        .raw(R"({"ph": "X", "cat": "python_function", "name": "f", "pid": 9, "tid": 9, "ts": 0, "dur": 9})")
        .raw(R"({"ph": "X", "cat": "Trace", "name": "Profiler", "pid": "Spans", "ts": 0, "dur": 10})");
    const Outcome outcome = run({"kernels", scratch.write("trace.json", trace.json()), "--strict"});
    QCOMPARE(outcome.exitCode, 0);
    VERIFY_CONTAINS(outcome.out, "this trace records no device work");
}

void DialectsTest::uncountedWorkOfAnotherDeviceIsToldAndStopsTheGate()
{
    Scratch scratch;
    const auto traceWith = [&](int duration) {
        const QByteArray slice = R"({"ph":"X","cat":"gpu_kernel","name":"k","pid":77,"tid":7,"ts":1000,"dur":)"
            + QByteArray::number(duration) + R"(,"args":{"device":1,"stream":7}})";
        return scratch.write(QString::number(duration), KinetoTrace().launch("gemm", 1, 100).raw(slice).json());
    };
    VERIFY_CONTAINS(run({"kernels", traceWith(50), "--format", "md"}).out, "are not counted as launches");
    QCOMPARE(run({"compare", traceWith(50), traceWith(51), "--fail-above", "5"}).exitCode, 0);
    const Outcome grown = run({"compare", traceWith(50), traceWith(80), "--fail-above", "5"});
    QCOMPARE(grown.exitCode, 4);
    VERIFY_CONTAINS(grown.err, "50% → 80% of the kernel time");
}

void DialectsTest::launchesFromTakesACategoryOrATrack_data()
{
    QTest::addColumn<QStringList>("texts");
    QTest::addColumn<QString>("totals");

    QTest::newRow("category, also in a list") << QStringList{"tile"} << "2 37000";
    QTest::newRow("track") << QStringList{"Queue B"} << "2 9000";
    QTest::newRow("group") << QStringList{"Accel 0"} << "3 39000";
    QTest::newRow("track of a group") << QStringList{"Accel 0/Queue A"} << "1 30000";
    QTest::newRow("two that overlap") << QStringList{"tile", "Queue B"} << "3 39000";
    QTest::newRow("a part of a name") << QStringList{"Queue"} << "0 0";
}

void DialectsTest::launchesFromTakesACategoryOrATrack()
{
    QFETCH(const QStringList, texts);
    Scratch scratch;
    QStringList arguments;
    for (const QString& text : texts) {
        arguments << "--launches-from" << text;
    }
    QTEST(totalsOf(arguments << scratch.write("trace.json", unknownWritersTrace())), "totals");
}

void DialectsTest::chosenLaunchesJoinTheirCallsAndCountOnce()
{
    Scratch scratch;
    const QByteArray json = contentOf(dialectFile("kineto-xpu.json"));
    const QString path = scratch.write("new.json", QByteArray(json).replace(R"("kernel")", R"("npu_task")"));
    QCOMPARE(cellsOf({"launches", path, "--launches-from", "npu_task", "--strict"}, {"op", "step"}), "aten::mm 1");
    QCOMPARE(totalsOf({dialectFile("kineto-xpu.json"), "--launches-from", "kernel"}), "1 50000");
    QCOMPARE(
        totalsOf({fixture("chrome-json/ascend-string-times.json"), "--launches-from", "Ascend Hardware"}), "3 240");
    const QString nested = scratch.write("nested.json", R"([{"ph": "X", "cat": "c", "name": "a", "ts": 1, "dur": 9},
        {"ph": "X", "cat": "c", "name": "b", "ts": 2, "dur": 3}])");
    VERIFY_CONTAINS(run({"kernels", nested, "--launches-from", "c"}).err, "their time counts twice: 1");
}

void DialectsTest::anUnknownDeviceOfAnXSpaceIsNamedAndCanBeCounted()
{
    Scratch scratch;
    const QString path = scratch.write("a.xplane.pb",
        xplane::plane("/device:CUSTOM:2", {{"Engine", {{"mm", 0, 5000}, {"add", 6000, 1000}}}})
            + xplane::plane("/host:CPU", {{"main", {{"run", 0, 9000}}}}));
    VERIFY_CONTAINS(run({"kernels", path}).err, "Largest tracks: \"/device:CUSTOM:2/Engine\" (2 slices, 6 ns). ");
    QCOMPARE(cellsOf({"launches", path, "--launches-from", "Engine", "--strict"}, {"kernel", "device", "duration_ns"}),
        "mm 2 5 | add 2 1");
}

const bool hasDialects = registerSuite<DialectsTest>("dialects");

} // namespace kernlane::test

#include "dialects_test.moc"
