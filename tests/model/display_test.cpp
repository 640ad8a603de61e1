#include "model/base/text.h"
#include "model/table/kernel_labels.h"
#include "model/trace/python_frames.h"
#include "model/trace/shape.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <random>

namespace kernlane::test {

/// Figures, shapes and names as people see them.
class DisplayTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void timesHaveFourDigits_data();
    void timesHaveFourDigits();
    void roundingLosesAtMostHalfADigit();
    void shapes_data();
    void shapes();
    void kernelNames_data();
    void kernelNames();
    void framesKeepTheirFunction_data();
    void framesKeepTheirFunction();
    void theTerminalRoundsAndCsvDoesNot();
    void familiesAndOrderGoByTheNameOnShow();
};

namespace {

constexpr const char* behindEnableIf
    = "std::enable_if<((8)>(0))&&vllm::_typeConvert<c10::BFloat16>::exists, void>::type "
      "vllm::fused_add_rms_norm_kernel<c10::BFloat16, 8>(c10::BFloat16*, float, int)";

} // namespace

void DisplayTest::timesHaveFourDigits_data()
{
    QTest::addColumn<qint64>("nanoseconds");
    QTest::addColumn<QString>("text");
    QTest::newRow("whole") << 7LL << "7 ns";
    QTest::newRow("down") << 12'344LL << "12.34 µs";
    QTest::newRow("up") << 117'666'000LL << "117.7 ms";
    QTest::newRow("negative") << -1'234'567LL << "-1.235 ms";
}

void DisplayTest::timesHaveFourDigits()
{
    QFETCH(const qint64, nanoseconds);
    QTEST(QString::fromStdString(durationText(Nanoseconds(nanoseconds))), "text");
}

void DisplayTest::roundingLosesAtMostHalfADigit()
{
    std::mt19937 random(18);
    for (int round = 0; round < 2000; ++round) {
        const double value = std::pow(10, std::uniform_real_distribution(-3.0, 2.99)(random));
        const QString text = QString::fromStdString(significantText(value, 3));
        QVERIFY2(std::abs(text.toDouble() - value) <= 0.005 * value, qPrintable(text));
        QCOMPARE(QString(text).remove('.').remove(QRegularExpression("^0+")).size(), 3);
    }
}

void DisplayTest::shapes_data()
{
    QTest::addColumn<QString>("text");
    QTest::newRow("4096,4096;4096,1024") << "4096×4096 · 4096×1024";
    QTest::newRow("16,64;;;") << "16×64";
    QTest::newRow("4,8;;8;;") << "4×8 · – · 8";
    QTest::newRow(";") << "scalar";
    QTest::newRow("[[2,3],[4,5]];") << "[2×3, 4×5]";
    QTest::newRow("f32[4,8],f32[8] -> f32[4]") << "f32[4×8] · f32[8] → f32[4]";
}

void DisplayTest::shapes() { QTEST(QString::fromStdString(shapeText(QTest::currentDataTag())), "text"); }

void DisplayTest::kernelNames_data()
{
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("text");
    // The mangled names follow the Itanium C++ ABI, and were checked with c++filt.
    QTest::newRow("mangled") << "_ZN2at6native4fillEPfi" << "fill";
    QTest::newRow("mangled template") << "_ZN2at4fillILi4EEEvi" << "fill<4>";
    QTest::newRow("not mangled after all") << "_ZNonsense" << "_ZNonsense";
    QTest::newRow("behind a return type") << behindEnableIf << "fused_add_rms_norm_kernel<BFloat16, 8>";
    QTest::newRow("as Nsight spells it") << "void <unnamed>::softmax<(int)128, (bool)1>(float *)" << "softmax<128, 1>";
    QTest::newRow("plain") << "Memcpy HtoD (Pageable -> Device)" << "Memcpy HtoD (Pageable -> Device)";
}

void DisplayTest::kernelNames()
{
    QFETCH(const QString, name);
    QTEST(QString::fromStdString(shortKernelName(name.toStdString())), "text");
}

void DisplayTest::framesKeepTheirFunction_data()
{
    QTest::addColumn<QString>("text");
    QTest::newRow("torch/nn/modules/module.py(1740): _call_impl") << "_call_impl · module.py:1740";
    QTest::newRow("$train.py:82 step") << "step · train.py:82";
    QTest::newRow("nn.Module: Linear_3") << "Linear_3";
    QTest::newRow("<built-in method to of Tensor object at 0xfffd95c0>") << "Tensor.to";
    QTest::newRow("<built-in function hash>") << "hash";
    QTest::newRow("aten::mm") << "";
}

void DisplayTest::framesKeepTheirFunction()
{
    QTEST(QString::fromStdString(parsePythonFrame(QTest::currentDataTag()).value_or(PythonFrame()).label()), "text");
}

void DisplayTest::theTerminalRoundsAndCsvDoesNot()
{
    Scratch scratch;
    const QString trace = scratch.write("a.json",
        KinetoTrace()
            .annotation("ProfilerStep#1", 0, 9)
            .launch("_ZN2at6native4fillEPfi", 0, 123.456, "[[64, 32], [], []]")
            .json());
    VERIFY_CONTAINS(run({"kernels", trace, "--by", "shape"}).out.simplified(), "fill 64×32 compute 1 123 100.0%");
    QCOMPARE(cellsOf({"kernels", trace, "--by", "shape"}, {"kernel", "shape", "total_ns"}),
        "_ZN2at6native4fillEPfi 64,32;; 123456");
    VERIFY_CONTAINS(run({"info", trace}).out, "PyTorch trace");
    QCOMPARE(cellsOf({"info", trace}, {"format"}), "chrome-json");
}

void DisplayTest::familiesAndOrderGoByTheNameOnShow()
{
    Scratch scratch;
    const QString trace = scratch.write("a.json",
        KinetoTrace().launch("void zoo::add<1>(int)", 0, 1).launch(behindEnableIf, 10, 2).launch("gemm", 20, 3).json());
    QStringList beginnings = run({"kernels", trace, "--sort", "kernel"}).out.split('\n').mid(1, 3);
    beginnings.replaceInStrings(QRegularExpression("[ <].*"), "");
    QCOMPARE(beginnings.join(' '), "add fused_add_rms_norm_kernel gemm");
    QCOMPARE(
        cellsOf({"kernels", trace, "--by", "family"}, {"family"}), "gemm | vllm::fused_add_rms_norm_kernel | zoo::add");
}

const bool hasDisplay = registerSuite<DisplayTest>("display");

} // namespace kernlane::test

#include "display_test.moc"
