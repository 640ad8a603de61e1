#include "app/gui/shell/window_main.h"

#include "app/gui/common/settings.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/shell/screenshot.h"
#include "model/base/errors.h"
#include "parsers/loading/loader.h"

#include <QApplication>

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
    MainWindow window(settings, {.read = {.threads = request.threads}, .maxMemory = request.maxMemory});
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
