#include "model/base/errors.h"
#include "model/scope/selection.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class ScopeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void flagsKeep_data();
    void flagsKeep();
    void whatIsNotThereIsAnError_data();
    void whatIsNotThereIsAnError();
    void signpostsAreListedInOrder();
    void eachRankGoesByItsOwnSignposts();
    void aFilterCanBeCancelled();

private:
    Scratch m_scratch;
    QString m_path;
};

void ScopeTest::initTestCase()
{
    // Each kernel runs 1,000 µs after its issue, long after every signpost.
    KinetoTrace trace;
    trace
        .raw(
            R"({"ph": "X", "cat": "kernel", "name": "early", "pid": 0, "tid": 7, "ts": 12, "dur": 1, "args": {"correlation": 1}})")
        .launch("a", 0, 1)
        .annotation("ProfilerStep#7", 10, 40)
        .instant("start", 11)
        .annotation("forward", 12, 8)
        .launch("b", 12, 1)
        .launch("c", 20, 1, {}, 1)
        .instant("stop", 30)
        .launch("ncclAllReduce", 40, 1)
        .annotation("ProfilerStep#8", 50, 40)
        .instant("start", 51)
        .annotation("forward", 52, 8)
        .launch("Memcpy", 55, 1)
        .instant("stop", 70)
        .launch("f", 80, 1)
        .instant("mail@2", 90)
        .launch("g", 95, 1);
    m_path = m_scratch.write("trace.json", trace.json());
}

void ScopeTest::flagsKeep_data()
{
    QTest::addColumn<QString>("flags");
    QTest::addColumn<QString>("kernels");
    const auto row = [](const char* flags, const char* kernels) { QTest::newRow(flags) << flags << kernels; };

    row("--threads 1", "early a b c ncclAllReduce Memcpy f g");
    row("--signposts", "b c");
    row("--start start@1 --stop stop", "Memcpy");
    row("--start start --stop stop@-1", "b c ncclAllReduce Memcpy");
    row("--start start@all --stop stop", "b c Memcpy");
    row("--start start --stop stop@all", "b c Memcpy");
    row("--start start --stop start", "b c ncclAllReduce");
    row("--start stop@1", "f g");
    row("--stop start", "a");
    row("--start forward --stop forward", "b");
    row("--start forward --stop ProfilerStep#8", "b c ncclAllReduce Memcpy f");
    row("--start mail@2", "g");
    row("--within forward", "b Memcpy");
    row("--within forward@1", "Memcpy");
    row("--within forward --start stop", "Memcpy");
    row("--steps 7", "b c ncclAllReduce");
    row("--steps 7..8 --kind memory,communication", "ncclAllReduce Memcpy");
    row("--range 1.012ms..1040us", "b c");
    row("--range ..0.5ms", "early");
    row("--device 1", "c");
    row("--filter MEM", "Memcpy");
    row("--filter /^[a-c]$/", "a b c");
    row("--filter .", "");
}

void ScopeTest::flagsKeep()
{
    QFETCH(const QString, flags);
    QTEST(cellsOf(QStringList{"launches", m_path} + flags.split(' '), {"kernel"}).replace(" | ", " "), "kernels");
}

void ScopeTest::whatIsNotThereIsAnError_data()
{
    QTest::addColumn<QString>("flags");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* flags, const char* message) { QTest::newRow(flags) << flags << message; };

    row("--start froward", R"(The nearest are "forward")");
    row("--start ", "name is empty");
    row("--stop stop@2", "0..1");
    row("--stop stop@-3", "0..1");
    row("--start start@1 --stop stop@0", "follows");
    row("--within start", "is a point");
    row("--steps 9", "7..8");
    row("--steps 8..7", "102..106");
    row("--range 1..2", "units");
    row("--rank 0", "no ranks");
    row("--device 5", "0..1");
    row("--kind fast", "compute, communication and memory");
    row("--filter /(/", "regular expression");
}

void ScopeTest::whatIsNotThereIsAnError()
{
    QFETCH(const QString, flags);
    QFETCH(const QString, message);
    const Outcome outcome = run(QStringList{"kernels", m_path} + flags.split(' '));
    QCOMPARE(outcome.exitCode, 2);
    QCOMPARE(outcome.out, "");
    VERIFY_CONTAINS(outcome.err, message);
}

void ScopeTest::signpostsAreListedInOrder()
{
    QCOMPARE(cellsOf({"signposts", m_path, "--steps", "8"}, {"name", "occurrence", "start_ns", "duration_ns"}),
        "ProfilerStep#8 0 50000 40000 | start 1 51000 - | forward 1 52000 8000 | stop 1 70000 - | mail@2 0 90000 "
        "-");
}

void ScopeTest::eachRankGoesByItsOwnSignposts()
{
    const QString first = m_scratch.write(
        "ranks/0.json", KinetoTrace().rank(0).launch("in0", 10, 1).instant("stop", 20).launch("out0", 30, 1).json());
    m_scratch.write(
        "ranks/1.json", KinetoTrace().rank(1).launch("in1", 30, 1).instant("stop", 40).launch("out1", 50, 1).json());
    QCOMPARE(cellsOf({"launches", m_scratch.path("ranks"), "--stop", "stop"}, {"kernel", "rank"}), "in0 0 | in1 1");

    const QString lacking = m_scratch.write("2.json", KinetoTrace().rank(2).launch("other", 10, 1).json());
    QCOMPARE(cellsOf({"launches", first, lacking, "--stop", "stop"}, {"kernel"}), "in0");
    VERIFY_CONTAINS(run({"launches", first, lacking, "--stop", "stop"}).err, "2.json. Its launches are left out");
}

void ScopeTest::aFilterCanBeCancelled()
{
    const TracePtr trace = loadFile(m_path);
    const std::stop_source cancel;
    QCOMPARE(select(trace, {.filter = "/^[abc]$/"}, cancel.get_token())->launches.size(), 3U);
    cancel.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, select(trace, {.filter = "/^[abc]$/"}, cancel.get_token()));
}

const bool hasScope = registerSuite<ScopeTest>("scope");

} // namespace kernlane::test

#include "scope_test.moc"
