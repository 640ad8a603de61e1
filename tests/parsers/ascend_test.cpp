#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class AscendTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void bothSpellingsGiveTheSameLaunches();
    void missingValuesStayUnknown();
    void aStepIsItsRowsEvenWhereStepsOverlap();
    void aProfileCountsEachLaunchOnce();
    void theProfilersOtherFilesAreNoFault();
    void aTableKeepsStepsThatTheTimelineLacks();
    void aCutTableYieldsToTheTimeline();
    void eachRanksFolderIsCounted();
    void filesOfDifferentRunsInOneFolderAreTold();
    void aTimelineGivesTheVendorsSplit();
    void aTaskTypeTellsWhatIsNoOperator();
    void aCollectivesCompanionIsNoCompute();
    void levelZeroTakesShapesFromTheHost();
    void aDatabaseListsOperatorsAndCollectives();
    void aDatabaseOfMsprofGoesByCannsCalls();
    void aDatabaseOfLevelZeroTakesShapesFromTheHost();
    void aDatabaseCountsOnceBesideOtherFiles();
    void aDatabaseWithGapsSaysSo();
};

namespace {

/// The launches of the fixture ascend-string-times.json.
constexpr const char* profileRows = "aclnnCast,Cast,AI_VECTOR_CORE,\"1750000000000100.001\t\",0.08,\"\"\"4,8\"\"\"\n"
                                    "aclnnAdd,Add,AI_VECTOR_CORE,1750000000000100.081\t,0.08,\"\"\"4,8;;8\"\"\"\n"
                                    "aclnnMul,Mul,AI_VECTOR_CORE,1750000000000100.161,0.08,N/A\n";

QByteArray kernelDetails()
{
    return QByteArray("Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes\n") + profileRows;
}

QByteArray opSummary()
{
    return QByteArray("Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Input Shapes\n") + profileRows;
}

QByteArray traceView()
{
    return contentOf(fixture("chrome-json/ascend-string-times.json")).replace("[\n", R"([{"ph": "X", "cat": "cpu_op",
        "name": "ProfilerStep#4", "pid": 60, "tid": 60, "ts": "1750000000000015.000", "dur": 25},)");
}

/// The fixture's database, after these further statements.
QString ascendDatabase(Scratch& scratch, const QString& name, const std::string& changes = {})
{
    return withSql(scratch.write(name, ""), contentOf(fixture("ascend/profile.sql")).toStdString() + changes);
}

constexpr const char* withoutPytorch
    = "DROP TABLE PYTORCH_API; DROP TABLE CONNECTION_IDS; DROP TABLE STEP_TIME; DROP TABLE RANK_DEVICE_MAP;";

} // namespace

void AscendTest::bothSpellingsGiveTheSameLaunches()
{
    Scratch scratch;
    for (const QByteArray& csv : {kernelDetails(), opSummary()}) {
        QCOMPARE(cellsOf({"launches", scratch.write("table", csv)},
                     {"kernel", "instance", "start_ns", "duration_ns", "shape"}),
            "Cast aclnnCast 0 80 4,8 | Add aclnnAdd 80 80 4,8;;8 | Mul aclnnMul 160 80 -");
    }
}

void AscendTest::missingValuesStayUnknown()
{
    Scratch scratch;
    const QString path = scratch.write("table",
        "Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
        "N/A,hcom_allReduce__1,hcom_allReduce_,HCCL,10,5\n2,OnlyAName,N/A,N/A,20,N/A\n");
    QCOMPARE(cellsOf({"kernels", path}, {"kernel", "kind", "launches", "total_ns"}),
        "hcom_allReduce_ communication 1 5000 | OnlyAName compute 1 -");
    QCOMPARE(cellsOf({"launches", path}, {"stream", "device"}), "- - | 2 -");
}

void AscendTest::aStepIsItsRowsEvenWhereStepsOverlap()
{
    Scratch scratch;
    const QString path = scratch.write("table",
        "Step Id,Type,Start Time(us),Duration(us)\n2,c,30,1\n1,late,40,1\n,between,45,1\n1,a,10,1\n2,d,50,1\n");
    QCOMPARE(cellsOf({"launches", path, "--steps", "1"}, {"kernel"}), "a | late");
    QCOMPARE(cellsOf({"launches", path, "--within", "ProfilerStep#2"}, {"kernel"}), "c | d");
}

void AscendTest::aProfileCountsEachLaunchOnce()
{
    Scratch scratch;
    scratch.write("ASCEND_PROFILER_OUTPUT/kernel_details.csv", kernelDetails());
    scratch.write("ASCEND_PROFILER_OUTPUT/trace_view.json", traceView());
    scratch.write("ASCEND_PROFILER_OUTPUT/step_trace_time.csv", "Step,Computing\n4,1\n");
    scratch.write("PROF_1/mindstudio_profiler_output/op_summary_1.csv", opSummary());
    scratch.write("PROF_1/mindstudio_profiler_output/msprof_1.json", traceView().replace("torch_to_npu", "other"));
    scratch.write("profiler_info_3.json", "{}");

    // Shapes come from the table; ops and steps from the timeline.
    QCOMPARE(cellsOf({"launches", scratch.path()}, {"kernel", "shape", "op", "step", "rank"}),
        "Cast 4,8 aten::to - 3 | Add 4,8;;8 aten::add 4 3 | Mul - aten::mul 4 3");
    QCOMPARE(totalsOf({scratch.path(), "--within", "ProfilerStep#4", "--rank", "3"}), "2 160");
    QCOMPARE(cellsOf({"info", scratch.path()}, {"launches"}), "3 | 0 | 0 | 0");
}

void AscendTest::theProfilersOtherFilesAreNoFault()
{
    Scratch scratch;
    scratch.write("run_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", kernelDetails());
    scratch.write("run_ascend_pt/PROF_1/host/end_info.done", "");
    const Outcome outcome = run({"kernels", scratch.path(), "--strict"});
    QCOMPARE(outcome.exitCode, 0);
    VERIFY_CONTAINS(outcome.err, "end_info.done");

    scratch.write("run_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", "");
    QCOMPARE(run({"kernels", scratch.path(), "--strict"}).exitCode, 3);
}

void AscendTest::aTableKeepsStepsThatTheTimelineLacks()
{
    Scratch scratch;
    scratch.write(
        "kernel_details.csv", kernelDetails().prepend("Step Id,").replace("aclnnCast", "4,a").replace("aclnn", "5,"));
    scratch.write("trace_view.json", traceView());
    QCOMPARE(cellsOf({"launches", scratch.path(), "--steps", "5"}, {"op"}), "aten::add | aten::mul");
}

void AscendTest::aCutTableYieldsToTheTimeline()
{
    Scratch scratch;
    scratch.write("kernel_details.csv", kernelDetails().chopped(12));
    scratch.write("trace_view.json", traceView());
    QCOMPARE(totalsOf({scratch.path()}), "3 240");
}

void AscendTest::eachRanksFolderIsCounted()
{
    Scratch scratch;
    for (const QString folder : {"0/", "1/"}) {
        scratch.write(folder + "profiler_info_" + folder.front() + ".json", "{}");
        scratch.write(folder + "kernel_details.csv", kernelDetails());
        scratch.write(folder + "trace_view.json", traceView());
    }
    QCOMPARE(totalsOf({scratch.path()}), "6 480");
}

void AscendTest::filesOfDifferentRunsInOneFolderAreTold()
{
    Scratch scratch;
    scratch.write("kernel_details.csv", kernelDetails().replace("175000", "170000"));
    scratch.write("trace_view.json", traceView());
    QCOMPARE(totalsOf({scratch.path()}), "3 240");
    VERIFY_CONTAINS(run({"kernels", scratch.path()}).err, "Their times do not match");
}

void AscendTest::aTimelineGivesTheVendorsSplit()
{
    const QString path = fixture("ascend/hccl-trace_view.json");
    QCOMPARE(cellsOf({"steps", path}, {"compute_ns", "communication_ns", "idle_ns"}), "200000 900000 190000");
    QCOMPARE(cellsOf({"kernels", path, "--kind", "communication"}, {"kernel", "launches"}), "hcom_allReduce_ 1");
    VERIFY_CONTAINS(run({"info", path}).err, "which are drawn but are not launches: 3");
    VERIFY_CONTAINS(cellsOf({"gaps", path}, {"duration_ns", "host_op"}), "190000 ProfilerStep#1");
}

void AscendTest::aTaskTypeTellsWhatIsNoOperator()
{
    Scratch scratch;
    const QString path = scratch.write("trace_view.json", R"([
        {"ph": "M", "name": "process_name", "pid": 2, "args": {"name": "Ascend Hardware"}},
        {"ph": "X", "name": "GELU", "pid": 2, "tid": 2, "ts": "10", "dur": 1, "args": {"Task Type": "AI_CORE"}},
        {"ph": "X", "name": "NEW_WAIT", "pid": 2, "tid": 2, "ts": "11", "dur": 2, "args": {"Task Type": "NEW_SQE"}},
        {"ph": "X", "name": "Inline Write", "pid": 2, "tid": 2, "ts": "13", "dur": 2, "args": {"Task Type": "Inline Write"}},
        {"ph": "X", "name": "MEMCPY_ASYNC", "pid": 2, "tid": 2, "ts": "15", "dur": 0.5, "args": {"Task Type": "Other"}},
        {"ph": "X", "name": "Cast", "pid": 2, "tid": 2, "ts": "16", "dur": 1, "args": {"Task Type": "Other"}}])");
    QCOMPARE(cellsOf({"launches", path}, {"kernel"}), "GELU | Cast");
    VERIFY_CONTAINS(run({"info", path}).err, "are not launches: 1 (500 ns)");
}

void AscendTest::aCollectivesCompanionIsNoCompute()
{
    QCOMPARE(cellsOf({"steps", fixture("ascend/aicpu-kernel_details.csv")}, {"compute_ns", "communication_ns"}),
        "100000 900000");
}

void AscendTest::levelZeroTakesShapesFromTheHost()
{
    Scratch scratch;
    const QString timeline = scratch.write("trace_view.json",
        traceView().replace(R"("dur": 25},)", R"("dur": 25}, {"ph": "X", "cat": "cpu_op", "name": "outer", "pid": 60,
            "tid": 60, "ts": "1750000000000019.000", "dur": 7,
            "args": {"Input Dims": "4,8;\r\n8", "Input type": "float;\r\nint"}},)"));
    const QStringList columns{"kernel", "op", "shape", "dtype"};
    QCOMPARE(cellsOf({"launches", timeline}, columns),
        "Cast aten::to - - | Add aten::add 4,8;8 float;int | Mul aten::mul - -");

    // The last start is 1 ns off, as those of collectives are.
    scratch.write("kernel_details.csv",
        "Name,Type,Accelerator Core,Start Time(us),Duration(us)\nCast1,N/A,N/A,1750000000000100.001,0.08\n"
        "Add2,N/A,N/A,1750000000000100.081,0.08\nhcom_allReduce__868_0_1,N/A,HCCL,1750000000000100.160,0.08\n");
    QCOMPARE(cellsOf({"launches", scratch.path()}, columns),
        "Cast1 aten::to - - | Add2 aten::add 4,8;8 float;int | hcom_allReduce_ aten::mul - -");
}

void AscendTest::aDatabaseListsOperatorsAndCollectives()
{
    Scratch scratch;
    const QString path = ascendDatabase(scratch, "profile.db");
    QCOMPARE(
        cellsOf({"info", path, "--strict"}, {"format", "rank", "origin_ns"}), "ascend-sqlite 3 1750000000000000000");
    QCOMPARE(
        cellsOf({"launches", path}, {"kernel", "kind", "start_ns", "duration_ns", "shape", "op", "step", "device"}),
        "MatMulV2 compute 1000 100 4,8;8,2 aclnnMm 7 2 | hcom_allReduce_ communication 1050 900 - HcclAllreduce 7 2 | "
        "Add compute 2100 50 4,2;4,2 aclnnAdd 8 2");
    QCOMPARE(cellsOf({"launches", path, "--kernel", "Add"}, {"instance", "core", "dtype", "block", "stream"}),
        "aclnnAdd_Add AI_VECTOR_CORE FLOAT;FLOAT 40 2");
    QCOMPARE(cellsOf({"steps", path}, {"step", "compute_ns", "communication_ns"}), "7 100 850 | 8 50 0");
    QCOMPARE(totalsOf({path, "--within", "forward"}), "1 100");
    VERIFY_CONTAINS(run({"info", path}).err, "are not launches: 1 (20 ns)");

    const QString withoutOps = ascendDatabase(scratch, "device.db", "DROP TABLE PYTORCH_API;");
    QCOMPARE(cellsOf({"steps", withoutOps}, {"step", "launches"}), "7 2 | 8 1");
}

void AscendTest::aDatabaseOfMsprofGoesByCannsCalls()
{
    Scratch scratch;
    const QString path = ascendDatabase(scratch, "msprof_1.db",
        withoutPytorch
            + std::string("ALTER TABLE COMPUTE_TASK_INFO RENAME blockDim TO blockNum;"
                          "ALTER TABLE COMPUTE_TASK_INFO ADD blockDim DEFAULT 1;"
                          "ALTER TABLE COMMUNICATION_OP ADD deviceId DEFAULT 5;"));
    // The range "forward" is the first event, at 100 ns.
    QCOMPARE(cellsOf({"sql", "SELECT * FROM launches", path}, {"kernel", "issued_ns", "device", "block"}),
        "MatMulV2 100 2 20 | hcom_allReduce_ 300 5 - | Add 600 2 40");
    QCOMPARE(cellsOf({"signposts", path}, {"name", "launches"}).left(9), "forward 1");
}

void AscendTest::aDatabaseOfLevelZeroTakesShapesFromTheHost()
{
    Scratch scratch;
    const QString path = ascendDatabase(scratch, "profile.db",
        "UPDATE COMPUTE_TASK_INFO SET opType = 0, inputShapes = 0, inputDataTypes = 0;"
        "UPDATE COMMUNICATION_OP SET opType = 0;");
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "shape", "dtype"}),
        "aclnnMm_MatMul 4,8;8,2 float;float | hcom_allReduce_ - - | aclnnAdd_Add - -");
}

void AscendTest::aDatabaseCountsOnceBesideOtherFiles()
{
    Scratch scratch;
    ascendDatabase(scratch, "run_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_3.db");
    ascendDatabase(scratch, "run_ascend_pt/PROF_1/msprof_1.db", withoutPytorch);
    const QString summaries = withSql(
        scratch.write("run_ascend_pt/ASCEND_PROFILER_OUTPUT/analysis.db", ""), "CREATE TABLE StepTraceTime (step)");
    VERIFY_CONTAINS(run({"kernels", summaries}).err, "ascend_pytorch_profiler*.db beside it");
    const QStringList steps{"steps", scratch.path(), "--strict"};
    const QStringList columns{"recording", "rank", "step", "launches", "total_ns"};
    QCOMPARE(cellsOf(steps, columns), "- 3 7 2 1000 | - 3 8 1 50");

    scratch.write("run_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv",
        "Name,Type,Accelerator Core,Start Time(us),Duration(us)\nm,MatMulV2,AI_CORE,1750000000000001.000,0.1\n"
        "h,hcom_allReduce_,HCCL,1750000000000001.050,0.9\na,Add,AI_VECTOR_CORE,1750000000000002.100,0.05\n");
    QCOMPARE(cellsOf(steps, columns), "- 3 7 2 1000 | - 3 8 1 50");
    QCOMPARE(cellsOf({"launches", scratch.path()}, {"instance", "op"}), "m aclnnMm | h HcclAllreduce | a aclnnAdd");

    // A database that cannot be read is no side file.
    scratch.write("run_ascend_pt/PROF_1/msprof_1.db", "");
    QCOMPARE(run(steps).exitCode, 3);
}

void AscendTest::aDatabaseWithGapsSaysSo()
{
    Scratch scratch;
    const QString untimed = ascendDatabase(scratch, "a.db", "UPDATE TASK SET endNs = NULL WHERE globalTaskId = 5;");
    QCOMPARE(cellsOf({"launches", untimed}, {"duration_ns"}), "100 | 900 | -");
    QCOMPARE(run({"kernels", untimed, "--strict"}).exitCode, 3);

    const QString undescribed = ascendDatabase(scratch, "b.db", "DROP TABLE COMPUTE_TASK_INFO;");
    QCOMPARE(cellsOf({"launches", undescribed}, {"kernel"}), "KERNEL_AICORE | hcom_allReduce_ | KERNEL_AIVEC");

    const QString narrowed = ascendDatabase(scratch, "c.db", "ALTER TABLE TASK DROP startNs;");
    VERIFY_CONTAINS(run({"kernels", narrowed}).err, "its table TASK has no column \"startNs\"");
}

const bool hasAscend = registerSuite<AscendTest>("ascend");

} // namespace kernlane::test

#include "ascend_test.moc"
