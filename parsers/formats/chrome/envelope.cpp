#include "parsers/formats/chrome/envelope.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/table/text_filter.h"
#include "parsers/text/json_repair.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::chrome {
namespace {

constexpr std::string_view jsonSpace = " \t\r\n";
constexpr std::size_t firstPeekBytes = 65'536;
/// Kineto lists every process group before the events, which takes megabytes in a big job.
constexpr std::size_t longestHead = 16U << 20U;

constexpr NoticeKind repairedEnvelope{Severity::Warning, "sections of invalid JSON around the events, repaired"};
constexpr NoticeKind deepEnvelope{Severity::Warning,
    "sections of JSON around the events that are nested more than 1,000 levels deep, which is the limit; the rank and "
    "device may be missing"};
constexpr NoticeKind lostEnvelope{
    Severity::Warning, "sections of damaged JSON around the events, skipped; the rank and device may be missing"};

/// The position after `wanted`, if that is the next byte other than a space.
std::size_t after(std::string_view text, std::size_t from, char wanted)
{
    const std::size_t at = text.find_first_not_of(jsonSpace, from);
    return at != std::string_view::npos && text[at] == wanted ? at + 1 : std::string_view::npos;
}

struct EventsKey {
    std::size_t key = 0;
    std::size_t firstEvent = 0;
};

std::optional<EventsKey> findEventsKey(PeekStream& in, std::size_t limit = longestHead)
{
    constexpr std::string_view key = "\"traceEvents\"";
    for (std::size_t size = firstPeekBytes; size <= limit; size *= 4) {
        const std::string_view head = in.peek(size);
        for (std::size_t at = head.find(key); at != std::string_view::npos; at = head.find(key, at + 1)) {
            const std::size_t firstEvent = after(head, after(head, at + key.size(), ':'), '[');
            if (firstEvent != std::string_view::npos) {
                return EventsKey{at, firstEvent};
            }
        }
        if (head.size() < size) {
            break;
        }
    }
    return std::nullopt;
}

[[noreturn]] void refuseLongHead(const PeekStream& in)
{
    throw InputError(FilePosition::byte(in.position() + longestHead),
        "\"traceEvents\" is not in its first 16 MiB, which is the limit",
        "Remove the large keys, or move them after the events.");
}

Maybe<std::int64_t> roundedInteger(JsonView value) { return parseScaled(value.text(), 0); }

void readSettings(std::span<const JsonMember> members, Envelope& envelope)
{
    for (const auto& [key, value] : members) {
        const bool isProfilerOption = key == "record_shapes" || key == "profile_memory" || key.starts_with("with_");
        if (isProfilerOption && (value.json() == "1" || value.json() == "true")) {
            envelope.options.insert(key);
        } else if (key.ends_with("_version") && !value.isContainer()) {
            envelope.versions[key.substr(0, key.rfind('_'))] = value.text();
        }
    }
}

/// A line reads "WARNING:2026-01-08 08:51:59 865:3386 File.cpp:47] text". Many are harmless, such as that CUDA is
/// missing on a machine with other accelerators.
void readProfilerLog(JsonView log, Envelope& envelope)
{
    static const TextFilter reportsLoss(
        "/exceeded|ran out|overflow|dropp|\\blost\\b|terminating|(ended|stopped) (early|by)"
        "|CUPTI_ERROR|CUPTI init|activities will be missing/");
    std::array<std::vector<std::string>, 2> textsByLoss;
    for (const auto& [key, line] : log.isString() ? std::vector<JsonMember>{{"", log}} : log.members()) {
        const std::string text = line.isString() ? line.text() : "";
        const std::size_t headingEnd = text.find("] ");
        if (!text.empty()) {
            textsByLoss.at(reportsLoss.matches(text) ? 1 : 0)
                .emplace_back(trimmed(text.substr(headingEnd != std::string_view::npos ? headingEnd + 2 : 0)));
        }
    }
    const auto quoted = [](const std::vector<std::string>& texts) {
        return fmt::format("\"{}\"{}", elided(texts.front(), 200),
            texts.size() > 1 ? " and " + counted(texts.size() - 1, "more message", "more messages") : "");
    };
    const auto& [harmless, losses] = textsByLoss;
    if (!losses.empty()) {
        envelope.hasLostEvents = true;
        envelope.diagnostics.state(Severity::Warning, "the profiler reports that it lost events: " + quoted(losses));
    }
    if (!harmless.empty()) {
        envelope.diagnostics.state(Severity::Note, "the profiler logged " + quoted(harmless));
    }
}

void readKeys(const RepairedJson& object, FilePosition position, Envelope& envelope)
{
    if (object.status != RepairedJson::Status::Complete) {
        envelope.diagnostics.count(
            object.status == RepairedJson::Status::TooDeep ? deepEnvelope : lostEnvelope, position);
        return;
    }
    if (object.wasRepaired) {
        envelope.diagnostics.count(repairedEnvelope, position);
    }
    const std::vector<JsonMember> members = JsonView(object.text).members();
    if (const JsonView info = findMember(members, "distributedInfo")) {
        envelope.rank = roundedInteger(info["rank"]);
        envelope.worldSize = roundedInteger(info["world_size"]);
        readSettings(info.members(), envelope);
    }
    if (findMember(members, "kernlane")) {
        envelope.diagnostics.state(Severity::Caution,
            "it is an export that another program has rewritten, so only its events are read: ranks, shapes and "
            "launches with no time may be missing");
    }
    readProfilerLog(findMember(members, "ERROR"), envelope);
    readProfilerLog(findMember(members, "WARNING"), envelope);
    if (const JsonView host = findMember(members, "host_name"); host.isString()) {
        envelope.host = host.text();
    }
    envelope.isKineto = envelope.isKineto || findMember(members, "schemaVersion");
    readSettings(members, envelope);
    envelope.baseTime
        = Nanoseconds(roundedInteger(findMember(members, "baseTimeNanoseconds")).valueOr(envelope.baseTime.count()));
    for (const auto& [key, device] : findMember(members, "deviceProperties").members()) {
        if (const JsonView name = device["name"]; name.isString()) {
            envelope.devices[roundedInteger(device["id"]).valueOr(0)] = {name.text(),
                {device["computeMajor"].text() + '.' + device["computeMinor"].text(), device["numSms"].integer(),
                    device["totalGlobalMem"].integer()}};
        }
    }
}

bool startsWithKinetoKey(std::string_view head)
{
    const std::size_t key = after(head, after(head, 0, '{'), '"');
    return key != std::string_view::npos && head.substr(key).starts_with("schemaVersion\"")
        && (contains(head, "\"deviceProperties\"") || contains(head, "\"distributedInfo\""));
}

} // namespace

bool isChromeTrace(PeekStream& in)
{
    const std::string_view head = in.peek(firstPeekBytes);
    if (after(head, after(head, 0, '['), '{') != std::string_view::npos) {
        return contains(head, "\"ph\"");
    }
    return after(head, 0, '{') != std::string_view::npos && (startsWithKinetoKey(head) || findEventsKey(in));
}

void explainLateEvents(std::string_view /*path*/, PeekStream& in)
{
    if (after(in.peek(firstPeekBytes), 0, '{') != std::string_view::npos && findEventsKey(in, 4 * longestHead)) {
        refuseLongHead(in);
    }
}

Envelope readHead(PeekStream& in)
{
    if (const std::size_t firstEvent = after(in.peek(firstPeekBytes), 0, '['); firstEvent != std::string_view::npos) {
        in.skip(firstEvent);
        return {};
    }
    const std::optional<EventsKey> events = findEventsKey(in);
    if (!events && in.peek(longestHead + 1).size() > longestHead) {
        refuseLongHead(in);
    }
    if (!events) {
        throw InputError(FilePosition::byte(in.position() + in.peek(longestHead).size()),
            in.fault().empty() ? "the trace is cut short or damaged before its \"traceEvents\"" : in.fault(),
            "Copy or record it again.");
    }
    Envelope envelope{.isObject = true};
    readKeys(repairJson(std::string(in.peek(events->key)) + "\"\":0}"), FilePosition::byte(in.position()), envelope);
    in.skip(events->firstEvent);
    return envelope;
}

void readTrailer(std::string_view text, std::uint64_t offset, Envelope& envelope)
{
    std::size_t used = 0;
    if (envelope.isObject) {
        constexpr std::string_view opening = "{\"\":[]";
        const RepairedJson object = repairJson(std::string(opening).append(text));
        if (object.status == RepairedJson::Status::CutShort) {
            envelope.cutAt = FilePosition::byte(offset + text.size());
            return;
        }
        readKeys(object, FilePosition::byte(offset), envelope);
        used = object.status == RepairedJson::Status::Complete ? object.length - opening.size() : text.size();
    }
    if (const std::size_t extra = text.find_first_not_of(jsonSpace, used); extra != std::string_view::npos) {
        envelope.diagnostics.state(
            Severity::Warning, "text follows the end of the trace and is skipped", FilePosition::byte(offset + extra));
    }
}

} // namespace kernlane::chrome
