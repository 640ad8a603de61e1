#pragma once

#include "model/trace/steps.h"

namespace kernlane {

/// The value of --step-marks that takes the steps from the repeating launches.
inline constexpr std::string_view automaticStepMarks = "auto";

/// The first launch of each iteration, found from the kernels' names alone, or nothing if they do not repeat as a
/// whole. The last iteration ends with the launches. docs/numbers.md describes the method.
std::vector<LaunchIndex> findIterations(const Source& source);

/// The number of iterations in the first Source that has launches, or 0 if they do not repeat.
std::size_t iterationCount(const Trace& trace);

/// A step for each iteration. The steps follow each other without a pause.
SourceSteps stepsOfIterations(const Source& source);

} // namespace kernlane
