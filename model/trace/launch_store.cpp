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
    std::vector<Maybe<std::int64_t>> values(m_whole.size());
    const auto column = [&](const auto& valueOf) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            values[index] = valueOf(m_whole[index]);
        }
        return PackedIntegers(values);
    };
    const auto times = [&](Maybe<Picoseconds> Launch::* member) {
        return column(
            [&](const Launch& launch) { return launch.*member ? (*(launch.*member)).count() : Maybe<std::int64_t>(); });
    };
    m_starts = times(&Launch::start);
    m_durations = times(&Launch::duration);
    m_issueTimes = keepsIssueTimes ? times(&Launch::issued) : PackedIntegers();
    m_opSlices = column([](const Launch& launch) { return launch.opSlice ? *launch.opSlice : Maybe<std::int64_t>(); });

    std::unordered_map<TraitsKey, std::int64_t, boost::hash<TraitsKey>> known;
    m_whole.drain([&](const Launch& launch) {
        const auto [traits, isNew] = known.try_emplace(traitsKeyOf(launch), m_traits.size());
        if (isNew) {
            Launch& shared = m_traits.emplace_back(launch);
            shared.slice = shared.callSlice = shared.opSlice = shared.record = shared.line = std::nullopt;
            shared.translateStrings(newId);
        }
        if (m_steps.empty() || m_steps.back() != launch.step) {
            m_steps.push_back(launch.step);
            m_stepStarts.push_back(m_packedCount);
        }
        values[m_packedCount++] = traits->second;
    });
    m_traitIndices = PackedIntegers(values);
    m_traits.shrink_to_fit();
}

Launch LaunchStore::unpacked(std::size_t index) const
{
    Launch launch = m_traits[*m_traitIndices[index]];
    for (const auto time : {&Launch::start, &Launch::duration, &Launch::issued}) {
        launch.*time = packedField(index, time);
    }
    launch.opSlice = packedField(index, &Launch::opSlice);
    launch.step = packedField(index, &Launch::step);
    return launch;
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
