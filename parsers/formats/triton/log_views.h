#pragma once

#include "parsers/formats/triton/log_events.h"

namespace kernlane::triton {

/// Gives each launch and compilation a mark, one after the other in the order of the run, with a track for each
/// kernel and one for its trials. A parsed log is grouped by hash, so its lines are not in that order.
void drawInRunOrder(LogEvents& events, unsigned threads);

/// Tells, for each kernel, the settings that are not the same in all its launches.
void describeDifferences(LogEvents& events);

} // namespace kernlane::triton
