#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// Warns of very long kernels within which later kernels of the same stream begin and end. A stream runs its kernels in
/// order, so the profiler got such a kernel's end wrong.
void warnOfImpossibleDurations(Source& source);

} // namespace kernlane
