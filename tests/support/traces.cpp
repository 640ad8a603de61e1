#include "tests/support/traces.h"

#include "model/base/text.h"
#include "model/reports/contents/trace_tables.h"
#include "model/reports/launches/details.h"
#include "model/reports/launches/launch_list.h"
#include "model/table/writers.h"
#include "parsers/loading/runs.h"

#include <sstream>

namespace kernlane::test {
namespace {

TracePtr loadInput(const Input& input, const ReadOptions& options)
{
    LoadResult loaded = load({input}, {.read = options});
    return loaded.files.empty() ? nullptr : asOneRun(loaded);
}

QString quotedName(const QString& name) { return QString::fromStdString(jsonString(name.toStdString())); }

QString microseconds(double time) { return QString::number(time, 'f', 3); }

QString completeEvent(const QString& category, const QString& name, const QString& track, double start, double duration,
    const QString& arguments)
{
    return QStringLiteral(R"({"ph": "X", "cat": "%1", "name": %2, %3, "ts": %4, "dur": %5, "args": {%6}})")
        .arg(category, quotedName(name), track, microseconds(start), microseconds(duration), arguments);
}

constexpr const char* hostTrack = R"("pid": 50, "tid": 50)";

} // namespace

TracePtr loadBytes(const QByteArray& bytes, const ReadOptions& options)
{
    return loadInput({"trace", std::string_view(bytes.constData(), bytes.size())}, options);
}

TracePtr loadFile(const QString& path) { return loadInput({path.toStdString()}, {.threads = 2}); }

QString slicesOf(const Source& source)
{
    const auto onClock = [&](Picoseconds time) {
        return QString::fromStdString(exactText(time + *source.origin % std::chrono::seconds(1), unitUs));
    };
    QStringList texts;
    for (const Track& track : source.tracks) {
        for (const Lane& lane : track.lanes) {
            for (const SliceId id : lane) {
                const Slice& slice = source.slices[id];
                texts << QString::fromStdString(std::string(source.strings[slice.name])) + ' ' + onClock(slice.start)
                        + '-' + onClock(slice.end());
            }
        }
    }
    return texts.join(" | ");
}

QString noticesOf(const Trace& trace)
{
    QStringList texts;
    for (const Notice& notice : trace.notices()) {
        texts << QString::fromStdString(notice.text());
    }
    return texts.join('\n');
}

QString everythingIn(const TracePtr& trace)
{
    if (!trace) {
        return "no trace";
    }
    const SelectionPtr all = select(trace, {});
    const auto launches = std::make_shared<const LaunchList>(LaunchList{trace, all->allSteps, all->launches});
    Table table = launchTable(launches);
    table.columns.push_back(argumentsColumn(*launches));
    std::ostringstream text;
    writeCsv(text, sourceTable(trace));
    writeCsv(text, signpostTable(all, signpostsInScope(*all)));
    writeCsv(text, table);
    return QString::fromStdString(text.str()) + noticesOf(*trace)
        + (trace->source(0).origin ? slicesOf(trace->source(0)) : "");
}

KinetoTrace& KinetoTrace::annotation(const QString& name, double start, double duration)
{
    return raw(completeEvent("user_annotation", name, hostTrack, start, duration, {}));
}

KinetoTrace& KinetoTrace::instant(const QString& name, double time)
{
    return raw(QStringLiteral(R"({"ph": "i", "name": %1, %2, "ts": %3})")
            .arg(quotedName(name), hostTrack, microseconds(time)));
}

KinetoTrace& KinetoTrace::launch(const QString& kernel, double issued, double duration, const QString& dims, int device)
{
    const QString correlation = QStringLiteral(R"("correlation": %1)").arg(100 + m_events.size());
    raw(completeEvent(
        "cpu_op", "op_" + kernel, hostTrack, issued, 1, dims.isEmpty() ? dims : R"("Input Dims": )" + dims));
    raw(completeEvent("cuda_runtime", "cudaLaunchKernel", hostTrack, issued, 0.5, correlation));
    return raw(completeEvent(kernel.startsWith("Memcpy") ? "gpu_memcpy" : "kernel", kernel,
        QStringLiteral(R"("pid": %1, "tid": 7)").arg(device), issued + 1000, duration, correlation));
}

KinetoTrace& KinetoTrace::op(const QString& name, const QString& arguments, const QString& kernel, double issued,
    double duration, const QString& kernelArguments)
{
    const QString correlation = QStringLiteral(R"("correlation": %1)").arg(100 + m_events.size());
    raw(completeEvent("cpu_op", name, hostTrack, issued, 1, arguments));
    raw(completeEvent("cuda_runtime", "cudaLaunchKernel", hostTrack, issued, 0.5, correlation));
    return raw(completeEvent(kernel.startsWith("Memcpy") ? "gpu_memcpy" : "kernel", kernel, R"("pid": 0, "tid": 7)",
        issued + 1000, duration, kernelArguments.isEmpty() ? correlation : correlation + ", " + kernelArguments));
}

KinetoTrace& KinetoTrace::device(const QString& name, const QString& properties)
{
    m_keys += R"("deviceProperties": [{"id": 0, "name": )" + quotedName(name)
        + (properties.isEmpty() ? properties : ", " + properties) + "}], ";
    return *this;
}

KinetoTrace& KinetoTrace::call(
    const QString& name, double time, const QString& op, const QString& dims, const QString& kernel)
{
    if (!op.isEmpty()) {
        raw(completeEvent("cpu_op", op, hostTrack, time, 1, R"("Input type": ["float"], "Input Dims": )" + dims));
    }
    return raw(completeEvent("cuda_runtime", name, hostTrack, time, 0.5,
        QStringLiteral(R"("correlation": %1)").arg(100 + m_events.size())
            + (kernel.isEmpty() ? QString() : R"(, "kernel": )" + quotedName(kernel))));
}

KinetoTrace& KinetoTrace::replay(double issued, const QStringList& kernels)
{
    const QString correlation = QStringLiteral(R"("correlation": %1)").arg(100 + m_events.size());
    raw(completeEvent("cuda_runtime", "cudaGraphLaunch", hostTrack, issued, 0.5, correlation));
    for (int node = 0; node < kernels.size(); ++node) {
        const QStringList nameAndStream = kernels[node].split('@');
        raw(completeEvent(kernels[node].startsWith("Mem") ? "gpu_memcpy" : "kernel", nameAndStream.front(),
            R"("pid": 0, "tid": )" + nameAndStream.value(1, "7"), issued + 1000 + 10 * node, 10, correlation));
    }
    return *this;
}

KinetoTrace& KinetoTrace::raw(const QString& event)
{
    m_events << event;
    return *this;
}

KinetoTrace& KinetoTrace::rank(int rank, int worldSize)
{
    m_keys = QStringLiteral(R"("distributedInfo": {"rank": %1, "world_size": %2}, )").arg(rank).arg(worldSize);
    return *this;
}

QByteArray KinetoTrace::json() const
{
    return ("{" + m_keys + "\"traceEvents\": [\n" + m_events.join(",\n") + "\n]}\n").toUtf8();
}

} // namespace kernlane::test
