#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernlane {

/// A duration, or a time counted from a Source's origin. Its range is 106 days.
using Picoseconds = std::chrono::duration<std::int64_t, std::pico>;
/// A reading of a file's own clock, often since the epoch.
using Nanoseconds = std::chrono::nanoseconds;

/// The longest span or duration that a reader accepts. A start, a duration and an offset of this size add up safely.
inline constexpr Nanoseconds longestSpan = std::chrono::days(30);

/// The half-open interval [begin, end).
struct TimeRange {
    Picoseconds begin{};
    Picoseconds end{};

    [[nodiscard]] Picoseconds length() const { return end - begin; }
    [[nodiscard]] bool contains(Picoseconds time) const { return time >= begin && time < end; }
    TimeRange operator+(Picoseconds shift) const { return {begin + shift, end + shift}; }
    bool operator==(const TimeRange&) const = default;
};

struct TimeUnit {
    std::string_view symbol;
    Picoseconds length;
    /// `length` is ten to this power, in picoseconds.
    int exponent = 0;
};

inline constexpr TimeUnit unitNs{"ns", Picoseconds(1'000), 3};
inline constexpr TimeUnit unitUs{"µs", Picoseconds(1'000'000), 6};
inline constexpr TimeUnit unitMs{"ms", Picoseconds(1'000'000'000), 9};
inline constexpr TimeUnit unitS{"s", Picoseconds(1'000'000'000'000), 12};

[[noreturn]] void throwSumTooLong();

/// Throws std::overflow_error rather than wrap around.
inline Picoseconds checkedSum(Picoseconds left, Picoseconds right)
{
    if (right > Picoseconds::zero() ? left > Picoseconds::max() - right : left < Picoseconds::min() - right) {
        throwSumTooLong();
    }
    return left + right;
}

/// The sum of two durations that are not negative, or the longest time if that does not fit.
inline Picoseconds cappedSum(Picoseconds left, Picoseconds right)
{
    return left > Picoseconds::max() - right ? Picoseconds::max() : left + right;
}

Picoseconds dividedRounded(Picoseconds total, std::int64_t parts);

/// Unknown unless `whole` is above 0.
std::optional<double> percentOf(Picoseconds part, Picoseconds whole);

double inUnit(Picoseconds time, const TimeUnit& unit);
/// The largest unit in which `time` is at least 1.
TimeUnit fittingUnit(Picoseconds time);

/// The exact value, without trailing zeros or a unit: "1500", "14200.5".
std::string exactText(Picoseconds time, const TimeUnit& unit = unitNs);
/// Rounded for people to four significant digits, with a unit: "41.18 ms".
std::string durationText(Picoseconds time);

} // namespace kernlane
