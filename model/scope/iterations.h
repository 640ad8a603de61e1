#pragma once

#include "model/scope/scope.h"
#include "model/trace/steps.h"

namespace kernlane {

/// The value of --step-marks that takes the steps from the repeating launches.
inline constexpr std::string_view automaticStepMarks = "auto";

/// The launches at which the iterations begin, and then the end of the last one. They are found from the kernels' names
/// alone, as docs/numbers.md describes. Empty if the launches do not repeat as a whole.
std::vector<LaunchIndex> iterationBounds(const Source& source);

/// A step for each iteration. The steps follow each other without a pause.
SourceSteps stepsOfIterations(const Source& source);

/// Throws UsageError unless steps were found, and about equally many in all files of one recording.
void requireIterations(const Trace& trace, const Steps& steps, const Scope& scope);

} // namespace kernlane
