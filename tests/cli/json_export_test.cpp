#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

#include <QProcess>

namespace kernlane::test {

class JsonExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void otherToolsFindAChromeTrace();
    void signpostsThatAreOnlyRowsAreDrawnToo();
    void countersFlowsAndOpenSlicesComeBack();
    void picosecondsAndMergedChipsComeBack();
    void aRewrittenExportIsReadByItsEvents();
    void aCutOrNewerExportIsRefused();
    void theNameChoosesTheKindAndNoInputIsOverwritten();
};

namespace {

QString exportedJson(Scratch& scratch, const QStringList& arguments)
{
    const Outcome outcome = run(QStringList{"export", "-o", scratch.path("out.json")} + arguments);
    if (outcome.exitCode != 0) {
        qFatal("%s", qPrintable(outcome.err));
    }
    return scratch.path("out.json");
}

/// "ph cat name ts dur" of the events with these phases.
QString eventsIn(const QByteArray& json, std::string_view phases)
{
    QStringList lines;
    const nlohmann::json trace = nlohmann::json::parse(json.toStdString());
    for (const nlohmann::json& event : trace.at("traceEvents")) {
        if (phases.find(event.at("ph").get<std::string>()) != std::string_view::npos) {
            lines << QStringLiteral("%1 %2 %3 %4 %5")
                         .arg(event["ph"].get<std::string>().c_str(), event["cat"].get<std::string>().c_str(),
                             event["name"].get<std::string>().c_str())
                         .arg(event["ts"].get<double>())
                         .arg(event.value("dur", -1.0));
        }
    }
    return lines.join(" | ");
}

} // namespace

void JsonExportTest::otherToolsFindAChromeTrace()
{
    const Scratch scratch;
    const QString out = scratch.path("step.JSON.gz");
    QCOMPARE(run({"export", fixture("rocprof/run"), "--within", "step, \"warm\"", "-o", out}).exitCode, 0);
    QProcess gzip;
    gzip.start("gzip", {"--decompress", "--stdout", out});
    QVERIFY(gzip.waitForFinished());
    QCOMPARE(gzip.exitCode(), 0);
    QCOMPARE(eventsIn(gzip.readAllStandardOutput(), "Xisf"),
        "X kernel void scale<float, 4>(float*, int) 4 1.001 | X cuda_runtime hipLaunchKernel 0.1 0.1 | "
        "X user_annotation step, \"warm\" 0 1 | s ac2g ac2g 0.1 -1 | f ac2g ac2g 4 -1");
}

void JsonExportTest::signpostsThatAreOnlyRowsAreDrawnToo()
{
    Scratch scratch;
    const QString out = exportedJson(scratch, {fixture("tt-ops-csv/two-chips-signposts.csv")});
    QCOMPARE(eventsIn(contentOf(out), "i"), "i user_annotation start 9 -1 | i user_annotation stop 15 -1");
    QCOMPARE(cellsOf({"signposts", out}, {"name"}), "start | stop");
}

void JsonExportTest::countersFlowsAndOpenSlicesComeBack()
{
    Scratch scratch;
    const QString in = scratch.write("in.json", R"([
        {"ph": "X", "name": "a\n\"b\"", "pid": 1, "tid": 1, "ts": 1, "dur": 2, "args": {"list": [1,
            2]}},
        {"ph": "B", "name": "open", "pid": 1, "tid": 2, "ts": 4},
        {"ph": "X", "name": "timeless", "pid": 1, "tid": 2, "dur": 1},
        {"ph": "s", "name": "f", "id": 1, "pid": 1, "tid": 1, "ts": 2},
        {"ph": "f", "bp": "e", "name": "f", "id": 1, "pid": 1, "tid": 2, "ts": 5},
        {"ph": "C", "name": "load", "pid": 1, "ts": 9, "args": {"cpu": 0.1}}])");
    QCOMPARE(cellsOf({"sql", "SELECT count(*) AS n FROM flows, counters", in}, {"n"}), "1");
    QCOMPARE(tablesOf(exportedJson(scratch, {in})), tablesOf(in));
}

void JsonExportTest::picosecondsAndMergedChipsComeBack()
{
    Scratch scratch;
    const QString profile
        = scratch.write("a.pb", xplane::plane("/device:TPU:0", {{"XLA Ops", {{"%a = f32[] add()", 0, 1234}}}}));
    QCOMPARE(totalsOf({exportedJson(scratch, {profile})}), "1 1.234");
    QCOMPARE(totalsOf({exportedJson(scratch, {fixture("tt-ops-csv/two-chips-signposts.csv"), "--merge-devices"})}),
        "4 14200.5");
}

void JsonExportTest::aRewrittenExportIsReadByItsEvents()
{
    Scratch scratch;
    const QByteArray json = contentOf(exportedJson(scratch, {fixture("nsys-sqlite/two-processes.sqlite")}));
    const QString rewritten
        = scratch.write("pretty", nlohmann::ordered_json::parse(json.toStdString()).dump(2).c_str());
    QCOMPARE(cellsOf({"launches", rewritten, "--within", "step"}, {"device", "stream", "duration_ns"}),
        "0 7 1000 | 1 7 3000");
    VERIFY_CONTAINS(run({"info", rewritten}).err, "another program has rewritten");

    const QString windows = scratch.write("windows", "\xEF\xBB\xBF" + QByteArray(json).replace("\n", "\r\n"));
    QCOMPARE(tablesOf(windows), tablesOf(scratch.path("out.json")));
}

void JsonExportTest::aCutOrNewerExportIsRefused()
{
    Scratch scratch;
    const QByteArray json = contentOf(exportedJson(scratch, {fixture("nsys-sqlite/graph-nodes.sqlite")}));
    for (qsizetype size = 20; size < json.lastIndexOf(']'); size += 37) {
        const Outcome outcome = run({"kernels", scratch.write("cut", json.left(size))});
        QCOMPARE(outcome.exitCode, 3);
        VERIFY_CONTAINS(outcome.err, "cut short");
    }
    VERIFY_CONTAINS(
        run({"kernels", scratch.write("newer", QByteArray(json).replace("\"kernlane\":1", "\"kernlane\":99"))}).err,
        "newer kernlane");
}

void JsonExportTest::theNameChoosesTheKindAndNoInputIsOverwritten()
{
    Scratch scratch;
    const QByteArray json = KinetoTrace().launch("gemm", 1, 2).json();
    const QString in = scratch.write("in.json", json);
    QCOMPARE(run({"export", in, "-o", in}).exitCode, 3);
    QCOMPARE(contentOf(in), json);
    const Outcome unknown = run({"export", in, "-o", scratch.path("out.gz")});
    QCOMPARE(unknown.exitCode, 2);
    VERIFY_CONTAINS(unknown.err, ".json.gz");
}

const bool hasJsonExport = registerSuite<JsonExportTest>("json_export");

} // namespace kernlane::test

#include "json_export_test.moc"
