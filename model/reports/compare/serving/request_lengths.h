#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// How much longer the candidate's contexts are than the baseline's.
struct ContextGrowth {
    /// Unknown if a side has no prefill, from which alone its requests can be counted.
    std::optional<double> ratio;
    /// The largest plausible ratio, and at least 1. Infinite if `ratio` is unknown.
    double bound = 1;
};

/// For marks that lack the requests' lengths. It uses the tokens per request of all steps, in scope or not.
ContextGrowth estimateContextGrowth(const Selection& base, const Selection& candidate);

} // namespace kernlane
