#include "model/export/scope_export.h"
#include "model/share/html_report.h"
#include "model/sql/query.h"
#include "parsers/loading/runs.h"
#include "tests/benchmarks/benchmarks.h"
#include "views/common/qt_text.h"

#include <QElapsedTimer>
#include <QTemporaryDir>

#include <future>

namespace kernlane::bench {
namespace {

/// Cancels the work ever later, until it ends first. Returns the longest time that it took to stop, in milliseconds.
double longestTimeToStop(const std::function<void(const std::stop_token&)>& work)
{
    qint64 longest = 0;
    for (std::chrono::milliseconds delay(20);; delay += delay / 2) {
        const std::stop_source source;
        const std::future<void> done = std::async(std::launch::async, work, source.get_token());
        if (done.wait_for(delay) == std::future_status::ready) {
            return static_cast<double>(longest);
        }
        QElapsedTimer timer;
        timer.start();
        source.request_stop();
        done.wait();
        longest = std::max(longest, timer.elapsed());
    }
}

} // namespace

void measureCancelling(const std::string& path, QJsonObject& figures)
{
    LoadResult loaded;
    figures["load_ms"] = longestTimeToStop(
        [&](const auto& stop) { loaded = load({{path}}, {.read = {.threads = availableThreads(), .stop = stop}}); });
    const SelectionPtr run = select(asOneRun(loaded), {});
    for (const Report& report : reports()) {
        if (report.runs != RunsTaken::Series) {
            figures[toQString(report.name) + "_ms"] = longestTimeToStop([&](const auto& stop) {
                report.run({.run = run,
                    .baseline = report.runs == RunsTaken::Pair ? run : nullptr,
                    .audience = Audience::Screen,
                    .stop = stop,
                    .isInWindow = true});
            });
        }
    }
    figures["report_ms"] = longestTimeToStop([&](const auto& stop) { htmlReport({.run = run, .stop = stop}); });
    figures["sql_ms"] = longestTimeToStop([&](const auto& stop) {
        runQuery("SELECT name, count(args ->> 'stream') FROM events GROUP BY 1", QueryRuns{run}, stop);
    });
    const QTemporaryDir folder;
    for (const QString name : {"export.sqlite", "export.json.gz"}) {
        figures[name + "_ms"] = longestTimeToStop(
            [&](const auto& stop) { exportScope(run, folder.filePath(name).toStdString(), {}, stop); });
    }
}

} // namespace kernlane::bench
