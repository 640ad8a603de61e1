#pragma once

#include "parsers/assembly/launch_join.h"
#include "parsers/formats/chrome/event_sorter.h"

namespace kernlane::chrome {

/// Adds the kernels of an op that Ascend's TensorCast simulator has timed.
void addSimulatedKernels(const JsonEvent& event, SliceId slice, EventSet& events);
/// The LaunchRule of Chrome JSON: the launches of an Ascend timeline, or else the simulated kernels.
void addNpuLaunches(EventSet& events, std::vector<IssueFlow> flows, Source& source, IssuesByTrack& issues);

} // namespace kernlane::chrome
