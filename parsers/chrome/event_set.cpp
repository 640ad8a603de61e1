#include "parsers/chrome/event_set.h"

#include "model/decimal.h"
#include "model/origin.h"
#include "model/text.h"
#include "parsers/text/json_mender.h"

#include <fmt/core.h>
#include <simdjson.h>

namespace kernlane::chrome {
namespace {

constexpr NoticeKind noPhase{Severity::Warning, "events with no phase, skipped"};
constexpr NoticeKind noTime{Severity::Warning, "events with no usable time, which are not drawn"};
constexpr NoticeKind noDuration{Severity::Warning, "events with no usable duration, counted without a time"};
constexpr NoticeKind otherPhase{Severity::Note, "samples, objects, memory dumps and other events that are not drawn"};
constexpr NoticeKind counterNoNumber{Severity::Note, "counter values that are not numbers, skipped"};

Maybe<Nanoseconds> fromMicroseconds(std::string_view text)
{
    const std::optional<std::int64_t> count = parseScaled(text, 3);
    return count ? Nanoseconds(*count) : Maybe<Nanoseconds>();
}

/// A file that has passed through a script can have "7.0".
std::optional<std::int64_t> wholeNumber(std::string_view text)
{
    return parseInteger(text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
}

/// Kineto has a process whose id is the empty string, which is not the same as having none.
bool isAbsent(std::string_view field) { return field.data() == nullptr; }

std::string_view processOf(const JsonEvent& event) { return isAbsent(event.pid) ? "0" : event.pid; }

std::string_view threadOf(const JsonEvent& event) { return isAbsent(event.tid) ? processOf(event) : event.tid; }

/// Stands for the texts in a pairing key. There can be millions of ids, too many to keep as strings.
std::uint64_t hashOf(std::initializer_list<std::string_view> texts)
{
    std::uint64_t hash = 0;
    for (const std::string_view text : texts) {
        hash = (hash ^ std::hash<std::string_view>{}(text)) * 0x9E3779B97F4A7C15U + 1;
    }
    return hash;
}

std::uint64_t asyncChannel(const JsonEvent& event)
{
    return hashOf({"async", event.category, event.id, event.isLocalId ? processOf(event) : ""});
}

/// These repeat what `correlation` says, and less reliably: many have only one end.
bool isKinetoLaunchFlow(std::string_view category)
{
    return category == "ac2g" || category == "async_cpu_to_gpu" || category == "async_gpu";
}

} // namespace

Role roleOf(std::string_view category)
{
    constexpr std::array<std::pair<std::string_view, Role>, 14> roles{{
        {"cpu_op", Role::HostOp},
        {"operator", Role::HostOp},
        {"cuda_runtime", Role::HostCall},
        {"cuda_driver", Role::HostCall},
        {"xpu_runtime", Role::HostCall},
        {"xpu_driver", Role::HostCall},
        {"runtime", Role::HostCall},
        {"kernel", Role::Kernel},
        {"gpu_memcpy", Role::MemoryOp},
        {"gpu_memset", Role::MemoryOp},
        {"memcpy", Role::MemoryOp},
        {"memset", Role::MemoryOp},
        {"user_annotation", Role::Annotation},
        {"gpu_user_annotation", Role::DeviceAnnotation},
    }};
    // It can be a list: "kernel,gpu".
    while (!category.empty()) {
        const std::string_view first = category.substr(0, category.find(','));
        for (const auto& [name, role] : roles) {
            if (equalIgnoringCase(first, name)) {
                return role;
            }
        }
        category.remove_prefix(std::min(category.size(), first.size() + 1));
    }
    return Role::Other;
}

void EventSet::add(const JsonEvent& event, std::uint64_t offset)
{
    if (event.isEmpty) {
        return;
    }
    if (event.phase.size() != 1) {
        diagnostics.count(noPhase, Place::byte(offset));
        return;
    }
    ++eventCount;
    const char phase = event.phase.front();
    if (phase == 'M') {
        addLabel(event);
        return;
    }
    if ((phase == 's' || phase == 'f') && isKinetoLaunchFlow(event.category)) {
        return;
    }
    const Maybe<Nanoseconds> time = fromMicroseconds(event.time);
    if (!time) {
        diagnostics.count(noTime, Place::byte(offset));
    }
    if (phase == 'X') {
        addComplete(event, time, Place::byte(offset));
    } else if (time) {
        addTimed(event, *time, offset);
    }
}

void EventSet::addTimed(const JsonEvent& event, Nanoseconds time, std::uint64_t offset)
{
    const RawSlice begun{.start = time, .form = SliceForm::Unfinished};
    const RawSlice instant{.start = time, .form = SliceForm::Instant};
    switch (event.phase.front()) {
    case 'B':
        spanEdges.add({time, hashOf({processOf(event), threadOf(event)}), offset, {},
            addSlice(event, begun, threadTrack(event))});
        break;
    case 'E':
        spanEdges.add({time, hashOf({processOf(event), threadOf(event)}), offset, {}, std::nullopt, recordOf(event)});
        break;
    case 'b':
    case 'S':
        spanEdges.add(
            {time, asyncChannel(event), offset, strings.intern(event.name), addSlice(event, begun, asyncTrack(event))});
        break;
    case 'e':
    case 'F':
        spanEdges.add({time, asyncChannel(event), offset, strings.intern(event.name), std::nullopt, recordOf(event)});
        break;
    case 'i':
    case 'I':
    case 'R':
        addSlice(event, instant, threadTrack(event));
        break;
    case 'n':
    case 'T':
    case 'p':
        addSlice(event, instant, asyncTrack(event));
        break;
    case 's':
    case 't':
    case 'f':
        addFlowPoint(event, time);
        break;
    case 'C':
        addCounter(event, time, Place::byte(offset));
        break;
    default:
        diagnostics.count(otherPhase, Place::byte(offset));
    }
}

void EventSet::addComplete(const JsonEvent& event, Maybe<Nanoseconds> time, Place place)
{
    const Maybe<Picoseconds> duration = plausibleDuration(fromMicroseconds(event.duration));
    if (!duration) {
        diagnostics.count(noDuration, place);
    }
    const TrackId track = threadTrack(event);
    const SliceId slice = addSlice(event,
        {.start = time,
            .duration = duration.valueOr({}),
            .form = duration ? SliceForm::Complete : SliceForm::UnknownDuration},
        track);

    if (!isAbsent(event.simulation)) {
        addSimulatedKernels(event, slice, *this);
    }

    const bool comesIn = event.flowIn == "true";
    const bool goesOut = event.flowOut == "true";
    if (time && !event.bindId.empty() && (comesIn || goesOut)) {
        using enum FlowPoint::Part;
        const FlowPoint::Part arrival = goesOut ? Step : End;
        flowPoints.add({*time, hashOf({event.bindId}), track, comesIn ? arrival : Start});
    }
}

SliceId EventSet::addSlice(const JsonEvent& event, RawSlice slice, TrackId track)
{
    if (strings[m_recent.category] != event.category) {
        m_recent.category = strings.intern(event.category);
        m_recent.role = roleOf(event.category);
    }
    slice.name = strings.intern(event.name);
    slice.category = m_recent.category;
    slice.record = recordOf(event);
    slice.track = track % mostTracks;
    const SliceId id = slices.add(slice);

    const Role role = slice.form == SliceForm::Instant ? Role::Other : m_recent.role;
    if (role == Role::HostOp) {
        hostOps.add({id, strings.intern(event.inputDims), strings.intern(event.inputTypes)});
    } else if (role == Role::HostCall) {
        if (const std::optional<std::int64_t> correlation = wholeNumber(event.correlation)) {
            hostCalls.add({*correlation, id});
        }
    } else if (role == Role::Kernel || role == Role::MemoryOp) {
        deviceEvents.add({id, role, strings.intern(event.grid), strings.intern(event.block),
            wholeNumber(event.correlation), wholeNumber(event.device), wholeNumber(event.stream)});
    }
    return id;
}

void EventSet::addFlowPoint(const JsonEvent& event, Nanoseconds time)
{
    using enum FlowPoint::Part;
    const FlowPoint::Part later = event.phase == "t" ? Step : End;
    flowPoints.add({.time = time,
        .flow = hashOf({event.category, event.name, event.id}),
        .track = threadTrack(event),
        .part = event.phase == "s" ? Start : later,
        .bindsToNextSlice = event.phase == "f" && event.bindingPoint != "e",
        .tellsIssue = event.name == "torch_to_npu"});
}

void EventSet::addCounter(const JsonEvent& event, Nanoseconds time, Place place)
{
    // The event's own parser is in the middle of its chunk.
    thread_local simdjson::dom::parser parser;
    simdjson::dom::object series;
    if (parser.parse(mendJson(event.arguments).text).get(series) != simdjson::SUCCESS) {
        diagnostics.count(counterNoNumber, place);
        return;
    }
    for (const auto& [key, element] : series) {
        double value = 0;
        std::string_view text;
        const std::optional<double> written = element.get(text) == simdjson::SUCCESS ? parseReal(text) : std::nullopt;
        if (!written && element.get(value) != simdjson::SUCCESS) {
            diagnostics.count(counterNoNumber, place);
            continue;
        }
        const std::string name = fmt::format("{}{}{} {}", event.name, event.id.empty() ? "" : " ", event.id, key);
        const StringId process = strings.intern(processOf(event));
        counterPoints.add(
            {time, written.value_or(value), tracks.idOf({process, TrackKind::Counter, strings.intern(name)})});
    }
}

void EventSet::addLabel(const JsonEvent& event)
{
    using enum TrackLabel::Field;
    constexpr std::array<std::pair<std::string_view, TrackLabel::Field>, 5> fields{
        {{"process_name", ProcessName}, {"process_labels", ProcessLabels}, {"process_sort_index", ProcessOrder},
            {"thread_name", ThreadName}, {"thread_sort_index", ThreadOrder}}};
    for (const auto& [name, field] : fields) {
        if (event.name == name) {
            tracks.setLabel({field, strings.intern(processOf(event)),
                field >= ThreadName ? strings.intern(threadOf(event)) : StringId::Empty,
                strings.intern(event.metadataValue)});
        }
    }
}

Maybe<RecordId> EventSet::recordOf(const JsonEvent& event)
{
    return event.arguments.empty() ? Maybe<RecordId>() : records.add(event.arguments);
}

TrackId EventSet::threadTrack(const JsonEvent& event)
{
    if (!m_recent.track || strings[m_recent.thread] != threadOf(event)
        || strings[m_recent.process] != processOf(event)) {
        m_recent.process = strings.intern(processOf(event));
        m_recent.thread = strings.intern(threadOf(event));
        m_recent.track = tracks.idOf({m_recent.process, TrackKind::Thread, m_recent.thread});
    }
    return *m_recent.track;
}

TrackId EventSet::asyncTrack(const JsonEvent& event)
{
    return tracks.idOf({strings.intern(processOf(event)), TrackKind::Async, strings.intern(event.category)});
}

void EventSet::append(EventSet later)
{
    eventCount += later.eventCount;
    diagnostics.append(later.diagnostics);
    const PerString<StringId> text = internAll(later.strings, strings);
    const std::vector<TrackId> track = tracks.append(later.tracks, text);
    const RecordId recordShift = records.append(std::move(later.records));
    const auto sliceShift = static_cast<SliceId>(slices.size());
    const auto shifted = [](Maybe<std::uint32_t> id, std::uint32_t shift) { return id ? *id + shift : id; };

    later.slices.drain([&](RawSlice slice) {
        slice.name = text[slice.name];
        slice.category = text[slice.category];
        slice.record = shifted(slice.record, recordShift);
        slice.track = track[slice.track] % mostTracks;
        slices.add(slice);
    });
    later.hostOps.drain([&](const HostOp& op) { hostOps.add({op.slice + sliceShift, text[op.dims], text[op.types]}); });
    later.hostCalls.drain([&](const HostCall& call) { hostCalls.add({call.correlation, call.slice + sliceShift}); });
    later.deviceEvents.drain([&](DeviceEvent event) {
        event.slice += sliceShift;
        event.grid = text[event.grid];
        event.block = text[event.block];
        deviceEvents.add(event);
    });
    later.simulatedKernels.drain([&](SimulatedKernel kernel) {
        kernel.figures.translateStrings(text);
        simulatedKernels.add({kernel.slice + sliceShift, kernel.figures, text[kernel.shape]});
    });
    later.spanEdges.drain([&](const SpanEdge& edge) {
        spanEdges.add({edge.time, edge.channel, edge.offset, text[edge.name], shifted(edge.begunSlice, sliceShift),
            shifted(edge.endRecord, recordShift)});
    });
    later.flowPoints.drain([&](FlowPoint point) {
        point.track = track[point.track];
        flowPoints.add(point);
    });
    later.counterPoints.drain(
        [&](const CounterPoint& point) { counterPoints.add({point.time, point.value, track[point.track]}); });
}

} // namespace kernlane::chrome
