#include "parsers/formats/chrome/event_scanner.h"

#include "parsers/text/json_skip.h"

namespace kernlane::chrome {
namespace {

/// Bounds the memory for traces that use data as keys.
constexpr std::size_t maxSeparators = 4096;

/// Sets `text` to the value in the form that JsonEvent holds, and returns the position after the value.
[[gnu::always_inline]] inline const char* takeValue(const char* start, std::string_view& text, bool& isPlain)
{
    if (*start == '"') {
        if (const char* quote = json::afterPlainText(start + 1); *quote == '"') {
            text = {start + 1, quote};
            return quote + 1;
        }
    } else if (isDigit(*start) && !json::hasLeadingZero(start)) {
        const char* end = json::afterDigits(start);
        end = *end == '.' && isDigit(end[1]) ? json::afterDigits(end + 1) : end;
        if ((*end | ' ') != 'e') {
            text = {start, end};
            return end;
        }
    }
    const char* end = json::afterValue(start, isPlain);
    text = end == nullptr || *start == 'n' ? std::string_view() : std::string_view(start, end);
    return end;
}

} // namespace

inline bool EventScanner::Separator::matches(const char* cursor) const
{
    std::uint64_t difference = 0;
#pragma GCC unroll 4
    for (std::size_t word = 0; word < words; ++word) {
        difference |= (json::wordAt(cursor + 8 * word) ^ start[word]) & mask[word];
    }
    // A separator has no zero byte, so strncmp stops at the end of the text.
    return difference == 0 && (text.size() <= 8 * words || std::strncmp(cursor, text.data(), text.size()) == 0);
}

inline EventScanner::Separator* EventScanner::nextSeparator(Level& level, Separator& previous, const char* cursor)
{
    for (Separator* separator : previous.successors) {
        if (separator != nullptr && separator->matches(cursor)) {
            return separator;
        }
    }
    return learnSeparator(level, previous, cursor);
}

[[gnu::always_inline]] inline const char* EventScanner::readValue(
    const char* cursor, const Separator& separator, EventField field, bool& isPlain)
{
    std::string_view unwanted;
    std::string_view& value = field != nullptr ? m_scanned.*field : unwanted;
    const char first = cursor[*cursor == '"' ? 1 : 0];
    cursor = takeValue(cursor, value, isPlain);
    if (isDigit(first) || first == '-') {
        m_numbers.push_back({value, separator.field, separator.keyHash});
    }
    return cursor;
}

template <bool IsEvent>
const char* EventScanner::readObject(const char* cursor, bool& isPlain)
{
    JsonEvent& event = m_scanned;
    Level& level = IsEvent ? m_event : m_arguments;
    const char* const start = cursor;
    for (Separator* separator = &level.entry; cursor != nullptr;) {
        const bool isFirst = separator == &level.entry;
        separator = nextSeparator(level, *separator, cursor);
        if (separator == nullptr) {
            break;
        }
        cursor += separator->text.size();
        if (separator->closesObject) {
            event.isEmpty = event.isEmpty && isFirst;
            event.arguments = IsEvent || isFirst ? event.arguments : std::string_view(start, cursor);
            return cursor;
        }
        isPlain = isPlain && separator->isPlain;
        cursor = json::afterSpace(cursor);
        const bool isArguments = IsEvent && separator->field == &JsonEvent::arguments;
        if (isArguments && *cursor == '{') {
            cursor = readObject<false>(cursor, isPlain);
        } else {
            cursor = readValue(cursor, *separator, isArguments ? nullptr : separator->field, isPlain);
        }
    }
    return nullptr;
}

EventScanner::Scan EventScanner::scan(const char* start)
{
    for (Level* level : {&m_event, &m_arguments}) {
        if (level->separators.size() > maxSeparators) {
            *level = {level->fieldOf};
        }
    }
    m_scanned.clear();
    m_numbers.clear();
    Scan result;
    result.end = readObject<true>(start, result.isPlain);
    return result;
}

EventScanner::Separator* EventScanner::learnSeparator(Level& level, Separator& previous, const char* cursor)
{
    const bool isFirst = &previous == &level.entry;
    if (isFirst && *cursor != '{') {
        return nullptr;
    }
    Separator separator;
    const char* end = json::afterSpace(cursor + (isFirst ? 1 : 0));
    separator.closesObject = *end == '}';
    if (!separator.closesObject) {
        const char* const quote = isFirst ? end : json::afterSpace(end + (*end == ',' ? 1 : 0));
        const char* const keyEnd
            = *quote == '"' && (isFirst || *end == ',') ? json::afterValue(quote, separator.isPlain) : nullptr;
        end = keyEnd != nullptr ? json::afterSpace(keyEnd) : nullptr;
        if (end == nullptr || *end != ':') {
            return nullptr;
        }
        const std::string_view key(quote + 1, keyEnd - 1);
        separator.field = level.fieldOf(key);
        separator.keyHash = static_cast<std::uint8_t>(std::hash<std::string_view>{}(key));
        separator.isPlain = separator.isPlain && key != "id2";
    }
    const std::string_view text(cursor, separator.closesObject ? end + 1 : json::afterSpace(end + 1));
    auto known = level.separators.find(text);
    if (known == level.separators.end()) {
        const std::size_t compared = std::min(text.size(), sizeof separator.start);
        std::memcpy(separator.start.data(), text.data(), compared);
        std::memset(separator.mask.data(), 0xFF, compared);
        known = level.separators.emplace(text, separator).first;
        known->second.text = known->first;
    }
    previous.successors.at(previous.oldestSuccessor++ % previous.successors.size()) = &known->second;
    return &known->second;
}

} // namespace kernlane::chrome
