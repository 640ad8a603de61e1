#include "model/base/decimal.h"
#include "model/base/text.h"
#include "model/reports/kernels/statistics.h"
#include "model/trace/shape.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class NumbersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void microsecondsBecomeExactNanoseconds_data();
    void microsecondsBecomeExactNanoseconds();
    void spellingsOfAShapeShareOneKey_data();
    void spellingsOfAShapeShareOneKey();
    void timesAreWrittenExactly();
    void aSumNeverWrapsAround();
    void statisticsMatchPython();
    void aHistogramCountsEveryDurationOnce();
};

void NumbersTest::microsecondsBecomeExactNanoseconds_data()
{
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("nanoseconds");

    QTest::newRow("epoch, beyond a double") << "1712195495505582.988" << "1712195495505582988";
    QTest::newRow("whole") << "7" << "7000";
    QTest::newRow("many decimals") << "12.77012757357446" << "12770";
    QTest::newRow("above half") << "0.00050001" << "1";
    QTest::newRow("half to even, down") << "0.0025" << "2";
    QTest::newRow("half to even, up") << "0.0035" << "4";
    QTest::newRow("exponent") << "1.5e3" << "1500000";
    QTest::newRow("negative exponent") << "8E-2" << "80";
    QTest::newRow("tiny") << "9e-30" << "0";
    QTest::newRow("negative") << "-.25" << "-250";
    QTest::newRow("too large") << "1e16" << "none";
    QTest::newRow("huge exponent") << "1e99999999999" << "none";
    QTest::newRow("word") << "inf" << "none";
    QTest::newRow("comma") << "1,5" << "none";
    QTest::newRow("sign alone") << "-" << "none";
    QTest::newRow("empty") << "" << "none";
}

void NumbersTest::microsecondsBecomeExactNanoseconds()
{
    QFETCH(const QString, text);
    const std::optional<std::int64_t> value = parseScaled(text.toStdString(), 3);
    QTEST(value ? QString::number(*value) : QString("none"), "nanoseconds");
}

void NumbersTest::spellingsOfAShapeShareOneKey_data()
{
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("key");

    QTest::newRow("nested lists") << "[[4, 8], [8, 2]]" << "4,8;8,2";
    QTest::newRow("pretty-printed") << "[\n [\n  4,\n  8\n ],\n []\n]" << "4,8;";
    QTest::newRow("quoted cell") << "\"4,8;8,2\"" << "4,8;8,2";
    QTest::newRow("scalars stay") << "4,8;;8;" << "4,8;;8;";
    QTest::newRow("one scalar") << "[[]]" << "[]";
    QTest::newRow("one scalar in a cell") << "\"\"" << "[]";
    QTest::newRow("unknown") << "" << "";
    QTest::newRow("tensor list") << "[[[2, 3], [4]], [5]]" << "[[2,3],[4]];5";
    QTest::newRow("broken text is kept") << "[[4, 8]" << "[[4,8]";
}

void NumbersTest::spellingsOfAShapeShareOneKey()
{
    QFETCH(const QString, text);
    QTEST(QString::fromStdString(shapeKey(text.toStdString())), "key");
}

void NumbersTest::timesAreWrittenExactly()
{
    QCOMPARE(exactText(Picoseconds(14'200'500)), "14200.5");
    QCOMPARE(exactText(Picoseconds(-1)), "-0.001");
    QCOMPARE(exactText(Picoseconds(-3000)), "-3");
    QCOMPARE(durationText(Nanoseconds(41'179'171)), "41.18 ms");
    QCOMPARE(withThousands("-1234567.8912"), "-1,234,567.8912");
    QCOMPARE(dividedRounded(Picoseconds(-5), 3).count(), -2);
}

void NumbersTest::aSumNeverWrapsAround()
{
    QVERIFY_THROWS_EXCEPTION(std::overflow_error, checkedSum(Picoseconds::max(), Picoseconds(1)));
}

void NumbersTest::statisticsMatchPython()
{
    using namespace std::chrono_literals;
    // From Python's statistics module: mean, median, quantiles(method="inclusive") and stdev.
    const DurationStatistics four = statisticsOf({99ns, 1ns, 6ns, 4ns});
    QCOMPARE(exactText(*four.mean), "27.5");
    QCOMPARE(exactText(*four.median), "5");
    QCOMPARE(exactText(*four.p95), "85.05");
    QCOMPARE(exactText(*four.stddev), "47.711");

    const DurationStatistics one = statisticsOf({7ns});
    QCOMPARE(exactText(*one.p95), "7");
    QVERIFY(!one.stddev);
    QVERIFY(!statisticsOf({}).total);
}

void NumbersTest::aHistogramCountsEveryDurationOnce()
{
    using namespace std::chrono_literals;
    const std::vector<Picoseconds> durations{0us, 1us, 1us, 2us, 5us};
    QCOMPARE(histogramOf({{1us, 1us, 2us, 5us}}, HistogramScale::Linear).counts[0],
        (std::vector<std::size_t>{2, 1, 0, 0, 1}));
    for (const HistogramScale scale : {HistogramScale::Linear, HistogramScale::Logarithmic}) {
        const Histogram histogram = histogramOf({durations, {900us}}, scale);
        QCOMPARE(std::accumulate(histogram.counts[0].begin(), histogram.counts[0].end(), 0UL), 5UL);
        QCOMPARE(histogram.counts[1].back(), 1U);
    }
    QVERIFY(histogramOf({{}}, HistogramScale::Linear).edges.empty());
}

const bool hasNumbers = registerSuite<NumbersTest>("numbers");

} // namespace kernlane::test

#include "numbers_test.moc"
