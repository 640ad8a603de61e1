#pragma once

#include "views/timeline/frame.h"
#include "views/timeline/scene.h"

#include <QString>

namespace kernlane {

// What lies under the pointer. Each forgives a few pixels, since a slice can be one pixel wide.

/// Null over the ruler and the strips, and below the last row.
const TimelineRow* rowAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
std::optional<SliceRef> sliceAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// In the strips only.
std::optional<SignpostRef> signpostAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// Its index among the scene's marks.
std::optional<std::size_t> markAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// Where an end of the scope lands when it is dropped at `x`: on that end of a signpost nearby, or else at that time.
std::pair<Picoseconds, std::optional<SignpostRef>> snappedEdge(
    const TimelineScene& scene, const TimelineFrame& frame, int x, Picoseconds TimeRange::* end);
/// A few lines for a tooltip; empty if there is nothing.
QString describeAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);

} // namespace kernlane
