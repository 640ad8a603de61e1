#pragma once

#include "parsers/format.h"

namespace kernlane::ttmetal {

/// tt-metal's ops_perf_results CSV: a row for each op on each chip, and one for each signpost. The rows' order is the
/// issue order, since a replayed op keeps the host time of its capture.
Format format();

} // namespace kernlane::ttmetal
