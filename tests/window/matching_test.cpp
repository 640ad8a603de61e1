#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"

namespace kernlane::test {

/// Which launches of two runs are set against each other.
class MatchingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anOpGoesByItsCalls_data();
    void anOpGoesByItsCalls();
    void theDefaultKeyPairsNineTenths_data();
    void theDefaultKeyPairsNineTenths();
    void anUnknownOpPairsWithNothing();
    void oppositeChangesAreNoNoise();
    void anOpOpensIntoItsShapes();
    void aSimulationIsJudgedOnWhatItSimulates();
    void changedSettingsAreTold();
    void tenstorrentFilesAreExplained();
};

namespace {

struct OpCall {
    /// Empty for launches that no op holds.
    QString op;
    QString dims;
    std::vector<std::pair<QString, double>> kernels;
    QString moreArguments;
};

/// One call every millisecond.
QByteArray traceOfCalls(const std::vector<OpCall>& calls, int rounds = 1, int rank = 0)
{
    const QString event
        = R"({"ph": "X", "cat": "%1", "name": "%2", "pid": %3, "tid": 1, "ts": %4, "dur": %5, "args": {%6}})";
    KinetoTrace trace;
    int time = 0;
    for (int round = 0; round < rounds; ++round) {
        for (const OpCall& call : calls) {
            time += 1000;
            if (!call.op.isEmpty()) {
                trace.raw(
                    event.arg("cpu_op", call.op, "9", QString::number(time), "900", R"("Input Dims": )" + call.dims));
            }
            for (int issued = time; const auto& [kernel, duration] : call.kernels) {
                issued += 200;
                const QString correlation = R"("correlation": )" + QString::number(issued);
                trace.raw(
                    event.arg("cuda_runtime", "cudaLaunchKernel", "9", QString::number(issued), "1", correlation));
                trace.raw(event.arg("kernel", kernel, "0", QString::number(issued + 5),
                    QString::number(duration * (1 + 0.001 * (round % 3))), correlation + call.moreArguments));
            }
        }
    }
    return trace.rank(rank, 4).json();
}

QStringList comparisonOfCalls(
    Scratch& scratch, const std::vector<OpCall>& before, const std::vector<OpCall>& after, int rounds = 1)
{
    return {"compare", scratch.write("a.json", traceOfCalls(before, rounds)),
        scratch.write("b.json", traceOfCalls(after, rounds))};
}

std::vector<OpCall> twoProducts(double small, double large)
{
    return {{"mm", "[[2]]", {{"gemm", small}}}, {"mm", "[[4]]", {{"gemm", large}}}, {"add", "[[2]]", {{"sum", 5}}}};
}

} // namespace

void MatchingTest::anOpGoesByItsCalls_data()
{
    QTest::addColumn<int>("ranks");
    QTest::newRow("whole launches") << 1;
    QTest::newRow("packed launches") << 3;
}

void MatchingTest::anOpGoesByItsCalls()
{
    QFETCH(const int, ranks);
    Scratch scratch;
    for (int rank = 0; rank < ranks; ++rank) {
        const OpCall before{"mm", "[[8, 4]]", {{"clear", 1}, {"gemm_a", 99}}};
        const OpCall after{"mm", "[[8, 4]]", {{"gemm_b", 130}}};
        scratch.write(QStringLiteral("a/%1").arg(rank), traceOfCalls({before, before}, 1, rank));
        scratch.write(QStringLiteral("b/%1").arg(rank), traceOfCalls({after, after}, 1, rank));
    }
    const QStringList command{"compare", scratch.path("a"), scratch.path("b")};
    QCOMPARE(cellsOf(command,
                 {"op", "shape", "base_calls", "cand_calls", "base_launches", "count_effect_ns", "speed_effect_ns",
                     "cause"}),
        QStringLiteral("mm 8,4 %1 %1 %2 0 %3 speed").arg(2 * ranks).arg(4 * ranks).arg(60'000 * ranks));
    QCOMPARE(cellsOf(command + QStringList{"--by", "op"}, {"base_kernels", "cand_kernels"}), "gemm_a | clear gemm_b");
    QCOMPARE(cellsOf(command + QStringList{"--by", "op", "--per", "launch"}, {"base_ns", "cand_ns"}), "100000 130000");
    QCOMPARE(
        cellsOf(command + QStringList{"--by", "op", "--filter", "gemm"}, {"base_calls"}), QString::number(2 * ranks));
    VERIFY_CONTAINS(run(command).out, "gemm_a +1");
}

void MatchingTest::theDefaultKeyPairsNineTenths_data()
{
    QTest::addColumn<OpCall>("second");
    QTest::addColumn<QString>("key");

    // The baseline's second call is mul, at shape 2, with the kernel k<1> for 10 µs. The first call takes 90 µs.
    QTest::newRow("nine tenths exactly") << OpCall{"other", "[[3]]", {{"j", 10}}} << "shape";
    QTest::newRow("another kernel") << OpCall{"mul", "[[2]]", {{"j", 11}}} << "op-shape";
    QTest::newRow("another shape") << OpCall{"mul", "[[3]]", {{"k<1>", 11}}} << "kernel";
    QTest::newRow("another instance") << OpCall{"mul", "[[3]]", {{"k<2>", 11}}} << "family";
    QTest::newRow("only the op is alike") << OpCall{"mul", "[[3]]", {{"j", 11}}} << "op";
    QTest::newRow("nothing pairs more") << OpCall{"other", "[[3]]", {{"j", 11}}} << "shape";
    QTest::newRow("the best falls short") << OpCall{"other", "[[3]]", {{"k<2>", 5}, {"j", 50}}} << "family";
}

void MatchingTest::theDefaultKeyPairsNineTenths()
{
    QFETCH(const OpCall, second);
    QFETCH(const QString, key);
    Scratch scratch;
    const OpCall first{"mm", "[[8]]", {{"gemm", 90}}};
    VERIFY_CONTAINS(run(comparisonOfCalls(scratch, {first, {"mul", "[[2]]", {{"k<1>", 10}}}}, {first, second})).err,
        "Rows are matched by " + key + ',');
}

void MatchingTest::anUnknownOpPairsWithNothing()
{
    Scratch scratch;
    const OpCall known{"mm", "[[8]]", {{"gemm", 10}}};
    const QStringList command
        = comparisonOfCalls(scratch, {known, {{}, {}, {{"x", 50}}}}, {known, {{}, {}, {{"y", 70}}}});
    for (const char* key : {"op", "op-shape"}) {
        QCOMPARE(cellsOf(command + QStringList{"--by", key}, {"op", "base_ns", "cand_ns", "verdict", "remark"}),
            "- - 70000 unpaired no known op | - 50000 - unpaired no known op | mm 10000 10000 same -");
    }
    VERIFY_CONTAINS(run(command).err, "Rows are matched by shape,");
    VERIFY_CONTAINS(run(command + QStringList{"--by", "op"}).out, "By cause: no known op +20 µs");
}

void MatchingTest::oppositeChangesAreNoNoise()
{
    // In nine rounds, whose factors add up to 9.009, one shape loses 30 µs a call and the other gains 25 µs.
    Scratch scratch;
    const QStringList command = comparisonOfCalls(scratch, twoProducts(20, 100), twoProducts(50, 75), 9);
    for (const char* key : {"op", "kernel", "family"}) {
        QCOMPARE(cellsOf(command + QStringList{"--by", key, "--top", "1"}, {"delta_ns", "verdict", "remark"}),
            "45045 mixed some parts +270.3 µs, others -225.2 µs");
    }
    QCOMPARE(cellsOf(command, {"verdict"}), "slower | faster | same");
}

void MatchingTest::anOpOpensIntoItsShapes()
{
    WindowDriver driver;
    const QStringList command = comparisonOfCalls(driver.scratch(), twoProducts(20, 100), twoProducts(50, 75));
    driver.drop({command[1]});
    driver.drop({command[2]}, nullptr, Qt::AlignRight);
    TablePanel& table = driver.table("comparison");
    WindowDriver::choose(*table.findChild<QComboBox*>(), "Op");
    QCOMPARE(shownCells(table, {"op", "base_calls"}), "mm 2 | add 1");
    useCellMenu(table, 0, "delta_ns", {"Expand into its shapes"});
    QCOMPARE(shownCells(table, {"op", "shape", "cand_kernels"}), "mm 2 gemm | mm 4 gemm");
}

void MatchingTest::aSimulationIsJudgedOnWhatItSimulates()
{
    Scratch scratch;
    const QString measured = scratch.write("kernel_details.csv",
        "Type,Start Time(us),Duration(us),Input Shapes\nMatMul,0,100,8\nAdd,200,20,8\nTranspose,300,500,8\n");
    const QString event
        = R"({"ph": "X", "name": "op", "pid": 0, "tid": 0, "ts": 0, "dur": %2, "args": {"kernel_type": "%1", "simulation_shapes": "[[8]]"}})";
    const QString simulated = scratch.write(
        "simulation.json", KinetoTrace().raw(event.arg("MatMul", "110")).raw(event.arg("Add", "16")).json());
    QCOMPARE(cellsOf({"compare", measured, simulated}, {"kernel", "delta_ns", "verdict", "remark"}),
        "MatMul 10000 slower - | Add -4000 faster - | Transpose - unpaired not simulated");
    const QString text = run({"compare", measured, simulated}).out;
    VERIFY_CONTAINS(text, "The simulation's error over 2 matched rows is +5.0%: 120 µs measured → 126 µs simulated");
    VERIFY_CONTAINS(text, "errors add up to 11.7%");
    VERIFY_CONTAINS(text, "Measured but not simulated, and listed last: 1 row with 500 µs");
    VERIFY_CONTAINS(run({"compare", simulated, measured}).out, "is +5.0%: 126 µs simulated → 120 µs measured");
}

void MatchingTest::changedSettingsAreTold()
{
    Scratch scratch;
    for (int rank = 0; rank < 3; ++rank) {
        for (const auto& [side, grid, registers] : {std::tuple("a", 8, 64), {"b", 16, 96}}) {
            const QString settings
                = QStringLiteral(R"(, "grid": [%1, 1, 1], "block": [32, 1, 1], "registers per thread": %2)")
                      .arg(grid)
                      .arg(registers);
            scratch.write(QStringLiteral("%1/%2").arg(side).arg(rank),
                traceOfCalls({{"mm", "[[8]]", {{"gemm", 10}}, settings}}, 1, rank));
        }
    }
    for (const QString file : {"", "/0"}) {
        const QStringList command{"compare", scratch.path("a" + file), scratch.path("b" + file)};
        QCOMPARE(cellsOf(command, {"remark"}), "grid 8,1,1 → 16,1,1; registers 64 → 96");
        VERIFY_CONTAINS(run(command).err, "launch settings differ in 1 row, such as gemm 8: grid");
    }
}

void MatchingTest::tenstorrentFilesAreExplained()
{
    Scratch scratch;
    const QString report = "OP CODE,OP TYPE,DEVICE ID,DEVICE KERNEL DURATION [ns],MATH FIDELITY,DEVICE ARCH\n"
                           "last one,signpost,,,,\nMatmul,tt_dnn_device,0,100,%1,%2\nMatmul,tt_dnn_device,1,90,%1,%2\n";
    const QString a = scratch.write("a.csv", report.arg("HiFi4", "wormhole_b0").toUtf8());
    const QString b = scratch.write("b.csv", report.arg("LoFi", "blackhole").toUtf8());
    const Outcome outcome = run({"compare", a, b});
    VERIFY_CONTAINS(outcome.err, "warning: the devices differ: wormhole_b0 → blackhole");
    VERIFY_CONTAINS(outcome.err, "tt-perf-report would merge the chips, as --merge-devices does here");
    VERIFY_CONTAINS(outcome.err, "tt-perf-report would cut at the last signpost, as --start 'last one' does here");
    VERIFY_CONTAINS(outcome.out, "math fidelity HiFi4 → LoFi");
    VERIFY_CONTAINS(outcome.out, "Elapsed time has no meaning here");
    QVERIFY(!run({"kernels", a, "--merge-devices", "--start", "last one"}).err.contains("tt-perf-report"));
    QCOMPARE(cellsOf({"steps", a, "--by", "rank"}, {"elapsed_ns", "elapsed_idle_ns"}), "- -");
    QVERIFY(!run({"steps", a, "--by", "rank"}).out.contains("idle for"));
}

const bool hasMatching = registerSuite<MatchingTest>("matching");

} // namespace kernlane::test

#include "matching_test.moc"
