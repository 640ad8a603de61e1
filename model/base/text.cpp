#include "model/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <simdjson.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kernlane {
namespace {

char loweredLetter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool isContinuationByte(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

std::string_view takeDigits(std::string_view& text)
{
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

bool isControlCharacter(char32_t code)
{
    // Overrides and isolates of the writing direction would reorder the rest of the line.
    const bool changesDirection = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || changesDirection;
}

/// The fewest edits that turn `wanted` into some part of `name`.
std::size_t editsToPartOf(std::string_view wanted, std::string_view name)
{
    std::vector<std::size_t> edits(wanted.size() + 1);
    std::iota(edits.begin(), edits.end(), std::size_t{0});
    std::size_t fewest = wanted.size();
    for (const char letter : name) {
        std::size_t diagonal = 0;
        for (std::size_t i = 1; i <= wanted.size(); ++i) {
            const std::size_t replaced = diagonal + (loweredLetter(letter) == loweredLetter(wanted[i - 1]) ? 0 : 1);
            diagonal = edits[i];
            edits[i] = std::min({replaced, edits[i] + 1, edits[i - 1] + 1});
        }
        fewest = std::min(fewest, edits.back());
    }
    return fewest;
}

} // namespace

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string lowered(std::string_view text)
{
    std::string result(text);
    std::ranges::transform(result, result.begin(), loweredLetter);
    return result;
}

std::string capitalised(std::string text)
{
    if (!text.empty() && text.front() >= 'a' && text.front() <= 'z') {
        text.front() = static_cast<char>(text.front() - 'a' + 'A');
    }
    return text;
}

bool equalIgnoringCase(std::string_view left, std::string_view right)
{
    return std::ranges::equal(left, right, {}, loweredLetter, loweredLetter);
}

bool naturallyBefore(std::string_view left, std::string_view right)
{
    while (!left.empty() && !right.empty()) {
        if (isDigit(left.front()) && isDigit(right.front())) {
            const std::string_view a = takeDigits(left);
            const std::string_view b = takeDigits(right);
            if (a != b) {
                return std::pair(a.size(), a) < std::pair(b.size(), b);
            }
        } else if (left.front() != right.front()) {
            return left < right;
        } else {
            left.remove_prefix(1);
            right.remove_prefix(1);
        }
    }
    return left.size() < right.size();
}

std::size_t utf8Length(std::string_view text)
{
    const std::string_view head = text.substr(0, 4);
    const char* end = head.begin();
    if (utf8::find_invalid(head.begin(), head.end()) != head.begin()) {
        utf8::unchecked::next(end);
    }
    return end - head.begin();
}

std::string markedBytes(std::string_view bytes) { return std::string(replacementCharacter) + hexText(bytes); }

std::string validUtf8(std::string_view text)
{
    if (simdjson::validate_utf8(text)) {
        return std::string(text);
    }
    std::string result;
    while (!text.empty()) {
        const std::size_t valid = utf8::find_invalid(text.begin(), text.end()) - text.begin();
        result.append(text.substr(0, valid)).append(valid < text.size() ? markedBytes(text.substr(valid, 1)) : "");
        text.remove_prefix(std::min(valid + 1, text.size()));
    }
    return result;
}

std::string printable(std::string_view text)
{
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
        return std::string(text);
    }
    const std::string valid = validUtf8(text);
    std::string result;
    for (auto next = valid.begin(); next != valid.end();) {
        const auto start = next;
        const char32_t code = utf8::unchecked::next(next);
        const std::string_view character(start, next);
        if (!isControlCharacter(code)) {
            result += character;
        } else if (character == "\n") {
            result += "\\n";
        } else {
            for (const char byte : character) {
                result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
            }
        }
    }
    return result;
}

std::string elided(std::string_view text, std::size_t characters)
{
    std::size_t seen = 0;
    std::size_t lastStart = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (isContinuationByte(text[i])) {
            continue;
        }
        if (++seen > characters) {
            return std::string(text.substr(0, lastStart)) + "…";
        }
        lastStart = i;
    }
    return std::string(text);
}

std::string hexText(std::string_view bytes)
{
    return fmt::format(
        "{:02x}", fmt::join(std::span(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()), ""));
}

std::string shellWord(std::string_view text)
{
    const auto isPlain = [](char c) { return isDigit(c) || (c >= 'a' && c <= 'z') || contains("_@%+=:,./-", {&c, 1}); };
    if (!text.empty() && text.front() != '=' && std::ranges::all_of(lowered(text), isPlain)) {
        return std::string(text);
    }
    // Pasted as they are, control characters would act on the terminal.
    const bool needsEscapes
        = !std::ranges::all_of(split(text, '\n'), [](std::string_view line) { return printable(line) == line; });
    std::string word = needsEscapes ? "$'" : "'";
    for (const char c : text) {
        if (needsEscapes && (c < ' ' || c > '~' || c == '\'' || c == '\\')) {
            word += "\\x" + hexText({&c, 1});
        } else {
            word += c == '\'' ? std::string_view(R"('\'')") : std::string_view(&c, 1);
        }
    }
    return word + '\'';
}

std::string jsonString(std::string_view text)
{
    // Loads quote millions of plain names, and setting up a serializer for each would be slow.
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
        return std::string(1, '"').append(text) += '"';
    }
    return nlohmann::json(validUtf8(text)).dump();
}

std::string decimalText(double value, int decimals)
{
    const std::string text = withoutTrailingZeros(fmt::format("{:.{}f}", value, decimals));
    return text == "-0" ? "0" : text;
}

std::string significantText(double value, int digits)
{
    if (value == 0 || !std::isfinite(value)) {
        return fmt::format("{}", std::abs(value));
    }
    // The exponent is read after rounding, since 9.996 becomes 10.0.
    const std::string scientific = fmt::format("{:.{}e}", value, digits - 1);
    const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
    return withThousands(fmt::format("{:.{}f}", value, std::max(0, digits - 1 - exponent)));
}

std::string prefixedText(double value)
{
    std::string_view prefixes = " kMGTPE";
    for (; std::abs(value) >= 999.5 && prefixes.size() > 1; prefixes.remove_prefix(1)) {
        value /= 1000;
    }
    return prefixes.front() == ' ' ? decimalText(value, 0) : significantText(value, 3) + ' ' + prefixes.front();
}

std::string percentText(double percent)
{
    const std::string text = fmt::format("{:.{}f}%", percent, std::abs(percent) < 999.95 ? 1 : 0);
    return text == "-0.0%" ? "0.0%" : withThousands(text.substr(0, text.size() - 1)) + '%';
}

std::string signedPercentText(double percent) { return (percent >= 0.05 ? "+" : "") + percentText(percent); }

std::string shareText(double percent)
{
    if (percent > 0 && percent < 1) {
        return percent < 0.1 ? "under 0.1%" : percentText(percent);
    }
    return percent > 99 && percent < 100 - 1e-9 ? percentText(std::min(percent, 99.9))
                                                : fmt::format("{:.0f}%", percent);
}

std::string withoutTrailingZeros(std::string number)
{
    if (contains(number, ".")) {
        const std::size_t last = number.find_last_not_of('0');
        number.resize(number[last] == '.' ? last : last + 1);
    }
    return number;
}

std::string withThousands(std::string number)
{
    const std::size_t first = number.find_first_of("0123456789");
    if (first == std::string::npos) {
        return number;
    }
    for (std::size_t end = std::min(number.find('.'), number.size()); end > first + 3; end -= 3) {
        number.insert(end - 3, 1, ',');
    }
    return number;
}

std::string countText(std::size_t count) { return withThousands(std::to_string(count)); }

std::string counted(std::size_t count, std::string_view one, std::string_view many)
{
    return fmt::format("{} {}", countText(count), count == 1 ? one : many);
}

std::string nearestNames(std::string_view wanted, std::span<const std::string_view> names)
{
    constexpr std::size_t shown = 8;
    constexpr std::size_t compared = 200;
    std::vector<std::tuple<std::size_t, std::size_t, std::string_view>> ranked;
    ranked.reserve(names.size());
    for (const std::string_view name : names) {
        ranked.emplace_back(editsToPartOf(wanted.substr(0, compared), name), name.size(), name);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> quoted;
    for (std::size_t i = 0; i < std::min(shown, ranked.size()); ++i) {
        quoted.push_back(fmt::format("\"{}\"", elided(std::get<2>(ranked[i]), compared)));
    }
    const std::string more = names.size() > shown ? fmt::format(" and {} more", countText(names.size() - shown)) : "";
    return fmt::format("{}{}", fmt::join(quoted, ", "), more);
}

} // namespace kernlane
