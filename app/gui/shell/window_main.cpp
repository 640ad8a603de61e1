#include "app/gui/shell/window_main.h"

#include "app/gui/common/settings.h"
#include "app/gui/pages/why_not_page.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/workspace/workspace_keeper.h"
#include "model/base/errors.h"
#include "model/files/output_file.h"
#include "model/reports/report.h"
#include "parsers/loading/loader.h"
#include "parsers/loading/output_guard.h"

#include <QApplication>
#include <QBuffer>
#include <QEventLoop>
#include <QIcon>
#include <QTimer>

#include <fmt/core.h>

namespace kernlane {
namespace {

/// Waits for several idle ticks in a row, because one job's result can start another job, and layouts update later.
void waitUntilSettled()
{
    constexpr int idleTicksNeeded = 3;
    int idleTicks = 0;
    QEventLoop loop;
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        idleTicks = BackgroundJob::areAllIdle() ? idleTicks + 1 : 0;
        if (idleTicks == idleTicksNeeded) {
            loop.quit();
        }
    });
    timer.start(10);
    loop.exec();
}

/// Throws if the window cannot show what was asked for.
void saveScreenshot(MainWindow& window, const OpenRequest& request)
{
    waitUntilSettled();
    if (!window.loadErrors().empty()) {
        throw std::runtime_error(window.loadErrors().join(' ').toStdString());
    }
    for (const Run* run : window.runs().all()) {
        if (!run->scopeError().isEmpty()) {
            throw UsageError(run->scopeError().toStdString());
        }
        if (request.load.isStrict && std::ranges::count(run->notices(), Severity::Warning, &Notice::severity) > 0) {
            throw std::runtime_error(std::string(strictRefusal));
        }
    }
    if (const Report* report = findReport(request.page)) {
        const Run* active = window.runs().active();
        if (active == nullptr || (report->runs == RunsTaken::Pair && !window.runs().hasPair())) {
            throw UsageError(fmt::format("the {} view needs {}.", report->name,
                report->runs == RunsTaken::Pair ? "two runs: kernlane open CANDIDATE --against BASELINE" : "a trace"));
        }
        if (const QString whyNot = whyNotPage(request.page, window.runs()); !whyNot.isEmpty()) {
            throw UsageError(whyNot.toStdString());
        }
    }
    QBuffer png;
    window.grab().save(&png, "PNG");
    refuseToReplaceTrace(request.screenshot, window.workspace().filesInUse());
    writeWholeFile(request.screenshot, window.workspace().filesInUse(),
        [&](std::ostream& out) { out.write(png.data().constData(), png.size()); });
}

} // namespace

ExitCode runWindow(const OpenRequest& request)
{
    const bool isScreenshot = !request.screenshot.empty();
    const std::array displayVariables{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"};
    if (std::ranges::all_of(displayVariables, qEnvironmentVariableIsEmpty)) {
        if (!isScreenshot) {
            throw UsageError(
                "there is no display to open the window on. Set DISPLAY, or use a subcommand: see `kernlane --help`.");
        }
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    // Qt must not see our arguments, because it would interpret some of them, such as -style.
    std::string name = "kernlane";
    std::array<char*, 2> arguments{name.data(), nullptr};
    int argumentCount = 1;
    const QApplication application(argumentCount, arguments.data());
    QApplication::setApplicationName("kernlane");
    QApplication::setApplicationVersion(KERNLANE_VERSION);
    QApplication::setDesktopFileName("kernlane");
    QApplication::setWindowIcon(QIcon(":/kernlane.png"));

    Settings settings(isScreenshot ? QString() : Settings::standardFile());
    applyTheme(settings.theme());
    MainWindow window(settings, {.read = {.threads = request.load.threads}, .maxMemory = request.load.maxMemory});
    if (request.size) {
        window.resize(request.size->first, request.size->second);
    }
    window.show();
    window.open(request);
    if (isScreenshot) {
        saveScreenshot(window, request);
    } else {
        QApplication::exec();
    }
    return ExitCode::Done;
}

} // namespace kernlane
