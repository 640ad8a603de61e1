#include "model/scope/selection.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <set>

namespace kernlane::test {

class ChromeCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFigure_data();
    void everyFigure();
    void kernelNamesOfThePair();
    void thePairComparesPerStep();
    void ranksMakeOneTrace();
    void chunksAndThreadsChangeNothing();

private:
    QString m_control = corpusFile("chrome-json/diff/control.json.gz");
    QString m_test = corpusFile("chrome-json/diff/test.json.gz");
};

namespace {

using Json = nlohmann::json;

std::int64_t wholeNanoseconds(Picoseconds time) { return std::chrono::duration_cast<Nanoseconds>(time).count(); }

void addTo(Json& figure, std::int64_t amount)
{
    figure = figure.is_null() ? amount : figure.get<std::int64_t>() + amount;
}

std::string categoryOf(const Source& source, const Launch& launch)
{
    const QString category = QString::fromStdString(std::string(source.strings[source.slices[*launch.slice].category]));
    return category.toLower().remove("gpu_").toStdString();
}

Maybe<std::int64_t> stepAtDeviceTime(const Source& source, const Launch& launch)
{
    for (const Signpost& signpost : source.signposts) {
        if (signpost.step && TimeRange{*signpost.begin.time, *signpost.end.time}.contains(*launch.start)) {
            return signpost.step;
        }
    }
    return std::nullopt;
}

/// The figures that no subcommand prints, from the model.
void addModelFigures(const Source& source, Json& found)
{
    for (const char* name :
        {"complete_events", "launches_outside_steps", "launches_without_host_call", "launches_with_input_dims"}) {
        found[name] = 0;
    }
    found["in_another_step_by_device_time"] = Json::object();
    for (const Slice& slice : source.slices) {
        addTo(found["complete_events"], slice.form == SliceForm::Complete ? 1 : 0);
    }
    std::vector<TimeRange> intervals;
    for (const Launch& launch : source.launches) {
        const std::string category = categoryOf(source, launch);
        addTo(found["by_category"][category]["launches"], 1);
        addTo(found["by_category"][category]["total_ns"], wholeNanoseconds(*launch.duration));
        addTo(found["launches_outside_steps"], launch.step ? 0 : 1);
        addTo(found["launches_without_host_call"], launch.callSlice ? 0 : 1);
        addTo(found["launches_with_input_dims"], launch.shape != StringId::Empty ? 1 : 0);
        if (launch.callSlice && stepAtDeviceTime(source, launch) != launch.step) {
            addTo(found["in_another_step_by_device_time"][category], 1);
        }
        intervals.push_back({*launch.start, *launch.start + *launch.duration});
    }
    found["device_busy_ns"] = wholeNanoseconds(busyTime(intervals));
}

Json stepFigures(const TracePtr& trace)
{
    Json steps = Json::object();
    for (const std::int64_t step : trace->steps()) {
        const SelectedLaunches launches = select(trace, {.steps = StepRange{step, step}})->launches;
        const auto isKernel
            = [&](const SelectedLaunch& launch) { return trace->launch(launch.ref).kind != LaunchKind::Memory; };
        steps["ProfilerStep#" + std::to_string(step)]
            = {{"launches", launches.size()}, {"total_ns", wholeNanoseconds(*totalDuration(launches))},
                {"kernel_category_launches", std::ranges::count_if(launches, isKernel)}};
    }
    return steps;
}

/// Under the names of Holistic Trace Analysis.
Json temporalBreakdown(const QString& path, std::int64_t firstStep, std::int64_t lastStep)
{
    const Json row
        = rowsOf({"steps", path, "--by", "rank", "--steps", QStringLiteral("%1..%2").arg(firstStep).arg(lastStep)})
              .at(0);
    Json breakdown{{"kernel_time_ns", row["device_span_ns"]}};
    const auto addPart = [&](const std::string& name, double time) {
        breakdown[name + "_time_ns"] = time;
        breakdown[name + "_time_pctg"] = std::round(1e4 * time / row["device_span_ns"].get<double>()) / 100;
    };
    addPart("idle", row["idle_ns"]);
    addPart("compute", row["compute_ns"]);
    addPart("non_compute", row["communication_ns"].get<double>() + row["memory_ns"].get<double>());
    return breakdown;
}

} // namespace

void ChromeCorpusTest::everyFigure_data() { addCorpusRows("chrome-json"); }

void ChromeCorpusTest::everyFigure()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    Json expected = expectedFigures("chrome-json").at("files").at(name.toStdString());
    expected["in_another_step_by_device_time"].erase("note");

    const Json info = rowsOf({"info", path}).at(0);
    const Json kernels = rowsOf({"kernels", path});
    const TracePtr trace = loadFile(path);
    Json found{{"rank", info["rank"]}, {"events", info["events"]}, {"launches", info["launches"]},
        {"device_span_ns", info["device_span_ns"]}, {"kernels", kernels.size()},
        {"total_ns", sumOf(kernels, "total_ns")},
        {"kernel_shape_pairs", rowsOf({"kernels", path, "--by", "shape"}).size()},
        {"top_kernel",
            {{"name", kernels[0]["kernel"]}, {"launches", kernels[0]["launches"]},
                {"total_ns", kernels[0]["total_ns"]}}},
        {"steps", stepFigures(trace)}};
    addModelFigures(trace->source(0), found);
    if (expected.contains("hta_temporal_breakdown")) {
        found["hta_temporal_breakdown"] = {
            {"all_steps", temporalBreakdown(path, trace->steps().front(), trace->steps().back())},
            {"default_without_last_step", temporalBreakdown(path, trace->steps().front(), trace->steps().back() - 1)}};
    }
    QCOMPARE(differences(found, expected), "");
}

void ChromeCorpusTest::kernelNamesOfThePair()
{
    Json found;
    for (const Json& row : rowsOf({"compare", m_control, m_test, "--by", "kernel", "--per", "total"})) {
        const char* const oneSide = row["verdict"] == "new" ? "test_only" : "control_only";
        addTo(found[row["verdict"] == "new" || row["verdict"] == "gone" ? oneSide : "both"], 1);
    }
    QCOMPARE(differences(found, expectedFigures("chrome-json").at("diff_kernel_names")), "");
}

void ChromeCorpusTest::thePairComparesPerStep()
{
    const Json rows = rowsOf({"compare", m_control, m_test});
    QCOMPARE(std::round(sumOf(rows, "base_ns")), 83'594'500.0);
    QCOMPARE(std::round(sumOf(rows, "cand_ns")), 151'207'500.0);
    QCOMPARE(std::round(sumOf(rows, "base_launches")), 1575.0);
    QCOMPARE(std::round(sumOf(rows, "cand_launches")), 2503.0);

    const Outcome outcome = run({"compare", m_control, m_test});
    VERIFY_CONTAINS(outcome.out, "151.2 ms (+80.9%)");
    VERIFY_CONTAINS(outcome.out, "1,575 → 2,503 launches a step");
    VERIFY_CONTAINS(outcome.err, "per step");
    VERIFY_CONTAINS(outcome.err, "614 (56.52 ms)");
    VERIFY_CONTAINS(outcome.err, "the world sizes differ: 8 → 2");
}

void ChromeCorpusTest::ranksMakeOneTrace()
{
    const QString folder = corpusFile("chrome-json/ranks");
    QCOMPARE(cellsOf({"kernels", folder, "--by", "rank"}, {"rank", "launches", "total_ns"}),
        "1 1154 667530000 | 0 1204 607844000");
    QCOMPARE(totalsOf({folder, "--steps", "552", "--rank", "1"}), "577 361288000");
}

void ChromeCorpusTest::chunksAndThreadsChangeNothing()
{
    const QByteArray bytes = contentOf(corpusFile("chrome-json/ranks/rank-0.json.gz"));
    QCOMPARE(everythingIn(loadBytes(bytes, {.threads = 5, .chunkBytes = 777})), everythingIn(loadBytes(bytes)));
}

const bool hasChromeCorpus = registerSuite<ChromeCorpusTest>("chrome_corpus");

} // namespace kernlane::test

#include "chrome_corpus_test.moc"
