#pragma once

#include "views/timeline/frame.h"
#include "views/timeline/scene.h"

namespace kernlane {

/// Where a slice is drawn. Not valid while it is folded or filtered away.
QRect boxOf(const TimelineScene& scene, const TimelineFrame& frame, SliceRef slice);

struct Arrow {
    SliceRef from;
    SliceRef to;
};

/// From the host to the launches in view, and the file's own flows in view. Of launches that lie close together it
/// takes one, so that the cost follows the pixels.
std::vector<Arrow> arrowsInView(const TimelineScene& scene, const TimelineFrame& frame);

/// Stands at the edge of the tracks for an end of the selection's arrows that is out of view.
struct EdgeMarker {
    SliceRef slice;
    QRect box;
    /// Towards the slice; each part is -1, 0 or 1.
    QPoint direction;
};

/// No two overlap.
std::vector<EdgeMarker> edgeMarkers(const TimelineScene& scene, const TimelineFrame& frame);
/// The slice that the marker under the pointer stands for.
std::optional<SliceRef> markedSliceAt(const TimelineScene& scene, const TimelineFrame& frame, QPoint point);

} // namespace kernlane
