#include "model/reports/sweep/sweep.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class SweepTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theFirstLastingChangeIsMarked();
    void eachCellIsThatOfAComparison();
    void aBadRunLeavesItsColumnEmpty();
    void twoRunsAreInMemoryAtATime();
    void aServingRunEqualsItself();
    void runsWithoutTimesShowTheirLaunches();
};

namespace {

QStringList sweepOfNights(Scratch& scratch, const std::vector<double>& gemmTimes)
{
    QStringList arguments{"sweep"};
    for (int night = 1; const double time : gemmTimes) {
        arguments << scratch.write(QStringLiteral("n%1.json").arg(night), nightlyTrace(night, time));
        ++night;
    }
    return arguments;
}

} // namespace

void SweepTest::theFirstLastingChangeIsMarked()
{
    Scratch scratch;
    const QStringList sweep = sweepOfNights(scratch, {500, 800, 500, 700, 700, 900});
    const QStringList cells = cellsOf(sweep, {"kernel", "run", "verdict", "changed_at"}).split(" | ");
    QCOMPARE(cells.size(), 3 * 6);
    QCOMPARE(cells.front().section(' ', 0, 3), "(step time) n1.json baseline");
    QCOMPARE(cells.filter("gemm").join(", "),
        "gemm n1.json baseline n4.json, gemm n2.json slower n4.json, gemm n3.json same n4.json, "
        "gemm n4.json slower n4.json, gemm n5.json slower n4.json, gemm n6.json slower n4.json");
    QCOMPARE(rowsOf(sweep + QStringList{"--top", "2"}).size(), 2U * 6);
    QCOMPARE(cells.back(), "norm n6.json same -");
    VERIFY_CONTAINS(run(sweep).out, "gemm is slower from n4 on (+");
    QVERIFY(run(sweep + QStringList{"--format", "csv", "--by", "shape"})
            .out.startsWith("kernel,shape,run,total_ns,delta_pct,verdict,"));

    QCOMPARE(cellsOf(sweepOfNights(scratch, {500, 800, 800, 500}), {"changed_at"}).count('n'), 0);
}

void SweepTest::eachCellIsThatOfAComparison()
{
    Scratch scratch;
    const std::vector<double> times{500, 250, 1000};
    const nlohmann::json rows = rowsOf(sweepOfNights(scratch, times));
    for (std::size_t night = 0; night < times.size(); ++night) {
        const nlohmann::json& row = rows[times.size() + night];
        QCOMPARE(row["kernel"].get<std::string>(), "gemm");
        QVERIFY(std::abs(row["total_ns"].get<double>() / 1000 / times[night] - 1) <= 0.01);
        QVERIFY(night == 0 ? row["delta_pct"].is_null()
                           : std::abs((100 + row["delta_pct"].get<double>()) * 5 / times[night] - 1) <= 0.02);
    }
}

void SweepTest::aBadRunLeavesItsColumnEmpty()
{
    Scratch scratch;
    const QStringList sweep = sweepOfNights(scratch, {500, 700, 700, 700});
    scratch.write("n3.json", "no trace");
    VERIFY_CONTAINS(cellsOf(sweep, {"kernel", "run", "delta_pct", "changed_at"}), "gemm n3.json - n2.json");
    VERIFY_CONTAINS(run(sweep).err, "warning: n3.json: left empty");
    QCOMPARE(run(sweep + QStringList{"--strict"}).exitCode, 3);

    scratch.write("n1.json", "no trace");
    QCOMPARE(run(sweep).exitCode, 3);
    const Outcome ofTwo = run({"sweep", sweep[2], sweep[4]});
    QCOMPARE(ofTwo.exitCode, 2);
    VERIFY_CONTAINS(ofTwo.err, "use compare");
}

void SweepTest::twoRunsAreInMemoryAtATime()
{
    std::vector<std::weak_ptr<const Trace>> loaded;
    std::ptrdiff_t mostAlive = 0;
    ReportInput input;
    for (int night = 0; night < 100; ++night) {
        const auto load = [&, night](const Needs&, const Selection*, const std::stop_token&) {
            const TracePtr trace = loadBytes(nightlyTrace(night, night < 60 ? 500 : 600));
            loaded.emplace_back(trace);
            mostAlive = std::max(mostAlive, std::ranges::count(loaded, false, &std::weak_ptr<const Trace>::expired));
            return select(trace, {});
        };
        input.series.push_back({std::to_string(night), load});
    }
    const SweepPtr sweep = sweepOf(input, GroupBy::Kernel, {});
    QCOMPARE(mostAlive, 2);
    QVERIFY(std::ranges::all_of(loaded, &std::weak_ptr<const Trace>::expired));
    QVERIFY(std::ranges::find(sweep->rows, "gemm", &SweepRow::name)->onset == 60U);
}

void SweepTest::aServingRunEqualsItself()
{
    const QString before = KERNLANE_SOURCE_DIR "/resources/demo/serving-before.tar.gz";
    const QString after = KERNLANE_SOURCE_DIR "/resources/demo/serving-after.tar.gz";
    const nlohmann::json rows = rowsOf({"sweep", after, before, after});
    QCOMPARE(rows[0]["phase"].get<std::string>(), "decode");
    QCOMPARE(rows[1]["verdict"].get<std::string>(), "faster");
    QCOMPARE(rows[2]["total_ns"].get<double>(), rows[0]["total_ns"].get<double>());
}

void SweepTest::runsWithoutTimesShowTheirLaunches()
{
    const QString log = fixture("triton-ndjson/two-variants.ndjson");
    VERIFY_CONTAINS(run({"sweep", log, log, log}).out.simplified(), "(all launches) 3 3 3 scale_kernel 3 3 3");
}

const bool hasSweep = registerSuite<SweepTest>("sweep");

} // namespace kernlane::test

#include "sweep_test.moc"
