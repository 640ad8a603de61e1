#include "model/export/scope_export.h"
#include "model/reports/launches/details.h"
#include "model/sql/query.h"
#include "model/trace/column_access.h"
#include "model/vendors/gpu/gpu_columns.h"
#include "model/vendors/tenstorrent/tenstorrent_data.h"
#include "parsers/formats/chrome/argument_columns.h"
#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <deque>

namespace kernlane::test {

class ColumnsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anyNumberOfColumnsKeepTheirTypes();
    void noOptionalColumnHasTheNameOfAFixedOne();
    void valuesFollowSortedLaunches();
    void newColumnsSurviveExports_data();
    void newColumnsSurviveExports();
    void anArgumentOfAnotherEventIsASliceColumn();
    void neededColumnsAreKeptForAnyNumberOfRanks_data();
    void neededColumnsAreKeptForAnyNumberOfRanks();
    void aReaderStoresOnlyTheColumnsThatAreAskedFor();
    void aNeededSliceColumnIsKeptForManyRanks();
};

namespace {

// No reader, table or export knows these columns.
constexpr TextColumn layoutTestColumn("layout", "Layout", "A text");
constexpr IntegerColumn tilesTestColumn("tiles", "Tiles", "An integer", ColumnRole::LaunchSetting);
constexpr RealColumn ratioTestColumn("ratio", "Ratio", "A real");

/// Three launches, which are added in reverse order of time. The second has no values.
TracePtr traceWithNewColumns(std::int64_t tiles)
{
    Source source{.name = "made", .launchColumns = {layoutTestColumn, tilesTestColumn, ratioTestColumn, bytesColumn}};
    const auto add = [&](std::int64_t start, std::initializer_list<NamedValue> values) {
        source.launches.add({.start = start * unitUs.length,
            .duration = unitUs.length,
            .kernel = source.strings.intern("gemm"),
            .values = internValues(source.strings, values)});
    };
    add(30,
        {bytesColumn.parse("9007199254740993"), layoutTestColumn.parse("007"),
            ratioTestColumn.parse("0.0001220703125")});
    add(20, {tilesTestColumn.parse("many"), layoutTestColumn.parse("")});
    add(10, {tilesTestColumn.with(Maybe(tiles)), layoutTestColumn.parse("row"), ratioTestColumn.parse("2")});
    sortLaunchesByIssueTime(source);
    std::vector<Source> sources;
    sources.push_back(std::move(source));
    return std::make_shared<const Trace>("made", std::move(sources));
}

void verifyNewColumns(const Trace& trace)
{
    QVERIFY(valueIn(trace, LaunchRef{0, 0}, tilesTestColumn) == 0);
    QVERIFY(valueIn(trace, LaunchRef{0, 0}, layoutTestColumn) == "row");
    QVERIFY(valueIn(trace, LaunchRef{0, 0}, ratioTestColumn) == 2.0);
    QVERIFY(!valueIn(trace, LaunchRef{0, 1}, tilesTestColumn) && !valueIn(trace, LaunchRef{0, 1}, layoutTestColumn));
    QVERIFY(valueIn(trace, LaunchRef{0, 2}, bytesColumn) == (std::int64_t{1} << 53) + 1);
    QVERIFY(valueIn(trace, LaunchRef{0, 2}, layoutTestColumn) == "007");
    QVERIFY(valueIn(trace, LaunchRef{0, 2}, ratioTestColumn) == 1.0 / 8192);
    QVERIFY(hasColumn(trace, ratioTestColumn) && !hasColumn(trace, registersColumn));
}

/// A kernel with 32 + `rank` registers, and a host op with the same argument.
QByteArray rankWithRegisters(int rank)
{
    const QString event = R"({"ph": "X", "cat": "%1", "name": "%1", "pid": 1, "tid": 1, "ts": %2, "dur": %2,)"
                          R"( "args": {"registers per thread": %3}})";
    KinetoTrace trace;
    trace.rank(rank, 8).raw(event.arg("kernel").arg(10 + rank).arg(32 + rank)).raw(event.arg("cpu_op").arg(1).arg(7));
    return trace.launch("plain", 100, 1).json();
}

TracePtr loadWithNeeds(const QString& folder, const Needs& needs)
{
    LoadResult loaded = load({{folder.toStdString()}}, {.read = {.needs = needs}});
    return asOneRun(loaded);
}

} // namespace

void ColumnsTest::anyNumberOfColumnsKeepTheirTypes()
{
    std::deque<std::string> names;
    std::vector<NamedValue> values;
    values.reserve(301);
    for (std::int64_t number = 0; number < 300; ++number) {
        values.push_back({names.emplace_back("c" + std::to_string(number)), -number * number});
    }
    const std::string_view withZeroByte("a\0b", 3);
    values.push_back(layoutTestColumn.parse(withZeroByte));
    StringPool strings;
    const StringId id = internValues(strings, values);

    QVERIFY(internValues(strings, values) == id);
    QVERIFY(decodeValue(strings[id], IntegerColumn("c299", "", "")) == ColumnValue(std::int64_t{-89'401}));
    QVERIFY(decodeValue(strings[id], layoutTestColumn) == ColumnValue(withZeroByte));
    QVERIFY(decodeValue(strings[id], IntegerColumn("c300", "", "")) == ColumnValue());
    QVERIFY(internValues(strings, {tilesTestColumn.with(Maybe<std::int64_t>())}) == StringId::Empty);
}

void ColumnsTest::valuesFollowSortedLaunches()
{
    const TracePtr trace = traceWithNewColumns(0);
    verifyNewColumns(*trace);
    const std::vector<Field> fields = launchDetails(*trace, *trace->recordedSteps(), {{0, 0}, unitUs.length}).fields;
    const auto layout = std::ranges::find(fields, "Layout", &Field::name);
    QVERIFY(layout != fields.end() && layout->value == "row");
}

void ColumnsTest::newColumnsSurviveExports_data()
{
    QTest::addColumn<QString>("ending");
    QTest::newRow("SQLite") << ".sqlite";
    QTest::newRow("JSON") << ".json";
}

void ColumnsTest::newColumnsSurviveExports()
{
    QFETCH(const QString, ending);
    const Scratch scratch;
    const QString before = scratch.path("before" + ending);
    const QString after = scratch.path("after" + ending);
    exportScope(select(traceWithNewColumns(0), {}), before.toStdString(), {});
    exportScope(select(traceWithNewColumns(16), {}), after.toStdString(), {});

    verifyNewColumns(*loadFile(before));
    QCOMPARE(cellsOf({"launches", after}, {"layout", "tiles"}), "row 16 | - - | 007 -");
    VERIFY_CONTAINS(run({"compare", before, after, "--format", "csv"}).out, "tiles 0 → 16");
}

void ColumnsTest::anArgumentOfAnotherEventIsASliceColumn()
{
    Scratch scratch;
    const QString trace = scratch.write("trace.json", rankWithRegisters(0));
    const QString database = scratch.path("export.sqlite");
    const QString json = scratch.path("export.json");
    QCOMPARE(run({"export", trace, "-o", database}).exitCode, 0);
    QCOMPARE(run({"export", database, "-o", json}).exitCode, 0);

    for (const QString& path : {trace, database, json}) {
        QCOMPARE(cellsOf({"launches", path}, {"kernel", "registers"}), "kernel 32 | plain -");
        QCOMPARE(cellsOf({"sql", "SELECT name, registers FROM events WHERE registers", path}, {"name", "registers"}),
            "cpu_op 7");
    }
}

void ColumnsTest::neededColumnsAreKeptForAnyNumberOfRanks_data()
{
    QTest::addColumn<int>("ranks");
    for (const int ranks : {1, 2, 3, 7}) {
        QTest::addRow("%d", ranks) << ranks;
    }
}

void ColumnsTest::neededColumnsAreKeptForAnyNumberOfRanks()
{
    QFETCH(const int, ranks);
    Scratch scratch;
    for (int rank = 0; rank < ranks; ++rank) {
        scratch.write(QStringLiteral("%1.csv").arg(rank),
            QStringLiteral(
                "OP CODE,OP TYPE,CORE COUNT,DEVICE KERNEL DURATION [ns],INPUT_0_W,INPUT_0_Z,INPUT_0_Y,"
                "INPUT_0_X\nAdd,tt_dnn_device,8,10%1,1,1,32[20],%1\nAdd,tt_dnn_device,8,20%1,1,1,64[20],%1\n")
                .arg(rank)
                .toUtf8());
    }
    const TracePtr asked
        = loadWithNeeds(scratch.path(), {.events = false, .allColumns = false, .columns = {paddedShapeColumn.name}});
    const TracePtr all = loadWithNeeds(scratch.path(), {.events = false});
    const TracePtr unasked = loadWithNeeds(scratch.path(), launchesOnly);

    QCOMPARE(asked->sourceCount(), static_cast<std::uint32_t>(ranks));
    for (std::uint32_t rank = 0; rank < asked->sourceCount(); ++rank) {
        for (const TracePtr& trace : {asked, all}) {
            QCOMPARE(trace->source(rank).launches.isPacked(), ranks > 2);
            QVERIFY(valueIn(*trace, LaunchRef{rank, 0}, paddedShapeColumn) == "1,1,32," + std::to_string(rank));
            QVERIFY(valueIn(*trace, LaunchRef{rank, 1}, paddedShapeColumn) == "1,1,64," + std::to_string(rank));
        }
        QVERIFY_THROWS_EXCEPTION(std::logic_error, valueIn(*unasked, LaunchRef{rank, 0}, paddedShapeColumn));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, hasColumn(*unasked, paddedShapeColumn));
        QVERIFY(valueIn(*unasked, LaunchRef{rank, 1}, coreCountColumn) == 8);
    }
}

void ColumnsTest::noOptionalColumnHasTheNameOfAFixedOne()
{
    // The sample of each format covers the columns of the other readers.
    const SelectionPtr plain = select(loadBytes(KinetoTrace().launch("gemm", 0, 1).json()), {});
    for (const char* table : {"launches", "events"}) {
        const Table fixed = runQuery(std::string("SELECT * FROM ") + table, QueryRuns{plain});
        QVERIFY(fixed.find("start_ns"));
        for (const chrome::ArgumentColumn& each : chrome::argumentColumns) {
            QVERIFY2(!fixed.find(each.column.name), std::string(each.column.name).c_str());
        }
    }
}

void ColumnsTest::aReaderStoresOnlyTheColumnsThatAreAskedFor()
{
    Scratch scratch;
    scratch.write("ops.csv",
        "OP CODE,OP TYPE,CORE COUNT,DEVICE KERNEL DURATION [ns],INPUT_0_W,INPUT_0_Z,INPUT_0_Y,INPUT_0_X\n"
        "Add,tt_dnn_device,8,10,1,1,32[20],4\n");
    const auto stored = [&](const Needs& needs, const ColumnKey& column) {
        const TracePtr trace = loadWithNeeds(scratch.path(), needs);
        return valueText(decodeValue(trace->text({0, 0}, &Launch::values), column));
    };
    QCOMPARE(stored({}, paddedShapeColumn), "1,1,32,4");
    QCOMPARE(stored(launchesOnly, paddedShapeColumn), "");
    QCOMPARE(stored(launchesOnly, coreCountColumn), "8");
}

void ColumnsTest::aNeededSliceColumnIsKeptForManyRanks()
{
    Scratch scratch;
    for (int rank = 0; rank < 4; ++rank) {
        scratch.write(QStringLiteral("%1.json").arg(rank), rankWithRegisters(rank));
    }
    const TracePtr asked
        = loadWithNeeds(scratch.path(), {.events = false, .allColumns = false, .columns = {registersColumn.name}});
    const TracePtr unasked = loadWithNeeds(scratch.path(), launchesOnly);

    for (std::uint32_t rank = 0; rank < 4; ++rank) {
        QVERIFY(valueIn(*asked, SliceRef{rank, 1}, registersColumn) == 7);
        QVERIFY(unasked->source(rank).launches.isPacked());
        QVERIFY(valueIn(*unasked, LaunchRef{rank, 0}, registersColumn) == 32 + rank);
    }
}

const bool hasColumnsSuite = registerSuite<ColumnsTest>("columns");

} // namespace kernlane::test

#include "columns_test.moc"
