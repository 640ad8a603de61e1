#pragma once

#include "model/base/time.h"

#include <vector>

namespace kernlane {

/// One rank's launch of a collective.
struct Arrival {
    /// An index in the caller's list of ranks.
    std::size_t rank = 0;
    TimeRange time;
    /// For the caller to find the launch by.
    std::size_t id = 0;
};

/// Sorts the launches of one kind of collective into instances, each with at most one launch of each rank. By order,
/// each rank's N-th launch is one instance, and there are none unless the ranks have equally many. By time, launches
/// that overlap are one instance, since no rank can finish before all have begun.
std::vector<std::vector<Arrival>> matchByOrder(const std::vector<Arrival>& arrivals);
std::vector<std::vector<Arrival>> matchByTime(const std::vector<Arrival>& arrivals);

} // namespace kernlane
