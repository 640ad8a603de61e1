#include "app/gui/common/settings.h"
#include "app/gui/pages/why_not_page.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/shell/main_window.h"
#include "parsers/loading/runs.h"
#include "tests/benchmarks/benchmarks.h"
#include "views/common/qt_text.h"
#include "views/table/launch_panel.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QTemporaryFile>
#include <QTimer>

#include <fmt/core.h>

namespace kernlane::bench {
namespace {

/// In milliseconds.
struct Reaction {
    /// From the action until all work has ended and is drawn.
    double time = 0;
    /// The longest time between two turns of the event loop.
    double stall = 0;
};

Reaction reactionTo(const std::function<void()>& action)
{
    QElapsedTimer sinceAction;
    qint64 lastWork = 0;
    QEventLoop loop;
    QElapsedTimer sinceTurn;
    qint64 longest = 0;
    int idleTurns = 0;
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        longest = std::max(longest, sinceTurn.nsecsElapsed());
        sinceTurn.start();
        idleTurns = BackgroundJob::areAllIdle() ? idleTurns + 1 : 0;
        lastWork = idleTurns <= 2 ? sinceAction.nsecsElapsed() : lastWork;
        if (idleTurns == 20) {
            loop.quit();
        }
    });
    timer.start(1);
    sinceTurn.start();
    sinceAction.start();
    action();
    loop.exec();
    return {static_cast<double>(lastWork) / 1e6, static_cast<double>(longest) / 1e6};
}

double longestStall(const std::function<void()>& action) { return reactionTo(action).stall; }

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

void measurePages(const QString& path, QJsonObject& figures)
{
    Settings settings({});
    MainWindow window(settings, {.read = {.threads = availableThreads()}});
    window.resize(1920, 1080);
    window.show();
    reactionTo([] { });
    QElapsedTimer timer;
    timer.start();
    LoadResult loaded = load({{path.toStdString()}}, {.read = {.threads = availableThreads()}});
    const TracePtr trace = asOneRun(loaded);
    figures["load_ms"] = static_cast<double>(timer.nsecsElapsed()) / 1e6;

    // Each scope leaves out a little more, so that it has work to do and no earlier result to use.
    std::int64_t changes = 0;
    const auto nextScope = [&] {
        const std::vector<std::int64_t>& steps = trace->steps();
        ++changes;
        return std::ssize(steps) > 2 * changes
            ? Scope{.steps = StepRange{steps[changes], steps.back()}}
            : Scope{.range = TimeRange{trace->span() / 1000 * changes, trace->span()}};
    };
    double stall = longestStall([&] { window.runs().add(trace, {}); });
    for (const std::string_view page : pageNames()) {
        if (page == "compare") {
            reactionTo([&] { window.runs().add(trace, {}); });
        }
        if (page == "sql" || !whyNotPage(page, window.runs()).isEmpty()) {
            continue;
        }
        stall = std::max(stall, longestStall([&] { window.workbench().showPage(page); }));
        const Reaction reaction = reactionTo([&, scope = nextScope()] {
            for (Run* run : window.runs().all()) {
                run->setScope(scope);
            }
        });
        figures[toQString(page) + "_ms"] = reaction.time;
        stall = std::max(stall, reaction.stall);
        if (page == "compare") {
            reactionTo([&] { window.runs().close(window.runs().candidate()); });
        }
    }
    figures["stall_ms"] = stall;
}

} // namespace kernlane::bench
