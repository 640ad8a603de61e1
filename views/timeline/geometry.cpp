#include "views/timeline/geometry.h"

#include "model/lanes.h"

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

constexpr double finestPicosecondsPerPixel = 1;

} // namespace

Picoseconds Viewport::timeAt(double x) const
{
    constexpr double farthest = 9e18;
    const auto from = static_cast<double>(start.count());
    return start
        + Picoseconds(std::llround(std::clamp(
            x * picosecondsPerPixel, std::max(-farthest, -farthest - from), std::min(farthest, farthest - from))));
}

Viewport Viewport::showing(TimeRange range, int width)
{
    return {range.begin,
        std::max(finestPicosecondsPerPixel, static_cast<double>(range.length().count()) / std::max(width, 1))};
}

Viewport Viewport::zoomed(double factor, double x) const
{
    const Viewport anchored{timeAt(x), std::max(finestPicosecondsPerPixel, picosecondsPerPixel / factor)};
    return anchored.panned(-x);
}

Viewport Viewport::keptWithin(TimeRange bounds, int width) const
{
    const Viewport whole = showing(bounds, width);
    if (picosecondsPerPixel >= whole.picosecondsPerPixel) {
        return whole;
    }
    const Picoseconds latestStart = Viewport{bounds.end, picosecondsPerPixel}.timeAt(-width);
    return {std::clamp(start, bounds.begin, std::max(bounds.begin, latestStart)), picosecondsPerPixel};
}

std::vector<LaneSpan> visibleSpans(const Source& source, const Lane& lane, const Viewport& viewport, int width)
{
    const auto pixelOf
        = [&](Picoseconds time) { return std::clamp(viewport.xOf(time), 0.0, static_cast<double>(width)); };
    std::vector<LaneSpan> spans;
    int covered = 0;
    const auto addsNothing = [&](SliceId id) {
        const Slice& slice = source.slices[id];
        return viewport.xOf(slice.end()) <= covered && viewport.xOf(slice.start) < covered;
    };
    for (auto next = firstEndingFrom(source, lane, viewport.start); next != lane.end() && covered < width;) {
        const Slice& slice = source.slices[*next];
        const int left = std::max(covered, static_cast<int>(pixelOf(slice.start)));
        if (left >= width) {
            break;
        }
        covered = std::max(left + 1, static_cast<int>(std::ceil(pixelOf(slice.end()))));
        spans.push_back({left, covered, *next});

        // Galloping: the next slice to draw is usually near.
        std::ptrdiff_t stride = 1;
        for (++next; stride < lane.end() - next && addsNothing(next[stride - 1]); stride *= 2) {
            next += stride;
        }
        next = std::partition_point(next, next + std::min(stride, lane.end() - next), addsNothing);
    }
    return spans;
}

double roundStep(double step)
{
    const double decade = std::pow(10, std::floor(std::log10(step)));
    for (const double multiple : {1, 2, 5}) {
        if (multiple * decade >= step) {
            return multiple * decade;
        }
    }
    return 10 * decade;
}

} // namespace kernlane
