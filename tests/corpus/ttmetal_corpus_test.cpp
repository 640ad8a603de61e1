#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <set>

namespace kernlane::test {

class TtmetalCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFigure_data();
    void everyFigure();
    void noLaunchesOverlapOnAChip_data();
    void noLaunchesOverlapOnAChip();
};

namespace {

nlohmann::json windowFigures(const QString& path, nlohmann::json windows)
{
    for (nlohmann::json& window : windows) {
        QStringList arguments{"kernels", path};
        for (const char* end : {"start", "stop"}) {
            if (!window[end].is_null()) {
                arguments << QStringLiteral("--") + end << QString::fromStdString(window[end]);
            }
        }
        const nlohmann::json rows = rowsOf(arguments);
        window["launches"] = sumOf(rows, "launches");
        window["total_ns"] = sumOf(rows, "total_ns");
    }
    return windows;
}

nlohmann::json chipFigures(const QString& path, const nlohmann::json& expected)
{
    const TracePtr trace = loadFile(path);
    nlohmann::json chips;
    for (const nlohmann::json& chip : rowsOf({"kernels", path, "--by", "device"})) {
        const std::string id = chip["device"].dump();
        std::vector<TimeRange> intervals;
        Maybe<SliceId> slice;
        for (const Launch& launch : trace->source(0).launches) {
            if (launch.device == chip["device"].get<std::int64_t>()) {
                intervals.push_back({*launch.start, *launch.start + *launch.duration});
                slice = launch.slice;
            }
        }
        const QString track = QString::fromStdString(trace->source(0).tracks[trace->slice({0, *slice}).track].name);
        // The expected span is good to 2 ns.
        const double span = inUnit(spanOf(intervals), unitNs);
        const double wanted = expected.at(id).at("span_ns");
        chips[id] = {{"launches", chip["launches"]}, {"total_ns", chip["total_ns"]},
            {"clock_mhz", track.section(' ', -2, -2).toInt()},
            {"span_ns", std::abs(span - wanted) <= 2 ? wanted : span}};
    }
    return chips;
}

} // namespace

void TtmetalCorpusTest::everyFigure_data() { addCorpusRows("tt-ops-csv"); }

void TtmetalCorpusTest::everyFigure()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    const nlohmann::json expected = expectedFigures("tt-ops-csv").at("files").at(name.toStdString());

    const nlohmann::json info = rowsOf({"info", path}).at(0);
    const nlohmann::json kernels = rowsOf({"kernels", path});
    const nlohmann::json merged = rowsOf({"launches", path, "--merge-devices"});
    nlohmann::json found{{"rows", info["events"]}, {"launches", info["launches"]}, {"signposts", info["signposts"]},
        {"devices", info["devices"]}, {"kernels", kernels.size()}, {"total_ns", sumOf(kernels, "total_ns")},
        {"kernel_shape_pairs", rowsOf({"kernels", path, "--by", "shape"}).size()}, {"merged_ops", merged.size()},
        {"merged_total_ns", sumOf(merged, "duration_ns")}, {"windows", windowFigures(path, expected["windows"])},
        {"per_device", chipFigures(path, expected["per_device"])}};
    for (const nlohmann::json& row : kernels) {
        nlohmann::json& figures = found["by_kernel"].emplace_back();
        for (const char* column : {"kernel", "launches", "total_ns", "min_ns", "max_ns", "shapes"}) {
            figures[column] = row[column];
        }
    }
    std::set<nlohmann::json> triples;
    for (const nlohmann::json& launch : rowsOf({"launches", path})) {
        triples.insert(nlohmann::json::array({launch["kernel"], launch["shape"], launch["dtype"]}));
        if (const int row = launch["line"].get<int>() + 1; row == expected["sample_launch"]["row"]) {
            found["sample_launch"]
                = {{"row", row}, {"kernel", launch["kernel"]}, {"duration_ns", launch["duration_ns"]},
                    {"shape", launch["shape"]}, {"padded_shape", launch["padded_shape"]}, {"dtypes", launch["dtype"]}};
        }
    }
    found["kernel_shape_dtype_triples"] = triples.size();
    QCOMPARE(differences(found, expected), "");
}

void TtmetalCorpusTest::noLaunchesOverlapOnAChip_data() { addCorpusRows("tt-ops-csv"); }

void TtmetalCorpusTest::noLaunchesOverlapOnAChip()
{
    QFETCH(const QString, path);
    const TracePtr trace = loadFile(path);
    for (const Track& chip : trace->source(0).tracks) {
        QCOMPARE(chip.lanes.size(), 1U);
    }
}

const bool hasTtmetalCorpus = registerSuite<TtmetalCorpusTest>("ttmetal_corpus");

} // namespace kernlane::test

#include "ttmetal_corpus_test.moc"
