#include "tests/support/command.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace kernlane::test {

/// The same checks on a sample of each format.
class EveryFormatTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase_data();
    void everyReaderHasASample();
    void kernelsAddUp();
    void aScopeKeepsItsLaunches();
    void aComparisonFindsWhatTheScopeLeftOut();
    void anExportOpensAgainWithTheSameTables();

private:
    Scratch m_scratch;
    QStringList m_sampled;
};

namespace {

QString tableText(const QStringList& arguments)
{
    const Outcome outcome = run(arguments + QStringList{"--format", "csv"});
    return outcome.exitCode == 0 ? outcome.out : arguments.join(' ') + outcome.err;
}

} // namespace

void EveryFormatTest::initTestCase_data()
{
    QTest::addColumn<QString>("format");
    QTest::addColumn<QString>("path");
    QTest::addColumn<QString>("all");
    QTest::addColumn<QStringList>("scope");
    QTest::addColumn<QString>("inScope");
    for (const FormatSample& sample : samples(m_scratch)) {
        QTest::newRow(sample.format) << sample.format << sample.path << sample.all << sample.scope << sample.inScope;
        m_sampled << sample.format;
    }
}

void EveryFormatTest::everyReaderHasASample()
{
    QFETCH_GLOBAL(const QString, format);
    QFETCH_GLOBAL(const QString, path);
    QCOMPARE(cellsOf({"info", path, "--top", "1"}, {"format"}), format);

    const QString header = contentOf(KERNLANE_SOURCE_DIR "/model/trace/formats.h");
    QStringList names;
    for (const QRegularExpressionMatch& name : QRegularExpression("string_view \\w+ = \"(.+)\";").globalMatch(header)) {
        names << name.captured(1);
    }
    // A table of memory records has no launches, which every test here needs.
    QVERIFY(names.removeOne("ascend-memory"));
    // A launch file has no events. Its own tests make one of every sample.
    QVERIFY(names.removeOne("kernlane-launches"));
    names.sort();
    m_sampled.sort();
    QCOMPARE(m_sampled, names);
}

void EveryFormatTest::kernelsAddUp()
{
    QFETCH_GLOBAL(const QString, path);
    QFETCH_GLOBAL(const QString, all);
    for (const char* by : {"kernel", "shape", "family", "op", "kind", "device", "rank"}) {
        QCOMPARE(totalsOf({path, "--by", by}), all);
    }
    QCOMPARE(
        cellsOf({"sql", "SELECT count(*) AS n, coalesce(sum(duration_ns), 0) AS ns FROM launches", path}, {"n", "ns"}),
        all);
}

void EveryFormatTest::aScopeKeepsItsLaunches()
{
    QFETCH_GLOBAL(const QString, path);
    QFETCH_GLOBAL(const QStringList, scope);
    QFETCH_GLOBAL(const QString, inScope);
    QCOMPARE(totalsOf(QStringList{path} + scope), inScope);
    QCOMPARE(run({"kernels", path, "--within", "no such range"}).exitCode, 2);
}

void EveryFormatTest::aComparisonFindsWhatTheScopeLeftOut()
{
    QFETCH_GLOBAL(const QString, path);
    QFETCH_GLOBAL(const QString, all);
    QFETCH_GLOBAL(const QStringList, scope);
    QFETCH_GLOBAL(const QString, inScope);
    const QStringList candidateScope{QString(scope.front()).replace("--", "--cand-")};
    const nlohmann::json rows
        = rowsOf(QStringList{"compare", path, path, "--per", "total"} + candidateScope + scope.mid(1));
    QCOMPARE(totalsText(sumOf(rows, "base_launches"), sumOf(rows, "base_ns")), all);
    QCOMPARE(totalsText(sumOf(rows, "cand_launches"), sumOf(rows, "cand_ns")), inScope);
    QCOMPARE(sumOf(rows, "delta_ns"), inScope.split(' ')[1].toDouble() - all.split(' ')[1].toDouble());
}

void EveryFormatTest::anExportOpensAgainWithTheSameTables()
{
    QFETCH_GLOBAL(const QString, path);
    QFETCH_GLOBAL(const QStringList, scope);
    QFETCH_GLOBAL(const QString, inScope);
    for (const char* name : {"out.sqlite", "out.json.gz"}) {
        const QString out = m_scratch.path(name);
        QCOMPARE(run({"export", path, "-o", out}).exitCode, 0);
        for (const char* command : {"kernels", "launches", "signposts", "steps"}) {
            QCOMPARE(tableText({command, out}), tableText({command, path}));
        }
        QCOMPARE(totalsOf(QStringList{out} + scope), inScope);

        QCOMPARE(run(QStringList{"export", path, "-o", out} + scope).exitCode, 0);
        QCOMPARE(totalsOf({out}), inScope);
        QCOMPARE(tableText({"kernels", out, "--by", "shape"}),
            tableText(QStringList{"kernels", path, "--by", "shape"} + scope));
    }
}

const bool hasEveryFormat = registerSuite<EveryFormatTest>("every_format");

} // namespace kernlane::test

#include "every_format_test.moc"
