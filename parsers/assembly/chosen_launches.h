#pragma once

#include "parsers/assembly/event_set.h"

namespace kernlane {

/// Adds a DeviceEvent for each slice that `--launches-from` names, unless the slice is already a launch. `source` must
/// already hold its slices.
///
/// Each text is the full name of a category, a track, a track group, or one track of a group as `GROUP/TRACK`. A track
/// or a group selects all its slices except host calls and annotations. Returns the sorted slice ids.
std::vector<SliceId> addChosenLaunches(std::span<const std::string> texts, EventSet& events, Source& source);

/// If a vendor's rule also made a launch of a chosen slice, keeps only the vendor's launch, which has more detail.
void dropRepeatedLaunches(Source& source);

} // namespace kernlane
