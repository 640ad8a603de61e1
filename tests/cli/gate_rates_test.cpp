#include "model/reports/compare/gate/gate.h"
#include "tests/support/suite.h"
#include "tests/support/synthetic_recording.h"

namespace kernlane::test {

/// How often the gate is right at a limit of 5%, in seeded runs.
class GateRatesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void outcomes_data();
    void outcomes();
    void aSlowerCandidateNeverStartsToPass();
};

namespace {

GateOutcome gateOutcomeOf(const SelectionPtr& base, const SelectionPtr& candidate)
{
    // These are many and small: starting threads would take longer than comparing.
    return applyGate(*compare(base, candidate, {.threads = 1}), {.percent = 5}).outcome;
}

/// Bounds on the share of runs with each outcome, in percent.
struct RateBounds {
    double leastPassed = 0;
    double mostPassed = 100;
    double leastFailed = 0;
    double mostFailed = 100;
};

} // namespace

void GateRatesTest::outcomes_data()
{
    QTest::addColumn<SyntheticSide>("base");
    QTest::addColumn<SyntheticSide>("candidate");
    QTest::addColumn<RateBounds>("bounds");
    const auto addPair = [](const QString& name, const SyntheticRecording& base, const SyntheticRecording& candidate,
                             RateBounds bounds) {
        QTest::newRow(qPrintable(name)) << SyntheticSide{base} << SyntheticSide{candidate} << bounds;
    };

    const auto addUnchanged = [&](const QString& name, const SyntheticRecording& made, RateBounds bounds) {
        addPair("unchanged, " + name, made, made, bounds);
    };
    addUnchanged("5 steps that vary by 2%", {.steps = 5, .stepNoise = 0.02}, {.leastPassed = 99});
    addUnchanged("5 steps, each of 30 kernels varies by 2%", {.steps = 5, .kernels = 30, .kernelNoise = 0.02},
        {.leastPassed = 99});
    addUnchanged("5 steps that vary by 2%, with warm-up", {.steps = 5, .stepFactors = {{0, 5}}, .stepNoise = 0.02},
        {.leastPassed = 99});
    for (const int steps : {3, 4, 10}) {
        for (const double noise : {0.05, 0.2, 1.0}) {
            addUnchanged(QStringLiteral("%1 steps that vary by %2%").arg(steps).arg(100 * noise),
                {.steps = steps, .stepNoise = noise}, {.mostFailed = 2});
            addUnchanged(QStringLiteral("%1 steps, each of 20 kernels varies by %2%").arg(steps).arg(100 * noise),
                {.steps = steps, .kernels = 20, .kernelNoise = noise}, {.mostFailed = 2});
        }
    }
    addPair("unchanged, 10 against 3 steps that vary by 20%", {.steps = 10, .stepNoise = 0.2},
        {.steps = 3, .stepNoise = 0.2}, {.mostFailed = 2});

    for (const auto& [steps, leastFailed] : {std::pair(3, 0.0), {5, 55.0}, {10, 98.0}}) {
        for (const auto& [name, before, after] : {std::tuple("no warm-up", 1.0, 1.0), {"warm-up in both", 3.0, 3.0},
                 {"warm-up in A", 3.0, 1.0}, {"a little warm-up in A", 1.3, 1.0}, {"warm-up in B", 1.0, 3.0}}) {
            addPair(QStringLiteral("25% slower, %1 steps that vary by 5%, %2").arg(steps).arg(name),
                {.steps = steps, .stepFactors = {{0, before}}, .stepNoise = 0.05},
                {.steps = steps, .factor = 1.25, .stepFactors = {{0, after}}, .stepNoise = 0.05},
                {.mostPassed = 1, .leastFailed = after > before ? leastFailed / 3 : leastFailed});
        }
    }
    for (const auto& [steps, leastFailed] : {std::pair(3, 15.0), {5, 75.0}}) {
        addPair(QStringLiteral("one of 10 kernels 25% slower, %1 steps that vary by 5%").arg(steps),
            {.steps = steps, .kernels = 10, .stepNoise = 0.05},
            {.steps = steps, .kernels = 10, .firstKernelFactor = 1.25, .stepNoise = 0.05},
            {.leastFailed = leastFailed});
    }
    addPair("25% slower, 6 steps that vary by 2%, a stall in A", {.stepFactors = {{3, 20}}, .stepNoise = 0.02},
        {.factor = 1.25, .stepNoise = 0.02}, {.mostPassed = 0, .leastFailed = 98});
    addPair("one of 30 kernels 50% slower, 6 steps that vary by 2%, a stall in both",
        {.kernels = 30, .stepFactors = {{3, 20}}, .stepNoise = 0.02},
        {.kernels = 30, .firstKernelFactor = 1.5, .stepFactors = {{1, 10}}, .stepNoise = 0.02},
        {.mostPassed = 0, .leastFailed = 98});
}

void GateRatesTest::outcomes()
{
    QFETCH(const SyntheticSide, base);
    QFETCH(const SyntheticSide, candidate);
    QFETCH(const RateBounds, bounds);
    // Runs of many kernels take longer, and are made less often.
    const int rounds = base.front().kernels > 4 ? 500 : 1000;
    SeededRandom random(2026);
    std::map<GateOutcome, double> percent;
    for (int round = 0; round < rounds; ++round) {
        const SelectionPtr before = selectionOf(base, random);
        ++percent[gateOutcomeOf(before, selectionOf(candidate, random))];
    }
    const double passed = 100 * percent[GateOutcome::Passed] / rounds;
    const double failed = 100 * percent[GateOutcome::Failed] / rounds;
    qInfo("exit 0: %.1f%%, exit 1: %.1f%%, exit 4: %.1f%%", passed, failed,
        100 * percent[GateOutcome::CannotJudge] / rounds);
    QVERIFY(passed >= bounds.leastPassed && passed <= bounds.mostPassed);
    QVERIFY(failed >= bounds.leastFailed && failed <= bounds.mostFailed);
}

void GateRatesTest::aSlowerCandidateNeverStartsToPass()
{
    SeededRandom random(2026);
    int stopped = 0;
    for (int round = 0; round < 1500; ++round) {
        SyntheticRecording made{.steps = 1 + random.upTo(7),
            .hasStepMarks = round % 10 != 0,
            .kernels = 12,
            .stepNoise = 0.04 * random.uniform(),
            .kernelNoise = 0.03 * random.uniform()};
        made.stepFactors[random.upTo(made.steps - 1)] = round % 3 == 0 ? 1 + 3 * random.uniform() : 1;
        const auto sideOf = [round](const SyntheticRecording& each) {
            return round % 4 == 0 ? repeatsOf(each, {1, 1.01}) : SyntheticSide{each};
        };
        const SelectionPtr base = selectionOf(sideOf(made), random);
        made.firstKernelFactor = 1 + 0.3 * random.uniform();
        // Each try draws the same noise, and is slower than the one before in one step or one kernel.
        const SeededRandom noise(round);
        bool hasStopped = false;
        for (int attempt = 0; attempt < 6; ++attempt) {
            SeededRandom again = noise;
            const bool passes = gateOutcomeOf(base, selectionOf(sideOf(made), again)) == GateOutcome::Passed;
            QVERIFY2(
                !hasStopped || !passes, qPrintable(QStringLiteral("round %1, attempt %2").arg(round).arg(attempt)));
            hasStopped = !passes;
            double& factor = attempt % 3 == 2
                ? made.firstKernelFactor
                : made.stepFactors.try_emplace(random.upTo(made.steps - 1), 1).first->second;
            factor *= 1 + 0.3 * std::pow(random.uniform(), 3) * attempt;
            stopped += hasStopped ? 1 : 0;
        }
    }
    // Both outcomes are common, so that the property has something to hold for.
    QVERIFY(stopped > 2000 && stopped < 8500);
}

const bool hasGateRates = registerSuite<GateRatesTest>("gate_rates");

} // namespace kernlane::test

#include "gate_rates_test.moc"
