#include "model/sql/connection.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"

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

const bool hasNsys = registerSuite<NsysTest>("nsys");

} // namespace kernlane::test

#include "nsys_test.moc"
