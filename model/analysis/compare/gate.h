#pragma once

#include "model/analysis/compare/comparison.h"

namespace kernlane {

struct GateResult {
    bool hasFailed = false;
    /// One sentence, and then one for each thing that failed it or that it could not judge.
    std::vector<std::string> lines;
};

/// Fails if the total, or a row with 1% of the baseline's time or more, is slower by more than `percent`. Throws
/// UsageError if a side has no launch time, since nothing could then fail it.
GateResult applyGate(const Comparison& comparison, double percent);

} // namespace kernlane
