#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class AscendCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFigure_data();
    void everyFigure();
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
    QCOMPARE(differences(found, expectedFigures("ascend").at("files").at(name.toStdString())), "");
}

const bool hasAscendCorpus = registerSuite<AscendCorpusTest>("ascend_corpus");

} // namespace kernlane::test

#include "ascend_corpus_test.moc"
