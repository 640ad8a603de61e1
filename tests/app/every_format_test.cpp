#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QRegularExpression>

namespace kernlane::test {

/// The same checks on a sample of each format. A new reader adds a row to `samples`.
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

struct FormatSample {
    const char* format;
    QString path;
    /// "launches total_ns", of all and of the scope.
    QString all;
    QStringList scope;
    QString inScope;
};

std::vector<FormatSample> samples(Scratch& scratch)
{
    const QByteArray kineto
        = KinetoTrace().annotation("step", 0, 10).launch("gemm", 1, 2, "[[4, 8]]").launch("relu", 20, 3).json();
    const QString table
        = "Name,Type,Accelerator Core,Start Time(us),Duration(us),Step Id\na,Add,AI_CORE,1,2,1\nm,Mul,AI_CORE,5,3,2\n";
    const QString summary = "Op Name,OP Type,Task Start Time(us),Task Duration(us)\na,Add,1,2\nm,Mul,5,3\n";
    const QString legacy = "KernelName,gpu-id,grd,wgr,BeginNs,EndNs\nadd,2,64,64,10,30\nmul,3,64,64,40,45\n";
    const QString pytorch = scratch.write("kineto.json", kineto);
    run({"export", pytorch, "-o", scratch.path("export.sqlite")});
    const QStringList inStep{"--within", "step"};
    return {
        {"chrome-json", pytorch, "2 5000", inStep, "1 2000"},
        {"kernlane-sqlite", scratch.path("export.sqlite"), "2 5000", inStep, "1 2000"},
        {"tensorcast-json", fixture("shape-comparison/ties/tc_trace.json"), "5 45004", {"--filter", "Add"}, "2 14000"},
        {"triton-ndjson", fixture("triton-ndjson/plain.ndjson"), "4 0", {"--filter", "scale"}, "3 0"},
        {"tt-xla-op-by-op", fixture("tt-xla-op-by-op/several-tests.json"), "3 0", {"--filter", "gelu"}, "1 0"},
        {"tt-ops-csv", fixture("tt-ops-csv/two-chips-signposts.csv"), "8 26201", {"--signposts"}, "4 8001"},
        {"ascend-kernel-details", scratch.write("a/details", table.toUtf8()), "2 5000", {"--steps", "2"}, "1 3000"},
        {"ascend-op-summary", scratch.write("b/summary", summary.toUtf8()), "2 5000", {"--range", "3us.."}, "1 3000"},
        {"ascend-trace-view", fixture("chrome-json/ascend-string-times.json"), "3 240", {"--filter", "Mul"}, "1 80"},
        {"xspace", fixture("xspace/host-steps.xplane.pb"), "2 5000", {"--steps", "1"}, "1 3000"},
        {"nsys-sqlite", fixture("nsys-sqlite/two-processes.sqlite"), "3 4500", inStep, "2 4000"},
        {"rocprof-csv", fixture("rocprof/run"), "2 1502", {"--within", "step, \"warm\""}, "1 1001"},
        {"rocprof-legacy-csv", scratch.write("results.csv", legacy.toUtf8()), "2 25", {"--device", "3"}, "1 5"},
        {"rocpd", fixture("rocprof/small_results.db"), "3 1802", inStep, "1 1001"},
        {"perfetto", scratch.write("run.pftrace", perfettoTrace(contentOf(fixture("perfetto/rocprofv3.txtpb")))),
            "3 1802", inStep, "1 1001"},
    };
}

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

    const QString header = contentOf(KERNLANE_SOURCE_DIR "/parsers/format.h");
    QStringList names;
    for (const QRegularExpressionMatch& name : QRegularExpression("string_view \\w+ = \"(.+)\";").globalMatch(header)) {
        names << name.captured(1);
    }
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
