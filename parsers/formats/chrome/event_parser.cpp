#include "parsers/formats/chrome/event_parser.h"

#include "model/base/text.h"
#include "parsers/text/json_repair.h"
#include "parsers/text/json_skip.h"

#include <simdjson.h>

#include <algorithm>

namespace kernlane::chrome {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr NoticeKind eventNotUtf8{Severity::Warning, "events with bytes that are not UTF-8, repaired"};
constexpr NoticeKind repairedEvent{Severity::Warning, "events that are not valid JSON, repaired"};
constexpr NoticeKind deepEvent{
    Severity::Warning, "events nested more than 1,000 levels deep, which is the limit, skipped"};
constexpr NoticeKind damagedEvents{Severity::Warning, "damaged sections of the event list, skipped"};

/// Whether the brace at `brace` follows `},` and opens an object whose first key is one that events have.
bool looksLikeEventStart(std::string_view text, std::size_t brace)
{
    const std::string_view before = trimmed(text.substr(0, brace));
    if (!before.ends_with(',') || !trimmed(before.substr(0, before.size() - 1)).ends_with('}')) {
        return false;
    }
    constexpr std::array<std::string_view, 9> keys{
        R"("ph")", R"("name")", R"("cat")", R"("ts")", R"("dur")", R"("pid")", R"("tid")", R"("args")", R"("bp")"};
    const std::string_view inside = trimmed(text.substr(brace + 1));
    return std::ranges::any_of(keys, [&](std::string_view key) { return inside.starts_with(key); });
}

std::size_t findNextEventStart(std::string_view text)
{
    std::size_t brace = text.find('{', 1);
    while (brace != std::string_view::npos && !looksLikeEventStart(text, brace)) {
        brace = text.find('{', brace + 1);
    }
    return brace;
}

/// A number's digits, a string's content or a container's JSON; empty for null.
std::string_view textOf(ondemand::value& value)
{
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
        return value.get_string().value();
    }
    if (token.starts_with('[')) {
        return trimmed(value.get_array().value().raw_json());
    }
    if (token.starts_with('{')) {
        return trimmed(value.get_object().value().raw_json());
    }
    return token.starts_with("null") ? std::string_view() : trimmed(token);
}

/// The key is not unescaped, because no wanted key contains an escape.
std::string_view keyOf(const ondemand::field& field)
{
    const char* const start = field.key().raw();
    const char* const end = json::afterPlainText(start);
    return {start, *end == '"' ? end : start};
}

void readArguments(ondemand::document& document, ondemand::value& arguments, JsonEvent& event)
{
    const std::string_view opening = arguments.raw_json_token();
    if (!opening.starts_with('{')) {
        return;
    }
    bool hasMembers = false;
    for (ondemand::field member : arguments.get_object()) {
        if (const EventField field = fieldOfArgument(keyOf(member)); field != nullptr) {
            event.*field = textOf(member.value());
        }
        hasMembers = true;
    }
    event.arguments = hasMembers ? trimmed({opening.begin(), document.current_location().value()}) : event.arguments;
}

JsonEvent readEvent(ondemand::document& document, ondemand::object object)
{
    JsonEvent event;
    for (ondemand::field member : object) {
        const std::string_view key = keyOf(member);
        if (key == "args") {
            readArguments(document, member.value(), event);
        } else if (key == "id2") {
            for (ondemand::field id : member.value().get_object()) {
                event.isLocalId = keyOf(id) == "local";
                event.id = textOf(id.value());
            }
        } else if (const EventField field = fieldOfKey(key); field != nullptr) {
            event.*field = textOf(member.value());
        }
        event.isEmpty = false;
    }
    return event;
}

} // namespace

class EventParser::SimdjsonParser {
public:
    /// The scanner or the repairer has checked the structure of `event`. Returns false if a string in it is invalid.
    bool add(std::string_view event, std::uint64_t offset, EventSorter& sorter)
    {
        // The array gives the parser a position to report after the last member of the event.
        m_text.assign("[").append(event).append("]").append(simdjson::SIMDJSON_PADDING, '\0');
        JsonEvent found;
        try {
            ondemand::document document = m_parser.iterate(m_text.data(), event.size() + 2, m_text.size());
            for (ondemand::value element : document.get_array()) {
                found = readEvent(document, element.get_object());
            }
        } catch (const simdjson::simdjson_error& error) {
            if (error.error() == simdjson::MEMALLOC) {
                throw std::bad_alloc();
            }
            return false;
        }
        // On demand, simdjson does not validate the arguments that it skips.
        const std::string arguments = found.arguments.empty() ? "" : validJsonRecord(found.arguments);
        found.arguments = arguments;
        sorter.add(found, offset);
        return true;
    }

private:
    ondemand::parser m_parser;
    std::string m_text;
};

void EventText::reset(std::uint64_t offset)
{
    m_size = 0;
    m_offset = offset;
}

std::span<char> EventText::extend(std::size_t count)
{
    m_buffer.resize(std::max(m_buffer.size(), m_size + count + json::padding));
    m_size += count;
    return {m_buffer.data() + m_size - count, count};
}

void EventText::append(std::string_view text) { std::ranges::copy(text, extend(text.size()).begin()); }

void EventText::writePadding() { std::fill_n(extend(0).data(), json::padding, '\0'); }

EventParser::EventParser(Needs needs)
    : m_needs(std::move(needs))
    , m_simdjson(std::make_unique<SimdjsonParser>())
{
}

EventParser::~EventParser() = default;

ParsedEvents EventParser::parse(EventText& text, MoreEvents more)
{
    text.writePadding();
    const char* const start = text.view().data();
    const char* const end = start + text.view().size();
    ParsedEvents parsed;
    EventSorter sorter(parsed.events, m_needs, m_patterns, ++m_chunkCount);
    const char* cursor = start;
    while (true) {
        for (cursor = json::afterSpace(cursor); *cursor == ','; cursor = json::afterSpace(cursor + 1)) { }
        if (cursor == end || *cursor == ']') {
            parsed.reachedArrayEnd = cursor != end;
            cursor += parsed.reachedArrayEnd ? 1 : 0;
            break;
        }
        const std::uint64_t offset = text.offset() + (cursor - start);
        if (const EventPatterns::Match match = m_patterns.predict(cursor); match.pattern != nullptr) {
            sorter.add(*match.pattern, offset);
            cursor = match.end;
        } else if (const std::size_t used
            = addUnpredicted({cursor, end}, offset, more, sorter, parsed.events.diagnostics)) {
            cursor += used;
        } else {
            break;
        }
    }
    parsed.bytesUsed = cursor - start;
    parsed.events.records.seal();
    return parsed;
}

std::size_t EventParser::addUnpredicted(
    std::string_view rest, std::uint64_t offset, MoreEvents more, EventSorter& sorter, Diagnostics& diagnostics)
{
    const EventScanner::Scan scan = m_scanner.scan(rest.data());
    const std::string_view event(rest.data(), scan.end != nullptr ? scan.end : rest.data());
    if (event.empty() || !scan.isPlain) {
        return !event.empty() && m_simdjson->add(event, offset, sorter)
            ? event.size()
            : repairOrSkip(rest, offset, more, sorter, diagnostics);
    }
    if (EventPattern* const pattern = m_patterns.learn(event, m_scanner)) {
        sorter.add(*pattern, offset);
    } else {
        sorter.add(m_scanner.event(), offset);
    }
    return event.size();
}

std::size_t EventParser::repairOrSkip(
    std::string_view rest, std::uint64_t offset, MoreEvents more, EventSorter& sorter, Diagnostics& diagnostics)
{
    using enum RepairedJson::Status;
    const RepairedJson event = rest.starts_with('{') ? repairJson(rest) : RepairedJson();
    const std::string_view raw = rest.substr(0, event.length);
    const bool swallowedAnother = event.hadRawQuotes && findNextEventStart(raw) != std::string_view::npos;
    if (event.status == Complete && !swallowedAnother) {
        if (!m_simdjson->add(event.text, offset, sorter)) {
            diagnostics.count(damagedEvents, FilePosition::byte(offset));
        } else if (event.wasRepaired) {
            diagnostics.count(event.hadBytesNotUtf8 ? eventNotUtf8 : repairedEvent, FilePosition::byte(offset));
        }
        return event.length;
    }
    const std::size_t next = findNextEventStart(rest);
    const bool mustWait = more == MoreEvents::MayFollow && (event.status == CutShort || next == std::string_view::npos);
    if (mustWait || (event.status == CutShort && next == std::string_view::npos)) {
        return 0;
    }
    diagnostics.count(event.status == TooDeep ? deepEvent : damagedEvents, FilePosition::byte(offset));
    return std::min(next, rest.size());
}

std::size_t findLastEventStart(std::string_view text)
{
    std::size_t brace = text.rfind('{');
    while (brace != std::string_view::npos && brace > 0 && !looksLikeEventStart(text, brace)) {
        brace = text.rfind('{', brace - 1);
    }
    return brace == 0 ? std::string_view::npos : brace;
}

} // namespace kernlane::chrome
