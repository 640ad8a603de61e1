#include "app/gui/common/settings.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/shell/main_window.h"
#include "parsers/loading/loader.h"
#include "tests/benchmarks/benchmarks.h"
#include "views/table/launch_panel.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QTemporaryFile>
#include <QTimer>

#include <fmt/core.h>

namespace kernlane::bench {
namespace {

/// The longest time, in milliseconds, between two turns of the event loop, from the action until all work has ended.
double longestStall(const std::function<void()>& action)
{
    QEventLoop loop;
    QElapsedTimer sinceTurn;
    qint64 longest = 0;
    int idleTurns = 0;
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        longest = std::max(longest, sinceTurn.nsecsElapsed());
        sinceTurn.start();
        idleTurns = BackgroundJob::areAllIdle() ? idleTurns + 1 : 0;
        if (idleTurns == 20) {
            loop.quit();
        }
    });
    timer.start(1);
    sinceTurn.start();
    action();
    loop.exec();
    return static_cast<double>(longest) / 1e6;
}

void writeKernels(QTemporaryFile& file, int count)
{
    file.open();
    for (int kernel = 0; kernel < count; ++kernel) {
        file.write(fmt::format(
            R"({}{{"ph":"X","cat":"kernel","name":"k{}","pid":0,"tid":{},"ts":{},"dur":9,"args":{{"device":0}}}})",
            kernel == 0 ? '[' : ',', kernel % 200, kernel % 8, kernel / 8 * 10)
                .c_str());
    }
    file.write("]");
    file.close();
}

} // namespace

void measureStalls(QJsonObject& figures)
{
    Settings settings({});
    MainWindow window(settings, {.read = {.threads = 2}});
    window.resize(1920, 1080);
    window.show();
    longestStall([] { });

    QTemporaryFile file;
    writeKernels(file, 2'000'000);
    figures["load_stall_ms"] = longestStall([&] { window.openPaths({file.fileName()}); });
    window.runs().close(window.runs().active());

    const TracePtr trace = madeTrace(10'000'000);
    longestStall([&] {
        window.runs().add(trace, {});
        window.workbench().showPage("kernels");
    });
    figures["select_all_stall_ms"]
        = longestStall([&] { window.findChild<TablePanel*>("kernels")->view()->selectAll(); });
    const TableView& launches = *window.findChild<LaunchPanel*>("launches")->view();
    if (launches.shown().rows.size() != trace->launchCount()) {
        qFatal("the table does not hold every launch");
    }
    figures["sort_stall_ms"] = longestStall([&] {
        launches.horizontalHeader()->setSortIndicator(
            static_cast<int>(launches.shown().table.find("duration_ns").value_or(0)), Qt::DescendingOrder);
    });
    figures["scope_stall_ms"]
        = longestStall([&] { window.runs().active()->setScope({.start = "start", .stop = "stop"}); });
}

} // namespace kernlane::bench
