#pragma once

#include "model/vendors/gpu/graphs.h"

namespace kernlane {

/// The launches of one graph launch call, which are consecutive and in the order of their starts.
struct Replay {
    LaunchIndex first = 0;
    LaunchIndex count = 0;
    Maybe<std::int64_t> step;
};

/// Gives each replayed launch its graph and its node, unless an export has stored them.
///
/// Traces do not name their graphs, so replays with the same kernels and grids count as one graph. A serving step
/// replays each graph once, so there such replays are also told apart by their order.
void numberGraphs(Source& source);

/// The replays that have no capture yet, in issue order.
std::vector<Replay> unmatchedReplays(const Source& source);

/// Writes the columns `graph` and `graph_node` of one graph's launches.
class GraphLabel {
public:
    explicit GraphLabel(std::string name)
        : m_name(std::move(name))
    {
    }

    void put(Source& source, Launch& launch, std::size_t node);

private:
    std::string m_name;
    /// By node, the values that its last launch had before and after.
    std::vector<std::optional<std::pair<StringId, StringId>>> m_values;
};

} // namespace kernlane
