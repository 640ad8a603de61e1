#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class CollectivesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void bandwidthsFollowNcclTests_data();
    void bandwidthsFollowNcclTests();
    void waitsNeedAllRanksOfTheGroup();
    void ncclsPayloads();
    void ascendsRecords();
};

namespace {

QString kinetoMessage(const QString& name, qint64 in, qint64 out, int ranks, const QString& group = "0")
{
    return QStringLiteral(R"("Collective name": "%1", "In msg nelems": %2, "Out msg nelems": %3, "dtype": "Float", )"
                          R"("Group size": %4, "Process Group Name": "%5")")
        .arg(name)
        .arg(in)
        .arg(out)
        .arg(ranks)
        .arg(group);
}

} // namespace

void CollectivesTest::bandwidthsFollowNcclTests_data()
{
    QTest::addColumn<QString>("fields");
    QTest::addColumn<QString>("expected");

    // 4 MB in 100 µs are 40 GB/s.
    constexpr qint64 all = 1'000'000;
    QTest::newRow("all-reduce") << kinetoMessage("allreduce_coalesced", all, all, 4) << "allreduce 4000000 40 60";
    QTest::newRow("all-gather") << kinetoMessage("_allgather_base", all / 4, all, 4) << "allgather 4000000 40 30";
    QTest::newRow("reduce-scatter") << kinetoMessage("_reduce_scatter_base", all, all / 8, 8)
                                    << "reduce_scatter 4000000 40 35";
    QTest::newRow("broadcast") << kinetoMessage("broadcast", all, all, 4) << "broadcast 4000000 40 40";
    QTest::newRow("even all-to-all") << kinetoMessage("all_to_allv", all, all, 2) + R"(, "In split size": "[5, 5]")"
                                     << "all_to_all 4000000 40 20";
    QTest::newRow("uneven") << kinetoMessage("all_to_allv", all, 5, 2) + R"(, "In split size": "[9, 1]")"
                            << "all_to_allv 4000000 40 -";
    QTest::newRow("a barrier") << kinetoMessage("barrier", 1, 1, 4) << "barrier - - -";
    QTest::newRow("one rank") << kinetoMessage("allreduce", all, all, 1) << "allreduce - - -";
    QTest::newRow("huge") << kinetoMessage("allreduce", std::numeric_limits<qint64>::max(), -1, 4) << "allreduce - - -";
}

void CollectivesTest::bandwidthsFollowNcclTests()
{
    QFETCH(const QString, fields);
    QFETCH(const QString, expected);
    Scratch scratch;
    for (const bool isOnKernel : {true, false}) {
        KinetoTrace trace;
        trace.op(
            "record_param_comms", isOnKernel ? "" : fields, "ncclDevKernel_Generic", 0, 100, isOnKernel ? fields : "");
        QCOMPARE(cellsOf({"collectives", scratch.write("t.json", trace.json())},
                     {"collective", "bytes", "algorithm_gb_s", "bus_gb_s"}),
            expected);
    }
}

void CollectivesTest::waitsNeedAllRanksOfTheGroup()
{
    // Ranks 0 and 1 form one group, and 2 and 3 another. All four then join in a second collective.
    constexpr std::array inPair{100, 130, 500, 400};
    constexpr std::array inAll{260, 250, 200, 290};
    Scratch scratch;
    QStringList files;
    for (int rank = 0; rank < 4; ++rank) {
        KinetoTrace trace;
        trace.rank(rank, 4).annotation("ProfilerStep#1", 0, 5000);
        trace.op("c", {}, "ncclKernel", 600 - inPair.at(rank), inPair.at(rank),
            kinetoMessage("allreduce", 1000, 1000, 2, rank < 2 ? "1" : "2"));
        trace.op("c", {}, "ncclKernel", 2000 - inAll.at(rank), inAll.at(rank),
            kinetoMessage("allreduce", 1'000'000, 1'000'000, 4));
        files << scratch.write(QStringLiteral("rank-%1.json").arg(rank), trace.json());
    }
    const QStringList command = QStringList{"collectives"} + files;
    QCOMPARE(cellsOf(command, {"group_size", "calls", "total_ns", "wait_ns", "transfer_ns", "late_rank", "bus_gb_s"}),
        "2 4 1130000 130000 1000000 3 0.016 | 4 4 1000000 200000 800000 2 30");
    QCOMPARE(cellsOf(command + QStringList{"--by", "rank"}, {"step", "rank", "wait_ns"}),
        "1 0 60000 | 1 1 80000 | 1 2 100000 | 1 3 90000");
    QCOMPARE(rowsOf(command + QStringList{"--by", "call"}).size(), 3U);
    VERIFY_CONTAINS(run(command).out, "4 of 4 ranks are open");
    VERIFY_CONTAINS(run(command).out, "Rank 2 causes 61% of the waiting");

    QCOMPARE(cellsOf(command + QStringList{"--rank", "0"}, {"group_size", "calls", "wait_ns", "late_rank"}),
        "4 1 60000 2 | 2 1 0 -");

    QCOMPARE(cellsOf(command.first(3), {"group_size", "wait_ns", "late_rank"}), "4 - - | 2 30000 0");
    VERIFY_CONTAINS(run(command.first(3)).out, "2 of 4 ranks are open");
    VERIFY_CONTAINS(run(command.first(2)).err, "The bandwidths are lower bounds");
}

void CollectivesTest::ncclsPayloads()
{
    const auto payload = [](quint64 schema, quint64 second) {
        const std::array<quint64, 6> words{1, schema, 16, 48, 77, second};
        return "x'" + QByteArray(reinterpret_cast<const char*>(words.data()), sizeof words).toHex().toStdString() + "'";
    };
    const auto range = [](int start, const std::string& name, const std::string& data) {
        return "INSERT INTO NVTX_EVENTS VALUES (" + std::to_string(start) + ", " + std::to_string(start + 50)
            + ", 59, '" + name + "', 16777217, 1, " + data + ");";
    };
    const Scratch scratch;
    const QString path = withSql(scratch.path("t.sqlite"),
        R"(
        CREATE TABLE StringIds (id, value);
        INSERT INTO StringIds VALUES (1, 'ncclDevKernel_AllGather_RING_LL'), (2, 'cuLaunchKernelEx'), (3, 'ncclDevKernel_SendRecv');
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 2000, 0, 7, 1, 16777216, 1), (3000, 4000, 0, 7, 2, 16777216, 3);
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (110, 120, 16777217, 1, 2), (610, 620, 16777217, 2, 2);
        CREATE TABLE NVTX_PAYLOAD_SCHEMA_ENTRIES (domainId, schemaId, idx, type, name, offset);
        INSERT INTO NVTX_PAYLOAD_SCHEMA_ENTRIES VALUES (1, 5, 0, 18, 'NCCL communicator ID', NULL), (1, 5, 1, 5, 'No. of ranks', 8),
            (1, 6, 0, 18, 'NCCL communicator ID', NULL), (1, 6, 1, 22, 'Message size [bytes]', 8), (1, 6, 2, 5, 'Past the end', 16);
        CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, domainId, binaryData);)"
            + range(0, "ncclCommInitRank", payload(5, 4)) + range(100, "ncclAllGather", payload(6, 1000))
            + range(200, "ncclGroupStart", "NULL") + range(300, "ncclSend", payload(6, 300))
            + range(400, "ncclSend", payload(6, 200)) + range(500, "ncclRecv", "x'01'")
            + range(600, "ncclGroupEnd", "NULL"));
    QCOMPARE(cellsOf({"collectives", path}, {"collective", "bytes", "group_size", "algorithm_gb_s", "bus_gb_s"}),
        "allgather 4000 4 4 3 | sendrecv 500 4 0.5 0.5");
}

void CollectivesTest::ascendsRecords()
{
    const Scratch scratch;
    const QString path = withSql(scratch.path("ascend_pytorch_profiler_0.db"), R"(
        CREATE TABLE STRING_IDS (id, value);
        INSERT INTO STRING_IDS VALUES (1, 'hcom_allReduce__5_0_1'), (2, 'hcom_allReduce_');
        CREATE TABLE TASK (startNs, endNs, globalTaskId);
        CREATE TABLE ENUM_HCCL_DATA_TYPE (id, name);
        INSERT INTO ENUM_HCCL_DATA_TYPE VALUES (11, 'BFP16');
        CREATE TABLE COMMUNICATION_OP (opName, opType, startNs, endNs, dataType, count);
        INSERT INTO COMMUNICATION_OP VALUES (1, 2, 1000, 2000, 11, 4000);)");
    const QStringList columns{"collective", "dtype", "bytes", "algorithm_gb_s", "bus_gb_s"};
    QCOMPARE(cellsOf({"collectives", path}, columns), "allreduce BFP16 8000 8 -");
    QCOMPARE(cellsOf({"collectives", path, "--group-size", "8"}, columns), "allreduce BFP16 8000 8 14");
}

const bool hasCollectives = registerSuite<CollectivesTest>("collectives");

} // namespace kernlane::test

#include "collectives_test.moc"
