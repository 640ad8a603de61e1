#pragma once

#include "model/analysis/selection.h"

namespace kernlane {

/// Over the launches whose duration is known; all unknown if there are none.
struct DurationStatistics {
    Maybe<Picoseconds> total;
    Maybe<Picoseconds> mean;
    Maybe<Picoseconds> median;
    Maybe<Picoseconds> min;
    Maybe<Picoseconds> max;
    /// Interpolated between its neighbours, as NumPy and pandas do by default.
    Maybe<Picoseconds> p95;
    /// Of the sample (n - 1), so unknown for a single launch.
    Maybe<Picoseconds> stddev;
};

/// The launches of a group lie far apart in memory. A loop that does nothing but fetch can wait for many at once.
template <class Value>
std::vector<Value> fieldOfEach(const Trace& trace, const SelectedLaunches& launches, Value Launch::* field)
{
    std::vector<Value> values(launches.size());
    for (std::size_t index = 0; index < launches.size(); ++index) {
        values[index] = trace.field(launches[index].ref, field);
    }
    return values;
}

std::vector<Picoseconds> knownDurations(const SelectedLaunches& launches);
DurationStatistics statisticsOf(std::vector<Picoseconds> durations);

} // namespace kernlane
