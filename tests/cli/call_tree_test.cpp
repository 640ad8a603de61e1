#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QRandomGenerator>

namespace kernlane::test {

class CallTreeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void modulesFunctionsAndOps();
    void backwardWorkGoesToItsForwardModule();
    void runsAreMatchedByTheirCode();
    void childrenAndSelfAddUp();
    void aVeryDeepStack();
};

namespace {

void addHostEvent(KinetoTrace& trace, const QString& category, const QString& name, double start, double end,
    const QString& arguments = {})
{
    trace.raw(QStringLiteral(
        R"({"ph": "X", "cat": "%1", "name": "%2", "pid": 50, "tid": 50, "ts": %3, "dur": %4, "args": {%5}})")
            .arg(category, name)
            .arg(start)
            .arg(end - start)
            .arg(arguments));
}

void addFrame(KinetoTrace& trace, const QString& name, double start, double end)
{
    addHostEvent(trace, "python_function", name.contains(": ") ? name : "nn.Module: " + name, start, end);
}

/// Net holds two Linear modules and a Block, which holds a third and another Block.
KinetoTrace smallModel(
    const QString& folder = "/a/site-packages/", int line = 7, const QString& kernel = "gemm", double last = 40)
{
    KinetoTrace trace;
    trace.annotation("ProfilerStep#1", 5, 900);
    addFrame(trace, QStringLiteral("%1lib/net.py(%2): forward").arg(folder).arg(line), 0, 500);
    for (const auto& [name, start, end] : {std::tuple("Net_0", 1, 499), {"Linear_0", 10, 90}, {"Linear_1", 100, 190},
             {"Block_0", 200, 400}, {"Block_1", 210, 390}, {"Linear_2", 220, 290}}) {
        addFrame(trace, name, start, end);
    }
    trace.launch(kernel, 20, 10)
        .launch(kernel, 110, 20)
        .launch(kernel, 230, last)
        .launch("add", 300, 5)
        .launch("step", 600, 25);
    return trace;
}

} // namespace

void CallTreeTest::modulesFunctionsAndOps()
{
    Scratch scratch;
    const QString path = scratch.write("t.json", smallModel().json());
    const auto rows = [&](const QString& flags, const QStringList& columns = {"path", "total_ns", "self_ns"}) {
        return cellsOf(QStringList{"tree", path} + flags.split(' '), columns);
    };
    QCOMPARE(rows("--no-kernels"),
        "Net 75000 0 | Net;Block 45000 0 | Net;Block;Block 45000 5000 | Net;Block;Block;Linear 40000 40000 | "
        "Net;Linear 30000 30000 | (no module) 25000 25000");
    QCOMPARE(rows("--flat"), "Net 75000 0 | Linear 70000 70000 | Block 45000 5000 | (no module) 25000 25000");
    QCOMPARE(rows("--instances --flat --under Linear", {"name"}),
        "Net_0 | Block_0 | Block_1 | Linear_2 | Linear_1 | Linear_0");
    QCOMPARE(rows("--bottom-up --depth 2 --filter gemm"), "gemm 70000 0 | gemm;Linear 70000 70000");
    QCOMPARE(rows("--by function --depth 1", {"name", "share_pct"}), "lib/net.py: forward 75 | (no Python frame) 25");
    QCOMPARE(rows("--by op --top 3", {"path"}), "ProfilerStep | ProfilerStep;op_gemm | ProfilerStep;op_gemm;gemm");
    QCOMPARE(run({"tree", path, "--format", "folded"}).out,
        "Net;Block;Block;Linear;gemm 40000\nNet;Block;Block;add 5000\nNet;Linear;gemm 30000\n(no module);step 25000\n");
    QCOMPARE(totalsOf({path, "--under", "Net;Linear"}), "2 30000");
    QCOMPARE(totalsOf({path, "--under", "forward"}), "4 75000");
    VERIFY_CONTAINS(run({"kernels", path, "--under", "Lineer"}).err, "The nearest names are \"Linear\"");
    VERIFY_CONTAINS(
        run({"tree", scratch.write("u.json", KinetoTrace().launch("k", 0, 1).json()), "--by", "module"}).err,
        "with_stack=True");
}

void CallTreeTest::backwardWorkGoesToItsForwardModule()
{
    const QString numbered = R"("Sequence number": %1, "Fwd thread id": %2)";
    const QString node = "autograd::engine::evaluate_function: ";
    KinetoTrace trace;
    for (const auto& [name, start, end] : {std::tuple("Net_0", 0, 300), {"Block_0", 10, 290}, {"Norm_0", 20, 90},
             {"Linear_0", 100, 190}, {"Block_0", 1010, 1090}, {"Norm_0", 1020, 1080}}) {
        addFrame(trace, name, start, end);
    }
    // Both ops have the number, and the later one made the node.
    trace.op("aten::norm", numbered.arg(4).arg(0), "norm", 30, 1)
        .op("aten::mm", numbered.arg(4).arg(0), "gemm", 110, 2);
    addHostEvent(trace, "cpu_op", node + "MmBackward0", 1000, 1200, numbered.arg(4).arg(1));
    trace.launch("norm", 1030, 4).launch("gemm", 1100, 8);
    addHostEvent(trace, "cpu_op", node + "AccumulateGrad", 1300, 1400);
    trace.launch("add", 1310, 16);
    Scratch scratch;
    QCOMPARE(cellsOf({"tree", scratch.write("t.json", trace.json()), "--no-kernels"},
                 {"path", "forward_ns", "backward_ns", "recompute_ns"}),
        "(no module) 0 16000 0 | (no module);AccumulateGrad 0 16000 0 | Net 3000 8000 4000 | Net;Block 3000 8000 4000 "
        "| "
        "Net;Block;Linear 2000 8000 0 | Net;Block;Norm 1000 0 4000");
}

void CallTreeTest::runsAreMatchedByTheirCode()
{
    Scratch scratch;
    const QStringList command{"compare", scratch.write("a.json", smallModel().json()),
        scratch.write("b.json", smallModel("/src/", 9, "Cijk", 140).json()), "--by"};
    QCOMPARE(cellsOf(command + QStringList{"module", "--top", "1"}, {"module", "delta_ns"}),
        "Net;Block;Block;Linear 100000");
    QCOMPARE(cellsOf(command + QStringList{"function", "--top", "1"}, {"function", "delta_ns"}),
        "net.py: forward;Net;Block;Block;Linear 100000");
    VERIFY_CONTAINS(run(command + QStringList{"module"}).out, "Most of that is in Block › Linear");
    VERIFY_CONTAINS(
        run({"compare", demoTrace("before"), demoTrace("after"), "--by", "module"}).out, "in MLP › DownProjection");
}

void CallTreeTest::childrenAndSelfAddUp()
{
    QRandomGenerator random(21);
    Scratch scratch;
    for (int trial = 0; trial < 10; ++trial) {
        // The frames lie anywhere, so they overlap too.
        KinetoTrace trace;
        for (int index = 0; index < 60; ++index) {
            const int start = random.bounded(900);
            addFrame(trace, QStringLiteral("M%1_%2").arg(random.bounded(4)).arg(index), start,
                start + random.bounded(1, 400));
            trace.launch(QStringLiteral("k%1").arg(random.bounded(3)), 15 * index + 0.25, random.bounded(1, 9));
        }
        const QString path = scratch.write("t.json", trace.json());
        const double whole = sumOf(rowsOf({"kernels", path}), "total_ns");
        for (const char* flag : {"--no-kernels", "--bottom-up", "--instances", "--depth=2"}) {
            std::map<QString, double> rest{{"", whole}};
            for (const nlohmann::json& row : rowsOf({"tree", path, flag})) {
                const QString names = ';' + QString::fromStdString(row["path"]);
                rest[names] += row["total_ns"].get<double>() - row["self_ns"].get<double>();
                rest[names.section(';', 0, -2)] -= row["total_ns"].get<double>();
            }
            QVERIFY(rest.size() > 3 && std::ranges::all_of(rest, [](const auto& each) { return each.second == 0; }));
        }
        QCOMPARE(sumOf(rowsOf({"tree", path, "--flat"}), "self_ns"), whole);
        VERIFY_CONTAINS(run({"tree", path}).err, "frames that outlast the frame in which they begin");
    }
}

void CallTreeTest::aVeryDeepStack()
{
    KinetoTrace trace;
    for (int depth = 0; depth < 10'000; ++depth) {
        addFrame(trace, "deep.py(1): down", depth, 30'000 - depth);
    }
    Scratch scratch;
    const QString path = scratch.write("t.json", trace.launch("k", 15'000, 7).json());
    QCOMPARE(cellsOf({"tree", path, "--flat"}, {"name", "launches", "total_ns"}), "deep.py: down 1 7000");
    VERIFY_CONTAINS(run({"tree", path}).err, "frames more than 200 deep");
    QCOMPARE(run({"critical-path", path}).exitCode, 0);
}

const bool hasCallTree = registerSuite<CallTreeTest>("call_tree");

} // namespace kernlane::test

#include "call_tree_test.moc"
