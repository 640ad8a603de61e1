#pragma once

#include "parsers/format.h"

namespace kernlane::ttxla {

/// The pytest JSON report of TT-XLA's op-by-op tests. Each record is an OpTest, and a launch with no times.
Format format();

} // namespace kernlane::ttxla
