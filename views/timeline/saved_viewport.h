#pragma once

#include "model/trace/trace.h"

#include <set>

namespace kernlane {

class TimelineView;

/// A timeline's position and track arrangement. Tracks are stored by name, so that they survive a reload of the trace.
struct SavedViewport {
    /// Nothing if the whole trace is shown.
    std::optional<TimeRange> time;
    int scrolledLanes = 0;
    /// A track is named "SOURCE_INDEX/GROUP/TRACK", and a group "SOURCE_INDEX/GROUP".
    std::set<std::string> pinnedTracks;
    /// Nothing until the user has folded or unfolded a group.
    std::optional<std::set<std::string>> foldedGroups;
    std::set<std::string> tracksWithAllFrames;
    /// Nothing until the user has chosen.
    std::optional<bool> collapsesIdle;
    /// The selection is restored only if the slice with this index still has the same name.
    std::optional<SliceRef> selected;
    std::string selectedName;
};

/// The view must have a trace.
SavedViewport saveViewport(const TimelineView& view);
/// Ignores the tracks and the slice that the view's trace lacks.
void restoreViewport(TimelineView& view, const SavedViewport& saved);

} // namespace kernlane
