#include "parsers/graphs/replays.h"

#include "parsers/assembly/string_memo.h"
#include "parsers/graphs/capture.h"

#include <boost/container_hash/hash.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace kernlane {
namespace {

std::vector<Replay> replaysOfCalls(const Source& source)
{
    auto launchesGraph = memoised(source.strings, isGraphLaunchCall);
    std::vector<Replay> replays;
    // Looking at the few names spares most traces a look at every launch's call.
    if (std::ranges::none_of(std::views::iota(std::size_t{0}, source.strings.size()),
            [&](std::size_t id) { return launchesGraph(static_cast<StringId>(id)); })) {
        return replays;
    }
    Maybe<SliceId> lastCall;
    for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
        const Maybe<SliceId> call = source.launches.field(index, &Launch::callSlice);
        const bool isNewCall = std::exchange(lastCall, call) != call;
        if (call && launchesGraph(source.slices[*call].name)) {
            if (isNewCall) {
                replays.push_back({index, 0, source.launches.field(index, &Launch::step)});
            }
            ++replays.back().count;
        }
    }
    return replays;
}

/// It does not depend on the order, which varies in a graph that spans streams.
std::size_t hashOfKernels(const Source& source, const Replay& replay)
{
    std::size_t sum = 0;
    for (LaunchIndex index = replay.first; index < replay.first + replay.count; ++index) {
        sum += boost::hash_value(
            std::pair(source.launches.field(index, &Launch::kernel), source.launches.field(index, &Launch::grid)));
    }
    return sum;
}

} // namespace

void numberGraphs(Source& source)
{
    const bool isStored = findColumn(source.launchColumns, graphColumn.name) != nullptr;
    const std::vector<Replay> replays = isStored ? std::vector<Replay>() : replaysOfCalls(source);
    if (replays.empty()) {
        return;
    }
    source.launchColumns.insert(source.launchColumns.end(), {graphColumn, graphNodeColumn});
    std::map<std::pair<std::size_t, std::size_t>, GraphLabel> graphs;
    std::map<std::size_t, std::size_t> timesInStep;
    for (Maybe<std::int64_t> step; const Replay& replay : replays) {
        if (std::exchange(step, replay.step) != replay.step || !step || source.stepLoads.empty()) {
            timesInStep.clear();
        }
        const std::size_t kernels = hashOfKernels(source, replay);
        GraphLabel& label = graphs
                                .try_emplace({kernels, timesInStep[kernels]++},
                                    fmt::format("{}{}", unmatchedGraphPrefix, graphs.size()))
                                .first->second;
        for (LaunchIndex node = 0; node < replay.count; ++node) {
            label.put(source, source.launches.whole()[replay.first + node], node);
        }
    }
}

std::vector<Replay> unmatchedReplays(const Source& source)
{
    std::vector<Replay> replays;
    const bool hasGraphs = findColumn(source.launchColumns, graphColumn.name) != nullptr;
    for (LaunchIndex index = 0; hasGraphs && index < source.launches.size(); ++index) {
        if (!graphOf(source, index).starts_with(unmatchedGraphPrefix)) {
            continue;
        }
        if (replays.empty() || replays.back().first + replays.back().count != index
            || graphNodeOf(source, index) == 0) {
            replays.push_back({index, 0, source.launches.field(index, &Launch::step)});
        }
        ++replays.back().count;
    }
    return replays;
}

void GraphLabel::put(Source& source, Launch& launch, std::size_t node)
{
    m_values.resize(std::max(m_values.size(), node + 1));
    std::optional<std::pair<StringId, StringId>>& known = m_values[node];
    if (!known || known->first != launch.values) {
        std::vector<NamedValue> values{
            {graphColumn.name, m_name}, {graphNodeColumn.name, static_cast<std::int64_t>(node)}};
        for (const ColumnKey& column : source.launchColumns) {
            if (column.name != graphColumn.name && column.name != graphNodeColumn.name) {
                values.push_back({column.name, decodeValue(source.strings[launch.values], column)});
            }
        }
        known.emplace(launch.values, internValues(source.strings, values));
    }
    launch.values = known->second;
}

} // namespace kernlane
