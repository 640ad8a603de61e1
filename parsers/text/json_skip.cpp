#include "parsers/text/json_skip.h"

namespace kernlane::json {
namespace {

/// Deeper values are rare, and are left to the repairer, which reports the nesting limit.
constexpr int deepestSkipped = 16;

const char* afterString(const char* quote, bool& isPlain)
{
    const char* cursor = afterPlainText(quote + 1);
    while (*cursor != '"') {
        if (static_cast<unsigned char>(*cursor) < ' ' || cursor[1] == '\0') {
            return nullptr;
        }
        isPlain = false;
        cursor = afterPlainText(cursor + (*cursor == '\\' ? 2 : 1));
    }
    return cursor + 1;
}

const char* afterNumber(const char* start, bool& isPlain)
{
    const auto afterSomeDigits = [](const char* cursor) { return isDigit(*cursor) ? afterDigits(cursor) : nullptr; };
    start += *start == '-' ? 1 : 0;
    isPlain = isPlain && !hasLeadingZero(start);
    const char* cursor = afterSomeDigits(start);
    if (cursor != nullptr && *cursor == '.') {
        cursor = afterSomeDigits(cursor + 1);
    }
    if (cursor != nullptr && (*cursor == 'e' || *cursor == 'E')) {
        cursor = afterSomeDigits(cursor + (cursor[1] == '+' || cursor[1] == '-' ? 2 : 1));
    }
    return cursor;
}

const char* afterScalar(const char* cursor, bool& isPlain)
{
    if (*cursor == '"') {
        return afterString(cursor, isPlain);
    }
    if (*cursor <= '9') {
        return afterNumber(cursor, isPlain);
    }
    for (const std::string_view word : {"true", "false", "null"}) {
        if (std::string_view(cursor, word.size()) == word) {
            return cursor + word.size();
        }
    }
    return nullptr;
}

const char* afterKey(const char* cursor, bool& isPlain)
{
    cursor = *cursor == '"' ? afterString(cursor, isPlain) : nullptr;
    cursor = cursor != nullptr ? afterSpace(cursor) : nullptr;
    return cursor != nullptr && *cursor == ':' ? afterSpace(cursor + 1) : nullptr;
}

} // namespace

const char* afterValue(const char* cursor, bool& isPlain, int depth)
{
    if (*cursor != '[' && *cursor != '{') {
        return afterScalar(cursor, isPlain);
    }
    const char closing = *cursor == '[' ? ']' : '}';
    cursor = afterSpace(cursor + 1);
    if (*cursor == closing) {
        return cursor + 1;
    }
    while (depth < deepestSkipped) {
        cursor = closing == '}' ? afterKey(cursor, isPlain) : cursor;
        cursor = cursor != nullptr ? afterValue(cursor, isPlain, depth + 1) : nullptr;
        if (cursor == nullptr) {
            break;
        }
        cursor = afterSpace(cursor);
        if (*cursor != ',') {
            return *cursor == closing ? cursor + 1 : nullptr;
        }
        cursor = afterSpace(cursor + 1);
    }
    return nullptr;
}

} // namespace kernlane::json
