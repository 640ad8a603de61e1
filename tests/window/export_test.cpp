#include "model/base/errors.h"
#include "model/export/database_export.h"
#include "model/sql/connection.h"
#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"

#include <QDirIterator>

namespace kernlane::test {

class ExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFixtureOpensAgainAsItWas();
    void aScopeOpensAgainAsThatScope();
    void ranksStayOneRun();
    void vendorRulesStillApply();
    void version1StillOpens();
    void aNewerOrChangedFileIsRefused_data();
    void aNewerOrChangedFileIsRefused();
    void theOldFileStaysWhenAnExportFails();
    void theWindowExportsItsScope();
};

namespace {

QString exported(const Scratch& scratch, const QStringList& arguments, const QString& name = "run.sqlite")
{
    const Outcome outcome = run(QStringList{"export", "-o", scratch.path(name)} + arguments);
    if (outcome.exitCode != 0) {
        qFatal("%s", qPrintable(outcome.err));
    }
    return scratch.path(name);
}

} // namespace

void ExportTest::everyFixtureOpensAgainAsItWas()
{
    const Scratch scratch;
    int traces = 0;
    for (QDirIterator files(fixture({}), QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        if (const QString path = files.next(); loadFile(path)) {
            ++traces;
            QCOMPARE(path + tablesOf(exported(scratch, {path})), path + tablesOf(path));
        }
    }
    QVERIFY(traces > 50);
}

void ExportTest::aScopeOpensAgainAsThatScope()
{
    const Scratch scratch;
    const QString demo = demoTrace("after");
    for (const QStringList& scope : {QStringList{"--steps", "2..3"}, {"--signposts", "--kind", "compute"},
             {"--within", "forward@1"}, {"--range", "5ms..9ms"}}) {
        const QString file = exported(scratch, QStringList(demo) + scope);
        QCOMPARE(rowsOf({"kernels", file, "--by", "shape"}).dump(),
            rowsOf(QStringList{"kernels", demo, "--by", "shape"} + scope).dump());
        const QStringList columns{"kernel", "start_ns", "step"};
        QCOMPARE(cellsOf({"launches", file}, columns), cellsOf(QStringList{"launches", demo} + scope, columns));
        QCOMPARE(cellsOf({"signposts", file}, {"name", "start_ns"}),
            cellsOf(QStringList{"signposts", demo} + scope, {"name", "start_ns"}));
        VERIFY_CONTAINS(run({"info", file}).err, "it was exported with a scope");
    }
    QCOMPARE(cellsOf({"gaps", exported(scratch, {demo, "--kind", "communication"})}, {"duration_ns"}),
        cellsOf({"gaps", demo, "--kind", "communication"}, {"duration_ns"}));
    // The step's own signpost begins before this scope, yet the figures stay per step.
    const QString file = exported(scratch, {demo, "--within", "forward@1"});
    VERIFY_CONTAINS(run({"compare", demo, file, "--base-within", "forward@1"}).err, "per step (1 → 1 steps)");
}

void ExportTest::ranksStayOneRun()
{
    Scratch scratch;
    constexpr double epoch = 1.7e15;
    for (const int rank : {0, 1}) {
        scratch.write(QStringLiteral("in/rank-%1.json").arg(rank),
            KinetoTrace().instant("start", epoch + rank * 7).launch("gemm", epoch + 10, 1 + rank).rank(rank).json());
    }
    const QString file = exported(scratch, {scratch.path("in")});
    QCOMPARE(tablesOf(file), tablesOf(scratch.path("in")));
    QCOMPARE(cellsOf({"info", file}, {"source", "format"}),
        QStringLiteral("%1/rank-0.json kernlane-sqlite | %1/rank-1.json kernlane-sqlite").arg(file));
    QCOMPARE(run({"export", file, "-o", file}).exitCode, 3);

    const QString zip
        = scratch.write("both.zip", zipOf({{"a.sqlite", contentOf(file)}, {"b.sqlite", gzipped(contentOf(file))}}));
    LoadResult loaded = load({{zip.toStdString()}}, {});
    const std::vector<TracePtr> runs = asSeparateRuns(loaded);
    QCOMPARE(runs.size(), 1);
    QCOMPARE(runs.back()->sourceCount(), 2);
    QCOMPARE(totalsOf({exported(scratch, {scratch.path("in"), "--rank", "1"})}), "1 2000");
}

void ExportTest::vendorRulesStillApply()
{
    const Scratch scratch;
    const QString mesh = fixture("tt-ops-csv/two-chips-signposts.csv");
    const QString merged = totalsOf({mesh, "--signposts", "--merge-devices"});
    QCOMPARE(totalsOf({exported(scratch, {mesh}), "--signposts", "--merge-devices"}), merged);
    QCOMPARE(totalsOf({exported(scratch, {mesh, "--signposts", "--merge-devices"}), "--merge-devices"}), merged);

    const QString pair = fixture("shape-comparison/hcom-dedup/");
    QCOMPARE(run({"shape-compare", "--tc-trace", exported(scratch, {pair + "tc_trace.json"}, "a.db"), "--prof-trace",
                     exported(scratch, {pair + "prof.csv"}, "b.db")})
                 .out.toUtf8(),
        contentOf(pair + "expected.csv"));
}

void ExportTest::version1StillOpens()
{
    // Written by the first release that could export, from these two files. It must never be written again.
    const QString file = fixture("database/version-1.sqlite.gz");
    const QStringList inputs{fixture("tpu-llo/synthetic-llo.xplane.pb"), fixture("tt-ops-csv/two-chips-signposts.csv")};
    for (const QStringList& command :
        {QStringList{"launches"}, {"signposts"}, {"llo", "--by", "launch"}, {"kernels", "--merge-devices"}}) {
        QCOMPARE(rowsOf(command + QStringList(file)).dump(), rowsOf(command + inputs).dump());
    }
    // JSON has several spellings for one text, such as \n and \u000a.
    const auto withParsedArguments = [](nlohmann::json rows) {
        for (nlohmann::json& row : rows) {
            if (row.contains("args") && row["args"].is_string()) {
                row["args"] = nlohmann::json::parse(row["args"].get<std::string>());
            }
        }
        return rows.dump();
    };
    // The rows are those that another SQLite client counts in the file.
    for (const auto& [table, rows] : {std::pair<QString, std::size_t>("launches", 11), {"events", 142},
             {"signposts", 5}, {"tracks", 27}, {"llo_events", 127}}) {
        const QStringList query{"sql", "SELECT * FROM " + table};
        QCOMPARE(rowsOf(query + QStringList(file)).size(), rows);
        QCOMPARE(withParsedArguments(rowsOf(query + QStringList(file))), withParsedArguments(rowsOf(query + inputs)));
    }
}

void ExportTest::aNewerOrChangedFileIsRefused_data()
{
    QTest::addColumn<QString>("change");
    QTest::addColumn<QString>("message");

    QTest::newRow("newer") << "PRAGMA user_version = 2" << "version 2";
    QTest::newRow("row gone") << "DELETE FROM launches WHERE rowid = 1" << "was changed after its export";
    QTest::newRow("table gone") << "DROP TABLE events" << "no such table: events";
    QTest::newRow("text for a time") << "UPDATE launches SET start_ns = 'soon'" << "launches.start_ns";
    QTest::newRow("no such track") << "UPDATE events SET track_id = 1e6" << "events.track_id";
    QTest::newRow("state") << "UPDATE kernlane_state SET state = '[]'" << "kernlane_state";
}

void ExportTest::aNewerOrChangedFileIsRefused()
{
    QFETCH(const QString, change);
    QFETCH(const QString, message);
    const Scratch scratch;
    const QString file = exported(scratch, {fixture("tt-ops-csv/two-chips-signposts.csv")});
    {
        Connection connection(file.toStdString(), Connection::Access::Write, {});
        QCOMPARE(connection.number("PRAGMA user_version"), 1);
        connection.execute(change.toStdString());
    }
    const Outcome outcome = run({"kernels", file});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, message);
}

void ExportTest::theOldFileStaysWhenAnExportFails()
{
    Scratch scratch;
    const QString file = scratch.write("run.sqlite", "old");
    const std::stop_source cancelled;
    cancelled.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled,
        exportDatabase(select(loadFile(demoTrace("after")), {}), file.toStdString(), {}, cancelled.get_token()));
    QCOMPARE(run({"export", fixture("xspace/truncated.xplane.pb"), "--strict", "-o", file}).exitCode, 3);
    QCOMPARE(run({"export", demoTrace("after"), "-o", scratch.path("no/folder.sqlite")}).exitCode, 3);
    QCOMPARE(run({"export", demoTrace("after"), "-o", scratch.path("run.txt")}).exitCode, 2);
    QCOMPARE(contentOf(file), "old");
    QCOMPARE(QDir(scratch.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"run.sqlite"});
}

void ExportTest::theWindowExportsItsScope()
{
    WindowDriver driver;
    driver.drop({demoTrace("after")});
    driver.type("steps", "2");
    driver.press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    driver.answerFileDialog(driver.scratch().path("step"));
    QCOMPARE(totalsOf({driver.scratch().path("step.sqlite")}), totalsOf({demoTrace("after"), "--steps", "2"}));
}

const bool hasExport = registerSuite<ExportTest>("export");

} // namespace kernlane::test

#include "export_test.moc"
