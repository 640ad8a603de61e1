#include "model/base/decimal.h"

#include "model/base/text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

namespace kernlane {
namespace {

struct DecimalParts {
    bool negative = false;
    std::string_view whole;
    std::string_view fraction;
    std::int64_t exponent = 0;

    [[nodiscard]] std::size_t digitCount() const { return whole.size() + fraction.size(); }
    /// `index` counts from the first digit of the whole part. Digits past the end are 0.
    [[nodiscard]] int digit(std::size_t index) const
    {
        if (index < whole.size()) {
            return whole[index] - '0';
        }
        return index < digitCount() ? fraction[index - whole.size()] - '0' : 0;
    }
};

bool takeMinus(std::string_view& text)
{
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) {
        text.remove_prefix(1);
    }
    return negative;
}

std::string_view takeDigitRun(std::string_view& text)
{
    std::size_t length = 0;
    while (length < text.size() && isDigit(text[length])) {
        ++length;
    }
    const std::string_view digits = text.substr(0, length);
    text.remove_prefix(length);
    return digits;
}

std::optional<DecimalParts> splitDecimal(std::string_view text)
{
    DecimalParts parts;
    parts.negative = takeMinus(text);
    parts.whole = takeDigitRun(text);
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        parts.fraction = takeDigitRun(text);
    }
    if (text.starts_with('e') || text.starts_with('E')) {
        text.remove_prefix(1);
        const bool negative = takeMinus(text);
        const std::optional<std::int64_t> exponent = parseInteger(takeDigitRun(text));
        constexpr std::int64_t largestExponent = 400;
        if (!exponent || *exponent > largestExponent) {
            return std::nullopt;
        }
        parts.exponent = negative ? -*exponent : *exponent;
    }
    return text.empty() && parts.digitCount() > 0 ? std::optional(parts) : std::nullopt;
}

bool roundsUp(const DecimalParts& parts, std::size_t firstDropped, std::int64_t value)
{
    if (parts.digit(firstDropped) != 5) {
        return parts.digit(firstDropped) > 5;
    }
    for (std::size_t i = firstDropped + 1; i < parts.digitCount(); ++i) {
        if (parts.digit(i) != 0) {
            return true;
        }
    }
    return value % 2 == 1;
}

/// Appends the digits at `cursor` to `value`, and returns the position after them.
inline const char* takeDigits(const char* cursor, const char* end, std::uint64_t& value)
{
    // Timestamps have up to 19 digits. Converting eight at once avoids a long chain of dependent multiplications.
    for (; end - cursor >= 8 && std::endian::native == std::endian::little; cursor += 8) {
        std::uint64_t digits = 0;
        std::memcpy(&digits, cursor, sizeof digits);
        digits ^= 0x3030303030303030U;
        if ((((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U) != 0) {
            break;
        }
        digits = (digits * 10 + (digits >> 8U)) & 0x00FF00FF00FF00FFU;
        digits = (digits * 100 + (digits >> 16U)) & 0x0000FFFF0000FFFFU;
        value = value * 100'000'000 + ((digits * 10'000 + (digits >> 32U)) & 0xFFFFFFFFU);
    }
    for (; cursor != end && isDigit(*cursor); ++cursor) {
        value = value * 10 + static_cast<std::uint64_t>(*cursor - '0');
    }
    return cursor;
}

/// The fast path for nearly every number of a trace: no sign, no exponent, no rounding and at most 19 digits.
/// Returns -1 for any other number.
std::int64_t scaledIfPlain(std::string_view text, int exponent)
{
    constexpr std::ptrdiff_t mostDigits = std::numeric_limits<std::uint64_t>::digits10;
    const char* const end = text.data() + text.size();
    std::uint64_t value = 0;
    const char* const point = takeDigits(text.data(), end, value);
    const bool hasPoint = point != end && *point == '.';
    const char* const last = hasPoint ? takeDigits(point + 1, end, value) : point;
    const std::ptrdiff_t whole = point - text.data();
    std::ptrdiff_t zeros = exponent - (hasPoint ? last - point - 1 : 0);
    if (last != end || whole == 0 || zeros < 0 || whole + exponent > mostDigits) {
        return -1;
    }
    for (; zeros > 0; --zeros) {
        value *= 10;
    }
    return value < 9'000'000'000'000'000'000U ? static_cast<std::int64_t>(value) : -1;
}

[[gnu::noinline]] std::optional<std::int64_t> scaledInGeneral(std::string_view text, int exponent)
{
    const std::optional<DecimalParts> parts = splitDecimal(text);
    if (!parts) {
        return std::nullopt;
    }
    const std::int64_t wanted = std::ssize(parts->whole) + parts->exponent + exponent;
    if (wanted < 0) {
        return 0;
    }
    constexpr std::int64_t largestBeforeDigit = (std::numeric_limits<std::int64_t>::max() - 10) / 10;
    const auto kept = static_cast<std::size_t>(wanted);
    std::int64_t value = 0;
    for (std::size_t i = 0; i < kept; ++i) {
        if (value > largestBeforeDigit) {
            return std::nullopt;
        }
        value = value * 10 + parts->digit(i);
    }
    if (roundsUp(*parts, kept, value)) {
        ++value;
    }
    return parts->negative ? -value : value;
}

} // namespace

std::int64_t scaledOrMarked(std::string_view text, int exponent)
{
    const std::int64_t plain = scaledIfPlain(text, exponent);
    return plain >= 0 ? plain : scaledInGeneral(text, exponent).value_or(notScalable);
}

std::optional<double> parseReal(std::string_view text)
{
    double value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> parseInteger(std::string_view text)
{
    const char* const end = text.data() + text.size();
    if (std::uint64_t plain = 0; !text.empty() && text.size() <= std::numeric_limits<std::int64_t>::digits10
        && takeDigits(text.data(), end, plain) == end) {
        return static_cast<std::int64_t>(plain);
    }
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

} // namespace kernlane
