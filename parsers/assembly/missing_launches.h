#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Fills `source.missing`, with a notice for each kind of work that is missing. `fruitlessCalls` are the host calls
/// that no launch is joined to. The launches are in issue order and have their steps.
void findMissingLaunches(Source& source, const std::vector<SliceId>& fruitlessCalls);

} // namespace kernlane
