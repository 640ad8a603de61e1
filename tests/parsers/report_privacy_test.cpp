#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QRegularExpression>

namespace kernlane::test {

/// Values with "planted" in them must appear in no report.
class ReportPrivacyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aTokenInANameIsRemovedOnLoading();
    void namesThatDifferInATokenStayApart();
    void aReportNamesNoFolderHostOrAddress_data();
    void aReportNamesNoFolderHostOrAddress();
};

namespace {

QByteArray traceWithProfilerLog()
{
    const QByteArray keys
        = "{'host_name':'planted-node7','WARNING':['t.cpp:1] planted-node7 (10.99.88.77) dropped 4'],";
    return QByteArray(keys).replace('\'', '"')
        + KinetoTrace().annotation("ProfilerStep#1", 0, 2000).launch("gemm", 1, 5).json().mid(1);
}

} // namespace

void ReportPrivacyTest::aTokenInANameIsRemovedOnLoading()
{
    Scratch scratch;
    const QString token = "hf_planted" + QString(27, 'a');
    const QString path = scratch.write("t.json",
        KinetoTrace()
            .annotation("fetch " + token, 0, 5000)
            .launch("gemm " + token, 1, 5)
            .instant("login password=planted1", 2)
            .launch("add", 3000, 5)
            .json());
    QVERIFY(!everythingIn(loadFile(path)).contains("planted"));
    for (const char* const command : {"signposts", "gaps", "kernels"}) {
        const Outcome outcome = run({command, path, "--format", "md"});
        VERIFY_CONTAINS(outcome.out, "removed");
        QVERIFY2(!(outcome.out + outcome.err).contains("planted"), qPrintable(outcome.out + outcome.err));
    }
}

void ReportPrivacyTest::namesThatDifferInATokenStayApart()
{
    Scratch scratch;
    const QString path = scratch.write("t.json",
        KinetoTrace().launch("k token=planted1", 0, 3).launch("k token=planted2", 9, 2).launch("add", 19, 1).json());
    const QString exported = scratch.path("export.sqlite");
    QCOMPARE(run({"export", path, "-o", exported}).exitCode, 0);
    for (const QString& file : {path, exported}) {
        QCOMPARE(cellsOf({"kernels", file}, {"kernel", "total_ns"}),
            "k token=[removed] 3000 | k token=[removed] #2 2000 | add 1000");
    }
}

void ReportPrivacyTest::aReportNamesNoFolderHostOrAddress_data()
{
    QTest::addColumn<QString>("command");
    QTest::addColumn<QString>("kept");

    QTest::newRow("table") << "kernels A -o report.md" << "dropped 4";
    QTest::newRow("files") << "info A B -o report.md" << "| after/";
    QTest::newRow("comparison") << "compare A B --fail-above 5 -o report.md" << "dropped events of after/";
    QTest::newRow("comparison with the loader's warnings") << "compare A B -o report.md" << "dropped 4";
    QTest::newRow("summary") << "compare A B --fail-above 5 --summary report.json" << "before/notes.txt: skipped";
}

void ReportPrivacyTest::aReportNamesNoFolderHostOrAddress()
{
    QFETCH(const QString, command);
    QFETCH(const QString, kept);
    Scratch scratch;
    scratch.write("planted/before/planted-node7_1.2.pt.trace.json", traceWithProfilerLog());
    scratch.write("planted/before/notes.txt", "no trace");
    scratch.write("planted/after/planted-node7_3.4.pt.trace.json", traceWithProfilerLog().replace("gemm", "conv"));
    QStringList arguments = command.split(' ');
    arguments.back() = scratch.path(arguments.back());
    arguments.replaceInStrings(QRegularExpression("^A$"), scratch.path("planted/before"));
    arguments.replaceInStrings(QRegularExpression("^B$"), scratch.path("planted/after/"));

    // The user's own terminal keeps all of it.
    VERIFY_CONTAINS(run(arguments).err, "planted-node7 (10.99.88.77)");
    const QString report = contentOf(arguments.back());
    VERIFY_CONTAINS(report, kept);
    for (const QString& text : {QString("planted"), QString("99.88"), scratch.path().section('/', -1)}) {
        QVERIFY2(!QString(report).remove('\\').contains(text), qPrintable(report));
    }
}

const bool hasReportPrivacy = registerSuite<ReportPrivacyTest>("report_privacy");

} // namespace kernlane::test

#include "report_privacy_test.moc"
