#include "model/reports/compare/output/waterfall.h"
#include "model/reports/compare/statistics/sampling.h"
#include "model/reports/kernels/kernel_list.h"
#include "tests/support/seeded_random.h"
#include "tests/support/suite.h"

#include <fmt/core.h>

#include <numbers>
#include <numeric>

namespace kernlane::test {

class VerdictTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void intervalsAreStudents();
    void errorRatesFollowBenjaminiAndHochberg();
    void noiseIsRarelyCalledAChange_data();
    void noiseIsRarelyCalledAChange();
    void aTenPercentSlowdownIsFound_data();
    void aTenPercentSlowdownIsFound();
    void whatBothRunsShareIsNoNoise();
    void aNewKernelSlowsTheTotalOfARunWithoutSteps();
    void propertiesOfRandomRuns();
};

namespace {

using Random = SeededRandom;

/// A run made straight in the model, with durations in microseconds.
class MadeRun {
public:
    /// Step 0 is none.
    void add(int kernel, int step, double duration, int variant = 0)
    {
        addEach(kernel, step, std::array{duration}, variant);
    }

    void addEach(int kernel, int step, std::span<const double> durations, int variant = 0)
    {
        const auto name = [&](std::string_view pattern, int number) {
            return m_source.strings.intern(fmt::format(fmt::runtime(pattern), number));
        };
        Launch launch{.device = variant % 2,
            .step = step > 0 ? Maybe<std::int64_t>(step) : std::nullopt,
            .kernel = name("k{0}<{0}>", kernel),
            .shape = name("{}", variant),
            .op = name("op{}", kernel / 3),
            .kind = launchKinds.at(kernel % 3)};
        for (const double duration : durations) {
            launch.duration = Picoseconds(std::llround(duration * 1e6));
            m_source.launches.add(launch);
        }
        if (step > 0 && std::ranges::count(m_source.unmarkedSteps, step) == 0) {
            m_source.unmarkedSteps.push_back(step);
        }
    }

    SelectionPtr selection()
    {
        std::vector<Source> sources;
        sources.push_back(std::move(m_source));
        return select(std::make_shared<const Trace>("made", std::move(sources)), {});
    }

private:
    Source m_source;
};

struct Timings {
    int rows = 0;
    /// Of each row.
    int launches = 0;
    int steps = 0;
    /// Of the logarithm of a launch's duration, of the share that a step has in it, and between neighbours.
    double spread = 0;
    double stepSpread = 0;
    double correlation = 0;
};

/// The logarithms of the durations follow Student's t, with heavy tails. The first `slowRows` take a tenth longer.
SelectionPtr randomRun(const Timings& timings, int slowRows, Random& random)
{
    const int parts = std::max(1, timings.steps);
    std::vector<double> durations(timings.launches / parts);
    MadeRun run;
    for (int part = 0; part < parts; ++part) {
        for (int row = 0; row < timings.rows; ++row) {
            const double level
                = (10 + row % 90) * (row < slowRows ? 1.1 : 1) * std::exp(timings.stepSpread * random.normal());
            double noise = random.normal();
            for (double& duration : durations) {
                const double shock = std::clamp(random.heavyTailed() / std::numbers::sqrt3, -10.0, 10.0);
                noise = timings.correlation * noise + std::sqrt(1 - timings.correlation * timings.correlation) * shock;
                duration = level * std::exp(timings.spread * noise);
            }
            run.addEach(row, timings.steps > 0 ? part + 1 : 0, durations);
        }
    }
    return run.selection();
}

ComparisonPtr randomComparison(const Timings& timings, int slowRows, Random& random, CompareOptions options = {})
{
    // These are many and small: starting threads would take longer than comparing.
    options.threads = 1;
    const SelectionPtr base = randomRun(timings, 0, random);
    return compare(base, randomRun(timings, slowRows, random), options);
}

Spread spreadOfSteps(const std::vector<double>& before, const std::vector<double>& after)
{
    return bestSpread(
        samplesFrom({before}, std::reduce(before.begin(), before.end()) / static_cast<double>(before.size()), {after},
            std::reduce(after.begin(), after.end()) / static_cast<double>(after.size())));
}

Random seededRandom() { return Random(2026); }

int signOf(Picoseconds time) { return static_cast<int>(time.count() > 0) - static_cast<int>(time.count() < 0); }

Verdict mirrored(Verdict verdict)
{
    static const std::map<Verdict, Verdict> opposites{{Verdict::Slower, Verdict::Faster},
        {Verdict::Faster, Verdict::Slower}, {Verdict::New, Verdict::Gone}, {Verdict::Gone, Verdict::New}};
    return opposites.contains(verdict) ? opposites.at(verdict) : verdict;
}

SelectionPtr untidyRun(Random& random)
{
    MadeRun run;
    const auto upTo = [&](int most) { return random.upTo(most); };
    const int steps = upTo(4);
    for (int launch = 0, launches = 1 + upTo(150); launch < launches; ++launch) {
        run.add(upTo(8), steps > 0 && launch % 9 != 8 ? 1 + launch * steps / launches : 0,
            std::exp(2 + random.normal()), upTo(2));
    }
    // Only the baseline's warm-up is left out, which swapping would change. Steps that are named all stay.
    const SelectionPtr all = run.selection();
    return all->steps.empty() ? all : select(all->trace, {.steps = StepRange{1, steps}});
}

void checkProperties(const SelectionPtr& a, const SelectionPtr& b, const CompareOptions& options)
{
    const ComparisonPtr forth = compare(a, b, options);
    const ComparisonPtr back = compare(b, a, options);
    QCOMPARE(back->rows.size(), forth->rows.size());
    QCOMPARE(back->kernelTime.judgement.verdict, mirrored(forth->kernelTime.judgement.verdict));
    Picoseconds sum{};
    for (const ComparisonRow& row : forth->rows) {
        const Effects effects = row.effects(forth->per).value_or(Effects());
        QCOMPARE(effects.count + effects.speed, *row.delta());
        sum += *row.delta();

        const ComparisonRow& swapped = *std::ranges::find(back->rows, row.key, &ComparisonRow::key);
        const Effects swappedEffects = swapped.effects(back->per).value_or(Effects());
        QCOMPARE(*swapped.delta(), -*row.delta());
        QCOMPARE(signOf(swappedEffects.count), -signOf(effects.count));
        QCOMPARE(signOf(swappedEffects.speed), -signOf(effects.speed));
        QCOMPARE(swapped.judgement.verdict, mirrored(row.judgement.verdict));
        QVERIFY(row.judgement.verdict != Verdict::Slower || *row.delta() > Picoseconds::zero());
    }
    const ComparisonPtr withItself = compare(a, a, options);
    for (const ComparisonRow& row : withItself->rows) {
        QCOMPARE(row.judgement.verdict, Verdict::Same);
    }
    if (forth->per == Per::Launch) {
        return;
    }
    // The total knows no grouping. Per step, each side of each row is rounded to the picosecond.
    QVERIFY(std::chrono::abs(sum - *forth->total.delta()).count()
        <= (forth->per == Per::Step ? std::ssize(forth->rows) + 1 : 0));
    const std::vector<WaterfallBar> bars = waterfallOf(*forth, 3);
    QCOMPARE(bars.front().from, Picoseconds::zero());
    for (std::size_t index = 1; index + 1 < bars.size(); ++index) {
        QCOMPARE(bars[index].from, bars[index - 1].to);
    }
    QCOMPARE(bars.back().to, *forth->total.delta());
    QCOMPARE(bars[bars.size() > 1 ? bars.size() - 2 : 0].to, bars.back().to);
}

} // namespace

void VerdictTest::intervalsAreStudents()
{
    // Both variances are 4, so the error is the root of 8/3. Tables give t = 5.598 for 99.5% at 4 degrees of freedom,
    // and 2.776 for 95%.
    const Spread spread = spreadOfSteps({10, 12, 14}, {24, 20, 22});
    QCOMPARE(spread.degreesOfFreedom, 4);
    QVERIFY(std::abs(spread.margin(0.005) - 5.598 * 1.63299) < 0.001);
    QVERIFY(std::abs(spreadOfSteps({10, 12, 14}, {18.533, 14.533, 16.533}).pValue() - 0.05) < 0.0001);
    // A lone step is taken to vary like the other side's: the root of 4/3 + 4/1.
    QVERIFY(std::abs(spreadOfSteps({10, 12, 14}, {22}).standardError - 2.3094) < 0.0001);
    // Yuen's test drops 100 and 200, and counts 16 and 26 twice: the squares add up to 27.2 on each side, and the error
    // is the root of 2 times 27.2 / (4 times 3). Tables give t = 5.959 for 99.9% at 6 degrees of freedom.
    const Spread trimmed = spreadOfSteps({10, 100, 12, 14, 16}, {20, 22, 24, 200, 26});
    QCOMPARE(trimmed.method, SpreadMethod::Trimmed);
    QCOMPARE(trimmed.difference(), 10);
    QVERIFY(std::abs(trimmed.margin(0.004) - 5.959 * 2.12916) < 0.001);
}

void VerdictTest::errorRatesFollowBenjaminiAndHochberg()
{
    // Of 100 tests, the k-th best needs k times 0.0005. The third does it, and carries the second.
    std::vector<double> pValues(100, 0.5);
    std::ranges::copy(std::array{0.0001, 0.0012, 0.0014, 0.003}, pValues.begin());
    QCOMPARE(errorRatesFor(pValues, std::vector(100, 0.01)).front(), 0.0015);
    QCOMPARE(errorRatesFor(std::array{0.5}, std::array{1.0}).front(), 0.005);
}

void VerdictTest::noiseIsRarelyCalledAChange_data()
{
    QTest::addColumn<Timings>("timings");
    QTest::addColumn<int>("rounds");

    QTest::newRow("2,000 rows") << Timings{2000, 40, 0, 1} << 1;
    QTest::newRow("one row at a time") << Timings{1, 200, 0, 1} << 1000;
    QTest::newRow("three launches") << Timings{1, 3, 0, 1} << 2000;
    QTest::newRow("neighbours alike") << Timings{20, 200, 0, 0.5, 0, 0.9} << 50;
    QTest::newRow("two steps that differ") << Timings{10, 40, 2, 0.05, 0.2} << 200;
    QTest::newRow("six steps that differ") << Timings{10, 60, 6, 0.5, 0.2} << 200;
}

void VerdictTest::noiseIsRarelyCalledAChange()
{
    QFETCH(const Timings, timings);
    QFETCH(const int, rounds);
    Random random = seededRandom();
    int alarms = 0;
    for (int round = 0; round < rounds; ++round) {
        const ComparisonPtr comparison = randomComparison(timings, 0, random, {.thresholdPercent = 0});
        for (const ComparisonRow& row : comparison->rows) {
            alarms += row.judgement.verdict == Verdict::Slower || row.judgement.verdict == Verdict::Faster ? 1 : 0;
        }
    }
    qInfo("%d of %d rows", alarms, rounds * timings.rows);
    QVERIFY(100 * alarms <= rounds * timings.rows);
}

void VerdictTest::aTenPercentSlowdownIsFound_data()
{
    QTest::addColumn<Timings>("timings");
    QTest::addColumn<int>("slowRows");
    QTest::addColumn<int>("rounds");

    QTest::newRow("alone") << Timings{1, 200, 0, 0.05} << 1 << 500;
    QTest::newRow("in five steps") << Timings{1, 200, 5, 0.05} << 1 << 500;
    QTest::newRow("in three steps") << Timings{1, 201, 3, 0.05} << 1 << 500;
    QTest::newRow("1 of 100 rows") << Timings{100, 200, 0, 0.05} << 1 << 20;
    QTest::newRow("100 of 2,000 rows, in four steps") << Timings{2000, 200, 4, 0.05} << 100 << 1;
}

void VerdictTest::aTenPercentSlowdownIsFound()
{
    QFETCH(const Timings, timings);
    QFETCH(const int, slowRows);
    QFETCH(const int, rounds);
    Random random = seededRandom();
    int found = 0;
    for (int round = 0; round < rounds; ++round) {
        const ComparisonPtr comparison = randomComparison(timings, slowRows, random);
        for (const ComparisonRow& row : comparison->rows) {
            found += row.judgement.verdict == Verdict::Slower
                    && std::stoi(std::string(row.key.kernel.substr(1))) < slowRows
                ? 1
                : 0;
        }
    }
    qInfo("%d of %d rows", found, rounds * slowRows);
    QVERIFY(100 * found >= 95 * rounds * slowRows);
}

void VerdictTest::whatBothRunsShareIsNoNoise()
{
    // Layers that double in size, each a fifth slower: far less than they differ from each other.
    MadeRun before;
    MadeRun after;
    for (int layer = 0; layer < 17; ++layer) {
        before.add(0, 0, std::pow(2, layer));
        after.add(0, 0, 1.2 * std::pow(2, layer));
        // Three times the launches, of which one in eight is long.
        before.add(1, 0, layer % 8 == 0 ? 100 : 1);
        for (const int round : {0, 17, 34}) {
            after.add(1, 0, layer * 3 + round / 17 < 9 ? 100 : 1);
        }
    }
    const ComparisonPtr comparison = compare(before.selection(), after.selection(), {});
    QCOMPARE(comparison->rows.front().judgement.verdict, Verdict::Slower);
    QCOMPARE(comparison->rows.back().judgement.verdict, Verdict::Slower);
}

void VerdictTest::aNewKernelSlowsTheTotalOfARunWithoutSteps()
{
    MadeRun before;
    MadeRun after;
    for (int launch = 0; launch < 100; ++launch) {
        before.add(0, 0, 10 + launch % 3);
        after.add(0, 0, 12 - launch % 3);
    }
    after.add(1, 0, 300);
    const ComparisonPtr comparison = compare(before.selection(), after.selection(), {.by = GroupBy::Kernel});
    QCOMPARE(comparison->kernelTime.judgement.verdict, Verdict::Slower);
}

void VerdictTest::propertiesOfRandomRuns()
{
    Random random = seededRandom();
    for (int round = 0; round < 60 && !QTest::currentTestFailed(); ++round) {
        const SelectionPtr a = untidyRun(random);
        const SelectionPtr b = untidyRun(random);
        for (const GroupBy by :
            {GroupBy::Shape, GroupBy::OpShape, GroupBy::Kernel, GroupBy::Family, GroupBy::Op, GroupBy::Kind}) {
            for (const Per per : {Per::Auto, Per::Total, Per::Launch}) {
                checkProperties(a, b, {by, per});
            }
        }
        for (auto by = GroupBy::Kernel; by <= GroupBy::Family; by = static_cast<GroupBy>(static_cast<int>(by) + 1)) {
            const KernelListPtr list = listKernels(*a, by);
            Picoseconds sum{};
            for (const KernelRow& row : list->rows) {
                sum += *row.durations.total;
            }
            QCOMPARE(sum, *totalDuration(a->launches));
        }
    }
}

const bool hasVerdict = registerSuite<VerdictTest>("verdict");

} // namespace kernlane::test

#include "verdict_test.moc"
