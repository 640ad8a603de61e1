#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QRandomGenerator>

namespace kernlane::test {

class PathAndMemoryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPathCrossesStreams_data();
    void aPathCrossesStreams();
    void anExportedStepKeepsItsPath();
    void thePartsAddUpToTheLength();
    void aLongPathChargesEachHostOpOnce();
    void aNameCanBeAnOpAndAnAnnotation();
    void peaksAndWhatHoldsThem();
    void ascendsMemoryTables();
};

namespace {

const QStringList pathPartColumns{"host_ns", "launch_delay_ns", "compute_ns", "communication_ns", "memory_ns",
    "between_launches_ns", "sync_return_ns", "earlier_work_ns", "unexplained_ns"};

void addRuntimeCall(KinetoTrace& trace, const QString& name, int start, int duration, int correlation)
{
    trace.raw(QStringLiteral(
        R"({"ph": "X", "cat": "cuda_runtime", "name": "%1", "pid": 50, "tid": 50, "ts": %2, "dur": %3, "args": {"correlation": %4}})")
            .arg(name)
            .arg(start)
            .arg(duration)
            .arg(correlation));
}

/// The time of the call is its correlation id too.
void addLaunchOnStream(KinetoTrace& trace, const QString& kernel, int stream, int issued, int start, int duration)
{
    addRuntimeCall(trace, "cudaLaunchKernel", issued, 1, issued);
    trace.raw(QStringLiteral(
        R"({"ph": "X", "cat": "kernel", "name": "%1", "pid": 0, "tid": %2, "ts": %3, "dur": %4, "args": {"correlation": %5, "device": 0, "stream": %2}})")
            .arg(kernel)
            .arg(stream)
            .arg(start)
            .arg(duration)
            .arg(issued));
}

void addMemoryEvent(
    KinetoTrace& trace, double time, int address, int bytes, int total, const QString& name = "[memory]")
{
    trace.raw(QStringLiteral(
        R"({"ph": "i", "name": "%1", "pid": 50, "tid": 50, "ts": %2, "args": {"Device Type": 1, "Device Id": 0, "Addr": %3, "Bytes": %4, "Total Allocated": %5, "Total Reserved": 9000}})")
            .arg(name)
            .arg(time)
            .arg(address)
            .arg(bytes)
            .arg(total));
}

} // namespace

void PathAndMemoryTest::aPathCrossesStreams_data()
{
    QTest::addColumn<bool>("isRecorded");
    QTest::newRow("recorded") << true;
    QTest::newRow("inferred") << false;
}

void PathAndMemoryTest::aPathCrossesStreams()
{
    QFETCH(const bool, isRecorded);
    KinetoTrace trace;
    trace.annotation("ProfilerStep#1", 10, 990);
    addLaunchOnStream(trace, "gemm", 7, 100, 110, 200);
    addRuntimeCall(trace, "cudaEventRecord", 120, 1, 120);
    addRuntimeCall(trace, "cudaStreamWaitEvent", 130, 1, 130);
    addLaunchOnStream(trace, "ncclKernel", 9, 140, 315, 600);
    addLaunchOnStream(trace, "hidden", 7, 150, 312, 100);
    addRuntimeCall(trace, "cudaDeviceSynchronize", 200, 720, 200);
    if (isRecorded) {
        trace.raw(
            R"({"ph": "X", "cat": "cuda_sync", "name": "Stream Wait Event", "pid": 0, "tid": 9, "ts": 130, "dur": 1, "args": {"correlation": 130,
            "cuda_sync_kind": "Stream Wait Event", "device": 0, "stream": 9, "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": 120}})");
    }
    Scratch scratch;
    const QStringList command{"critical-path", scratch.write("t.json", trace.json())};
    // The host runs from 10 to 100 and from 920 to 1,000.
    QCOMPARE(cellsOf(command, pathPartColumns), "170000 10000 200000 600000 0 5000 5000 0 0");
    QCOMPARE(cellsOf(command, {"length_ns", "bound", "inferred_waits"}),
        isRecorded ? "990000 communication 0" : "990000 communication 1");
    QCOMPARE(cellsOf(command + QStringList{"--by", "kernel"}, {"name", "total_ns"}), "ncclKernel 600000 | gemm 200000");
    QCOMPARE(cellsOf(command + QStringList{"--by", "host"}, {"name", "total_ns"}), "(between ops) 170000");
    QCOMPARE(cellsOf(command + QStringList{"--by", "wait"}, {"name", "total_ns", "on_path"}),
        "cudaDeviceSynchronize 720000 1");
    QCOMPARE(run(command).err.contains("enable_cuda_sync_events"), !isRecorded);
}

void PathAndMemoryTest::aLongPathChargesEachHostOpOnce()
{
    // So many ops that their time is cut into stretches, and some ops with it. Each runs for 7 of every 10 µs.
    constexpr int ops = 20'000;
    KinetoTrace trace;
    trace.annotation("ProfilerStep#1", 0, 10 * ops + 20);
    const QString event = R"({"ph":"X","cat":"cpu_op","name":"%1","pid":50,"tid":50,"ts":%2,"dur":%3})";
    for (int op = 0; op < ops; ++op) {
        trace.raw(event.arg("outer").arg(10 * op).arg(7)).raw(event.arg("inner").arg(10 * op + 1).arg(5));
    }
    addLaunchOnStream(trace, "k", 7, 10 * ops, 10 * ops + 5, 5);
    Scratch scratch;
    const nlohmann::json rows = rowsOf({"critical-path", scratch.write("t.json", trace.json()), "--by", "host"});
    QVERIFY2(rows[0]["name"] == "outer" && rows[0]["calls"] == ops && rows[0]["total_ns"] == 7000 * ops,
        rows.dump().c_str());
    QVERIFY2(rows[1]["name"] == "(between ops)" && rows[1]["total_ns"] >= 3000 * ops, rows.dump().c_str());
}

void PathAndMemoryTest::aNameCanBeAnOpAndAnAnnotation()
{
    // The outermost op is charged, and an annotation only for the time outside its ops.
    KinetoTrace trace;
    trace.annotation("ProfilerStep#1", 0, 200).annotation("work", 0, 50);
    const QString event = R"({"ph":"X","cat":"cpu_op","name":"%1","pid":50,"tid":50,"ts":%2,"dur":%3})";
    trace.raw(event.arg("first").arg(10).arg(20))
        .raw(event.arg("work").arg(60).arg(40))
        .raw(event.arg("inner").arg(70).arg(10));
    addLaunchOnStream(trace, "k", 7, 150, 155, 5);
    Scratch scratch;
    const QString rows
        = cellsOf({"critical-path", scratch.write("t.json", trace.json()), "--by", "host"}, {"name", "total_ns"});
    QVERIFY2(rows.contains("work 70000") && rows.contains("first 20000") && !rows.contains("inner"), qPrintable(rows));
}

void PathAndMemoryTest::anExportedStepKeepsItsPath()
{
    // The second step's launch waits 4 ms behind the first step's, which the export lacks.
    KinetoTrace trace;
    trace.annotation("ProfilerStep#1", 0, 1000).annotation("ProfilerStep#2", 1000, 1000);
    addLaunchOnStream(trace, "k", 7, 10, 20, 4980);
    addLaunchOnStream(trace, "k", 7, 1010, 5000, 5000);
    Scratch scratch;
    const QString path = scratch.write("t.json", trace.json());
    QCOMPARE(run({"export", path, "--steps", "2", "-o", scratch.path("t.sqlite")}).exitCode, 0);
    for (const QString& file : {path, scratch.path("t.sqlite")}) {
        QCOMPARE(cellsOf({"critical-path", file, "--steps", "2"}, pathPartColumns), "0 0 5000000 0 0 0 0 4000000 0");
    }
}

void PathAndMemoryTest::thePartsAddUpToTheLength()
{
    QRandomGenerator random(3);
    Scratch scratch;
    for (int trial = 0; trial < 30; ++trial) {
        // Launches may overlap, take no time, or begin before their call, as with a skewed clock.
        KinetoTrace trace;
        for (int time = 100; time < 4100; time += 20) {
            if (time % 1000 == 100) {
                trace.annotation(QStringLiteral("ProfilerStep#%1").arg(time / 1000), time - 1, 1000);
            }
            if (random.bounded(8) == 0) {
                addRuntimeCall(trace, "cudaStreamSynchronize", time, random.bounded(200), time);
            } else {
                addLaunchOnStream(trace, random.bounded(5) > 0 ? "k" : "ncclKernel", random.bounded(3), time,
                    time + random.bounded(-10, 60 * trial + 20), random.bounded(50));
            }
        }
        const QString path = scratch.write("t.json", trace.json());
        const nlohmann::json rows = rowsOf({"critical-path", path});
        QCOMPARE(rows.size(), 4U);
        for (const nlohmann::json& row : rows) {
            double sum = 0;
            for (const QString& part : pathPartColumns) {
                QVERIFY(row[part.toStdString()] >= 0);
                sum += row[part.toStdString()].get<double>();
            }
            QCOMPARE(sum, row["length_ns"].get<double>());
        }
        QCOMPARE(sumOf(rowsOf({"critical-path", path, "--by", "host"}), "total_ns"), sumOf(rows, "host_ns"));
    }
}

void PathAndMemoryTest::peaksAndWhatHoldsThem()
{
    // 1,000 bytes are there before the recording, of which 50 are freed. Each step keeps 100 and borrows 400.
    const auto runOf = [](int borrowed) {
        KinetoTrace trace;
        addMemoryEvent(trace, 1, 77, -50, 950);
        for (int step = 1; step <= 3; ++step) {
            const int kept = 950 + 100 * step;
            trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), 2000 * step, 1500);
            trace.launch("keep", 2000 * step + 10, 5).launch("borrow", 2000 * step + 20, 5);
            addMemoryEvent(trace, 2000 * step + 10.75, step, 100, kept);
            addMemoryEvent(trace, 2000 * step + 20.75, 9, borrowed, kept + borrowed);
            addMemoryEvent(trace, 2000 * step + 30, 9, -borrowed, kept);
        }
        addMemoryEvent(trace, 7000, 0, 8000, 1250, "[OutOfMemory]");
        return trace.json().replace("op_", "aten::");
    };
    Scratch scratch;
    const QString path = scratch.write("t.json", runOf(400));
    QCOMPARE(run({"export", path, "-o", scratch.path("t.sqlite")}).exitCode, 0);
    for (const QString& file : {path, scratch.path("t.sqlite")}) {
        QCOMPARE(cellsOf({"memory", file},
                     {"device", "peak_bytes", "peak_ns", "reserved_bytes", "start_bytes", "end_bytes", "growth_bytes"}),
            "0 1650 6019750 9000 1000 1250 100");
        QCOMPARE(cellsOf({"memory", file, "--by", "op"}, {"op", "blocks", "bytes"}),
            "(before the recording) - 950 | aten::borrow 1 400 | aten::keep 3 300");
        QCOMPARE(cellsOf({"sql", "SELECT count(*) AS n FROM counters", file}, {"n"}), "22");
    }
    QCOMPARE(cellsOf({"memory", path, "--steps", "2"}, {"peak_bytes", "start_bytes", "end_bytes"}), "1550 1050 1150");
    const Outcome shown = run({"memory", path});
    VERIFY_CONTAINS(shown.out, "runs out of memory in a request for 8.00 kB");
    VERIFY_CONTAINS(shown.out, "grows in every step, by 100 B a step");
    VERIFY_CONTAINS(shown.err, "frees of blocks that were allocated before the recording: 1");

    const QString larger = scratch.write("b.json", runOf(730));
    QCOMPARE(cellsOf({"memory", larger, "--baseline", path}, {"base_peak_bytes", "peak_delta_bytes"}), "1650 330");
    VERIFY_CONTAINS(run({"compare", path, larger}).out, "Peak memory 1.65 kB → 1.98 kB (+20.0%)");
    VERIFY_CONTAINS(
        run({"memory", scratch.write("u.json", KinetoTrace().launch("k", 0, 1).json())}).err, "profile_memory=True");
}

void PathAndMemoryTest::ascendsMemoryTables()
{
    Scratch scratch;
    scratch.write("kernel_details.csv",
        "Name,Type,Accelerator Core,Start Time(us),Duration(us)\na,Add,AI_CORE,1736408883000000,30\n");
    scratch.write("memory_record.csv",
        "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Device Type\n"
        "PTA+GE,1736408883000010.5\t,1,8,NPU:2\nAPP,1736408883000015\t,,99,NPU:2\n"
        "PTA+GE,1736408883000020\t,3,8,NPU:2\nPTA+GE,1736408883000030\t,1,8,NPU:2\n");
    scratch.write("operator_memory.csv",
        "Name,Size(KB),Allocation Time(us),Release Time(us),Device Type\n"
        "aten::mm,2048.0,1736408883000020\t,1736408883000030\t,NPU:2\n");
    QCOMPARE(cellsOf({"memory", scratch.path()}, {"device", "peak_bytes", "peak_ns", "reserved_bytes"}),
        "2 3145728 20000 8388608");
    QCOMPARE(cellsOf({"memory", scratch.path(), "--by", "op"}, {"op", "bytes"}),
        "aten::mm 2097152 | (before the recording) 1048576");
}

const bool hasPathAndMemory = registerSuite<PathAndMemoryTest>("path_and_memory");

} // namespace kernlane::test

#include "path_and_memory_test.moc"
