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
        launch.hasNoCounterpart, launch.continuesOpCall, launch.values);
}

using TraitsKey = decltype(traitsKeyOf({}));

} // namespace

void LaunchStore::pack(const StringMapping& newId, bool keepsIssueTimes)
{
    std::unordered_map<TraitsKey, std::uint32_t, boost::hash<TraitsKey>> known;
    m_packed.reserve(m_whole.size());
    m_whole.drain([&](const Launch& launch) {
        const auto [traits, isNew] = known.try_emplace(traitsKeyOf(launch), m_traits.size());
        if (isNew) {
            Launch& shared = m_traits.emplace_back(launch);
            shared.slice = shared.callSlice = shared.record = shared.line = std::nullopt;
            shared.translateStrings(newId);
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

void LaunchStore::unpack()
{
    LaunchStore store;
    for (const Launch& launch : *this) {
        store.add(launch);
    }
    *this = std::move(store);
}

} // namespace kernlane
