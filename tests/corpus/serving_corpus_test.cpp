#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class ServingCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void iterationsAreFoundWithoutTheirMarks();
    void anExpressionMakesAStepOfAnEnginesMark();
};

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

const bool hasServingCorpus = registerSuite<ServingCorpusTest>("serving_corpus");

} // namespace kernlane::test

#include "serving_corpus_test.moc"
