#pragma once

#include "views/timeline/geometry.h"
#include "views/timeline/scene.h"

#include <QRect>

class QPainter;
class QPalette;

namespace kernlane {

/// Where the parts of one frame lie, in the widget's pixels. Painting and pointing both go by it.
struct TimelineFrame {
    Viewport viewport;
    QSize size;
    int labelWidth = 0;
    int laneHeight = 0;
    /// The ruler and the signpost strips, a lane each.
    int pinnedLanes = 0;
    int scroll = 0;

    [[nodiscard]] int timeWidth() const { return std::max(1, size.width() - labelWidth); }
    [[nodiscard]] int tracksTop() const { return pinnedLanes * laneHeight; }
    [[nodiscard]] int yOfLane(int lane) const { return tracksTop() + lane * laneHeight - scroll; }
    [[nodiscard]] int laneAt(int y) const { return (y - tracksTop() + scroll) / laneHeight; }
    /// Kept near the widget, so that painting never meets huge coordinates.
    [[nodiscard]] int xOf(Picoseconds time) const;
};

void paintTimeline(QPainter& painter, const QPalette& palette, const TimelineScene& scene, const TimelineFrame& frame,
    std::optional<SliceRef> hovered);

} // namespace kernlane
