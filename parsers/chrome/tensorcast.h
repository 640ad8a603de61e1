#pragma once

#include "model/source.h"

namespace kernlane::chrome {

struct JsonEvent;
class EventSet;

/// One kernel of an op that Ascend's TensorCast simulator has timed. A composite op has several.
struct SimulatedKernel {
    SliceId slice = 0;
    /// The kernel is empty for an op that has no kernel type.
    ScriptLaunch figures;
    /// As `shapeKey` spells it.
    StringId shape{};
};

void addSimulatedKernels(const JsonEvent& event, SliceId slice, EventSet& events);

/// Makes the simulated kernels the Source's launches, unless it has real ones.
void addSimulatedLaunches(const EventSet& events, Source& source);

} // namespace kernlane::chrome
