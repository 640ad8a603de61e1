#pragma once

#include "parsers/assembly/source_assembly.h"

namespace kernlane::chrome {

/// Tools that merge the traces of several ranks put a label before each process id, such as `[TP01] 4711` or
/// `rank1 4711`. Makes each label the `Owner` of its processes, and returns whether there are two or more.
bool labelMergedRanks(EventSet& events);

/// One Source for each label.
std::vector<Source> assembleMergedRanks(EventSet events, const ReadOptions& options);

} // namespace kernlane::chrome
