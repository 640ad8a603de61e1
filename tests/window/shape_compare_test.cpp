#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"

#include <QLabel>

namespace kernlane::test {

/// Each expected.csv is the unedited output of Ascend's own script for the pair beside it.
class ShapeCompareTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void givesTheScriptsBytes_data();
    void givesTheScriptsBytes();
    void compareGivesTheSameNumbers_data();
    void compareGivesTheSameNumbers();
    void readsFromArchives();
    void swappedInputsAreRefused();
    void aSimulationOpensAlone();
    void theWindowNamesTheSides();
};

namespace {

QString pairFile(const QString& pair, const QString& name) { return fixture("shape-comparison/" + pair + '/' + name); }

QStringList shapeCompare(const QString& simulation, const QString& profile)
{
    return {"shape-compare", "--tc-trace", simulation, "--prof-trace", profile};
}

} // namespace

void ShapeCompareTest::givesTheScriptsBytes_data()
{
    QTest::addColumn<QString>("pair");
    for (const char* pair :
        {"aicpu-wide-csv", "composites", "hcom-dedup", "odd-shapes", "rounding", "ties", "unmatched"}) {
        QTest::newRow(pair) << pair;
    }
}

void ShapeCompareTest::givesTheScriptsBytes()
{
    QFETCH(const QString, pair);
    const QByteArray expected = contentOf(pairFile(pair, "expected.csv"));
    const QStringList arguments = shapeCompare(pairFile(pair, "tc_trace.json"), pairFile(pair, "prof.csv"));
    QCOMPARE(run(arguments).out, expected);

    const Scratch scratch;
    const QString output = scratch.path("out.csv");
    QCOMPARE(run(arguments + QStringList{"--output", output}).out,
        QStringLiteral("Generated %1 per-shape comparison rows → %2\n").arg(expected.count('\n') - 1).arg(output));
    QCOMPARE(contentOf(output), expected);
}

void ShapeCompareTest::compareGivesTheSameNumbers_data() { givesTheScriptsBytes_data(); }

void ShapeCompareTest::compareGivesTheSameNumbers()
{
    QFETCH(const QString, pair);
    const nlohmann::json rows = rowsOf({"compare", pairFile(pair, "prof.csv"), pairFile(pair, "tc_trace.json")});
    const QStringList lines
        = QString(contentOf(pairFile(pair, "expected.csv"))).split("\r\n", Qt::SkipEmptyParts).mid(1);
    const auto expectedSum = [&](int fromEnd) {
        return std::accumulate(lines.begin(), lines.end(), 0.0,
            [&](double sum, const QString& line) { return sum + line.section(',', -fromEnd, -fromEnd).toDouble(); });
    };
    // The script rounds each row to 0.01 µs.
    const double slack = 0.006 * static_cast<double>(lines.size());
    QVERIFY(std::abs(sumOf(rows, "cand_ns") / 1000 - expectedSum(6)) <= slack);
    QVERIFY(std::abs(sumOf(rows, "base_ns") / 1000 - expectedSum(5)) <= slack);
    QCOMPARE(sumOf(rows, "cand_launches"), expectedSum(3));
    QCOMPARE(sumOf(rows, "base_launches"), expectedSum(2));
}

void ShapeCompareTest::readsFromArchives()
{
    Scratch scratch;
    const QString simulation = scratch.write("tc.gz", gzipped(contentOf(pairFile("composites", "tc_trace.json"))));
    const QString profile
        = scratch.write("prof.zip", zipOf({{"a/kernel_details.csv", contentOf(pairFile("composites", "prof.csv"))}}));
    QCOMPARE(run(shapeCompare(simulation, profile)).out, contentOf(pairFile("composites", "expected.csv")));
}

void ShapeCompareTest::swappedInputsAreRefused()
{
    const Outcome outcome = run(shapeCompare(pairFile("ties", "prof.csv"), pairFile("ties", "tc_trace.json")));
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, "prof.csv is not a TensorCast trace");
    QCOMPARE(run(shapeCompare(pairFile("ties", "tc_trace.json"), demoTrace("after"))).exitCode, 2);
}

void ShapeCompareTest::aSimulationOpensAlone()
{
    QCOMPARE(cellsOf({"launches", pairFile("composites", "tc_trace.json"), "--top", "3"},
                 {"kernel", "start_ns", "duration_ns", "shape"}),
        "QProj 0 11500 8,256 | Attn 11500 61000 8,256 | OProj 72500 14000 8,256");
    QCOMPARE(cellsOf({"kernels", pairFile("unmatched", "tc_trace.json"), "--top", "1"}, {"kernel", "total_ns"}),
        "op 1700000");
}

void ShapeCompareTest::theWindowNamesTheSides()
{
    WindowDriver driver;
    driver.drop({pairFile("unmatched", "tc_trace.json"), pairFile("unmatched", "prof.csv")});
    const Table& shown = driver.table("comparison").view()->shown().table;
    QCOMPARE(shown.column("base_ns").title, "Measured time");
    QCOMPARE(shown.column("cand_ns").title, "Simulated time");
    QCOMPARE(shownCells(driver.table("comparison"), {"kernel", "base_ns", "cand_ns", "delta_pct"}, 1),
        "MatMulV2 100 75.0 -25.0%");
    VERIFY_CONTAINS(driver.textOf("comparisonWarnings"), "A simulation is compared");
}

const bool hasShapeCompare = registerSuite<ShapeCompareTest>("shape_compare");

} // namespace kernlane::test

#include "shape_compare_test.moc"
