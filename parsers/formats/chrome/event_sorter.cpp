#include "parsers/formats/chrome/event_sorter.h"

#include "model/base/decimal.h"
#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/trace/origin.h"
#include "parsers/formats/chrome/tensorcast.h"

#include <fmt/core.h>

namespace kernlane::chrome {
namespace {

constexpr NoticeKind noPhase{Severity::Warning, "events with no phase, skipped"};
constexpr NoticeKind noTime{Severity::Warning, "events with no usable time, which are not drawn"};
constexpr NoticeKind noDuration{Severity::Warning, "events with no usable duration, counted without a time"};
constexpr NoticeKind otherPhase{Severity::Note, "samples, objects, memory dumps and other events that are not drawn"};
constexpr NoticeKind counterNoNumber{Severity::Note, "counter values that are not numbers, skipped"};

Maybe<Nanoseconds> fromMicroseconds(std::string_view text) { return asNanoseconds(parseScaled(text, 3)); }

/// Kineto has a process whose id is the empty string, which is not the same as having none.
bool isAbsent(std::string_view field) { return field.data() == nullptr; }

std::string_view processOf(const JsonEvent& event) { return isAbsent(event.pid) ? "0" : event.pid; }

std::string_view threadOf(const JsonEvent& event) { return isAbsent(event.tid) ? processOf(event) : event.tid; }

/// Hashes the texts that pair a begin with its end. There can be millions of ids, too many to keep as strings.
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

/// PyTorch gives the duration -1 to the ops and ranges that were still open when the recording stopped.
bool isUnfinishedOnHost(const JsonEvent& event)
{
    const Role role = roleOf(event.category);
    return fromMicroseconds(event.duration) == Nanoseconds(-1000)
        && (role == Role::HostOp || role == Role::Annotation || role == Role::HostActivity);
}

/// These flows duplicate `correlation`, and are less reliable: many have only one end.
bool isKinetoLaunchFlow(std::string_view category)
{
    return category == "ac2g" || category == "async_cpu_to_gpu" || category == "async_gpu";
}

} // namespace

void EventSorter::addEvent(const JsonEvent& event, std::uint64_t offset)
{
    if (event.isEmpty) {
        return;
    }
    if (event.phase.size() != 1) {
        m_events.diagnostics.count(noPhase, FilePosition::byte(offset));
        return;
    }
    ++m_events.eventCount;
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
        m_events.diagnostics.count(noTime, FilePosition::byte(offset));
    }
    if (phase == 'X') {
        addComplete(event, time, FilePosition::byte(offset));
    } else if (time) {
        addTimed(event, *time, offset);
    }
}

void EventSorter::addTimed(const JsonEvent& event, Nanoseconds time, std::uint64_t offset)
{
    using enum SliceForm;
    switch (event.phase.front()) {
    case 'B':
        m_events.spanEdges.add({time, hashOf({processOf(event), threadOf(event)}), offset, {},
            addSlice(event, &EventSorter::threadTrack, Unfinished, time)});
        break;
    case 'E':
        m_events.spanEdges.add(
            {time, hashOf({processOf(event), threadOf(event)}), offset, {}, std::nullopt, recordOf(event)});
        break;
    case 'b':
    case 'S':
        m_events.spanEdges.add({time, asyncChannel(event), offset, m_events.strings.intern(event.name),
            addSlice(event, &EventSorter::asyncTrack, Unfinished, time)});
        break;
    case 'e':
    case 'F':
        m_events.spanEdges.add(
            {time, asyncChannel(event), offset, m_events.strings.intern(event.name), std::nullopt, recordOf(event)});
        break;
    case 'i':
    case 'I':
    case 'R':
        addSlice(event, &EventSorter::threadTrack, Instant, time);
        break;
    case 'n':
    case 'T':
    case 'p':
        addSlice(event, &EventSorter::asyncTrack, Instant, time);
        break;
    case 's':
    case 't':
    case 'f':
        addFlowPoint(event, time);
        break;
    case 'C':
        addCounter(event, time, FilePosition::byte(offset));
        break;
    default:
        m_events.diagnostics.count(otherPhase, FilePosition::byte(offset));
    }
}

void EventSorter::addComplete(const JsonEvent& event, Maybe<Nanoseconds> time, FilePosition position)
{
    const Maybe<Picoseconds> duration = plausibleDuration(fromMicroseconds(event.duration));
    if (!duration && time && isUnfinishedOnHost(event)) {
        // No end event uses this channel, so the slice stays open.
        m_events.spanEdges.add({*time, hashOf({"unfinished"}), position.number, {},
            addSlice(event, &EventSorter::threadTrack, SliceForm::Unfinished, time)});
        return;
    }
    if (!duration) {
        m_events.diagnostics.count(noDuration, position);
    }
    if (time == Nanoseconds::zero()) {
        m_events.hasZeroTime = true;
    }
    const SliceId slice = addSlice(event, &EventSorter::threadTrack,
        duration ? SliceForm::Complete : SliceForm::UnknownDuration, time, duration.valueOr({}));

    if (!isAbsent(event.simulation)) {
        addSimulatedKernels(event, slice, m_events);
    }

    const bool comesIn = event.flowIn == "true";
    const bool goesOut = event.flowOut == "true";
    if (time && !event.bindId.empty() && (comesIn || goesOut)) {
        using enum FlowPoint::Part;
        const FlowPoint::Part arrival = goesOut ? Step : End;
        m_events.flowPoints.add({*time, hashOf({event.bindId}), threadTrack(event), comesIn ? arrival : Start});
    }
}

SliceIds EventSorter::idsOf(const JsonEvent& event, TrackOf trackOf, SliceForm form)
{
    const TrackId track = (this->*trackOf)(event);
    StringPool& pool = m_events.strings;
    if (m_categories.front().text != event.category) {
        std::swap(m_categories.front(), m_categories.back());
    }
    KnownCategory& category = m_categories.front();
    if (category.text != event.category) {
        const StringId id = pool.intern(event.category);
        category = {pool[id], id, roleOf(event.category)};
    }
    const Role role = form == SliceForm::Instant ? Role::Other : category.role;
    SliceIds ids{m_chunk, role, pool.intern(event.name), category.id, {}, {}, track};
    if (role == Role::HostOp || role == Role::Kernel || role == Role::MemoryOp) {
        ids.first = pool.intern(role == Role::HostOp ? event.inputDims : event.grid);
        ids.second = pool.intern(role == Role::HostOp ? event.inputTypes : event.block);
    }
    return ids;
}

SliceId EventSorter::addSlice(
    const JsonEvent& event, TrackOf trackOf, SliceForm form, Maybe<Nanoseconds> start, Picoseconds duration)
{
    SliceIds own;
    SliceIds& ids = m_pattern != nullptr ? m_pattern->ids : own;
    if (ids.chunk != m_chunk) {
        ids = idsOf(event, trackOf, form);
    }
    const auto id = static_cast<SliceId>(m_events.slices.size());
    static constexpr RawSlice blank;
    RawSlice& slice = m_events.slices.append(blank);
    slice.start = start;
    slice.duration = duration;
    slice.name = ids.name;
    slice.category = ids.category;
    slice.record = recordOf(event);
    slice.track = ids.track % mostTracks;
    slice.form = form;

    const Role role = ids.role;
    const StringId values = event.columnValues(m_events.strings, m_needs);
    if (role == Role::HostOp) {
        m_events.hostOps.add({id, ids.first, ids.second});
    } else if (role == Role::HostCall) {
        if (const std::optional<std::int64_t> correlation = wholeNumber(event.correlation)) {
            m_events.hostCalls.add({*correlation, id});
        }
    } else if (role == Role::Kernel || role == Role::MemoryOp) {
        m_events.deviceEvents.add({id, role, !event.collective.empty(), ids.first, ids.second,
            wholeNumber(event.correlation), wholeNumber(event.device), wholeNumber(event.stream), values});
        return id;
    }
    if (values != StringId::Empty) {
        m_events.sliceValues.add({id, values});
    }
    return id;
}

void EventSorter::addFlowPoint(const JsonEvent& event, Nanoseconds time)
{
    using enum FlowPoint::Part;
    const FlowPoint::Part later = event.phase == "t" ? Step : End;
    m_events.flowPoints.add({.time = time,
        .flow = hashOf({event.category, event.name, event.id}),
        .track = threadTrack(event),
        .part = event.phase == "s" ? Start : later,
        .bindsToNextSlice = event.phase == "f" && event.bindingPoint != "e",
        .marksIssue = event.name == "torch_to_npu"});
}

void EventSorter::addCounter(const JsonEvent& event, Nanoseconds time, FilePosition position)
{
    if (event.arguments.empty()) {
        m_events.diagnostics.count(counterNoNumber, position);
    }
    for (const auto& [key, written] : JsonView(event.arguments).members()) {
        const std::optional<double> value = written.real();
        if (!value) {
            m_events.diagnostics.count(counterNoNumber, position);
            continue;
        }
        const std::string name = fmt::format("{}{}{} {}", event.name, event.id.empty() ? "" : " ", event.id, key);
        const StringId process = m_events.strings.intern(processOf(event));
        m_events.counterPoints.add(
            {time, *value, m_events.tracks.idOf({process, TrackKind::Counter, m_events.strings.intern(name)})});
    }
}

void EventSorter::addLabel(const JsonEvent& event)
{
    using enum TrackLabel::Field;
    constexpr std::array<std::pair<std::string_view, TrackLabel::Field>, 5> fields{
        {{"process_name", ProcessName}, {"process_labels", ProcessLabels}, {"process_sort_index", ProcessOrder},
            {"thread_name", ThreadName}, {"thread_sort_index", ThreadOrder}}};
    for (const auto& [name, field] : fields) {
        if (event.name == name) {
            m_events.tracks.setLabel({field, m_events.strings.intern(processOf(event)),
                field >= ThreadName ? m_events.strings.intern(threadOf(event)) : StringId::Empty,
                m_events.strings.intern(event.metadataValue)});
        }
    }
}

Maybe<RecordId> EventSorter::recordOf(const JsonEvent& event)
{
    if (m_pattern != nullptr) {
        return m_patterns.addRecord(*m_pattern, m_events.records);
    }
    return event.arguments.empty() ? Maybe<RecordId>() : m_events.records.add(event.arguments);
}

TrackId EventSorter::threadTrack(const JsonEvent& event)
{
    if (!m_thread || m_thread->thread != threadOf(event) || m_thread->process != processOf(event)) {
        StringPool& strings = m_events.strings;
        const TrackKey key{strings.intern(processOf(event)), TrackKind::Thread, strings.intern(threadOf(event))};
        m_thread = {strings[key.process], strings[key.part], m_events.tracks.idOf(key)};
    }
    return m_thread->track;
}

TrackId EventSorter::asyncTrack(const JsonEvent& event)
{
    return m_events.tracks.idOf(
        {m_events.strings.intern(processOf(event)), TrackKind::Async, m_events.strings.intern(event.category)});
}

} // namespace kernlane::chrome
