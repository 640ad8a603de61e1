#pragma once

#include "model/reports/steps/time_breakdown.h"

namespace kernlane {

/// Fills `slowestRank` and `wait` in the rows of one step, if they are of several ranks.
///
/// A collective ends on all ranks at about the same time. So the rank on which it is shortest came last, and what it
/// takes longer on another rank is that rank's wait. Durations need no common clock, which hosts keep only roughly.
void findSlowestRank(const Trace& trace, std::span<BreakdownRow> ranks);

} // namespace kernlane
