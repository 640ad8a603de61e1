#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kernlane {

/// Decimal text times ten to the power of `exponent`, rounded to the nearest integer, halves to even. Nothing if the
/// text is not a number or overflows. It never uses a double, which holds epoch microseconds only to 250 ns.
std::optional<std::int64_t> parseScaled(std::string_view text, int exponent);

/// The nearest double, for the few figures that must match another program's floating-point sums.
std::optional<double> parseReal(std::string_view text);

/// Digits with an optional minus sign, and nothing else.
std::optional<std::int64_t> parseInteger(std::string_view text);

} // namespace kernlane
