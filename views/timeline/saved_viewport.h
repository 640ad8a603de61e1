#pragma once

#include "model/trace/trace.h"

#include <set>

namespace kernlane {

class TimelineView;

/// Where a timeline is and how its tracks are arranged. It goes by names, so that it outlasts a reload of the trace.
struct SavedViewport {
    /// Nothing for the whole trace.
    std::optional<TimeRange> time;
    int scrolledLanes = 0;
    /// "FILE'S NUMBER/GROUP/TRACK" and "FILE'S NUMBER/GROUP".
    std::set<std::string> pinnedTracks;
    std::set<std::string> foldedGroups;
    /// It is selected again if the slice with this number still has this name.
    std::optional<SliceRef> selected;
    std::string selectedName;
};

/// The view has a trace.
SavedViewport placeOf(const TimelineView& view);
/// Passes over what the view's trace lacks.
void goToPlace(TimelineView& view, const SavedViewport& place);

} // namespace kernlane
