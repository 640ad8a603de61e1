#pragma once

#include "model/reports/compare/comparison.h"
#include "model/reports/highlights.h"

namespace kernlane {

/// The outcome of a comparison as one sentence, in three parts: "A step takes ", "7.2% longer", " in B, mostly in
/// gemm".
struct VerdictSentence {
    std::string opening;
    std::string change;
    std::string rest;
    /// 1 if the change is for the worse, -1 if it is for the better, and else 0.
    int trend = 0;
    /// Only the threshold has judged the change, as there are too few samples to rule out noise.
    bool isUnsure = false;
};

VerdictSentence verdictSentenceOf(const Comparison& comparison);

/// Those of step time, kernel time, idle time, launches and matched share that the two runs have.
std::vector<KeyFigure> keyFiguresOf(const Comparison& comparison);

} // namespace kernlane
