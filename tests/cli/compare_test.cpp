#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class CompareTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void rows_data();
    void rows();
    void otherKeys();
    void whatIsLeftOutIsTold();
    void aSideWithoutStepsOrShapes();
    void eachRankIsDividedByItsOwnSteps();
    void shapesMeetAcrossFormats();
    void aSignpostThatOneSideLacksIsAnError();
    void theDemoShowsItsRegressionFirst();

private:
    Scratch m_scratch;
    QString m_base;
    QString m_candidate;
};

void CompareTest::initTestCase()
{
    // Two steps against one, and a launch outside every step.
    m_base = m_scratch.write("base.json",
        KinetoTrace()
            .annotation("ProfilerStep#1", 0, 50)
            .launch("gemm", 1, 10, "[[4, 8]]")
            .launch("gemm", 5, 2, "[[2]]")
            .launch("old", 9, 3, "[[1]]")
            .annotation("ProfilerStep#2", 50, 50)
            .launch("gemm", 51, 20, "[[4, 8]]")
            .launch("gemm", 55, 2, "[[2]]")
            .launch("gemm", 200, 100, "[[4, 8]]")
            .json());
    m_candidate = m_scratch.write("candidate.json",
        KinetoTrace()
            .annotation("ProfilerStep#9", 0, 50)
            .launch("gemm", 1, 9, "[[4, 8]]")
            .launch("gemm", 3, 12, "[[4, 8]]")
            .launch("gemm", 5, 1, "[[2]]")
            .launch("Memcpy", 9, 4, "[[1]]")
            .json());
}

void CompareTest::rows_data()
{
    QTest::addColumn<QString>("rows");
    QTest::addColumn<QString>("basis");

    QTest::newRow("--per auto --by shape") << "gemm 4,8 1 2 15000 21000 6000 40 | Memcpy 1 - 1 - 4000 4000 - | old 1 "
                                              "0.5 - 1500 - -1500 - | "
                                              "gemm 2 1 1 2000 1000 -1000 -50"
                                           << "per step (2 → 1 steps)";
    QTest::newRow("--per total --by kernel")
        << "gemm - 5 3 134000 22000 -112000 -83.58209 | Memcpy - - 1 - 4000 4000 - | "
           "old - 1 - 3000 - -3000 -"
        << "totals";
    QTest::newRow("--per launch --filter gemm --base-steps 1..2")
        << "gemm 4,8 2 2 15000 10500 -4500 -30 | gemm 2 2 1 2000 1000 -1000 -50" << "per launch";
    QTest::newRow("--filter old") << "old 1 0.5 - 1500 - -1500 -" << "per step";
    QTest::newRow("--by kernel --filter gemm --steps 2 --cand-steps 9") << "gemm - 2 3 22000 22000 0 0" << "1 → 1";
}

void CompareTest::rows()
{
    QFETCH(const QString, basis);
    const QStringList arguments
        = QStringList{"compare", m_base, m_candidate} + QString(QTest::currentDataTag()).split(' ');
    QTEST(cellsOf(arguments,
              {"kernel", "shape", "base_launches", "cand_launches", "base_ns", "cand_ns", "delta_ns", "delta_pct"}),
        "rows");
    VERIFY_CONTAINS(run(arguments).err, basis);
}

void CompareTest::otherKeys()
{
    QCOMPARE(
        cellsOf({"compare", m_base, m_candidate, "--by", "kind"}, {"kind", "delta_ns"}), "memory 4000 | compute 3500");
    QCOMPARE(cellsOf({"compare", m_base, m_candidate, "--by", "op", "--top", "1"}, {"op", "delta_ns"}), "op_gemm 5000");
}

void CompareTest::whatIsLeftOutIsTold()
{
    const Outcome outcome = run({"compare", m_base, m_candidate});
    VERIFY_CONTAINS(outcome.err, "outside every step, left out of kernel time and the rows: 1 (100 µs)");
    VERIFY_CONTAINS(outcome.out, "18.5 µs → 26 µs (+40.5%)");
    VERIFY_CONTAINS(outcome.out, "2.5 → 4 launches a step");
}

void CompareTest::aSideWithoutStepsOrShapes()
{
    const QString bare = m_scratch.write("bare.json", KinetoTrace().launch("gemm", 1, 11).json());
    const QStringList arguments{"compare", bare, m_candidate, "--filter", "gemm"};
    QCOMPARE(cellsOf(arguments, {"kernel", "shape", "delta_pct"}), "gemm - 100");
    VERIFY_CONTAINS(run(arguments).err, "only the candidate records shapes");
    QCOMPARE(run(arguments + QStringList{"--per", "step"}).exitCode, 2);
}

void CompareTest::eachRankIsDividedByItsOwnSteps()
{
    m_scratch.write(
        "ranks/0.json", KinetoTrace().rank(0).annotation("ProfilerStep#1", 0, 9).launch("gemm", 1, 10).json());
    m_scratch.write("ranks/1.json",
        KinetoTrace()
            .rank(1)
            .annotation("ProfilerStep#5", 0, 9)
            .launch("gemm", 1, 4)
            .instant("mid", 5)
            .launch("gemm", 6, 4)
            .annotation("ProfilerStep#6", 10, 9)
            .launch("gemm", 11, 8)
            .json());
    const QString ranks = m_scratch.path("ranks");
    QCOMPARE(cellsOf({"compare", ranks, ranks}, {"base_launches", "base_ns"}), "2.5 18000");

    const QString notes = run({"compare", ranks, ranks, "--cand-rank", "1", "--cand-start", "mid"}).err;
    VERIFY_CONTAINS(notes, "numbers of ranks: 2 → 1");
    VERIFY_CONTAINS(notes, "the candidate's scope holds only part of some steps");
}

void CompareTest::shapesMeetAcrossFormats()
{
    const QString ascend
        = m_scratch.write("npu.csv", "Type,Start Time(us),Duration(us),Input Shapes\ngemm,1,7,\"\"\"4,8\"\"\"\n");
    QCOMPARE(cellsOf({"compare", ascend, m_candidate, "--by", "shape", "--top", "1"}, {"shape", "base_ns", "cand_ns"}),
        "4,8 7000 21000");
}

void CompareTest::aSignpostThatOneSideLacksIsAnError()
{
    const Outcome outcome = run({"compare", m_base, m_candidate, "--within", "ProfilerStep#1"});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, "in candidate.json");
}

void CompareTest::theDemoShowsItsRegressionFirst()
{
    QCOMPARE(cellsOf({"compare", demoTrace("before"), demoTrace("after"), "--signposts", "--top", "1"},
                 {"kernel", "shape", "base_launches"}),
        "gemm_bf16_128x128 4096,4096;4096,1024 6");
}

const bool hasCompare = registerSuite<CompareTest>("compare");

} // namespace kernlane::test

#include "compare_test.moc"
