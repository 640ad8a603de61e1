#include "model/vendors/gpu/graphs.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class ServingCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void iterationsAreFoundWithoutTheirMarks();
    void anExpressionMakesAStepOfAnEnginesMark();
    void theEnginesMarksAreSteps();
    void aNestedMarkIsNoStepButKeepsItsFigures();
    void graphsAreTotalledWithoutTheirCapture();
    void theCaptureNamesEveryReplayedKernel();
    void theCaptureOfAnotherModelIsRefused();
};

namespace {

QString vllmFile(const QString& part) { return corpusFile("serving/vllm-piecewise-" + part + ".json.gz"); }

nlohmann::json expectedGraphs()
{
    return expectedFigures("serving")["files"]["vllm-piecewise-replay.json.gz"]["graphs"];
}

/// "8192,3072;8192,32;;" for [[8192, 3072], [8192, 32], [], []].
std::string shapeOfDims(const nlohmann::json& dims)
{
    QStringList inputs;
    for (const nlohmann::json& input : dims) {
        inputs << QString::fromStdString(input.dump()).remove('[').remove(']');
    }
    return inputs.join(';').toStdString();
}

} // namespace

void ServingCorpusTest::iterationsAreFoundWithoutTheirMarks()
{
    const nlohmann::json expected = expectedFigures("serving")["unmarked"];
    QCOMPARE(expected.size(), 8U);
    for (const auto& [name, launches] : expected.items()) {
        const QStringList command{
            "steps", corpusFile("serving/" + QString::fromStdString(name)), "--step-marks", "auto"};
        QStringList counts;
        for (const int count : launches) {
            counts << QString::number(count);
        }
        if (counts.empty()) {
            VERIFY_CONTAINS(run(command).err, "do not repeat as a whole");
        } else {
            QCOMPARE(cellsOf(command, {"launches"}), counts.join(" | "));
        }
    }
}

void ServingCorpusTest::anExpressionMakesAStepOfAnEnginesMark()
{
    const nlohmann::json files = expectedFigures("serving")["files"];
    for (const char* name : {"vllm-piecewise-replay.json.gz", "sglang-prefill.json.gz"}) {
        const nlohmann::json& step = files[name]["steps"][0];
        QCOMPARE(cellsOf({"steps", corpusFile(QString("serving/") + name), "--step-marks", R"(/^(execute_\d|step\[)/)"},
                     {"launches", "total_ns", "duration_ns"}),
            QString::fromStdString(
                step["launches"].dump() + ' ' + step["total_ns"].dump() + ' ' + step["duration_ns"].dump()));
    }
}

void ServingCorpusTest::theEnginesMarksAreSteps()
{
    const nlohmann::json files = expectedFigures("serving")["files"];
    QCOMPARE(files.size(), 3U);
    for (const auto& [name, file] : files.items()) {
        const QString path = corpusFile("serving/" + QString::fromStdString(name));
        QCOMPARE(totalsOf({path}), totalsText(file["launches"], file["total_ns"]));
        nlohmann::json rows = rowsOf({"steps", path});
        QCOMPARE(rows.size(), file["steps"].size());
        for (nlohmann::json& row : rows) {
            const TracePtr trace = loadFile(path);
            const Source& source = trace->source(0);
            const StepLoad& load = source.stepLoads.at(0);
            row["name"] = source.strings[std::ranges::find(source.signposts, 0, &Signpost::step)->name];
            row["decode_requests"] = *load.decodeRequests;
            row["prefill_requests"] = *load.batch - *load.decodeRequests;
            row["decode_tokens"] = *load.decodeTokens;
            row["prefill_tokens"] = *load.tokens - *load.decodeTokens;
            for (const auto& [figure, value] : file["steps"][0].items()) {
                QVERIFY2(row[figure] == value, nlohmann::json({name, figure, row[figure]}).dump().c_str());
            }
        }
    }
}

void ServingCorpusTest::aNestedMarkIsNoStepButKeepsItsFigures()
{
    const nlohmann::json mark = expectedFigures("serving")["files"]["sglang-prefill.json.gz"]["nested_marks"][0];
    const std::string name = mark["name"];
    nlohmann::json row = rowsOf(
        {"steps", corpusFile("serving/sglang-prefill.json.gz"), "--step-marks", QString::fromStdString(name)})[0];
    const StepLoad load = parseServingMark(name);
    row.update({{"name", name}, {"phase", load.phase}, {"batch", *load.batch}, {"tokens", *load.tokens}});
    for (const auto& [figure, value] : mark.items()) {
        QVERIFY2(row[figure] == value, figure.c_str());
    }
}

void ServingCorpusTest::graphsAreTotalledWithoutTheirCapture()
{
    const nlohmann::json expected = expectedGraphs();
    for (const QStringList& inputs : {QStringList{vllmFile("replay")}, {vllmFile("replay"), vllmFile("capture")}}) {
        std::vector<int> launches(expected["graph_calls"].get<std::size_t>());
        for (const nlohmann::json& row : rowsOf(QStringList{"kernels", "--by", "graph"} + inputs)) {
            if (!row["graph"].is_null()) {
                const std::string graph = row["graph"];
                QVERIFY(row["replays"] == 1);
                launches.at(std::stoul(graph.substr(graph.find_last_of(" /") + 1))) = row["launches"];
            }
        }
        QCOMPARE(nlohmann::json(launches).dump(), expected["launches_per_graph"].dump());
    }
    const nlohmann::json largest = rowsOf({"kernels", vllmFile("replay"), "--by", "op"})[0];
    QVERIFY(largest["op"] == "replayed from a graph");
    QVERIFY(largest["launches"] == expected["launches"].get<int>() - expected["with_op_before"].get<int>());
    QVERIFY(largest["total_ns"] == expected["total_ns"]);
}

void ServingCorpusTest::theCaptureNamesEveryReplayedKernel()
{
    const nlohmann::json expected = expectedGraphs();
    const QString capture = corpusFile("serving/" + QString::fromStdString(expected["capture"]));
    const auto query
        = [&](const QString& sql) { return rowsOf({"sql", sql, vllmFile("replay"), "--capture", capture}); };
    const nlohmann::json counts
        = query("SELECT count(*) AS launches, count(op) AS with_op, count(shape) AS with_shape, "
                "count(DISTINCT graph) AS captured_graphs, 1.0 * count(op) / count(*) AS share_with_op FROM launches "
                "WHERE graph LIKE 'capture_8192_PIECEWISE/%'")[0];
    for (const auto& [figure, value] : counts.items()) {
        QVERIFY2(expected[figure] == value, figure.c_str());
    }
    nlohmann::json groups = expected["by_op_and_shape"];
    for (nlohmann::json& group : groups) {
        group["shape"] = shapeOfDims(group["input_dims"]);
        group.erase("input_dims");
    }
    QCOMPARE(query("SELECT op, shape, count(*) AS launches, sum(duration_ns) AS total_ns FROM launches "
                   "WHERE graph IS NOT NULL GROUP BY 1, 2 ORDER BY 4 DESC")
                 .dump(),
        groups.dump());
    QCOMPARE(query("SELECT count(dtype) AS typed, count(*) AS n FROM launches WHERE graph NOTNULL").dump(),
        R"([{"n":361,"typed":361}])");
    QCOMPARE(totalsOf({vllmFile("replay"), capture}), totalsOf({vllmFile("replay")}));
}

void ServingCorpusTest::theCaptureOfAnotherModelIsRefused()
{
    const QString training = corpusFile("chrome-json/diff/test.json.gz");
    const Outcome outcome = run({"kernels", training, "--by", "op", "--capture", vllmFile("capture")});
    VERIFY_CONTAINS(outcome.err, "the capture is refused");
    QCOMPARE(outcome.out, run({"kernels", training, "--by", "op"}).out);
}

const bool hasServingCorpus = registerSuite<ServingCorpusTest>("serving_corpus");

} // namespace kernlane::test

#include "serving_corpus_test.moc"
