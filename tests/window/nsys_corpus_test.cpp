#include "model/reports/kernels/grouping.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"

#include <QLabel>

#include <set>

namespace kernlane::test {

class NsysCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFigure_data();
    void everyFigure();
    void thePairComparesInTheWindowWithinARange();
};

namespace {

/// The rows of a query, by their column `key`.
nlohmann::json rowsByKey(const QString& query, const QString& path)
{
    nlohmann::json rows = nlohmann::json::object();
    for (nlohmann::json row : rowsOf({"sql", query, path})) {
        const std::string key = row["key"];
        row.erase("key");
        rows[key] = row;
    }
    return rows;
}

nlohmann::json figuresByDevice(const QString& path)
{
    nlohmann::json devices
        = rowsByKey("SELECT '' || device AS key, count(*) AS launches, sum(duration_ns) AS total_ns, "
                    "count(DISTINCT stream) AS streams FROM launches GROUP BY 1",
            path);
    for (const nlohmann::json& device : rowsOf({"steps", path, "--by", "device"})) {
        devices[device["device"].dump()]["busy_ns"]
            = device["device_span_ns"].get<std::int64_t>() - device["idle_ns"].get<std::int64_t>();
    }
    return devices;
}

/// Where the capture's own clock begins, which the figures count from.
std::int64_t captureStart(const QString& path)
{
    return rowsOf({"llo-query", "--db_path", path, "--query", "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME"})
        .at(0)["utcEpochNs"];
}

} // namespace

void NsysCorpusTest::everyFigure_data() { addCorpusRows("nsys-sqlite"); }

void NsysCorpusTest::everyFigure()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    const nlohmann::json expected = expectedFigures("nsys-sqlite").at("files").at(name.toStdString());

    const qint64 origin = rowsOf({"info", path}).at(0)["origin_ns"].get<std::int64_t>() - captureStart(path);
    nlohmann::json found = rowsOf({"sql",
        QStringLiteral(
            "WITH k AS (SELECT * FROM launches WHERE kind != 'memory'), "
            "c AS MATERIALIZED (SELECT args ->> 'correlationId' AS id FROM events WHERE category = 'cuda_runtime') "
            "SELECT count(*) AS launches, sum(duration_ns) AS total_ns, min(start_ns) + %1 AS first_start_ns, "
            "max(start_ns + duration_ns) + %1 AS last_end_ns, (SELECT count(DISTINCT kernel) FROM k) AS kernels, "
            "(SELECT count(*) FROM c) AS runtime_calls, "
            "(SELECT count(call_event_id) FROM k) AS kernel_launches_with_runtime_call, "
            "(SELECT count(*) FROM k JOIN events e ON e.id = call_event_id AND e.source_id = k.source_id "
            "AND e.args ->> 'correlationId' = k.args ->> 'correlationId') AS rows_if_joined_on_process_too, "
            "(SELECT count(*) FROM (SELECT args ->> 'correlationId' AS id FROM k LIMIT -1) JOIN c USING (id)) "
            "AS rows_if_joined_on_correlation_id_alone FROM launches")
            .arg(origin),
        path})[0];
    found["by_kind"]
        = rowsByKey("SELECT replace(category, 'gpu_', '') AS key, count(*) AS launches, sum(l.duration_ns) "
                    "AS total_ns FROM launches l JOIN events e ON e.id = event_id GROUP BY 1",
            path);
    found["by_device"] = figuresByDevice(path);
    found["memcpy_by_copy_kind"]
        = rowsByKey("SELECT rtrim(substr(kernel, 14), ']') AS key, count(*) AS launches, sum(bytes) AS bytes, "
                    "sum(duration_ns) AS total_ns FROM launches WHERE kernel LIKE '[CUDA memcpy%' GROUP BY 1",
            path);
    found["nvtx_by_event_type"] = nlohmann::json::object();
    if (const std::size_t ranges = rowsOf({"signposts", path}).size(); ranges > 0) {
        found["nvtx_by_event_type"]["59"] = ranges;
    }
    std::set<std::string_view> shortNames;
    const nlohmann::json kernels = rowsOf({"kernels", path, "--kind", "compute,communication"});
    for (const nlohmann::json& kernel : kernels) {
        const std::string_view family = kernelFamily(kernel["kernel"].get_ref<const std::string&>());
        shortNames.insert(family.substr(family.rfind(':') + 1));
        if (found["top_kernels"].size() < expected["top_kernels"].size()) {
            found["top_kernels"].push_back({{"name", kernel["kernel"]}, {"launches", kernel["launches"]},
                {"total_ns", kernel["total_ns"]}, {"min_ns", kernel["min_ns"]}, {"max_ns", kernel["max_ns"]}});
        }
    }
    found["kernels_by_short_name"] = shortNames.size();
    QCOMPARE(differences(found, expected), "");
}

void NsysCorpusTest::thePairComparesInTheWindowWithinARange()
{
    // The figures are a script's, which joined ranges, calls and launches by process in the files themselves.
    WindowDriver driver;
    driver.drop({corpusFile("nsys-sqlite/mfu_2gpu_after.sqlite"), corpusFile("nsys-sqlite/mfu_2gpu_before.sqlite")});
    driver.type("within", "FlashAttnFunc");
    VERIFY_CONTAINS(driver.textOf("comparisonHeadline"), "256.6 ms → 240.8 ms (-6.2%)");
}

const bool hasNsysCorpus = registerSuite<NsysCorpusTest>("nsys_corpus");

} // namespace kernlane::test

#include "nsys_corpus_test.moc"
