#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class KindRulesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void customCollectivesAreCommunication();
    void opsAndNamesTellTheKind_data();
    void opsAndNamesTellTheKind();
    void tenstorrentsCollectivesAreCommunication();
    void aFusedCollectiveIsStillAveragedOverChips();
    void theUsersRulesComeFirst();
    void theUsersRulesApplyToEveryFormat();
    void badRulesAreRefusedWithTheirLine_data();
    void badRulesAreRefusedWithTheirLine();
};

void KindRulesTest::customCollectivesAreCommunication()
{
    QCOMPARE(cellsOf({"steps", fixture("chrome-dialects/kineto-collectives.json")}, {"compute_ns", "communication_ns"}),
        "100000 800000");
}

void KindRulesTest::opsAndNamesTellTheKind_data()
{
    QTest::addColumn<QString>("op");
    QTest::addColumn<QString>("kind");
    const auto row = [](const char* kernel, const char* op, const char* kind) { QTest::newRow(kernel) << op << kind; };

    row("ring_step", "record_param_comms", "communication");
    row("barrier_kernel", "symm_mem::two_shot_all_reduce_", "communication");
    row("twoshot_kernel", "_C_custom_ar::all_reduce", "communication");
    row("mscclKernel_Sum_half", "", "communication");
    row("tensorrt_llm::kernels::oneShotAllReduceKernel<half>", "", "communication");
    row("_ZN5aiter26cross_device_reduce_2stage", "", "communication");
    row("void dpsk::ep::internode::dispatch_ll<true, 3>", "", "communication");
    row("void hybrid_ep::dispatch_kernel<unsigned char>", "", "communication");
    row("tensorrt_llm::kernels::moeA2ACombineKernel", "", "communication");
    row("kuserbuffers_pushsend(int*, int*)", "", "communication");
    row("void deep_ep::layout::get_dispatch_layout<256>", "", "compute");
    row("nvjet_tst_128x256", "symm_mem::fused_all_gather_matmul", "compute");
    row("allreduce_fusion_kernel_oneshot_lamport", "", "compute");
    row("all_gather_gemm_kernel", "", "compute");
    row("triton_poi_fused_all_reduce_0", "triton_poi_fused_all_reduce_0", "compute");
    row("small_reduce_kernel", "aten::sum", "compute");
    row("at::native::_scatter_gather_elementwise_kernel", "aten::scatter_", "compute");
    row("Memcpy DtoD", "c10d::allreduce_", "memory");
}

void KindRulesTest::opsAndNamesTellTheKind()
{
    QFETCH(const QString, op);
    const QString kernel = QTest::currentDataTag();
    Scratch scratch;
    const QByteArray json = KinetoTrace().launch(kernel, 1, 2).json().replace(("op_" + kernel).toUtf8(), op.toUtf8());
    QTEST(cellsOf({"launches", scratch.write("trace.json", json)}, {"kind"}), "kind");
}

void KindRulesTest::tenstorrentsCollectivesAreCommunication()
{
    const QString path = fixture("tt-ops-csv/tt-ccl.csv");
    QCOMPARE(cellsOf({"launches", path, "--kind", "compute"}, {"kernel"}),
        "MatmulDeviceOperation | AllGatherMatmulDeviceOperation | RMSAllGatherDeviceOperation");
    QCOMPARE(totalsOf({path, "--kind", "communication"}), "9 9000");
}

void KindRulesTest::aFusedCollectiveIsStillAveragedOverChips()
{
    Scratch scratch;
    const QString path = scratch.write("ops.csv",
        "OP CODE,OP TYPE,DEVICE ID,HOST START TS,DEVICE KERNEL DURATION [ns]\n"
        "RMSAllGather,tt_dnn_device,0,1,100\nRMSAllGather,tt_dnn_device,1,2,300\n"
        "SendAsync,tt_dnn_device,0,3,100\nSendAsync,tt_dnn_device,1,4,300\n"
        "HaloDeviceOperation,tt_dnn_device,0,5,10\nHaloDeviceOperation,tt_dnn_device,1,6,30\n");
    QCOMPARE(cellsOf({"launches", path, "--merge-devices"}, {"kind", "duration_ns"}),
        "compute 200 | communication 300 | memory 30");
}

void KindRulesTest::theUsersRulesComeFirst()
{
    Scratch scratch;
    const QString trace = scratch.write("trace.json",
        KinetoTrace().launch("ncclA", 1, 2).launch("ncclB", 5, 2).launch("My swap", 9, 2).launch("pack", 13, 2).json());
    const QString rules = scratch.write("rules.txt",
        "\xEF\xBB\xBF# Ours\r\n\r\ncompute kernel /A$/\r\nCommunication\tkernel  my swap \r\nmemory op op_pack\r\n"
        "communication kernel pack");
    QCOMPARE(
        cellsOf({"launches", trace, "--rules", rules}, {"kind"}), "compute | communication | communication | memory");
}

void KindRulesTest::theUsersRulesApplyToEveryFormat()
{
    Scratch scratch;
    const QString rules = scratch.write("rules.txt", "communication kernel /./\n");
    for (const FormatSample& sample : samples(scratch)) {
        QCOMPARE(totalsOf({sample.path, "--rules", rules, "--kind", "communication"}), sample.all);
    }
}

void KindRulesTest::badRulesAreRefusedWithTheirLine_data()
{
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<QString>("message");

    QTest::newRow("kind") << QByteArray("\nfast kernel a") << "rules.txt:2: \"fast\" is not compute";
    QTest::newRow("field") << QByteArray("memory name a") << "rules.txt:1: \"name\" is not kernel or op";
    QTest::newRow("no pattern") << QByteArray("memory op") << "rules.txt:1: the rule has no pattern";
    QTest::newRow("expression") << QByteArray("memory op /(/") << "rules.txt:1: /(/ is not a valid regular expression";
    QTest::newRow("encoding") << QByteArray("memory op caf\xE9") << "not UTF-8";
    QTest::newRow("too many") << QByteArray("memory op a\n").repeated(1001) << "more than 1,000 rules";
    QTest::newRow("too long") << QByteArray(2'000'000, '#') << "larger than 1 MiB";
    QTest::newRow("no file") << QByteArray() << "cannot be read";
}

void KindRulesTest::badRulesAreRefusedWithTheirLine()
{
    QFETCH(const QByteArray, text);
    QFETCH(const QString, message);
    Scratch scratch;
    const QString rules = text.isEmpty() ? scratch.path("none.txt") : scratch.write("rules.txt", text);
    const Outcome outcome = run({"kernels", fixture("tt-ops-csv/tt-ccl.csv"), "--rules", rules});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, message);
}

const bool hasKindRules = registerSuite<KindRulesTest>("kind_rules");

} // namespace kernlane::test

#include "kind_rules_test.moc"
