#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"

#include <set>

namespace kernlane::test {

class TtxlaCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFigure_data();
    void everyFigure();
};

namespace {

nlohmann::json recordFigures(const nlohmann::json& row)
{
    nlohmann::json figures{{"dtypes", row["dtype"]}};
    for (const char* column :
        {"op_name", "shape", "output_shape", "success", "message", "test_start_ts", "test_end_ts"}) {
        figures[column] = row[column];
    }
    return figures;
}

} // namespace

void TtxlaCorpusTest::everyFigure_data() { addCorpusRows("tt-xla-op-by-op"); }

void TtxlaCorpusTest::everyFigure()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    const nlohmann::json tests = rowsOf({"ops", path});
    const nlohmann::json kernels = rowsOf({"kernels", path});
    const nlohmann::json models = rowsOf({"ops", path, "--by", "model"});

    nlohmann::json found{{"records", tests.size()}, {"kernels", kernels.size()}, {"total_ns", kernels[0]["total_ns"]},
        {"kernel_shape_pairs", rowsOf({"kernels", path, "--by", "shape"}).size()},
        {"first_record", recordFigures(tests[0])}, {"failures", nlohmann::json::array()}};
    for (const char* outcome : {"passed", "failed", "skipped"}) {
        found[outcome] = sumOf(models, outcome);
    }
    for (const nlohmann::json& model : models) {
        found["model_names"].push_back(model["model_name"]);
    }
    for (const nlohmann::json& failure : rowsOf({"ops", path, "--failed"})) {
        found["failures"].push_back(recordFigures(failure));
    }
    for (const nlohmann::json& op : rowsOf({"ops", path, "--by", "op"})) {
        found["records_by_op"][op["op_name"].get<std::string>()] = op["tests"];
    }
    std::set<std::string> triples;
    for (const nlohmann::json& test : tests) {
        triples.insert(test["op_name"].dump() + test["shape"].dump() + test["dtype"].dump());
        found["input_tensors"] = found.value("input_tensors", 0U) + test["inputs"].size();
        found["output_tensors"] = found.value("output_tensors", 0U) + test["outputs"].size();
        found["records_without_inputs"] = found.value("records_without_inputs", 0) + (test["inputs"].empty() ? 1 : 0);
    }
    found["kernel_shape_dtype_triples"] = triples.size();
    QCOMPARE(differences(found, expectedFigures("tt-xla-op-by-op").at("files").at(name.toStdString())), "");
}

const bool hasTtxlaCorpus = registerSuite<TtxlaCorpusTest>("ttxla_corpus");

} // namespace kernlane::test

#include "ttxla_corpus_test.moc"
