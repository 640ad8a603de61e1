#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class RocprofTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theFilesOfAFolderMakeOneSource();
    void columnsAreFoundByName();
    void aShortRowIsSkippedAndNeverShifted();
    void roundedTimesAreUnknown();
    void processesThatRanTogetherAreRanks();
    void aFileOfAnotherRunIsKeptApart();
    void noFileOfTheRunIsOverwritten();
    void theFirstVersionsResultsAreRead();
    void summariesAreExplained();
    void chunksAndThreadsChangeNothing();
    void aDatabaseJoinsByStackId();
    void aMergedDatabaseKeepsItsRecordingsApart();
    void theLaterSchemaGivesTheSame();
    void oneRunInSeveralFormatsCountsOnce();
    void theFirstVersionsCsvAndJsonCountOnce();
    void theFilesOfProcessesAreRanksOnOneClock();
    void aCopyOrALaterRunIsNoRank();
    void quotesInAMarkerNeedNoEscape();
    void zeroAndNegativeTimesAreUnknown();
    void theSecondVersionsResultsAreRead();
    void theSecondVersionsCallsAreJoined();
    void callsWithoutTheirKernelFileSaySo();
    void otherTablesAreNamed_data();
    void otherTablesAreNamed();
    void otherDatabasesAreNamed();
};

namespace {

constexpr const char* hipLaunches
    = "void scale<float, 4>(float*, int) 2 1 1001 4,1,1 256,1,1 | add 2 1 501 4,1,1 256,1,1";

QString hipLaunchesOf(const QString& path)
{
    return cellsOf(
        {"launches", path, "--kind", "compute"}, {"kernel", "device", "stream", "duration_ns", "grid", "block"});
}

QByteArray runFile(const QString& kind) { return contentOf(fixture("rocprof/run/50_" + kind + "_trace.csv")); }

void copyRun(Scratch& scratch, const QString& prefix, const QByteArray& from = {}, const QByteArray& to = {})
{
    for (const QString kind : {"kernel", "hip_api", "marker_api"}) {
        scratch.write(prefix + kind + "_trace.csv", from.isEmpty() ? runFile(kind) : runFile(kind).replace(from, to));
    }
}

QString changedRocpd(Scratch& scratch, const std::string& statements)
{
    return withSql(scratch.write("run.db", contentOf(fixture("rocprof/small_results.db"))), statements);
}

} // namespace

void RocprofTest::theFilesOfAFolderMakeOneSource()
{
    const QString folder = fixture("rocprof/run");
    QCOMPARE(cellsOf({"info", folder, "--strict"}, {"format", "events", "launches"}), "rocprof-csv 6 2");
    QCOMPARE(hipLaunchesOf(folder), hipLaunches);
    QCOMPARE(cellsOf({"signposts", folder}, {"name", "duration_ns"}), "step, \"warm\" 1000 | stop -");
    QCOMPARE(totalsOf({folder, "--within", "step, \"warm\""}), "1 1001");
    // Each row keeps the header of its own file.
    QCOMPARE(cellsOf({"sql", "SELECT DISTINCT args ->> 'Kind' AS a, args ->> 'Domain' AS b FROM events ORDER BY 1, 2",
                         folder},
                 {"a", "b"}),
        "- HIP_RUNTIME_API | - MARKER_CORE_API | KERNEL_DISPATCH -");

    const QStringList noCalls{"kernels", folder + "/50_marker_api_trace.csv", folder + "/50_kernel_trace.csv"};
    VERIFY_CONTAINS(run(noCalls).err, "no host call, placed among the signposts by their own start: 2");
}

void RocprofTest::columnsAreFoundByName()
{
    QCOMPARE(hipLaunchesOf(fixture("rocprof/converted_kernel_trace.csv")), hipLaunches);
    QCOMPARE(totalsOf({fixture("rocprof/empty_kernel_trace.csv"), "--strict"}), "0 0");

    Scratch scratch;
    const QString copies = scratch.write("copies",
        "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
        "MEMORY_COPY,MEMORY_COPY_HOST_TO_DEVICE,0,4,0,10,30\nMEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,5,0,0,40,45\n");
    QCOMPARE(cellsOf({"launches", copies}, {"kind", "device", "duration_ns", "stream", "grid", "line"}),
        "memory 4 20 - - 1 | memory 5 5 - - 2");
    VERIFY_CONTAINS(run({"info", scratch.write("noEnd", runFile("kernel").replace("End_T", "T"))}).err,
        "no \"End_Timestamp\" column");
    VERIFY_CONTAINS(run({"info", scratch.write("noName", runFile("kernel").replace("Kernel_Name", "N"))}).err,
        "no \"Kernel_Name\" column");
}

void RocprofTest::aShortRowIsSkippedAndNeverShifted()
{
    const QString path = fixture("rocprof/short-row_kernel_trace.csv");
    QCOMPARE(totalsOf({path}), "1 501");
    VERIFY_CONTAINS(run({"info", path}).err, "fewer cells than the header, skipped: 1 (at row 3)");

    Scratch scratch;
    copyRun(scratch, "50_");
    scratch.write("50_hip_api_trace.csv", runFile("hip_api") + "HIP_RUNTIME_API,hipFree,50\n");
    VERIFY_CONTAINS(run({"info", scratch.path()}).err, "in 50_hip_api_trace.csv: rows with fewer cells");
}

void RocprofTest::roundedTimesAreUnknown()
{
    const QString path = fixture("rocprof/rounded_kernel_trace.csv");
    QCOMPARE(cellsOf({"kernels", path}, {"launches", "total_ns"}), "1 -");
    VERIFY_CONTAINS(run({"info", path}).err, "a spreadsheet rounded");
}

void RocprofTest::processesThatRanTogetherAreRanks()
{
    // The second process has the same correlation ids, and issues `add` inside its range.
    Scratch scratch;
    copyRun(scratch, "run/9_");
    copyRun(scratch, "run/10_", "9007199254742993", "9007199254743993");
    scratch.write("run/10_kernel_trace.csv", runFile("kernel").replace("9007199254748993", "9007199254748994"));
    copyRun(scratch, "run/11_", "90071992547", "90071993547");

    QCOMPARE(
        cellsOf({"signposts", scratch.path(), "--within", "step, \"warm\""}, {"rank", "launches"}), "- 1 | 0 1 | 1 2");
    LoadResult loaded = load({{scratch.path().toStdString()}}, {});
    const std::vector<TracePtr> runs = asSeparateRuns(loaded);
    QCOMPARE(runs.size(), 1);
    QCOMPARE(runs.front()->ranks().size(), 2);
}

void RocprofTest::aFileOfAnotherRunIsKeptApart()
{
    Scratch scratch;
    scratch.write("kernel_trace.csv", runFile("kernel"));
    scratch.write("hip_api_trace.csv", runFile("hip_api").replace("9007", "9003"));
    QCOMPARE(cellsOf({"sql", "SELECT issued_ns FROM launches", scratch.path()}, {"issued_ns"}), "- | -");
    VERIFY_CONTAINS(run({"info", scratch.path()}).err, "counts as another run");
}

void RocprofTest::noFileOfTheRunIsOverwritten()
{
    Scratch scratch;
    copyRun(scratch, "50_");
    QCOMPARE(run({"kernels", scratch.path(), "-o", scratch.path("50_hip_api_trace.csv")}).exitCode, 3);
    QCOMPARE(contentOf(scratch.path("50_hip_api_trace.csv")), runFile("hip_api"));
}

void RocprofTest::theFirstVersionsResultsAreRead()
{
    Scratch scratch;
    const QString timed = scratch.write("a/results.csv",
        "Index,KernelName,gpu-id,queue-id,pid,tid,grd,wgr,lds,arch_vgpr,DispatchNs,BeginNs,EndNs,CompleteNs,"
        "DurationNs\n"
        "0,\"add(int, int) [clone .kd]\",2,0,7,7,1000,256,512,16,90,100,350,300,250\n"
        "0,mul.kd,3,1,8,8,64,64,0,8,95,120,130,140,10\n");
    QCOMPARE(cellsOf({"launches", timed},
                 {"rank", "kernel", "device", "stream", "start_ns", "duration_ns", "grid", "block", "vgprs"}),
        "0 add(int, int) [clone .kd] 2 0 0 250 4 256 16 | 1 mul.kd 3 1 20 10 1 64 8");
    const QString untimed = scratch.write("b/results.csv", "Index,KernelName,gpu-id,grd,wgr\n0,add,2,64,64\n");
    QCOMPARE(cellsOf({"kernels", untimed}, {"launches", "total_ns"}), "1 -");
    VERIFY_CONTAINS(run({"info", untimed}).err, "--timestamp on");
}

void RocprofTest::summariesAreExplained()
{
    Scratch scratch;
    const QString summary = scratch.write("50_kernel_stats.csv", "Name,Calls,TotalDurationNs\nadd,1,501\n");
    VERIFY_CONTAINS(run({"kernels", summary}).err, "Open the folder");
    VERIFY_CONTAINS(run({"kernels", fixture("rocprof/run/50_counter_collection.csv")}).err, "--kernel-trace");
    copyRun(scratch, "50_");
    QCOMPARE(totalsOf({scratch.path(), "--strict"}), "2 1502");
}

void RocprofTest::chunksAndThreadsChangeNothing()
{
    const QByteArray archive = tarOf({{"1_kernel_trace.csv", runFile("kernel")},
        {"1_hip_api_trace.csv", runFile("hip_api")}, {"1_marker_api_trace.csv", runFile("marker_api")}});
    const QString whole = everythingIn(loadBytes(archive));
    VERIFY_CONTAINS(whole, "hipLaunchKernel");
    QCOMPARE(everythingIn(loadBytes(archive, {.threads = 2, .chunkBytes = 20})), whole);
}

void RocprofTest::aDatabaseJoinsByStackId()
{
    const QString path = fixture("rocprof/small_results.db");
    QCOMPARE(totalsOf({path, "--strict"}), "3 1802");
    QCOMPARE(hipLaunchesOf(path), hipLaunches);
    QCOMPARE(cellsOf({"launches", path, "--kind", "memory"}, {"kernel", "device", "duration_ns", "bytes"}),
        "MEMORY_COPY_DEVICE_TO_HOST 2 300 4096");
    QCOMPARE(cellsOf({"signposts", path}, {"name", "duration_ns"}), "step 1000 | stop -");
    QCOMPARE(totalsOf({path, "--within", "step"}), "1 1001");
}

void RocprofTest::aMergedDatabaseKeepsItsRecordingsApart()
{
    // The same ids and the same process id, with other names and times.
    std::string statements;
    for (const std::string table :
        {"string", "info_agent", "info_kernel_symbol", "event", "region", "kernel_dispatch"}) {
        statements
            += QStringLiteral("CREATE TABLE rocpd_%1_b AS SELECT * FROM rocpd_%1; UPDATE rocpd_%1_b SET guid = 'b';")
                   .arg(table.c_str())
                   .toStdString();
    }
    Scratch scratch;
    const QString path = changedRocpd(scratch,
        statements
            + "UPDATE rocpd_info_kernel_symbol_b SET display_name = 'other'; UPDATE rocpd_kernel_dispatch_b SET end = "
              "end + 7");
    QCOMPARE(cellsOf({"launches", path, "--within", "step"}, {"rank", "kernel", "duration_ns"}),
        "0 void scale<float, 4>(float*, int) 1001 | 1 other 1008");
}

void RocprofTest::theLaterSchemaGivesTheSame()
{
    const Scratch scratch;
    const QString path = withSql(scratch.path("run.db"),
        "CREATE TABLE rocpd_string (id, string); INSERT INTO rocpd_string VALUES (1, 'roctx'), (2, 'hipLaunchKernel');"
        "CREATE TABLE rocpd_info_category (id, name);"
        "INSERT INTO rocpd_info_category VALUES (1, 'MARKER_CORE_RANGE_API'), (2, 'HIP_RUNTIME_API');"
        "CREATE TABLE rocpd_info_agent (id, type, absolute_index); INSERT INTO rocpd_info_agent VALUES (9, 'GPU', 2);"
        "CREATE TABLE rocpd_info_kernel_symbol (id, display_name); INSERT INTO rocpd_info_kernel_symbol VALUES (1, "
        "'add');"
        "CREATE TABLE rocpd_track (id, pid, tid, agent_id, queue_id, stream_id);"
        "INSERT INTO rocpd_track VALUES (1, 50, 50, NULL, NULL, NULL), (2, 50, 50, 9, 3, 4);"
        "CREATE TABLE rocpd_timestamp (id, value);"
        "INSERT INTO rocpd_timestamp VALUES (1, 100), (2, 200), (3, 110), (4, 120), (5, 500), (6, 530);"
        "CREATE TABLE rocpd_event (id, category_id, stack_id, extdata);"
        "INSERT INTO rocpd_event VALUES (1, 1, 1, json_object('message', 'step')), (2, 2, 2, '{}'), (3, NULL, 2, '{}');"
        "CREATE TABLE rocpd_region (track_id, name_id, start_id, end_id, event_id);"
        "INSERT INTO rocpd_region VALUES (1, 1, 1, 2, 1), (1, 2, 3, 4, 2);"
        "CREATE TABLE rocpd_kernel_dispatch (track_id, kernel_id, start_id, end_id, event_id);"
        "INSERT INTO rocpd_kernel_dispatch VALUES (2, 1, 5, 6, 3)");
    QCOMPARE(cellsOf({"launches", path, "--within", "step", "--strict"},
                 {"kernel", "device", "stream", "start_ns", "duration_ns"}),
        "add 2 4 400 30");
}

void RocprofTest::oneRunInSeveralFormatsCountsOnce()
{
    Scratch scratch;
    scratch.write("50_results.db", contentOf(fixture("rocprof/small_results.db")));
    scratch.write("50_results.pftrace", perfettoTrace(contentOf(fixture("perfetto/rocprofv3.txtpb"))));
    QCOMPARE(cellsOf({"info", scratch.path()}, {"format", "launches"}), "rocpd 3");
    VERIFY_CONTAINS(run({"info", scratch.path()}).err, "50_results.pftrace: skipped");
}

void RocprofTest::theFirstVersionsCsvAndJsonCountOnce()
{
    Scratch scratch;
    scratch.write("results.csv", "KernelName,gpu-id,grd,wgr,BeginNs,EndNs\nadd,2,64,64,1000,3000\n");
    scratch.write("results.json", KinetoTrace().launch("add", 1, 2).json());
    QCOMPARE(cellsOf({"info", scratch.path()}, {"format", "launches"}), "rocprof-legacy-csv 1");
    scratch.write("results.json", KinetoTrace().launch("add", 1, 2).launch("copy", 5, 1).json());
    QCOMPARE(cellsOf({"info", scratch.path()}, {"format", "launches"}), "chrome-json 2");
    scratch.write("results.json", KinetoTrace().launch("add", 1, 7).json());
    QCOMPARE(totalsOf({scratch.path()}), "2 9000");
}

void RocprofTest::theFilesOfProcessesAreRanksOnOneClock()
{
    QCOMPARE(cellsOf({"info", fixture("rocprof/two-processes"), "--strict"}, {"rank", "launches"}), "0 2 | 1 2");
    QCOMPARE(cellsOf({"info", fixture("rocprof/two-databases"), "--strict"}, {"rank", "launches"}), "0 1 | 1 1");

    // The first event is at 1,000 ns, in process 101, whose kernel starts at 2,000 ns.
    Scratch scratch;
    const QByteArray database = contentOf(fixture("rocprof/two-databases/101_results.db"));
    scratch.write("101_results.db", database);
    withSql(scratch.write("99_results.db", database),
        "UPDATE rocpd_kernel_dispatch_u SET start = start + 700, end = end + 700;"
        "UPDATE rocpd_region_u SET start = start + 700, end = end + 700");
    QCOMPARE(cellsOf({"launches", scratch.path(), "--sort", "start_ns"}, {"rank", "start_ns"}), "1 1000 | 0 1700");
    QVERIFY(!run({"info", scratch.path()}).err.contains("share a clock"));
    LoadResult loaded = load({{scratch.path().toStdString()}}, {});
    QCOMPARE(asSeparateRuns(loaded).size(), 1);
}

void RocprofTest::aCopyOrALaterRunIsNoRank()
{
    Scratch scratch;
    const QByteArray database = contentOf(fixture("rocprof/two-databases/101_results.db"));
    scratch.write("101_results.db", database);
    scratch.write("101_results (1).db", database);
    withSql(scratch.write("102_results.db", database),
        "UPDATE rocpd_kernel_dispatch_u SET start = start + 9000, end = end + 9000;"
        "UPDATE rocpd_region_u SET start = start + 9000, end = end + 9000");
    QCOMPARE(cellsOf({"info", scratch.path()}, {"rank", "recording"}), "- 0 | - 1");
}

void RocprofTest::quotesInAMarkerNeedNoEscape()
{
    QCOMPARE(cellsOf({"signposts", fixture("rocprof/quoted-marker"), "--strict"}, {"name", "duration_ns", "launches"}),
        R"(load "x" 100 0 | plain 100 0 | {"layer": "fc1", "n": 2} 1000 1)");

    // More rows than are repaired at once.
    Scratch scratch;
    const QByteArray row = "\"MARKER_CORE_API\",\"a\",\"b\",7,7,1,10,20\r\n";
    const QString path = scratch.write("markers", runFile("marker_api").split('\n')[0] + "\r\n" + row.repeated(2000));
    QCOMPARE(cellsOf({"sql", "SELECT name, count(*) AS n FROM events GROUP BY 1", path, "--strict"}, {"name", "n"}),
        "a\",\"b 2000");
}

void RocprofTest::zeroAndNegativeTimesAreUnknown()
{
    Scratch scratch;
    const QString path = scratch.write("kernels",
        "Kernel_Name,Agent_Id,Start_Timestamp,End_Timestamp\n"
        "a,2,900000001000,900000001100\nb,2,0,0\nc,2,0,900000002000\nd,2,900000003000,900000002999\ne,2,-1,-1\n");
    QCOMPARE(cellsOf({"launches", path, "--sort", "kernel"}, {"kernel", "start_ns", "duration_ns"}),
        "a 0 100 | b - - | c - - | d 2000 - | e - -");
    VERIFY_CONTAINS(run({"info", path}).err, "no usable duration, counted without a time: 4");
}

void RocprofTest::theSecondVersionsResultsAreRead()
{
    const QString path = fixture("rocprof/v2-results.csv");
    QCOMPARE(totalsOf({path, "--strict"}), "2 5000");
    QCOMPARE(cellsOf({"launches", path, "--top", "1"}, {"kernel", "device", "stream", "grid", "block", "vgprs"}),
        "scale(float*, int) (.kd) 2 1 4 256 4");

    // The earlier columns, and no line end after the header.
    Scratch scratch;
    const QString early = scratch.write("early",
        "Dispatch_ID,GPU_ID,Queue_ID,Queue_Index,PID,TID,GRD,WGR,LDS,SCR,Arch_VGPR,ACCUM_VGPR,SGPR,Wave_Size,SIG,OBJ,"
        "Kernel_Name,Start_Timestamp,End_Timestamp,Correlation_ID"
        "1,3,1,0,50,50,128,64,0,0,4,4,16,64,1,1,\"add\",100,130,0\n"
        "2,3,1,1,50,50,128,64,0,0,4,4,16,64,1,1,\"add\",200,240,0\n");
    QCOMPARE(cellsOf({"launches", early, "--strict"}, {"device", "duration_ns", "grid"}), "3 30 2 | 3 40 2");
}

void RocprofTest::theSecondVersionsCallsAreJoined()
{
    Scratch scratch;
    scratch.write("results_50.csv", contentOf(fixture("rocprof/v2-results.csv")).replace("4000,0", "4000,8"));
    scratch.write("hip_api_trace_50.csv",
        "Domain,Function,Start_Timestamp,End_Timestamp,Correlation_ID\n\n"
        "HIP_API_DOMAIN,\"hipLaunchKernel\",900000000000,900000000100,8\n");
    QCOMPARE(cellsOf({"sql", "SELECT issued_ns, start_ns FROM launches", scratch.path(), "--strict"},
                 {"issued_ns", "start_ns"}),
        "0 1000 | - 9000");
}

void RocprofTest::callsWithoutTheirKernelFileSaySo()
{
    VERIFY_CONTAINS(run({"kernels", fixture("rocprof/run/50_hip_api_trace.csv")}).err, "open the run's folder");
}

void RocprofTest::otherTablesAreNamed_data()
{
    QTest::addColumn<QByteArray>("content");
    QTest::addColumn<QString>("message");
    QTest::addColumn<int>("strictExit");

    const auto add = [](const char* file, const char* content, const char* message, int strictExit = 0) {
        QTest::newRow(file) << QByteArray(content) + '\n' << message << strictExit;
    };
    add("50_agent_info.csv", "Node_Id,Logical_Node_Id,Agent_Type,Cpu_Cores_Count,Simd_Count", "list of CPUs and GPUs");
    add("50_memory_allocation_trace.csv", "Kind,Operation,Agent_Id,Allocation_Size,Start_Timestamp,End_Timestamp",
        "memory allocations");
    add("50_scratch_memory_trace.csv", "Kind,Operation,Agent_Id,Queue_Id,Alloc_Flags,Start_Timestamp",
        "scratch memory");
    add("50_pc_sampling_host_trap.csv", "Sample_Timestamp,Exec_Mask,Dispatch_Id", "program counter samples");
    add("50_config.json", R"({"rocprofiler-sdk-tool": [{"metadata": {"pid": 50}}]})", "rocprofv3's settings");
    add("50_results.otf2", "anchor", "OTF2");
    add("roctx_trace_50.csv", "Domain,ROCTX_ID,Message,Timestamp", "rocprofv2's ROCTx calls");
    // It lists device work, so to skip it is a loss.
    add("hcc_ops_trace_50.csv", "Domain,Operation,Kernel_Name,Start_Timestamp,Stop_Timestamp,Correlation_ID",
        "rocprofv2 --kernel-trace", 3);
}

void RocprofTest::otherTablesAreNamed()
{
    QFETCH(const QByteArray, content);
    QFETCH(const QString, message);
    Scratch scratch;
    const Outcome alone = run({"kernels", scratch.write(QTest::currentDataTag(), content)});
    QCOMPARE(alone.exitCode, 3);
    VERIFY_CONTAINS(alone.err, message);
    copyRun(scratch, "50_");
    QTEST(run({"kernels", scratch.path(), "--strict"}).exitCode, "strictExit");
}

void RocprofTest::otherDatabasesAreNamed()
{
    Scratch scratch;
    scratch.write("run.csv", "KernelName,gpu-id,grd,wgr,BeginNs,EndNs\nadd,2,64,64,10,30\n");
    scratch.write("run.stats.csv", "Name,Calls,TotalDurationNs\nadd,1,20\n");
    const QString first = withSql(scratch.path("run.db"), "CREATE TABLE A (KernelName, BeginNs, EndNs)");
    VERIFY_CONTAINS(run({"kernels", first}).err, "rocprof's first version. Open the .csv");
    QCOMPARE(totalsOf({scratch.path(), "--strict"}), "1 20");

    const QString rpd = withSql(scratch.path("trace.rpd"), "CREATE TABLE rocpd_api (id)");
    VERIFY_CONTAINS(run({"kernels", rpd}).err, "rpd2tracing.py FILE.rpd FILE.json");
    QCOMPARE(run({"kernels", scratch.path(), "--strict"}).exitCode, 3);
    scratch.write("trace.json", KinetoTrace().launch("add", 1, 2).json());
    QCOMPARE(totalsOf({scratch.path(), "--strict"}), "2 2020");
}

const bool hasRocprof = registerSuite<RocprofTest>("rocprof");

} // namespace kernlane::test

#include "rocprof_test.moc"
