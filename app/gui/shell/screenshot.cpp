#include "app/gui/shell/screenshot.h"

#include "app/gui/pages/workbench.h"
#include "app/gui/shell/main_window.h"
#include "model/base/errors.h"
#include "model/files/output_file.h"
#include "parsers/loading/output_guard.h"

#include <QBuffer>
#include <QEventLoop>
#include <QTimer>

namespace kernlane {
namespace {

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

} // namespace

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
    refuseToReplaceTrace(request.screenshot, window.filesRead());
    writeWholeFile(request.screenshot, window.filesRead(),
        [&](std::ostream& out) { out.write(png.data().constData(), png.size()); });
}

} // namespace kernlane
