#pragma once

#include "model/base/time.h"

#include <optional>
#include <string>

namespace kernlane {

/// A sentence about a run, and the time range or kernel that it refers to.
struct Finding {
    std::string text;
    /// Counted from the trace's start.
    std::optional<TimeRange> time;
    std::string kernel;
};

} // namespace kernlane
