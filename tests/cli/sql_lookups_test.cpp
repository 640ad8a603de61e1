#include "model/base/errors.h"
#include "model/sql/query.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

/// The indices and shortcuts that make queries quick. The expected rows are SQLite's own, on the tables of an export.
class SqlLookupsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void theRowsAreSqlites_data();
    void theRowsAreSqlites();
    void theDocumentedFormsParseNoRecord();
    void hiddenColumnsStayHidden();
    void anArgumentLosesItsSecrets();
    void manyRowsOnAnyNumberOfThreads();

private:
    Scratch m_scratch;
};

void SqlLookupsTest::initTestCase()
{
    const QStringList values{"5", "5.0", "\"5\"", "-0", "0.1", "1e3", "true", "false", "null", "\"\"", "\"gemm\"",
        R"("a\"é\n")", "[1, [2, \"x\"]]", R"({"v": 7})", "9223372036854775808", "2.5", "\" 2\"", "2"};
    for (int rank = 0; rank < 2; ++rank) {
        KinetoTrace trace;
        trace.rank(rank).annotation("ProfilerStep#2", 0, 3000).instant("5", 1500);
        for (int index = 0; index < 60; ++index) {
            const QString own = QStringLiteral(R"("o": {"v": 1, "deep": 2}, "v": %1, "V": %2, "a b": %3, "a.b": 4)")
                                    .arg(values[index % values.size()])
                                    .arg(index)
                                    .arg(index % 3);
            const int time = 37 * index % 1900;
            trace.op("op", own, index % 2 == 0 ? "gemm" : "5", time + 0.0005 * index, 1 + index % 40, own)
                .raw(QStringLiteral(R"({"ph": "X", "cat": "user_annotation", "name": "range", "pid": 9, "tid": 9, )"
                                    R"("ts": %1, "dur": %2, "args": {%3}})")
                        .arg(1000 + time)
                        .arg(index * index % 300)
                        .arg(own));
        }
        trace.raw(R"({"ph": "B", "name": "pair", "pid": 9, "tid": 8, "ts": 1, "args": {"v": 1, "V": 1}})")
            .raw(R"({"ph": "E", "pid": 9, "tid": 8, "ts": 2, "args": {"v": "end"}})");
        m_scratch.write(QStringLiteral("run/%1.json").arg(rank), trace.json());
    }
    QCOMPARE(run({"export", m_scratch.path("run"), "-o", m_scratch.path("run.sqlite")}).exitCode, 0);
}

void SqlLookupsTest::theRowsAreSqlites_data()
{
    QTest::addColumn<QString>("query");

    for (const QString table : {"events", "launches", "signposts"}) {
        QTest::newRow(qPrintable(table))
            << "SELECT args ->> 'v', typeof(args->>'v'), args ->> '$.V', args ->> 'a b', "
               "args ->> 'deep', args ->> 'a.b', args ->> '$.\"a.b\"', args ->> '$.o.v' FROM "
                + table;
    }
    QTest::newRow("operators") << "SELECT 1 - args ->> 'V', -args ->> 'V', '' || args ->> 'V', args ->> 'V' || 'x', "
                                  "args ->> 'o' ->> 'deep', 'args ->> ''v'' x' /* args ->> 'v' */, 2 * args ->> 'V', "
                                  "args ->> 'v' COLLATE NOCASE = 'GEMM' FROM launches";
    QTest::newRow("affinity") << "SELECT kernel = args ->> 'v', args ->> 'v' = step, args ->> 'v' = 5, "
                                 "args ->> 'v' = '5', args ->> 'v' < kernel FROM launches";
    QTest::newRow("a number's name for a text") << "SELECT count(*) FROM (SELECT kernel AS step FROM launches) k CROSS "
                                                   "JOIN events e ON e.args ->> 'v' = k.step";
    QTest::newRow("groups") << "SELECT args ->> 'v', count(*) FROM events GROUP BY args ->> 'v'";
    QTest::newRow("a subquery's args")
        << "SELECT args ->> 'V', (SELECT args ->> 'V' FROM (SELECT '{\"V\": -1}' AS args)) FROM launches";
    QTest::newRow("named by its text") << "SELECT \"args ->> 'V'\" FROM (SELECT args ->> 'V' FROM launches)";
    QTest::newRow("all columns") << "SELECT * FROM (SELECT args ->> 'V', * FROM signposts)";

    const QString within = " BETWEEN s.start_ns AND s.start_ns + s.duration_ns";
    for (const QString& condition : QStringList{"l.start_ns" + within, "l.rank = s.rank AND l.issued_ns" + within,
             "s.start_ns <= l.start_ns AND l.start_ns < s.duration_ns + s.start_ns", "l.start_ns > s.start_ns",
             "l.start_ns < s.start_ns + s.duration_ns AND s.start_ns < l.start_ns + l.duration_ns",
             "l.start_ns BETWEEN s.start_ns AND s.start_ns + s.duration_ns * 2", "l.start_ns NOT" + within,
             "l.start_ns BETWEEN '' || s.start_ns AND 'x'", "l.start_ns = s.start_ns",
             "l.args ->> 'v' = s.args ->> 'v'", "l.args ->> 'v' = s.step", "l.args ->> 'v' = s.name",
             "l.kernel = s.args ->> 'v'", "l.args ->> 'a b' = s.args ->> 'a b' AND l.start_ns" + within}) {
        for (const QString tables : {"launches l LEFT JOIN signposts s", "signposts s LEFT JOIN launches l"}) {
            QTest::newRow(qPrintable(tables + " ON " + condition))
                << "SELECT l.event_id, count(*), count(s.name), sum(s.occurrence), sum(s.rank) FROM " + tables + " ON "
                    + condition + " GROUP BY 1";
        }
    }
}

void SqlLookupsTest::theRowsAreSqlites()
{
    QFETCH(const QString, query);
    const nlohmann::json rows = rowsOf({"sql", query, m_scratch.path("run")});
    QVERIFY(!rows.empty());
    QCOMPARE(rows.dump(), rowsOf({"llo-query", "--db_path", m_scratch.path("run.sqlite"), "--query", query}).dump());
}

void SqlLookupsTest::theDocumentedFormsParseNoRecord()
{
    const auto programOf
        = [&](const QString& query) { return cellsOf({"sql", "EXPLAIN " + query, m_scratch.path("run")}, {"opcode"}); };
    QVERIFY(programOf("SELECT args -> 'v' FROM events").contains("Function"));
    QVERIFY(!programOf("SELECT args ->> 'v' FROM events").contains("Function"));
    QVERIFY(!programOf("SELECT 1 FROM launches l JOIN signposts s ON l.args ->> 'v' = s.args ->> 'v'")
            .contains("Function"));
    QVERIFY(!programOf("SELECT 1 FROM launches l LEFT JOIN signposts s ON l.start_ns BETWEEN s.start_ns AND "
                       "s.start_ns + s.duration_ns")
            .contains(QRegularExpression(R"(\bAdd\b)")));
}

void SqlLookupsTest::hiddenColumnsStayHidden()
{
    const QString query = "SELECT count(*) AS n FROM pragma_table_info('events') WHERE name LIKE 'kernlane%' OR "
                          "(SELECT max(args ->> 'V') FROM events) != 59";
    QCOMPARE(cellsOf({"sql", query, m_scratch.path("run")}, {"n"}), "0");
    QVERIFY(!run({"sql", "SELECT args ->> 'v', kernlane FROM events", m_scratch.path("run")}).err.contains("argument"));
}

void SqlLookupsTest::anArgumentLosesItsSecrets()
{
    const QString secrets = R"("token": "abcdef123", "env": {"A": "b"}, "list": ["password=abcdef123"], "secret": 4)";
    const QString path = m_scratch.write("secrets.json", KinetoTrace().op("op", {}, "k", 0, 1, secrets).json());
    QCOMPARE(cellsOf({"sql",
                         "SELECT args ->> 'token' a, args ->> 'env' b, args ->> 'list' c, args ->> 'secret' d "
                         "FROM launches",
                         path},
                 {"a", "b", "c", "d"}),
        R"([removed] [removed] ["password=[removed]"] 4)");
}

void SqlLookupsTest::manyRowsOnAnyNumberOfThreads()
{
    constexpr std::int64_t count = 40'000;
    KinetoTrace trace;
    for (int index = 0; index < count; ++index) {
        trace.raw(
            QStringLiteral(R"({"ph": "X", "name": "e", "pid": 1, "tid": 1, "ts": %1, "dur": 1, "args": {"n": %1}})")
                .arg(index));
    }
    const QueryRuns runs{select(loadBytes(trace.json()), {})};
    const char* const query = "SELECT count(*) FROM events a JOIN events b ON b.args ->> 'n' = a.args ->> 'n' "
                              "WHERE 1000 * (a.args ->> 'n') = b.start_ns";
    for (const unsigned threads : {1, 4}) {
        QVERIFY(runQuery(query, runs, {}, nullptr, threads).columns.front().cell(0) == Cell(count));
    }
    const std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, runQuery(query, runs, stop.get_token()));
}

const bool hasSqlLookups = registerSuite<SqlLookupsTest>("sql_lookups");

} // namespace kernlane::test

#include "sql_lookups_test.moc"
