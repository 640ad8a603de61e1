#include "model/base/decimal.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class CallTreeCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void trees();
    void innermostFrames();
    void walks();
    void memory();
    void twoVendorsPairByModule();
};

namespace {

/// The path and the figures of each file that has figures under this key.
std::vector<std::pair<QString, nlohmann::json>> filesWithFigures(const char* key)
{
    std::vector<std::pair<QString, nlohmann::json>> found;
    for (const char* folder : {"critical-path", "serving"}) {
        const nlohmann::json files = expectedFigures(folder)["files"];
        for (const auto& [name, file] : files.items()) {
            if (file.contains(key)) {
                found.emplace_back(corpusFile(QString(folder) + '/' + QString::fromStdString(name)), file[key]);
            }
        }
    }
    return found;
}

/// The launches and time of the rows with this name.
nlohmann::json figuresOfName(const nlohmann::json& rows, const std::string& name, const char* time = "total_ns")
{
    std::array<std::int64_t, 2> sums{};
    for (const nlohmann::json& row : rows) {
        if (row["name"] == name) {
            sums = {sums[0] + row["launches"].get<std::int64_t>(), sums[1] + row[time].get<std::int64_t>()};
        }
    }
    return {{"launches", sums[0]}, {"total_ns", sums[1]}};
}

} // namespace

void CallTreeCorpusTest::trees()
{
    const auto files = filesWithFigures("tree");
    QCOMPARE(files.size(), 6U);
    for (const auto& [path, tree] : files) {
        const nlohmann::json all = rowsOf({"tree", path, "--no-kernels"});
        QCOMPARE(figuresOfName(all, "(no host call)").dump(), tree["without_host_call"].dump());
        QCOMPARE(figuresOfName(all, "(no module)").dump(), tree["under_no_module"].dump());
        for (const auto& [pass, key] : {std::pair("forward", "module_classes"), {"backward", "module_classes_backward"},
                 {"recompute", "module_classes_recompute"}}) {
            const nlohmann::json rows = rowsOf({"tree", path, "--flat", "--pass", pass});
            const nlohmann::json classes = tree.value(key, nlohmann::json::object());
            for (const auto& [name, figures] : classes.items()) {
                QCOMPARE(name + figuresOfName(rows, name).dump(), name + figures.dump());
            }
        }
        const nlohmann::json byPass = tree.value("by_pass", nlohmann::json::object());
        nlohmann::json alone = nlohmann::json::array();
        std::ranges::copy_if(all, std::back_inserter(alone),
            [](const nlohmann::json& row) { return row["path"].get<std::string>().starts_with("(no module);"); });
        for (const auto& [key, figures] : byPass.items()) {
            const QString pass = QString::fromStdString(key).section('_', 0, 0);
            const nlohmann::json roots = rowsOf({"tree", path, "--depth", "1", "--pass", pass});
            for (const char* column : {"launches", "total_ns"}) {
                const double rest = sumOf(roots, column) - (pass == "backward" ? sumOf(alone, column) : 0);
                QCOMPARE(
                    key == "backward_without_forward" ? sumOf(alone, column) : rest, figures[column].get<double>());
            }
        }
    }
}

void CallTreeCorpusTest::innermostFrames()
{
    for (const auto& [path, tree] : filesWithFigures("tree")) {
        // Bottom up, the roots are the innermost frames. The figures leave backward launches where they ran.
        nlohmann::json roots = nlohmann::json::array();
        for (const char* pass : {"forward", "recompute"}) {
            const nlohmann::json rows = rowsOf(
                {"tree", path, "--by", "function", "--bottom-up", "--no-kernels", "--depth", "1", "--pass", pass});
            roots.insert(roots.end(), rows.begin(), rows.end());
        }
        for (const auto& [name, figures] : tree["top_innermost_frames"].items()) {
            QVERIFY2(figuresOfName(roots, name) == figures, (name + figuresOfName(roots, name).dump()).c_str());
        }
    }
}

void CallTreeCorpusTest::walks()
{
    std::size_t checked = 0;
    for (const auto& [path, windows] : filesWithFigures("critical_path")) {
        for (const nlohmann::json& window : windows) {
            const QString name = QString::fromStdString(window["window"]);
            QStringList scope;
            if (name.startsWith("ProfilerStep")) {
                scope << "--steps" << name.section('#', 1);
            } else if (!name.startsWith('(')) {
                scope << "--within" << name + '@' + QString::number(window["occurrence"].get<int>());
            }
            const nlohmann::json row = rowsOf(QStringList{"critical-path", path} + scope).at(0);
            const nlohmann::json& walk = window["walk"];
            for (const auto& [part, time] : walk["parts_ns"].items()) {
                const nlohmann::json& measured = row[part + "_ns"];
                QVERIFY2(measured == time, part.c_str());
            }
            QVERIFY(row["length_ns"] == walk["length_ns"] && row["launches"] == walk["launches_on_path"]);
            QCOMPARE(totalsOf(QStringList{path} + scope), totalsText(walk["launches"], walk["total_ns"]));
            QCOMPARE(row["inferred_waits"].dump(), walk["inferred_waits"].dump());
            ++checked;
        }
    }
    QCOMPARE(checked, 7U);
    // Both ranks wait in aclrtSynchronizeStreamWithTimeout for an all-reduce, for most of the step.
    for (const char* profile : {"db-level1", "text-level1"}) {
        QCOMPARE(cellsOf({"critical-path", corpusFile("ascend-profiles/" + QString(profile) + ".tar.gz")}, {"bound"}),
            "communication | communication");
    }
}

void CallTreeCorpusTest::memory()
{
    const auto files = filesWithFigures("memory");
    QCOMPARE(files.size(), 4U);
    for (const auto& [path, series] : files) {
        const nlohmann::json devices = rowsOf({"memory", path});
        const nlohmann::json holders = rowsOf({"memory", path, "--by", "op"});
        QCOMPARE(devices.size(), series.size());
        for (std::size_t index = 0; index < series.size(); ++index) {
            const nlohmann::json& expected = series[index];
            const nlohmann::json& row = devices[index];
            QVERIFY(row["start_bytes"] == expected["bytes_at_start"] && row["end_bytes"] == expected["bytes_at_end"]);
            QVERIFY(row["peak_bytes"] == expected["peak_bytes"]
                && row["reserved_bytes"] == expected["peak_reserved_bytes"]);
            nlohmann::json live = nlohmann::json::array();
            nlohmann::json byOp;
            for (const nlohmann::json& holder : holders) {
                if (holder["device"] == row["device"] && !holder["blocks"].is_null()) {
                    live.push_back(holder);
                    byOp[holder["op"] == "(no op)" ? "" : holder["op"].get<std::string>()] = holder["bytes"];
                }
            }
            QCOMPARE(sumOf(live, "blocks"), expected["live_blocks_at_peak"].get<double>());
            QCOMPARE(sumOf(live, "bytes"), expected["live_bytes_at_peak"].get<double>());
            QCOMPARE(byOp.dump(), expected.value("live_bytes_by_outermost_op", byOp).dump());
            // The file's clock differs from the trace's by one offset.
            const auto timeOf = [](const nlohmann::json& each) {
                return parseScaled(each["peak_ts_us"].get<std::string>(), 3).value_or(0);
            };
            QCOMPARE(row["peak_ns"].get<std::int64_t>() - devices[0]["peak_ns"].get<std::int64_t>(),
                timeOf(expected) - timeOf(series[0]));
            const QString count = QStringLiteral(
                R"(SELECT count(*) AS n FROM events WHERE name = '[memory]' AND args ->> '$."Device Type"' = %1)");
            QCOMPARE(cellsOf({"sql", count.arg(expected["device_type"].get<int>()), path}, {"n"}).toInt(),
                expected["events"].get<int>());
        }
    }
}

void CallTreeCorpusTest::twoVendorsPairByModule()
{
    for (const char* key : {"module", "function"}) {
        const nlohmann::json rows = rowsOf(
            {"compare", corpusFile("models/qwen-h100.json.gz"), corpusFile("models/qwen-mi300.json.gz"), "--by", key});
        nlohmann::json paired = nlohmann::json::array();
        std::ranges::copy_if(rows, std::back_inserter(paired), [key](const nlohmann::json& row) {
            return !row["base_ns"].is_null() && !row["cand_ns"].is_null()
                && !row[key].get<std::string>().starts_with('(');
        });
        // Each step has 31,905,473 and 29,743,938 ns of launches.
        QVERIFY(sumOf(paired, "base_ns") >= 0.95 * 31'905'473 && sumOf(paired, "cand_ns") >= 0.95 * 29'743'938);
    }
}

const bool hasCallTreeCorpus = registerSuite<CallTreeCorpusTest>("call_tree_corpus");

} // namespace kernlane::test

#include "call_tree_corpus_test.moc"
