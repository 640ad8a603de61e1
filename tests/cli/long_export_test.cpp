#include "model/export/scope_export.h"
#include "parsers/loading/loader.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QDir>

#include <zlib.h>

namespace kernlane::test {

/// Exports of more rows than one thread takes at a time.
class LongExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void anyNumberOfThreadsWritesTheSameBytes_data();
    void anyNumberOfThreadsWritesTheSameBytes();
    void progressMovesAndAStopLeavesNoFile_data() { anyNumberOfThreadsWritesTheSameBytes_data(); }
    void progressMovesAndAStopLeavesNoFile();
    void loadingADatabaseShowsProgressAndStops();
    void theGzipFileIsOneMemberThatZlibReads();

private:
    void write(const QString& path, const ExportJob& job = {}) const
    {
        (path.endsWith(".launches") ? exportLaunches : exportScope)(m_selection, path.toStdString(), {}, job);
    }

    SelectionPtr m_selection;
};

void LongExportTest::initTestCase()
{
    KinetoTrace trace;
    for (int index = 0; index < 9001; ++index) {
        trace.launch(QStringLiteral("kernel %1").arg(index % 7), 10 * index, 2, QStringLiteral("[[%1]]").arg(index));
    }
    m_selection = select(loadBytes(trace.json()), {});
}

void LongExportTest::anyNumberOfThreadsWritesTheSameBytes_data()
{
    QTest::addColumn<QString>("name");
    for (const char* name : {"t.sqlite", "t.json", "t.json.gz", "t.launches"}) {
        QTest::newRow(name) << name;
    }
}

void LongExportTest::anyNumberOfThreadsWritesTheSameBytes()
{
    QFETCH(const QString, name);
    const Scratch scratch;
    write(scratch.path("one-" + name), {{}, {}, 1});
    write(scratch.path(name), {{}, {}, 4});
    QVERIFY(contentOf(scratch.path(name)) == contentOf(scratch.path("one-" + name)));
    QCOMPARE(totalsOf({scratch.path(name)}), totalsText(9001, 18'002'000));
    const QString query = "SELECT count(*) AS n FROM launches WHERE start_ns = 1000000 + 10000 * shape";
    QCOMPARE(cellsOf({"sql", query, scratch.path(name)}, {"n"}), "9001");
}

void LongExportTest::progressMovesAndAStopLeavesNoFile()
{
    QFETCH(const QString, name);
    const Scratch scratch;
    const std::stop_source stop;
    std::vector<double> shares;
    const auto stopOnTheWay = [&](double share) {
        shares.push_back(share);
        if (share > 0.1) {
            stop.request_stop();
        }
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, write(scratch.path(name), {stop.get_token(), stopOnTheWay}));
    QVERIFY(shares.back() < 0.5);
    QVERIFY(QDir(scratch.path()).isEmpty(QDir::Files | QDir::Hidden));

    shares.clear();
    write(scratch.path(name), {{}, [&](double share) { shares.push_back(share); }});
    QVERIFY(shares.size() > 2 && std::ranges::is_sorted(shares) && shares.back() == 1);
}

void LongExportTest::loadingADatabaseShowsProgressAndStops()
{
    const Scratch scratch;
    write(scratch.path("t.sqlite"));
    // The load fails at this late table, unless progress has come, and has stopped it, while the rows are read.
    const QString path = withSql(scratch.path("t.sqlite"), "DROP TABLE flows");
    const std::stop_source stop;
    const auto stopHalfway = [&](const LoadProgress& progress) {
        if (progress.bytesRead > progress.totalBytes / 2) {
            stop.request_stop();
        }
    };
    QVERIFY_THROWS_EXCEPTION(
        Cancelled, load({{path.toStdString()}}, {.read = {.stop = stop.get_token()}, .onProgress = stopHalfway}));
}

void LongExportTest::theGzipFileIsOneMemberThatZlibReads()
{
    const Scratch scratch;
    write(scratch.path("t.json"));
    write(scratch.path("t.json.gz"));
    const QByteArray plain = contentOf(scratch.path("t.json"));
    QByteArray packed = contentOf(scratch.path("t.json.gz"));
    QByteArray unpacked(plain.size(), '\0');
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
        .avail_in = static_cast<uInt>(packed.size()),
        .next_out = reinterpret_cast<Bytef*>(unpacked.data()),
        .avail_out = static_cast<uInt>(unpacked.size())};
    QCOMPARE(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
    const int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    QVERIFY(result == Z_STREAM_END && stream.avail_in == 0 && unpacked == plain);
    QVERIFY(nlohmann::json::accept(plain.toStdString()));
}

const bool hasLongExport = registerSuite<LongExportTest>("long_export");

} // namespace kernlane::test

#include "long_export_test.moc"
