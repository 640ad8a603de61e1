#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Maps time to pixels, counted from the left edge of the drawing area.
struct Viewport {
    Picoseconds start{};
    double picosecondsPerPixel = 1;

    /// Subtracts in integers first: a double could not tell the picoseconds of a long trace apart.
    [[nodiscard]] double xOf(Picoseconds time) const
    {
        return static_cast<double>((time - start).count()) / picosecondsPerPixel;
    }
    [[nodiscard]] Picoseconds timeAt(double x) const;

    static Viewport showing(TimeRange range, int width);
    /// Keeps the time at `x` in its place. A factor above 1 zooms in.
    [[nodiscard]] Viewport zoomed(double factor, double x) const;
    [[nodiscard]] Viewport panned(double pixels) const { return {timeAt(pixels), picosecondsPerPixel}; }
    /// Neither wider than `bounds` nor outside them.
    [[nodiscard]] Viewport keptWithin(TimeRange bounds, int width) const;
    /// For times that are counted from `offset`.
    [[nodiscard]] Viewport shifted(Picoseconds offset) const { return {start - offset, picosecondsPerPixel}; }
};

/// The pixels [left, right) of a lane and the slice that they show.
struct LaneSpan {
    int left = 0;
    int right = 0;
    SliceId slice = 0;
    StringId name{};
};

/// Every few slices of a long lane, packed closely. Where a pixel holds one of them, the slices themselves, which lie
/// all over memory, need not be read.
struct LaneSummary {
    static constexpr std::size_t stride = 4;
    std::vector<Picoseconds> starts;
    std::vector<StringId> names;
};

/// Empty for a short lane.
LaneSummary summarise(const Source& source, const Lane& lane);

/// What a lane shows in `width` pixels. Every pixel that a slice touches is covered, and slices that share a pixel
/// fold into one of them, so the cost follows the width and not the number of slices. `summary` may be empty.
std::vector<LaneSpan> visibleSpans(
    const Source& source, const Lane& lane, const LaneSummary& summary, const Viewport& viewport, int width);

/// The least of 1, 2 or 5 times a power of ten that is at least `step`.
double roundStep(double step);

} // namespace kernlane
