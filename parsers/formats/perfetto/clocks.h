#pragma once

#include "model/base/maybe.h"

#include <map>
#include <vector>

namespace kernlane::perfetto {

/// Converts timestamps from any clock to the trace clock, using the snapshots read so far.
class Clocks {
public:
    /// `snapshot` is a ClockSnapshot message. Throws protozero::exception.
    void addSnapshot(std::uint32_t sequence, std::string_view snapshot);
    /// Clock 0 is the trace clock. The result is unknown if no snapshot links `clock` to the trace clock.
    Maybe<Nanoseconds> read(std::uint32_t sequence, std::uint32_t clock, std::uint64_t reading);
    /// The offset from the trace clock to the wall clock at `time`, or zero if no snapshot links the two.
    [[nodiscard]] Nanoseconds untilWallClock(Nanoseconds time) const;

private:
    /// A clock id. For a sequence-scoped clock, the upper 32 bits hold the sequence id.
    using ClockKey = std::uint64_t;
    /// Maps one clock's readings to another clock's readings at the same moments, in nanoseconds.
    using Pairs = std::map<std::uint64_t, std::uint64_t>;
    using Route = std::vector<const Pairs*>;

    struct Clock {
        std::uint64_t unitNs = 1;
        /// Each reading is a delta from the previous reading.
        bool isIncremental = false;
        std::uint64_t latest = 0;
        std::map<ClockKey, Pairs> links;
    };

    [[nodiscard]] std::optional<Route> findRoute(ClockKey from, ClockKey to) const;
    static std::uint64_t follow(const Route& route, std::uint64_t nanoseconds);

    std::map<ClockKey, Clock> m_clocks;
    std::optional<ClockKey> m_traceClock;
    /// The cached route from each clock to the trace clock.
    std::map<ClockKey, std::optional<Route>> m_routes;
};

} // namespace kernlane::perfetto
