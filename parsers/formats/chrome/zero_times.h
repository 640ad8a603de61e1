#pragma once

#include "parsers/assembly/event_set.h"

namespace kernlane::chrome {

/// Kineto writes 0 for a time that the device did not report. Makes such starts and durations unknown, unless the
/// trace really begins at 0.
void forgetZeroTimes(EventSet& events);

} // namespace kernlane::chrome
