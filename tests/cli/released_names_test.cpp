#include "app/cli/command_line.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QJsonDocument>
#include <QProcess>

#include <sstream>

namespace kernlane::test {

/// Scripts depend on every name here. Names may be added; none may be changed or taken out.
class ReleasedNamesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void columns_data();
    void columns();
    void scopeFlags();
    void outputFlags();
    void values();
    void outputsOfTheirOwn();
    void flagsOfTheWindow();
    void exitCodes();

private:
    /// The words in capitals stand for files.
    [[nodiscard]] QStringList argumentsOf(const QString& command) const;
    [[nodiscard]] Outcome outcomeOf(const QString& command) const { return run(argumentsOf(command)); }

    Scratch m_scratch;
};

namespace {

/// Two steps of eight launches a kernel. Those of "wobbly" are spread far more widely than they differ.
QByteArray releasedTrace(double rising, double falling, double wobbly, const QString& own)
{
    KinetoTrace trace;
    trace.rank(0, 1)
        .instant("start", 0)
        .annotation("ProfilerStep#1", 1, 20'000)
        .annotation("ProfilerStep#2", 20'001, 20'000);
    for (int index = 0; index < 16; ++index) {
        const double time = 10 + index * 2500;
        trace.launch("rising", time, rising, "[[4]]").launch("falling", time + 300, falling, "[[4]]");
        trace.launch("steady", time + 600, 100, "[[4]]").launch(own, time + 900, 10, "[[4]]");
        trace.launch("wobbly", time + 1200, wobbly + (index * index * 37) % 190, "[[4]]");
    }
    return trace.launch("ncclDevKernel_AllReduce", 39'500, 1)
        .launch("Memcpy HtoD", 39'600, 1)
        .instant("stop", 50'000)
        .json();
}

} // namespace

QStringList ReleasedNamesTest::argumentsOf(const QString& command) const
{
    const QMap<QString, QString> files{{"TRACE", m_scratch.path("before.json")},
        {"AFTER", m_scratch.path("after.json")}, {"REPORT", fixture("tt-xla-op-by-op/several-tests.json")},
        {"LLO", fixture("tpu-llo/synthetic-llo.xplane.pb")}, {"TC", fixture("shape-comparison/ties/tc_trace.json")},
        {"PROF", fixture("shape-comparison/ties/prof.csv")}, {"CUT", fixture("chrome-json/cut-mid-event.json")}};
    QStringList words = QProcess::splitCommand(command);
    for (QString& word : words) {
        word = word.startsWith("OUT") ? m_scratch.path(word) : files.value(word, word);
    }
    return words;
}

void ReleasedNamesTest::initTestCase()
{
    m_scratch.write("before.json", releasedTrace(100, 200, 10, "dropped"));
    m_scratch.write("after.json", releasedTrace(200, 100, 16, "added"));
    QCOMPARE(outcomeOf("llo-load LLO --db_path OUT.db").exitCode, 0);
    QCOMPARE(outcomeOf("export TRACE -o OUT.sqlite").exitCode, 0);
}

void ReleasedNamesTest::columns_data()
{
    QTest::addColumn<QString>("columns");
    const auto add
        = [](const QString& command, const QString& columns) { QTest::newRow(qPrintable(command)) << columns; };
    const QString totals
        = "kernel kind launches total_ns share_pct mean_ns median_ns min_ns max_ns p95_ns stddev_ns hash";
    const QString launches = "kernel launch rank device stream start_ns duration_ns shape dtype op grid block line";
    const QString signposts = "name occurrence rank start_ns duration_ns";
    const QString changes = "kernel shape base_launches cand_launches base_ns cand_ns delta_ns delta_pct "
                            "count_effect_ns speed_effect_ns verdict";
    const QString tests = "github_job_id full_test_name test_start_ts test_end_ts test_duration test_case_name "
                          "filepath success skipped message config frontend model_name op_kind op_name "
                          "framework_op_name inputs outputs op_params git_sha status card_type backend cause";
    const QString instructions
        = "device line_name event_name offset_ps duration_ps details source_info llo_scopes pallas_primitive "
          "source_call_stack bundle_number instruction_ordinal unit_id unit start_ps";

    add("info TRACE", "source format rank devices events launches signposts steps span_ns notices");
    add("signposts TRACE", signposts);
    add("steps TRACE",
        "step rank duration_ns launches total_ns device_span_ns compute_ns communication_ns memory_ns idle_ns");
    add("kernels TRACE", totals);
    add("kernels TRACE --by shape", totals + " shape dtype");
    for (const QString by : {"kernel", "op", "kind", "device", "rank"}) {
        add("kernels TRACE --by " + by, totals + ' ' + by);
    }
    add("launches TRACE", launches);
    add("launches TRACE --kernel rising --launch 0", launches + " args");
    for (const QString flag : {"--by shape", "--by kernel", "--by op", "--by kind", "--per auto", "--per total",
             "--per step", "--per launch"}) {
        add("compare TRACE AFTER " + flag, changes);
    }
    add("ops REPORT --by test --failed", tests);
    add("ops REPORT --baseline REPORT", tests + " change");
    for (const QString by : {"op", "cause", "model"}) {
        add("ops REPORT --by " + by, "tests passed failed skipped");
    }
    for (const QString by : {"unit", "opcode", "bundle"}) {
        add("llo LLO --by " + by, by + " events total_ns busy_pct");
    }
    add("llo-query --db_path OUT.db --query \"SELECT * FROM llo_events\"", instructions);
    for (const auto& [table, columns] : {std::pair<QString, QString>("launches", launches), {"signposts", signposts},
             {"sources", "id source format"}, {"tracks", "id source_id name"},
             {"events", "id track_id name start_ns duration_ns"}, {"op_tests", tests}, {"llo_events", instructions}}) {
        add("sql \"SELECT * FROM " + table + "\" TRACE", columns);
        // Read by SQLite alone, as another program would.
        add("llo-query --db_path OUT.sqlite --query \"SELECT * FROM " + table + '"', columns);
    }
}

void ReleasedNamesTest::columns()
{
    QFETCH(const QString, columns);
    const Outcome outcome = outcomeOf(QTest::currentDataTag() + QString(" --format csv"));
    QVERIFY2(outcome.exitCode == 0, qPrintable(outcome.err));
    const QStringList header = outcome.out.section("\r\n", 0, 0).split(',');
    for (const QString& column : columns.split(' ')) {
        QVERIFY2(header.contains(column), qPrintable(column));
    }
}

void ReleasedNamesTest::scopeFlags()
{
    const QString all
        = "--start start@0 --stop stop@-1 --signposts --within ProfilerStep#1@all --steps 1..2 --range 1.5ms..2s "
          "--rank 0 --device 0 --kind compute,communication,memory --filter /ing/ --merge-devices";
    QStringList commands{"compare TRACE AFTER " + QString(all).replace("--", "--base-"),
        "compare TRACE AFTER " + QString(all).replace("--", "--cand-")};
    for (const char* command : {"signposts", "steps", "kernels", "launches", "compare AFTER", "llo", "sql VALUES(1)",
             "export -o OUT.scope.json", "open"}) {
        commands << command + (" TRACE " + all);
    }
    for (const QString& command : commands) {
        const Outcome outcome = outcomeOf(command);
        QVERIFY2(outcome.exitCode == 0, qPrintable(command + ": " + outcome.err));
    }
}

void ReleasedNamesTest::outputFlags()
{
    for (const auto& [format, beginning] :
        {std::pair<QString, QString>("table", "Kernel"), {"csv", "kernel,"}, {"json", "["}, {"md", "| Kernel"}}) {
        QVERIFY(outcomeOf("kernels TRACE --format " + format).out.startsWith(beginning));
        QCOMPARE(outcomeOf("kernels TRACE -o OUT.list." + format).exitCode, 0);
        QVERIFY(contentOf(m_scratch.path("OUT.list." + format)).startsWith(beginning.toUtf8()));
    }
    QCOMPARE(cellsOf(argumentsOf("kernels TRACE --sort -kernel --top 2 --threads 1 --strict"), {"kernel"}),
        "wobbly | steady");
}

void ReleasedNamesTest::values()
{
    QCOMPARE(cellsOf(argumentsOf("kernels TRACE --by kind --sort kind"), {"kind"}), "communication | compute | memory");
    QCOMPARE(cellsOf(argumentsOf("compare TRACE AFTER --kind compute --sort kernel"), {"kernel", "verdict"}),
        "added new | dropped gone | falling faster | rising slower | steady same | wobbly noise");
}

void ReleasedNamesTest::outputsOfTheirOwn()
{
    QCOMPARE(outcomeOf("shape-compare --tc-trace TC --prof-trace PROF --output OUT.shapes").exitCode, 0);
    QVERIFY(contentOf(m_scratch.path("OUT.shapes"))
            .startsWith("kernel_type,shape_key,tc_dur_us,prof_dur_us,delta_pct,tc_count,prof_count,source\r\n"));
    QCOMPARE(outcomeOf("export TRACE -o OUT.json").exitCode, 0);
    QVERIFY(QJsonDocument::fromJson(contentOf(m_scratch.path("OUT.json")))["traceEvents"].isArray());
    QCOMPARE(outcomeOf("export TRACE -o OUT.json.gz").exitCode, 0);
    QVERIFY(contentOf(m_scratch.path("OUT.json.gz")).startsWith("\x1f\x8b"));
}

void ReleasedNamesTest::flagsOfTheWindow()
{
    for (const auto& [name, view] : {std::pair("overview", "overview"), {"timeline", "timeline"},
             {"kernels", "kernels"}, {"compare", "compare"}, {"ops", "ops"}, {"llo", "llo"}, {"sql", "sql"}}) {
        OpenRequest request;
        std::ostringstream text;
        runCommandLine({"open", "b", "--against", "a", "--view", name, "--screenshot", "f.png", "--size", "30x20"},
            {text, text}, [&](const OpenRequest& asked) {
                request = asked;
                return ExitCode::Done;
            });
        QVERIFY2(request.page == view, name);
        QVERIFY(request.baselinePaths == std::vector<std::filesystem::path>{"a"});
        QVERIFY(request.screenshot == "f.png" && request.size == std::pair(30, 20));
    }
}

void ReleasedNamesTest::exitCodes()
{
    for (const auto& [command, code] : {std::pair("info CUT", 0), {"compare TRACE TRACE --fail-above 5", 0},
             {"compare TRACE AFTER --fail-above 5", 1}, {"kernels", 2}, {"kernels TRACE --start nowhere", 2},
             {"launches TRACE --kernel nothing", 2}, {"launches TRACE --kernel rising --launch 16", 2},
             {"info CUT --strict", 3}, {"info OUT.missing", 3}, {"info TRACE -o OUT/no/folder", 3}}) {
        QVERIFY2(outcomeOf(command).exitCode == code, command);
    }
}

const bool hasReleasedNames = registerSuite<ReleasedNamesTest>("released_names");

} // namespace kernlane::test

#include "released_names_test.moc"
