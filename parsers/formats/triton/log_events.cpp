#include "parsers/formats/triton/log_events.h"

#include "model/base/text.h"
#include "model/trace/shape.h"
#include "parsers/text/json_repair.h"
#include "parsers/text/json_skip.h"

#include <fmt/format.h>
#include <simdjson.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace kernlane::triton {
namespace {

/// A missing key gives an error value, and so does any lookup in that.
using Value = simdjson::simdjson_result<simdjson::dom::element>;

constexpr NoticeKind repairedLine{Severity::Note, "lines with NaN, Infinity or other invalid JSON, repaired"};
constexpr NoticeKind lineNotUtf8{Severity::Warning, "lines with bytes that are not UTF-8, repaired"};
constexpr NoticeKind damagedLine{Severity::Warning, "lines that are damaged or are not events, skipped"};
constexpr NoticeKind deepLine{Severity::Warning, "lines nested more than 1,000 levels deep, which is the limit"};
constexpr NoticeKind namelessLaunch{Severity::Warning, "launches with no kernel name, skipped"};
constexpr NoticeKind otherEvent{Severity::Note, "events that are neither launches nor compilations, not shown"};
constexpr NoticeKind autotuneTrial{
    Severity::Note, "launches that are autotune trials, counted unless --no-autotune is given"};

/// Looks up several keys in one pass over an object. Each result is what `value[key]` gives.
template <class... Literal>
[[gnu::flatten]] std::array<Value, sizeof...(Literal)> membersOf(const Value& value, const Literal&... literals)
{
    const std::array keys{std::string_view(std::data(literals), sizeof literals - 1)...};
    std::array<Value, sizeof...(Literal)> found;
    simdjson::dom::object object;
    if (value.get(object) != simdjson::SUCCESS) {
        return found;
    }
    for (auto member = object.begin(), end = object.end(); member != end; ++member) {
        const std::string_view key = member.key();
#pragma GCC unroll 16
        for (std::size_t index = 0; index < keys.size(); ++index) {
            if (key == keys[index] && found[index].error() != simdjson::SUCCESS) {
                found[index] = member.value();
            }
        }
    }
    return found;
}

[[gnu::flatten]] std::string_view stringIn(const Value& value)
{
    std::string_view text;
    return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

[[gnu::flatten]] Maybe<std::int64_t> integerIn(const Value& value)
{
    std::int64_t number = 0;
    return value.get(number) == simdjson::SUCCESS ? number : Maybe<std::int64_t>();
}

/// Appends nothing for a missing value. simdjson's writer is slow to start, so the common simple values bypass it.
void appendJson(std::string& text, const Value& value)
{
    simdjson::dom::element element;
    simdjson::dom::array list;
    std::string_view plain;
    const auto needsEscape = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\'; };
    if (const Maybe<std::int64_t> number = integerIn(value)) {
        const fmt::format_int digits(*number);
        text.append(digits.data(), digits.size());
    } else if (value.get(plain) == simdjson::SUCCESS && std::ranges::none_of(plain, needsEscape)) {
        text.append(1, '"').append(plain) += '"';
    } else if (value.get(list) == simdjson::SUCCESS && integerIn(list.at(0))) {
        text += '[';
        for (const simdjson::dom::element item : list) {
            text += item.is_null() ? "null" : "";
            appendJson(text, simdjson::dom::element(item));
            text += ',';
        }
        text.back() = ']';
    } else if (value.get(element) == simdjson::SUCCESS && !element.is_null()) {
        text += simdjson::minify(element);
    }
}

std::string jsonOf(const Value& value)
{
    std::string text;
    appendJson(text, value);
    return text;
}

template <class Container, class Visit>
void forEachIn(const Value& value, const Visit& visit)
{
    Container container;
    if (value.get(container) == simdjson::SUCCESS) {
        for (const auto member : container) {
            visit(member);
        }
    }
}

bool isCalledByAutotuner(const Value& stack)
{
    bool isTrial = false;
    forEachIn<simdjson::dom::array>(stack, [&](simdjson::dom::element frame) {
        // Triton has one autotuner, and torch.compile has its own.
        const auto [name, file] = membersOf(simdjson::dom::element(frame), "name", "filename");
        const std::string_view function = stringIn(name);
        isTrial = isTrial || (function == "_bench" && contains(stringIn(file), "triton/runtime/autotuner.py"))
            || (function == "bench" && stringIn(file).ends_with("/triton_heuristics.py"));
    });
    return isTrial;
}

/// The shapes, types and settings of a launch's arguments. Reusing the object saves its allocations.
struct ArgumentSummary {
    /// In `shapes` and `dtypes`, a separator precedes every item.
    std::string shapes;
    std::string dtypes;
    std::string signature;

    void clear()
    {
        shapes.clear();
        dtypes.clear();
        signature.clear();
    }

    void addSetting(std::string_view name, std::string_view part, const Value& value)
    {
        if (simdjson::dom::element element; value.get(element) == simdjson::SUCCESS && !element.is_null()) {
            // JSON text has neither tabs nor line breaks.
            signature.append(name).append(part) += '\t';
            appendJson(signature, value);
            signature += '\n';
        }
    }

    /// Addresses and a tensor's statistics change between launches that are otherwise equal, and are left out.
    void addArgument(std::string_view key, const Value& argument)
    {
        const std::string name = printable(key);
        const auto [type, ownShape, ownDtype, ownStride, value]
            = membersOf(argument, "type", "shape", "dtype", "stride", "value");
        // A descriptor views its base tensor in a shape of its own, and that is the shape that the kernel works on.
        const bool isDescriptor = stringIn(type) == "TensorDescriptor";
        const bool isView = isDescriptor && ownShape.is_array();
        const auto [tensorShape, dtype, stride] = isDescriptor ? membersOf(argument["base"], "shape", "dtype", "stride")
                                                               : std::array{ownShape, ownDtype, ownStride};
        const Value& shape = isView ? ownShape : tensorShape;
        if (shape.error() != simdjson::SUCCESS) {
            addSetting(name, "", value.error() == simdjson::SUCCESS ? value : argument["repr"]);
            return;
        }
        appendJson(shapes += ',', shape);
        (dtypes += ';') += stringIn(dtype);
        addSetting(name, " shape", shape);
        addSetting(name, " stride", isView ? argument["strides"] : stride);
        addSetting(name, " dtype", dtype);
        if (isDescriptor) {
            addSetting(name, " block shape", argument["block_shape"]);
        }
    }
};

LaunchFacts factsOfLaunch(const Value& event)
{
    const auto [metadata, ownName, launchType, stack, grid, extracted, stream, pid, timestamp, occurrence]
        = membersOf(event, "compilation_metadata", "name", "autotune_launch_type", "stack", "grid", "extracted_args",
            "stream", "pid", "timestamp", "occurrence_id");
    const auto [compiledName, hash, warps, stages] = membersOf(metadata, "name", "hash", "num_warps", "num_stages");
    thread_local ArgumentSummary arguments;
    arguments.clear();
    arguments.addSetting("grid", "", grid);
    arguments.addSetting("num_warps", "", warps);
    arguments.addSetting("num_stages", "", stages);
    forEachIn<simdjson::dom::object>(extracted, [&](simdjson::dom::key_value_pair argument) {
        arguments.addArgument(argument.key, simdjson::dom::element(argument.value));
    });
    return {.kernel = std::string(stringIn(stringIn(compiledName).empty() ? ownName : compiledName)),
        .shape = arguments.shapes.empty() ? "" : shapeKey('[' + arguments.shapes.substr(1) + ']'),
        .dtypes = arguments.dtypes.substr(arguments.dtypes.empty() ? 0 : 1),
        .grid = dimensionList(jsonOf(grid)),
        .hash = std::string(stringIn(hash)),
        .warps = jsonOf(warps),
        .stages = jsonOf(stages),
        .process = jsonOf(pid),
        .timestamp = jsonOf(timestamp),
        .signature = arguments.signature,
        .stream = integerIn(stream),
        .occurrence = integerIn(occurrence),
        .isTrial = stringIn(launchType) == "benchmark" || isCalledByAutotuner(stack)};
}

void addLaunch(const LaunchFacts& facts, std::string_view line, FilePosition position, LogEvents& events)
{
    Source& source = events.source;
    if (facts.kernel.empty()) {
        source.diagnostics.count(namelessLaunch, position);
        return;
    }
    if (facts.isTrial) {
        source.diagnostics.count(autotuneTrial);
    }
    StringPool& strings = source.strings;
    source.launches.add({.stream = facts.stream,
        .kernel = strings.intern(facts.kernel),
        .shape = strings.intern(facts.shape),
        .dtype = strings.intern(facts.dtypes),
        .grid = strings.intern(facts.grid),
        .hash = strings.intern(facts.hash),
        .values = internValues(strings,
            {autotuneColumn.parse(facts.isTrial ? "trial" : ""), warpsColumn.parse(facts.warps),
                stagesColumn.parse(facts.stages)}),
        .record = source.records.add(line),
        .line = events.lineCount});
    const std::string stamp = facts.process + ' ' + facts.timestamp;
    if (source.recording.empty() && !facts.process.empty()) {
        source.recording = "Triton process " + facts.process;
    }
    events.extras.add(
        {facts.occurrence, events.signatures.intern(facts.signature), XXH32(stamp.data(), stamp.size(), 0)});
}

/// For each stage of the IR, the Python line behind each of its lines; for Python, the lines of the first stage.
std::string sourceLines(const Value& mappings)
{
    std::vector<std::string> stages;
    forEachIn<simdjson::dom::object>(mappings, [&](simdjson::dom::key_value_pair stage) {
        std::vector<std::string> lines;
        forEachIn<simdjson::dom::object>(simdjson::dom::element(stage.value), [&](simdjson::dom::key_value_pair line) {
            const std::string target = jsonOf(line.value[stage.key == "python" ? "ttir_lines" : "line"]);
            lines.push_back(fmt::format("{}:{}", jsonString(line.key), target.empty() ? "null" : target));
        });
        if (!lines.empty()) {
            stages.push_back(fmt::format("{}:{{{}}}", jsonString(stage.key), fmt::join(lines, ",")));
        }
    });
    return fmt::format("{}", fmt::join(stages, ","));
}

/// Keeps the options, the source and the IR. The payload's paths are on another machine, and are never opened.
void addCompilation(const Value& payload, LogEvents& events)
{
    std::vector<std::string> members;
    for (const auto& [name, key] :
        {std::pair("source", "python_source"), {"IR", "file_content"}, {"options", "metadata"}}) {
        if (const std::string json = jsonOf(payload[key]); !json.empty()) {
            members.push_back(fmt::format(R"("{}":{})", name, json));
        }
    }
    if (const std::string mappings = sourceLines(payload["source_mappings"]); !mappings.empty()) {
        members.push_back(fmt::format(R"("source mappings":{{{}}})", mappings));
    }
    StringPool& strings = events.source.strings;
    events.compilations.push_back({.kernel = strings.intern(stringIn(payload["metadata"]["name"])),
        .hash = strings.intern(stringIn(payload["metadata"]["hash"])),
        .line = events.lineCount,
        .members = fmt::format("{}{}", members.empty() ? "" : ",", fmt::join(members, ","))});
}

void addOccurrenceRanges(const Value& event, LogEvents& events)
{
    OccurrenceRanges& occurrences
        = events.occurrences.emplace_back(OccurrenceRanges{events.source.strings.intern(stringIn(event["hash"]))});
    forEachIn<simdjson::dom::array>(event["launch_index_map"], [&](simdjson::dom::element range) {
        occurrences.ranges.emplace_back(integerIn(range["start"]).valueOr(0), integerIn(range["end"]).valueOr(-1));
    });
}

/// Python's integers have no limit, but simdjson refuses a number that does not fit in 64 bits. As a string, such a
/// number keeps its digits. `json` is valid.
std::string withHugeNumbersQuoted(std::string_view json)
{
    simdjson::dom::parser numbers;
    std::string result;
    result.reserve(json.size());
    bool isInString = false;
    for (std::size_t at = 0; at < json.size();) {
        const bool isNumber = !isInString && (json[at] == '-' || isDigit(json[at]));
        const std::size_t end = isNumber ? json.find_first_of(",]}", at) : at + (json[at] == '\\' ? 2 : 1);
        const std::string_view token = json.substr(at, end - at);
        const bool isHuge = isNumber && numbers.parse(token.data(), token.size()).error() != simdjson::SUCCESS;
        result.append(isHuge ? 1 : 0, '"').append(token).append(isHuge ? 1 : 0, '"');
        isInString = isInString != (token == "\"");
        at += token.size();
    }
    return result;
}

/// Returns whether the line is an event.
bool addLine(std::string_view line, FilePosition position, KnownLaunches& known, LogEvents& events)
{
    if (const LaunchFacts* facts = known.find(line)) {
        addLaunch(*facts, line, position, events);
        return true;
    }
    thread_local simdjson::dom::parser parser;
    Value event = parser.parse(line.data(), line.size(), false);
    RepairedJson repaired;
    if (event.error() != simdjson::SUCCESS) {
        if (event.error() == simdjson::MEMALLOC) {
            throw std::bad_alloc();
        }
        repaired = repairJson(line);
        if (repaired.status == RepairedJson::Status::TooDeep) {
            events.source.diagnostics.count(deepLine, position);
        }
        if (repaired.status != RepairedJson::Status::Complete || repaired.length < line.size()
            || repaired.hadRawQuotes) {
            return false;
        }
        line = repaired.text;
        event = parser.parse(withHugeNumbersQuoted(repaired.text));
        if (repaired.wasRepaired && !stringIn(event["event_type"]).empty()) {
            events.source.diagnostics.count(repaired.hadBytesNotUtf8 ? lineNotUtf8 : repairedLine, position);
        }
    }
    const std::string_view type = stringIn(event["event_type"]);
    if (type == "launch") {
        const LaunchFacts facts = factsOfLaunch(event);
        addLaunch(facts, line, position, events);
        if (repaired.text.empty()) {
            known.learn(line, facts);
        }
    } else if (type == "compilation") {
        addCompilation(event["payload"], events);
    } else if (type == "launch_diff") {
        addOccurrenceRanges(event, events);
    } else if (!type.empty()) {
        events.source.diagnostics.count(otherEvent, position);
    }
    return !type.empty();
}

} // namespace

void LogEvents::append(LogEvents later)
{
    const PerString<StringId> text = internAll(later.source.strings, source.strings);
    const PerString<StringId> signature = internAll(later.signatures, signatures);
    const RecordId recordShift = source.records.append(std::move(later.source.records));
    later.source.launches.whole().drain([&](Launch launch) {
        launch.translateStrings([&](StringId id) { return text[id]; });
        launch.record = *launch.record + recordShift;
        launch.line = *launch.line + lineCount;
        source.launches.add(launch);
    });
    source.recording = source.recording.empty() ? later.source.recording : source.recording;
    later.extras.drain(
        [&](const LaunchExtras& each) { extras.add({each.occurrence, signature[each.signature], each.stamp}); });
    for (const Compilation& each : later.compilations) {
        compilations.push_back({text[each.kernel], text[each.hash],
            source.records.add(fmt::format(R"({{"line":{}{}}})", lineCount + each.line, each.members))});
    }
    source.records.seal();
    for (OccurrenceRanges& each : later.occurrences) {
        occurrences.push_back({text[each.hash], std::move(each.ranges)});
    }
    lineCount += later.lineCount;
    source.eventCount += later.source.eventCount;
    source.isCutShort = source.isCutShort || later.source.isCutShort;
    source.diagnostics.append(later.source.diagnostics);
}

LogEvents parseLines(std::string& lines, std::uint64_t firstLine, KnownLaunches& known)
{
    // With padding, each line can be parsed without a copy.
    const std::size_t size = lines.size();
    lines.append(std::max(simdjson::SIMDJSON_PADDING, json::padding), '\0');
    LogEvents events;
    const std::vector<std::string_view> all = split(std::string_view(lines).substr(0, size), '\n');
    for (std::size_t index = 0; index < all.size(); ++index) {
        const std::string_view line = trimmed(all[index]);
        if (line.empty()) {
            continue;
        }
        const FilePosition position = FilePosition::row(firstLine + index);
        if (addLine(line, position, known, events)) {
            ++events.source.eventCount;
        } else if (index + 1 == all.size()) {
            events.source.isCutShort = true;
            events.source.diagnostics.state(
                Severity::Warning, "the file is cut short inside a line; the lines before it are shown", position);
        } else {
            events.source.diagnostics.count(damagedLine, position);
        }
        ++events.lineCount;
    }
    events.source.records.seal();
    return events;
}

} // namespace kernlane::triton
