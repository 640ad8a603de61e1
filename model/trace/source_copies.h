#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// For each Source whose launches are all in other Sources too, the indices of those originals. A file that merges
/// ranks has several originals.
using SourceCopies = std::map<std::size_t, std::vector<std::size_t>>;

/// The Sources to leave out so that no launch counts twice. Of two Sources with the same launches, the one with the
/// shorter name stays. A merged file is left out if the files of all its ranks are there.
SourceCopies findCopies(const std::vector<Source>& sources);

} // namespace kernlane
