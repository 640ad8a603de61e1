#include "parsers/loading/loader.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QProcess>

namespace kernlane::test {

class RefusalsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theCauseIsNamed_data();
    void theCauseIsNamed();
    void textJustWithinTheLimitsIsRead();
    void protonsOtherOutputIsRead();
    void strictAcceptsWhatIsExpectedBesideATrace();
    void onlyDamagedTracesAreUnreadable();
    void thousandsOfSkippedMembersMakeOneWarning();
    void aDashReadsTheStandardInput();
    void namesThatAreNotUtf8StayApart_data();
    void namesThatAreNotUtf8StayApart();
    void containersOfOtherWriters_data();
    void containersOfOtherWriters();
    void aSparseMemberIsRead();
    void aPackedLogIsAppliedOrRefused();
};

namespace {

constexpr const char* ascendRows = "Type,Start Time(us),Duration(us)\nAdd,1,2\n";

QByteArray gemmTrace() { return KinetoTrace().launch("gemm", 1, 2).json(); }

QByteArray containerCase(const QString& name) { return contentOf(fixture("containers/" + name)); }

} // namespace

void RefusalsTest::theCauseIsNamed_data()
{
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("message");
    const Scratch scratch;

    QTest::newRow("Proton") << QByteArray(R"([{"children": [], "frame": {"name": "ROOT"}, "metrics": {}}, {}])")
                            << "it is a Proton profile";
    QTest::newRow("Nsight with no events") << contentOf(
        withSql(scratch.path("a"), "CREATE TABLE StringIds (id, value); CREATE TABLE ANALYSIS_DETAILS (a)"))
                                           << "Nsight Systems export with no CUDA or NVTX events";
    QTest::newRow("empty list") << QByteArray("[]") << "with no events";
    for (const int lines : {50, 89, 5000}) {
        QTest::addRow("%d lines", lines) << QByteArray("title\n").repeated(lines) + ascendRows
                                         << "not in the first 50 lines and 256 KiB, which is the limit";
    }
    QTest::newRow("a long title") << QByteArray(300'000, 'x') + '\n' + ascendRows << "256 KiB, which is the limit";
    QTest::newRow("above JSON") << QByteArray(2048, 'x') + '\n' + gemmTrace() << "more than 2 KiB of text";
    QTest::newRow("Latin-1") << QByteArray("Op\xE9ration;Dur\xE9\x65\n") << "its text is not UTF-8";
    QTest::newRow("UTF-32") << QByteArray("\xFF\xFE\0\0{\0\0\0", 8) << "its text is not UTF-8";
    QTest::newRow("Deflate64") << containerCase("zip-deflate64.zip") << "by a method that cannot be read";
}

void RefusalsTest::theCauseIsNamed()
{
    QFETCH(const QByteArray, bytes);
    QFETCH(const QString, message);
    Scratch scratch;
    const Outcome outcome = run({"kernels", scratch.write("file", bytes)});
    VERIFY_CONTAINS(outcome.err, message);
    QVERIFY2(!outcome.err.contains("damaged") && !outcome.err.contains("record it again"), qPrintable(outcome.err));
    QCOMPARE(outcome.exitCode, 3);
}

void RefusalsTest::textJustWithinTheLimitsIsRead()
{
    Scratch scratch;
    for (const QByteArray& bytes : {QByteArray(QByteArray("title\n").repeated(49) + ascendRows),
             QByteArray(QByteArray(2047, 'x') + '\n' + gemmTrace()),
             QByteArray(QByteArray("[INFO] started\n").repeated(20) + gemmTrace())}) {
        QCOMPARE(totalsOf({scratch.write("file", bytes)}), "1 2000");
    }
}

void RefusalsTest::protonsOtherOutputIsRead()
{
    // The keys are those of Proton's writer for data="trace", which the refusal of its default output advises.
    Scratch scratch;
    const QString path = scratch.write("a.chrome_trace",
        R"({"displayTimeUnit":"us","traceEvents":[{"args":{"call_stack":["ROOT","add"]},"cat":"kernel","dur":2.5,)"
        R"("name":"add","ph":"X","tid":7,"ts":0.0}]})");
    QCOMPARE(totalsOf({path}), "1 2500");
}

void RefusalsTest::strictAcceptsWhatIsExpectedBesideATrace()
{
    const QByteArray appleDouble("\0\5\x16\7\0\2\0\0Mac OS X", 16);
    const Members members{{"run/a.sqlite", contentOf(fixture("nsys-sqlite/two-processes.sqlite"))},
        {"run/a.nsys-rep", "NVIDIA Tegra Profiler Report"}, {"run/.DS_Store", QByteArray("\0\0\0\1Bud1", 8)},
        {"run/._a.sqlite", appleDouble}, {"__MACOSX/run/._a.nsys-rep", appleDouble}, {"run/a.sqlite-journal", ""},
        {"run/log_file_list.json", "{}"}, {"run/profile_log_device.csv", "ARCH: blackhole"}};
    Scratch scratch;
    QStringList files;
    for (const auto& [name, content] : members) {
        files << scratch.write("folder/" + name, content);
    }
    for (const QStringList& inputs :
        {QStringList(scratch.path("folder")), {scratch.write("a.zip", zipOf(members))}, files}) {
        QCOMPARE(totalsOf(inputs + QStringList("--strict")), "3 4500");
    }
    // A report with no export is a recording that goes unread.
    scratch.write("folder/run/b.nsys-rep", "NVIDIA Tegra Profiler Report");
    QCOMPARE(run({"kernels", scratch.path("folder"), "--strict"}).exitCode, 3);
    QCOMPARE(run({"kernels", files.front(), scratch.path("folder/run/b.nsys-rep")}).exitCode, 3);
}

void RefusalsTest::onlyDamagedTracesAreUnreadable()
{
    const QByteArray archive
        = tarOf({{"0.json", gemmTrace()}, {"1.json", ""}, {"2.json.gz", gzipped(gemmTrace()).left(14)},
            {"3.json", R"({"traceEvents": [{"ph": )"}, {"stdout.log", ""}, {"notes", "text"}, {".DS_Store", "Bud1"}});
    const LoadResult loaded = load({{"a", std::string_view(archive.constData(), archive.size())}}, {});
    QCOMPARE(loaded.unreadable, (std::vector<std::string>{"a/1.json", "a/2.json.gz", "a/3.json"}));
}

void RefusalsTest::thousandsOfSkippedMembersMakeOneWarning()
{
    Members members{{"trace", gemmTrace()}};
    for (int index = 0; index < 1100; ++index) {
        members.emplace_back(QStringLiteral("%1.txt").arg(index), index < 1050 ? "text" : "");
    }
    Scratch scratch;
    const Outcome outcome = run({"kernels", scratch.write("a.tar", tarOf(members))});
    QCOMPARE(outcome.err.count("warning:"), 1);
    VERIFY_CONTAINS(outcome.err, "skipped 1,100 files. 1050.txt and 49 more: the file is empty");
    VERIFY_CONTAINS(outcome.err, "0.txt and 1,049 more: not a trace");
    QCOMPARE(outcome.exitCode, 0);
}

void RefusalsTest::aDashReadsTheStandardInput()
{
    for (const QByteArray& bytes : {gemmTrace(), zipOf({{"a", gemmTrace()}}), containerCase("sqlite-wal/run.sqlite")}) {
        QProcess program;
        program.start(
            KERNLANE_PROGRAM, {"sql", "SELECT count(*) n, source FROM launches, sources", "-", "--format", "csv"});
        program.write(bytes);
        program.closeWriteChannel();
        QVERIFY(program.waitForFinished());
        const QString out = program.readAllStandardOutput();
        VERIFY_CONTAINS(out, "1,standard input");
    }
}

void RefusalsTest::namesThatAreNotUtf8StayApart_data()
{
    QTest::addColumn<QByteArray>("bytes");
    const QByteArray launch = R"({"event_type":"launch","name":"NAME"})"
                              "\n";
    QTest::newRow("CSV") << QByteArray("Type,Start Time(us),Duration(us)\nk\xE9,1,2\nk\xE8,5,1\n");
    QTest::newRow("JSON")
        << KinetoTrace().launch("ONE", 1, 2).launch("TWO", 5, 1).json().replace("ONE", "k\xE9").replace("TWO", "k\xE8");
    QTest::newRow("Triton") << QByteArray(launch).replace("NAME", "k\xE9")
            + QByteArray(launch).replace("NAME", "k\xE8");
}

void RefusalsTest::namesThatAreNotUtf8StayApart()
{
    QFETCH(const QByteArray, bytes);
    Scratch scratch;
    const QString path = scratch.write("file", bytes);
    QCOMPARE(cellsOf({"kernels", path, "--sort", "kernel"}, {"kernel"}), "k\uFFFDe8 | k\uFFFDe9");
    QCOMPARE(run({"kernels", path}).err.count("not UTF-8"), 1);
}

void RefusalsTest::containersOfOtherWriters_data()
{
    // The totals are those of Python's sqlite3 on copies, after GNU tar or unzip.
    QTest::addColumn<QString>("totals");
    QTest::newRow("sqlite-hot-journal/run.sqlite") << "60 60000";
    QTest::newRow("sqlite-hot-journal") << "60 60000";
    QTest::newRow("sqlite-wal") << "2 6000";
    QTest::newRow("sqlite-wal.tar.gz") << "2 6000";
    QTest::newRow("zip-lzma.zip") << "1 50000";
}

void RefusalsTest::containersOfOtherWriters()
{
    const QByteArray journal = containerCase("sqlite-hot-journal/run.sqlite-journal");
    QTEST(totalsOf({fixture(QString("containers/") + QTest::currentDataTag()), "--strict"}), "totals");
    QCOMPARE(containerCase("sqlite-hot-journal/run.sqlite-journal"), journal);
}

void RefusalsTest::aSparseMemberIsRead() { QCOMPARE(totalsOf({fixture("containers/sparse-member.tar.gz")}), "1 1000"); }

void RefusalsTest::aPackedLogIsAppliedOrRefused()
{
    Scratch scratch;
    const QByteArray database = containerCase("sqlite-wal/run.sqlite");
    const QByteArray log = containerCase("sqlite-wal/run.sqlite-wal");
    QCOMPARE(totalsOf({scratch.write("a.zip", zipOf({{"r-wal", log}, {"r", database}})), "--strict"}), "2 6000");
    const QString packed = scratch.write("each/r.gz", gzipped(database));
    scratch.write("each/r-wal.gz", gzipped(log));
    QCOMPARE(totalsOf({scratch.path("each"), "--strict"}), "2 6000");

    const Members::value_type hot{"r", containerCase("sqlite-hot-journal/run.sqlite")};
    const Members::value_type journal{"r-journal", containerCase("sqlite-hot-journal/run.sqlite-journal")};
    QCOMPARE(totalsOf({scratch.write("b.tar", tarOf({journal, hot}))}), "60 60000");

    scratch.write("bad/r-wal", "no log");
    for (const auto& [path, message] : {std::pair(packed, "is incomplete without"),
             {scratch.write("c.tar", tarOf({hot, journal})), "is incomplete without"},
             {scratch.write("d.tar", tarOf({{"r", database}, {"r-wal.gz", gzipped(log).left(40)}})),
                 "is incomplete without"},
             {scratch.write("bad/r", database), "the -wal file, is damaged"}}) {
        const Outcome outcome = run({"kernels", path});
        VERIFY_CONTAINS(outcome.err, message);
        QCOMPARE(outcome.exitCode, 3);
    }
}

const bool hasRefusals = registerSuite<RefusalsTest>("refusals");

} // namespace kernlane::test

#include "refusals_test.moc"
