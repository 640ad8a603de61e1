#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/synthetic_recording.h"
#include "tests/support/traces.h"

namespace kernlane::test {

/// `compare --fail-above`, from files to the exit code.
class GateTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void scenarios_data();
    void scenarios();
    void flags_data();
    void flags();
    void aRenamedKernelNeedsNoOp();
    void cutsOfEqualLengthAreJudgedByTheirLaunches();
    void aDamagedRecordingIsNotPassedOver();
    void nestedAndCapturedCallsAreNoLoss();
    void aCallBeforeASynchronisationIsNotQueued();
    void aHeavyStepIsNeitherAStubNorIgnored();
    void fewerDevicesCannotBeJudged();
    void anExportRemembersWhatWasLost();
    void aGateThatCannotFailIsAnError();
    void theSummary();
    void theSummaryReplacesNothing();
};

namespace {

constexpr int passes = 0;
constexpr int fails = 1;
constexpr int cannotJudge = 4;

/// The command that gates these two sides at 5%.
QStringList gateCommand(
    Scratch& scratch, const SyntheticSide& base, const SyntheticSide& candidate, std::uint64_t seed = 1)
{
    SeededRandom random(seed);
    for (const auto& [folder, side] : {std::pair("base", &base), {"candidate", &candidate}}) {
        for (int index = 0; const SyntheticRecording& recording : *side) {
            scratch.write(QStringLiteral("%1/host.%2.pt.trace.json").arg(folder).arg(index++), recording.json(random));
        }
    }
    return {"compare", scratch.path("base"), scratch.path("candidate"), "--fail-above", "5"};
}

void addGateColumns()
{
    QTest::addColumn<SyntheticSide>("base");
    QTest::addColumn<SyntheticSide>("candidate");
    QTest::addColumn<int>("exitCode");
    QTest::addColumn<QString>("message");
}

void addGateRow(
    const char* name, const SyntheticSide& base, const SyntheticSide& candidate, int exitCode, const char* message)
{
    QTest::newRow(name) << base << candidate << exitCode << message;
}

QString hostCall(const QString& name, double start, double duration, int correlation)
{
    return QStringLiteral(R"({"ph": "X", "cat": "cuda_runtime", "name": "%1", "pid": 50, "tid": 50, "ts": %2, )"
                          R"("dur": %3, "args": {"correlation": %4}})")
        .arg(name)
        .arg(start)
        .arg(duration)
        .arg(correlation);
}

} // namespace

void GateTest::scenarios_data()
{
    addGateColumns();
    const SyntheticSide plain(1);
    const SyntheticRecording unmarked{.hasStepMarks = false};
    const SyntheticSide twoRanks{{.worldSize = 2}, {.rank = 1, .worldSize = 2}};
    const auto add = addGateRow;

    add("nothing changed", plain, plain, passes, "judged: step time, compute time, 4 rows");
    add("all kernels a fifth faster", plain, {{.factor = 0.8}}, passes, "the gate passed");
    add("a kernel renamed and no slower", plain, {{.firstKernelName = "k0_v2"}}, passes, "matched by op-shape");
    add("a warm-up step on both sides", {{.stepFactors = {{0, 5}}}}, {{.stepFactors = {{0, 7}}}}, passes,
        "The first step of each side is left out");
    add("two recordings against one", repeatsOf({}, {1, 1}), plain, passes, "as means of 2 → 1 recordings");
    add("two recordings against three, with no steps", repeatsOf(unmarked, {1, 1}), repeatsOf(unmarked, {1, 1, 1}),
        passes, "judged: elapsed time");
    add("two cycles of one profiler", plain, {{.steps = 3}, {.steps = 3, .firstStep = 7, .startsAt = 1e6}}, passes,
        "the gate passed");
    add("calls still queued at the end", plain, {{.withoutKernels = {45, 48}}}, passes,
        "still queued when the recording stopped, left out: 3");
    add("a last step with no kernels yet", plain, {{.withoutKernels = {40, 48}}}, passes, "step 6 is cut off");
    add("a small row doubled", {{.firstKernelFactor = 0.02}}, {{.firstKernelFactor = 0.04}}, passes, "3 rows");
    add("one sample a side, within the limit", {{.steps = 1}}, {{.steps = 1, .factor = 1.01}}, passes,
        "5% alone decides");

    add("all kernels half slower", plain, {{.factor = 1.5}}, fails, "kernlane: step time is slower: 81");
    add("the same, with a slow first step", plain, {{.factor = 1.5, .stepFactors = {{0, 3}}}}, fails,
        "without each side's slowest steps");
    add("the same, with warm-up on both sides", {{.stepFactors = {{0, 5}}}},
        {{.factor = 1.5, .stepFactors = {{0, 2.5}}}}, fails, "compute time is slower");
    add("the same, with a stall in the baseline", {{.stepFactors = {{3, 20}}}}, {{.factor = 1.5}}, fails,
        "B is slower: step time 81");
    add("the same kernels with long gaps", plain, {{.gap = 102}}, fails, "B is slower, mostly from more idle time");
    add("the same, in fewer steps", plain, {{.steps = 5, .gap = 102}}, fails, "1 regression above 5%");
    add("the same, with no steps", {unmarked}, {{.hasStepMarks = false, .gap = 102}}, fails, "elapsed time is slower");
    add("work between the steps grew", {{.betweenSteps = 100}}, {{.betweenSteps = 5000}}, fails, "step time is slower");
    add("a kernel doubled and was renamed", {{.kernels = 10, .stepNoise = 0.05}},
        {{.kernels = 10, .firstKernelFactor = 2, .firstKernelName = "k0_v2", .stepNoise = 0.05}}, fails,
        "aten::op0 8×64 is slower");
    add("the same, among so many that names still match", {{.kernels = 40}},
        {{.kernels = 40, .firstKernelFactor = 2, .firstKernelName = "k0_v2"}}, fails, "k0 (now k0_v2) is slower");
    add("compute doubled beside a far longer collective", {{.collective = 90'000}},
        {{.factor = 2, .collective = 90'000}}, fails, "k3 8×64 is slower");
    add("two recordings against a slower one", repeatsOf({}, {1, 1}), {{.factor = 1.8}}, fails, "step time is slower");
    add("the slower of two ranks", twoRanks, {{.worldSize = 2}, {.gap = 102, .rank = 1, .worldSize = 2}}, fails,
        "µs → 1.62");
    add("the same work between three steps", {{.steps = 3, .betweenSteps = 100}}, {{.steps = 3, .betweenSteps = 5000}},
        fails, "without each side's first step");
    add("the only step is cut off, and slower", {{.steps = 1, .kernels = 20}},
        {{.steps = 1, .kernels = 20, .factor = 2, .withoutKernels = {38, 40}}}, fails, "for each launch, is slower");
    add("the slow rank recorded fewer steps", {{.worldSize = 2}, {.gap = 102, .rank = 1, .worldSize = 2}},
        {{.worldSize = 2}, {.steps = 2, .gap = 202, .rank = 1, .worldSize = 2}}, fails, "step time is slower");
    add("one sample a side", {{.steps = 1}}, {{.steps = 1, .factor = 1.08}}, fails, "5% alone decides");

    add("one step takes twenty times as long", plain, {{.stepFactors = {{3, 20}}}}, cannotJudge, "Record more steps");
    add("a slow first step in the candidate alone", plain, {{.stepFactors = {{0, 3}}}}, cannotJudge,
        "if it is warm-up");
    add("two slow steps in the baseline", {{.stepFactors = {{0, 8}, {1, 8}}}}, {{.factor = 1.3}}, cannotJudge,
        "in the median");
    add("a rank is missing and the other slower", twoRanks, {{.factor = 1.8, .worldSize = 2}}, cannotJudge,
        "the candidate lacks rank 1");
    add("a rank is missing", twoRanks, {{.worldSize = 2}}, cannotJudge, "Record the same ranks");
    add("a rank is missing from the baseline", {{.worldSize = 2}}, twoRanks, cannotJudge, "the baseline lacks rank 1");
    add("a rank is missing from one recording", twoRanks,
        {twoRanks[0], twoRanks[1], {.worldSize = 2, .startsAt = 600e6}}, cannotJudge,
        "a recording of the candidate lacks rank 1");
    add("cut off and slower, with no steps", {unmarked},
        {{.hasStepMarks = false, .factor = 1.5, .keptShareOfFile = 0.4}}, cannotJudge,
        "is cut short. Copy or record it again");
    add("kernels lost in the middle", plain, {{.withoutKernels = {10, 13}}}, cannotJudge,
        "lacks the kernels of 3 launch calls");
    add("the second half of the kernels lost", plain, {{.withoutKernels = {24, 48}}}, cannotJudge,
        "of 24 launch calls");
    add("all kernels lost", plain, {{.withoutKernels = {0, 48}}}, cannotJudge, "of 48 launch calls");
    add("recordings differ by more than the sides", repeatsOf({}, {0.9, 1, 1.1}), repeatsOf({}, {0.97, 1.07, 1.17}),
        cannotJudge, "3 and 3 recordings vary too much");
}

void GateTest::scenarios()
{
    QFETCH(const SyntheticSide, base);
    QFETCH(const SyntheticSide, candidate);
    QFETCH(const int, exitCode);
    QFETCH(const QString, message);
    for (const std::uint64_t seed : {1, 2, 3}) {
        Scratch scratch;
        const Outcome outcome
            = run(gateCommand(scratch, base, candidate, seed) + QStringList{"-o", scratch.path("changes.csv")});
        QVERIFY2(outcome.exitCode == exitCode, qPrintable(outcome.err));
        VERIFY_CONTAINS(outcome.err, message);
        QVERIFY(contentOf(scratch.path("changes.csv")).contains("k1"));
    }
}

void GateTest::flags_data()
{
    addGateColumns();
    const SyntheticSide plain(1);
    const SyntheticSide twoRanks{{.worldSize = 2}, {.rank = 1, .worldSize = 2}};
    const auto add = addGateRow;

    add("--gate-on compute,rows", plain, {{.gap = 102}}, passes, "(judged: compute time, 4 rows)");
    add("--gate-on step", {{.collective = 90'000}}, {{.factor = 2, .collective = 90'000}}, passes,
        "(judged: step time)");
    add("--gate-on Rows", plain, {{.factor = 1.5}}, fails, "4 regressions");
    add("--gate-on step --per total", {{.hasStepMarks = false}}, {{.steps = 5, .hasStepMarks = false}}, cannotJudge,
        "there is no step time to judge");
    add("--gate-on steps", plain, plain, 2, "a list of step, compute and rows");
    // Three steps that are half slower take less than six in total.
    add("--per total", plain, {{.steps = 3, .factor = 1.5}}, fails, "compute time is slower");
    add("--per launch", plain, {{.firstKernelFactor = 1.15}}, fails, "k0 8×64, for each launch, is slower");
    add("--steps 3..6", plain, {{.withoutKernels = {10, 13}}}, passes, "3 launch calls have no kernel");
    add("--rank 0", twoRanks, {{.worldSize = 2}}, passes, "the gate passed");
    add("--base-rank 1 --cand-rank 0", twoRanks, {{.worldSize = 2}}, passes, "the ranks differ: 1 → 0");
    // A collective that takes longer in a step that does not is no regression. With no step time, it is all there is.
    add("--by shape", {{.gap = 101, .collective = 100}}, {{.gap = 1, .collective = 1000}}, passes, "4 rows");
    add("--by kernel", {{.hasStepMarks = false, .collective = 100}},
        {{.steps = 5, .hasStepMarks = false, .collective = 200}}, fails, "ncclDevKernel_AllReduce is slower");
}

void GateTest::flags()
{
    QFETCH(const SyntheticSide, base);
    QFETCH(const SyntheticSide, candidate);
    QFETCH(const int, exitCode);
    QFETCH(const QString, message);
    Scratch scratch;
    const Outcome outcome = run(gateCommand(scratch, base, candidate) + QString(QTest::currentDataTag()).split(' '));
    QVERIFY2(outcome.exitCode == exitCode, qPrintable(outcome.err));
    VERIFY_CONTAINS(outcome.err, message);
}

void GateTest::aRenamedKernelNeedsNoOp()
{
    Scratch scratch;
    const QByteArray header = "Type,Start Time(us),Duration(us)\nMatMul,0,970\n";
    const Outcome outcome = run({"compare", scratch.write("a.csv", header + "Gelu,1000,30\n"),
        scratch.write("b.csv", header + "FastGelu,1000,59\nCast,1100,1\n"), "--fail-above", "5"});
    QCOMPARE(outcome.exitCode, fails);
    VERIFY_CONTAINS(outcome.err, "Gelu (now FastGelu and 1 more) is slower: 30 µs → 60 µs (+100.0%)");
}

void GateTest::cutsOfEqualLengthAreJudgedByTheirLaunches()
{
    Scratch scratch;
    const Outcome outcome = run(gateCommand(scratch, {{.hasStepMarks = false, .launchNoise = 0, .gap = 0}},
        {{.steps = 4, .hasStepMarks = false, .factor = 1.5, .launchNoise = 0, .gap = 0}}));
    QCOMPARE(outcome.exitCode, fails);
    VERIFY_CONTAINS(outcome.err, "k1 8×64, for each launch, is slower: 100 µs → 150 µs");
    QVERIFY(!outcome.err.contains("compute time is"));
    VERIFY_CONTAINS(outcome.out, "Elapsed time, 4.83 ms → 4.818 ms, gets no verdict");
    QVERIFY(!outcome.out.contains("Elapsed time is the same"));

    // With the same kernels, the side that gets more done in the time is not slower. The other may be.
    const SyntheticSide busy{{.hasStepMarks = false, .gap = 0}};
    const SyntheticSide idling{{.steps = 4, .hasStepMarks = false, .gap = 50}};
    QCOMPARE(run(gateCommand(scratch, idling, busy)).exitCode, passes);
    QCOMPARE(run(gateCommand(scratch, busy, idling)).exitCode, cannotJudge);
}

void GateTest::aDamagedRecordingIsNotPassedOver()
{
    Scratch scratch;
    const QStringList command = gateCommand(scratch, SyntheticSide(1), SyntheticSide(1));
    scratch.write("candidate/notes.txt", "no trace");
    QCOMPARE(run(command).exitCode, passes);
    scratch.write("candidate/second.json", contentOf(scratch.path("candidate/host.0.pt.trace.json")).left(120));
    QCOMPARE(run(command).exitCode, cannotJudge);
    VERIFY_CONTAINS(run(command).err, "second.json is too damaged to read");
}

void GateTest::nestedAndCapturedCallsAreNoLoss()
{
    Scratch scratch;
    KinetoTrace trace;
    trace.launch("gemm", 10, 5)
        .raw(hostCall("cuLaunchKernel", 10.1, 0.2, 500))
        .raw(hostCall("cudaStreamBeginCapture", 20, 1, 501))
        .raw(hostCall("cudaLaunchKernel", 22, 1, 502))
        .raw(hostCall("cudaStreamEndCapture", 24, 1, 503))
        .raw(hostCall("cudaMemsetAsync", 26, 1, 504))
        .launch("gemm", 40, 5);
    const QString whole = scratch.write("whole.json", trace.json());
    const Outcome outcome = run({"compare", whole, whole, "--fail-above", "5", "--strict"});
    QCOMPARE(outcome.exitCode, passes);
    VERIFY_CONTAINS(outcome.err, "inside a graph capture, which run no kernel and are left out: 1");

    const QString lossy = scratch.write("lossy.json", trace.raw(hostCall("cudaGraphLaunch", 30, 1, 505)).json());
    QCOMPARE(run({"compare", whole, lossy, "--fail-above", "5"}).exitCode, cannotJudge);
}

void GateTest::aCallBeforeASynchronisationIsNotQueued()
{
    Scratch scratch;
    KinetoTrace trace;
    trace.launch("gemm", 10, 5).raw(hostCall("cudaLaunchKernel", 20, 1, 500));
    VERIFY_CONTAINS(run({"info", scratch.write("a.json", trace.json())}).err, "still queued");
    trace.raw(hostCall("cudaDeviceSynchronize", 30, 2000, 501));
    VERIFY_CONTAINS(run({"info", scratch.write("a.json", trace.json())}).err, "1 launch call has no kernel");
}

void GateTest::aHeavyStepIsNeitherAStubNorIgnored()
{
    // Four steps of ten launches of 10 µs, but for one step.
    Scratch scratch;
    const auto runWith = [&](int oddStep, int launches, double duration) {
        KinetoTrace trace;
        for (int step = 0; step < 4; ++step) {
            trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 10'000, 10'000);
            for (int index = 0; index < (step == oddStep ? launches : 10); ++index) {
                trace.launch("gemm", step * 10'000 + index * 200, step == oddStep ? duration : 10);
            }
        }
        return scratch.write(QStringLiteral("%1 %2 %3.json").arg(oddStep).arg(launches).arg(duration), trace.json());
    };
    const auto exitCodeOf
        = [](const QString& a, const QString& b) { return run({"compare", a, b, "--fail-above", "5"}).exitCode; };
    QCOMPARE(exitCodeOf(runWith(3, 10, 10), runWith(3, 8, 10)), passes);
    QCOMPARE(exitCodeOf(runWith(3, 10, 10), runWith(3, 8, 100)), cannotJudge);
    QCOMPARE(exitCodeOf(runWith(0, 30, 10), runWith(0, 30, 11)), passes);
    QCOMPARE(exitCodeOf(runWith(0, 30, 10), runWith(0, 30, 30)), cannotJudge);
}

void GateTest::fewerDevicesCannotBeJudged()
{
    Scratch scratch;
    const QStringList command{"compare",
        scratch.write("a.json", KinetoTrace().launch("gemm", 0, 10).launch("gemm", 5, 10, {}, 1).json()),
        scratch.write("b.json", KinetoTrace().launch("gemm", 0, 10).json()), "--fail-above", "5"};
    QCOMPARE(run(command).exitCode, cannotJudge);
    VERIFY_CONTAINS(run(command).err, "different numbers of devices: 2 → 1");
    QCOMPARE(run(command + QStringList{"--device", "0"}).exitCode, passes);
}

void GateTest::anExportRemembersWhatWasLost()
{
    Scratch scratch;
    QStringList command = gateCommand(scratch, SyntheticSide(1), {{.withoutKernels = {10, 13}}});
    for (const auto& [steps, exitCode] : {std::pair("1..6", cannotJudge), {"3..6", passes}}) {
        command[2] = scratch.path(QString(steps) + ".sqlite");
        QCOMPARE(run({"export", scratch.path("candidate"), "--steps", steps, "-o", command[2]}).exitCode, 0);
        QCOMPARE(run(command).exitCode, exitCode);
    }
}

void GateTest::aGateThatCannotFailIsAnError()
{
    const QString log = fixture("triton-ndjson/plain.ndjson");
    const QString demo = demoTrace("after");
    QCOMPARE(run({"compare", log, log, "--fail-above", "5"}).exitCode, 2);
    QCOMPARE(run({"compare", demo, demo, "--filter", "no such kernel", "--fail-above", "5"}).exitCode, 2);
    QCOMPARE(run({"compare", demo, demo, "--gate-on", "step"}).exitCode, 2);
    for (const char* percent : {"", "nan", "inf", "-1", "5,0"}) {
        QCOMPARE(run({"compare", demo, demo, "--fail-above", percent}).exitCode, 2);
    }
}

void GateTest::theSummary()
{
    // A step is eight launches with a gap after each, and 6 µs more; the first lacks the last of those.
    Scratch scratch;
    const QStringList command = gateCommand(scratch, {{.steps = 4, .launchNoise = 0}},
                                    {{.steps = 2, .factor = 0.5, .launchNoise = 0, .gap = 101}})
        + QStringList{"--summary", scratch.path("summary.json")};
    QCOMPARE(run(command).exitCode, fails);
    nlohmann::json summary = nlohmann::json::parse(contentOf(scratch.path("summary.json")).toStdString());
    QVERIFY(summary["by"] == "shape" && summary["per"] == "step");
    QCOMPARE(summary["step"].dump().c_str(),
        R"({"base_ns":813750,"cand_ns":1213500,"delta_pct":49.124424,"verdict":"slower"})");
    QCOMPARE(
        summary["kernels"].dump().c_str(), R"({"base_ns":800000,"cand_ns":400000,"delta_pct":-50,"verdict":"faster"})");
    QVERIFY(summary["gate"]["outcome"] == "failed");
    QCOMPARE(summary["warnings"].dump().c_str(), R"(["the numbers of steps differ: 4 → 2"])");

    const QString log = fixture("triton-ndjson/plain.ndjson");
    summary = nlohmann::json::parse(
        run({"compare", log, log, "-o", scratch.path("rows.csv"), "--summary", "-"}).out.toStdString());
    QCOMPARE(summary["step"].dump().c_str(), R"({"base_ns":null,"cand_ns":null,"delta_pct":null,"verdict":null})");
    QVERIFY(summary.at("gate").is_null());
}

void GateTest::theSummaryReplacesNothing()
{
    Scratch scratch;
    const QStringList command = gateCommand(scratch, SyntheticSide(1), SyntheticSide(1));
    const QString input = scratch.path("base/host.0.pt.trace.json");
    const QByteArray content = contentOf(input);
    QCOMPARE(run(command + QStringList{"--summary", input}).exitCode, 3);
    QCOMPARE(contentOf(input), content);
    QCOMPARE(
        run(command + QStringList{"--summary", scratch.path("both.json"), "-o", scratch.path("./both.json")}).exitCode,
        2);
    QCOMPARE(run(command + QStringList{"--summary", "-"}).exitCode, 2);
}

const bool hasGate = registerSuite<GateTest>("gate");

} // namespace kernlane::test

#include "gate_test.moc"
