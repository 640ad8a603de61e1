#include "parsers/formats/chrome/event_parser.h"

#include "model/base/text.h"
#include "parsers/text/json_repair.h"
#include "parsers/text/json_skip.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

namespace kernlane::chrome {
namespace {

namespace ondemand = simdjson::ondemand;
constexpr std::size_t nowhere = std::string_view::npos;

constexpr NoticeKind eventNotUtf8{Severity::Warning, "events with bytes that are not UTF-8, repaired"};
constexpr NoticeKind repairedEvent{Severity::Warning, "events that are not valid JSON, repaired"};
constexpr NoticeKind deepEvent{
    Severity::Warning, "events nested more than 1,000 levels deep, which is the limit, skipped"};
constexpr NoticeKind damagedEvents{Severity::Warning, "damaged stretches of the event list, skipped"};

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
    while (brace != nowhere && !looksLikeEventStart(text, brace)) {
        brace = text.find('{', brace + 1);
    }
    return brace;
}

[[noreturn]] void refuse() { throw simdjson::simdjson_error(simdjson::TAPE_ERROR); }

/// Refuses bare words such as `N/A`. A number's digits are checked by whoever reads it.
std::string_view checkedScalar(std::string_view token)
{
    token = trimmed(token);
    const bool isNumber = !token.empty() && isDigit(token.back()) && (isDigit(token.front()) || token.front() == '-');
    if (!isNumber && token != "true" && token != "false" && token != "null") {
        refuse();
    }
    return token;
}

/// simdjson passes over a value by counting brackets, which would let a damaged event swallow its neighbours unseen.
void checkValue(ondemand::value value, std::size_t depth = 0)
{
    const std::string_view token = value.raw_json_token();
    const char first = token.empty() ? '\0' : token.front();
    if (first == '"') {
        value.get_raw_json_string().value();
    } else if (first != '[' && first != '{') {
        checkedScalar(token);
    } else if (depth + 2 > deepestJsonNesting) {
        refuse();
    } else if (first == '[') {
        for (const ondemand::value element : value.get_array()) {
            checkValue(element, depth + 1);
        }
    } else {
        for (ondemand::field field : value.get_object()) {
            checkValue(field.value(), depth + 1);
        }
    }
}

/// From the token that opened a container to the parser's place, once it has left the container.
std::string_view textSince(std::string_view opening, ondemand::document& document)
{
    return trimmed({opening.begin(), document.current_location().value()});
}

/// A number's digits, a string's content or a container's JSON; empty for null.
std::string_view textOf(ondemand::document& document, ondemand::value& value)
{
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
        return value.get_string().value();
    }
    if (token.starts_with('[') || token.starts_with('{')) {
        checkValue(value);
        return textSince(token, document);
    }
    return token.starts_with("null") ? std::string_view() : checkedScalar(token);
}

void readInto(JsonEvent& event, EventField field, ondemand::document& document, ondemand::value& value)
{
    if (field != nullptr) {
        event.*field = textOf(document, value);
    } else {
        checkValue(value);
    }
}

/// As it is written: no key that we look for needs an escape.
std::string_view keyOf(const ondemand::field& field)
{
    const char* const start = field.key().raw();
    const char* const end = json::afterPlainText(start);
    return {start, *end == '"' ? end : start};
}

void readArguments(ondemand::document& document, ondemand::value& arguments, JsonEvent& event)
{
    const std::string_view token = arguments.raw_json_token();
    if (!token.starts_with('{')) {
        checkValue(arguments);
        return;
    }
    bool hasMembers = false;
    for (ondemand::field field : arguments.get_object()) {
        readInto(event, fieldOfArgument(keyOf(field)), document, field.value());
        hasMembers = true;
    }
    if (hasMembers) {
        event.arguments = textSince(token, document);
    }
}

void readScopedId(ondemand::document& document, ondemand::value& id, JsonEvent& event)
{
    for (ondemand::field field : id.get_object()) {
        event.isLocalId = keyOf(field) == "local";
        event.id = textOf(document, field.value());
    }
}

JsonEvent readEvent(ondemand::document& document, ondemand::object object)
{
    JsonEvent event;
    for (ondemand::field field : object) {
        const std::string_view key = keyOf(field);
        if (key == "args") {
            readArguments(document, field.value(), event);
        } else if (key == "id2") {
            readScopedId(document, field.value(), event);
        } else {
            readInto(event, fieldOfKey(key), document, field.value());
        }
        event.isEmpty = false;
    }
    return event;
}

} // namespace

class EventParser::GeneralParser {
public:
    /// Returns whether the event was valid.
    bool add(std::string_view event, std::uint64_t offset, EventSorter& sorter)
    {
        // Inside an array, so that the parser has a place to be at after the event.
        m_text.assign("[").append(event).append("]").append(simdjson::SIMDJSON_PADDING, '\0');
        JsonEvent found;
        try {
            ondemand::document document = m_parser.iterate(m_text.data(), event.size() + 2, m_text.size());
            for (ondemand::value element : document.get_array()) {
                found = readEvent(document, element.get_object());
            }
            if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
                return false;
            }
        } catch (const simdjson::simdjson_error& error) {
            if (error.error() == simdjson::MEMALLOC) {
                throw std::bad_alloc();
            }
            return false;
        }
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

char* EventText::makeRoom(std::size_t count)
{
    const std::size_t needed = m_size + count + json::padding;
    if (m_buffer.size() < needed) {
        m_buffer.resize(needed);
    }
    return m_buffer.data() + m_size;
}

std::span<char> EventText::extend(std::size_t count)
{
    const std::span added(makeRoom(count), count);
    m_size += count;
    return added;
}

void EventText::append(std::string_view text) { std::ranges::copy(text, extend(text.size()).begin()); }

bool EventText::readFrom(ByteStream& in, std::size_t count)
{
    const std::size_t missing = count - in.read(extend(count));
    m_size -= missing;
    return missing == 0;
}

EventParser::EventParser()
    : m_general(std::make_unique<GeneralParser>())
{
}

EventParser::~EventParser() = default;

ParsedEvents EventParser::parse(EventText& text, MoreEvents more)
{
    std::fill_n(text.makeRoom(0), json::padding, '\0');
    const char* const start = text.view().data();
    const char* const end = start + text.view().size();
    ParsedEvents parsed;
    EventSorter sorter(parsed.events);
    const char* place = start;
    while (true) {
        for (place = json::afterSpace(place); *place == ','; place = json::afterSpace(place + 1)) { }
        if (place == end || *place == ']') {
            parsed.reachedArrayEnd = place != end;
            place += parsed.reachedArrayEnd ? 1 : 0;
            break;
        }
        const std::uint64_t offset = text.offset() + (place - start);
        const EventScanner::Scan scan = m_scanner.scan(place);
        if (scan.end != nullptr && scan.isPlain) {
            sorter.add(m_scanner.event(), offset);
            place = scan.end;
        } else if (scan.end != nullptr && m_general->add({place, scan.end}, offset, sorter)) {
            place = scan.end;
        } else if (const std::size_t used
            = parseIrregular({place, end}, offset, more, sorter, parsed.events.diagnostics)) {
            place += used;
        } else {
            break;
        }
    }
    parsed.bytesUsed = place - start;
    parsed.events.records.seal();
    return parsed;
}

std::size_t EventParser::parseIrregular(
    std::string_view rest, std::uint64_t offset, MoreEvents more, EventSorter& sorter, Diagnostics& diagnostics)
{
    using enum RepairedJson::Status;
    const RepairedJson event = rest.starts_with('{') ? repairJson(rest) : RepairedJson();
    const std::string_view raw = rest.substr(0, event.length);
    const bool swallowedAnother = event.hadRawQuotes && findNextEventStart(raw) != nowhere;
    if (event.status == Complete && !swallowedAnother) {
        if (!m_general->add(raw, offset, sorter)) {
            const NoticeKind& repaired = event.hadBytesNotUtf8 ? eventNotUtf8 : repairedEvent;
            diagnostics.count(
                m_general->add(event.text, offset, sorter) ? repaired : damagedEvents, FilePosition::byte(offset));
        }
        return event.length;
    }
    const std::size_t next = findNextEventStart(rest);
    const bool mustWait = more == MoreEvents::MayFollow && (event.status == CutShort || next == nowhere);
    if (mustWait || (event.status == CutShort && next == nowhere)) {
        return 0;
    }
    diagnostics.count(event.status == TooDeep ? deepEvent : damagedEvents, FilePosition::byte(offset));
    return std::min(next, rest.size());
}

std::size_t findLastEventStart(std::string_view text)
{
    std::size_t brace = text.rfind('{');
    while (brace != nowhere && brace > 0 && !looksLikeEventStart(text, brace)) {
        brace = text.rfind('{', brace - 1);
    }
    return brace == 0 ? nowhere : brace;
}

} // namespace kernlane::chrome
