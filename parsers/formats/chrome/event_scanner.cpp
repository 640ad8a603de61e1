#include "parsers/formats/chrome/event_scanner.h"

#include "parsers/text/json_skip.h"

namespace kernlane::chrome {
namespace {

/// Some traces have data as keys.
constexpr std::size_t mostGaps = 4096;

/// Sets `text` to what JsonEvent wants of the value.
[[gnu::always_inline]] inline const char* takeValue(const char* start, std::string_view& text, bool& isPlain)
{
    if (*start == '"') {
        if (const char* quote = json::afterPlainText(start + 1); *quote == '"') {
            text = {start + 1, quote};
            return quote + 1;
        }
    } else if (isDigit(*start)) {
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

inline bool EventScanner::Gap::standsAt(const char* place) const
{
    std::uint64_t difference = 0;
#pragma GCC unroll 4
    for (std::size_t word = 0; word < words; ++word) {
        difference |= (json::wordAt(place + 8 * word) ^ start[word]) & mask[word];
    }
    // A gap has no zero byte, so strncmp stops at the end of the text.
    return difference == 0 && (text.size() <= 8 * words || std::strncmp(place, text.data(), text.size()) == 0);
}

inline EventScanner::Gap* EventScanner::gapAfter(Level& level, Gap& before, const char* place)
{
    for (Gap* gap : before.followers) {
        if (gap != nullptr && gap->standsAt(place)) {
            return gap;
        }
    }
    return learnGap(level, before, place);
}

template <bool IsEvent>
const char* EventScanner::readObject(const char* place, bool& isPlain)
{
    JsonEvent& event = m_found;
    Level& level = IsEvent ? m_event : m_arguments;
    const char* const start = place;
    for (Gap* gap = &level.entry; place != nullptr;) {
        const bool isFirst = gap == &level.entry;
        gap = gapAfter(level, *gap, place);
        if (gap == nullptr) {
            break;
        }
        place += gap->text.size();
        if (gap->closesObject) {
            event.isEmpty = event.isEmpty && isFirst;
            event.arguments = IsEvent || isFirst ? event.arguments : std::string_view(start, place);
            return place;
        }
        isPlain = isPlain && gap->isPlain;
        place = json::afterSpace(place);
        const bool isArguments = IsEvent && gap->field == &JsonEvent::arguments;
        if (isArguments && *place == '{') {
            place = readObject<false>(place, isPlain);
        } else {
            std::string_view unwanted;
            place = takeValue(place, gap->field != nullptr && !isArguments ? event.*gap->field : unwanted, isPlain);
        }
    }
    return nullptr;
}

EventScanner::Scan EventScanner::scan(const char* start)
{
    for (Level* level : {&m_event, &m_arguments}) {
        if (level->gaps.size() > mostGaps) {
            *level = {level->fieldOf};
        }
    }
    m_found.clear();
    Scan result;
    result.end = readObject<true>(start, result.isPlain);
    return result;
}

EventScanner::Gap* EventScanner::learnGap(Level& level, Gap& before, const char* place)
{
    const bool isFirst = &before == &level.entry;
    if (isFirst && *place != '{') {
        return nullptr;
    }
    Gap gap;
    const char* end = json::afterSpace(place + (isFirst ? 1 : 0));
    gap.closesObject = *end == '}';
    if (!gap.closesObject) {
        const char* const quote = isFirst ? end : json::afterSpace(end + (*end == ',' ? 1 : 0));
        const char* const keyEnd
            = *quote == '"' && (isFirst || *end == ',') ? json::afterValue(quote, gap.isPlain) : nullptr;
        end = keyEnd != nullptr ? json::afterSpace(keyEnd) : nullptr;
        if (end == nullptr || *end != ':') {
            return nullptr;
        }
        const std::string_view key(quote + 1, keyEnd - 1);
        gap.field = level.fieldOf(key);
        gap.isPlain = gap.isPlain && key != "id2";
    }
    const std::string_view text(place, gap.closesObject ? end + 1 : json::afterSpace(end + 1));
    auto known = level.gaps.find(text);
    if (known == level.gaps.end()) {
        const std::size_t compared = std::min(text.size(), sizeof gap.start);
        std::memcpy(gap.start.data(), text.data(), compared);
        std::memset(gap.mask.data(), 0xFF, compared);
        known = level.gaps.emplace(text, gap).first;
        known->second.text = known->first;
    }
    before.followers.at(before.oldestFollower++ % before.followers.size()) = &known->second;
    return &known->second;
}

} // namespace kernlane::chrome
