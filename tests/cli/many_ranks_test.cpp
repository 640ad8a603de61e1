#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/kernels/kernel_list.h"
#include "model/reports/report.h"
#include "model/reports/steps/time_breakdown.h"
#include "model/table/writers.h"
#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QProcess>
#include <QStandardPaths>

#include <sstream>

namespace kernlane::test {

/// Runs of more ranks than are kept whole, and more runs than are opened at once.
class ManyRanksTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onlyLaunchesAreKept();
    void theFiguresAreThoseOfTheWholeModel();
    void eachReportDeclaresAllThatItNeeds();
    void theManualsQueryOverManyRunsWorks();
};

namespace {

/// In each of two steps, rank R runs gemm for (10 + R) times `scale` µs and a collective for 5 µs.
QString writeRanks(Scratch& scratch, const QString& folder, int count, int scale = 1)
{
    for (int rank = 0; rank < count; ++rank) {
        KinetoTrace trace;
        trace.rank(rank, count).launch("left over", 0, 1);
        for (const int step : {1, 2}) {
            trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), 200 * step, 200)
                .annotation("forward", 200 * step, 50)
                .launch("gemm", 200 * step + 1, (10 + rank) * scale, QStringLiteral("[[%1, 8]]").arg(step))
                .launch("ncclKernel_AllReduce", 200 * step + 100, 5);
        }
        scratch.write(QStringLiteral("%1/%2.json").arg(folder).arg(rank), trace.json());
    }
    return scratch.path(folder);
}

TracePtr loadRanks(const QString& folder, bool needsLaunchesOnly)
{
    LoadResult loaded = load({{folder.toStdString()}}, {.read = {.needs = needsLaunchesOnly ? launchesOnly : Needs()}});
    return asOneRun(loaded);
}

QString csvOfTable(const Table& table)
{
    std::ostringstream text;
    writeCsv(text, table);
    return QString::fromStdString(text.str());
}

} // namespace

void ManyRanksTest::onlyLaunchesAreKept()
{
    Scratch scratch;
    const QString four = writeRanks(scratch, "four", 4);
    const TracePtr lean = loadRanks(four, true);
    for (const Source& source : lean->sources()) {
        QVERIFY(source.slices.empty() && source.launches.isPacked());
    }
    QVERIFY(!loadRanks(writeRanks(scratch, "two", 2), true)->source(0).slices.empty());
    QCOMPARE(cellsOf({"kernels", four, "--within", "forward", "--by", "shape"}, {"shape", "launches", "total_ns"}),
        "1,8 4 46000 | 2,8 4 46000");
    QCOMPARE(cellsOf({"kernels", four, "--by", "step"}, {"step", "launches", "total_ns"}),
        "1 8 66000 | 2 8 66000 | - 4 4000");
}

void ManyRanksTest::theFiguresAreThoseOfTheWholeModel()
{
    Scratch scratch;
    const QString before = writeRanks(scratch, "before", 4);
    const QString after = writeRanks(scratch, "after", 4, 2);
    const auto tablesOfLoad = [&](bool needsLaunchesOnly, const Scope& scope) {
        const SelectionPtr base = select(loadRanks(before, needsLaunchesOnly), scope);
        const SelectionPtr candidate = select(loadRanks(after, needsLaunchesOnly), scope);
        QString text = csvOfTable(comparisonTable(compare(base, candidate, {})));
        for (const GroupBy by : {GroupBy::Shape, GroupBy::Op, GroupBy::Device}) {
            text += csvOfTable(kernelTable(listKernels(*base, by)));
        }
        return text + csvOfTable(breakdownTable(breakDownTime(*base, BreakdownBy::Step)));
    };
    for (const Scope& scope :
        {Scope(), Scope{.within = "forward@1"}, Scope{.range = parseTimeRange("1.3ms.."), .ranks = {1, 3}}}) {
        QCOMPARE(tablesOfLoad(true, scope), tablesOfLoad(false, scope));
    }
}

void ManyRanksTest::eachReportDeclaresAllThatItNeeds()
{
    Scratch scratch;
    const QString before = writeRanks(scratch, "before", 4);
    const QString after = writeRanks(scratch, "after", 4, 2);
    for (const Report& report : reports()) {
        const auto tableWith = [&](const Needs& needs) {
            const auto runOf = [&](const QString& folder) {
                LoadResult loaded = load({{folder.toStdString()}}, {.read = {.needs = needs}});
                return select(asOneRun(loaded), {});
            };
            const SelectionPtr baseline = report.runs == RunsTaken::Pair ? runOf(before) : nullptr;
            return csvOfTable(report.run({.run = runOf(after), .baseline = baseline}).table);
        };
        if (report.runs != RunsTaken::Series && report.whyNot(*loadRanks(after, false)).empty()) {
            QCOMPARE(tableWith(report.needs), tableWith(Needs()));
        }
    }
}

void ManyRanksTest::theManualsQueryOverManyRunsWorks()
{
    if (QStandardPaths::findExecutable("duckdb").isEmpty()) {
        QSKIP("duckdb is not on the PATH");
    }
    Scratch scratch;
    writeRanks(scratch, "runs/monday", 3);
    writeRanks(scratch, "runs/tuesday", 3, 2);
    const QString recipe
        = QString(contentOf(KERNLANE_SOURCE_DIR "/docs/many-ranks.md")).section("```sh\n", -1).section("```", 0, 0);
    QProcess shell;
    shell.setWorkingDirectory(scratch.path());
    shell.start("bash", {"-e", "-c", "kernlane() { \"$0\" \"$@\"; }\n" + recipe, KERNLANE_PROGRAM});
    QVERIFY(shell.waitForFinished() && shell.exitCode() == 0);
    const QString rows = shell.readAllStandardOutput();
    VERIFY_CONTAINS(rows, "gemm,monday,6,11000.0\ngemm,tuesday,6,22000.0\n");
}

const bool hasManyRanks = registerSuite<ManyRanksTest>("many_ranks");

} // namespace kernlane::test

#include "many_ranks_test.moc"
