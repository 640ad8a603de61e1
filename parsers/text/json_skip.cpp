#include "parsers/text/json_skip.h"

namespace kernlane::json {
namespace {

/// Deeper values are rare, and are left to a parser that can tell of its limit.
constexpr int deepestSkipped = 16;

const char* afterString(const char* quote, bool& isPlain)
{
    const char* place = afterPlainText(quote + 1);
    while (*place != '"') {
        if (static_cast<unsigned char>(*place) < ' ' || place[1] == '\0') {
            return nullptr;
        }
        isPlain = false;
        place = afterPlainText(place + (*place == '\\' ? 2 : 1));
    }
    return place + 1;
}

const char* afterNumber(const char* start)
{
    const auto afterSomeDigits = [](const char* place) { return isDigit(*place) ? afterDigits(place) : nullptr; };
    const char* place = afterSomeDigits(start + (*start == '-' ? 1 : 0));
    if (place != nullptr && *place == '.') {
        place = afterSomeDigits(place + 1);
    }
    if (place != nullptr && (*place == 'e' || *place == 'E')) {
        place = afterSomeDigits(place + (place[1] == '+' || place[1] == '-' ? 2 : 1));
    }
    return place;
}

const char* afterScalar(const char* place, bool& isPlain)
{
    if (*place == '"') {
        return afterString(place, isPlain);
    }
    if (*place <= '9') {
        return afterNumber(place);
    }
    for (const std::string_view word : {"true", "false", "null"}) {
        if (std::string_view(place, word.size()) == word) {
            return place + word.size();
        }
    }
    return nullptr;
}

const char* afterKey(const char* place, bool& isPlain)
{
    place = *place == '"' ? afterString(place, isPlain) : nullptr;
    place = place != nullptr ? afterSpace(place) : nullptr;
    return place != nullptr && *place == ':' ? afterSpace(place + 1) : nullptr;
}

} // namespace

const char* afterValue(const char* place, bool& isPlain, int depth)
{
    if (*place != '[' && *place != '{') {
        return afterScalar(place, isPlain);
    }
    const char closing = *place == '[' ? ']' : '}';
    place = afterSpace(place + 1);
    if (*place == closing) {
        return place + 1;
    }
    while (depth < deepestSkipped) {
        place = closing == '}' ? afterKey(place, isPlain) : place;
        place = place != nullptr ? afterValue(place, isPlain, depth + 1) : nullptr;
        if (place == nullptr) {
            break;
        }
        place = afterSpace(place);
        if (*place != ',') {
            return *place == closing ? place + 1 : nullptr;
        }
        place = afterSpace(place + 1);
    }
    return nullptr;
}

} // namespace kernlane::json
