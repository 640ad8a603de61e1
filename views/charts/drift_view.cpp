#include "views/charts/drift_view.h"

#include "model/base/errors.h"
#include "model/table/display_format.h"
#include "views/common/style.h"

namespace kernlane {

DriftView::DriftView()
    : ChartView(tr("Durations over launch number"))
{
    chart()->legend()->hide();
}

void DriftView::setLaunches(const LaunchListPtr& list)
{
    // A click on an old point must not select a row of the new list.
    clear();
    m_job.start([list](const std::stop_token& stop) { return list ? sampled(*list, stop) : Series(); },
        [this](const Series& series) { draw(series); }, [this](const QString& message) { clear(message); });
}

DriftView::Series DriftView::sampled(const LaunchList& list, const std::stop_token& stop)
{
    constexpr std::size_t maxBuckets = 250;
    const SelectedLaunches& launches = list.launches;
    const auto kernelOf = [&](const SelectedLaunch& launch) { return list.trace->text(launch.ref, &Launch::kernel); };
    Series series{.isOneKernel = std::ranges::adjacent_find(launches, std::not_equal_to(), kernelOf) == launches.end(),
        .isDownsampled = launches.size() > 2 * maxBuckets};
    const std::size_t bucketSize = series.isDownsampled ? launches.size() / maxBuckets + 1 : 1;
    std::vector<Sample> timed;
    for (std::size_t first = 0; first < launches.size(); first += bucketSize) {
        throwIfStopped(stop);
        timed.clear();
        for (auto row = static_cast<std::uint32_t>(first); row < std::min(first + bucketSize, launches.size()); ++row) {
            if (const Maybe<Picoseconds> duration = launches[row].duration) {
                timed.push_back(
                    {row, series.isOneKernel ? list.trace->launchNumber(launches[row].ref) : row, *duration});
            }
        }
        if (!timed.empty()) {
            const auto [shortest, longest] = std::ranges::minmax(timed, {}, &Sample::duration);
            series.samples.push_back(shortest);
            series.samples.insert(series.samples.end(), longest.row != shortest.row ? 1 : 0, longest);
        }
    }
    std::ranges::sort(series.samples, {}, &Sample::row);
    return series;
}

void DriftView::draw(const Series& series)
{
    clear(tr("No durations to draw."));
    whenThemeChanges(*this, [this, series] { draw(series); });
    if (series.samples.empty()) {
        return;
    }
    const Picoseconds longest = std::ranges::max(series.samples, {}, &Sample::duration).duration;
    const TimeUnit unit = unitOfFigures(longest);
    const auto first = static_cast<double>(series.samples.front().number);
    const auto last = static_cast<double>(series.samples.back().number);
    const double margin = std::max(0.5, (last - first) / 50);
    const QString title = series.isOneKernel ? tr("Launch") : tr("Launch, in issue order");
    addNumberAxis(Qt::AlignBottom, series.isDownsampled ? tr("%1 (extremes only)").arg(title) : title, first - margin,
        last + margin, static_cast<int>(std::clamp(last - first, 1.0, 4.0)));
    addNumberAxis(Qt::AlignLeft, tr("Duration (%1)").arg(toQString(unit.symbol)), 0, inUnit(longest, unit) * 1.08, 4);

    std::vector<Point> points;
    std::vector<std::vector<Cell>> cells;
    for (const Sample& sample : series.samples) {
        points.push_back({{static_cast<double>(sample.number), inUnit(sample.duration, unit)}, sample.row,
            QStringLiteral("#%1  %2").arg(sample.number).arg(durationLabel(sample.duration))});
        cells.push_back({sample.number, sample.duration});
    }
    addPoints({}, points, betterColour(palette()));
    setData({series.isOneKernel ? "launch" : "place", "duration_ns"}, cells);
}

} // namespace kernlane
