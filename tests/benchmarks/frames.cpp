#include "model/trace/lanes.h"
#include "tests/benchmarks/benchmarks.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QPainter>

#include <fmt/core.h>

#include <random>

namespace kernlane::bench {
namespace {

constexpr int laneCount = 50;
constexpr int frameCount = 200;
constexpr QSize screenSize(1920, 1080);

template <class Paint>
double p95Of(const Paint& paint)
{
    std::vector<double> milliseconds;
    for (int frame = 0; frame < frameCount; ++frame) {
        QElapsedTimer timer;
        timer.start();
        paint(frame);
        milliseconds.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }
    std::ranges::sort(milliseconds);
    return milliseconds[frameCount * 95 / 100];
}

/// From the whole trace down to ten events a lane, panning as it goes. Nothing is warmed up first.
double p95OfPath(const TracePtr& trace, std::size_t events)
{
    TimelineView view;
    view.resize(screenSize);
    view.show();
    QApplication::processEvents();
    view.setContent(trace, select(trace, {}));
    while (!BackgroundJob::areAllIdle()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    if (view.frame().yOfLane(view.scene()->laneCount() - 1) >= view.viewport()->height()) {
        qFatal("the lanes do not fit the screen with this font");
    }
    const double zoom = std::pow(static_cast<double>(events) / laneCount / 10, 1.0 / frameCount);
    return p95Of([&](int frame) {
        view.viewport()->repaint();
        view.zoomBy(zoom);
        view.panBy(frame % 40 < 20 ? 12 : -9);
    });
}

double floorOfFrame()
{
    QImage image(screenSize, QImage::Format_RGB32);
    QImage screen(screenSize, QImage::Format_RGB32);
    return p95Of([&](int /*frame*/) {
        image.fill(Qt::white);
        QPainter painter(&image);
        for (int label = 0; label < 500; ++label) {
            painter.drawText(label % 10 * 190, 20 + label / 10 * 21, QStringLiteral("gemm_kernel_%1").arg(label));
        }
        painter.end();
        QPainter(&screen).drawImage(0, 0, image);
    });
}

} // namespace

TracePtr madeTrace(std::size_t events)
{
    std::vector<Source> sources(1);
    Source& source = sources.front();
    source.name = "made";
    source.trackGroups.push_back({"GPU 0", true});
    for (TrackId track = 0; track < laneCount; ++track) {
        source.tracks.push_back({.name = fmt::format("stream {}", track)});
        source.trackGroups.front().tracks.push_back(track);
    }
    std::mt19937 random(1);
    std::array<Picoseconds, laneCount> ends{};
    for (std::size_t event = 0; event < events; ++event) {
        const auto track = static_cast<TrackId>(event % laneCount);
        Launch launch{.start = ends.at(track) + Nanoseconds(random() % 500),
            .duration = Picoseconds(Nanoseconds(1000 + random() % 9000)),
            .device = 0,
            .kernel = source.strings.intern(fmt::format("gemm_kernel_{}", random() % 200))};
        ends.at(track) = *launch.start + *launch.duration;
        addLaunchSlice(source, launch, track);
        source.launches.add(launch);
    }
    arrangeLanes(source, 2);
    sortLaunchesByIssueTime(source);
    source.signposts = {timedSignpost(source.strings.intern("start"), *source.span / 10, std::nullopt),
        timedSignpost(source.strings.intern("stop"), *source.span / 10 * 9, std::nullopt)};
    placeSignpostsByTime(source);
    return std::make_shared<const Trace>("made", std::move(sources));
}

void measureFrames(QJsonObject& figures)
{
    constexpr std::size_t few = 100'000;
    constexpr std::size_t many = 10'000'000;
    const TracePtr small = madeTrace(few);
    const TracePtr large = madeTrace(many);
    // In turns, and the median of each, as a machine's pace drifts.
    constexpr int rounds = 5;
    std::map<QString, std::vector<double>> results;
    for (int round = 0; round < rounds; ++round) {
        results["small_p95_ms"].push_back(p95OfPath(small, few));
        results["large_p95_ms"].push_back(p95OfPath(large, many));
        results["floor_ms"].push_back(floorOfFrame());
    }
    for (auto& [name, milliseconds] : results) {
        std::ranges::sort(milliseconds);
        figures[name] = milliseconds[rounds / 2];
    }
}

} // namespace kernlane::bench
