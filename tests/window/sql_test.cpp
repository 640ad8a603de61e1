#include "model/base/errors.h"
#include "model/sql/connection.h"
#include "model/sql/examples.h"
#include "model/sql/query.h"
#include "model/sql/schema.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/sql/schema_tree.h"
#include "views/sql/sql_editor.h"

#include <QCompleter>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

namespace kernlane::test {

class SqlTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void tablesHaveTheSubcommandsColumnsAndRows();
    void aReportsTableHasAllRowsAndGivesItsNotices();
    void theScopeHolds();
    void anythingButReadingIsRefused_data();
    void anythingButReadingIsRefused();
    void mistakesAreExplained();
    void valuesKeepTheirTypesAndStayText();
    void lookupsGiveWhatSqliteGives_data();
    void lookupsGiveWhatSqliteGives();
    void onlyTheTablesOfAQueryAreListed();
    void aBaselineIsASecondSchema();
    void aReportWithoutAPrefixIsThatOfTheMainRun();
    void aReportTableChecksItsFlags();
    void aPragmaListsTheColumnsOfAReport();
    void everyExampleGivesRowsWhereItIsOffered();
    void theStatementAtTheCursor();
    void theConsoleRunsFollowsAndLinks();
    void theConsoleCancelsAndRemembers();
    void aSlowQueryShowsItsTimeAndCanBeStartedAgain();
    void theEditorCompletes();
};

namespace {

QByteArray twoSteps()
{
    return KinetoTrace()
        .annotation("ProfilerStep#1", 0, 10)
        .launch("gemm", 1, 4, "[[4, 8]]")
        .launch("relu", 3, 1)
        .annotation("ProfilerStep#2", 10, 10)
        .launch("gemm", 11, 6, "[[4, 8]]")
        .json();
}

const char* const endlessQuery = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";

void runInConsole(WindowDriver& driver, const QString& query)
{
    driver.find<SqlEditor>().replaceAll(query);
    driver.find<SqlEditor>().setFocus();
    driver.press(Qt::Key_Return, Qt::ControlModifier);
}

SqlEditor& startEndlessQuery(WindowDriver& driver)
{
    driver.drop({driver.scratch().write("trace.json", twoSteps())});
    driver.press(Qt::Key_7, Qt::ControlModifier);
    auto& editor = driver.find<SqlEditor>();
    editor.replaceAll(endlessQuery);
    QTest::keyClick(&editor, Qt::Key_Return, Qt::ControlModifier);
    return editor;
}

} // namespace

void SqlTest::tablesHaveTheSubcommandsColumnsAndRows()
{
    for (const auto& [subcommand, table, path] : {std::tuple("launches", "launches", demoTrace("after")),
             {"signposts", "signposts", demoTrace("after")}, {"info", "sources", demoTrace("after")},
             {"launches", "launches", fixture("tt-ops-csv/two-chips-signposts.csv")}}) {
        const nlohmann::json expected = rowsOf({subcommand, path});
        QStringList columns;
        for (const auto& [name, value] : expected.front().items()) {
            columns << name.c_str();
        }
        QVERIFY2(rowsOf({"sql", "SELECT " + columns.join(", ") + " FROM " + table, path}) == expected, table);
    }
    const QString report = fixture("tt-xla-op-by-op/several-tests.json");
    QCOMPARE(
        cellsOf({"sql", "SELECT * FROM op_tests WHERE NOT success AND NOT skipped", report}, {"op_name", "message"}),
        cellsOf({"ops", report, "--failed"}, {"op_name", "message"}));
}

void SqlTest::aReportsTableHasAllRowsAndGivesItsNotices()
{
    // 151 launches of 2 µs, 100 µs apart, leave 150 gaps of 98 µs. The subcommand lists only the longest 100.
    KinetoTrace trace;
    for (int launch = 0; launch < 151; ++launch) {
        trace.launch("gemm", 100 * launch, 2);
    }
    WindowDriver driver;
    const QString path = driver.scratch().write("trace.json", trace.json());
    QCOMPARE(cellsOf({"sql", "SELECT count(*) AS n FROM gaps WHERE duration_ns = 98000", path}, {"n"}), "150");

    const QString query = "SELECT * FROM steps";
    VERIFY_CONTAINS(run({"sql", query, path}).err, "no steps in scope");
    driver.drop({path});
    driver.press(Qt::Key_7, Qt::ControlModifier);
    runInConsole(driver, query);
    const QLabel& notices = driver.find<QLabel>("queryNotices");
    VERIFY_CONTAINS(notices.text(), "no steps in scope");
    runInConsole(driver, "SELECT 1");
    QVERIFY(notices.isHidden());
}

void SqlTest::theScopeHolds()
{
    Scratch scratch;
    const QString path = scratch.write("trace.json", twoSteps());
    const QString query = "SELECT (SELECT sum(duration_ns) FROM launches) ns, (SELECT count(*) FROM events) events, "
                          "(SELECT count(*) FROM signposts) signposts";
    // Each launch has an op, a call and a kernel.
    QCOMPARE(cellsOf({"sql", query, path}, {"ns", "events", "signposts"}), "11000 11 2");
    QCOMPARE(cellsOf({"sql", query, path, "--steps", "2"}, {"ns", "events", "signposts"}), "6000 4 1");
    QCOMPARE(cellsOf({"sql", query, path, "--filter", "relu"}, {"ns", "events", "signposts"}), "1000 9 2");
}

void SqlTest::anythingButReadingIsRefused_data()
{
    QTest::addColumn<QString>("query");
    QTest::addColumn<QString>("message");

    QTest::newRow("attach") << "ATTACH 'FILE' AS other" << "ATTACH is refused";
    QTest::newRow("vacuum into") << "VACUUM INTO 'FILE'" << "read-only";
    QTest::newRow("extension") << "SELECT LOAD_EXTENSION('FILE')" << "loading extensions is refused";
    QTest::newRow("delete") << "DELETE FROM launches" << "read-only";
    QTest::newRow("update behind WITH") << "WITH x AS (SELECT 1) UPDATE events SET name = 'x'"
                                        << "read-only";
    QTest::newRow("create") << "CREATE TEMP TABLE t AS SELECT 1" << "read-only";
    QTest::newRow("drop") << "DROP TABLE events" << "read-only";
    QTest::newRow("pragma") << "PRAGMA query_only = OFF" << "read-only";
    QTest::newRow("after a select") << "SELECT 1; DROP TABLE events" << "read-only";
    QTest::newRow("two selects") << "SELECT 1; SELECT 2" << "one at a time";
    QTest::newRow("nothing") << " /* none */ " << "is empty";
}

void SqlTest::anythingButReadingIsRefused()
{
    QFETCH(QString, query);
    QFETCH(const QString, message);
    Scratch scratch;
    const Outcome outcome
        = run({"sql", query.replace("FILE", scratch.path("other.db")), scratch.write("trace.json", twoSteps())});
    QCOMPARE(outcome.exitCode, 2);
    VERIFY_CONTAINS(outcome.err, message);
    QVERIFY(!QFile::exists(scratch.path("other.db")));
}

void SqlTest::mistakesAreExplained()
{
    VERIFY_CONTAINS(run({"sql", "SELECT 1,\n  durtion_ns FROM launches", demoTrace("after")}).err,
        "no such column: durtion_ns (line 2, column 3). The nearest are \"duration_ns\"");
    VERIFY_CONTAINS(run({"sql", "SELECT * FROM launch", demoTrace("after")}).err, "The tables are launches, events,");
}

void SqlTest::valuesKeepTheirTypesAndStayText()
{
    Scratch scratch;
    const QString path = scratch.write("trace.json", KinetoTrace().launch("=a'); DROP TABLE x;\x1b", 0, 1).json());
    const QString query = "SELECT kernel, max(1, -2), -1e-9 x, NULL x, '' e, x'ff' b, 1e999 i, 1 / 3.0 AS t_ns, "
                          "char(27) AS \"=\x1b\" FROM launches";
    QCOMPARE(run({"sql", query, path, "--format", "csv"}).out,
        "kernel,\"max(1, -2)\",x,x:1,e,b,i,t_ns,'=\x1b\r\n'=a'); DROP TABLE x;\x1b,1,-1e-09,,,ff,Inf,0.333,\x1b\r\n");
    QCOMPARE(cellsOf({"sql", query, path}, {"x", "x:1", "e", "i"}), "-1e-09 -  Inf");
    QVERIFY(!run({"sql", query, path}).out.contains('\x1b'));
    QCOMPARE(
        cellsOf({"sql", "SELECT column1 v FROM (VALUES (2), (1.5), (1))", path, "--sort", "v"}, {"v"}), "1 | 1.5 | 2");
}

void SqlTest::lookupsGiveWhatSqliteGives_data()
{
    QTest::addColumn<QString>("query");

    QTest::newRow("by id")
        << "SELECT e.name, count(*) FROM launches l JOIN events e ON e.id = l.op_event_id GROUP BY 1";
    QTest::newRow("by text") << "SELECT e.name, count(*) FROM signposts s JOIN events e USING (name) GROUP BY 1";
    QTest::newRow("text for a number") << "SELECT count(*) FROM tracks t CROSS JOIN launches l ON l.step = '' || t.id";
    QTest::newRow("real for a number") << "SELECT count(*) FROM tracks t CROSS JOIN launches l ON l.step = t.id + 0.0";
    QTest::newRow("null")
        << "SELECT count(*), count(l.kernel) FROM signposts s LEFT JOIN launches l ON l.step = s.step";
    QTest::newRow("any case")
        << "SELECT count(*) FROM signposts s CROSS JOIN events e ON e.name = upper(s.name) COLLATE NOCASE";
    QTest::newRow("two columns")
        << "SELECT count(*) FROM launches l JOIN events e ON e.source_id = l.source_id AND e.name = l.kernel";
    QTest::newRow("list") << "SELECT count(*) FROM launches WHERE step IN (1, 2, 99) OR kind = 'memory'";
    QTest::newRow("arguments") << "SELECT count(*), sum(e.args ->> 'correlation') FROM launches l JOIN events e ON "
                                  "e.id = l.event_id WHERE e.args = l.args";
}

void SqlTest::lookupsGiveWhatSqliteGives()
{
    QFETCH(const QString, query);
    static const Scratch scratch;
    static const int exported = run({"export", demoTrace("after"), "-o", scratch.path("real.sqlite")}).exitCode;
    QCOMPARE(exported, 0);
    const nlohmann::json rows = rowsOf({"sql", query, demoTrace("after")});
    QVERIFY(rows.front().at("count(*)") > 0);
    QCOMPARE(rows.dump(), rowsOf({"llo-query", "--db_path", scratch.path("real.sqlite"), "--query", query}).dump());
}

void SqlTest::onlyTheTablesOfAQueryAreListed()
{
    QStringList listed;
    Connection connection({});
    for (SqlTable& table : sqlTables(select(loadBytes(twoSteps()), {}))) {
        table.load = [&listed, name = table.name, load = table.load] {
            listed << QString::fromUtf8(name.data(), std::ssize(name));
            return load();
        };
        addVirtualTable(connection, "main", std::move(table));
    }
    QCOMPARE(connection.number("SELECT count(*) FROM launches a, launches b"), 9);
    QCOMPARE(listed, QStringList{"launches"});
}

void SqlTest::aBaselineIsASecondSchema()
{
    Scratch scratch;
    QCOMPARE(cellsOf({"sql", "new_kernels", scratch.write("b.json", twoSteps()), "--baseline",
                         scratch.write("a.json", KinetoTrace().launch("gemm", 0, 1).json())},
                 {"kernel", "total_ns"}),
        "relu 1000");
}

void SqlTest::aReportWithoutAPrefixIsThatOfTheMainRun()
{
    Scratch scratch;
    const QString after = scratch.write("b.json", twoSteps());
    const QString before = scratch.write("a.json", KinetoTrace().launch("gemm", 0, 1).json());
    const auto gemmTimes = [&](const QString& first, const QString& second) {
        const QString query = "SELECT x.total_ns AS x, y.total_ns AS y FROM %1 x JOIN %2 y USING (kernel) "
                              "WHERE kernel = 'gemm'";
        return cellsOf({"sql", query.arg(first, second), after, "--baseline", before}, {"x", "y"});
    };
    QCOMPARE(gemmTimes("a.kernels", "kernels"), "1000 10000");
    QCOMPARE(gemmTimes("kernels", "a.kernels"), "10000 1000");
    QCOMPARE(gemmTimes("A.Kernels", "main.kernels"), "1000 10000");
    QCOMPARE(gemmTimes(R"(a."kernels --by shape")", R"("kernels --by shape")"), "1000 10000");
    QCOMPARE(
        cellsOf({"sql", "SELECT count(*) AS rows FROM a.compare WHERE kernel = 'relu'", after, "--baseline", before},
            {"rows"}),
        "1");
}

void SqlTest::aReportTableChecksItsFlags()
{
    const auto errorOf
        = [](const QString& table) { return run({"sql", "SELECT * FROM " + table, demoTrace("after")}).err; };
    VERIFY_CONTAINS(errorOf(R"("kernels --top 3")"), R"(the report kernels has no option "--top")");
    VERIFY_CONTAINS(errorOf(R"("ops --failed=no")"), "--failed takes no value");
    VERIFY_CONTAINS(errorOf(R"("launches --launch 0")"), "--launch needs --kernel");
    VERIFY_CONTAINS(errorOf("kernel"), ", kernels, ");
    VERIFY_CONTAINS(errorOf("a.kernels"), "the table a.kernels needs two runs");
    VERIFY_CONTAINS(errorOf("llo"), "has no LLO instructions");
}

void SqlTest::aPragmaListsTheColumnsOfAReport()
{
    const auto names = [](const QString& query) { return cellsOf({"sql", query, demoTrace("after")}, {"name"}); };
    VERIFY_CONTAINS(names("PRAGMA table_info(kernels)"), "kernel | kind | launches | total_ns");
    QCOMPARE(names("SELECT name FROM pragma_table_info('kernels --by op') LIMIT 1"), "op");
    QCOMPARE(names("SELECT name FROM pragma_table_info('launches') WHERE name = 'args'"), "args");
}

void SqlTest::everyExampleGivesRowsWhereItIsOffered()
{
    const SelectionPtr baseline = select(loadBytes(KinetoTrace().launch("other", 0, 1).json()), {});
    std::set<std::string_view> offered;
    for (const QString& path :
        {demoTrace("after"), fixture("tt-xla-op-by-op/several-tests.json"), fixture("triton-ndjson/plain.ndjson"),
            fixture("tt-ops-csv/two-chips-signposts.csv"), fixture("tpu-llo/synthetic-llo.xplane.pb")}) {
        const SelectionPtr selection = select(loadFile(path), {});
        for (const ExampleQuery& example : exampleQueries()) {
            if (example.suits(*selection->trace)) {
                offered.insert(example.name);
                QVERIFY2(runQuery(example.sql, {selection, baseline, selection}).rowCount > 0,
                    qPrintable(path + example.name.data()));
            }
        }
    }
    QCOMPARE(offered.size(), exampleQueries().size());
}

void SqlTest::theStatementAtTheCursor()
{
    constexpr std::string_view script = "SELECT ';';\n\nSELECT 2 /* ; */";
    for (const std::size_t offset : {0, 9, 11, 12}) {
        QCOMPARE(statementAt(script, offset), "SELECT ';';");
    }
    for (const std::size_t offset : {std::size_t{13}, script.size()}) {
        QCOMPARE(statementAt(script, offset), "SELECT 2 /* ; */");
    }
}

void SqlTest::theConsoleRunsFollowsAndLinks()
{
    WindowDriver driver;
    const QString path = driver.scratch().write("trace.json", twoSteps());
    driver.drop({path});
    driver.press(Qt::Key_7, Qt::ControlModifier);
    TablePanel& result = driver.table("query");
    QCOMPARE(shownCells(result, {"kernel", "total_ns"}), "gemm 10000 | relu 1000");
    QCOMPARE(driver.exportCurrentTable(), run({"sql", "kernels", path, "--format", "csv"}).out.toUtf8());
    QCOMPARE(driver.find<SchemaTree>().topLevelItem(0)->child(0)->text(0), "kernel");

    driver.type("steps", "2");
    QCOMPARE(shownCells(result, {"kernel", "total_ns"}), "gemm 6000");
    clickButton(driver.window(), "Within scope");
    QCOMPARE(shownCells(result, {"kernel", "total_ns"}), "gemm 10000 | relu 1000");

    runInConsole(driver, "SELECT <b>");
    VERIFY_CONTAINS(driver.find<QLabel>("queryError").text(), "syntax error");
    QCOMPARE(driver.find<SqlEditor>().toPlainText(), "SELECT <b>");

    runInConsole(driver, "SELECT 1;\nSELECT event_id FROM launches WHERE kernel = 'relu'");
    VERIFY_CONTAINS(driver.find<QLabel>("queryStatus").text(), "1 row in ");
    clickRow(result, 0);
    driver.press(Qt::Key_Return);
    QCOMPARE(driver.window().workbench().currentPage(), "timeline");
    QVERIFY(driver.details().startsWith("relu"));
}

void SqlTest::theConsoleCancelsAndRemembers()
{
    WindowDriver driver;
    const SqlEditor& editor = startEndlessQuery(driver);
    QCOMPARE(driver.find<QLabel>("queryStatus").text(), "Running…");
    driver.press(Qt::Key_Escape);
    QCOMPARE(driver.find<QLabel>("queryStatus").text(), "Cancelled.");

    const auto chooseFrom = [&](const char* name, int entry) {
        auto* menu = driver.window().findChild<QMenu*>(name);
        menu->popup({});
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->actions().at(entry)).center());
        settle();
    };
    chooseFrom("examples", 1);
    QCOMPARE(shownCells(driver.table("query"), {"duration_ns"}), "6000 | 4000 | 1000");
    chooseFrom("history", 1);
    QCOMPARE(editor.toPlainText(), endlessQuery);
    QCOMPARE(driver.window().settings().queries().size(), 2);
}

void SqlTest::aSlowQueryShowsItsTimeAndCanBeStartedAgain()
{
    WindowDriver driver;
    SqlEditor& editor = startEndlessQuery(driver);
    for (int round = 0; round < 2; ++round) {
        QTRY_VERIFY(driver.shows("cancelAnalyses"));
        QVERIFY(driver.textOf("analysisStatus").startsWith("Working for "));
        QTest::mouseClick(&driver.find<QToolButton>("cancelAnalyses"), Qt::LeftButton);
        settle();
        QCOMPARE(driver.textOf("analysisStatus"), "Cancelled");
        if (round == 0) {
            QTest::mouseClick(&driver.find<QToolButton>("resumeAnalyses"), Qt::LeftButton);
            QCOMPARE(driver.textOf("queryStatus"), "Running…");
        }
    }

    // Another page does not offer the query, and its own page then starts what the editor holds.
    driver.press(Qt::Key_3, Qt::ControlModifier);
    QTRY_VERIFY(!driver.shows("analysisStatus"));
    driver.press(Qt::Key_7, Qt::ControlModifier);
    QTRY_VERIFY(driver.shows("resumeAnalyses"));
    editor.replaceAll("SELECT 41 + 1 AS answer");
    QTest::mouseClick(&driver.find<QToolButton>("resumeAnalyses"), Qt::LeftButton);
    settle();
    QCOMPARE(shownCells(driver.table("query"), {"answer"}), "42");
    QTRY_VERIFY(!driver.shows("analysisStatus"));
}

void SqlTest::theEditorCompletes()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("trace.json", twoSteps())});
    driver.press(Qt::Key_7, Qt::ControlModifier);
    auto& editor = driver.find<SqlEditor>();
    editor.clear();
    QTest::keyClicks(&editor, "SELECT durat");
    QTest::keyClick(editor.findChild<QCompleter*>()->popup(), Qt::Key_Tab);
    QCOMPARE(editor.toPlainText(), "SELECT duration_ns");
}

const bool hasSql = registerSuite<SqlTest>("sql");

} // namespace kernlane::test

#include "sql_test.moc"
