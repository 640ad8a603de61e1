#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Makes steps of the ranges with which vLLM and SGLang mark their iterations, in place of any other steps of the host.
/// It gives the launches their steps, and fills `source.stepLoads` and `source.requestWaits`.
///
/// The signposts must be placed. `unfinished` holds the sorted starts of the ranges that never ended.
void markServingSteps(Source& source, const std::vector<Picoseconds>& unfinished);

} // namespace kernlane
