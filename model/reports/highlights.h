#pragma once

#include "model/base/time.h"

#include <vector>

namespace kernlane {

/// A sentence about a run, and the time range or kernel that it refers to.
struct Finding {
    std::string text;
    /// Counted from the trace's start.
    std::optional<TimeRange> time;
    std::string kernel;
    /// A list of ranked findings says the same, so a page that has such a list leaves this sentence out.
    bool isAlsoRanked = false;
};

/// One of the few figures that a page shows above everything else.
struct KeyFigure {
    /// "Step time".
    std::string label;
    /// "11.8 → 12.7 ms".
    std::string value;
    /// "median of 5".
    std::string caption;
    /// "+7.2%", for a figure that compares two runs.
    std::string change;
    /// 1 if the change is real and for the worse, -1 if it is real and for the better, and else 0.
    int trend = 0;
};

/// What the Overview says of a run. The most important items come first.
struct Highlights {
    std::vector<KeyFigure> figures;
    std::vector<Finding> findings;
};

} // namespace kernlane
