#include "model/reports/launches/details.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class TritonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void kernelsAndLines_data();
    void kernelsAndLines();
    void aLaunchIsFoundByNameAndNumber();
    void oddValuesAreKeptInOrder();
    void trialsAreToldApart();
    void aParsedLogIsDrawnInRunOrder();
    void theRankIsInTheName();
    void aParsedLogsRankIsInItsFolder();
    void aDescriptorHasItsOwnShape();
    void hugeNumbersAreNoFault();
    void trialsCanBeLeftOut();
    void aComparisonCountsLaunches();
};

namespace {

QString tritonCase(const QString& name) { return fixture("triton-ndjson/" + name + ".ndjson"); }

} // namespace

void TritonTest::kernelsAndLines_data()
{
    QTest::addColumn<QString>("kernels");
    QTest::addColumn<QString>("lines");
    QTest::addColumn<QString>("warning");

    for (const char* name : {"plain", "gzip-members.bin", "zstd-frames.bin", "blank-lines"}) {
        QTest::newRow(name) << "scale 3 - | add 1 -" << "1 | 3 | 4 | 5" << "";
    }
    QTest::newRow("cut-line") << "scale 2 - | add 1 -" << "1 | 3 | 4" << "cut short";
    QTest::newRow("launches-only") << "scale 2 - | add 1 -" << "0 | 1 | 2" << "";
    QTest::newRow("names") << "zeta 2 - | Zeta 1 - | bare 1 - | inner 1 -" << "" << "no kernel name";
}

void TritonTest::kernelsAndLines()
{
    QFETCH(const QString, lines);
    QFETCH(const QString, warning);
    const QString path = tritonCase(QTest::currentDataTag());
    QTEST(cellsOf({"kernels", path}, {"kernel", "launches", "total_ns"}), "kernels");
    VERIFY_CONTAINS(cellsOf({"launches", path}, {"line"}), lines);
    const Outcome strict = run({"kernels", path, "--strict"});
    QCOMPARE(strict.exitCode, warning.isEmpty() ? 0 : 3);
    VERIFY_CONTAINS(strict.err, warning);
    QCOMPARE(everythingIn(loadBytes(contentOf(path), {.threads = 3, .chunkBytes = 100})),
        everythingIn(loadBytes(contentOf(path))));
}

void TritonTest::aLaunchIsFoundByNameAndNumber()
{
    const QStringList scale{"launches", tritonCase("plain"), "--kernel", "scale", "--launch"};
    QCOMPARE(cellsOf(scale + QStringList("1"), {"line", "grid", "shape", "dtype", "start_ns", "duration_ns"}),
        "4 8,2 64,32 torch.float16 - -");
    for (const QString number : {"3", "-1"}) {
        VERIFY_CONTAINS(run(scale + QStringList(number)).err, "Its launches are 0..2");
    }
    VERIFY_CONTAINS(run({"launches", tritonCase("plain"), "--kernel", "Scale"}).err, "The nearest are \"scale\"");
    QCOMPARE(cellsOf({"launches", tritonCase("names"), "--kernel", "zeta", "--launch", "1"}, {"line"}), "7");
    QCOMPARE(cellsOf({"info", tritonCase("plain")}, {"format", "events", "span_ns"}), "triton-ndjson 6 -");
}

void TritonTest::oddValuesAreKeptInOrder()
{
    const QString text = run(
        {"launches", tritonCase("odd-values"), "--kernel", "mask", "--launch", "0", "--format", "json", "--strict"})
                             .out;
    const auto launch = nlohmann::ordered_json::parse(text.toStdString()).at(0);
    std::string names;
    for (const auto& [name, argument] : launch["args"]["extracted_args"].items()) {
        names += name + ' ';
    }
    QCOMPARE(names, "z fill seed a act ");
    QCOMPARE(launch["args"]["extracted_args"]["seed"]["value"].dump(), "18446744073709551615");
    QCOMPARE(launch["shape"].dump(), "\";0,8\"");
}

void TritonTest::trialsAreToldApart()
{
    QCOMPARE(cellsOf({"launches", tritonCase("autotune")}, {"autotune"}), "trial | trial | - | -");
    VERIFY_CONTAINS(
        run({"info", tritonCase("autotune")}).err, "neither launches nor compilations, not shown: 1 (at row 5)");
    QCOMPARE(cellsOf({"kernels", tritonCase("autotune")}, {"launches", "hash"}), "4 " + QString(64, 'a'));
}

void TritonTest::aParsedLogIsDrawnInRunOrder()
{
    const auto launch = [](const QByteArray& name) {
        return R"({"event_type":"launch","compilation_metadata":{"name":")" + name + R"(","hash":")" + name + "\"}}\n";
    };
    const TracePtr trace = loadBytes(launch("a") + launch("a")
        + R"({"event_type":"launch_diff","hash":"a","launch_index_map":[{"start":1,"end":1},{"start":9,"end":9}]})"
        + "\n" + launch("b") + R"({"event_type":"launch_diff","hash":"b","launch_index_map":[{"start":4,"end":4}]})");
    std::vector<std::int64_t> places;
    for (const Launch& each : trace->source(0).launches) {
        places.push_back(trace->slice({0, *each.slice}).start / ordinalStep);
    }
    QCOMPARE(places, (std::vector<std::int64_t>{0, 2, 1}));
}

void TritonTest::theRankIsInTheName()
{
    Scratch scratch;
    scratch.write("dedicated_log_triton_trace_me_rank_3_pid_7_.ndjson", contentOf(tritonCase("plain")));
    scratch.write("dedicated_log_triton_trace_me_rank_none_pid_8_.ndjson", contentOf(tritonCase("autotune")));
    QCOMPARE(cellsOf({"info", scratch.path()}, {"rank"}), "- | 3");
}

void TritonTest::aParsedLogsRankIsInItsFolder()
{
    Scratch scratch;
    for (const QString folder : {"rank_0", "rank_1"}) {
        scratch.write(folder + "/f0_fc0_a0_cai-.ndjson", contentOf(tritonCase("plain")));
    }
    scratch.write("log_file_list.json", R"({"regular_files":[]})");
    QCOMPARE(cellsOf({"info", scratch.path(), "--strict"}, {"rank", "launches"}), "0 4 | 1 4");
    QCOMPARE(
        cellsOf({"info", scratch.write("rank_7/rank_none/f0.ndjson", contentOf(tritonCase("plain")))}, {"rank"}), "-");
}

void TritonTest::aDescriptorHasItsOwnShape()
{
    QCOMPARE(cellsOf({"launches", tritonCase("shapes"), "--kernel", "tma"}, {"shape", "dtype"}),
        "64,64 torch.float16 | 16,256 torch.float16");
    QCOMPARE(rowsOf({"kernels", tritonCase("shapes"), "--by", "shape", "--filter", "tma"}).size(), 2);
}

void TritonTest::hugeNumbersAreNoFault()
{
    const Outcome outcome = run({"kernels", tritonCase("big-integer"), "--strict"});
    QCOMPARE(outcome.exitCode, 0);
    QVERIFY2(!outcome.err.contains("repaired"), qPrintable(outcome.err));
    QCOMPARE(totalsOf({tritonCase("big-integer")}), "2 0");

    Scratch scratch;
    const QString path = scratch.write("log",
        R"({"event_type":"launch","name":"a\"1e999,","grid":[4],"x":[-99999999999999999999,1e999,NaN]})"
        "\n");
    QCOMPARE(cellsOf({"launches", path}, {"kernel", "grid"}), "a\"1e999, 4");
}

void TritonTest::trialsCanBeLeftOut()
{
    QCOMPARE(cellsOf({"launches", tritonCase("autotune"), "--no-autotune"}, {"autotune"}), "- | -");
    // The last launch is a trial of torch.compile's autotuner.
    QCOMPARE(cellsOf({"kernels", tritonCase("shapes"), "--no-autotune"}, {"kernel"}), "tma | captured");
    VERIFY_CONTAINS(run({"kernels", demoTrace("before"), "--no-autotune"}).err, "so none are left out");

    // The launches of more than two files are packed.
    Scratch scratch;
    for (const QString folder : {"rank_0", "rank_1", "rank_2", "rank_3"}) {
        scratch.write(folder + "/log.ndjson", contentOf(tritonCase("autotune")));
    }
    QCOMPARE(totalsOf({scratch.path()}), "16 0");
    QCOMPARE(totalsOf({scratch.path(), "--no-autotune"}), "8 0");
}

void TritonTest::aComparisonCountsLaunches()
{
    const QStringList arguments{"compare", tritonCase("launches-only"), tritonCase("plain")};
    QCOMPARE(cellsOf(arguments, {"kernel", "base_launches", "cand_launches", "base_ns", "delta_ns"}),
        "scale 2 3 - - | add 1 1 - -");
    VERIFY_CONTAINS(run(arguments).out, "\n3 → 4 launches");
}

const bool hasTriton = registerSuite<TritonTest>("triton");

} // namespace kernlane::test

#include "triton_test.moc"
