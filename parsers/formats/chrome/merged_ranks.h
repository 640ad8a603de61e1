#pragma once

#include "parsers/assembly/source_assembly.h"

namespace kernlane::chrome {

/// Tools that merge the traces of several ranks put a label before each process id, such as `[TP01] 4711` or
/// `rank1 4711`. If there are several labels, consumes `events` and returns a Source for each. Otherwise returns none.
std::vector<Source> assembleMergedRanks(EventSet& events, const Assembly& how, const ReadOptions& options);

} // namespace kernlane::chrome
