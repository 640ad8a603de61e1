#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class EfficiencyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rowsAreMeasuredAgainstTheRoofline();
    void aCallCountsOnceWithAllItsLaunches();
    void theKernelsNameTellsWhatTheOpDoesNot();
    void devicesAreMatchedWhole_data();
    void devicesAreMatchedWhole();
    void aPeaksFileAsPeopleSaveIt();
    void aMistakenPeaksFileIsRefused_data();
    void aMistakenPeaksFileIsRefused();
    void replaysAreModelledByTheirCapture();
    void tenstorrentsRules();
    void ascendsShapesAndPipes();
    void categories();
    void aComparedRowHasBothRates();
};

namespace {

/// 2 GFLOP, and 6 MB in 16 bits.
QString squareProduct(const QString& type = "c10::BFloat16")
{
    return QStringLiteral(R"("Input Dims": [[1000, 1000], [1000, 1000]], "Input type": ["%1", "%1"])").arg(type);
}

const char* const roundPeaks = "[Round]\nbf16 = 100\nfp32 = 10\ntf32 = 50\ngb_s = 1000\n";

QStringList efficiencyWithRoundPeaks(Scratch& scratch, const KinetoTrace& trace)
{
    return {"efficiency", scratch.write("t.json", trace.json()), "--peaks", scratch.write("peaks.ini", roundPeaks)};
}

QString hostOpEvent(const QString& name, int start, int duration, const QString& arguments)
{
    return QStringLiteral(
        R"({"ph": "X", "cat": "cpu_op", "name": "%1", "pid": 50, "tid": 50, "ts": %2, "dur": %3, "args": {%4}})")
        .arg(name)
        .arg(start)
        .arg(duration)
        .arg(arguments);
}

} // namespace

void EfficiencyTest::rowsAreMeasuredAgainstTheRoofline()
{
    const QString vector = R"("Input Dims": [[1000000]], "Input type": ["float"])";
    KinetoTrace trace;
    trace.op("aten::mm", squareProduct(), "gemm", 0, 30).op("aten::mm", squareProduct(), "gemm", 100, 50);
    trace.op("aten::relu", vector, "relu", 200, 80).op("aten::neg", vector, "neg", 300, 4);
    trace.op("my::op", vector, "mine", 400, 36);
    Scratch scratch;
    const QStringList command = efficiencyWithRoundPeaks(scratch, trace);
    // The product needs 20 µs at 100 TFLOP/s, and the vector's 8 MB need 8 µs.
    QCOMPARE(
        cellsOf(command, {"op", "calls", "flops", "bytes", "gb_s", "bound", "efficiency_pct", "headroom_ns", "remark"}),
        "aten::relu 1 1000000 8000000 100 memory 10 72000 - | aten::mm 2 2000000000 6000000 150 compute 50 40000 - | "
        "aten::neg 1 1000000 8000000 2000 memory 200 -4000 above the peak | my::op 1 - - - - - - the op has no "
        "formula");
    const Outcome shown = run(command);
    VERIFY_CONTAINS(shown.out,
        "82% of the kernel time is modelled. It runs at 34% of the roofline (Round), with 108 µs of headroom");
    VERIFY_CONTAINS(shown.err, "not modelled: 18% (the op has no formula)");
    VERIFY_CONTAINS(shown.err, "calls above the peak");
    QCOMPARE(cellsOf(command + QStringList{"--by", "call", "--filter", "gemm"}, {"tflops"}), "66.666667 | 40");
    QCOMPARE(run(command + QStringList{"-o", command.back()}).exitCode != 0, true);
    QCOMPARE(contentOf(command.back()), roundPeaks);
}

void EfficiencyTest::aCallCountsOnceWithAllItsLaunches()
{
    // Autocast's call has the types before the cast, and holds the cast and the true call.
    KinetoTrace trace;
    trace.raw(hostOpEvent("aten::mm", 0, 100, squareProduct("float")))
        .op("aten::copy_", squareProduct(), "cast", 10, 5);
    trace.raw(hostOpEvent("aten::mm", 20, 70, squareProduct()));
    trace.op("aten::copy_", squareProduct(), "transpose", 30, 10).op("inner", {}, "gemm", 50, 30);
    Scratch scratch;
    const QStringList command = efficiencyWithRoundPeaks(scratch, trace);
    QCOMPARE(cellsOf(command, {"op", "dtype", "calls", "launches", "total_ns", "efficiency_pct"}),
        "aten::mm c10::BFloat16 1 2 40000 50 | aten::copy_ c10::BFloat16 1 1 5000 80");
    QCOMPARE(cellsOf(command + QStringList{"--filter", "transpose"}, {"tflops", "remark"}),
        "- part of the call is out of scope");

    const KinetoTrace lost = KinetoTrace().op("aten::mm", squareProduct(), "Memcpy DtoD", 0, 1);
    QCOMPARE(
        cellsOf(efficiencyWithRoundPeaks(scratch, lost), {"tflops", "remark"}), "- the call's kernel was not recorded");
}

void EfficiencyTest::theKernelsNameTellsWhatTheOpDoesNot()
{
    KinetoTrace trace;
    trace.op("aten::mm", squareProduct("float"), "ampere_sgemm_128x64", 0, 400);
    trace.op("aten::mm", squareProduct("float"), "cutlass_80_tensorop_s1688gemm", 500, 100);
    trace.op("aten::mm", R"("text": "aten::mm, op_id = 3, sizes = [[1000, 1000], [1000, 1000]], input_op_ids = []")",
        "gemm_bf16", 700, 25);
    trace.op("aten::copy_", squareProduct(), "Memcpy HtoD (Pinned -> Device)", 800, 100);
    Scratch scratch;
    QCOMPARE(cellsOf(efficiencyWithRoundPeaks(scratch, trace), {"bytes", "efficiency_pct", "remark"}),
        "12000000 50 - | 12000000 40 runs as TF32 | 6000000 80 the type is taken from the kernel's name | "
        "2000000 - crosses a link with no known peak");
}

void EfficiencyTest::devicesAreMatchedWhole_data()
{
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("properties");
    QTest::addColumn<double>("peak");
    const QString mi300 = R"("computeMajor": 9, "computeMinor": 4, "numSms": %1, "totalGlobalMem": 206141652992)";

    QTest::newRow("H100") << "NVIDIA H100 80GB HBM3" << "" << 989.4;
    QTest::newRow("H100 PCIe") << "NVIDIA H100 PCIe" << "" << 756.0;
    QTest::newRow("A100") << "NVIDIA A100-SXM4-80GB" << "" << 312.0;
    QTest::newRow("a slice of one") << "NVIDIA A100-SXM4-80GB MIG 1g.10gb" << "" << 0.0;
    QTest::newRow("H200 NVL") << "NVIDIA H200 NVL" << "" << 0.0;
    QTest::newRow("GB200") << "NVIDIA GB200" << "" << 0.0;
    QTest::newRow("unnamed MI300X") << "AMD Radeon Graphics" << mi300.arg(304) << 1307.4;
    QTest::newRow("a partition") << "AMD Instinct MI300X" << mi300.arg(38) << 0.0;
}

void EfficiencyTest::devicesAreMatchedWhole()
{
    QFETCH(const QString, name);
    QFETCH(const QString, properties);
    QFETCH(const double, peak);
    Scratch scratch;
    const QString trace = scratch.write(
        "t.json", KinetoTrace().device(name, properties).op("aten::mm", squareProduct(), "k", 0, 20).json());
    QCOMPARE(run({"export", trace, "-o", scratch.path("t.sqlite")}).exitCode, 0);
    for (const QString& path : {trace, scratch.path("t.sqlite")}) {
        const nlohmann::json row = rowsOf({"efficiency", path})[0];
        QCOMPARE(row["tflops"].get<double>(), 100.0);
        QVERIFY(peak > 0 ? std::abs(row["compute_pct"].get<double>() - 1e4 / peak) < 1e-5
                         : row["efficiency_pct"].is_null());
        QCOMPARE(run({"efficiency", path}).err.contains("no percentages"), peak == 0);
    }
    QCOMPARE(cellsOf({"efficiency", trace, "--device-model", "b200"}, {"compute_pct"}), "4.444444");
    VERIFY_CONTAINS(run({"efficiency", trace, "--device-model", "H100"}).err, "\"NVIDIA H100 SXM\"");
}

void EfficiencyTest::aPeaksFileAsPeopleSaveIt()
{
    Scratch scratch;
    const QString trace
        = scratch.write("t.json", KinetoTrace().device("My GPU").op("aten::mm", squareProduct(), "k", 0, 40).json());
    for (const char* text : {"\xEF\xBB\xBF[any]\r\n\r\n; dense\r\nBF16=100 # measured\r\nGB_S: 1e3\r\n",
             "[Other]\nbf16 = 1\n[mine]\nnames = a, my-gpu\nbf16 = 100\ngb_s = 1000"}) {
        QCOMPARE(cellsOf({"efficiency", trace, "--peaks", scratch.write("p.ini", text)}, {"efficiency_pct"}), "50");
    }
}

void EfficiencyTest::aMistakenPeaksFileIsRefused_data()
{
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<QString>("message");
    const auto add
        = [](const char* text, const char* message) { QTest::newRow(message) << QByteArray(text) << message; };

    add("bf16 = 100", "p.ini:1: the line is not a device's name");
    add("[a]\n\nbf61 = 100", "p.ini:3: \"bf61\" is not a key");
    add("[a]\nbf16 = 989,4", "p.ini:2: bf16 takes a number");
    add("[a]\ngb_s = 3.35e12", "p.ini:2: gb_s takes a number");
    add("[a]\nfp8 = nan", "p.ini:2: fp8 takes a number");
    add("[a]\nbf16 = 1\nBF16 = 2", "p.ini:3: bf16 is given twice");
    add("[a]\nbf16 = 1\n[A]", "p.ini:3: this device is listed twice");
    add("[a]\nbf16 100", "p.ini:2: the line is not KEY = VALUE");
    add("\xFF\xFE[", "p.ini:1: the text is not UTF-8");
    add("[a]\nsource = me", "p.ini: [a] has no peak");
    add("", "p.ini: the file has no peak");
}

void EfficiencyTest::aMistakenPeaksFileIsRefused()
{
    QFETCH(const QByteArray, text);
    QFETCH(const QString, message);
    Scratch scratch;
    const Outcome outcome = run({"efficiency", demoTrace("after"), "--peaks", scratch.write("p.ini", text)});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, message);
}

void EfficiencyTest::replaysAreModelledByTheirCapture()
{
    KinetoTrace capture;
    capture.annotation("capture_8_FULL", 0, 100).call("cudaStreamBeginCapture", 1);
    capture.raw(hostOpEvent("aten::mm", 10, 50, squareProduct())).call("cudaLaunchKernel", 20, "inner", "[[8]]");
    capture.call("cudaLaunchKernel", 30).call("cudaStreamEndCapture", 90);
    KinetoTrace served;
    for (const double start : {0, 2000, 4000}) {
        served.annotation("step[DECODE bs=8]", start, 100).replay(start + 10, {"gemm", "split_k"});
    }
    Scratch scratch;
    const QString alone = scratch.write("run/t.json", served.json());
    QCOMPARE(cellsOf({"efficiency", alone}, {"launches", "remark"}), "6 replayed from a graph with no capture");
    scratch.write("run/capture.json", capture.json());
    QCOMPARE(run({"export", scratch.path("run"), "-o", scratch.path("t.sqlite")}).exitCode, 0);
    for (const char* name : {"run", "t.sqlite"}) {
        QCOMPARE(
            cellsOf({"efficiency", scratch.path(name)}, {"op", "calls", "launches", "tflops"}), "aten::mm 3 6 100");
    }
}

void EfficiencyTest::tenstorrentsRules()
{
    QByteArray csv = "OP CODE,OP TYPE,DEVICE ID,ATTRIBUTES,MATH FIDELITY,CORE COUNT,OP TO OP LATENCY [ns],DEVICE "
                     "KERNEL DURATION [ns]";
    for (const char* tensor : {"INPUT_0", "INPUT_1", "OUTPUT_0"}) {
        csv += QByteArray(",@_W,@_Z,@_Y,@_X,@_DATATYPE,@_MEMORY").replace("@", tensor);
    }
    const auto addMatmul = [&](const QByteArray& settings, const QByteArray& memory) {
        const QByteArray tensor = ",1,1,1000,1000,BFLOAT8_B,DEV_0_" + memory;
        csv += "\nMatmul,tt_dnn_device,0," + settings + tensor + tensor + tensor;
    };
    // Each has 2 GFLOP and 3 MB. A Blackhole core does 2.7648 TFLOP/s at HiFi2, and its DRAM 512 GB/s.
    addMatmul("none,HiFi2,10,500,100000", "DRAM_INTERLEAVED");
    addMatmul("in0_block_w=1;out_subblock_h=2;out_subblock_w=1,HiFi4,20,7000,400000", "DRAM_INTERLEAVED");
    addMatmul("MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig,HiFi2,64,100,200000", "L1_WIDTH_SHARDED");
    Scratch scratch;
    const QStringList command{"efficiency", scratch.write("ops.csv", csv + '\n'), "--by", "call"};
    QCOMPARE(cellsOf(command, {"mkn", "tflops", "gb_s", "efficiency_pct", "gap_ns", "layout"}),
        "1000×1000×1000 20 30 - - DRAM interleaved | 1000×1000×1000 5 7.5 - 7000 DRAM interleaved | "
        "1000×1000×1000 10 - - 100 L1 width sharded");
    VERIFY_CONTAINS(run(command).err, "Name it with --arch");
    QCOMPARE(cellsOf(command + QStringList{"--arch", "blackhole"}, {"cores", "compute_pct", "bound", "advice"}),
        "10 72.337963 FLOP use more cores | 20 18.084491 SLOW put input 0 in L1; raise in0_block_w to 2 or more; HiFi2 "
        "is "
        "enough for these types, and faster | 12 30.140818 - -");
}

void EfficiencyTest::ascendsShapesAndPipes()
{
    const QByteArray csv
        = "Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,Input Formats,"
          "Output Shapes,Output Data Types,Output Formats,aic_mac_ratio,aic_mte2_ratio,aiv_mte2_ratio\n"
          R"(a,MatMulV2,AI_CORE,0,30,"""64,32;16,64""",FLOAT16;FLOAT16,ND;ND,"""32,16""",FLOAT16,ND,0.75,0.5,0
b,Conv2D,AI_CORE,100,20,"""2,1,6,6,16;9,1,16,16""",FLOAT16;FLOAT16,NC1HWC0;FRACTAL_Z,"""2,1,4,4,16""",FLOAT16,NC1HWC0,0.25,0.5,0
c,Add,AI_VECTOR_CORE,200,10,"""8;8""",FLOAT;FLOAT,ND;ND,"""8""",FLOAT,ND,0,0,0.875
d,GatherV2,AI_VECTOR_CORE,300,50,"""900,8;2""",FLOAT;INT64,ND;ND,"""2,8""",FLOAT,ND,0,0,0.25
)";
    Scratch scratch;
    // The product is 32×64×16, with both inputs transposed. The convolution has 2×4×4 positions and 2,304 weights.
    QCOMPARE(cellsOf({"efficiency", scratch.write("kernel_details.csv", csv)},
                 {"op", "flops", "bytes", "bound", "cube_pct", "mte2_pct"}),
        "MatMulV2 65536 7168 cube 75 50 | Conv2D 147456 7936 - 25 50 | Add 8 96 mte2 0 87.5 | GatherV2 - - - 0 25");
}

void EfficiencyTest::categories()
{
    const std::vector<std::array<QString, 3>> cases{{"aten::addmm", "vectorized_elementwise_kernel", "GEMM"},
        {"aten::miopen_convolution", "batched_transpose_32x32_half", "convolution"},
        {"aten::copy_", "unrolled_elementwise_kernel", "layout and copies"}, {"aten::mul_", "k", "elementwise"},
        {"aten::_softmax", "k", "norm"}, {"aten::mean", "k", "reduction"}, {"vllm::moe_forward", "gemm", "MoE"},
        {"aten::mm", "ncclDevKernel_AllReduce", "communication"}, {"MyFunction", "flash_fwd_kernel", "attention"},
        {"x", "Cijk_Alik_Bljk_BBS", "GEMM"}, {"x", "sm90_xmma_fprop_implicit_gemm", "convolution"},
        {"x", "convert_kernel", "elementwise"}, {"x", "triton_poi_fused_addmm_attention_3", "elementwise"},
        {"x", "Memcpy DtoD", "layout and copies"}, {"x", "my_kernel", "other"}};
    Scratch scratch;
    for (const auto& [op, kernel, category] : cases) {
        const QString path = scratch.write("t.json", KinetoTrace().op(op, {}, kernel, 0, 10).json());
        QCOMPARE(
            kernel + ": " + cellsOf({"kernels", path, "--by", "category"}, {"category"}), kernel + ": " + category);
    }
    // The example's change slows a product, splits an activation and speeds up a norm.
    QCOMPARE(cellsOf({"compare", demoTrace("before"), demoTrace("after"), "--by", "category", "--top", "3"},
                 {"category", "verdict"}),
        "GEMM slower | elementwise slower | norm faster");
}

void EfficiencyTest::aComparedRowHasBothRates()
{
    Scratch scratch;
    const auto write = [&](const QString& folder, double time, int ranks) {
        for (int rank = 0; rank < ranks; ++rank) {
            KinetoTrace trace;
            trace.rank(rank, ranks).raw(hostOpEvent("aten::mm", 0, 90, squareProduct()));
            trace.op("inner", squareProduct(), "gemm", 10, time - 2).op("inner", squareProduct(), "zero", 50, 2);
            scratch.write(QStringLiteral("%1/%2.json").arg(folder).arg(rank), trace.json());
        }
        return scratch.path(folder);
    };
    const QStringList columns{"kernel", "base_tflops", "base_gb_s", "cand_tflops", "cand_gb_s"};
    const QString rates = "gemm 100 300 50 150 | zero - - - -";
    QCOMPARE(cellsOf({"compare", write("a", 20, 1), write("b", 40, 1)}, columns), rates);
    const QStringList many{"compare", write("c", 20, 12), write("d", 40, 12)};
    QCOMPARE(cellsOf(many, columns), "gemm - - - - | zero - - - -");
    QCOMPARE(cellsOf(many + QStringList{"--rates"}, columns), rates);
}

const bool hasEfficiency = registerSuite<EfficiencyTest>("efficiency");

} // namespace kernlane::test

#include "efficiency_test.moc"
