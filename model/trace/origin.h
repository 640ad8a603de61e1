#pragma once

#include "model/base/diagnostics.h"
#include "model/base/maybe.h"

#include <algorithm>
#include <vector>

namespace kernlane {

inline constexpr NoticeKind strayTime{
    Severity::Warning, "times that lie weeks from the rest, past the limit of 30 days, treated as unknown"};

inline Maybe<Nanoseconds> asNanoseconds(Maybe<std::int64_t> count)
{
    return count ? Nanoseconds(*count) : Maybe<Nanoseconds>();
}

/// For profilers that write -1 for a number that they do not know.
inline Maybe<std::int64_t> unlessNegative(Maybe<std::int64_t> number)
{
    return number.valueOr(-1) >= 0 ? number : std::nullopt;
}

/// Unknown if `time` lies before the origin or more than `longestSpan` after it.
inline Maybe<Picoseconds> sinceOrigin(Maybe<Nanoseconds> origin, Maybe<Nanoseconds> time)
{
    if (!origin || !time || *time < *origin) {
        return std::nullopt;
    }
    const auto distance = static_cast<std::uint64_t>((*time).count()) - static_cast<std::uint64_t>((*origin).count());
    return distance <= static_cast<std::uint64_t>(longestSpan.count()) ? Maybe(Picoseconds(*time - *origin))
                                                                       : std::nullopt;
}

/// Unknown if the sum does not fit.
inline Maybe<Nanoseconds> movedBy(Nanoseconds time, Nanoseconds distance)
{
    const bool fits
        = distance > Nanoseconds::zero() ? time < Nanoseconds::max() - distance : time > Nanoseconds::min() - distance;
    return fits ? time + distance : Maybe<Nanoseconds>();
}

/// The earliest of a file's times, leaving out outliers: profilers write 0 for a time that they missed, which on an
/// epoch clock lies decades before the rest. `forEachTime(visit)` calls `visit` with each known time.
template <class ForEachTime>
Maybe<Nanoseconds> chooseOrigin(const ForEachTime& forEachTime)
{
    Nanoseconds first = Nanoseconds::max();
    Nanoseconds last = Nanoseconds::min();
    forEachTime([&](Nanoseconds time) {
        first = std::min(first, time);
        last = std::max(last, time);
    });
    if (first > last) {
        return std::nullopt;
    }
    if (sinceOrigin(first, last)) {
        return first;
    }

    std::vector<Nanoseconds> times;
    forEachTime([&](Nanoseconds time) { times.push_back(time); });
    const auto median = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, median);
    Nanoseconds origin = *median;
    for (const Nanoseconds time : times) {
        if (time < origin && sinceOrigin(time, *median).valueOr(longestSpan) < longestSpan / 2) {
            origin = time;
        }
    }
    return origin;
}

/// The same for a list of times, of which some may be unknown.
Maybe<Nanoseconds> originOfTimes(const auto& times)
{
    return chooseOrigin([&](const auto& visit) {
        for (const Maybe<Nanoseconds> time : times) {
            if (time) {
                visit(*time);
            }
        }
    });
}

/// Unknown if the duration is negative or longer than `longestSpan`.
inline Maybe<Picoseconds> plausibleDuration(Maybe<Nanoseconds> duration)
{
    return sinceOrigin(Nanoseconds::zero(), duration);
}

} // namespace kernlane
