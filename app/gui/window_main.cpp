#include "app/gui/window_main.h"

#include "app/gui/main_window.h"
#include "app/gui/settings.h"
#include "app/gui/workbench.h"
#include "model/errors.h"
#include "model/output_file.h"

#include <QApplication>
#include <QBuffer>
#include <QTimer>

namespace kernlane {
namespace {

bool hasDisplay()
{
#ifdef Q_OS_LINUX
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
        [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
#else
    return true;
#endif
}

/// One job's result starts the next, and layouts follow a turn of the event loop later.
void waitUntilSettled()
{
    constexpr int quietTurns = 3;
    int quiet = 0;
    QEventLoop loop;
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        quiet = BackgroundJob::areAllIdle() ? quiet + 1 : 0;
        if (quiet == quietTurns) {
            loop.quit();
        }
    });
    timer.start(10);
    loop.exec();
}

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
        if (request.isStrict && run->hasWarnings()) {
            throw std::runtime_error(std::string(strictRefusal));
        }
    }
    if (request.view == View::Compare && !window.runs().hasPair()) {
        throw UsageError("the compare view needs two runs: kernlane open CANDIDATE --against BASELINE.");
    }
    if (const Run* active = window.runs().active();
        request.view == View::Ops && (active == nullptr || !active->trace()->hasOpTests())) {
        throw UsageError("the ops view needs an op-by-op report.");
    }
    if (request.view == View::Llo && window.workbench().currentView() != View::Llo) {
        throw UsageError("the llo view needs a TPU profile with LLO instructions. To record one, "
            + std::string(howToRecordLlo) + ".");
    }
    QBuffer png;
    window.grab().save(&png, "PNG");
    writeWholeFile(request.screenshot, window.filesRead(),
        [&](std::ostream& out) { out.write(png.data().constData(), png.size()); });
}

} // namespace

ExitCode runWindow(const OpenRequest& request)
{
    const bool isScreenshot = !request.screenshot.empty();
    if (!hasDisplay()) {
        if (!isScreenshot) {
            throw UsageError(
                "there is no display to open the window on. Set DISPLAY, or use a subcommand: see `kernlane --help`.");
        }
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    // Qt must not see our arguments: it would take some, such as -style, for its own.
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
    MainWindow window(settings, request.threads);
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
