#include "parsers/runs.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

#include <random>

namespace kernlane::test {

class DamageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noCutPassesInSilence_data();
    void noCutPassesInSilence();
    void aCutTraceShowsEveryWholeEvent();
    void flippedBytesGiveOneResultForAnyChunkSize_data();
    void flippedBytesGiveOneResultForAnyChunkSize();
};

namespace {

QByteArray soundTrace()
{
    KinetoTrace trace;
    for (int step = 0; step < 4; ++step) {
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 10, 10)
            .launch("gemm", step * 10 + 1, 2, "[[4, 8]]");
    }
    return trace.rank(1).json().trimmed();
}

/// Whether the user learns that something is wrong.
bool isRefusedOrWarnedOf(const QString& path)
{
    LoadResult loaded = load({{path.toStdString()}}, {});
    return !loaded.errors.empty() || !loaded.skipped.empty()
        || std::ranges::count(asOneRun(loaded)->notices(), Severity::Warning, &Notice::severity) > 0;
}

} // namespace

void DamageTest::noCutPassesInSilence_data()
{
    QTest::addColumn<QByteArray>("bytes");

    QTest::newRow("JSON") << soundTrace();
    QTest::newRow("gzip") << gzipped(soundTrace());
    QTest::newRow("zstd") << zstdCompressed(soundTrace());
    QTest::newRow("zip") << zipOf({{"a", soundTrace()}, {"b", soundTrace().replace("2.000", "3.000")}});
    QTest::newRow("tar.gz") << gzipped(tarOf({{"a", soundTrace()}, {"b", soundTrace().replace("2.000", "3.000")}}));
    QTest::newRow("XSpace") << xplane::plane("/device:TPU:0", {{"XLA Ops", {{"%a = f32[] add()", 0, 10}}}});
    QTest::newRow("CSV in gzip") << gzipped(contentOf(fixture("tt-ops-csv/trace-replay.csv")));
}

void DamageTest::noCutPassesInSilence()
{
    QFETCH(const QByteArray, bytes);
    Scratch scratch;
    QVERIFY(!isRefusedOrWarnedOf(scratch.write("whole", bytes)));
    for (qsizetype size = 0; size < bytes.size(); ++size) {
        QVERIFY2(isRefusedOrWarnedOf(scratch.write("cut", bytes.left(size))), qPrintable(QString::number(size)));
    }
}

void DamageTest::aCutTraceShowsEveryWholeEvent()
{
    const QByteArray json = soundTrace();
    for (qsizetype size = json.indexOf(",\n"); size < json.size() - 3; ++size) {
        const QByteArray kept = json.left(size);
        // Each event ends in the braces of its arguments and its own.
        QCOMPARE(loadBytes(kept, {.chunkBytes = 400})->source(0).eventCount, kept.count("}}"));
    }
}

void DamageTest::flippedBytesGiveOneResultForAnyChunkSize_data()
{
    QTest::addColumn<QByteArray>("bytes");

    QTest::newRow("Kineto") << soundTrace();
    QTest::newRow("Ascend JSON") << contentOf(fixture("chrome-json/ascend-string-times.json"));
    QTest::newRow("begin and end") << contentOf(fixture("chrome-json/begin-end.json"));
    QTest::newRow("XSpace of a GPU") << contentOf(fixture("xspace/wide-hlo-ids.xplane.pb"));
    QTest::newRow("XSpace of a TPU") << contentOf(fixture("xspace/loop-and-async.xplane.pb"));
    QTest::newRow("LLO") << contentOf(fixture("tpu-llo/synthetic-names.xplane.pb"));
    QTest::newRow("tt-metal") << contentOf(fixture("tt-ops-csv/two-chips-signposts.csv"));
}

void DamageTest::flippedBytesGiveOneResultForAnyChunkSize()
{
    QFETCH(const QByteArray, bytes);
    constexpr std::string_view troublemakers = "\"\\{}[],:\n 9-e\xFF";
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same damage in every run.
    for (int round = 0; round < 600; ++round) {
        QByteArray damaged = bytes;
        for (int flip = 0; flip <= round % 3; ++flip) {
            damaged[static_cast<qsizetype>(random() % damaged.size())] = troublemakers[random() % troublemakers.size()];
        }
        const QString whole = everythingIn(loadBytes(damaged));
        QVERIFY2(everythingIn(loadBytes(damaged, {.threads = 2, .chunkBytes = 1 + random() % 400})) == whole,
            damaged.constData());
    }
}

const bool hasDamage = registerSuite<DamageTest>("damage");

} // namespace kernlane::test

#include "damage_test.moc"
