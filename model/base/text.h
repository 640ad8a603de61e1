#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

inline constexpr std::string_view replacementCharacter = "\xEF\xBF\xBD";

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

constexpr std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && isSpace(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && isSpace(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

constexpr bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

/// What follows the last slash.
constexpr std::string_view fileNameOf(std::string_view path) { return path.substr(path.find_last_of('/') + 1); }
/// The path up to and including its last slash.
constexpr std::string_view folderOf(std::string_view path) { return path.substr(0, path.find_last_of('/') + 1); }

std::vector<std::string_view> split(std::string_view text, char separator);
/// ASCII letters only, so the locale plays no part.
std::string lowered(std::string_view text);
/// Puts the first character in upper case, if it is an ASCII letter.
std::string capitalised(std::string text);
bool equalIgnoringCase(std::string_view left, std::string_view right);
/// Orders runs of digits by value: "rank-2" before "rank-10".
bool naturallyBefore(std::string_view left, std::string_view right);

/// The length of the well-formed UTF-8 character that `text` starts with, or 0.
std::size_t utf8Length(std::string_view text);
/// U+FFFD followed by the hex digits of invalid bytes. The digits distinguish names that differ only in such bytes.
std::string markedBytes(std::string_view bytes);
/// Replaces each byte that is not UTF-8 with its `markedBytes`.
std::string validUtf8(std::string_view text);
/// Escapes control characters (`\x1b`), so that text from a file cannot control a terminal or break a line.
std::string printable(std::string_view text);
/// At most `characters` long, ending in "…" if it was cut.
std::string elided(std::string_view text, std::size_t characters);
/// Two lower-case hex digits for each byte.
std::string hexText(std::string_view bytes);
/// Quotes the text for bash or zsh, if it needs quotes.
std::string shellWord(std::string_view text);
/// As a JSON string, quotes included.
std::string jsonString(std::string_view text);

/// Up to `decimals` decimals and no trailing zeros.
std::string decimalText(double value, int decimals);
/// Rounds to this many significant digits, but keeps every digit before the point: "0.0213", "4.00", "1,050".
std::string significantText(double value, int digits);
/// "160", "51.6 G".
std::string prefixedText(double value);
/// "7.2%", or "1,250%".
std::string percentText(double percent);
/// "+7.2%".
std::string signedPercentText(double percent);
/// A whole percentage, "86%". It has decimals where it would otherwise read as all or nothing.
std::string shareText(double percent);
std::string withoutTrailingZeros(std::string number);
/// "-1234567.5" becomes "-1,234,567.5".
std::string withThousands(std::string number);
std::string countText(std::size_t count);
/// "1 launch", "1,575 launches".
std::string counted(std::size_t count, std::string_view one, std::string_view many);

/// The names most like `wanted`, quoted and ready for a message.
std::string nearestNames(std::string_view wanted, std::span<const std::string_view> names);

} // namespace kernlane
