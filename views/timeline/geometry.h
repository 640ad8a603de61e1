#pragma once

#include "model/trace/source.h"
#include "views/timeline/time_axis.h"

#include <QRect>

#include <algorithm>
#include <array>
#include <cmath>

namespace kernlane {

/// Maps time to pixels, counted from the left edge of the drawing area.
struct Viewport {
    /// The left edge's position on the axis, which is its time if the axis is linear.
    Picoseconds start{};
    double picosecondsPerPixel = 1;
    TimeAxisPtr axis;
    /// What is added to a time before the axis maps it.
    Picoseconds axisOffset{};

    [[nodiscard]] Picoseconds positionOf(Picoseconds time) const
    {
        return axis ? axis->positionOf(time + axisOffset) : time;
    }
    /// Subtracts in integers first: a double could not tell the picoseconds of a long trace apart.
    [[nodiscard]] double xOf(Picoseconds time) const
    {
        return static_cast<double>((positionOf(time) - start).count()) / picosecondsPerPixel;
    }
    [[nodiscard]] Picoseconds positionAt(double x) const;
    [[nodiscard]] Picoseconds timeAt(double x) const
    {
        return axis ? axis->timeAt(positionAt(x)) - axisOffset : positionAt(x);
    }
    /// The times at the edges of `width` pixels.
    [[nodiscard]] std::vector<Picoseconds> pixelEdges(int width) const;

    static Viewport showing(TimeRange range, int width, const TimeAxisPtr& axis = {});
    /// The time at `x` stays at `x`. A factor above 1 zooms in.
    [[nodiscard]] Viewport zoomed(double factor, double x) const;
    [[nodiscard]] Viewport panned(double pixels) const
    {
        return {positionAt(pixels), picosecondsPerPixel, axis, axisOffset};
    }
    /// Clamps the viewport's position and zoom to `bounds`.
    [[nodiscard]] Viewport keptWithin(TimeRange bounds, int width) const;
    /// For times that are counted from `offset`.
    [[nodiscard]] Viewport shifted(Picoseconds offset) const
    {
        return axis ? Viewport{start, picosecondsPerPixel, axis, axisOffset + offset}
                    : Viewport{start - offset, picosecondsPerPixel};
    }
};

/// The lanes from `firstLane` up to the next pane's, which scroll together.
struct LanePane {
    int firstLane = 0;
    int top = 0;
    int height = 0;
    int scroll = 0;

    [[nodiscard]] int end() const { return top + height; }
};

/// The layout of one frame in widget pixels, for both painting and hit testing. From the top: the overview of the whole
/// trace, the ruler, the signpost strips, and the panes of tracks.
struct TimelineFrame {
    Viewport viewport;
    /// The overview's viewport.
    Viewport whole;
    QSize size;
    int labelWidth = 0;
    int laneHeight = 0;
    int overviewHeight = 0;
    int strips = 0;
    /// The pinned tracks, the devices, and all other tracks. The first two may have no lanes.
    std::array<LanePane, 3> panes;

    [[nodiscard]] int timeWidth() const { return std::max(1, size.width() - labelWidth); }
    [[nodiscard]] QRect band(int top, int height) const { return {labelWidth, top, timeWidth(), height}; }
    [[nodiscard]] int yOfStrip(int strip) const { return overviewHeight + (1 + strip) * laneHeight; }
    [[nodiscard]] int tracksTop() const { return yOfStrip(strips); }
    [[nodiscard]] const LanePane& devicePane() const { return panes[1]; }
    [[nodiscard]] const LanePane& paneOf(int lane) const
    {
        return panes.at((lane >= panes[1].firstLane ? 1 : 0) + (lane >= panes[2].firstLane ? 1 : 0));
    }
    [[nodiscard]] const LanePane& paneAt(int y) const
    {
        return panes.at((y >= panes[1].top ? 1 : 0) + (y >= panes[2].top ? 1 : 0));
    }
    [[nodiscard]] int yOfLane(int lane) const
    {
        const LanePane& pane = paneOf(lane);
        return pane.top + (lane - pane.firstLane) * laneHeight - pane.scroll;
    }
    [[nodiscard]] int laneAt(int y) const
    {
        const LanePane& pane = paneAt(y);
        return pane.firstLane + (y - pane.top + pane.scroll) / laneHeight;
    }
    [[nodiscard]] Picoseconds timeAt(int x) const { return viewport.timeAt(x - labelWidth); }
    /// Clamps the result to near the widget, so that painting never gets huge coordinates.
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

/// The pixels [left, right) of a lane and the slice that they show.
struct LaneSpan {
    int left = 0;
    int right = 0;
    SliceId slice = 0;
    StringId name{};
};

/// A compact sample of every few slices of a long lane. If a pixel contains a sampled slice, painting need not read the
/// slices themselves, which are scattered in memory.
struct LaneSummary {
    static constexpr std::size_t stride = 4;
    std::vector<Picoseconds> starts;
    std::vector<StringId> names;
};

/// Empty for a short lane.
LaneSummary summarise(const Source& source, const Lane& lane);

/// The spans that a lane shows in `width` pixels. Every pixel that a slice touches is covered, and one slice stands for
/// all that share a pixel, so the cost depends on the width and not on the slice count. `summary` may be empty.
std::vector<LaneSpan> visibleSpans(
    const Source& source, const Lane& lane, const LaneSummary& summary, const Viewport& viewport, int width);

} // namespace kernlane
