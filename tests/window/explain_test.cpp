#include "model/reports/kernels/grouping.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/bar_list_view.h"
#include "views/charts/picture.h"
#include "views/table/table_model.h"

#include <QAbstractBarSeries>
#include <QBarSet>
#include <QLabel>

namespace kernlane::test {

class ExplainTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void countAndSpeed();
    void verdictsAndIntervals();
    void missingDurationsMakeNothingFaster();
    void ranksWithUnevenStepsAreNoNoise();
    void theHeadlineAndItsAccount();
    void unlikeRunsAreWarnedOf_data();
    void unlikeRunsAreWarnedOf();
    void families_data();
    void families();
    void theGate_data();
    void theGate();
    void theReportFitsAPullRequest();
    void aLargeCountIsNotHiddenByNewKernels();
    void theWindowExplains();
};

namespace {

using StepOfLaunches = std::vector<std::pair<QString, double>>;

/// Steps 1, 2 and so on of 1,000 µs each, whose launches are issued 100 µs apart.
KinetoTrace runOfSteps(const std::vector<StepOfLaunches>& steps, const QString& dims = {})
{
    KinetoTrace trace;
    for (int step = 0; step < std::ssize(steps); ++step) {
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step + 1), step * 1000, 1000);
        for (int index = 0; index < std::ssize(steps[step]); ++index) {
            trace.launch(steps[step][index].first, step * 1000 + index * 100, steps[step][index].second, dims);
        }
    }
    return trace;
}

KinetoTrace gemmSteps(const std::vector<double>& durations, const QString& dims = {})
{
    std::vector<StepOfLaunches> steps;
    steps.reserve(durations.size());
    for (const double duration : durations) {
        steps.push_back({{"gemm", duration}});
    }
    return runOfSteps(steps, dims);
}

QByteArray withKeys(const KinetoTrace& trace, const QByteArray& keys)
{
    return "{" + keys + ", " + trace.json().mid(1);
}

/// gemm doubles its launches and each takes a fifth longer; norm is noisy; relu gives way to gelu.
QStringList changedPair(Scratch& scratch)
{
    const auto before
        = [](double norm) { return StepOfLaunches{{"gemm", 10}, {"norm", norm}, {"relu", 3}, {"add", 50}}; };
    const auto after = [](double norm) {
        return StepOfLaunches{{"gemm", 12}, {"gemm", 12}, {"norm", norm}, {"<b>gelu", 5}, {"add", 50.5}};
    };
    return {scratch.write("a.json", runOfSteps({before(10), before(12), before(14)}).json()),
        scratch.write("b.json", runOfSteps({after(15), after(11), after(13)}).json())};
}

} // namespace

void ExplainTest::countAndSpeed()
{
    Scratch scratch;
    const QStringList columns{"kernel", "delta_ns", "count_effect_ns", "speed_effect_ns", "cause"};
    QCOMPARE(cellsOf(QStringList("compare") + changedPair(scratch), columns),
        "gemm 14000 10000 4000 count | <b>gelu 5000 5000 0 - | relu -3000 -3000 0 - | norm 1000 0 1000 - | add 500 0 "
        "500 -");

    // One copy of 90 µs, joined by three of 2 µs: nothing got faster.
    const QString one = scratch.write("one.json", runOfSteps({{{"Memcpy", 90}}}).json());
    const QString four = scratch.write(
        "four.json", runOfSteps({{{"Memcpy", 90}, {"Memcpy", 2}, {"Memcpy", 2}, {"Memcpy", 2}}}).json());
    QCOMPARE(cellsOf({"compare", one, four}, columns), "Memcpy 6000 270000 -264000 mix changed");
}

void ExplainTest::verdictsAndIntervals()
{
    Scratch scratch;
    const QStringList command = QStringList("compare") + changedPair(scratch);
    QCOMPARE(cellsOf(command, {"verdict", "samples"}),
        "slower 3 and 3 steps | new - | gone - | noise 3 and 3 steps | same 3 and 3 steps");
    QCOMPARE(cellsOf(command + QStringList{"--threshold", "0.5%", "--filter", "add"}, {"verdict"}), "slower");
    // 1 µs, give or take 5.598 times the root of 8/3.
    const nlohmann::json norm = rowsOf(command + QStringList{"--filter", "norm"}).front();
    QCOMPARE(qRound(norm["delta_low_ns"].get<double>() / 10), -814);
    QCOMPARE(qRound(norm["delta_high_ns"].get<double>() / 10), 1014);
    QCOMPARE(cellsOf(command + QStringList{"--filter", "norm", "--steps", "1"}, {"verdict", "samples", "delta_low_ns"}),
        "slower too few: n=1 -");

    const QString log = fixture("triton-ndjson/plain.ndjson");
    QCOMPARE(cellsOf({"compare", log, log, "--top", "1"}, {"verdict", "count_effect_ns"}), "same -");
}

void ExplainTest::missingDurationsMakeNothingFaster()
{
    Scratch scratch;
    const QByteArray whole = runOfSteps({{{"gemm", 50}, {"gemm", 50.5}}}).json();
    const QStringList command{"compare", scratch.write("a.json", whole),
        scratch.write("b.json", QByteArray(whole).replace(R"("dur": 50.500, )", ""))};
    QCOMPARE(cellsOf(command, {"verdict", "count_effect_ns"}), "- -50250");
    VERIFY_CONTAINS(run(command).err, "have no duration, so the times are too low: 0 → 1");
    QVERIFY(!run(command).out.contains("faster"));
}

void ExplainTest::ranksWithUnevenStepsAreNoNoise()
{
    Scratch scratch;
    scratch.write("a/0.json", gemmSteps({20, 20.1, 20, 20.1, 20, 20.1}).rank(0).json());
    scratch.write("a/1.json", gemmSteps({20, 20.1, 20}).rank(1).json());
    scratch.write("b/0.json", gemmSteps({24, 24.1, 24, 24.1, 24}).rank(0).json());
    scratch.write("b/1.json", gemmSteps({24, 24.1}).rank(1).json());
    const QStringList command{"compare", scratch.path("a"), scratch.path("b")};
    QCOMPARE(cellsOf(command, {"verdict"}), "slower");
    VERIFY_CONTAINS(run(command).out, "Kernel time is higher, mostly from longer launches: 40.08 µs → 48.09 µs");
}

void ExplainTest::theHeadlineAndItsAccount()
{
    Scratch scratch;
    const QString text = run(QStringList("compare") + changedPair(scratch)).out;
    // The last launch of the third step ends at 3,350 and at 3,450.5 µs.
    VERIFY_CONTAINS(text,
        "\nStep time is within noise: 1.117 ms → 1.15 ms (+3.0%). Kernel time is higher, mostly from more launches: 75 "
        "µs → 92.5 µs (+23.3%)\n");
    VERIFY_CONTAINS(text, "A device is idle for 1.042 ms → 1.058 ms of a step");
    VERIFY_CONTAINS(
        text, "Kernel time +17.5 µs: compute +17.5 µs. By cause: count +10 µs, speed +5.5 µs, new +5 µs, gone -3 µs");
    VERIFY_CONTAINS(text, "4 → 5 launches a step; 96% of A's time and 95% of B's is matched");
}

void ExplainTest::unlikeRunsAreWarnedOf_data()
{
    QTest::addColumn<QByteArray>("candidate");
    QTest::addColumn<QString>("warning");

    const QByteArray usual = R"("schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "X"}], "record_shapes": 1, )"
                             R"("cuda_runtime_version": 12000, "distributedInfo": {"rank": 0, "world_size": 2})";
    const KinetoTrace same = gemmSteps({10, 10, 10}, "[[8, 4]]");
    const auto changed
        = [&](const char* from, const char* to) { return withKeys(same, QByteArray(usual).replace(from, to)); };
    QTest::newRow("alike") << withKeys(same, usual) << "";
    QTest::newRow("device") << changed("X", "Y") << "the devices differ: X → Y";
    QTest::newRow("world") << changed("2}", "4}") << "the world sizes differ: 2 → 4";
    QTest::newRow("rank") << changed("\"rank\": 0", "\"rank\": 1") << "the ranks differ: 0 → 1";
    QTest::newRow("version") << changed("12000", "12040") << "the library versions differ: cuda_runtime 12000 → 12040";
    QTest::newRow("options")
        << withKeys(same, usual + R"(, "with_stack": 1)")
        << "the profiler options differ, and each option slows the host: record_shapes → record_shapes, with_stack";
    QTest::newRow("steps") << withKeys(gemmSteps({10, 10}, "[[8, 4]]"), usual) << "the numbers of steps differ: 3 → 2";
    QTest::newRow("warm-up") << withKeys(gemmSteps({30, 10, 10}, "[[8, 4]]"),
        usual) << "in the candidate, step 1 looks like warm-up: its launches take 3.0 times the median of the others";
    QTest::newRow("a short first step") << withKeys(gemmSteps({3, 10, 10}, "[[8, 4]]"), usual) << "";
    QTest::newRow("batch") << withKeys(gemmSteps({10, 10, 10}, "[[16, 4]]"), usual)
                           << "the shapes differ, as with another batch size: op_gemm has 8×4 → 16×4";
}

void ExplainTest::unlikeRunsAreWarnedOf()
{
    QFETCH(const QByteArray, candidate);
    static const QByteArray baseline = candidate;
    Scratch scratch;
    // A caution loses no data, so --strict lets it pass.
    const Outcome outcome
        = run({"compare", scratch.write("a.json", baseline), scratch.write("b.json", candidate), "--strict"});
    QCOMPARE(outcome.exitCode, 0);
    QTEST(outcome.err.split('\n').filter("warning: ").join(" | ").remove("warning: "), "warning");
}

void ExplainTest::families_data()
{
    QTest::addColumn<QString>("family");

    QTest::newRow("void at::native::fill<4, Op<float> >(int, Op<float>)") << "at::native::fill";
    QTest::newRow("a::(anonymous namespace)::pack(float*)") << "a::(anonymous namespace)::pack";
    QTest::newRow("Memcpy HtoD (Pinned -> Device)") << "Memcpy HtoD (Pinned -> Device)";
    QTest::newRow("std::enable_if<!(false), void>::type blas::gemv<int>(Params<int>)") << "blas::gemv";
    QTest::newRow("std::enable_if<T2>(int)0&&Is<T1>::exists, void>::type norm<half, (int)8>(T1 *)") << "norm";
    QTest::newRow("std::enable_if_t<(8>0), void> norm<half, 8>(half*)") << "norm";
    QTest::newRow("void fill<std::enable_if<true, void>::type const*>()") << "fill";
    QTest::newRow("fusion.12") << "fusion";
    QTest::newRow("gemm_128x64.kd") << "gemm_128x64";
    QTest::newRow(".5") << ".5";
}

void ExplainTest::families()
{
    QTEST(QString::fromStdString(std::string(kernelFamily(QTest::currentDataTag()))), "family");
}

void ExplainTest::theGate_data()
{
    QTest::addColumn<QByteArray>("baseline");
    QTest::addColumn<QByteArray>("candidate");
    QTest::addColumn<QString>("percent");
    QTest::addColumn<int>("exitCode");
    QTest::addColumn<QString>("message");

    const auto row
        = [](const char* name, const KinetoTrace& a, const KinetoTrace& b, const char* percent = "5") -> QTestData& {
        return QTest::newRow(name) << a.json() << b.json() << percent;
    };
    const auto beside
        = [](double small) { return runOfSteps(std::vector(3, StepOfLaunches{{"gemm", 97}, {"small", small}})); };
    row("real but allowed", gemmSteps({50, 51, 50}), gemmSteps({60, 61, 60}), "25") << 0 << "the gate passed";
    row("noise", gemmSteps({50, 70, 60}), gemmSteps({80, 55, 70}))
        << 4 << "60 µs → 68.33 µs (+13.9%). Record more steps";
    row("a row of 1%", beside(1), beside(2)) << 1 << "small is slower: 1 µs → 2 µs (+100.0%)";
    row("a smaller row", beside(0.9), beside(2)) << 0 << "the gate passed";
    row("below the threshold", gemmSteps({50, 50, 50}), gemmSteps({50.5, 50.5, 50.5}), "0.5") << 1 << "(+1.0%)";
    row("exactly the limit", gemmSteps({50, 50, 50}), gemmSteps({52.5, 52.5, 52.5})) << 0 << "the gate passed";
    row("an empty last step", runOfSteps({{{"gemm", 10}}, {}}), runOfSteps({{{"gemm", 30}}, {}}))
        << 1 << "gemm is slower: 10 µs → 30 µs";
    const auto periodic = [](double rare) {
        std::vector<StepOfLaunches> steps(10, {{"gemm", 10}});
        steps[4].emplace_back("rare", rare);
        steps[9].emplace_back("rare", rare * 1.01);
        return runOfSteps(steps);
    };
    row("every fifth step", periodic(10), periodic(50)) << 1 << "rare is slower: 2.01 µs → 10.05 µs";
    row("steps of different sizes", gemmSteps({20, 80, 40, 60, 30, 50}), gemmSteps({24, 96.1, 48, 72.1, 36, 60}))
        << 1 << "compute time is slower";
    row("from nothing", gemmSteps({0}), gemmSteps({5})) << 1 << "compute time is slower: 0 ns → 5 µs";
    row("two samples", gemmSteps({10, 12}), gemmSteps({30, 36})) << 4 << "2 and 2 steps vary too much";
}

void ExplainTest::theGate()
{
    QFETCH(const QByteArray, baseline);
    QFETCH(const QByteArray, candidate);
    QFETCH(const QString, percent);
    QFETCH(const QString, message);
    Scratch scratch;
    const Outcome outcome = run(
        {"compare", scratch.write("a.json", baseline), scratch.write("b.json", candidate), "--fail-above", percent});
    QTEST(outcome.exitCode, "exitCode");
    VERIFY_CONTAINS(outcome.err, message);
}

void ExplainTest::theReportFitsAPullRequest()
{
    Scratch scratch;
    StepOfLaunches many{{"@team|<img>", 50}};
    for (int kernel = 0; kernel < 8; ++kernel) {
        many.emplace_back(QStringLiteral("new%1").arg(kernel), 1);
    }
    StepOfLaunches before{{"@team|<img>", 10}};
    for (int kernel = 0; kernel < 8; ++kernel) {
        before.emplace_back(QStringLiteral("old%1").arg(kernel), 1);
    }
    const Outcome outcome = run({"compare", scratch.write("a_1.json", runOfSteps(std::vector(5, before)).json()),
        scratch.write("b.json", runOfSteps(std::vector(5, many)).json()), "--format", "md", "--fail-above", "5"});
    QCOMPARE(outcome.exitCode, 1);
    QVERIFY(outcome.out.startsWith("### Step time is the same: "));
    VERIFY_CONTAINS(outcome.out, "Kernel time is higher, mostly from longer launches: 18 µs → 58 µs (+222.2%)\n");
    VERIFY_CONTAINS(outcome.out, "A is a\\_1.json");
    VERIFY_CONTAINS(outcome.out, "- **Warning:** only 56% of the baseline's time");
    VERIFY_CONTAINS(outcome.out, "- **The gate failed: 2 regressions above 5%**\n");
    QCOMPARE(outcome.out.count("\\@team\\|\\<img\\>"), 2);
    QVERIFY(!outcome.out.contains("<img>"));
    VERIFY_CONTAINS(outcome.out, "2 more rows are not listed.");
}

void ExplainTest::aLargeCountIsNotHiddenByNewKernels()
{
    // The count saves 500 µs and the speed 90, while a new kernel costs 450.
    Scratch scratch;
    const QString text
        = run({"compare", scratch.write("a.json", runOfSteps({StepOfLaunches(6, {"permute", 100})}).json()),
                  scratch.write("b.json", runOfSteps({{{"permute", 10}, {"conv", 450}}}).json()), "--by", "kernel"})
              .out;
    VERIFY_CONTAINS(text, "Kernel time is lower, mostly from fewer launches");
}

void ExplainTest::theWindowExplains()
{
    WindowDriver driver;
    const QStringList pair = changedPair(driver.scratch());
    driver.drop({pair[0]});
    driver.drop({pair[1]}, nullptr, Qt::AlignRight);
    QCOMPARE(driver.verdict(), "The change in step time is within noise, but kernel time is 23.3% higher");
    clickButton(driver.window(), "Explain");
    VERIFY_CONTAINS(
        driver.find<QLabel>("comparisonHeadline").text(), "Kernel time is higher, mostly from more launches");
    VERIFY_CONTAINS(driver.find<QLabel>("comparisonExplanation").text(), "count +10 µs, speed +5.5 µs");
    driver.closePopup();
    const TablePanel& table = driver.table("comparison");
    QCOMPARE(shownCells(table, {"delta_ns"}), "+14.0 | +5.00 | -3.00 | +1.00 | +0.500");

    // From the bottom: the total, the rest, and the four largest changes. The axis, 0 to 100, spans the 19 µs that they
    // reach.
    auto& waterfall = driver.find<BarListView>();
    auto* series = qobject_cast<QAbstractBarSeries*>(waterfall.chart()->series().front());
    QStringList ends;
    for (int bar = 0; bar < series->barSets().front()->count(); ++bar) {
        double top = 0;
        for (const QBarSet* set : series->barSets()) {
            top += set->at(bar);
        }
        ends << QString::number(top * 19 / 100);
    }
    QCOMPARE(ends.join(' '), "17.5 17.5 17 19 19 14");
    VERIFY_CONTAINS(QString(pictureOf(waterfall, PictureFormat::Svg)), "&lt;b&gt;gelu");
    QTest::mouseClick(waterfall.viewport(), Qt::LeftButton, {}, waterfall.chart()->mapToPosition({92, 3}).toPoint());
    settle();
    clickButton(driver.window(), "Launches");
    QCOMPARE(shownCells(driver.table("baseline-launches"), {"kernel"}, 1), "relu");

    driver.type("threshold", "0.5");
    QCOMPARE(shownCells(table, {"verdict"}), "more | new | gone | noise | slower");
    driver.type("filter", "relu");
    QCOMPARE(driver.exportCurrentTable(),
        run(QStringList{"compare", "--filter", "relu", "--format", "csv"} + pair).out.toUtf8());
}

const bool hasExplain = registerSuite<ExplainTest>("explain");

} // namespace kernlane::test

#include "explain_test.moc"
