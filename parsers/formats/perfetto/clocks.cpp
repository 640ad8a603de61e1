#include "parsers/formats/perfetto/clocks.h"

#include "parsers/protobuf/fields.h"

#include <algorithm>
#include <deque>

namespace kernlane::perfetto {
namespace {

constexpr std::uint64_t wallClock = 1;
constexpr std::uint64_t bootClock = 6;

std::uint64_t clockKey(std::uint32_t sequence, std::uint32_t clock)
{
    const bool isOfSequence = clock >= 64 && clock < 128;
    return isOfSequence ? std::uint64_t{sequence} << 32U | clock : clock;
}

} // namespace

void Clocks::addSnapshot(std::uint32_t sequence, std::string_view snapshot)
{
    // Every pair of clocks is linked, so the limit keeps a damaged list from taking quadratic time and memory.
    constexpr std::size_t mostClocks = 128;
    std::map<ClockKey, std::uint64_t> moment;
    for (protozero::pbf_reader fields = messageIn(snapshot); fields.next() && moment.size() < mostClocks;) {
        if (fields.tag_and_type() == bytesField(1)) {
            const std::string_view reading = takeBytes(fields);
            const ClockKey key = clockKey(sequence, findVarint<std::uint32_t>(reading, 1).value_or(0));
            Clock& clock = m_clocks[key];
            clock.latest = findVarint(reading, 2).value_or(0);
            clock.isIncremental = findVarint(reading, 3).value_or(0) != 0;
            clock.unitNs = std::max<std::uint64_t>(1, findVarint(reading, 4).value_or(1));
            moment[key] = clock.latest * clock.unitNs;
        } else if (fields.tag_and_type() == varintField(2) && !m_traceClock) {
            m_traceClock = fields.get_uint32();
        } else {
            fields.skip();
        }
    }
    for (const auto& [from, fromNs] : moment) {
        for (const auto& [to, toNs] : moment) {
            if (from != to) {
                m_clocks[from].links[to][fromNs] = toNs;
            }
        }
    }
    m_routes.clear();
}

Maybe<Nanoseconds> Clocks::read(std::uint32_t sequence, std::uint32_t clock, std::uint64_t reading)
{
    const ClockKey key = clock != 0 ? clockKey(sequence, clock) : m_traceClock.value_or(bootClock);
    if (!m_traceClock) {
        // A trace that never mentions the boot clock goes by the clock of its first event.
        m_traceClock = findRoute(key, bootClock) ? bootClock : key;
    }
    Clock& state = m_clocks[key];
    state.latest = state.isIncremental ? state.latest + reading : reading;
    const auto [route, isNew] = m_routes.try_emplace(key);
    if (isNew) {
        route->second = findRoute(key, *m_traceClock);
    }
    const std::optional<Route>& steps = route->second;
    return steps ? Nanoseconds(follow(*steps, state.latest * state.unitNs)) : Maybe<Nanoseconds>();
}

Nanoseconds Clocks::untilWallClock(Nanoseconds time) const
{
    const std::optional<Route> route = findRoute(m_traceClock.value_or(bootClock), wallClock);
    return Nanoseconds(route ? follow(*route, time.count()) - time.count() : 0);
}

std::optional<Clocks::Route> Clocks::findRoute(ClockKey from, ClockKey to) const
{
    std::map<ClockKey, Route> routes{{from, {}}};
    for (std::deque<ClockKey> pending{from}; !pending.empty() && !routes.contains(to); pending.pop_front()) {
        const auto clock = m_clocks.find(pending.front());
        if (clock == m_clocks.end()) {
            continue;
        }
        for (const auto& [next, pairs] : clock->second.links) {
            if (const auto [route, isNew] = routes.try_emplace(next, routes[pending.front()]); isNew) {
                route->second.push_back(&pairs);
                pending.push_back(next);
            }
        }
    }
    return routes.contains(to) ? std::optional(routes[to]) : std::nullopt;
}

std::uint64_t Clocks::follow(const Route& route, std::uint64_t nanoseconds)
{
    for (const Pairs* pairs : route) {
        // Use the last snapshot at or before the reading, or else the first snapshot.
        auto snapshot = pairs->upper_bound(nanoseconds);
        snapshot = snapshot == pairs->begin() ? snapshot : std::prev(snapshot);
        nanoseconds += snapshot->second - snapshot->first;
    }
    return nanoseconds;
}

} // namespace kernlane::perfetto
