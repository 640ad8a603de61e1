#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class RocprofJsonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void recordsAreNamedAndJoined();
    void keyOrderSpellingAndChunksChangeNothing();
    void aRenamedKernelHasItsRangesName();
    void processesAreRanks();
    void itCountsOnceBesideTheRunsOtherFormats();
    void theMetadataStaysOutOfExports();
    void aCutOrDamagedFileKeepsItsWholeRecords();
    void aFileWithNoLaunchesSaysHowToRecord();
};

namespace {

QString resultsJsonPath() { return fixture("rocprof/small_results.json"); }
QByteArray resultsJson() { return contentOf(resultsJsonPath()); }

/// With its keys sorted, which puts the records before the tables that name them.
QByteArray changedResults(const std::function<void(nlohmann::json& processes)>& change)
{
    nlohmann::json file = nlohmann::json::parse(resultsJson().toStdString());
    change(file["rocprofiler-sdk-tool"]);
    return QByteArray::fromStdString(file.dump(2));
}

QString launchesOfResults(const QString& path)
{
    return cellsOf({"launches", path, "--strict"},
        {"kernel", "kind", "device", "stream", "start_ns", "duration_ns", "grid", "op", "bytes", "vgprs"});
}

} // namespace

void RocprofJsonTest::recordsAreNamedAndJoined()
{
    const QString path = resultsJsonPath();
    QCOMPARE(launchesOfResults(path),
        "void scale<float, 4>(float*, int) compute 2 1 4000 1001 4,1,1 step - 8 | "
        "add compute 2 1 7000 501 4,1,1 - - 4 | MEMORY_COPY_DEVICE_TO_HOST memory 2 1 7600 300 - - 4096 -");
    QCOMPARE(cellsOf({"signposts", path}, {"name", "duration_ns"}), "step 1000 | stop -");
    QCOMPARE(cellsOf({"sql", "SELECT DISTINCT name FROM events WHERE category = 'cuda_runtime'", path}, {"name"}),
        "hipLaunchKernel");
    QCOMPARE(loadFile(path)->source(0).deviceModel, "Some GPU");
    VERIFY_CONTAINS(run({"info", path}).err, "not read: memory_allocation (1)");
}

void RocprofJsonTest::keyOrderSpellingAndChunksChangeNothing()
{
    Scratch scratch;
    QCOMPARE(launchesOfResults(scratch.write("sorted", changedResults([](nlohmann::json& /*processes*/) { }))),
        launchesOfResults(resultsJsonPath()));
    const QByteArray respelled = resultsJson().replace(":902", ":902.0").replace(R"(_id":1,)", R"(_id":"1",)");
    QCOMPARE(launchesOfResults(scratch.write("respelled", respelled)), launchesOfResults(resultsJsonPath()));
    const QString whole = everythingIn(loadBytes(resultsJson()));
    for (const std::size_t chunkBytes : {1, 7, 100}) {
        QCOMPARE(everythingIn(loadBytes(resultsJson(), {.chunkBytes = chunkBytes})), whole);
    }
}

void RocprofJsonTest::aRenamedKernelHasItsRangesName()
{
    Scratch scratch;
    const QString path = scratch.write("run", changedResults([](nlohmann::json& processes) {
        processes[0]["strings"]["correlation_id"]["external"].push_back({{"key", 9}, {"value", "step"}});
        processes[0]["buffer_records"]["kernel_dispatch"][0]["correlation_id"]["external"] = 9;
    }));
    QCOMPARE(cellsOf({"launches", path, "--kind", "compute"}, {"kernel"}), "step | add");
}

void RocprofJsonTest::processesAreRanks()
{
    // The other process has the same ids for other kernels, and its first event is 50 ns later.
    const auto makeOther = [](nlohmann::json& process) {
        process["metadata"]["pid"] = 51;
        process["kernel_symbols"][0]["formatted_kernel_name"] = "other";
        nlohmann::json& start = process["buffer_records"]["marker_api"][0]["start_timestamp"];
        start = start.get<std::int64_t>() + 50;
    };
    Scratch scratch;
    scratch.write("both/results.json", changedResults([&](nlohmann::json& processes) {
        processes.push_back(nlohmann::json(processes[0]));
        makeOther(processes[1]);
    }));
    scratch.write("each/50_results.json", resultsJson());
    scratch.write("each/51_results.json", changedResults([&](nlohmann::json& processes) { makeOther(processes[0]); }));
    for (const char* folder : {"both", "each"}) {
        QCOMPARE(cellsOf({"launches", scratch.path(folder), "--within", "step"}, {"rank", "kernel", "start_ns"}),
            "0 void scale<float, 4>(float*, int) 4000 | 1 other 4000");
    }
}

void RocprofJsonTest::itCountsOnceBesideTheRunsOtherFormats()
{
    Scratch scratch;
    scratch.write("50_results.json", resultsJson());
    scratch.write("50_results.pftrace", perfettoTrace(contentOf(fixture("perfetto/rocprofv3.txtpb"))));
    QCOMPARE(cellsOf({"info", scratch.path(), "--strict"}, {"format", "launches"}), "rocprof-json 3");
    // These CSV files lack the copy.
    for (const QString name : {"50_kernel_trace.csv", "50_hip_api_trace.csv"}) {
        scratch.write(name, contentOf(fixture("rocprof/run/" + name)));
    }
    QCOMPARE(cellsOf({"info", scratch.path(), "--strict"}, {"format", "launches"}), "rocprof-json 3");
    scratch.write("50_results.db", contentOf(fixture("rocprof/small_results.db")));
    QCOMPARE(cellsOf({"info", scratch.path(), "--strict"}, {"format", "launches"}), "rocpd 3");
}

void RocprofJsonTest::theMetadataStaysOutOfExports()
{
    QCOMPARE(resultsJson().count("private"), 4);
    QVERIFY(!everythingIn(loadBytes(resultsJson())).contains("private"));
    const Scratch scratch;
    QCOMPARE(run({"export", resultsJsonPath(), "-o", scratch.path("out.json")}).exitCode, 0);
    QVERIFY(contentOf(scratch.path("out.json")).contains("dispatch_info"));
    QVERIFY(!contentOf(scratch.path("out.json")).contains("private"));
}

void RocprofJsonTest::aCutOrDamagedFileKeepsItsWholeRecords()
{
    Scratch scratch;
    const QByteArray json = resultsJson();
    const QString cut = scratch.write("cut", json.left(json.lastIndexOf("dispatch_info")));
    QCOMPARE(cellsOf({"launches", cut}, {"kernel"}), "void scale<float, 4>(float*, int)");
    VERIFY_CONTAINS(run({"info", cut}).err, "the file is cut short; the earlier records are shown");
    QVERIFY(loadFile(cut)->isCutShort());
    VERIFY_CONTAINS(run({"info", scratch.write("head", json.left(100))}).err, "at byte 100: the file is cut short");

    const QString damaged = scratch.write("damaged", QByteArray(json).replace("\"bytes\":", "\"bytes\" "));
    QCOMPARE(totalsOf({damaged}), "2 1502");
    VERIFY_CONTAINS(run({"info", damaged}).err, "skipped: 1 (at byte");
    VERIFY_CONTAINS(run({"info", scratch.write("twice", json + json)}).err, "more text follows");
}

void RocprofJsonTest::aFileWithNoLaunchesSaysHowToRecord()
{
    Scratch scratch;
    const QByteArray empty
        = changedResults([](nlohmann::json& processes) { processes[0]["buffer_records"] = nlohmann::json::object(); });
    VERIFY_CONTAINS(run({"kernels", scratch.write("empty", empty)}).err, "record with --runtime-trace");
    const Outcome counters = run({"kernels",
        scratch.write(
            "counters", QByteArray(empty).replace("\"counter_collection\": []", "\"counter_collection\": [{}]"))});
    QCOMPARE(counters.exitCode, 3);
    VERIFY_CONTAINS(counters.err, "Record with --kernel-trace");
}

const bool hasRocprofJson = registerSuite<RocprofJsonTest>("rocprof_json");

} // namespace kernlane::test

#include "rocprof_json_test.moc"
