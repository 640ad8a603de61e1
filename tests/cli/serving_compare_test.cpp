#include "model/reports/compare/serving/like_steps.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/serving_engine.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QRandomGenerator>

#include <deque>
#include <set>

Q_DECLARE_METATYPE(kernlane::test::ServingRun)

namespace kernlane::test {

class ServingCompareTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void figuresAreOfLikeSteps();
    void ranksAreSummedAndRecordingsPooled();
    void tooFewPartnersCannotBeJudged();
    void aLargePhaseWithoutPartnersPreventsAPass();
    void longerContextsAreNoRegression();
    void manySmallShapesAreJudgedTogether();
    void aStallDoesNotHideASlowerPhase();
    void seededEngines_data();
    void seededEngines();
    void pairsAreAlikeAndBalanced();
};

namespace {

/// `count` steps with this mark, each of one kernel with this time in microseconds.
struct StepSeries {
    QString mark;
    int count = 1;
    double time = 0;
    QString kernel = "model";
};

/// Each step takes 1,010 µs longer than its kernel.
KinetoTrace runOfSeries(const std::vector<StepSeries>& all)
{
    KinetoTrace trace;
    double now = 0;
    for (const auto& [mark, count, time, kernel] : all) {
        for (int step = 0; step < count; ++step, now += 1010 + time) {
            trace.annotation(mark, now, 100).launch(kernel, now + 10, time);
        }
    }
    return trace;
}

QString decodeOf(int batch) { return QStringLiteral("step[DECODE bs=%1]").arg(batch); }

Outcome gateOnRuns(const QByteArray& base, const QByteArray& candidate, const QStringList& flags = {})
{
    Scratch scratch;
    return run(QStringList{"compare", scratch.write("a.json", base), scratch.write("b.json", candidate), "--fail-above",
                   "5", "--summary", "-", "-o", scratch.path("rows.csv")}
        + flags);
}

} // namespace

void ServingCompareTest::figuresAreOfLikeSteps()
{
    Scratch scratch;
    const QString prefill = "step[EXTEND bs=1 toks=500]";
    const QByteArray base = runOfSeries({{prefill, 4, 9000}, {decodeOf(1), 2, 100}, {decodeOf(8), 9, 400}}).json();
    const QByteArray candidate
        = runOfSeries({{prefill, 30, 9000}, {decodeOf(1), 20, 150}, {decodeOf(8), 3, 600}, {decodeOf(64), 5, 5000}})
              .json();
    const QStringList command{"compare", scratch.write("a.json", base), scratch.write("b.json", candidate)};
    // Two pairs have one request and three have eight: (2 × 100 + 3 × 400) / 5 = 280 µs, and 1.5 times that in B.
    QCOMPARE(cellsOf(command, {"phase", "base_launches", "cand_launches", "base_ns", "cand_ns", "verdict", "samples"}),
        "decode 1 1 280000 420000 slower 5 pairs of steps | prefill 1 1 9000000 9000000 same 4 pairs of steps");
    QCOMPARE(cellsOf(command + QStringList{"--per", "launch", "--phase", "decode"}, {"base_ns", "cand_ns"}),
        "280000 420000");
    VERIFY_CONTAINS(run(command).out, "Decode steps: 11 of A's 11 and 23 of B's 28 have a partner");
    VERIFY_CONTAINS(run(command + QStringList{"--per", "total"}).out, "gets no verdict: serving steps differ in size");

    for (const char* per : {"step", "total", "launch"}) {
        const Outcome gate = gateOnRuns(base, candidate, {"--per", per});
        QCOMPARE(gate.exitCode, 1);
        VERIFY_CONTAINS(gate.err, "in decode steps, compute time is slower: 280 µs → 420 µs");
    }
    const auto summary = nlohmann::json::parse(gateOnRuns(base, candidate).out.toStdString());
    QVERIFY(summary["phase"] == "decode");
    QVERIFY(summary["step"]["cand_ns"] == 1'430'000);
    QVERIFY(summary["phases"][0]["cand_matched"] == 23);
    QVERIFY(summary["phases"][1]["step"]["verdict"] == "same");
}

void ServingCompareTest::ranksAreSummedAndRecordingsPooled()
{
    Scratch scratch;
    for (int rank = 0; rank < 2; ++rank) {
        const auto write = [&](const QString& folder, int count, double time) {
            scratch.write(QStringLiteral("%1/rank-%2.json").arg(folder).arg(rank),
                runOfSeries({{decodeOf(4), count, time + rank}}).rank(rank).json());
        };
        write("a", 6, 100);
        write("b/first", 2, 110);
        write("b/second", 2, 130);
    }
    QCOMPARE(
        cellsOf({"compare", scratch.path("a"), scratch.path("b")}, {"base_launches", "base_ns", "cand_ns", "samples"}),
        "2 201000 241000 4 pairs of steps");
}

void ServingCompareTest::tooFewPartnersCannotBeJudged()
{
    const QByteArray base = runOfSeries({{decodeOf(1), 10, 100}}).json();
    QCOMPARE(gateOnRuns(base, runOfSeries({{decodeOf(1), 10, 100}, {decodeOf(9), 10, 900}}).json()).exitCode, 0);
    for (const double time : {100, 200}) {
        const Outcome few = gateOnRuns(base, runOfSeries({{decodeOf(1), 10, time}, {decodeOf(9), 11, 900}}).json());
        QCOMPARE(few.exitCode, 4);
        VERIFY_CONTAINS(few.err, "10 of A's 10 and 10 of B's 21 have a partner");
    }
    // Prefill steps without partners do not keep a slower decode from failing.
    const QByteArray slower = runOfSeries({{"step[EXTEND bs=1 toks=500]", 90, 9000}, {decodeOf(1), 10, 200}}).json();
    QCOMPARE(gateOnRuns(base, slower).exitCode, 1);

    // Steps of unknown size are never alike.
    for (const QString& mark : {decodeOf(2), QString("step[MIXED bs=2]"), QString("step[?]")}) {
        const QByteArray other = runOfSeries({{mark, 10, 100}}).json();
        const Outcome none = gateOnRuns(mark == decodeOf(2) ? base : other, other);
        QCOMPARE(none.exitCode, 4);
        VERIFY_CONTAINS(none.out, "so there is no verdict");
    }
}

void ServingCompareTest::aLargePhaseWithoutPartnersPreventsAPass()
{
    const StepSeries prefill{"step[EXTEND bs=1 toks=500]", 30, 9000};
    const Outcome gate = gateOnRuns(
        runOfSeries({prefill, {decodeOf(32), 20, 100}}).json(), runOfSeries({prefill, {decodeOf(31), 20, 130}}).json());
    QCOMPARE(gate.exitCode, 4);
    VERIFY_CONTAINS(gate.err, "decode steps can hardly be compared: 0 of A's 20");
}

void ServingCompareTest::longerContextsAreNoRegression()
{
    const auto runOf = [](int prompt, double attention, const QString& kernel = "paged_attention") {
        return runOfSeries({{QStringLiteral("step[EXTEND bs=1 toks=%1]").arg(prompt), prompt > 0 ? 3 : 0, 9000},
                               {decodeOf(4), 40, attention, kernel}})
            .json();
    };
    // With the 160 decoded tokens, a request has 553 tokens in A and 1,053 in B.
    const Outcome longer = gateOnRuns(runOf(500, 1000), runOf(1000, 1800));
    QCOMPARE(longer.exitCode, 0);
    VERIFY_CONTAINS(longer.err, "which longer contexts can explain");
    QCOMPARE(gateOnRuns(runOf(500, 1000), runOf(1000, 9000)).exitCode, 1);
    QCOMPARE(gateOnRuns(runOf(500, 1000), runOf(500, 1100)).exitCode, 1);
    QCOMPARE(gateOnRuns(runOf(500, 1000, "gemm"), runOf(1000, 1800, "gemm")).exitCode, 1);
    QCOMPARE(gateOnRuns(runOf(0, 1000), runOf(0, 1800)).exitCode, 4);
}

void ServingCompareTest::manySmallShapesAreJudgedTogether()
{
    const auto runOf = [](double time) {
        KinetoTrace trace;
        trace.launch("large", 0, 20'000, "[[1, 1]]");
        for (int size = 1; size <= 100; ++size) {
            trace.launch("small", 30'000.0 * size, time, QStringLiteral("[[%1]]").arg(size));
        }
        return trace.json();
    };
    const Outcome gate = gateOnRuns(runOf(10), runOf(15));
    QCOMPARE(gate.exitCode, 1);
    VERIFY_CONTAINS(gate.err, "small is slower: 1 ms → 1.5 ms");
}

void ServingCompareTest::aStallDoesNotHideASlowerPhase()
{
    const QByteArray steady = runOfSeries({{decodeOf(4), 40, 1000}}).json();
    const QByteArray stalled = runOfSeries({{decodeOf(4), 39, 1000}, {decodeOf(4), 1, 90'000}}).json();
    const QByteArray slower = runOfSeries({{decodeOf(4), 40, 1100}}).json();
    const QByteArray stalledSlower = runOfSeries({{decodeOf(4), 1, 90'000}, {decodeOf(4), 39, 1100}}).json();
    QCOMPARE(gateOnRuns(stalled, slower).exitCode, 1);
    QCOMPARE(gateOnRuns(steady, stalledSlower).exitCode, 1);
    QCOMPARE(gateOnRuns(steady, stalled).exitCode, 4);
    QCOMPARE(gateOnRuns(stalled, steady).exitCode, 0);
}

void ServingCompareTest::seededEngines_data()
{
    QTest::addColumn<ServingRun>("candidate");
    QTest::addColumn<int>("exitCode");

    QTest::newRow("twice as long") << ServingRun{.steps = 4000} << 0;
    QTest::newRow("longer prompts") << ServingRun{.steps = 3000, .prompt = 520} << 0;
    QTest::newRow("more and shorter requests") << ServingRun{.arrivalGap = 18'000, .prompt = 330, .answer = 30} << 0;
    QTest::newRow("slower decode") << ServingRun{.prompt = 520, .decodeFactor = 1.1} << 1;
    QTest::newRow("slower decode, faster prefill") << ServingRun{.decodeFactor = 1.1, .prefillFactor = 0.7} << 1;
    QTest::newRow("slower decode, mostly prefill")
        << ServingRun{.steps = 3000, .arrivalGap = 9000, .prompt = 450, .answer = 4, .decodeFactor = 1.1} << 1;
    QTest::newRow("slower prefill") << ServingRun{.arrivalGap = 30'000, .prefillFactor = 1.15} << 1;
}

void ServingCompareTest::seededEngines()
{
    QFETCH(ServingRun, candidate);
    QFETCH(const int, exitCode);
    const int seeds = std::max(1, qEnvironmentVariableIntValue("KERNLANE_SEEDS"));
    QStringList wrong;
    for (const auto marks : {ServingRun::Marks::Detailed, ServingRun::Marks::Stock, ServingRun::Marks::Sglang}) {
        for (int seed = 0; seed < seeds; ++seed) {
            candidate.marks = marks;
            candidate.seed = 2 * seed + 1;
            ServingRun base{.seed = candidate.seed + 1, .marks = marks};
            if (candidate.answer < 10) {
                base.arrivalGap = 11'000;
                base.answer = 5;
            }
            if (const Outcome gate = gateOnRuns(base.json(), candidate.json()); gate.exitCode != exitCode) {
                wrong << QStringLiteral("marks %1, seed %2, exit %3: %4")
                             .arg(static_cast<int>(marks))
                             .arg(seed)
                             .arg(gate.exitCode)
                             .arg(gate.err.section("kernlane:", 2));
            }
        }
    }
    QVERIFY2(wrong.empty(), qPrintable(QString::number(wrong.size()) + " wrong\n" + wrong.join('\n')));
}

void ServingCompareTest::pairsAreAlikeAndBalanced()
{
    QRandomGenerator random(7);
    for (int trial = 0; trial < 40; ++trial) {
        std::deque<StepLoad> loads;
        StepsOfSides steps;
        for (std::vector<StepToPair>& side : steps) {
            const int least = random.bounded(100, 400);
            for (int number = random.bounded(100, 400); number > 0; --number) {
                const StepLoad load{"prefill", random.bounded(1, 4), random.bounded(least, 5 * least)};
                side.push_back({&loads.emplace_back(load), 0, {0, number}});
            }
        }
        std::array<double, 2> tokens{};
        std::set<const StepLoad*> used;
        for (const LikeSteps& pair : pairLikeSteps(steps)) {
            std::vector<std::int64_t> sizes;
            for (std::size_t side = 0; side < 2; ++side) {
                QVERIFY(!pair.steps.at(side).empty());
                for (const StepToPair& step : pair.steps.at(side)) {
                    QVERIFY(used.insert(step.load).second);
                    tokens.at(side) += pair.weight * static_cast<double>(sizes.emplace_back(*step.load->tokens))
                        / static_cast<double>(pair.steps.at(side).size());
                }
            }
            QVERIFY(5 * std::ranges::max(sizes) <= 6 * std::ranges::min(sizes));
        }
        QVERIFY(used.size() > 20);
        QVERIFY(std::abs(tokens[1] / tokens[0] - 1) <= 0.03);
    }
}

const bool hasServingCompare = registerSuite<ServingCompareTest>("serving_compare");

} // namespace kernlane::test

#include "serving_compare_test.moc"
