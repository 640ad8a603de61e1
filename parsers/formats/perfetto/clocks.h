#pragma once

#include "model/base/maybe.h"

#include <map>
#include <vector>

namespace kernlane::perfetto {

/// Brings the readings of all clocks onto the trace's own, by the snapshots so far.
class Clocks {
public:
    /// A ClockSnapshot message. Throws protozero::exception.
    void addSnapshot(std::uint32_t sequence, std::string_view snapshot);
    /// Clock 0 is the trace's own. Unknown if no snapshot ties the clock to that.
    Maybe<Nanoseconds> read(std::uint32_t sequence, std::uint32_t clock, std::uint64_t reading);
    /// What makes a date of this time. Zero if the trace does not tell.
    [[nodiscard]] Nanoseconds untilWallClock(Nanoseconds time) const;

private:
    /// A writer's own clocks have its sequence in their upper half.
    using ClockKey = std::uint64_t;
    /// Readings of two clocks at the same moments, in nanoseconds and by the first.
    using Pairs = std::map<std::uint64_t, std::uint64_t>;
    using Route = std::vector<const Pairs*>;

    struct Clock {
        std::uint64_t unitNs = 1;
        /// Each reading counts from the one before.
        bool isIncremental = false;
        std::uint64_t latest = 0;
        std::map<ClockKey, Pairs> links;
    };

    [[nodiscard]] std::optional<Route> findRoute(ClockKey from, ClockKey to) const;
    static std::uint64_t follow(const Route& route, std::uint64_t nanoseconds);

    std::map<ClockKey, Clock> m_clocks;
    std::optional<ClockKey> m_traceClock;
    /// To the trace's clock.
    std::map<ClockKey, std::optional<Route>> m_routes;
};

} // namespace kernlane::perfetto
