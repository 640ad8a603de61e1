#include "model/trace/launch_store.h"

#include <boost/container_hash/hash.hpp>

#include <unordered_map>

namespace kernlane {
namespace {

auto traitsKeyOf(const Launch& launch)
{
    constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::min();
    return std::tuple(launch.kernel, launch.shape, launch.op, launch.grid, launch.block, launch.dtype, launch.hash,
        launch.device.valueOr(unknown), launch.stream.valueOr(unknown), launch.kind, launch.isAveragedOverChips,
        launch.hasNoCounterpart, launch.vendorValues);
}

using TraitsKey = decltype(traitsKeyOf({}));

} // namespace

void Launch::translateStrings(const PerString<StringId>& newIds)
{
    for (StringId* id : {&kernel, &shape, &dtype, &op, &grid, &block, &hash}) {
        *id = newIds[*id];
    }
    for (StringId& id : vendorValues) {
        id = newIds[id];
    }
}

void LaunchStore::pack(const std::function<StringId(StringId)>& keep, bool keepsIssueTimes)
{
    std::unordered_map<TraitsKey, std::uint32_t, boost::hash<TraitsKey>> known;
    m_packed.reserve(m_whole.size());
    m_whole.drain([&](const Launch& launch) {
        const auto [traits, isNew] = known.try_emplace(traitsKeyOf(launch), m_traits.size());
        if (isNew) {
            m_traits.push_back({.device = launch.device,
                .stream = launch.stream,
                .kernel = keep(launch.kernel),
                .shape = keep(launch.shape),
                .dtype = keep(launch.dtype),
                .op = keep(launch.op),
                .grid = keep(launch.grid),
                .block = keep(launch.block),
                .hash = keep(launch.hash),
                .vendorValues
                = {keep(launch.vendorValues[0]), keep(launch.vendorValues[1]), keep(launch.vendorValues[2])},
                .kind = launch.kind,
                .isAveragedOverChips = launch.isAveragedOverChips,
                .hasNoCounterpart = launch.hasNoCounterpart});
        }
        if (m_steps.empty() || m_steps.back() != launch.step) {
            m_steps.push_back(launch.step);
            m_stepStarts.push_back(m_packed.size());
        }
        if (keepsIssueTimes) {
            m_issueTimes.push_back(launch.issued);
        }
        m_packed.push_back({launch.start, launch.duration, traits->second, launch.opSlice});
    });
    m_traits.shrink_to_fit();
}

} // namespace kernlane
