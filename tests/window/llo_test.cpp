#include "app/gui/pages/utilisation_view.h"
#include "model/sql/connection.h"
#include "model/vendors/tpu/llo_instructions.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "tests/support/xspace_writer.h"
#include "views/timeline/timeline_view.h"

#include <QLabel>

namespace kernlane::test {

class LloTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theTableHasEveryRow();
    void unitsAddUp();
    void statesAndFindingsOfEachLaunch();
    void memoryThatHidesBehindNothingIsFound();
    void namedQueries();
    void oddRecords();
    void theScopeTakesWholeLaunches();
    void utilisationIsTheMeanOverDevices();
    void loadingAgainReplacesOnlyItsTable();
    void queriesOnlyRead();
    void theWindowShowsUnitsLanesAndChart();
};

namespace {

QString lloCase(const QString& name) { return fixture("tpu-llo/synthetic-" + name + ".xplane.pb"); }

nlohmann::json lloExpected()
{
    return nlohmann::json::parse(contentOf(fixture("tpu-llo/synthetic-llo.expected.json")).toStdString());
}

QStringList sortedLines(QString text)
{
    QStringList lines = text.remove('\r').split('\n', Qt::SkipEmptyParts);
    lines.sort();
    return lines;
}

double picosecondsIn(const nlohmann::json& row, const std::string& column)
{
    return row.at(column + "_ns").get<double>() * 1000;
}

nlohmann::json unitFigures(const QStringList& scope)
{
    nlohmann::json units;
    for (const nlohmann::json& row : rowsOf(QStringList{"llo", lloCase("llo")} + scope)) {
        units[row["unit"].get<std::string>()] = {{"count", row["events"]}, {"total_ps", picosecondsIn(row, "total")},
            {"busy_ps", picosecondsIn(row, "busy")}};
    }
    return units;
}

} // namespace

void LloTest::theTableHasEveryRow()
{
    const QStringList expected = sortedLines(contentOf(fixture("tpu-llo/synthetic-llo.rows.csv")));
    QCOMPARE(sortedLines(run({"sql", "SELECT * FROM llo_events", lloCase("llo"), "--format", "csv"}).out), expected);

    const Scratch scratch;
    const QString database = scratch.path("llo.db");
    const Outcome loaded = run({"llo-load", lloCase("llo"), "--db_path", database});
    VERIFY_CONTAINS(loaded.out, "127 rows");
    QCOMPARE(loaded.err.count("warning:"), 1);
    QCOMPARE(
        sortedLines(
            run({"llo-query", "--db_path", database, "--query", "SELECT * FROM llo_events", "--format", "csv"}).out),
        expected);
    QCOMPARE(totalsOf({lloCase("llo")}), "3 98");
}

void LloTest::unitsAddUp()
{
    const nlohmann::json expected = lloExpected();
    QCOMPARE(differences(unitFigures({}), expected["units"]), "");
    QCOMPARE(differences(unitFigures({"--device", "0"}), expected["units_by_device"]["/device:TPU:0"]), "");
    QCOMPARE(differences(unitFigures({"--device", "1"}), expected["units_by_device"]["/device:TPU:1"]), "");
    // 35 of the 98 ns that the three launches' instructions span.
    QCOMPARE(cellsOf({"llo", lloCase("llo"), "--top", "1"}, {"unit", "busy_pct"}), "MXU 35.714286");
    for (const char* by : {"opcode", "bundle", "launch"}) {
        const nlohmann::json rows = rowsOf({"llo", lloCase("llo"), "--by", by});
        QCOMPARE(totalsText(sumOf(rows, "events"), sumOf(rows, "total_ns")), "91 140");
    }
}

void LloTest::statesAndFindingsOfEachLaunch()
{
    const nlohmann::json rows = rowsOf({"llo", lloCase("llo"), "--by", "launch"});
    const LloInstructionsPtr all = lloInstructions(select(loadFile(lloCase("llo")), {}));
    const Source& source = all->trace->source(0);
    nlohmann::json found;
    for (const LloLaunchSpan& stretch : all->stretches) {
        const nlohmann::json& row = rows.at(found.size());
        const LloFindings findings = findingsOf(stretch, source.strings);
        const Launch& launch = source.launches[*stretch.launch];
        nlohmann::json figures{{"device", "/device:TPU:" + row["device"].dump()}, {"kernel", row["kernel"]},
            {"start_ps", (*launch.start).count()}, {"duration_ps", (*launch.duration).count()},
            {"instructions", row["events"]}, {"span_ps", picosecondsIn(row, "span")},
            {"exposed_vector_ps", picosecondsIn(row, "exposed_vector")}, {"gaps", nlohmann::json::array()},
            {"late_start",
                {{"found", findings.names.ends_with("blocked_zero_init")}, {"delay_ps", picosecondsIn(row, "delay")},
                    {"first_compute", row["first_compute"]}, {"stores", findings.earlyStores},
                    {"loads_and_stores", findings.earlyLoads + findings.earlyStores}}}};
        for (const char* state :
            {"mxu_and_memory", "vector_and_memory", "compute_only", "memory_only", "scalar_only", "idle"}) {
            figures["states_ps"][state] = picosecondsIn(row, state);
        }
        for (const TimeRange gap : findings.gaps) {
            figures["gaps"].push_back({{"start_ps", gap.begin.count()}, {"duration_ps", gap.length().count()}});
        }
        found.push_back(figures);
    }
    QCOMPARE(differences(found, lloExpected()["by_launch"]), "");
    // Exposed vector time is 9 of 51 ns in the first, and 6 of 23.5 ns, just over a quarter, in the others.
    QCOMPARE(cellsOf({"llo", lloCase("llo"), "--by", "launch"}, {"findings"}),
        "runtime_scheduling_bubbles, blocked_zero_init | exposed_vector_bubbles | exposed_vector_bubbles");
}

void LloTest::memoryThatHidesBehindNothingIsFound()
{
    // Of 10 ns, a load runs 3 ns alone and 1 ns under the matrix unit.
    Scratch scratch;
    const QString path = scratch.write("run.pb",
        xplane::plane("/device:TPU:0",
            {{"VLD Instructions", {{"vld", 0, 4000}}}, {"MXU Instructions", {{"vmatmul", 3000, 7000}}}}));
    QCOMPARE(cellsOf({"llo", path, "--by", "launch"}, {"kernel", "findings"}),
        "- exposed_memory_bubbles, low_memory_compute_overlap");
}

void LloTest::namedQueries()
{
    const Scratch scratch;
    const QString database = scratch.path("llo.db");
    run({"llo-load", lloCase("llo"), "--db_path", database});
    const nlohmann::json queries = lloExpected()["queries"];
    for (const auto& [name, rows] : queries.items()) {
        QCOMPARE(differences(rowsOf({"llo-query", "--db_path", database, "--query", name.c_str()}), rows), "");
        QCOMPARE(differences(rowsOf({"sql", name.c_str(), lloCase("llo")}), rows), "");
    }
}

void LloTest::oddRecords()
{
    const auto cells = [](const QString& name, const QStringList& columns) {
        return cellsOf({"sql", "SELECT * FROM llo_events", lloCase(name)}, columns);
    };
    QCOMPARE(cells("line-origins", {"unit", "offset_ps", "start_ps"}), "MXU 0 1000000 | VLD 0 1010000");
    QCOMPARE(cellsOf({"llo", lloCase("line-origins"), "--by", "launch"}, {"mxu_and_memory_ns", "idle_ns"}), "0 6");
    QCOMPARE(cells("names", {"unit", "event_name", "bundle_number", "details"}),
        "VALU from_event - - | VALU from_metadata - - | VALU 18 7 - | VALU ID:99 - - | VALU vadd - ff01");
    QCOMPARE(cells("odd-numbers", {"bundle_number"}), "- | -");
    QCOMPARE(cells("no-instructions", {"line_name", "unit"}), "Source code -");
    QCOMPARE(cellsOf({"llo", lloCase("no-instructions"), "--by", "launch"}, {"findings"}), "");
    VERIFY_CONTAINS(run({"info", lloCase("no-instructions")}).err, "--xla_xprof_register_llo_debug_info=true");

    Scratch scratch;
    constexpr std::int64_t epoch = 1'700'000'000'000'000'000;
    const QString dated = scratch.write("run.pb",
        xplane::plane("/device:TPU:0",
            {{"LLO Instructions", {{"late", 500, 1}}, epoch + 10}, {"SALU Instructions", {{"early", 250, 1}}, epoch}}));
    QCOMPARE(cellsOf({"sql", "SELECT * FROM llo_events", dated}, {"unit", "start_ps"}), "OTHER 10500 | SALU 250");
}

void LloTest::theScopeTakesWholeLaunches()
{
    QCOMPARE(sumOf(rowsOf({"llo", lloCase("llo"), "--filter", "attention"}), "events"), 47);
    QCOMPARE(sumOf(rowsOf({"llo", lloCase("llo"), "--range", "1200ns..1201ns"}), "events"), 22);
}

void LloTest::utilisationIsTheMeanOverDevices()
{
    const TracePtr trace
        = loadBytes(xplane::plane("/device:TPU:0",
                        {{"MXU0 Instructions", {{"m", 0, 1500}}}, {"MXU1 Instructions", {{"m", 500, 1000}}}})
            + xplane::plane("/device:TPU:1", {{"MXU0 Instructions", {{"m", 0, 1000}, {"m", 3000, 1000}}}}));
    const LloUtilisation utilisation = utilisationOf(lloInstructions(select(trace, {}))->stretches, 4);
    QCOMPARE(utilisation.units.size(), 1);
    QCOMPARE(utilisation.units.front().second, (std::vector{1.0, 0.25, 0.0, 0.5}));
}

void LloTest::loadingAgainReplacesOnlyItsTable()
{
    Scratch scratch;
    const QString database = scratch.path("llo.db");
    run({"llo-load", lloCase("llo"), "--db_path", database});
    Connection(database.toStdString(), Connection::Access::Write, {})
        .execute("CREATE TABLE notes AS SELECT 'mine' AS note");
    QCOMPARE(run({"llo-load", lloCase("names"), "--db_path", database}).exitCode, 0);
    QCOMPARE(cellsOf({"llo-query", "--db_path", database, "--query", "SELECT count(*) n, note FROM llo_events, notes"},
                 {"n", "note"}),
        "5 mine");

    const QByteArray text = "This is no database, and someone needs it.";
    const QString other = scratch.write("notes.txt", text);
    QCOMPARE(run({"llo-load", lloCase("names"), "--db_path", other}).exitCode, 3);
    QCOMPARE(contentOf(other), text);
}

void LloTest::queriesOnlyRead()
{
    const Scratch scratch;
    const QString database = scratch.path("llo.db");
    QCOMPARE(run({"llo-query", "--db_path", database, "--query", "SELECT 1"}).exitCode, 3);
    QVERIFY(!QFile::exists(database));

    run({"llo-load", lloCase("names"), "--db_path", database});
    const QByteArray before = contentOf(database);
    QCOMPARE(run({"llo-query", "--db_path", database, "--query", "DROP TABLE llo_events"}).exitCode, 2);
    QCOMPARE(run({"llo-query", "--db_path", database, "--query", "SELECT 1", "-o", database}).exitCode, 3);
    QCOMPARE(contentOf(database), before);
}

void LloTest::theWindowShowsUnitsLanesAndChart()
{
    WindowDriver driver;
    driver.drop({lloCase("no-instructions")});
    driver.press(Qt::Key_6, Qt::ControlModifier);
    VERIFY_CONTAINS(driver.find<QLabel>("whyNot").text(), "has no LLO instructions. To record them on a TPU");

    driver.drop({lloCase("llo")});
    driver.press(Qt::Key_6, Qt::ControlModifier);
    QCOMPARE(driver.find<QLabel>("headline").text(), "91 instructions in 3 launches, over 98 ns");
    TablePanel& table = driver.table("llo");
    QCOMPARE(shownCells(table, {"unit", "busy_ns"}, 2), "MXU 35.0 | VLD 21.5");
    QCOMPARE(driver.exportCurrentTable(), run({"llo", lloCase("llo"), "--format", "csv"}).out.toUtf8());
    QCOMPARE(driver.find<UtilisationView>().chart()->series().size(), 7);
    // On each of two devices, a heading and eight lines of instructions.
    QCOMPARE(driver.find<TimelineView>("lloLanes").scene()->rows().size(), 18);

    clickRow(table, 0);
    driver.press(Qt::Key_Return);
    QCOMPARE(driver.window().workbench().currentPage(), "timeline");
    VERIFY_CONTAINS(driver.details(), "details: %15 = vmatmul");
    VERIFY_CONTAINS(driver.details(), "llo_scopes: synthetic_attention.1 > loop");

    driver.press(Qt::Key_6, Qt::ControlModifier);
    driver.type("filter", "matmul");
    WindowDriver::choose(*table.findChild<QComboBox*>(), "Launch");
    QCOMPARE(shownCells(table, {"device", "events"}), "0 22 | 1 22");
}

const bool hasLlo = registerSuite<LloTest>("llo");

} // namespace kernlane::test

#include "llo_test.moc"
