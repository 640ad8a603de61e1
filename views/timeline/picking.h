#pragma once

#include "views/timeline/geometry.h"
#include "views/timeline/scene.h"

#include <QString>

namespace kernlane {

// Hit testing. Each function has a tolerance of a few pixels, since a slice can be one pixel wide.

/// Null over the ruler and the strips, and below the last row.
const TimelineRow* rowAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
std::optional<SliceRef> sliceAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// Searches only the signpost strips.
std::optional<SignpostRef> signpostAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// Returns an index into the scene's marks.
std::optional<std::size_t> markAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// Snaps a scope edge that is dropped at `x` to the matching end of a nearby signpost, or else returns the time at `x`.
std::pair<Picoseconds, std::optional<SignpostRef>> snappedEdge(
    const TimelineScene& scene, const TimelineFrame& frame, int x, Picoseconds TimeRange::* end);
/// The tooltip for the item under the pointer. Empty if there is no item.
QString describeAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);

} // namespace kernlane
