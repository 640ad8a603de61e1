#include "parsers/formats/chrome/event_patterns.h"

#include "parsers/text/json_skip.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace kernlane::chrome {
namespace {

constexpr std::size_t longestPattern = 16'384;
constexpr std::size_t seenOnceSlots = 32'768;
constexpr std::uint64_t hashMixer = 0x9E3779B97F4A7C15U;
/// After this many more events without a pattern than with one, only a few events are still tried.
constexpr std::ptrdiff_t mostFruitlessTries = 16'384;

/// The end of a number that a gap can hold, which has no exponent. Null if there is none.
inline const char* afterGapNumber(const char* start)
{
    const char* digits = start;
    const char* end = json::afterDigits(digits);
    // A branch, so that the search for the digits need not wait for the first byte.
    if (end == start && *start == '-') {
        end = json::afterDigits(++digits);
    }
    if (end == digits || json::hasLeadingZero(digits)) {
        return nullptr;
    }
    end = *end == '.' && isDigit(end[1]) ? json::afterDigits(end + 1) : end;
    return end - start <= static_cast<std::ptrdiff_t>(GapNumber::longest) ? end : nullptr;
}

/// The fields that are kept as SliceIds, or that decide which ids those are, must not vary.
bool mayHaveGap(EventField field)
{
    constexpr std::array fixed{&JsonEvent::phase, &JsonEvent::name, &JsonEvent::category, &JsonEvent::pid,
        &JsonEvent::tid, &JsonEvent::inputDims, &JsonEvent::inputTypes, &JsonEvent::grid, &JsonEvent::block,
        &JsonEvent::arguments};
    return std::ranges::find(fixed, field) == fixed.end();
}

/// The values of counters and of simulated ops are read from the text of their arguments.
bool needsOwnArguments(const JsonEvent& event) { return event.phase == "C" || event.simulation.data() != nullptr; }

bool liesWithin(std::string_view part, std::string_view whole)
{
    return !whole.empty() && part.data() >= whole.data() && part.data() < whole.data() + whole.size();
}

} // namespace

inline const char* EventPatterns::matchEnd(EventPattern& pattern, const char* cursor)
{
    const char* const sample = pattern.sample;
    const EventPattern::Gap* const last = &pattern.gaps.back();
    std::string_view* number = m_numbers.data();
    for (const EventPattern::Gap* gap = pattern.gaps.data();; ++gap) {
        if (!json::startsWith(cursor, {sample + gap->offset, gap->length})) {
            return nullptr;
        }
        cursor += gap->length;
        if (gap == last) {
            return cursor;
        }
        const char* const end = afterGapNumber(cursor);
        if (end == nullptr) {
            return nullptr;
        }
        *number++ = {cursor, end};
        if (gap->field != nullptr) {
            pattern.event.*gap->field = {cursor, end};
        }
        cursor = end;
    }
}

inline std::uint64_t EventPatterns::Predictor::historyWith(const EventPattern* pattern) const
{
    return (history << shift) + (std::bit_cast<std::uintptr_t>(pattern) * hashMixer >> 16U);
}

inline EventPattern** EventPatterns::Predictor::entryOf(std::uint64_t any)
{
    return &followers[any * hashMixer >> (64 - tableBits)];
}

inline void EventPatterns::Predictor::add(EventPattern& pattern)
{
    if (next == nullptr) {
        followers.resize(1U << tableBits);
    } else {
        *next = &pattern;
    }
    history = historyWith(&pattern);
    next = entryOf(history);
}

inline void EventPatterns::noteMatch(EventPattern& pattern, std::size_t bytes)
{
    m_predictors.front().add(pattern);
    m_predictors.back().add(pattern);
    // The text has pushed most patterns out of the near caches, and the next is not needed until this event is stored.
    const auto next = std::bit_cast<std::uintptr_t>(*m_predictors.front().next);
#pragma GCC unroll 16
    for (std::uintptr_t line = 0; line < 16; ++line) {
        __builtin_prefetch(
            std::bit_cast<const void*>((next != 0 ? next : std::bit_cast<std::uintptr_t>(&pattern)) + 64 * line));
    }
    m_spareBytes += static_cast<std::ptrdiff_t>(bytes / 64);
    m_spareTries = std::min<std::ptrdiff_t>(m_spareTries + 4, 0);
}

EventPatterns::Match EventPatterns::predict(const char* start)
{
    auto& [ofMany, ofTwo] = m_predictors;
    if (ofMany.next == nullptr) {
        return {};
    }
    Match match{*ofMany.next};
    __builtin_prefetch(static_cast<const void*>(ofMany.entryOf(ofMany.historyWith(match.pattern))));
    match.end = match.pattern != nullptr ? matchEnd(*match.pattern, start) : nullptr;
    if (match.end == nullptr && *ofTwo.next != match.pattern && *ofTwo.next != nullptr) {
        match = {*ofTwo.next, matchEnd(**ofTwo.next, start)};
    }
    if (match.end == nullptr) {
        return {};
    }
    noteMatch(*match.pattern, static_cast<std::size_t>(match.end - start));
    return match;
}

EventPattern* EventPatterns::learn(std::string_view text, const EventScanner& scanner)
{
    --m_spareTries;
    if (m_spareTries < -mostFruitlessTries && m_spareTries % 16 != 0) {
        return nullptr;
    }
    m_spareTries = std::max(m_spareTries, -mostFruitlessTries - 1);
    if (text.size() > longestPattern || scanner.numbers().size() > RecordPattern::mostGaps
        || needsOwnArguments(scanner.event())) {
        return nullptr;
    }
    m_candidates.clear();
    m_skeleton.clear();
    const char* done = text.data();
    for (const EventScanner::Number& number : scanner.numbers()) {
        if (mayHaveGap(number.field) && afterGapNumber(number.text.data()) == number.text.data() + number.text.size()) {
            m_candidates.push_back(number);
            m_skeleton.append(done, number.text.data());
            done = number.text.data() + number.text.size();
        }
    }
    m_skeleton.append(done, text.data() + text.size());

    EventPattern* const pattern = patternWithHash(XXH3_64bits(m_skeleton.data(), m_skeleton.size()));
    if (pattern == nullptr) {
        return nullptr;
    }
    if (pattern->gaps.empty() || matchEnd(*pattern, text.data()) == nullptr) {
        if (m_spareBytes <= 0) {
            return nullptr;
        }
        noteVaryingKeys(*pattern);
        *pattern = patternOf(text, scanner.event());
        matchEnd(*pattern, text.data());
    }
    noteMatch(*pattern, text.size());
    return pattern;
}

EventPattern* EventPatterns::patternWithHash(std::uint64_t hash)
{
    if (const auto known = m_byHash.find(hash); known != m_byHash.end()) {
        return known->second;
    }
    m_seenOnce.resize(seenOnceSlots);
    const auto high = static_cast<std::uint32_t>(hash >> 32U);
    if (std::exchange(m_seenOnce[hash % seenOnceSlots], high) != high || m_spareBytes <= 0) {
        return nullptr;
    }
    m_spareBytes -= static_cast<std::ptrdiff_t>(sizeof(EventPattern));
    return m_byHash[hash] = std::pmr::polymorphic_allocator<>(&m_arena).new_object<EventPattern>();
}

void EventPatterns::noteVaryingKeys(const EventPattern& pattern)
{
    for (std::size_t index = 0; index < std::min(pattern.numbers.size(), m_candidates.size()); ++index) {
        std::uint8_t& varying = m_varyingKeys[m_candidates[index].keyHash];
        if (varying == 0 && pattern.numbers[index] != m_candidates[index].text) {
            m_varyingCount = static_cast<std::uint8_t>(m_varyingCount % RecordPattern::seriesCount + 1);
            varying = m_varyingCount;
        }
    }
}

template <class T>
std::span<T> EventPatterns::kept(std::span<const T> values, std::size_t padding)
{
    m_spareBytes -= static_cast<std::ptrdiff_t>((values.size() + padding) * sizeof(T));
    T* const copy = std::pmr::polymorphic_allocator<T>(&m_arena).allocate(values.size() + padding);
    std::uninitialized_value_construct_n(std::uninitialized_copy(values.begin(), values.end(), copy), padding);
    return {copy, values.size()};
}

EventPattern EventPatterns::patternOf(std::string_view text, const JsonEvent& event)
{
    EventPattern pattern;
    std::vector<EventPattern::Gap> gaps;
    std::string record;
    std::vector<std::uint8_t> series;
    const char* recordDone = event.arguments.data();
    const char* done = text.data();
    const auto addGap = [&](const char* start, EventField field) {
        gaps.push_back(
            {static_cast<std::uint32_t>(done - text.data()), static_cast<std::uint32_t>(start - done), field});
    };
    for (const auto& [number, field, keyHash] : m_candidates) {
        if (m_varyingKeys[keyHash] == 0) {
            continue;
        }
        if (liesWithin(number, event.arguments)) {
            pattern.firstRecordGap = static_cast<std::uint32_t>(gaps.size() - series.size());
            series.push_back(static_cast<std::uint8_t>(m_varyingKeys[keyHash] - 1));
            record.append(recordDone, number.data()).push_back(RecordPattern::gapMark);
            recordDone = number.data() + number.size();
        }
        // Of two members with the same key, the last one counts.
        addGap(number.data(), field != nullptr && (event.*field).data() == number.data() ? field : nullptr);
        done = number.data() + number.size();
    }
    addGap(text.data() + text.size(), nullptr);
    if (!event.arguments.empty()) {
        pattern.record = static_cast<std::uint32_t>(m_records->size());
        m_records->emplace_back(record.append(recordDone, event.arguments.data() + event.arguments.size()), series);
        m_spareBytes -= static_cast<std::ptrdiff_t>(sizeof(RecordPattern) + record.size());
    }
    pattern.series = kept<std::uint8_t>(series);
    pattern.gaps = kept<EventPattern::Gap>(gaps);
    pattern.sample = kept<char>(text, json::padding).data();
    pattern.event = event.copiedTo(pattern.sample, text.data());
    std::vector<std::string_view> numbers;
    numbers.reserve(m_candidates.size());
    for (const EventScanner::Number& number : m_candidates) {
        numbers.emplace_back(pattern.sample + (number.text.data() - text.data()), number.text.size());
    }
    pattern.numbers = kept<std::string_view>(numbers);
    return pattern;
}

} // namespace kernlane::chrome
