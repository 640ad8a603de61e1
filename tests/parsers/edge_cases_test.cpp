#include "model/scope/launch_ranges.h"
#include "parsers/formats/xspace/profile.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

#include <QFile>

namespace kernlane::test {

class EdgeCasesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aLoneTritonIndexIsNamed();
    void aPlaneThatOnlyClaimsToBeHugeIsDamage();
    void aPlaneAboveTheLimitIsSkipped();
    void deepJsonAroundTheEventsIsNamed();
    void bytesThatAreNotUtf8AreNamed();
    void theCaptureStartSurvivesAnExport();
    void anUnfinishedStepEndsAtTheNextOrWithTheFile();
};

void EdgeCasesTest::aLoneTritonIndexIsNamed()
{
    Scratch scratch;
    const QString index = scratch.write("log_file_list.json", R"({"rank_default": {"regular_files": []}})");
    for (const QString& path : {index, scratch.path()}) {
        const Outcome outcome = run({"kernels", path});
        QCOMPARE(outcome.exitCode, 3);
        VERIFY_CONTAINS(outcome.err, "tritonparse's index of its logs, and holds no launches. Open the folder");
    }
    const QString log = scratch.write("a.ndjson.gz", gzipped(contentOf(fixture("triton-ndjson/plain.ndjson"))));
    QCOMPARE(totalsOf({scratch.path(), "--strict"}), totalsOf({log}));
    QCOMPARE(totalsOf({index, log, "--strict"}), totalsOf({log}));
}

void EdgeCasesTest::aPlaneThatOnlyClaimsToBeHugeIsDamage()
{
    // Field 1 with the length 2^32 + 2, which must not be taken for 2.
    const QByteArray hugePlane = QByteArray::fromHex("0a 8280808010 0801");
    const TracePtr trace = loadBytes(xplane::plane("/device:TPU:0", {{"XLA Ops", {{"add", 0, 1000}}}}) + hugePlane);
    QCOMPARE(trace->launchCount(), 1);
    VERIFY_CONTAINS(noticesOf(*trace), "cut short or damaged; the earlier planes are shown");
}

void EdgeCasesTest::aPlaneAboveTheLimitIsSkipped()
{
    // The file is sparse and its bytes are never read, so it takes neither disk nor memory.
    constexpr qint64 length = qint64{1} << 32U;
    const Scratch scratch;
    QFile file(scratch.path("plane"));
    QVERIFY(file.open(QIODevice::ReadWrite) && file.resize(length));
    const void* bytes = file.map(0, length);
    QVERIFY(bytes != nullptr);

    xspace::Profile profile;
    QVERIFY(xspace::readPlane({static_cast<const char*>(bytes), length}, FilePosition::byte(6), profile, {}));
    QVERIFY(profile.source.isCutShort);
    const Notice& notice = profile.source.diagnostics.notices().at(0);
    QVERIFY(notice.severity == Severity::Warning);
    QCOMPARE(notice.text().c_str(), "a plane is longer than 4 GiB, which is the limit, and is skipped (at byte 6)");
}

void EdgeCasesTest::deepJsonAroundTheEventsIsNamed()
{
    const QByteArray json = KinetoTrace().launch("gemm", 0, 5).json().trimmed();
    for (const int depth : {900, 1100}) {
        const QByteArray member = "\"deep\":" + QByteArray(depth, '[') + QByteArray(depth, ']');
        for (const QByteArray& file :
            {QByteArray('{' + member + ',' + json.mid(1)), QByteArray(json.chopped(1) + ',' + member + '}')}) {
            const TracePtr trace = loadBytes(file);
            QCOMPARE(trace->launchCount(), 1);
            QCOMPARE(noticesOf(*trace).contains("around the events that are nested more than 1,000"), depth > 1000);
        }
    }
}

void EdgeCasesTest::bytesThatAreNotUtf8AreNamed()
{
    const QByteArray log = contentOf(fixture("triton-ndjson/launches-only.ndjson"));
    const TracePtr triton = loadBytes(QByteArray(log).replace("scale", "sc\xE4le"));
    VERIFY_CONTAINS(noticesOf(*triton), "lines with bytes that are not UTF-8");
    QCOMPARE(triton->launchCount(), loadBytes(log)->launchCount());

    const QByteArray report = contentOf(fixture("tt-xla-op-by-op/several-tests.json"));
    const TracePtr ttXla = loadBytes(QByteArray(report).replace("tiny model", "tiny m\xF6t"));
    VERIFY_CONTAINS(noticesOf(*ttXla), "the report has bytes that are not UTF-8");
    QCOMPARE(ttXla->launchCount(), loadBytes(report)->launchCount());
}

void EdgeCasesTest::theCaptureStartSurvivesAnExport()
{
    Scratch scratch;
    const QString path = withSql(scratch.write("run.sqlite", contentOf(fixture("nsys-sqlite/kernels-only.sqlite"))),
        "CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);"
        "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000123456789)");
    for (const char* const name : {"export.sqlite", "export.json"}) {
        QCOMPARE(run({"export", path, "-o", scratch.path(name)}).exitCode, 0);
        QCOMPARE(loadFile(scratch.path(name))->source(0).captureStart.valueOr({}).count(), 1'700'000'000'123'456'789);
    }
}

void EdgeCasesTest::anUnfinishedStepEndsAtTheNextOrWithTheFile()
{
    const TracePtr trace = loadBytes(KinetoTrace()
            .annotation("ProfilerStep#1", 1000, 50)
            .annotation("ProfilerStep#2", 1100, -1)
            .annotation("forward", 1150, 10)
            .annotation("ProfilerStep#3", 1300, -1)
            .annotation("backward", 1400, 300)
            .json());
    const Source& source = trace->source(0);
    QList<std::int64_t> endsUs;
    for (const Signpost& signpost : source.signposts) {
        if (signpost.step) {
            endsUs << assumedEnd(source, signpost) / unitUs.length;
        }
    }
    QCOMPARE(endsUs, (QList<std::int64_t>{50, 300, 700}));
}

const bool hasEdgeCases = registerSuite<EdgeCasesTest>("edge_cases");

} // namespace kernlane::test

#include "edge_cases_test.moc"
