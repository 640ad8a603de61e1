#include "model/base/errors.h"
#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class ContainersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void compressionIsToldByContent_data();
    void compressionIsToldByContent();
    void anArchiveIsOneTrace_data();
    void anArchiveIsOneTrace();
    void aFolderIsSearchedInDepthAndOnce();
    void aCopyThatIsLeftOutIsTold();
    void aBadMemberLosesNoOther();
    void aFailedChecksumIsTold();
    void endlessNestingIsRefused();
    void theWindowTellsRunsFromRanks();
    void aLoadReportsProgressAndCanBeStopped();
    void aFileOnDiskIsReadAlikeInAnyChunks();
    void aFileThatShrinksWhileItIsReadIsTold();
};

namespace {

QByteArray rankTrace(int rank, int worldSize = 16)
{
    return KinetoTrace().rank(rank, worldSize).launch("gemm", 1, rank + 1).json();
}

Members twoRanks()
{
    return {{"run/ранг-10.json.gz", gzipped(rankTrace(10))}, {"run/README.txt", "notes"}, {"run/rank-2", rankTrace(2)}};
}

QString runsIn(const QStringList& paths)
{
    std::vector<Input> inputs;
    for (const QString& path : paths) {
        inputs.push_back({path.toStdString()});
    }
    LoadResult loaded = load(inputs, {});
    QStringList runs;
    for (const TracePtr& run : asSeparateRuns(loaded)) {
        runs << QString::fromStdString(run->name() + ": " + numberRangesText(run->ranks()));
    }
    runs.sort();
    return runs.join(" | ");
}

} // namespace

void ContainersTest::compressionIsToldByContent_data()
{
    QTest::addColumn<QByteArray>("bytes");
    const QByteArray json = rankTrace(2);

    QTest::newRow("gzip") << gzipped(json);
    QTest::newRow("gzip members") << gzipped(json.left(90)) + gzipped({}) + gzipped(json.mid(90));
    QTest::newRow("gzip padded with zeros") << gzipped(json) + QByteArray(700, '\0');
    QTest::newRow("gzip twice") << gzipped(gzipped(json));
    QTest::newRow("zstd") << zstdCompressed(json);
    QTest::newRow("zstd frames") << zstdCompressed(json.left(90)) + zstdCompressed(json.mid(90));
}

void ContainersTest::compressionIsToldByContent()
{
    QFETCH(const QByteArray, bytes);
    Scratch scratch;
    QCOMPARE(totalsOf({scratch.write("misnamed.csv", bytes), "--strict"}), "1 3000");
}

void ContainersTest::anArchiveIsOneTrace_data()
{
    QTest::addColumn<QByteArray>("bytes");

    QTest::newRow("zip") << zipOf(twoRanks());
    QTest::newRow("tar") << tarOf(twoRanks());
    QTest::newRow("the oldest tar") << oldTarOf(twoRanks());
    QTest::newRow("tar.gz") << gzipped(tarOf(twoRanks()));
    QTest::newRow("tar.zst") << zstdCompressed(tarOf(twoRanks()));
    QTest::newRow("tar.xz") << tarXzOf(twoRanks());
    QTest::newRow("zip in a tar.gz") << gzipped(tarOf({{"inner.zip", zipOf(twoRanks())}}));
}

void ContainersTest::anArchiveIsOneTrace()
{
    QFETCH(const QByteArray, bytes);
    Scratch scratch;
    const QString path = scratch.write("my archive", bytes);

    QCOMPARE(cellsOf({"launches", path}, {"rank", "launch", "duration_ns"}), "2 0 3000 | 10 1 11000");
    VERIFY_CONTAINS(cellsOf({"info", path}, {"source"}), "/run/ранг-10.json.gz");
    const QString warnings = run({"info", path}).err;
    VERIFY_CONTAINS(warnings, "/run/README.txt: skipped: not a trace");
    QCOMPARE(warnings.count("warning:"), 1);
    QCOMPARE(QDir(scratch.path()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot),
        QStringList("my archive"));
}

void ContainersTest::aFolderIsSearchedInDepthAndOnce()
{
    Scratch scratch;
    for (const auto& [name, content] : twoRanks()) {
        scratch.write("deep/" + name, content);
    }
    QVERIFY(QFile::link(scratch.path(), scratch.path("deep/loop")));
    QVERIFY(QFile::link(scratch.path("deep/run/rank-2"), scratch.path("latest")));
    QCOMPARE(totalsOf({scratch.path()}), "2 14000");
    QCOMPARE(totalsOf({scratch.path(), scratch.path("deep/run/rank-2")}), "2 14000");
}

void ContainersTest::aCopyThatIsLeftOutIsTold()
{
    Scratch scratch;
    scratch.write("trace.json", rankTrace(1));
    scratch.write("trace.json.gz", gzipped(rankTrace(1)));
    VERIFY_CONTAINS(run({"kernels", scratch.path()}).err, "trace.json.gz: left out, as all its launches are also in");
}

void ContainersTest::aBadMemberLosesNoOther()
{
    Scratch scratch;
    const QString path = scratch.write("a.zip",
        zipOf({{"empty.json", ""}, {"bad.json.gz", gzipped(rankTrace(1)).left(30)}, {"good.json", rankTrace(2)}}));
    QCOMPARE(totalsOf({path}), "1 3000");
    const QString warnings = run({"kernels", path}).err;
    VERIFY_CONTAINS(warnings, "a.zip/empty.json: skipped: the file is empty");
    VERIFY_CONTAINS(warnings, "a.zip/bad.json.gz: skipped: the gzip data is cut short");
}

void ContainersTest::aFailedChecksumIsTold()
{
    Scratch scratch;
    for (const QByteArray& content : {rankTrace(1), tarOf({{"a", rankTrace(1)}})}) {
        QByteArray bytes = gzipped(content);
        bytes[bytes.size() - 6] = static_cast<char>(~bytes[bytes.size() - 6]);
        VERIFY_CONTAINS(run({"kernels", scratch.write("sum.gz", bytes)}).err, "fails its checksum");
    }
}

void ContainersTest::endlessNestingIsRefused()
{
    QByteArray bytes = rankTrace(0);
    for (int layer = 0; layer < 20; ++layer) {
        bytes = gzipped(bytes);
    }
    Scratch scratch;
    VERIFY_CONTAINS(run({"info", scratch.write("onion", bytes)}).err, "more than 16 layers");
}

void ContainersTest::theWindowTellsRunsFromRanks()
{
    Scratch scratch;
    const QString a0 = scratch.write("a/0.json", rankTrace(0));
    const QString a1 = scratch.write("a/1.json", rankTrace(1));
    const QString b0 = scratch.write("b/0.json", rankTrace(0));
    scratch.write("b/1.json", rankTrace(1));
    QCOMPARE(runsIn({a0, a1}), "a: 0..1");
    QCOMPARE(runsIn({a0, b0}), "a/0.json: 0 | b/0.json: 0");
    QCOMPARE(runsIn({scratch.path("a"), scratch.path("b")}), "a: 0..1 | b: 0..1");
    QCOMPARE(runsIn({a0, scratch.write("c/other.json", rankTrace(1, 2))}), "0.json: 0 | other.json: 1");
}

void ContainersTest::aLoadReportsProgressAndCanBeStopped()
{
    Scratch scratch;
    const QByteArray json = rankTrace(0) + QByteArray(3'000'000, ' ');
    const Input input{scratch.write("big.json", json).toStdString()};
    LoadProgress last;
    load({input}, {.onProgress = [&](const LoadProgress& now) { last = now; }});
    QCOMPARE(last.bytesRead, json.size());
    QCOMPARE(last.totalBytes, json.size());

    std::stop_source stop;
    const auto stopHalfway = [&](const LoadProgress& now) {
        last = now;
        if (now.bytesRead > 1'000'000) {
            stop.request_stop();
        }
    };
    QVERIFY_THROWS_EXCEPTION(
        Cancelled, load({input}, {.read = {.threads = 2, .stop = stop.get_token()}, .onProgress = stopHalfway}));
    QVERIFY(last.bytesRead < 2'000'000);
}

void ContainersTest::aFileOnDiskIsReadAlikeInAnyChunks()
{
    // Longer than the head that is peeked at, so that the threads read the rest by themselves.
    KinetoTrace trace;
    for (int launch = 0; launch < 400; ++launch) {
        trace.launch(launch % 50 == 0 ? QString(6000, 'k') : R"(gemm }, {"ph")", 10 * launch, 2, "[[4, 8]]");
    }
    Scratch scratch;
    const Input input{scratch.write("trace", trace.json()).toStdString()};
    for (const std::size_t chunkBytes : {100, 1000, 5000, 30'000}) {
        LoadResult loaded = load({input}, {.read = {.threads = 3, .chunkBytes = chunkBytes}});
        const TracePtr run = asOneRun(loaded);
        QCOMPARE(run->source(0).eventCount, 1200U);
        QCOMPARE(run->launchCount(), 400U);
        QCOMPARE(noticesOf(*run), "");
    }
}

void ContainersTest::aFileThatShrinksWhileItIsReadIsTold()
{
    Scratch scratch;
    const QByteArray rows = "Type,Start Time(us),Duration(us)\n" + QByteArray("Add,1,2\n").repeated(300'000);
    for (const QByteArray& content : {rankTrace(0) + QByteArray(2'400'000, ' '), rows}) {
        const QString path = scratch.write("shrinking", content);
        const auto shrink = [&](const LoadProgress& /*now*/) { QFile::resize(path, 1'200'001); };
        LoadResult loaded = load({{path.toStdString()}}, {.onProgress = shrink});
        const QString told = loaded.files.empty() ? loaded.errors.front().c_str() : noticesOf(*asOneRun(loaded));
        VERIFY_CONTAINS(told, "the file shrank while it was read");
    }
}

const bool hasContainers = registerSuite<ContainersTest>("containers");

} // namespace kernlane::test

#include "containers_test.moc"
