#include "views/timeline/picking.h"

#include "model/base/text.h"
#include "model/scope/launch_ranges.h"
#include "model/trace/lanes.h"
#include "model/trace/shape.h"
#include "views/common/style.h"
#include "views/timeline/flows.h"
#include "views/timeline/paint_cache.h"

#include <QObject>

namespace kernlane {
namespace {

constexpr int forgivenPixels = 4;

/// In pixels; 0 inside the range.
double distanceTo(TimeRange range, const TimelineFrame& frame, QPoint point)
{
    const double x = point.x() - frame.labelWidth + 0.5;
    return std::max({0.0, frame.viewport.xOf(range.begin) - x, x - frame.viewport.xOf(range.end)});
}

QString describeSlice(const Trace& trace, SliceRef ref, ColourBy colouring)
{
    const Slice& slice = trace.slice(ref);
    const StringPool& strings = trace.source(ref.source).strings;
    QStringList lines{sliceLabel(strings[slice.name])};
    if (slice.isTimed()) {
        lines << durationLabel(slice.duration);
    }
    if (const std::optional<LaunchRef> launch = trace.launchOf(ref)) {
        lines << displayText(elided(shapeText(trace.text(*launch, &Launch::shape)), 140))
              << displayText(trace.text(*launch, &Launch::op));
    }
    if (colouring == ColourBy::Category) {
        lines << displayText(strings[slice.category]);
    }
    lines.removeAll(QString());
    return lines.join('\n');
}

QString describeHeading(const TimelineScene& scene, const TimelineFrame& frame, const TimelineRow& row)
{
    const GroupActivity* activity = scene.trace().isOrdinal() ? nullptr : scene.activityOf(row);
    const TimeRange shown{std::max(Picoseconds::zero(), frame.timeAt(frame.labelWidth)),
        std::min(scene.trace().span(), frame.timeAt(frame.size.width()))};
    const std::optional<double> percent
        = activity != nullptr ? percentOf(activity->busy().lengthWithin(shown), shown.length()) : std::nullopt;
    return displayText(scene.groupTitle(row))
        + (percent ? QObject::tr("\nBusy for %1 of the time in view").arg(toQString(shareText(*percent))) : QString());
}

} // namespace

const TimelineRow* rowAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point)
{
    const auto row = point.y() >= frame.tracksTop() ? scene.rowFrom(frame.laneAt(point.y())) : scene.rows().end();
    return row != scene.rows().end() ? &*row : nullptr;
}

std::optional<SliceRef> sliceAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point)
{
    const TimelineRow* row = rowAt(scene, frame, point);
    if (row == nullptr || !row->track || point.x() < frame.labelWidth) {
        return std::nullopt;
    }
    const Source& source = scene.trace().source(row->source);
    const std::vector<Lane>& lanes = scene.lanesOf({row->source, *row->track});
    if (lanes.empty()) {
        return std::nullopt;
    }
    const Lane& lane = lanes[frame.laneAt(point.y()) - row->top];
    const Picoseconds time
        = frame.viewport.shifted(scene.trace().offset(row->source)).timeAt(point.x() - frame.labelWidth + 0.5);
    const auto distance = [&](SliceId id) { return distanceTo(scene.timeOf(SliceRef{row->source, id}), frame, point); };
    auto nearest = firstEndingFrom(source, lane, time);
    if (nearest == lane.end() || (nearest != lane.begin() && distance(*std::prev(nearest)) < distance(*nearest))) {
        --nearest;
    }
    return distance(*nearest) <= forgivenPixels ? std::optional(SliceRef{row->source, *nearest}) : std::nullopt;
}

std::optional<SignpostRef> signpostAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point)
{
    if (point.y() < frame.yOfStrip(0) || point.y() >= frame.yOfStrip(static_cast<int>(scene.strips().size()))
        || point.x() < frame.labelWidth) {
        return std::nullopt;
    }
    const SignpostStrip& strip = scene.strips()[(point.y() - frame.yOfStrip(0)) / frame.laneHeight];
    const auto distance = [&](SignpostRef ref) { return distanceTo(scene.timeOf(ref), frame, point); };
    const SignpostRef nearest = std::ranges::min(strip, {}, distance);
    return distance(nearest) <= 2 * forgivenPixels ? std::optional(nearest) : std::nullopt;
}

std::optional<std::size_t> markAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point)
{
    if (point.y() < frame.yOfStrip(static_cast<int>(scene.strips().size())) || point.y() >= frame.tracksTop()
        || point.x() < frame.labelWidth) {
        return std::nullopt;
    }
    const auto distance = [&](const UserMark& mark) { return distanceTo(mark.time, frame, point); };
    const auto nearest = std::ranges::min_element(scene.marks(), {}, distance);
    return distance(*nearest) <= 2 * forgivenPixels ? std::optional<std::size_t>(nearest - scene.marks().begin())
                                                    : std::nullopt;
}

std::pair<Picoseconds, std::optional<SignpostRef>> snappedEdge(
    const TimelineScene& scene, const TimelineFrame& frame, int x, Picoseconds TimeRange::* end)
{
    const std::uint32_t source = scene.leadingSource();
    std::pair<Picoseconds, std::optional<SignpostRef>> edge{
        std::clamp(frame.timeAt(x), {}, scene.trace().span()), std::nullopt};
    // At equal distance, a point or a step is preferred to the ranges that begin or end at the same time.
    std::pair best(2 * forgivenPixels, 2);
    for (SignpostRef ref{source, 0}; ref.index < scene.trace().source(source).signposts.size(); ++ref.index) {
        const Signpost& signpost = scene.trace().signpost(ref);
        const std::pair rank(std::abs(frame.xOf(scene.timeOf(ref).*end) - x),
            signpost.isRange ? 1 + static_cast<int>(!signpost.step) : 0);
        if (signpost.begin.time && signpost.end.time && rank < best) {
            best = rank;
            edge = {scene.timeOf(ref).*end, ref};
        }
    }
    return edge;
}

QString describeAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point)
{
    const Trace& trace = scene.trace();
    const std::optional<SliceRef> farEnd = markedSliceAt(scene, frame, point);
    if (const std::optional<SliceRef> slice = farEnd ? farEnd : sliceAt(scene, frame, point)) {
        return describeSlice(trace, *slice, scene.colouring());
    }
    if (const std::optional<SignpostRef> signpost = signpostAt(scene, frame, point)) {
        const TimeRange time = scene.timeOf(*signpost);
        return displayText(signpostReference(trace, *signpost)) + '\n'
            + toQString(
                trace.signpost(*signpost).isRange ? durationText(time.length()) : "at " + durationText(time.begin));
    }
    if (const std::optional<std::size_t> mark = markAt(scene, frame, point)) {
        return displayText(scene.marks()[*mark].name);
    }
    if (const auto cut = frame.viewport.axis ? frame.viewport.axis->cutAt(frame.timeAt(point.x())) : std::nullopt;
        cut && point.x() >= frame.labelWidth && point.y() >= frame.overviewHeight) {
        return QObject::tr("Collapsed: %1 in which no device is busy").arg(durationLabel(cut->length()));
    }
    if (point.y() < frame.yOfStrip(0)) {
        return QObject::tr(
            "Drag the blue handles to move the scope's ends.\nDrag on the ruler, or with Shift, to measure.");
    }
    const TimelineRow* row = rowAt(scene, frame, point);
    if (row == nullptr || !row->track) {
        return row != nullptr ? describeHeading(scene, frame, *row) : QString();
    }
    const Track& track = trace.source(row->source).tracks[*row->track];
    if (point.x() < frame.labelWidth) {
        return displayText(scene.groupTitle(*row)) + '\n' + displayText(scene.trackTitle(*row));
    }
    const Picoseconds time = frame.viewport.shifted(trace.offset(row->source)).timeAt(point.x() - frame.labelWidth);
    const auto next = std::ranges::upper_bound(track.samples, time, {}, &CounterSample::time);
    return next == track.samples.begin()
        ? QString()
        : displayText(track.name) + '\n' + toQString(withThousands(decimalText(std::prev(next)->value, 6)));
}

} // namespace kernlane
