#include "views/timeline/geometry.h"

#include "model/trace/lanes.h"

namespace kernlane {
namespace {

constexpr double finestPicosecondsPerPixel = 1;

/// Exponential search for the first index from `first` on where `isBefore` is false. That index is usually near.
template <class IsBefore>
std::size_t gallop(std::size_t first, std::size_t end, const IsBefore& isBefore)
{
    std::size_t step = 1;
    for (; first + step <= end && isBefore(first + step - 1); step *= 2) {
        first += step;
    }
    for (step /= 2; step > 0; step /= 2) {
        first += first + step <= end && isBefore(first + step - 1) ? step : 0;
    }
    return first;
}

} // namespace

Picoseconds Viewport::positionAt(double x) const
{
    constexpr double farthest = 9e18;
    const auto from = static_cast<double>(start.count());
    return start
        + Picoseconds(std::llround(std::clamp(
            x * picosecondsPerPixel, std::max(-farthest, -farthest - from), std::min(farthest, farthest - from))));
}

std::vector<Picoseconds> Viewport::pixelEdges(int width) const
{
    std::vector<Picoseconds> edges(width + 1);
    for (int x = 0; x <= width; ++x) {
        edges[x] = timeAt(x);
    }
    return edges;
}

Viewport Viewport::showing(TimeRange range, int width, const TimeAxisPtr& axis)
{
    const TimeRange positions = axis ? TimeRange{axis->positionOf(range.begin), axis->positionOf(range.end)} : range;
    return {positions.begin,
        std::max(finestPicosecondsPerPixel, static_cast<double>(positions.length().count()) / std::max(width, 1)),
        axis};
}

Viewport Viewport::zoomed(double factor, double x) const
{
    Viewport anchored = panned(x);
    anchored.picosecondsPerPixel = std::max(finestPicosecondsPerPixel, picosecondsPerPixel / factor);
    return anchored.panned(-x);
}

Viewport Viewport::keptWithin(TimeRange bounds, int width) const
{
    Viewport whole = showing(bounds, width, axis);
    if (picosecondsPerPixel >= whole.picosecondsPerPixel) {
        return whole;
    }
    const Picoseconds latestStart = Viewport{positionOf(bounds.end), picosecondsPerPixel}.positionAt(-width);
    return {std::clamp(start, whole.start, std::max(whole.start, latestStart)), picosecondsPerPixel, axis};
}

LaneSummary summarise(const Source& source, const Lane& lane)
{
    constexpr std::size_t shortestSummarised = 4096;
    LaneSummary summary;
    const std::size_t samples = lane.size() < shortestSummarised ? 0 : (lane.size() - 1) / LaneSummary::stride + 1;
    summary.starts.resize(samples);
    summary.names.resize(samples);
    for (std::size_t sample = 0; sample < samples; ++sample) {
        const Slice& slice = source.slices[lane[sample * LaneSummary::stride]];
        summary.starts[sample] = slice.start;
        summary.names[sample] = slice.name;
    }
    return summary;
}

std::vector<LaneSpan> visibleSpans(
    const Source& source, const Lane& lane, const LaneSummary& summary, const Viewport& viewport, int width)
{
    constexpr std::size_t stride = LaneSummary::stride;
    const double pixelsPerPicosecond = 1 / viewport.picosecondsPerPixel;
    const auto xOf = [&](Picoseconds time) {
        return static_cast<double>((viewport.positionOf(time) - viewport.start).count()) * pixelsPerPicosecond;
    };
    const auto pixelOf = [&](Picoseconds time) { return std::clamp(xOf(time), 0.0, static_cast<double>(width)); };
    std::vector<LaneSpan> spans;
    spans.reserve(std::min<std::size_t>(lane.size(), width));
    int covered = 0;
    const auto addsNothing = [&](std::size_t index) {
        const Slice& slice = source.slices[lane[index]];
        return xOf(slice.end()) <= covered && xOf(slice.start) < covered;
    };

    auto next = static_cast<std::size_t>(firstEndingFrom(source, lane, viewport.timeAt(0)) - lane.begin());
    std::size_t sample = next / stride;
    while (next < lane.size() && covered < width) {
        sample = gallop(
            sample, summary.starts.size(), [&](std::size_t index) { return xOf(summary.starts[index]) < covered; });
        if (sample < summary.starts.size() && xOf(summary.starts[sample]) < covered + 1) {
            spans.push_back({covered, covered + 1, lane[sample * stride], summary.names[sample]});
            ++covered;
            continue;
        }
        // Of the slices that start before this pixel, only the last can reach into it.
        next = gallop(std::max(next, sample > 0 && !summary.starts.empty() ? (sample - 1) * stride : 0), lane.size(),
            addsNothing);
        if (next == lane.size()) {
            break;
        }
        const Slice& slice = source.slices[lane[next]];
        const int left = std::max(covered, static_cast<int>(pixelOf(slice.start)));
        if (left >= width) {
            break;
        }
        covered = std::max(left + 1, static_cast<int>(std::ceil(pixelOf(slice.end()))));
        spans.push_back({left, covered, lane[next++], slice.name});
    }
    return spans;
}

} // namespace kernlane
