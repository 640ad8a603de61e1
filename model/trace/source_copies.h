#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// A Source whose launches are all in other Sources too.
struct SourceCopy {
    std::size_t copy = 0;
    /// Several for a file that merges ranks.
    std::vector<std::size_t> originals;
};

/// The Sources to leave out so that no launch counts twice, by rising index. Of two with the same launches, the one
/// with the shorter name stays. A merged file yields to its ranks, if they are all there.
std::vector<SourceCopy> findCopies(const std::vector<Source>& sources);

} // namespace kernlane
