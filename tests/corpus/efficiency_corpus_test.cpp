#include "model/trace/shape.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"

namespace kernlane::test {

class EfficiencyCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void opsOfModels();
    void collectivesOfModels();
    void aGemmAgainstItsPeak();
    void rowsOfTtPerfReport_data();
    void rowsOfTtPerfReport();
    void totalsOfTtPerfReport_data();
    void totalsOfTtPerfReport();
    void stackedRowsOfTtPerfReport();
    void aTpusOwnFigures();
    void ascendsFlopsAreNearItsCounter();
};

namespace {

/// The row that has all these values. Null if there is none.
nlohmann::json rowHaving(const nlohmann::json& rows, const nlohmann::json& values)
{
    const auto found = std::ranges::find_if(rows, [&](const nlohmann::json& row) {
        return std::ranges::all_of(values.items(), [&](const auto& item) { return row[item.key()] == item.value(); });
    });
    return found != rows.end() ? *found : nlohmann::json();
}

QString roundedCells(const nlohmann::json& row, std::initializer_list<const char*> columns, int decimals)
{
    QStringList cells;
    for (const char* column : columns) {
        cells << (row[column].is_null() ? "-" : QString::number(row[column].get<double>(), 'f', decimals));
    }
    return cells.join(' ');
}

/// tt-perf-report merges chips. `flags` begins with a short name of the file.
QStringList ttEfficiencyCommand(const QString& flags)
{
    const std::map<QString, QString> files{{"deepseek", "bh_8xp150_deepseek_v3_d_p.csv"}, {"dlv3", "bh_p100_dlv3.csv"},
        {"oft", "ops_perf_results_2025_09_18_11_39_20.csv"}};
    const QStringList words = flags.split(' ');
    return QStringList{"efficiency", corpusFile("tt-ops-csv/" + files.at(words.front())), "--merge-devices"}
    + words.mid(1);
}

} // namespace

void EfficiencyCorpusTest::opsOfModels()
{
    const nlohmann::json files = expectedFigures("models")["files"];
    std::size_t checked = 0;
    for (const auto& [name, file] : files.items()) {
        if (!file.contains("ops")) {
            continue;
        }
        const nlohmann::json rows = rowsOf({"efficiency", corpusFile("models/" + QString::fromStdString(name))});
        for (const nlohmann::json& op : file["ops"]) {
            nlohmann::json wanted{{"shape", shapeKey(op["dims"].dump())}};
            for (const char* key : {"op", "dtype", "calls", "launches", "flops", "bytes", "total_ns"}) {
                wanted[key] = op[key];
            }
            QVERIFY2(!rowHaving(rows, wanted).is_null(), (name + ' ' + wanted.dump()).c_str());
            ++checked;
        }
        double modelled = 0;
        for (const nlohmann::json& row : rows) {
            modelled += row["bytes"].is_null() ? 0 : row["total_ns"].get<double>();
        }
        QCOMPARE(sumOf(rows, "total_ns"), file["total_ns"].get<double>());
        QVERIFY2(100 * modelled / sumOf(rows, "total_ns") >= file["modelled_share_pct"].get<double>(), name.c_str());
    }
    QCOMPARE(checked, 47U);
}

void EfficiencyCorpusTest::collectivesOfModels()
{
    const nlohmann::json file = expectedFigures("models")["files"]["resnet-train-mi300.json.gz"];
    const nlohmann::json rows = rowsOf({"collectives", corpusFile("models/resnet-train-mi300.json.gz")});
    QCOMPARE(rows.size(), file["collectives"].size() + 1);
    for (const nlohmann::json& expected : file["collectives"]) {
        const nlohmann::json row
            = rowHaving(rows, {{"collective", expected["collective"]}, {"bytes", expected["bytes"]}});
        for (const auto& [key, value] : expected.items()) {
            QVERIFY2(value.is_number_float() ? std::abs(row[key].get<double>() - value.get<double>()) < 1e-5
                                             : row[key] == value,
                key.c_str());
        }
    }
    const nlohmann::json& bare = file["collective_kernels_without_fields"];
    QVERIFY(!rowHaving(rows, {{"calls", bare["launches"]}, {"total_ns", bare["total_ns"]}, {"bus_gb_s", nullptr}})
            .is_null());
    QCOMPARE(rowsOf({"collectives", corpusFile("chrome-json/ns-resolution.json.gz")}).size(), 0U);
}

void EfficiencyCorpusTest::aGemmAgainstItsPeak()
{
    const nlohmann::json row
        = rowHaving(rowsOf({"efficiency", corpusFile("models/qwen-h100.json.gz")}), {{"mkn", "8944×1024×2816"}});
    QCOMPARE(roundedCells(row, {"tflops", "efficiency_pct"}, 1), "610.5 61.7");
    QVERIFY(row["bound"] == "compute");
}

void EfficiencyCorpusTest::rowsOfTtPerfReport_data()
{
    QTest::addColumn<QString>("flags");
    QTest::addColumn<int>("id");
    QTest::addColumn<QString>("size");
    QTest::addColumn<QString>("times");
    QTest::addColumn<QString>("rates");
    const auto add = [](const char* flags, int id, const char* size, const char* times, const char* rates) {
        QTest::addRow("%s %d", flags, id) << flags << id << size << times << rates;
    };

    add("deepseek", 7, "3200×1792×1536 FLOP", "94250 - 100", "150.889 29.471 186.908 67.603");
    add("deepseek", 73, "32×3200×128×512 SLOW", "310815 3630319116 100", "91.088 17.791 43.183 15.619");
    add("deepseek", 96, "3200×1792×576 SLOW", "67271 3729158549 90", "240.630 46.998 98.200 39.464");
    add("deepseek", 201, "3200×4096×7168 FLOP", "828050 3696955184 110", "122.516 23.929 226.924 74.615");
    add("dlv3", 4, "131072×72×64 -", "40804 8392663 110", "- - 29.604 4.867");
    add("dlv3", 39, "32768×128×256 SLOW", "84244 8217414 103", "149.752 29.248 25.491 4.476");
    add("oft --arch wormhole", 11, "122880×392×64 -", "901819 554366361 20", "- - 6.837 10.394");
    add("oft --arch wormhole", 255, "25312×1792×256 FLOP", "706170 647663865 20", "148.117 51.429 32.887 79.996");
    add("oft --arch bh20", 255, "25312×1792×256 SLOW", "706170 647663865 20", "148.117 28.929 32.887 59.475");
}

void EfficiencyCorpusTest::rowsOfTtPerfReport()
{
    QFETCH(const QString, flags);
    QFETCH(const int, id);
    QFETCH(const QString, size);
    QFETCH(const QString, times);
    QFETCH(const QString, rates);
    const nlohmann::json row = rowHaving(rowsOf(ttEfficiencyCommand(flags + " --by call")), {{"line", id - 1}});
    QVERIFY(!row.is_null());
    QCOMPARE(row["mkn"].get<std::string>() + ' ' + (row["bound"].is_null() ? "-" : row["bound"].get<std::string>()),
        size.toStdString());
    QCOMPARE(roundedCells(row, {"total_ns", "gap_ns", "cores"}, 0), times);
    QCOMPARE(roundedCells(row, {"gb_s", "memory_pct", "tflops", "compute_pct"}, 3), rates);
}

void EfficiencyCorpusTest::totalsOfTtPerfReport_data()
{
    QTest::addColumn<QString>("totals");
    QTest::addColumn<QString>("categories");

    QTest::newRow("deepseek") << "26 11676.15 90322539.60 3 3" << "2098.91 0.00 1085.98 8491.27";
    QTest::newRow("dlv3") << "387 8697.95 1348902.43 0 42" << "5711.10 1972.89 1013.97 0.00";
    QTest::newRow("oft --arch wormhole") << "621 999206.80 83676785.26 3 3" << "266463.24 30909.07 701834.49 0.00";
}

void EfficiencyCorpusTest::totalsOfTtPerfReport()
{
    QFETCH(const QString, totals);
    QFETCH(const QString, categories);
    const nlohmann::json rows = rowsOf(ttEfficiencyCommand(QTest::currentDataTag()));
    const auto sumWhere = [&](const char* column, const char* key, const char* value) {
        double sum = 0;
        for (const nlohmann::json& row : rows) {
            sum += (key == nullptr || row[key] == value) && !row[column].is_null() ? row[column].get<double>() : 0;
        }
        return QByteArray(column) == "calls" ? QString::number(sum) : QString::number(sum / 1000, 'f', 2);
    };
    QCOMPARE(
        QStringList({sumWhere("calls", nullptr, ""), sumWhere("total_ns", nullptr, ""), sumWhere("gap_ns", nullptr, ""),
                        sumWhere("calls", "bound", "FLOP"), sumWhere("calls", "bound", "SLOW")})
            .join(' '),
        totals);
    QStringList times;
    for (const char* category : {"compute", "data movement", "tensor manipulation", "other"}) {
        times << sumWhere("total_ns", "tt_category", category);
    }
    QCOMPARE(times.join(' '), categories);
}

void EfficiencyCorpusTest::stackedRowsOfTtPerfReport()
{
    const auto matmulsIn = [](const QString& file, const char* op) {
        nlohmann::json row = rowHaving(
            rowsOf(ttEfficiencyCommand(file + " --by layout")), {{"op", op}, {"layout", "DRAM interleaved"}});
        row["us"] = row["total_ns"].get<double>() / 1000;
        return row;
    };
    QCOMPARE(roundedCells(matmulsIn("deepseek", "MatmulDeviceOperation"),
                 {"us", "calls", "min_compute_pct", "max_compute_pct", "mean_compute_pct", "compute_pct"}, 2),
        "1854.49 6.00 15.62 75.59 48.26 54.13");
    QCOMPARE(roundedCells(matmulsIn("dlv3", "Matmul"), {"us", "calls", "compute_pct"}, 2), "1611.80 25.00 8.10");
}

void EfficiencyCorpusTest::aTpusOwnFigures()
{
    const QString path = corpusFile("xspace/tpu-v6e-offload.xplane.pb");
    const nlohmann::json rows = rowsOf({"efficiency", path});
    // It adds a number to 5×1024×1024×256 floats, on a chip of 1,638 GB/s.
    const nlohmann::json add
        = rowHaving(rows, {{"op", "broadcast_add_fusion"}, {"flops", 5LL << 28}, {"bytes", 40LL << 28}});
    QCOMPARE(qRound(100 * add["gb_s"].get<double>() / add["efficiency_pct"].get<double>()), 1638);
    QVERIFY(rowHaving(rows, {{"op", "copy-start"}})["gb_s"].is_null());
    QCOMPARE(cellsOf({"kernels", path, "--by", "hlo_category", "--top", "3"}, {"hlo_category", "launches"}),
        "copy-done 2400 | loop fusion 1200 | all-reduce 12");
}

void EfficiencyCorpusTest::ascendsFlopsAreNearItsCounter()
{
    // The profiler counts 665,458,606,080 operations in this product.
    const nlohmann::json row
        = rowHaving(rowsOf({"efficiency", corpusFile("ascend/train-step")}), {{"mkn", "4096×12288×6400"}});
    QCOMPARE(row["flops"].get<qint64>(), 2LL * 4096 * 12288 * 6400);
    QVERIFY(row["bound"] == "cube");
    for (const char* profile : {"db-level1", "text-level1"}) {
        const QString path = corpusFile("ascend-profiles/" + QString(profile) + ".tar.gz");
        QVERIFY(rowHaving(rowsOf({"efficiency", path}), {{"mkn", "32×9216×4096"}})["bound"] == "mte2");
        QCOMPARE(cellsOf({"collectives", path, "--top", "1"}, {"collective", "dtype", "bytes", "calls"}),
            "allreduce FP32 16388000 2");
    }
}

const bool hasEfficiencyCorpus = registerSuite<EfficiencyCorpusTest>("efficiency_corpus");

} // namespace kernlane::test

#include "efficiency_corpus_test.moc"
