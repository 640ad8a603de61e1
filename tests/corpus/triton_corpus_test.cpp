#include "model/vendors/triton/triton_log.h"
#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class TritonCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void kernels_data();
    void kernels();
    void compilations_data();
    void compilations();
    void aParsedLogIsDrawnLikeItsRawLog();
};

namespace {

void countIn(nlohmann::json& counts, const std::string& key) { counts[key] = counts.value(key, 0) + 1; }

/// "a_ptr=16x16:torch.float16 ...", as the expected figures spell a launch's tensors.
std::string tensorsText(const nlohmann::ordered_json& arguments, const Source& source, const Launch& launch)
{
    QStringList shapes = QString::fromStdString(std::string(source.strings[launch.shape])).replace(',', 'x').split(';');
    QStringList dtypes = QString::fromStdString(std::string(source.strings[launch.dtype])).split(';');
    QStringList tensors;
    for (const auto& [name, argument] : arguments.items()) {
        if (argument["type"] == "tensor") {
            tensors << QString::fromStdString(name) + '=' + shapes.takeFirst() + ':' + dtypes.takeFirst();
        }
    }
    return tensors.join(' ').toStdString();
}

/// The hashes of the launches, in the order in which they are drawn.
std::map<Picoseconds, std::string> drawnHashes(const QString& name)
{
    const TracePtr trace = loadFile(corpusFile("triton-ndjson/" + name));
    std::map<Picoseconds, std::string> hashes;
    for (const Launch& launch : trace->source(0).launches) {
        hashes[trace->slice({0, *launch.slice}).start] = trace->source(0).strings[launch.hash];
    }
    return hashes;
}

} // namespace

void TritonCorpusTest::kernels_data() { addCorpusRows("triton-ndjson"); }

void TritonCorpusTest::kernels()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    const nlohmann::json expected = expectedFigures("triton-ndjson").at("files").at(name.toStdString());
    const TracePtr trace = loadFile(path);
    const Source& source = trace->source(0);

    nlohmann::json found = nlohmann::json::object();
    for (const nlohmann::json& row : rowsOf({"kernels", path})) {
        QVERIFY(row["total_ns"].is_null());
        const nlohmann::json none = nlohmann::json::object();
        found[row["kernel"].get<std::string>()]
            = {{"launches", row["launches"]}, {"hash_of_last_launch", row["hash"]}, {"autotune_trials", 0},
                {"launches_by_hash", none}, {"launches_by_grid", none}, {"launches_by_tensor_shapes", none}};
    }
    for (LaunchIndex index = 0; const nlohmann::json& row : rowsOf({"launches", path})) {
        const Launch& launch = source.launches[index++];
        const std::string kernel = row["kernel"];
        const std::string grid = '[' + row["grid"].get<std::string>() + ']';
        nlohmann::json& figures = found[kernel];
        countIn(figures["launches_by_hash"], std::string(source.strings[launch.hash]));
        countIn(figures["launches_by_grid"], grid);
        countIn(figures["launches_by_tensor_shapes"],
            tensorsText(
                nlohmann::ordered_json::parse(source.records.json(*launch.record))["extracted_args"], source, launch));
        row["autotune"] == "trial" ? countIn(figures, "autotune_trials")
                                   : figures["launch_ids_that_are_not_trials"].push_back(row["launch"]);
        if (const std::string id = row["launch"].dump();
            expected["by_kernel"][kernel]["line_index_by_launch_id"].contains(id)) {
            figures["line_index_by_launch_id"][id] = row["line"];
            figures["grid_by_launch_id"][id] = nlohmann::json::parse(grid);
        }
    }
    QCOMPARE(differences(found, expected["by_kernel"]), "");
    // What is neither a launch nor a compilation, and gets no notice, sums up a kernel's launches.
    const nlohmann::json totals
        = rowsOf({"sql",
                     "SELECT count(*) launches, count(DISTINCT kernel) kernels, sum(duration_ns) total_ns, "
                     "count(autotune) autotune_trials, "
                     "count(DISTINCT args ->> 'timestamp') distinct_launch_timestamps FROM launches",
                     path})
              .front();
    for (const auto& [figure, value] : totals.items()) {
        QCOMPARE(value.dump(), expected[figure].dump());
    }
    QCOMPARE(source.launches.size(), expected["events"].value("launch", 0U));
    QCOMPARE(source.slices.size() - source.launches.size(), expected["events"].value("compilation", 0U));
    QCOMPARE(source.eventCount - source.slices.size(), expected["events"].value("launch_diff", 0U));
}

void TritonCorpusTest::compilations_data() { addCorpusRows("triton-ndjson"); }

void TritonCorpusTest::compilations()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    const TracePtr trace = loadFile(path);
    const Source& source = trace->source(0);

    nlohmann::json found;
    for (const auto& [hash, record] : source.attachments.get<TritonLog>().compilations) {
        const nlohmann::json compiled = nlohmann::json::parse(source.records.json(record));
        nlohmann::json& figures = found[std::string(source.strings[hash])];
        for (const char* option : {"name", "hash", "num_warps", "num_stages"}) {
            figures[option] = compiled["options"][option];
        }
        figures["line_index"] = compiled["line"];
        const nlohmann::json mappings = compiled.value("source mappings", nlohmann::json::object());
        figures["mapped_lines"] = nlohmann::json::object();
        for (const auto& [stage, lines] : mappings.items()) {
            figures["mapped_lines"][stage] = lines.size();
        }
        for (const auto& [stage, text] : compiled["IR"].items()) {
            const std::string ir = text;
            figures["ir_lines"][stage] = std::ranges::count(ir, '\n') + (ir.ends_with('\n') ? 0 : 1);
        }
    }
    nlohmann::json expected;
    const nlohmann::json listed
        = expectedFigures("triton-ndjson").at("files").at(name.toStdString()).at("compilations");
    for (const nlohmann::json& compilation : listed) {
        expected[compilation["hash"].get<std::string>()] = compilation;
    }
    QCOMPARE(differences(found, expected), "");
}

void TritonCorpusTest::aParsedLogIsDrawnLikeItsRawLog()
{
    QVERIFY(drawnHashes("complex_mapped.ndjson.gz") == drawnHashes("complex_run_order.bin.ndjson"));
}

const bool hasTritonCorpus = registerSuite<TritonCorpusTest>("triton_corpus");

} // namespace kernlane::test

#include "triton_corpus_test.moc"
