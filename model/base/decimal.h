#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace kernlane {

/// No result of `parseScaled` can have this value.
inline constexpr std::int64_t notScalable = std::numeric_limits<std::int64_t>::min();
/// `parseScaled`, with `notScalable` for nothing. GCC returns an optional by way of memory, which takes as long as
/// parsing the digits does.
std::int64_t scaledOrMarked(std::string_view text, int exponent);

/// Decimal text times ten to the power of `exponent`, rounded to the nearest integer, halves to even. Nothing if the
/// text is not a number or overflows. It never uses a double, which holds epoch microseconds only to 250 ns.
inline std::optional<std::int64_t> parseScaled(std::string_view text, int exponent)
{
    const std::int64_t value = scaledOrMarked(text, exponent);
    return value != notScalable ? std::optional(value) : std::nullopt;
}

/// The nearest double, for the few figures that must match another program's floating-point sums.
std::optional<double> parseReal(std::string_view text);

/// Digits with an optional minus sign, and nothing else.
std::optional<std::int64_t> parseInteger(std::string_view text);

} // namespace kernlane
