#include "tests/support/command.h"
#include "tests/support/corpus.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class XspaceCorpusTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyFigure_data();
    void everyFigure();
    void eachTpuOpLiesInOneRunOfAProgram();
};

namespace {

nlohmann::json firstRow(const QString& query, const QString& path) { return rowsOf({"sql", query, path}).front(); }

nlohmann::json xspaceKernels(const QString& path)
{
    const nlohmann::json shapes = rowsOf({"kernels", path, "--by", "shape"});
    nlohmann::json kernels;
    for (const nlohmann::json& row : rowsOf({"kernels", path})) {
        nlohmann::json kernel{{"name", row["kernel"]}};
        for (const char* column : {"launches", "total_ns", "min_ns", "max_ns"}) {
            kernel[column] = row[column];
        }
        for (const nlohmann::json& shape : shapes) {
            if (shape["kernel"] == row["kernel"]) {
                kernel["shapes"][shape["shape"].is_null() ? "(none)" : shape["shape"].get<std::string>()]
                    = shape["launches"];
            }
        }
        kernels[row["kernel"].get<std::string>()] = kernel;
    }
    return kernels;
}

double asNanoseconds(Picoseconds time) { return inUnit(time, unitNs); }

/// The expected times are on the lines' clock, which starts at the profile's start where the file tells it.
void addTimes(nlohmann::json& figures, const Source& source, const QString& name)
{
    static const std::map<QString, std::int64_t> profileStarts{{"tpu-v6e-offload.xplane.pb", 1741722099081044120},
        {"v100-bert-2020.xplane.pb", 0}, {"mi300-gemm.xplane.pb", 1771595650217823548},
        {"mi300-elementwise.xplane.pb", 1771595667255705724}};
    const Picoseconds origin = *source.origin - Nanoseconds(profileStarts.at(name));
    std::map<std::int64_t, std::vector<TimeRange>> devices;
    std::vector<TimeRange> all;
    Picoseconds total{};
    for (const Launch& launch : source.launches) {
        devices[*launch.device].push_back(
            all.emplace_back(origin + *launch.start, origin + *launch.start + *launch.duration));
        total += *launch.duration;
    }
    figures["total_ps"] = total.count();
    figures["total_ns"] = asNanoseconds(total);
    figures["first_launch_start_ns"] = asNanoseconds(std::ranges::min(all, {}, &TimeRange::begin).begin);
    figures["last_launch_end_ns"] = asNanoseconds(std::ranges::max(all, {}, &TimeRange::end).end);
    for (const auto& [device, times] : devices) {
        Picoseconds sum{};
        for (const TimeRange time : times) {
            sum += time.length();
        }
        figures["devices"][(name.startsWith("tpu") ? "/device:TPU:" : "/device:GPU:") + std::to_string(device)] = {
            {"launches", times.size()}, {"total_ns", asNanoseconds(sum)}, {"busy_ns", asNanoseconds(busyTime(times))}};
    }
}

} // namespace

void XspaceCorpusTest::everyFigure_data() { addCorpusRows("xspace"); }

void XspaceCorpusTest::everyFigure()
{
    QFETCH(const QString, path);
    QFETCH(const QString, name);
    const TracePtr trace = loadFile(path);
    nlohmann::json found
        = firstRow("SELECT count(*) launches, count(DISTINCT kernel) kernels, count(shape) launches_with_shape, "
                   "sum(duration_ns = 0) zero_length_launches FROM launches",
            path);
    found.update(firstRow(name.startsWith("tpu")
            ? "SELECT sum(args ->> 'device_duration_ps') sum_of_device_duration_ps_stat FROM launches"
            : "SELECT count(call_event_id) launches_with_host_call FROM launches",
        path));
    found.update(firstRow(
        "SELECT count(*) copies, total(duration_ns) copies_total_ns FROM events WHERE category = 'memcpy'", path));
    found.update(firstRow("SELECT count(step) steps, count(*) - count(step) module_runs FROM signposts", path));
    found.update(firstRow(
        "SELECT count(*) async_ops FROM events JOIN tracks t ON t.id = track_id WHERE t.name = 'Async XLA Ops'", path));
    found["events"] = rowsOf({"info", path})[0]["events"];
    found["planes"] = trace->source(0).trackGroups.size();
    found["by_kernel"] = xspaceKernels(path);
    addTimes(found, trace->source(0), name);

    nlohmann::json expected = expectedFigures("xspace").at("files").at(name.toStdString());
    expected.erase("sha256");
    // Kernels with equal totals may come in any order.
    for (const nlohmann::json& kernel : std::exchange(expected["by_kernel"], nlohmann::json::object())) {
        expected["by_kernel"][kernel["name"].get<std::string>()] = kernel;
    }
    QCOMPARE(differences(found, expected), "");
}

void XspaceCorpusTest::eachTpuOpLiesInOneRunOfAProgram()
{
    QCOMPARE(sumOf(rowsOf({"signposts", corpusFile("xspace/tpu-v6e-offload.xplane.pb")}), "launches"), 6013);
}

const bool hasXspaceCorpus = registerSuite<XspaceCorpusTest>("xspace_corpus");

} // namespace kernlane::test

#include "xspace_corpus_test.moc"
