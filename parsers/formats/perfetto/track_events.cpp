#include "parsers/formats/perfetto/track_events.h"

#include "model/base/text.h"
#include "model/trace/origin.h"
#include "model/vendors/gpu/gpu_columns.h"
#include "parsers/assembly/gpu_events.h"
#include "parsers/formats/perfetto/categories.h"

#include <bit>
#include <cmath>

namespace kernlane::perfetto {
namespace {

constexpr NoticeKind untimedEvent{
    Severity::Warning, "events with no time, or on a clock that no earlier snapshot ties to the trace's, skipped"};
constexpr NoticeKind unknownText{Severity::Warning, "events whose name or category is not defined in the trace"};
constexpr NoticeKind otherEventType{Severity::Note, "track events of other types, not drawn"};
constexpr NoticeKind unusableCounter{Severity::Warning, "counter values with no track or no finite number, skipped"};

/// Nothing if the category is not one of rocprofv3's.
std::optional<Role> rocprofRole(std::string_view category) { return roleAmong(rocprofV3Categories(), category); }

/// Removes the kernel descriptor's suffix, which the CSV files and the database of the same run leave out.
std::string_view withoutDescriptorSuffix(std::string_view kernel)
{
    for (const std::string_view suffix : {" [clone .kd]", ".kd"}) {
        kernel.remove_suffix(kernel.ends_with(suffix) ? suffix.size() : 0);
    }
    return kernel;
}

/// Parses "256", "(8,8,1)" or "64 (x=8, y=8, z=1)".
std::array<Maybe<std::int64_t>, 3> launchSizes(std::string_view text)
{
    const std::size_t open = text.find('(');
    const std::vector<std::string_view> parts
        = split(open != std::string_view::npos ? text.substr(open + 1, text.find(')', open) - open - 1) : text, ',');
    std::array<Maybe<std::int64_t>, 3> sizes{};
    for (std::size_t axis = 0; axis < std::min(sizes.size(), parts.size()); ++axis) {
        sizes.at(axis) = wholeNumber(trimmed(parts[axis].substr(parts[axis].find('=') + 1)));
    }
    return sizes;
}

} // namespace

Role roleOfTrackEvent(std::string_view category)
{
    std::optional<Role> role = rocprofRole(category);
    role = role ? role : roleAmong(rocprofSysCategories(), category);
    return role ? *role : roleOf(category);
}

struct TrackEvents::Event {
    EventType type = EventType::Other;
    std::uint64_t track = 0;
    std::string name;
    /// Separated by commas.
    std::string categories;
    bool lacksText = false;
    double counterValue = 0;
    std::vector<std::string_view> annotations;
    std::vector<std::uint64_t> flows;
    std::vector<std::uint64_t> endingFlows;
    std::vector<std::uint64_t> integerCounters;
    std::vector<std::uint64_t> integerValues;
    std::vector<std::uint64_t> realCounters;
    std::vector<std::uint64_t> realValues;
};

TrackEvents::Event TrackEvents::parseEvent(std::string_view bytes, const Sequence& sequence)
{
    Event event{.track = sequence.track};
    std::vector<std::uint64_t> categoryIds;
    const auto known = [&](std::optional<std::string_view> text) {
        event.lacksText = event.lacksText || !text;
        return text.value_or("");
    };
    const auto addCategory
        = [&](std::string_view name) { event.categories.append(event.categories.empty() ? "" : ",").append(name); };
    for (protozero::pbf_reader fields = messageIn(bytes); fields.next();) {
        switch (fields.tag_and_type()) {
        case varintField(9): {
            const std::uint64_t type = fields.get_uint64();
            event.type = type <= static_cast<std::uint64_t>(EventType::Counter) ? static_cast<EventType>(type)
                                                                                : EventType::Other;
            break;
        }
        case varintField(11):
            event.track = fields.get_uint64();
            break;
        case varintField(10):
            event.name = known(sequence.names[fields.get_uint64()]);
            break;
        case bytesField(23):
            event.name = validUtf8(takeBytes(fields));
            break;
        case varintField(3):
        case bytesField(3):
            takeIntegers(fields, categoryIds);
            break;
        case bytesField(22):
            addCategory(validUtf8(takeBytes(fields)));
            break;
        case bytesField(4):
            event.annotations.push_back(takeBytes(fields));
            break;
        case varintField(30):
            event.counterValue = static_cast<double>(fields.get_int64());
            break;
        case fixed64Field(44):
            event.counterValue = fields.get_double();
            break;
        case varintField(36):
        case bytesField(36):
            takeIntegers(fields, event.flows);
            break;
        case fixed64Field(47):
        case bytesField(47):
            takeFixed64s(fields, event.flows);
            break;
        case varintField(42):
        case bytesField(42):
            takeIntegers(fields, event.endingFlows);
            break;
        case fixed64Field(48):
        case bytesField(48):
            takeFixed64s(fields, event.endingFlows);
            break;
        case varintField(31):
        case bytesField(31):
            takeIntegers(fields, event.integerCounters);
            break;
        case varintField(12):
        case bytesField(12):
            takeIntegers(fields, event.integerValues);
            break;
        case varintField(45):
        case bytesField(45):
            takeIntegers(fields, event.realCounters);
            break;
        case fixed64Field(46):
        case bytesField(46):
            takeFixed64s(fields, event.realValues);
            break;
        default:
            fields.skip();
        }
    }
    for (const std::uint64_t id : categoryIds) {
        addCategory(known(sequence.categories[id]));
    }
    return event;
}

void TrackEvents::add(std::string_view bytes, Maybe<Nanoseconds> time, Sequence& sequence, FilePosition position)
{
    const Event event = parseEvent(bytes, sequence);
    m_annotations.parse(event.annotations, sequence);
    ++m_events.eventCount;
    if (!time) {
        diagnostics().count(untimedEvent, position);
        return;
    }
    if (event.lacksText) {
        diagnostics().count(unknownText, position);
    }
    addExtraCounters(event, *time, sequence, position);
    switch (event.type) {
    case EventType::Begin:
    case EventType::Instant: {
        const SliceId slice = addSlice(event, *time, sequence, position);
        // rocprofv3's flows duplicate `corr_id`.
        if (!rocprofRole(event.categories)) {
            addFlows(event, *time, slice);
        }
        break;
    }
    case EventType::End:
        addEnd(event, *time, sequence, position);
        addFlows(event, *time, std::nullopt);
        break;
    case EventType::Counter:
        addCounterValue(event.track, event.counterValue, *time, sequence, position);
        break;
    case EventType::Other:
        diagnostics().count(otherEventType, position);
    }
}

SliceId TrackEvents::addSlice(const Event& event, Nanoseconds time, Sequence& sequence, FilePosition position)
{
    const bool isRocprofs = rocprofRole(event.categories).has_value();
    const bool isRocprofSyss
        = roleAmong(rocprofSysCategories(), event.categories).value_or(Role::HostActivity) != Role::HostActivity;
    const bool isAmds = isRocprofs || isRocprofSyss;
    const Role role = isRocprofSyss ? roleInRocprofSys(event.categories) : roleOfTrackEvent(event.categories);
    const RangeText text(role == Role::Annotation && isAmds ? std::string_view(event.name) : "");
    const std::string_view name = role == Role::Kernel && isAmds ? withoutDescriptorSuffix(event.name) : event.name;
    RawSlice slice{.start = time,
        .name = m_events.strings.intern(text.name.empty() ? name : text.name),
        .category = m_events.strings.intern(event.categories),
        .record = recordOfAnnotations(),
        .form = event.type == EventType::Instant ? SliceForm::Instant : SliceForm::Unfinished};
    slice.track = m_tracks.idOf(event.track) % mostTracks;

    // rocprofv3 puts slices that overlap on one track, where their ends would pair with the wrong beginnings.
    const std::optional<std::int64_t> written = isRocprofs ? wholeNumber(m_annotations[{"delta_ns"}]) : std::nullopt;
    if (const Maybe<Picoseconds> duration = plausibleDuration(Nanoseconds(written.value_or(-1)));
        duration && event.type == EventType::Begin) {
        const bool isMark = role == Role::Annotation && written == 0;
        slice.duration = *duration;
        slice.form = isMark ? SliceForm::Instant : SliceForm::Complete;
        ++sequence.spareEnds[event.track];
    }
    const SliceId id = m_events.slices.add(slice);
    if (slice.form == SliceForm::Unfinished) {
        m_events.spanEdges.add({.time = time, .channel = event.track, .offset = position.number, .begunSlice = id});
    }
    if (slice.form != SliceForm::Instant && isRocprofSyss && role != Role::Annotation) {
        addRoleByFlow(role, id, event.flows);
    } else if (slice.form != SliceForm::Instant) {
        addRole(role == Role::Annotation && isAmds ? Role::HostOp : role, id, text.sizes);
    }
    m_isOfRocprof = m_isOfRocprof || isAmds;
    return id;
}

Role TrackEvents::roleInRocprofSys(std::string_view category) const
{
    const Role role = roleOfTrackEvent(category);
    const std::string op = role == Role::Kernel ? m_annotations[{"op"}] : "";
    if (op == "BARRIER") {
        return Role::DeviceAnnotation;
    }
    return op == "COPY" ? Role::MemoryOp : role;
}

void TrackEvents::addRoleByFlow(Role role, SliceId slice, std::span<const std::uint64_t> flows)
{
    if (role == Role::Kernel || role == Role::MemoryOp) {
        const std::uint32_t launch = m_events.deviceEvents.add(launchOf(role, slice));
        m_events.deviceEvents[launch].correlation = std::nullopt;
        if (!flows.empty()) {
            m_flowsOfLaunches.emplace_back(launch, flows.front());
        }
    } else if (role == Role::HostCall && !flows.empty()) {
        // Flow ids do not rise with time as correlation ids must, so the call's slice gives the id. 0 would be unknown.
        const auto entry = m_correlationOfFlow.try_emplace(flows.front(), std::int64_t{slice} + 1).first;
        m_events.hostCalls.add({entry->second, slice});
    }
}

void TrackEvents::addRole(Role role, SliceId slice, std::string_view sizes)
{
    if (role == Role::HostOp) {
        m_events.hostOps.add(
            {slice, m_events.strings.intern(sizes.empty() ? m_annotations[{"Input Dims"}] : std::string(sizes)),
                m_events.strings.intern(m_annotations[{"Input type"}])});
    } else if (role == Role::Kernel || role == Role::MemoryOp) {
        m_events.deviceEvents.add(launchOf(role, slice));
    } else if (role == Role::HostCall) {
        if (const std::optional<std::int64_t> correlation = wholeNumber(m_annotations[{"corr_id", "correlation"}])) {
            m_events.hostCalls.add({*correlation, slice});
        }
    }
}

DeviceEvent TrackEvents::launchOf(Role role, SliceId slice)
{
    StringPool& strings = m_events.strings;
    const auto [x, y, z] = launchSizes(m_annotations[{"workgroup_size"}]);
    const auto [gridX, gridY, gridZ] = launchSizes(m_annotations[{"grid_size"}]);
    const std::string blocks = sizesText({blocksOf(gridX, x), blocksOf(gridY, y), blocksOf(gridZ, z)});
    const bool isToDevice = isCopyToDevice(strings[m_events.slices[slice].name]);
    return {.slice = slice,
        .role = role,
        .grid = strings.intern(x ? blocks : m_annotations[{"grid"}]),
        .block = strings.intern(x ? sizesText({x, y, z}) : m_annotations[{"block"}]),
        .correlation
        = m_annotations[{"corr_id"}] == "0" ? std::nullopt : wholeNumber(m_annotations[{"corr_id", "correlation"}]),
        .device = agentNumber(m_annotations[{"agent", isToDevice ? "dst_agent" : "src_agent", "node_id", "device"}]),
        .stream = wholeNumber(m_annotations[{"stream_ID", "stream_id", "queue", "stream"}]),
        .values = internValues(strings, {bytesColumn.parse(m_annotations[{"copy_bytes"}])}, m_needs)};
}

void TrackEvents::addEnd(const Event& event, Nanoseconds time, Sequence& sequence, FilePosition position)
{
    if (const auto spare = sequence.spareEnds.find(event.track);
        spare != sequence.spareEnds.end() && spare->second > 0) {
        --spare->second;
        return;
    }
    m_events.spanEdges.add(
        {.time = time, .channel = event.track, .offset = position.number, .endRecord = recordOfAnnotations()});
}

void TrackEvents::addCounterValue(
    std::uint64_t uuid, double value, Nanoseconds time, Sequence& sequence, FilePosition position)
{
    const TrackId track = m_tracks.idOf(uuid);
    const TrackTree::Counter& counter = m_tracks.counter(track);
    value *= counter.unit;
    if (counter.isIncremental && std::isfinite(value)) {
        value = sequence.counterValues[uuid] += value;
    }
    if (std::isfinite(value)) {
        m_events.counterPoints.add({time, value, track});
    } else {
        diagnostics().count(unusableCounter, position);
    }
}

void TrackEvents::addExtraCounters(const Event& event, Nanoseconds time, Sequence& sequence, FilePosition position)
{
    using Numbers = std::vector<std::uint64_t>;
    const auto addAll = [&](const Numbers& values, const Numbers& tracks, double (*valueOf)(std::uint64_t)) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (index < tracks.size()) {
                addCounterValue(tracks[index], valueOf(values[index]), time, sequence, position);
            } else {
                diagnostics().count(unusableCounter, position);
            }
        }
    };
    addAll(event.integerValues, event.integerCounters.empty() ? sequence.integerCounters : event.integerCounters,
        [](std::uint64_t bits) { return static_cast<double>(static_cast<std::int64_t>(bits)); });
    addAll(event.realValues, event.realCounters.empty() ? sequence.realCounters : event.realCounters,
        [](std::uint64_t bits) { return std::bit_cast<double>(bits); });
}

void TrackEvents::addFlows(const Event& event, Nanoseconds time, Maybe<SliceId> slice)
{
    using enum FlowPoint::Part;
    for (const auto& [flows, part] : {std::pair(&event.flows, Step), {&event.endingFlows, End}}) {
        for (const std::uint64_t flow : *flows) {
            m_events.flowPoints.add(
                {.time = time, .flow = flow, .track = m_tracks.idOf(event.track), .part = part, .slice = slice});
        }
    }
}

Maybe<RecordId> TrackEvents::recordOfAnnotations()
{
    return m_annotations.json().empty() ? Maybe<RecordId>() : m_events.records.add(m_annotations.json());
}

EventSet TrackEvents::take()
{
    for (const auto& [launch, flow] : m_flowsOfLaunches) {
        if (const auto call = m_correlationOfFlow.find(flow); call != m_correlationOfFlow.end()) {
            m_events.deviceEvents[launch].correlation = call->second;
        }
    }
    m_tracks.assignTracks(m_events);
    m_events.records.seal();
    return std::move(m_events);
}

} // namespace kernlane::perfetto
