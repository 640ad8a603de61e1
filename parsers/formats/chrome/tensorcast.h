#pragma once

#include "parsers/formats/chrome/event_sorter.h"

namespace kernlane::chrome {

/// Adds the kernels of an op that Ascend's TensorCast simulator has timed.
void addSimulatedKernels(const JsonEvent& event, SliceId slice, EventSet& events);

} // namespace kernlane::chrome
