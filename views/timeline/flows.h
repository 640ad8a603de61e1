#pragma once

#include "views/timeline/geometry.h"
#include "views/timeline/scene.h"

namespace kernlane {

/// The slice's rectangle, which is invalid while its track is folded or filtered out.
QRect boxOf(const TimelineScene& scene, const TimelineFrame& frame, SliceRef slice);

/// Where an arrow meets the slice: its rectangle, or the edge of its pane if it is scrolled away.
QRect anchorOf(const TimelineScene& scene, const TimelineFrame& frame, SliceRef slice);

/// The arrows from the host to the visible launches, and the file's own visible flows. Launches that lie close together
/// get one arrow, so that the cost depends on the view's width and not on the number of launches.
std::vector<Arrow> arrowsInView(const TimelineScene& scene, const TimelineFrame& frame);

/// A marker at the edge of the tracks for an off-screen end of the selection's arrows.
struct EdgeMarker {
    SliceRef slice;
    QRect box;
    /// Points towards the slice. Each coordinate is -1, 0 or 1.
    QPoint direction;
};

/// The returned markers never overlap.
std::vector<EdgeMarker> edgeMarkers(const TimelineScene& scene, const TimelineFrame& frame);
/// The slice that the marker under the pointer stands for.
std::optional<SliceRef> markedSliceAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);

} // namespace kernlane
