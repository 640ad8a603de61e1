#include "app/allocation.h"
#include "tests/benchmarks/benchmarks.h"
#include "views/common/style.h"

#include <QApplication>
#include <QJsonDocument>

#include <iostream>

int main(int argc, char** argv)
{
    kernlane::tuneAllocation();
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    kernlane::applyTheme(kernlane::Theme::Light);
    const QStringList arguments = QApplication::arguments();
    QJsonObject figures;
    if (arguments.value(1) == "frames") {
        kernlane::bench::measureFrames(figures);
        if (!arguments.contains("--no-stalls")) {
            kernlane::bench::measureStalls(figures);
        }
    } else if (arguments.value(1) == "stages" && arguments.size() > 2) {
        kernlane::bench::measureStages(arguments[2].toStdString(), figures);
    } else if (arguments.value(1) == "pages" && arguments.size() > 2) {
        kernlane::bench::measurePages(arguments[2], figures);
    } else if (arguments.value(1) == "cancel" && arguments.size() > 2) {
        kernlane::bench::measureCancelling(arguments[2].toStdString(), figures);
    } else {
        std::cerr
            << "usage: kernlane-bench frames [--json] [--no-stalls]\n       kernlane-bench stages|pages|cancel TRACE "
               "[--json]\n";
        return 2;
    }
    for (auto figure = figures.begin(); figure != figures.end(); ++figure) {
        *figure = std::round(figure->toDouble() * 100) / 100;
        if (!arguments.contains("--json")) {
            std::cout << figure.key().toStdString() << ' ' << figure->toDouble() << '\n';
        }
    }
    if (arguments.contains("--json")) {
        std::cout << QJsonDocument(figures).toJson().toStdString();
    }
    return 0;
}
