#include "parsers/loading/loader.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QProcess>

namespace kernlane::test {

/// The real program on input past each limit of docs/limits.md, with a cap on its address space and its time.
class LimitsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachIsNamed_data();
    void eachIsNamed();
    void aLackOfMemoryIsAnErrorAndNoSignal();
    void theProgramOutlivesALoadThatTookTooMuch();
};

namespace {

constexpr const char* oneKernel = R"({"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":1,"dur":2})";

/// The address sanitizer reserves terabytes of address space, and holds on to freed memory.
#ifdef KERNLANE_SANITIZED
constexpr bool canLimitMemory = false;
#else
constexpr bool canLimitMemory = true;
#endif

Outcome runCapped(const QStringList& arguments, int mebibytes = 3000)
{
    const QString script = canLimitMemory
        ? QStringLiteral(R"(ulimit -v %1 && exec timeout 60 "$@")").arg(mebibytes * 1024)
        : QStringLiteral(R"(exec "$@")");
    QProcess program;
    program.start("bash", QStringList{"-c", script, "-", KERNLANE_PROGRAM} + arguments + QStringList{"--threads", "2"});
    program.waitForFinished(-1);
    return {program.exitStatus() == QProcess::NormalExit ? program.exitCode() : -1, program.readAllStandardOutput(),
        program.readAllStandardError()};
}

/// `start`, then `filling` until it has that many MiB, as a small file.
QByteArray swollen(const QByteArray& start, const QByteArray& filling, int mebibytes)
{
    return gzipped(start) + gzipped(filling.repeated((1 << 20) / filling.size())).repeated(mebibytes);
}

QByteArray manyKernels(int mebibytes) { return swollen("[", QByteArray(oneKernel) + ',', mebibytes); }

QByteArray manyTracks(int count)
{
    QByteArray events = "[";
    for (int track = 0; track < count; ++track) {
        events += R"({"ph":"i","ts":1,"tid":)" + QByteArray::number(track) + "},";
    }
    return events;
}

} // namespace

void LimitsTest::eachIsNamed_data()
{
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("limit");
    const QByteArray events = '[' + QByteArray(oneKernel) + ',';
    const QByteArray deep = QByteArray(100'000, '[') + QByteArray(100'000, ']');
    const QByteArray launch = R"({"event_type":"launch","name":"add")";
    const QByteArray report = R"({"exitcode":0,"environment":)";
    const QByteArray header = "Type,Start Time(us),Duration(us)\n";
    QByteArray onion = events;
    for (int layer = 0; layer < 9; ++layer) {
        onion = gzipped(tarOf({{"inner", onion}}));
    }

    QTest::newRow("nesting in an event") << events + R"({"ph":"i","ts":1,"args":{"a":)" + deep + "}}]"
                                         << "1,000 levels";
    QTest::newRow("nesting in a line") << launch + "}\n" + launch + ",\"grid\":" + deep + "}\n" << "1,000 levels";
    QTest::newRow("nesting in a report") << report + deep + '}' << "1,000 levels";
    QTest::newRow("nesting of archives") << onion << "16 layers";
    QTest::newRow("a string") << swollen(events + R"({"ph":"i","name":")", "x", 600) << "256 MiB";
    QTest::newRow("a line") << swollen(launch + R"(,"x":")", "x", 600) << "256 MiB";
    QTest::newRow("a report") << swollen(report, " ", 600) << "512 MiB";
    QTest::newRow("a row") << swollen(header, "x", 200) << "64 MiB";
    QTest::newRow("a row that ends") << swollen(header, "x", 65) + gzipped(",1,2\n") << "64 MiB";
    QTest::newRow("a quoted cell") << header + '"' + QByteArray(2'000'000, 'x') + "\",1,2\n" << "1 MiB";
    QTest::newRow("lines above a header")
        << QByteArray("title\n").repeated(50) + header << "first 50 lines and 256 KiB, which is the limit";
    QTest::newRow("JSON before the events")
        << swollen(R"({"a":")", "x", 17) + gzipped(R"(","traceEvents":[]})") << "first 16 MiB";
    QTest::newRow("members") << swollen({}, tarOf({{"empty", ""}}).left(512), 60) + gzipped(QByteArray(1024, '\0'))
                             << "100,000 files";
    QTest::newRow("tracks") << manyTracks(1'000'001) << "1,000,000 tracks";
    QTest::newRow("expansion") << zstdCompressed(events) + zstdCompressed(QByteArray(1 << 24, ' ')).repeated(10'000)
                               << "5,000 times";
}

void LimitsTest::eachIsNamed()
{
    QFETCH(const QByteArray, bytes);
    QFETCH(const QString, limit);
    Scratch scratch;
    const Outcome outcome = runCapped({"kernels", scratch.write("too much", bytes), "--strict"});
    VERIFY_CONTAINS(outcome.err, limit);
    VERIFY_CONTAINS(outcome.err, "too much");
    QCOMPARE(outcome.exitCode, 3);
}

void LimitsTest::aLackOfMemoryIsAnErrorAndNoSignal()
{
    if (!canLimitMemory) {
        QSKIP("Memory cannot be limited under a sanitizer.");
    }
    Scratch scratch;
    const QString path = scratch.write("big", manyKernels(1000));
    const Outcome bySystem = runCapped({"kernels", path}, 600);
    VERIFY_CONTAINS(bySystem.err, "big: there is not enough memory");
    QCOMPARE(bySystem.exitCode, 3);

    const Outcome byFlag = runCapped({"kernels", path, "--max-memory", "100M"});
    VERIFY_CONTAINS(byFlag.err, "big: kernlane would need more than 100 MiB of memory to load it, which is the limit");
    QCOMPARE(byFlag.exitCode, 3);
    QCOMPARE(runCapped({"kernels", scratch.write("small", manyKernels(1)), "--max-memory", "1.5GiB"}).exitCode, 0);
    QCOMPARE(runCapped({"kernels", path, "--max-memory", "lots"}).exitCode, 2);
}

void LimitsTest::theProgramOutlivesALoadThatTookTooMuch()
{
    if (!canLimitMemory) {
        QSKIP("Memory cannot be limited under a sanitizer.");
    }
    Scratch scratch;
    const Input small{scratch.write("ranks/0", manyKernels(1)).toStdString()};
    scratch.write("ranks/1", manyKernels(2000));
    constexpr std::uint64_t limit = 300U << 20U;
    const LoadResult all = load({{scratch.path("ranks").toStdString()}}, {.maxMemory = limit});
    QCOMPARE(all.errors.size(), 1U);
    QCOMPARE(all.files.size(), 0U);
    QCOMPARE(load({small}, {.maxMemory = limit}).files.size(), 1U);
}

const bool hasLimits = registerSuite<LimitsTest>("limits");

} // namespace kernlane::test

#include "limits_test.moc"
