#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QDir>

namespace kernlane::test {

class LaunchFileCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRealRunKeepsItsFigures_data();
    void aRealRunKeepsItsFigures();
    void ranksThatAreExportedApartMakeOneRun();
};

namespace {

/// A comparison's rates need the ops' arguments, which a launch file lacks.
QString rowsWithoutRates(const QStringList& arguments)
{
    nlohmann::json rows = rowsOf(arguments);
    for (nlohmann::json& row : rows) {
        for (const char* rate : {"base_tflops", "cand_tflops", "base_gb_s", "cand_gb_s"}) {
            row.erase(rate);
        }
    }
    return QString::fromStdString(rows.dump(0));
}

/// The commands whose rows differ.
QStringList differingCommands(const QString& original, const QString& exported)
{
    QStringList differing;
    for (const QString command :
        {"kernels --by shape", "kernels --by graph", "steps", "collectives --group-size 8", "compare --by op"}) {
        const auto rows = [&](const QString& path) {
            return rowsWithoutRates(command.split(' ') + QStringList(command.startsWith("compare") ? 2 : 1, path));
        };
        if ((!command.endsWith("op") || run({"compare", "--by", "op", original, original}).exitCode == 0)
            && rows(original) != rows(exported)) {
            differing << command;
        }
    }
    return differing;
}

} // namespace

void LaunchFileCorpusTest::aRealRunKeepsItsFigures_data()
{
    QTest::addColumn<QString>("path");
    for (const char* name : {"chrome-json/amd-mi250.json.gz", "models/qwen-h100.json.gz", "serving",
             "tt-ops-csv/bh_8xp150_deepseek_v3_d_p.csv", "ascend/train-step", "ascend-profiles/db-level1.tar.gz",
             "ascend-profiles/text-level1.tar.gz", "triton-ndjson/complex_mapped.ndjson.gz",
             "xspace/tpu-v6e-offload.xplane.pb", "xspace/v100-bert-2020.xplane.pb", "nsys-sqlite/mfu_2gpu_after.sqlite",
             "rocprof/v3-decode"}) {
        QTest::newRow(name) << corpusFile(name);
    }
}

void LaunchFileCorpusTest::aRealRunKeepsItsFigures()
{
    QFETCH(const QString, path);
    const Scratch scratch;
    QCOMPARE(run({"export", path, "--launches-only", "-o", scratch.path("run.launches")}).exitCode, 0);
    QCOMPARE(differingCommands(path, scratch.path("run.launches")).join(", "), "");
}

void LaunchFileCorpusTest::ranksThatAreExportedApartMakeOneRun()
{
    const Scratch scratch;
    const QDir ranks(corpusFile("chrome-json/ranks"));
    for (const QString& name : ranks.entryList({"*.json*"})) {
        const QString out = scratch.path(name + ".launches");
        QCOMPARE(run({"export", ranks.filePath(name), "--launches-only", "-o", out}).exitCode, 0);
    }
    QCOMPARE(differingCommands(ranks.path(), scratch.path()).join(", "), "");
}

const bool hasLaunchFileCorpus = registerSuite<LaunchFileCorpusTest>("launch_file_corpus");

} // namespace kernlane::test

#include "launch_file_corpus_test.moc"
