#pragma once

#include "views/timeline/geometry.h"

#include <QRect>

#include <cmath>

namespace kernlane {

/// Where the parts of one frame lie, in the widget's pixels. Painting and pointing both go by it. From the top: the
/// overview of the whole trace, the ruler, the strips of signposts, the pinned tracks, and the tracks that scroll.
struct TimelineFrame {
    Viewport viewport;
    /// Of the overview.
    Viewport whole;
    QSize size;
    int labelWidth = 0;
    int laneHeight = 0;
    int overviewHeight = 0;
    int strips = 0;
    int pinnedLanes = 0;
    int scroll = 0;

    [[nodiscard]] int timeWidth() const { return std::max(1, size.width() - labelWidth); }
    [[nodiscard]] QRect band(int top, int height) const { return {labelWidth, top, timeWidth(), height}; }
    [[nodiscard]] int yOfStrip(int strip) const { return overviewHeight + (1 + strip) * laneHeight; }
    [[nodiscard]] int tracksTop() const { return yOfStrip(strips); }
    [[nodiscard]] int scrollingTop() const { return tracksTop() + pinnedLanes * laneHeight; }
    [[nodiscard]] int yOfLane(int lane) const
    {
        return tracksTop() + lane * laneHeight - (lane < pinnedLanes ? 0 : scroll);
    }
    [[nodiscard]] int laneAt(int y) const { return (y - tracksTop() + (y < scrollingTop() ? 0 : scroll)) / laneHeight; }
    [[nodiscard]] Picoseconds timeAt(int x) const { return viewport.timeAt(x - labelWidth); }
    /// Kept near the widget, so that painting never meets huge coordinates.
    [[nodiscard]] int xOf(Picoseconds time) const
    {
        constexpr double margin = 4000;
        return labelWidth + static_cast<int>(std::floor(std::clamp(viewport.xOf(time), -margin, timeWidth() + margin)));
    }
    /// The same frame on the overview's scale.
    [[nodiscard]] TimelineFrame ofOverview() const
    {
        TimelineFrame overview = *this;
        overview.viewport = whole;
        return overview;
    }
};

} // namespace kernlane
