#include "model/base/parallel.h"
#include "parsers/loading/runs.h"
#include "tests/benchmarks/benchmarks.h"

#include <QElapsedTimer>

namespace kernlane::bench {
namespace {

double takeMilliseconds(QElapsedTimer& timer)
{
    const double milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
    timer.start();
    return milliseconds;
}

} // namespace

void measureStages(const std::string& path, QJsonObject& figures)
{
    QElapsedTimer timer;
    timer.start();
    qint64 lastRead = 0;
    std::uint64_t bytesRead = 0;
    const auto noteRead = [&](const LoadProgress& progress) {
        lastRead = std::exchange(bytesRead, progress.bytesRead) < progress.bytesRead ? timer.nsecsElapsed() : lastRead;
    };
    LoadResult loaded = load({{path}}, {.read = {.threads = availableThreads()}, .onProgress = noteRead});
    if (loaded.files.empty()) {
        qFatal("%s", loaded.errors.front().c_str());
    }
    figures["read_and_parse_ms"] = static_cast<double>(lastRead) / 1e6;
    figures["assemble_ms"] = takeMilliseconds(timer) - static_cast<double>(lastRead) / 1e6;
    const TracePtr trace = asOneRun(loaded);
    figures["index_ms"] = takeMilliseconds(timer);
}

} // namespace kernlane::bench
