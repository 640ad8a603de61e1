#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QProcess>

namespace kernlane::test {

class AscendCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFigure_data();
    void everyFigure();
    void theSplitIsTheVendors_data();
    void theSplitIsTheVendors();
    void levelZeroMatchesAcrossRuns();
};

namespace {

std::map<std::string, int> countsBy(const nlohmann::json& launches, const char* column, const std::string& prefix = {})
{
    std::map<std::string, int> counts;
    for (const nlohmann::json& launch : launches) {
        ++counts[prefix + (launch[column].is_string() ? launch[column].get<std::string>() : launch[column].dump())];
    }
    return counts;
}

/// Returns the folder that holds the ranks' folders.
QString unpackedProfile(const QString& name, const Scratch& scratch)
{
    QProcess::execute("tar", {"xzf", corpusFile("ascend-profiles/" + name), "-C", scratch.path()});
    return scratch.path();
}

/// The figures of a row of `steps` that are more than 0.1% from the vendor's.
QString departuresOf(const nlohmann::json& step, const nlohmann::json& vendors)
{
    QString departures;
    for (const auto& [ours, theirs] : {std::pair("step", "step"), {"compute_ns", "compute_ns"},
             {"communication_ns", "communication_ns"}, {"idle_ns", "free_ns"}}) {
        if (std::abs(step[ours].get<double>() / vendors[theirs].get<double>() - 1) > 0.001) {
            departures += QString::fromStdString(ours + (" is " + step[ours].dump()) + '\n');
        }
    }
    return departures;
}

} // namespace

void AscendCorpusTest::everyFigure_data() { addCorpusRows("ascend"); }

void AscendCorpusTest::everyFigure()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);

    const nlohmann::json info = rowsOf({"info", path}).at(0);
    const nlohmann::json kernels = rowsOf({"kernels", path});
    const nlohmann::json launches = rowsOf({"launches", path});
    const std::int64_t firstStart = info["origin_ns"].get<std::int64_t>()
        + rowsOf({"launches", path, "--sort", "start_ns"}).at(0)["start_ns"].get<std::int64_t>();
    nlohmann::json found{{"launches", info["launches"]}, {"kernels", kernels.size()},
        {"total_ns", sumOf(kernels, "total_ns")}, {"first_start_ns", firstStart}};
    if (name.endsWith(".csv")) {
        found["distinct_names"] = countsBy(launches, "instance").size();
        found["kernel_shape_pairs"] = rowsOf({"kernels", path, "--by", "shape"}).size();
        found["last_end_ns"] = firstStart + info["device_span_ns"].get<std::int64_t>();
        found["launches_by_step"] = countsBy(launches, "step");
        found["launches_by_core"] = countsBy(launches, "core");
        found["top_kernel"] = {
            {"name", kernels[0]["kernel"]}, {"launches", kernels[0]["launches"]}, {"total_ns", kernels[0]["total_ns"]}};
    } else {
        found["events"] = info["events"];
        found["complete_events"] = loadFile(path)->source(0).slices.size();
        found["launches_with_host_flow"] = std::ssize(launches) - countsBy(launches, "op")["null"];
        found["launches_by_step"] = countsBy(launches, "step", "ProfilerStep#");
    }
    nlohmann::json expected = expectedFigures("ascend").at("files").at(name.toStdString());
    if (!name.endsWith(".csv")) {
        // The figures count two MEMCPY_ASYNC tasks, which are no launches. The file's own lane `Computing` has 274.
        expected.update({{"launches", 274}, {"kernels", 92}, {"total_ns", 1'788'267},
            {"launches_by_step", {{"ProfilerStep#1", 274}}}});
    }
    QCOMPARE(differences(found, expected), "");
}

void AscendCorpusTest::theSplitIsTheVendors_data() { addCorpusRows("ascend-profiles"); }

void AscendCorpusTest::theSplitIsTheVendors()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    const nlohmann::json ranks = expectedFigures("ascend-profiles").at("files").at(name.toStdString());
    const nlohmann::json whole = rowsOf({"steps", path, "--strict"});
    QCOMPARE(whole.size(), ranks.size());

    const Scratch scratch;
    const QString folder = unpackedProfile(name, scratch);
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        QCOMPARE(whole[rank]["rank"].dump(), ranks[rank]["rank"].dump());
        QCOMPARE(departuresOf(whole[rank], ranks[rank]), "");

        const QString file = folder + QString("/rank%1_ascend_pt/ASCEND_PROFILER_OUTPUT/").arg(rank)
            + (name.startsWith("db") ? QString("ascend_pytorch_profiler_%1.db").arg(rank) : "trace_view.json");
        const nlohmann::json alone = rowsOf({"steps", file, "--strict"});
        QCOMPARE(alone.size(), 1);
        QCOMPARE(departuresOf(alone[0], ranks[rank]), "");
        // 187 operators and 4 collectives, as in the vendor's own tables.
        QCOMPARE(alone[0]["launches"].get<int>(), 191);
        QVERIFY(!cellsOf({"gaps", file}, {"host_op"}).contains(QRegularExpression("Free|Computing|Communication")));
    }
    QVERIFY(!cellsOf({"gaps", path}, {"host_op"}).contains(QRegularExpression("Free|Computing|Communication")));
}

void AscendCorpusTest::levelZeroMatchesAcrossRuns()
{
    const QString levelZero = corpusFile("ascend-profiles/text-level0.tar.gz");
    for (const char* name : {"text-level0.tar.gz", "text-level1.tar.gz", "db-level1.tar.gz"}) {
        QCOMPARE(cellsOf({"kernels", corpusFile("ascend-profiles/") + name, "--kind", "communication"},
                     {"kernel", "launches"}),
            "hcom_allReduce_ 8");
    }
    // The inputs of the first aten::_convolution, which is around the op Conv2D.
    QCOMPARE(cellsOf({"launches", levelZero, "--kernel", "Conv2D1", "--rank", "0"}, {"op", "shape"}).left(35),
        "Conv2D 32,3,224,224;64,3,11,11;64;;");
    QCOMPARE(cellsOf({"sql", "SELECT count(shape) n FROM launches", levelZero}, {"n"}), "382");
}

const bool hasAscendCorpus = registerSuite<AscendCorpusTest>("ascend_corpus");

} // namespace kernlane::test

#include "ascend_corpus_test.moc"
