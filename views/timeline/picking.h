#pragma once

#include "views/timeline/timeline_painter.h"

#include <QString>

namespace kernlane {

// What lies under the pointer. Each forgives a few pixels, since a slice can be one pixel wide.

/// Null over the ruler and the strips, and below the last row.
const TimelineRow* rowAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
std::optional<SliceRef> sliceAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// In the strips only.
std::optional<SignpostRef> signpostAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);
/// A few lines for a tooltip; empty if there is nothing.
QString describeAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);

} // namespace kernlane
