#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// The change in step time, which is that of the slowest rank. Without steps on both sides, the change in the scope's
/// elapsed time. It does not depend on `comparison.per` or on filters. It needs `comparison.total`, but no rows.
ElapsedChange elapsedChangeOf(const Comparison& comparison, Diagnostics& notes);

} // namespace kernlane
