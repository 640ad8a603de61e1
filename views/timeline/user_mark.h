#pragma once

#include "model/base/time.h"

namespace kernlane {

/// A signpost that the user added. Its time counts from the trace's start; a point begins where it ends.
struct UserMark {
    std::string name;
    TimeRange time;

    bool operator==(const UserMark&) const = default;
};

} // namespace kernlane
