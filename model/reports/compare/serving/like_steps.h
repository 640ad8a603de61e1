#pragma once

#include "model/trace/serving_marks.h"

#include <array>
#include <stop_token>
#include <vector>

namespace kernlane {

/// One rank's part of a serving step.
struct StepToPair {
    const StepLoad* load = nullptr;
    std::uint32_t process = 0;
    /// The recording and the step's number. The ranks of one step are not independent samples, so they stay together.
    std::pair<std::uint32_t, std::int64_t> step;
};

/// The steps of the baseline and of the candidate.
using StepsOfSides = std::array<std::vector<StepToPair>, 2>;

/// Steps of both sides that are alike in size.
struct LikeSteps {
    StepsOfSides steps;
    /// The pairs' weights have a mean of 1.
    double weight = 1;
    /// The most by which the candidate's steps are larger in any measure of size, as a factor of at least 1.
    double growth = 1;
};

/// Divides the steps of one phase into pairs, as finely as the steps allow, and weights the pairs so that both sides
/// have the same mean size. Only sizes play a part, and no times. docs/statistics.md has the method.
std::vector<LikeSteps> pairLikeSteps(const StepsOfSides& steps, const std::stop_token& stop = {});

} // namespace kernlane
