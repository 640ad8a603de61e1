#include "views/charts/path_view.h"

#include "views/common/style.h"

namespace kernlane {

PathView::PathView()
    : RowChart(tr("What bounds each step"))
{
}

void PathView::setPaths(const CriticalPathsPtr& paths)
{
    constexpr std::uint32_t mostBars = 12;
    clear();
    if (!paths || paths->steps.empty()) {
        return;
    }
    whenThemeChanges(*this, [this, paths] { setPaths(paths); });
    const Trace& trace = *paths->selection->trace;
    const TimeUnit unit = fittingUnit(paths->elapsed / std::ssize(paths->steps));
    std::vector<Bar> bars;
    std::vector<std::vector<Cell>> cells;
    for (std::uint32_t row = 0; row < std::min<std::size_t>(paths->steps.size(), mostBars); ++row) {
        const StepPath& path = paths->steps[row];
        const Maybe<std::int64_t> rank = trace.processes()[path.process].rank;
        const QString label = (path.step ? tr("Step %1").arg(*path.step) : tr("Scope"))
            + (rank && trace.ranks().size() > 1 ? tr(", rank %1").arg(*rank) : QString());
        const auto [host, device, communication] = boundTimes(path.parts);
        bars.push_back(
            {label, figureLabel(path.elapsed, unit), tr("%1: click to see the path on the timeline").arg(label),
                {host, device, communication, path.parts.back()}, {}, row});
        cells.push_back({toCell(path.step), toCell(rank), host, device, communication, path.parts.back()});
    }
    drawBars({{tr("Host"), memoryColour(palette())}, {tr("Device"), betterColour(palette())},
                 {tr("Communication"), communicationColour(palette())}, {tr("Unexplained"), idleColour(palette())}},
        std::move(bars));
    setData({"step", "rank", "host_ns", "device_ns", "communication_ns", "unexplained_ns"}, cells);
}

} // namespace kernlane
