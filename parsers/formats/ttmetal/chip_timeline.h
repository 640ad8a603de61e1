#pragma once

#include "model/trace/source.h"

namespace kernlane::ttmetal {

struct ChipTiming {
    Maybe<std::int64_t> firmwareStartCycle;
    Maybe<std::int64_t> firmwareEndCycle;
    Maybe<Picoseconds> firmwareDuration;
    /// The time since the end of the chip's previous kernel. It is unknown if the file's value is negative.
    Maybe<Picoseconds> latency;
};

/// Estimates a start for each launch and signpost, and makes a track for each chip. The file gives neither a kernel's
/// start nor the clock rate. `timings` runs parallel to the launches.
void layOutChips(Source& source, const BlockVector<ChipTiming>& timings, unsigned threads);

} // namespace kernlane::ttmetal
