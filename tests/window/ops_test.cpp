#include "model/vendors/tenstorrent/op_results.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"

#include <QComboBox>
#include <QLabel>

namespace kernlane::test {

class OpsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyTestsRecordsAreRead();
    void oddTensors();
    void oddTimestamps();
    void otherFilesAreRefused();
    void causesAreMasked_data();
    void causesAreMasked();
    void aZipOfJobsIsOneReport();
    void aBaselineShowsWhatChanged();
    void theWindowGroupsFailuresAndShowsChanges();
};

namespace {

QString opsCase(const QString& name) { return fixture("tt-xla-op-by-op/" + name + ".json"); }

/// Each test is an op and its message: empty if it passed, "skip" if it was skipped.
QByteArray reportOf(const std::vector<std::pair<std::string, std::string>>& tests)
{
    nlohmann::json properties;
    for (const auto& [op, message] : tests) {
        properties.emplace_back()["OpTest model for: " + op] = {{"op_name", op}, {"model_name", "net"},
            {"success", message.empty() ? "True" : "False"}, {"skipped", message == "skip" ? "True" : "False"},
            {"error_message", message.empty() ? "None" : message}};
    }
    nlohmann::json report;
    report["tests"][0]["user_properties"] = properties;
    return QByteArray::fromStdString(report.dump());
}

QByteArray lastNight()
{
    return reportOf({{"add", ""}, {"add", "x"}, {"mul", ""}, {"pad", "Error 1"}, {"sin", "Error 1"}, {"old", ""}});
}

QByteArray tonight()
{
    return reportOf({{"add", "x"}, {"add", ""}, {"mul", "Out of memory: 64 B"}, {"pad", ""},
        {"sin", "Out of memory: 9 B"}, {"new", "skip"}});
}

} // namespace

void OpsTest::everyTestsRecordsAreRead()
{
    QCOMPARE(cellsOf({"ops", opsCase("several-tests")}, {"op_name", "success", "message"}),
        "stablehlo.add true - | stablehlo.add true - | tenstorrent.gelu false Compile failed,\nsecond line");
    QCOMPARE(cellsOf({"ops", opsCase("several-tests"), "--failed"}, {"test_case_name", "cause"}),
        "\"tenstorrent.gelu\" Compile failed,");
    QCOMPARE(cellsOf({"kernels", opsCase("several-tests")}, {"kernel", "launches", "total_ns"}),
        "stablehlo.add 2 - | tenstorrent.gelu 1 -");

    const nlohmann::json record = rowsOf({"ops", opsCase("several-tests")}).at(0);
    for (const char* field :
        {"github_job_id", "full_test_name", "test_start_ts", "test_end_ts", "test_duration", "test_case_name",
            "filepath", "success", "skipped", "message", "config", "frontend", "model_name", "op_kind", "op_name",
            "framework_op_name", "inputs", "outputs", "op_params", "git_sha", "status", "card_type", "backend"}) {
        QVERIFY2(record.contains(field), field);
    }
}

void OpsTest::oddTensors()
{
    QCOMPARE(cellsOf({"ops", opsCase("odd-tensors"), "--strict"}, {"shape", "dtype"}),
        "- - | ;2,8;2,8 i1;bf16;bf16 | 4 unknown | 3 quant(i8)");
    const nlohmann::json third = rowsOf({"ops", opsCase("odd-tensors")}).at(2);
    QCOMPARE(third["outputs"].dump(), "[]");
    QCOMPARE(third["inputs"].dump(),
        R"([{"buffer_type":"unknown","data_type":"unknown","grid_shape":[],"layout":"unknown","shape":[4]}])");
}

void OpsTest::oddTimestamps()
{
    QCOMPARE(cellsOf({"ops", opsCase("odd-timestamps"), "--top", "2"}, {"test_start_ts", "test_end_ts", "model_name"}),
        "- - odd-timestamps | 2026-01-05T10:00:00.000001 - tiny model");
    VERIFY_CONTAINS(run({"ops", opsCase("odd-timestamps")}).err, "not ISO 8601, treated as unknown: 1");
}

void OpsTest::otherFilesAreRefused()
{
    for (const auto& [name, cause] : {std::pair("no-records", "no op records"), {"cut-short", "broken JSON"}}) {
        const Outcome outcome = run({"ops", opsCase(name)});
        QCOMPARE(outcome.exitCode, 3);
        VERIFY_CONTAINS(outcome.err, name);
        VERIFY_CONTAINS(outcome.err, cause);
    }
    QCOMPARE(run({"ops", demoTrace("after")}).exitCode, 2);
}

void OpsTest::causesAreMasked_data()
{
    QTest::addColumn<QString>("message");
    QTest::addColumn<QString>("cause");

    QTest::newRow("path and line") << "TT_FATAL @ /w/tt-metal/op.cpp:412: bad" << "TT_FATAL @ <path>:<n>: bad";
    QTest::newRow("address") << "No buffer at 0x7f3A00 of 2.5e3 B" << "No buffer at <address> of <n> B";
    QTest::newRow("shapes, but not types") << "bf16 and/or [1, 32] is not 4x8" << "bf16 and/or <shape> is not <shape>";
    QTest::newRow("the telling line") << "Compiling\nRuntimeError: op_12 died\nin main" << "RuntimeError: op_<n> died";
    QTest::newRow("traceback") << "Traceback (most recent call last):\n  File \"a.py\"\n    raise Error\nValueError: no"
                               << "ValueError: no";
    QTest::newRow("none") << " " << "(no message)";
}

void OpsTest::causesAreMasked()
{
    QFETCH(const QString, message);
    QTEST(QString::fromStdString(failureCause(message.toStdString())), "cause");
}

void OpsTest::aZipOfJobsIsOneReport()
{
    WindowDriver driver;
    const QString path
        = driver.scratch().write("ci.zip", zipOf({{"a/report-11.json", lastNight()}, {"b/report_22.json", tonight()}}));
    QCOMPARE(cellsOf({"ops", path, "--filter", "pad"}, {"github_job_id", "result"}), "11 failed | 22 passed");
    QCOMPARE(cellsOf({"ops", path, "--by", "model"}, {"model_name", "tests", "passed", "failed", "skipped"}),
        "net 12 5 6 1");
    QCOMPARE(cellsOf({"ops", path, "--by", "cause"}, {"cause", "failed", "ops"}),
        "Error <n> 2 pad; sin | Out of memory: <n> B 2 mul; sin | x 2 add");

    driver.drop({path});
    QCOMPARE(
        driver.find<QLabel>("headline").text(), "12 tests: 5 passed, 6 failed, 1 skipped (45.4% of the 11 that ran)");
}

void OpsTest::aBaselineShowsWhatChanged()
{
    Scratch scratch;
    QCOMPARE(cellsOf({"ops", scratch.write("b.json", tonight()), "--baseline", scratch.write("a.json", lastNight())},
                 {"op_name", "change"}),
        "add - | add - | mul newly failing | pad fixed | sin cause changed | new added | old removed");
}

void OpsTest::theWindowGroupsFailuresAndShowsChanges()
{
    WindowDriver driver;
    const QString before = driver.scratch().write("a.json", lastNight());
    const QString after = driver.scratch().write("b.json", tonight());
    driver.drop({before});
    driver.drop({after}, nullptr, Qt::AlignRight);
    VERIFY_CONTAINS(driver.find<QLabel>("headline").text(),
        "Against a.json: 1 newly failing, 1 fixed, 1 cause changed, 1 added, 1 removed");
    QCOMPARE(driver.exportCurrentTable(), run({"ops", after, "--baseline", before, "--format", "csv"}).out.toUtf8());
    const auto rowsOf = [&](const QString& table) {
        return cellsOf({"sql", "SELECT count(*) AS n FROM " + table, after, "--baseline", before}, {"n"});
    };
    QCOMPARE(rowsOf("b.ops"), rowsOf("b.op_tests"));
    QVERIFY(rowsOf("ops") != rowsOf("b.ops"));

    WindowDriver::choose(driver.find<QComboBox>("by"), "Cause");
    QCOMPARE(shownCells(driver.table("op-groups"), {"cause", "failed"}), "Out of memory: <n> B 2 | x 1");
    clickRow(driver.table("op-groups"), 0);
    QCOMPARE(shownCells(driver.table("op-tests"), {"op_name", "change"}), "mul newly failing | sin cause changed");
    clickRow(driver.table("op-tests"), 1);
    VERIFY_CONTAINS(driver.details(), "Test case: sin");
    VERIFY_CONTAINS(shownCells(driver.table("op-tests"), {"message"}), "Out of memory: 9 B");

    clickButton(driver.window(), "Failed only");
    QCOMPARE(shownCells(driver.table("op-tests"), {"op_name"}), "add | mul | sin");
}

const bool hasOps = registerSuite<OpsTest>("ops");

} // namespace kernlane::test

#include "ops_test.moc"
