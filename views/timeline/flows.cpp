#include "views/timeline/flows.h"

#include "model/trace/lanes.h"

namespace kernlane {
namespace {

constexpr int pixelsBetweenArrows = 12;
constexpr std::size_t mostArrowsInView = 600;

void addArrowsToLane(
    std::vector<Arrow>& arrows, const Trace& trace, const TimelineFrame& frame, std::uint32_t index, const Lane& lane)
{
    const Source& source = trace.source(index);
    const Viewport viewport = frame.viewport.shifted(trace.offset(index));
    auto next = firstEndingFrom(source, lane, viewport.timeAt(0));
    while (next != lane.end() && arrows.size() < mostArrowsInView) {
        const double x = viewport.xOf(source.slices[*next].start);
        if (x > frame.timeWidth()) {
            break;
        }
        const std::optional<LaunchRef> ref = trace.launchOf({index, *next});
        if (const Maybe<SliceId> call = ref ? trace.launch(*ref).callSlice : std::nullopt) {
            arrows.push_back({{index, *call}, {index, *next}});
        }
        next = std::max(
            std::next(next), firstEndingFrom(source, lane, viewport.timeAt(std::max(0.0, x) + pixelsBetweenArrows)));
    }
}

void addFileFlows(std::vector<Arrow>& arrows, const TimelineScene& scene, const TimelineFrame& frame)
{
    const TimeRange shown{frame.timeAt(frame.labelWidth), frame.timeAt(frame.size.width())};
    std::vector<bool> isTaken(frame.timeWidth() / pixelsBetweenArrows + 1);
    for (std::uint32_t index = 0; index < scene.trace().sourceCount(); ++index) {
        for (const Flow flow : scene.trace().source(index).flows) {
            const Picoseconds tip = scene.timeOf(SliceRef{index, flow.to}).begin;
            if (!shown.contains(tip)) {
                continue;
            }
            const auto stretch = static_cast<std::size_t>(frame.viewport.xOf(tip)) / pixelsBetweenArrows;
            if (stretch < isTaken.size() && !isTaken[stretch]) {
                isTaken[stretch] = true;
                arrows.push_back({{index, flow.from}, {index, flow.to}});
            }
        }
    }
}

int sideOf(int low, int high, int areaLow, int areaHigh)
{
    if (high < areaLow) {
        return -1;
    }
    return low > areaHigh ? 1 : 0;
}

} // namespace

QRect boxOf(const TimelineScene& scene, const TimelineFrame& frame, SliceRef slice)
{
    const std::optional<int> lane = scene.laneOf(slice);
    if (!lane) {
        return {};
    }
    const TimeRange time = scene.timeOf(slice);
    const int left = frame.xOf(time.begin);
    return {left, frame.yOfLane(*lane) + 1, std::max(1, frame.xOf(time.end) - left), frame.laneHeight - 2};
}

QRect anchorOf(const TimelineScene& scene, const TimelineFrame& frame, SliceRef slice)
{
    QRect box = boxOf(scene, frame, slice);
    const LanePane& pane = frame.paneOf(scene.laneOf(slice).value_or(0));
    box.moveTop(std::max(pane.top - box.height() / 2, std::min(box.top(), pane.end() - box.height() / 2)));
    return box;
}

std::vector<Arrow> arrowsInView(const TimelineScene& scene, const TimelineFrame& frame)
{
    std::vector<Arrow> arrows;
    for (const TimelineRow& row : scene.rows()) {
        const Source& source = scene.trace().source(row.source);
        const LanePane& pane = frame.paneOf(row.top);
        if (!row.track || !source.trackGroups[row.group].isDevice || frame.yOfLane(row.top) > pane.end()
            || frame.yOfLane(row.top) + row.height * frame.laneHeight < pane.top) {
            continue;
        }
        for (const Lane& lane : source.tracks[*row.track].lanes) {
            addArrowsToLane(arrows, scene.trace(), frame, row.source, lane);
        }
    }
    addFileFlows(arrows, scene, frame);
    return arrows;
}

std::vector<EdgeMarker> edgeMarkers(const TimelineScene& scene, const TimelineFrame& frame)
{
    std::vector<EdgeMarker> markers;
    const int side = frame.laneHeight - 2;
    const auto add = [&](SliceRef slice) {
        const QRect box = boxOf(scene, frame, slice);
        const LanePane& pane = frame.paneOf(scene.laneOf(slice).value_or(0));
        const QRect area = frame.band(pane.top, pane.height);
        const QPoint direction(sideOf(box.left(), box.right(), area.left(), area.right()),
            sideOf(box.top(), box.bottom(), area.top(), area.bottom()));
        const QRect marker(std::max(area.left(), std::min(box.left(), area.right() - side + 1)),
            std::max(area.top(), std::min(box.top(), area.bottom() - side + 1)), side, side);
        if (box.isValid() && !direction.isNull()
            && std::ranges::none_of(markers, [&](const EdgeMarker& other) { return other.box.intersects(marker); })) {
            markers.push_back({slice, marker, direction});
        }
    };
    for (const Arrow& arrow : scene.arrows()) {
        add(arrow.from);
        add(arrow.to);
    }
    return markers;
}

std::optional<SliceRef> markedSliceAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point)
{
    for (const EdgeMarker& marker : edgeMarkers(scene, frame)) {
        if (marker.box.contains(point)) {
            return marker.slice;
        }
    }
    return std::nullopt;
}

} // namespace kernlane
