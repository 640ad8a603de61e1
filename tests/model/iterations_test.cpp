#include "model/scope/iterations.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <random>

namespace kernlane::test {

/// Steps from repeating launches, and signposts that an expression names.
class IterationsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void repeatsBecomeStepsOnlyOnRequest();
    void layersAreNoIterations();
    void thePeriodIsFoundWhereverTheRecordingBegins();
    void setUpAndTearDownAreInNoStep();
    void devicesOfOneFileShareTheirSteps();
    void differentPeriodsAreNotCompared();
    void ranksMustAgreeOnThePeriod();
    void anExpressionNamesSeveralSignposts();
    void aSignpostKeepsItsOwnName();
    void aRangeHasItsKernelTime();
};

namespace {

/// One launch of 10 µs for each letter, every 100 µs.
QByteArray launchesSpelled(const QString& letters, KinetoTrace trace = {})
{
    for (int issued = 0; const QChar letter : letters) {
        trace.launch(letter, 100 * issued++, 10);
    }
    return trace.json();
}

QByteArray servedRequests()
{
    return KinetoTrace()
        .annotation("step[EXTEND bs=2]", 0, 90)
        .launch("gemm", 10, 50)
        .annotation("step[DECODE bs=2]", 100, 90)
        .launch("gemv", 110, 7)
        .launch("gemv", 120, 1)
        .annotation("step[DECODE bs=16]", 200, 90)
        .annotation("empty", 201, 2)
        .launch("gemv", 210, 9)
        .instant("done", 300)
        .launch("tidy", 310, 3)
        .json();
}

} // namespace

void IterationsTest::repeatsBecomeStepsOnlyOnRequest()
{
    Scratch scratch;
    const QString path = scratch.write("a.json", launchesSpelled("eababheababheababh"));
    QCOMPARE(cellsOf({"steps", path}, {"step"}), "");
    VERIFY_CONTAINS(run({"steps", path}).err, "the launches repeat 3 times, and --step-marks auto makes steps of them");
    // The first step lacks the 90 µs between two launches that the others begin with.
    QCOMPARE(cellsOf({"steps", path, "--step-marks", "auto"}, {"step", "launches", "elapsed_ns"}),
        "0 6 510000 | 1 6 600000 | 2 6 600000");
    QCOMPARE(totalsOf({path, "--step-marks", "auto", "--steps", "1..2"}), "12 120000");
}

void IterationsTest::layersAreNoIterations()
{
    Scratch scratch;
    const QString path = scratch.write("a.json", launchesSpelled("ep" + QString("abc").repeated(12) + "hs"));
    QVERIFY(!run({"steps", path}).err.contains("repeat"));
    const Outcome outcome = run({"steps", path, "--step-marks", "auto"});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, "do not repeat as a whole");
}

void IterationsTest::thePeriodIsFoundWhereverTheRecordingBegins()
{
    std::mt19937 random(19);
    for (int round = 0; round < 30; ++round) {
        QString layer;
        for (auto length = 3 + random() % 5; length > 0; --length) {
            layer += QChar('a' + static_cast<int>(random() % 6));
        }
        const QString iteration = "x" + layer.repeated(2 + round % 4) + "yz";
        const int iterations = 3 + round % 5;
        const auto skipped = static_cast<qsizetype>(random() % iteration.size());
        const TracePtr trace = loadBytes(
            launchesSpelled(iteration.repeated(iterations + 1).mid(skipped, iterations * iteration.size())));
        std::vector<LaunchIndex> expected(iterations + 1);
        std::ranges::generate(expected, [&, index = 0]() mutable { return index++ * iteration.size(); });
        QVERIFY2(iterationBounds(trace->source(0)) == expected, qPrintable(iteration));
    }
}

void IterationsTest::setUpAndTearDownAreInNoStep()
{
    Scratch scratch;
    const auto launchesOfSteps = [&](const QString& letters) {
        return cellsOf(
            {"steps", scratch.write("a.json", launchesSpelled(letters)), "--step-marks", "auto"}, {"launches"});
    };
    QCOMPARE(launchesOfSteps("iiiiiii" + QString("aeababch").repeated(4)), "8 | 8 | 8 | 8");
    QCOMPARE(launchesOfSteps(QString("aeababch").repeated(4) + "ttttttt"), "8 | 8 | 8 | 8");
    // No name occurs just once in an iteration.
    QCOMPARE(launchesOfSteps(QString("eeabcabcabcabcabcabchh").repeated(3)), "22 | 22 | 22");
}

void IterationsTest::devicesOfOneFileShareTheirSteps()
{
    KinetoTrace trace;
    for (int launch = 0; launch < 72; ++launch) {
        trace.launch(std::array{"embed", "gemm", "head"}.at(launch / 8 % 3), 100 * launch, 10, {}, launch % 8);
    }
    Scratch scratch;
    QCOMPARE(cellsOf({"steps", scratch.write("a.json", trace.json()), "--step-marks", "auto"}, {"launches"}),
        "24 | 24 | 24");
}

void IterationsTest::differentPeriodsAreNotCompared()
{
    Scratch scratch;
    const QString plain = scratch.write("plain.json", launchesSpelled(QString("eababh").repeated(10)));
    const QString logged
        = scratch.write("logged.json", launchesSpelled((QString("eababh").repeated(5) + 'l').repeated(2)));
    for (const auto& [a, b] : {std::pair(plain, logged), {logged, plain}}) {
        const Outcome outcome = run({"compare", a, b, "--step-marks", "auto", "--fail-above", "5"});
        QCOMPARE(outcome.exitCode, 4);
        VERIFY_CONTAINS(outcome.out + outcome.err, "may be different periods");
    }
    QCOMPARE(run({"compare", plain, plain, "--step-marks", "auto", "--fail-above", "5"}).exitCode, 0);
}

void IterationsTest::ranksMustAgreeOnThePeriod()
{
    Scratch scratch;
    const QString logging = scratch.write(
        "0.json", launchesSpelled((QString("eababh").repeated(5) + 'l').repeated(2), KinetoTrace().rank(0)));
    const QString plain
        = scratch.write("1.json", launchesSpelled(QString("eababh").repeated(10), KinetoTrace().rank(1)));
    const Outcome outcome = run({"steps", logging, plain, "--step-marks", "auto"});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, "their steps would not correspond");
    VERIFY_CONTAINS(run({"steps", logging, plain, "--rank", "1"}).err, "the launches repeat 10 times");
    QCOMPARE(totalsOf({logging, plain, "--rank", "1", "--step-marks", "auto", "--steps", "9"}), "6 60000");
}

void IterationsTest::anExpressionNamesSeveralSignposts()
{
    Scratch scratch;
    const QString path = scratch.write("a.json", servedRequests());
    QCOMPARE(totalsOf({path, "--within", "/decode/"}), "3 17000");
    QCOMPARE(totalsOf({path, "--within", "/^step/@-1"}), "1 9000");
    QCOMPARE(totalsOf({path, "--start", R"(/bs=\d\d/)", "--stop", "/^do/"}), "1 9000");
    QCOMPARE(
        cellsOf({"steps", path, "--step-marks", R"(/^step\[/)"}, {"step", "total_ns"}), "0 50000 | 1 8000 | 2 9000");
    VERIFY_CONTAINS(run({"kernels", path, "--start", "/^step/@2", "--stop", "/extend/"}).err, R"(follows "/^step/@2")");
    for (const auto& [expression, message] :
        {std::pair("/prefill/", R"(no signpost matches "/prefill/")"), {"/step[/", "regular expression"}}) {
        const Outcome outcome = run({"kernels", path, "--within", expression});
        QCOMPARE(outcome.exitCode, 2);
        VERIFY_CONTAINS(outcome.err, message);
    }
}

void IterationsTest::aSignpostKeepsItsOwnName()
{
    Scratch scratch;
    KinetoTrace trace;
    trace.annotation("/a/", 0, 50).launch("gemm", 10, 5).annotation("auto", 100, 50).launch("gemm", 110, 7);
    const QString path = scratch.write("a.json", trace.json());
    QCOMPARE(totalsOf({path, "--within", "/a/"}), "1 5000");
    QCOMPARE(cellsOf({"steps", path, "--step-marks", "auto"}, {"total_ns"}), "7000");
}

void IterationsTest::aRangeHasItsKernelTime()
{
    Scratch scratch;
    QCOMPARE(cellsOf({"signposts", scratch.write("a.json", servedRequests())}, {"launches", "total_ns"}),
        "1 50000 | 2 8000 | 1 9000 | 0 0 | - -");
}

const bool hasIterations = registerSuite<IterationsTest>("iterations");

} // namespace kernlane::test

#include "iterations_test.moc"
