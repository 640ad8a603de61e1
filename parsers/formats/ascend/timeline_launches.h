#pragma once

#include "parsers/assembly/launch_join.h"

namespace kernlane {

/// In an Ascend timeline, the launches are the operators of the process "Ascend Hardware" and the collectives of the
/// process "HCCL" or "Communication". A host op with no shapes inherits the shapes of the op that encloses it.
void addAscendLaunches(EventSet& events, std::vector<IssueFlow> flows, Source& source, IssuesByTrack& issues);

} // namespace kernlane
