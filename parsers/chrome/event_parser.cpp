#include "parsers/chrome/event_parser.h"

#include "model/text.h"
#include "parsers/text/json_mender.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

namespace kernlane::chrome {
namespace {

namespace ondemand = simdjson::ondemand;
constexpr std::size_t nowhere = std::string_view::npos;

constexpr NoticeKind mendedEvent{Severity::Warning, "events that are not valid JSON, mended"};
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

/// A key as it stands in the file. Comparing needs no length, since the buffer is padded.
struct RawKey {
    const char* text;

    template <std::size_t Size>
    [[nodiscard]] bool is(const char (&name)[Size]) const // NOLINT(modernize-avoid-c-arrays): the size is the point.
    {
        return std::memcmp(text, name, Size - 1) == 0 && text[Size - 1] == '"';
    }
};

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

std::string_view* placeForArgument(RawKey key, JsonEvent& event)
{
    switch (*key.text) {
    case 'I':
        if (key.is("Input Dims") || key.is("Input dims")) {
            return &event.inputDims;
        }
        return key.is("Input type") ? &event.inputTypes : nullptr;
    case 'c':
        return key.is("correlation") ? &event.correlation : nullptr;
    case 'd':
        return key.is("device") ? &event.device : nullptr;
    case 'k':
        return key.is("kernel_type") ? &event.simulation : nullptr;
    case 'g':
        return key.is("grid") ? &event.grid : nullptr;
    case 'b':
        return key.is("block") ? &event.block : nullptr;
    case 's':
        if (key.is("stream")) {
            return &event.stream;
        }
        if (key.is("simulation_shapes")) {
            return &event.simulation;
        }
        return key.is("sort_index") ? &event.metadataValue : nullptr;
    default:
        return key.is("name") || key.is("labels") ? &event.metadataValue : nullptr;
    }
}

std::string_view* placeForField(RawKey key, JsonEvent& event)
{
    const auto ifIs = [](bool matches, std::string_view& place) { return matches ? &place : nullptr; };
    switch (*key.text) {
    case 'p':
        return key.is("ph") ? &event.phase : ifIs(key.is("pid"), event.pid);
    case 't':
        return key.is("ts") ? &event.time : ifIs(key.is("tid"), event.tid);
    case 'n':
        return ifIs(key.is("name"), event.name);
    case 'c':
        return ifIs(key.is("cat"), event.category);
    case 'd':
        return ifIs(key.is("dur"), event.duration);
    case 'i':
        return ifIs(key.is("id"), event.id);
    case 'b':
        return key.is("bp") ? &event.bindingPoint : ifIs(key.is("bind_id"), event.bindId);
    case 'f':
        return key.is("flow_in") ? &event.flowIn : ifIs(key.is("flow_out"), event.flowOut);
    default:
        return nullptr;
    }
}

void readInto(std::string_view* place, ondemand::document& document, ondemand::value& value)
{
    if (place != nullptr) {
        *place = textOf(document, value);
    } else {
        checkValue(value);
    }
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
        readInto(placeForArgument(RawKey{field.key().raw()}, event), document, field.value());
        hasMembers = true;
    }
    if (hasMembers) {
        event.arguments = textSince(token, document);
    }
}

void readScopedId(ondemand::document& document, ondemand::value& id, JsonEvent& event)
{
    for (ondemand::field field : id.get_object()) {
        event.isLocalId = RawKey{field.key().raw()}.is("local");
        event.id = textOf(document, field.value());
    }
}

JsonEvent readEvent(ondemand::document& document, ondemand::object object)
{
    JsonEvent event;
    for (ondemand::field field : object) {
        const RawKey key{field.key().raw()};
        if (key.is("args")) {
            readArguments(document, field.value(), event);
        } else if (key.is("id2")) {
            readScopedId(document, field.value(), event);
        } else {
            readInto(placeForField(key, event), document, field.value());
        }
        event.isEmpty = false;
    }
    return event;
}

} // namespace

class EventParser::Scanner {
public:
    /// `array` is a JSON array in a padded buffer. Returns whether all of it was valid. `take` gets each event and its
    /// offset from the array's first element.
    template <class Take>
    bool scan(std::string_view array, const Take& take)
    {
        try {
            ondemand::document document = m_parser.iterate(array, array.size() + simdjson::SIMDJSON_PADDING);
            for (ondemand::value element : document.get_array()) {
                const auto offset = static_cast<std::size_t>(element.raw_json_token().begin() - array.begin() - 1);
                take(readEvent(document, element.get_object()), offset);
            }
            return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
        } catch (const simdjson::simdjson_error& error) {
            if (error.error() == simdjson::MEMALLOC) {
                throw std::bad_alloc();
            }
            return false;
        }
    }

private:
    ondemand::parser m_parser;
};

void EventText::reset(std::uint64_t offset)
{
    m_size = 0;
    m_offset = offset;
}

char* EventText::makeRoom(std::size_t count)
{
    const std::size_t needed = 1 + m_size + count + 1 + simdjson::SIMDJSON_PADDING;
    if (m_buffer.size() < needed) {
        m_buffer.resize(needed);
    }
    return m_buffer.data() + 1 + m_size;
}

void EventText::append(std::string_view text)
{
    std::ranges::copy(text, makeRoom(text.size()));
    m_size += text.size();
}

bool EventText::readFrom(ByteStream& in, std::size_t count)
{
    const std::size_t read = in.read({makeRoom(count), count});
    m_size += read;
    return read == count;
}

EventParser::EventParser()
    : m_scanner(std::make_unique<Scanner>())
{
}

EventParser::~EventParser() = default;

ParsedEvents EventParser::parse(EventText& text, MoreEvents more)
{
    ParsedEvents parsed{.bytesUsed = text.view().size()};
    if (!parseWhole(text, parsed.events)) {
        parsed = {};
        parseOneByOne(text, more, parsed);
    }
    parsed.events.records.seal();
    return parsed;
}

bool EventParser::parseWhole(EventText& text, EventSet& events)
{
    // For the time of the scan, the last comma closes the array.
    const std::size_t comma = text.view().find_last_not_of(" \t\r\n");
    if (comma == nowhere || text.view()[comma] != ',') {
        return false;
    }
    std::fill_n(text.makeRoom(0), simdjson::SIMDJSON_PADDING, ' ');
    char& last = text.m_buffer[1 + comma];
    last = ']';
    EventSorter sorter(events);
    const bool isValid = m_scanner->scan(std::string_view(text.m_buffer).substr(0, comma + 2),
        [&](const JsonEvent& event, std::size_t offset) { sorter.add(event, text.offset() + offset); });
    last = ',';
    return isValid;
}

bool EventParser::parseAlone(std::string_view event, std::uint64_t offset, EventSet& events)
{
    m_single.reset(offset);
    m_single.append(event);
    m_single.append("]");
    std::fill_n(m_single.makeRoom(0), simdjson::SIMDJSON_PADDING, ' ');
    JsonEvent found;
    const bool isValid = m_scanner->scan(std::string_view(m_single.m_buffer).substr(0, event.size() + 2),
        [&](const JsonEvent& each, std::size_t /*offset*/) { found = each; });
    if (isValid) {
        EventSorter(events).add(found, offset);
    }
    return isValid;
}

void EventParser::parseOrMend(std::string_view raw, std::string_view mended, std::uint64_t offset, EventSet& events)
{
    // As it stands first, so that an event gets the same verdict alone as in a chunk.
    if (!parseAlone(raw, offset, events)) {
        events.diagnostics.count(parseAlone(mended, offset, events) ? mendedEvent : damagedEvents, Place::byte(offset));
    }
}

void EventParser::parseOneByOne(const EventText& text, MoreEvents more, ParsedEvents& parsed)
{
    using enum MendedJson::Status;
    std::size_t& used = parsed.bytesUsed;
    while (true) {
        used = std::min(text.view().find_first_not_of(" \t\r\n,", used), text.view().size());
        const std::string_view rest = text.view().substr(used);
        if (rest.empty() || rest.starts_with(']')) {
            parsed.reachedArrayEnd = !rest.empty();
            used += parsed.reachedArrayEnd ? 1 : 0;
            return;
        }
        const std::uint64_t offset = text.offset() + used;
        const MendedJson event = rest.starts_with('{') ? mendJson(rest) : MendedJson();
        const std::string_view raw = rest.substr(0, event.length);
        const bool swallowedAnother = event.hadRawQuotes && findNextEventStart(raw) != nowhere;
        if (event.status == Complete && !swallowedAnother) {
            parseOrMend(raw, event.text, offset, parsed.events);
            used += event.length;
            continue;
        }
        const std::size_t next = findNextEventStart(rest);
        const bool mustWait = more == MoreEvents::MayFollow && (event.status == CutShort || next == nowhere);
        if (mustWait || (event.status == CutShort && next == nowhere)) {
            return;
        }
        parsed.events.diagnostics.count(damagedEvents, Place::byte(offset));
        used += std::min(next, rest.size());
    }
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
