#include "model/base/errors.h"
#include "model/sql/connection.h"
#include "parsers/loading/loader.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QDir>

namespace kernlane::test {

class NsysTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void missingAndRenamedTablesAreNoError_data();
    void missingAndRenamedTablesAreNoError();
    void eachProcessJoinsItsOwnCalls();
    void aProcessThatLaunchesNothingOwnsNoLaunch();
    void nvtxRowsBecomeSignposts();
    void pyTorchsRangeTextGivesOpsAndShapes();
    void graphNodesShareTheirCall();
    void copiesMemsetsAndWholeGraphsAreLaunches();
    void gridAndBlockStandInForShapes();
    void badRowsAreCountedAndBadFilesRefused();
    void aReportIsToldHowToConvert();
    void theDatabaseIsLeftAsItWas();
    void rowsInAWriteAheadLogCount();
    void theProgramsOutputStaysOutOfExports();
    void diagnosticsWarnOfLostEvents_data();
    void diagnosticsWarnOfLostEvents();
    void theGateCannotJudgeAfterALoss();
    void normalizedTimesAreNotMovedAgain();
    void mpiRanksAreTheJobsOwn();
    void domainsTellEqualNamesApart();
    void zeroTimesAreUnknown();
    void aFailedCallLostNoKernel();
    void anExportWithNoEventsIsRefused();
    void statsTablesAreNamed();
    void aReportIsASideFileOnlyBesideItsExport();
    void aLoadReportsProgressAndCanBeStopped();
};

namespace {

QString nsysCase(const QString& name) { return fixture("nsys-sqlite/" + name + ".sqlite"); }

QString changedNsysCase(Scratch& scratch, const QString& name, const std::string& statements)
{
    return withSql(scratch.write("run.sqlite", contentOf(nsysCase(name))), statements);
}

} // namespace

void NsysTest::missingAndRenamedTablesAreNoError_data()
{
    QTest::addColumn<QString>("kernels");
    QTest::addColumn<QString>("signposts");

    QTest::newRow("kernels-only") << "2 1500" << "";
    QTest::newRow("no-gpu-work") << "0 0" << "1000";
    QTest::newRow("drifted-schema") << "1 1000" << "1000";
}

void NsysTest::missingAndRenamedTablesAreNoError()
{
    QFETCH(const QString, kernels);
    QFETCH(const QString, signposts);
    const QString path = nsysCase(QTest::currentDataTag());

    QCOMPARE(totalsOf({path, "--strict"}), kernels);
    // Every launch is of another kernel, though two share a short name.
    QCOMPARE(rowsOf({"kernels", path}).size(), rowsOf({"launches", path}).size());
    QCOMPARE(cellsOf({"signposts", path}, {"duration_ns"}), signposts);
}

void NsysTest::eachProcessJoinsItsOwnCalls()
{
    const QString path = nsysCase("two-processes");
    QCOMPARE(cellsOf({"kernels", path}, {"launches", "total_ns"}), "1 3000 | 2 1500");
    QCOMPARE(cellsOf({"sql", "SELECT rank, duration_ns, issued_ns, op FROM launches", path},
                 {"rank", "duration_ns", "issued_ns", "op"}),
        "0 1000 100 step | 0 500 - - | 1 3000 300 step");
    QCOMPARE(totalsOf({path, "--within", "step", "--rank", "0"}), "1 1000");
    QCOMPARE(totalsOf({path, "--within", "step", "--rank", "1"}), "1 3000");
    QCOMPARE(cellsOf({"sql", "SELECT process, name FROM tracks WHERE is_device", path}, {"process", "name"}),
        "GPU 0 Stream 7 | GPU 1 Stream 7");
    QVERIFY(!run({"info", path}).err.contains("share a clock"));
}

void NsysTest::aProcessThatLaunchesNothingOwnsNoLaunch()
{
    Scratch scratch;
    const QString path
        = changedNsysCase(scratch, "two-processes", "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE deviceId = 0");
    QCOMPARE(cellsOf({"sql", "SELECT issued_ns FROM launches", path}, {"issued_ns"}), "300");
    QCOMPARE(cellsOf({"signposts", path, "--sort", "start_ns"}, {"start_ns", "launches"}), "0 0 | 50 1");
}

void NsysTest::nvtxRowsBecomeSignposts()
{
    const QString path = nsysCase("nvtx-kinds");
    QCOMPARE(cellsOf({"signposts", path}, {"name", "duration_ns", "launches"}),
        "start - - | registered 1000 1 | async 100 0 | never closed 4000 0 | stop - -");
    QCOMPARE(cellsOf({"sql", "SELECT name FROM events WHERE form = 'unfinished' OR name LIKE 'my %'", path}, {"name"}),
        "never closed");
    VERIFY_CONTAINS(run({"info", path}).err, "slices that never end");
    QCOMPARE(totalsOf({path, "--signposts"}), "1 1000");
}

void NsysTest::pyTorchsRangeTextGivesOpsAndShapes()
{
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "nvtx-kinds",
        "INSERT INTO NVTX_EVENTS VALUES (1050, 1300, 59, 'aten::mm, seq = 4, op_id = 9, sizes = [[4, 8], [8, 2]], "
        "input_op_ids = [(1,0), (2,0)]', 281475144482826, NULL, 0), "
        "(950, 2100, 59, 'ProfilerStep#3', 281475144482826, NULL, 0)");
    QCOMPARE(cellsOf({"launches", path, "--within", "aten::mm"}, {"op", "shape", "step"}), "aten::mm 4,8;8,2 3");
    QCOMPARE(cellsOf({"kernels", path, "--by", "shape"}, {"shape"}), "4,8;8,2");
    VERIFY_CONTAINS(run({"sql", "SELECT args ->> 'text' FROM events", path, "--format", "csv"}).out, "op_id = 9");
}

void NsysTest::graphNodesShareTheirCall()
{
    QCOMPARE(cellsOf({"sql", "SELECT e.name, l.duration_ns FROM launches l JOIN events e ON e.id = call_event_id",
                         nsysCase("graph-nodes")},
                 {"name", "duration_ns"}),
        "cudaGraphLaunch 400 | cudaGraphLaunch 400 | cudaGraphLaunch 400");
}

void NsysTest::copiesMemsetsAndWholeGraphsAreLaunches()
{
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "no-gpu-work",
        "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, globalPid, bytes, copyKind);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start, end, deviceId, streamId, globalPid, bytes);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId, globalPid, graphId);"
        "CREATE TABLE OSRT_API (start, end);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (10, 30, 1, 7, 281475144482816, 64, 1);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (40, 45, 1, 7, 281475144482816, 8);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (50, 150, 1, 8, 281475144482816, 2);"
        "INSERT INTO OSRT_API VALUES (1, 2), (3, 4)");
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "kind", "device", "stream", "duration_ns", "bytes"}),
        "[CUDA memcpy Host-to-Device] memory 1 7 20 64 | [CUDA memset] memory 1 7 5 8 | "
        "[CUDA graph 2] compute 1 8 100 -");
    const QString notices = run({"info", path}).err;
    VERIFY_CONTAINS(notices, "--cuda-graph-trace=node");
    VERIFY_CONTAINS(notices, "not read: OSRT_API (2)");
}

void NsysTest::gridAndBlockStandInForShapes()
{
    Scratch scratch;
    const QString path
        = changedNsysCase(scratch, "graph-nodes", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET gridY = 2 WHERE start = 4000");
    const QString groups = "grid 8,1,1 block 128,1,1 2 | grid 8,2,1 block 128,1,1 1";
    QCOMPARE(cellsOf({"kernels", path, "--by", "shape"}, {"shape", "launches"}), groups);
    VERIFY_CONTAINS(run({"kernels", path, "--by", "shape"}).err, "by grid and block");
    QCOMPARE(cellsOf({"launches", path, "--top", "1"}, {"shape", "grid", "block"}), "- 8,1,1 128,1,1");

    const QStringList compare{"compare", nsysCase("graph-nodes"), path, "--by", "shape", "--sort", "shape"};
    QCOMPARE(cellsOf(compare, {"base_launches", "cand_launches"}), "3 2 | - 1");
    VERIFY_CONTAINS(run(compare).err, "by grid and block");
}

void NsysTest::badRowsAreCountedAndBadFilesRefused()
{
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "graph-nodes",
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 5 WHERE start = 3000;"
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET demangledName = 99 WHERE start = 4000");
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "duration_ns"}),
        "void scale<float>(float*, int) 400 | void scale<float>(float*, int) - | [unnamed kernel] 400");
    VERIFY_CONTAINS(run({"info", path}).err, "no usable duration, counted without a time: 1 (at row 2)");

    const Outcome noEnd = run({"info", withSql(path, "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN end")});
    VERIFY_CONTAINS(noEnd.err, "CUPTI_ACTIVITY_KIND_KERNEL has no column \"end\"");
    const Outcome cut = run({"info", nsysCase("cut-short")});
    QCOMPARE(cut.exitCode, 3);
    VERIFY_CONTAINS(cut.err, "cut-short.sqlite: at byte 2304: the database is damaged");
    const Outcome other = run({"info", withSql(scratch.path("other.db"), "CREATE TABLE t (a)")});
    VERIFY_CONTAINS(other.err, "known format");
}

void NsysTest::aReportIsToldHowToConvert()
{
    Scratch scratch;
    const QString report = scratch.write("run.nsys-rep", "closed");
    const Outcome outcome = run({"kernels", report});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, "nsys export --type=sqlite " + report);
    VERIFY_CONTAINS(run({"kernels", scratch.write("it's $x", "NVIDIA Tegra Profiler Report 2026@4")}).err,
        "--type=sqlite '" + scratch.path("it'\\''s $x'"));
}

void NsysTest::theDatabaseIsLeftAsItWas()
{
    // In this mode even a read-only connection would leave two files beside it.
    Scratch scratch;
    const QString path = withSql(
        scratch.write("a?b#c%20/run.sqlite", contentOf(nsysCase("kernels-only"))), "PRAGMA journal_mode = WAL");
    const QByteArray before = contentOf(path);
    QCOMPARE(totalsOf({path}), "2 1500");
    QCOMPARE(contentOf(path), before);
    QCOMPARE(QDir(scratch.path("a?b#c%20")).entryList(QDir::Files | QDir::Hidden), QStringList{"run.sqlite"});
    QCOMPARE(totalsOf({scratch.write("run.zip", zipOf({{"run.sqlite.gz", gzipped(before)}}))}), "2 1500");
}

void NsysTest::rowsInAWriteAheadLogCount()
{
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "graph-nodes", "PRAGMA journal_mode = WAL");
    Connection writer(path.toStdString(), Connection::Access::Write, {});
    writer.execute("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = end + 1");
    QCOMPARE(totalsOf({path}), "3 1203");
}

void NsysTest::theProgramsOutputStaysOutOfExports()
{
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "nvtx-kinds",
        "INSERT INTO StringIds VALUES (70, 'private output');"
        "CREATE TABLE ProcessStreams (globalPid, contentId); INSERT INTO ProcessStreams VALUES (1, 70);"
        "CREATE TABLE META_DATA_CAPTURE (name, value); INSERT INTO META_DATA_CAPTURE VALUES ('TOKEN', 'private')");
    QCOMPARE(run({"export", path, "-o", scratch.path("out.json")}).exitCode, 0);
    QVERIFY(contentOf(scratch.path("out.json")).contains("registered"));
    QVERIFY(!contentOf(scratch.path("out.json")).contains("private"));
}

void NsysTest::diagnosticsWarnOfLostEvents_data()
{
    QTest::addColumn<QString>("change");
    QTest::addColumn<QString>("shown");
    QTest::addColumn<bool>("isLoss");

    const QString ofHelper = ", globalPid = globalPid + (1 << 24)";
    QTest::newRow("a possible loss") << "severity = 2" << "Some CUDA events may be missing." << true;
    QTest::newRow("of no process") << "globalPid = NULL" << "may be missing" << true;
    QTest::newRow("of a helper") << "severity = 2" + ofHelper << "for a process with no launches" << false;
    QTest::newRow("a count, as information")
        << "severity = 1, text = 'CUPTI dropped 12 records.'" + ofHelper << "dropped 12 records" << true;
    QTest::newRow("a count of none") << "severity = 1, text = 'CUPTI dropped 0 records.'" << "" << false;
    QTest::newRow("other information") << "severity = 1, text = 'Profiling has started.'" << "" << false;
    QTest::newRow("NVTX") << "text = 'Some NVTX events may be missing.'" << "NVTX events" << false;
    QTest::newRow("CPU samples") << "text = '9 sampling events were lost.'" << "9 sampling events" << false;
    QTest::newRow("private words") << "severity = 3, text = 'Cannot run /home/me/x with KEY=1 on 10.0.0.1 now'"
                                   << "\"Cannot run … with … on … now\"" << false;
}

void NsysTest::diagnosticsWarnOfLostEvents()
{
    QFETCH(const QString, change);
    QFETCH(const QString, shown);
    QFETCH(const bool, isLoss);
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "diagnostics", "UPDATE DIAGNOSTIC_EVENT SET " + change.toStdString());

    const Outcome outcome = run({"kernels", path, "--strict"});
    QCOMPARE(outcome.exitCode, isLoss ? 3 : 0);
    VERIFY_CONTAINS(outcome.err, shown);
    QCOMPARE(outcome.err.contains("Nsight Systems reports"), !shown.isEmpty());
    QCOMPARE(loadFile(path)->source(0).missing.isReportedByProfiler, isLoss);
}

void NsysTest::theGateCannotJudgeAfterALoss()
{
    Scratch scratch;
    const QString whole = changedNsysCase(scratch, "diagnostics", "DELETE FROM DIAGNOSTIC_EVENT");
    const Outcome outcome = run({"compare", whole, nsysCase("diagnostics"), "--fail-above", "5"});
    QCOMPARE(outcome.exitCode, 4);
    VERIFY_CONTAINS(outcome.err, "the profiler dropped events of");
}

void NsysTest::normalizedTimesAreNotMovedAgain()
{
    const QString first = nsysCase("ts-normalize-host0");
    const QString second = nsysCase("ts-normalize-host1");
    QCOMPARE(cellsOf({"info", first}, {"origin_ns"}), "1790000003000001000");
    QCOMPARE(cellsOf({"launches", first, second}, {"start_ns"}), "1000 | 1000");

    // The same capture, exported without the option, is a copy.
    Scratch scratch;
    const QString plain = changedNsysCase(scratch, "ts-normalize-host0",
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 3000002000, end = 3000003000;"
        "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET start = 3000001000, end = 3000001100");
    QCOMPARE(totalsOf({first, plain}), "1 1000");
}

void NsysTest::mpiRanksAreTheJobsOwn()
{
    QCOMPARE(cellsOf({"launches", nsysCase("mpi-ranks"), "--sort", "rank"}, {"rank", "device"}), "4 1 | 5 0");
    QVERIFY(!run({"info", nsysCase("mpi-ranks")}).err.contains("taken as rank"));

    Scratch scratch;
    const QString alone
        = changedNsysCase(scratch, "mpi-ranks", "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE deviceId = 1");
    QCOMPARE(cellsOf({"info", alone}, {"rank"}), "5");
    const QString partial = changedNsysCase(scratch, "mpi-ranks", "DELETE FROM MPI_RANKS WHERE rank = 4");
    QCOMPARE(cellsOf({"info", partial}, {"rank"}), "0 | 1");
}

void NsysTest::domainsTellEqualNamesApart()
{
    QCOMPARE(cellsOf({"signposts", nsysCase("domains")}, {"name", "launches"}), "LibA:run 1 | LibB:run 0");
    Scratch scratch;
    const auto namesAfter = [&](const std::string& change) {
        const std::string statement = "UPDATE NVTX_EVENTS SET " + change + " WHERE start = 4000";
        return cellsOf({"signposts", changedNsysCase(scratch, "domains", statement)}, {"name"});
    };
    QCOMPARE(namesAfter("text = 'walk'"), "run | walk");
    QCOMPARE(namesAfter("domainId = 0"), "LibA:run | run");
    QCOMPARE(namesAfter("domainId = 7"), "LibA:run | domain 7:run");
}

void NsysTest::zeroTimesAreUnknown()
{
    Scratch scratch;
    const QString path = changedNsysCase(
        scratch, "graph-nodes", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 0, end = 0 WHERE start = 4000");
    QCOMPARE(
        cellsOf({"sql", "SELECT count(*) AS n, count(start_ns) AS placed, min(duration_ns) AS ns FROM launches", path},
            {"n", "placed", "ns"}),
        "3 2 400");
    QCOMPARE(run({"kernels", path, "--strict"}).exitCode, 3);
}

void NsysTest::aFailedCallLostNoKernel()
{
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "domains",
        "ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD COLUMN returnValue;"
        "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET correlationId = 2; UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET correlationId "
        "= 2;"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (800, 900, 281475815571506, 1, 2, 9)");
    QCOMPARE(run({"kernels", path, "--strict"}).exitCode, 0);
    withSql(path, "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET returnValue = 0");
    QCOMPARE(run({"kernels", path, "--strict"}).exitCode, 3);
}

void NsysTest::anExportWithNoEventsIsRefused()
{
    Scratch scratch;
    const Outcome outcome = run({"kernels",
        changedNsysCase(scratch, "diagnostics",
            "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME;"
            "CREATE TABLE TARGET_INFO_GPU (name); CREATE TABLE OSRT_API (start); INSERT INTO OSRT_API VALUES (1)")});
    QCOMPARE(outcome.exitCode, 3);
    for (const char* part : {"no CUDA or NVTX events", "OSRT_API (1)", "may be missing", "--trace=cuda,nvtx"}) {
        VERIFY_CONTAINS(outcome.err, part);
    }
}

void NsysTest::statsTablesAreNamed()
{
    Scratch scratch;
    for (const auto& [name, header] :
        {std::pair("run_cuda_gpu_kern_sum.csv", "Time (%),Total Time (ns),Instances,Avg (ns),Name\n"),
            {"run_cuda_gpu_mem_size_sum.csv", "Total (MB),Count,Avg (MB),StdDev (MB),Operation\n"},
            {"run_cuda_gpu_trace.csv", "Processing [run.sqlite]\nStart (us),Duration (us),CorrId,GrdX,Strm,Name\n"}}) {
        VERIFY_CONTAINS(run({"kernels", scratch.write(name, header)}).err, "a table from nsys stats");
    }
    scratch.write("run.sqlite", contentOf(nsysCase("kernels-only")));
    QCOMPARE(totalsOf({scratch.path(), "--strict"}), "2 1500");
}

void NsysTest::aReportIsASideFileOnlyBesideItsExport()
{
    Scratch scratch;
    const Members files{{"rank0.nsys-rep", "closed"}, {"rank0.sqlite", contentOf(nsysCase("kernels-only"))}};
    for (const auto& [name, content] : files) {
        scratch.write("run/" + name, content);
    }
    QCOMPARE(totalsOf({scratch.path("run"), "--strict"}), "2 1500");
    QCOMPARE(totalsOf({scratch.write("run.tar", tarOf(files)), "--strict"}), "2 1500");
    scratch.write("run/rank1.nsys-rep", "closed");
    const Outcome outcome = run({"kernels", scratch.path("run"), "--strict"});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, "nsys export --type=sqlite " + scratch.path("run/rank1.nsys-rep"));
}

void NsysTest::aLoadReportsProgressAndCanBeStopped()
{
    Scratch scratch;
    const QString path = changedNsysCase(scratch, "nvtx-kinds",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000) "
        "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid) "
        "SELECT 10 * i, 10 * i + 5, 59, printf('%0200d', i % 7), 1 FROM n");
    const Input input{path.toStdString()};
    const std::uint64_t size = QFileInfo(path).size();
    LoadProgress last;
    const auto remember = [&](const LoadProgress& now) { last = now; };
    load({input}, {.onProgress = remember});
    QCOMPARE(last.bytesRead, size);

    // The last table is refused, so any progress beyond the peeked head stems from reading the tables before it.
    withSql(path,
        "ALTER TABLE NVTX_EVENTS RENAME TO CUPTI_ACTIVITY_KIND_RUNTIME_V2; "
        "CREATE TABLE NVTX_EVENTS (other)");
    VERIFY_CONTAINS(QString::fromStdString(load({input}, {.onProgress = remember}).errors.at(0)), "has no column");
    QVERIFY(last.bytesRead > size * 9 / 10);

    std::stop_source stop;
    const auto stopHalfway = [&](const LoadProgress& now) {
        last = now;
        if (now.bytesRead > size / 2) {
            stop.request_stop();
        }
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, load({input}, {.read = {.stop = stop.get_token()}, .onProgress = stopHalfway}));
    QVERIFY(last.bytesRead < size * 6 / 10);
}

const bool hasNsys = registerSuite<NsysTest>("nsys");

} // namespace kernlane::test

#include "nsys_test.moc"
