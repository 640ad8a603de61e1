#include "model/base/time.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

namespace kernlane {

void throwSumTooLong()
{
    throw std::overflow_error("the durations add up to more than 106 days, which is the limit. "
                              "Check the trace for damaged durations, or narrow the scope.");
}

Picoseconds dividedRounded(Picoseconds total, std::int64_t parts)
{
    const auto [quotient, remainder] = std::div(total.count(), parts);
    const std::int64_t away = remainder < 0 ? -1 : 1;
    return Picoseconds(quotient + (2 * std::abs(remainder) >= parts ? away : 0));
}

std::optional<double> percentOf(Picoseconds part, Picoseconds whole)
{
    return whole > Picoseconds::zero() ? std::optional(100 * inUnit(part, unitNs) / inUnit(whole, unitNs))
                                       : std::nullopt;
}

double inUnit(Picoseconds time, const TimeUnit& unit)
{
    return static_cast<double>(time.count()) / static_cast<double>(unit.length.count());
}

TimeUnit fittingUnit(Picoseconds time)
{
    for (const TimeUnit& unit : {unitS, unitMs, unitUs}) {
        if (std::chrono::abs(time) >= unit.length) {
            return unit;
        }
    }
    return unitNs;
}

std::string exactText(Picoseconds time, const TimeUnit& unit)
{
    const auto [whole, fraction] = std::div(time.count(), unit.length.count());
    if (fraction == 0) {
        return std::to_string(whole);
    }
    return withoutTrailingZeros(
        fmt::format("{}{}.{:0{}}", fraction < 0 ? "-" : "", std::abs(whole), std::abs(fraction), unit.exponent));
}

std::string durationText(Picoseconds time)
{
    const TimeUnit unit = fittingUnit(time);
    return fmt::format("{} {}", withoutTrailingZeros(significantText(inUnit(time, unit), 4)), unit.symbol);
}

} // namespace kernlane
