#include "model/launch_store.h"

#include <map>

namespace kernlane {

void Launch::translateStrings(const PerString<StringId>& newIds)
{
    for (StringId* id : {&kernel, &shape, &dtype, &op, &grid, &block, &hash}) {
        *id = newIds[*id];
    }
    for (StringId& id : vendorValues) {
        id = newIds[id];
    }
}

void LaunchStore::pack(const std::function<StringId(StringId)>& keep)
{
    const auto keyOf = [](const Launch& each) {
        return std::tuple(each.kernel, each.shape, each.op, each.grid, each.block, each.dtype, each.hash, each.device,
            each.stream, each.kind, each.isAveragedOverChips, each.hasNoCounterpart);
    };
    std::map<decltype(keyOf({})), std::uint32_t> known;
    m_packed.reserve(m_whole.size());
    m_whole.drain([&](const Launch& launch) {
        const auto [traits, isNew] = known.try_emplace(keyOf(launch), m_traits.size());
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
                .kind = launch.kind,
                .isAveragedOverChips = launch.isAveragedOverChips,
                .hasNoCounterpart = launch.hasNoCounterpart});
        }
        if (m_steps.empty() || m_steps.back() != launch.step) {
            m_steps.push_back(launch.step);
        }
        m_packed.push_back({launch.start, launch.duration, launch.issued, traits->second,
            static_cast<std::uint32_t>(m_steps.size() - 1)});
    });
    m_traits.shrink_to_fit();
}

} // namespace kernlane
