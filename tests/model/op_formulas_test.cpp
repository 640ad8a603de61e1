#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QRandomGenerator>

namespace kernlane::test {

class OpFormulasTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void workedCases_data();
    void workedCases();
    void anyArgumentsGiveAFigureOrAReason();
};

namespace {

/// `list` has one word for each argument: "2x3:half" for a tensor, "=1" for a scalar and "-" for None.
QString opArguments(const QString& list)
{
    nlohmann::json dims;
    nlohmann::json types;
    nlohmann::json values;
    for (const QString& word : list.split(' ')) {
        const bool isTensor = word.contains(':');
        dims.push_back(nlohmann::json::parse(
            ('[' + (isTensor ? word.section(':', 0, 0).replace('x', ',') : "") + ']').toStdString()));
        types.push_back(word.startsWith('=') ? "Scalar" : word.section(':', 1).toStdString());
        values.push_back(word.startsWith('=') ? word.mid(1).toStdString() : "");
    }
    const std::string all
        = nlohmann::json{{"Input Dims", dims}, {"Input type", types}, {"Concrete Inputs", values}}.dump();
    return QString::fromStdString(all.substr(1, all.size() - 2));
}

} // namespace

void OpFormulasTest::workedCases_data()
{
    QTest::addColumn<QString>("op");
    QTest::addColumn<QString>("arguments");
    QTest::addColumn<QString>("expected");
    const auto addJson = [](const char* name, const QString& op, const QString& arguments, const QString& expected) {
        QTest::newRow(name) << (op.contains("::") || op.startsWith("triton") ? op : "aten::" + op) << arguments
                            << expected;
    };
    const auto add = [&](const char* name, const QString& op, const QString& list, int flops, int bytes) {
        addJson(name, op, opArguments(list), QStringLiteral("%1 %2").arg(flops).arg(bytes));
    };
    const auto refuse = [&](const char* name, const QString& op, const QString& list, const QString& reason) {
        addJson(name, op, opArguments(list), reason);
    };

    add("mm", "mm", "2x3:half 3x5:half", 2 * 2 * 3 * 5, 2 * (6 + 15 + 10));
    add("baddbmm", "baddbmm", "4x2x5:float 4x2x3:float 4x3x5:float =1 =1", 4 * 60 + 40, 4 * (40 + 24 + 60 + 40));
    add("int8", "_int_mm", "2x3:int8 3x5:int8", 60, 6 + 15 + 4 * 10);
    add("fp8 to bf16", "_scaled_mm",
        "2x3:c10::Float8_e4m3fn 3x5:c10::Float8_e4m3fn :float :float 5:c10::BFloat16 - =15 =True", 60 + 10,
        6 + 15 + 2 * 5 + 2 * 10);
    add("packed fp4", "_scaled_mm", "2x3:c10::Float4_e2m1fn_x2 3x5:c10::Float4_e2m1fn_x2 :float :float - - =6 =False",
        120, 6 + 15 + 4 * 10);
    add("groups split M", "_grouped_mm", "8x3:half 4x3x5:half 4:int - -", 2 * 8 * 3 * 5, 2 * (24 + 60 + 40));
    add("groups split K", "_grouped_mm", "2x8:half 8x5:half 4:int - -", 2 * 2 * 8 * 5, 2 * (16 + 40 + 4 * 10));

    // Y is 1×6×4×4, and each of its elements meets 2×3×3 weights.
    add("grouped convolution", "convolution", "1x4x8x8:half 6x2x3x3:half 6:half =[2,2] =[1,1] =[1,1] =False =[0,0] =2",
        96 * (2 * 18 + 1), 2 * (256 + 108 + 6 + 96));
    add("dilated, one axis", "convolution", "1x1x10:float 1x1x3:float - =[1] =[0] =[2] =False =[0] =1", 6 * 2 * 3,
        4 * (10 + 3 + 6));
    // Y is 1×3×8×8, and each element of X meets 3×3×3 weights.
    add("transposed", "convolution", "1x2x4x4:half 2x3x3x3:half - =[2,2] =[1,1] =[1,1] =True =[1,1] =1", 2 * 32 * 27,
        2 * (32 + 54 + 192));
    add("only the weights' gradient", "convolution_backward",
        "1x6x4x4:half 1x4x8x8:half 6x2x3x3:half =[6] =[2,2] =[1,1] =[1,1] =False =[0,0] =2 =[False,True,True]", 96 * 36,
        2 * (96 + 256 + 108));

    // Four heads of 8 queries share two heads of 8 keys. D is 16 and Dv is 4.
    const QString qkv = "1x4x8x16:half 1x2x8x16:half 1x2x8x4:half ";
    constexpr int scores = 4 * 8 * 8;
    constexpr int tensors = 2 * (512 + 256 + 64 + 128);
    const QString backward = "1x4x8x4:half " + qkv;
    add("flash", "_scaled_dot_product_flash_attention", qkv + "=0. =False =False -", 2 * scores * 20, tensors);
    add("efficient", "_scaled_dot_product_efficient_attention", qkv + "- =False =0. =True -", scores * 20, tensors);
    add("cudnn", "_scaled_dot_product_cudnn_attention", qkv + "- =True =0. =False =False -", 2 * scores * 20, tensors);
    add("flash backward", "_scaled_dot_product_flash_attention_backward", backward + "- - - - =8 =8 =0. =True - - -",
        scores * 56, 2 * tensors);
    add("efficient backward", "_scaled_dot_product_efficient_attention_backward",
        backward + "- - - - - =0. =[True,True,True,False] =False -", 2 * scores * 56, 2 * tensors);
    add("cudnn backward", "_scaled_dot_product_cudnn_attention_backward", backward + "- - - - - - - =8 =8 =0. =True -",
        scores * 56, 2 * tensors);
    const QString bySequence = "1x8x4x16:half 1x8x2x16:half 1x8x2x4:half ";
    add("flash_attn", "flash_attn::_flash_attn_forward", bySequence + "=0. =0.25 =True =-1 =-1 =0. - =False",
        scores * 20, tensors);
    add("flash_attn backward", "flash_attn::_flash_attn_backward",
        "1x8x4x4:half " + bySequence + "- - - - - =0. =0.25 =False =-1 =-1 =0. - =False", 2 * scores * 56, 2 * tensors);
    refuse("a mask", "_scaled_dot_product_efficient_attention", qkv + "1x4x8x8:half =False =0. =False -",
        "mask or window");
    refuse("a window", "flash_attn::_flash_attn_forward", bySequence + "=0. =0.25 =True =4 =0", "mask or window");
    refuse("causal and oblong", "_scaled_dot_product_flash_attention",
        "1x1x2x4:half 1x1x8x4:half 1x1x8x4:half =0. =True", "depends on the backend");
    refuse("paged", "vllm::unified_attention", "8x16:half", "cannot tell the lengths");

    add("softmax", "_softmax", "4x8:half =-1 =False", 3 * 32, 2 * 64);
    add("softmax to floats", "_softmax", "4x8:half =-1 =True", 3 * 32, 6 * 32);
    refuse("complex", "mm", "2x2:c10::complex<float> 2x2:c10::complex<float>", "complex numbers");
    refuse("only scalars", "eq", "=1 =2", "another form of the op");
    add("norm", "native_layer_norm", "4x8:float =[8] 8:float 8:float =0.1", 5 * 32, 4 * 64);
    add("norm backward", "native_layer_norm_backward", "4x8:half 4x8:half", 5 * 32, 2 * 96);
    add("broadcast and promoted", "add", "4x1:half 8:float =1", 32, 8 + 32 + 4 * 32);
    add("in place", "add_", "4x8:half 8:float =1", 32, 64 + 32 + 64);
    add("a scalar, and an output", "mul", "8:half :double 8:half", 8, 32);
    add("comparison", "eq", "8:int64 =1", 8, 64 + 8);
    add("fill", "fill_", "8:float =1.", 0, 32);
    add("one axis", "sum", "4x8:float =[-1] =True -", 32, 4 * (32 + 4));
    add("all axes, with a type", "sum", "4x8:float =6", 32, 4 * (32 + 1));
    add("cast", "copy_", "4x8:half 4x8:float =False", 0, 6 * 32);
    add("embedding", "embedding", "1000x8:half 2x3:int64", 0, 48 + 2 * 2 * 48);
    addJson("a stride of 0", "add", opArguments("4x8:float 4x8:float") + R"(, "Input Strides": [[8, 1], [0, 1]])",
        "32 288");
    addJson("Inductor's estimate", "triton_tem_fused_mm_0",
        opArguments("8:half") + R"(, "kernel_flop": 640, "kernel_num_gb": 2e-6)", "640 2000");
    addJson("Inductor's tensors", "triton_poi_fused_add_0", opArguments("8:half 8:float =8") + R"(, "kernel_flop": 0)",
        "- 48");
    refuse("Inductor's lookup", "triton_poi_fused_embedding_0", "8:int64 1000x8:half", "takes indices");

    refuse("negative", "mm", "-2x3:half 3x5:half", "odd or huge");
    refuse("mismatched", "mm", "2x3:half 4x5:half", "odd or huge");
    refuse("past 2^63", "mm", "4000000000x4000000000:half 4000000000x4000000000:half", "odd or huge");
    refuse(
        "a stride of nothing", "convolution", "1x1x4:half 1x1x3:half - =[0] =[0] =[1] =False =[0] =1", "odd or huge");
    addJson("an old file", "convolution", R"("Input Dims": [[1, 1, 4], [1, 1, 3], [], [], [], [], [], [], []])",
        "scalar arguments were not recorded");
}

void OpFormulasTest::workedCases()
{
    QFETCH(const QString, op);
    QFETCH(const QString, arguments);
    QFETCH(const QString, expected);
    Scratch scratch;
    const QStringList command{
        "efficiency", scratch.write("t.json", KinetoTrace().op(op, arguments, "k", 0, 10).json())};
    if (expected.back().isDigit()) {
        QCOMPARE(cellsOf(command, {"flops", "bytes"}), expected);
        return;
    }
    QCOMPARE(cellsOf(command, {"flops", "bytes", "tflops", "efficiency_pct"}), "- - - -");
    VERIFY_CONTAINS(cellsOf(command, {"remark"}), expected);
    QCOMPARE(run(command).err.contains("odd or huge dimensions, which get no figure: 1"), expected == "odd or huge");
}

void OpFormulasTest::anyArgumentsGiveAFigureOrAReason()
{
    const QStringList ops{"mm", "addmm", "_scaled_mm", "_grouped_mm", "convolution", "convolution_backward",
        "_scaled_dot_product_flash_attention", "_scaled_dot_product_cudnn_attention_backward", "layer_norm", "add",
        "where", "sum", "max", "copy_", "cat", "embedding", "index_select", "gather"};
    const QStringList words{"-", "=1", "=-1", "=True", "=False", "=[1,1]", "=[0]", "=[9,-9,1e300]", "=nan", ":float",
        "0:half", "4:int", "4x4:half", "4x4:half", "0x4:odd", "4x4x4:float", "4x4x4x4:half", "4x4x4x4:half",
        "[4],[4]:TensorList", "9223372036854775807x9223372036854775807:half", "1.5x-4:half"};
    QRandomGenerator random(20);
    KinetoTrace trace;
    trace.device("NVIDIA H200");
    for (int call = 0; call < 4000; ++call) {
        QStringList list(random.bounded(1, 16));
        std::ranges::generate(list, [&] { return words[random.bounded(words.size())]; });
        trace.op("aten::" + ops[random.bounded(ops.size())], opArguments(list.join(' ')), "k", 20 * call, 10);
    }
    Scratch scratch;
    int modelled = 0;
    for (const nlohmann::json& row : rowsOf({"efficiency", scratch.write("t.json", trace.json())})) {
        const bool hasFigure = !row["flops"].is_null() || !row["bytes"].is_null();
        QVERIFY(hasFigure || !row["remark"].is_null());
        QVERIFY((row["flops"].is_null() || row["flops"] >= 0) && (row["bytes"].is_null() || row["bytes"] >= 0));
        modelled += hasFigure ? 1 : 0;
    }
    QVERIFY(modelled > 100);
}

const bool hasOpFormulas = registerSuite<OpFormulasTest>("op_formulas");

} // namespace kernlane::test

#include "op_formulas_test.moc"
