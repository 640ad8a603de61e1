#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/format.h"
#include "parsers/formats/xspace/device_clock.h"
#include "parsers/formats/xspace/event_rules.h"
#include "parsers/formats/xspace/hlo.h"
#include "parsers/formats/xspace/profile.h"

#include <fmt/core.h>

namespace kernlane::xspace {
namespace {

constexpr NoticeKind damagedPlane{Severity::Warning, "damaged planes, skipped"};
constexpr NoticeKind damagedLine{Severity::Warning, "damaged lines, skipped"};
constexpr NoticeKind damagedEvent{Severity::Warning, "damaged events, skipped"};
constexpr NoticeKind impossibleDuration{Severity::Warning, "durations below 0 or above 30 days, treated as unknown"};
constexpr NoticeKind totalOfEvents{Severity::Note, "aggregated events with no start time, left out"};
constexpr NoticeKind unreadableHlo{Severity::Note, "launches whose HLO text gives no shape"};
constexpr NoticeKind wholeGraph{
    Severity::Note, "CUDA graphs recorded without their kernels, each counted as one launch"};
constexpr NoticeKind unnumberedStep{Severity::Note, "steps with no number, kept as plain signposts"};

/// What all events with one metadata key share, worked out once.
struct EventType {
    StringId name{};
    /// The whole name, also where there is a display name.
    StringId longName{};
    Stats stats;
    StringId signature{};
    LaunchKind kindOnTpu = LaunchKind::Compute;
    bool isControlFlow = false;
};

class PlaneReader {
public:
    PlaneReader(const Plane& plane, FilePosition position, std::string_view bytes, Profile& profile, const Needs& needs)
        : m_plane(plane)
        , m_role(roleOfPlane(plane.name))
        , m_position(position)
        , m_bytes(bytes)
        , m_profile(profile)
        , m_source(profile.source)
        , m_needs(needs)
    {
        protozero::write_varint(std::back_inserter(m_record), profile.dictionaries.size());
        m_recordPrefix = m_record.size();
    }

    /// Leaves the reader unchanged if it throws.
    void readPlaneStats()
    {
        const Stats stats = statsOf(m_plane.stats);
        std::map<std::uint64_t, std::string> programs;
        if (m_plane.name == "/host:metadata") {
            for (const auto& [key, metadata] : m_plane.dictionary.events) {
                programs[static_cast<std::uint64_t>(key)] = rawOf(statsOf(metadata.stats)[Stat::HloProto]);
            }
        }
        m_profile.programs.merge(programs);
        if (const Maybe<std::int64_t> start = integerOf(stats[Stat::ProfileStartTime])) {
            m_profile.startTime = Nanoseconds(*start);
        }
        if (m_source.deviceModel.empty()) {
            m_source.deviceModel = deviceModelOf(stats);
        }
        if (m_role.kind == PlaneKind::Tpu && m_source.deviceFacts.teraflops <= 0) {
            const auto peakOf = [&](Stat stat) {
                const double peak = parseReal(textOf(stats[stat])).value_or(0);
                return peak >= 1e-3 && peak < 1e9 ? peak : 0;
            };
            m_source.deviceFacts
                = {.teraflops = peakOf(Stat::PeakTeraflops), .gigabytesPerSecond = peakOf(Stat::PeakHbmBandwidth)};
        }
        const bool isDevice = m_role.kind == PlaneKind::Gpu || m_role.kind == PlaneKind::Tpu;
        m_source.trackGroups.push_back({m_plane.name, isDevice});
    }

    void readLines(const std::stop_token& stop)
    {
        const std::size_t firstLine = m_profile.lines.size();
        for (const std::string_view bytes : m_plane.lines) {
            try {
                readLine(Line(bytes), stop);
            } catch (const protozero::exception&) {
                m_source.diagnostics.count(damagedLine, positionOf(bytes));
            }
        }
        m_clock.moveOtherSlices(std::span(m_profile.lines).subspan(firstLine), m_source);
    }

private:
    [[nodiscard]] FilePosition positionOf(std::string_view part) const
    {
        return FilePosition::byte(m_position.number + static_cast<std::uint64_t>(part.data() - m_bytes.data()));
    }

    StringId intern(std::string_view text) { return m_source.strings.intern(validUtf8(text)); }

    [[nodiscard]] Stats statsOf(const auto& messages) const
    {
        Stats stats;
        for (const std::string_view stat : messages) {
            m_plane.dictionary.decodeInto(stats, stat);
        }
        return stats;
    }

    const EventType& typeOf(std::int64_t key)
    {
        if (const auto known = m_types.find(key); known != m_types.end()) {
            return known->second;
        }
        static const EventMetadata unlisted;
        const auto found = m_plane.dictionary.events.find(key);
        const EventMetadata& metadata = found != m_plane.dictionary.events.end() ? found->second : unlisted;
        const HloInstruction hlo = parseHloText(metadata.name);
        const std::string plainName = metadata.name.empty() ? fmt::format("ID:{}", key) : metadata.name;
        const std::string_view shortName = hlo.name.empty() ? plainName : hlo.name;
        const std::string_view name = metadata.displayName.empty() ? shortName : metadata.displayName;
        const std::string_view opcode = hlo.opcode.empty() ? name.substr(0, name.find('.')) : hlo.opcode;
        EventType type{.name = intern(name),
            .longName = m_role.kind == PlaneKind::Gpu ? intern(plainName) : StringId::Empty,
            .stats = statsOf(metadata.stats),
            .signature = intern(hlo.signature),
            .isControlFlow = opcode == "while" || opcode == "call" || opcode == "conditional"};
        type.kindOnTpu = kindOfTpuOp(shortName, opcode, rawOf(type.stats[Stat::HloCategory]));
        return m_types.emplace(key, std::move(type)).first->second;
    }

    TrackId trackOf(const Line& line)
    {
        const auto [track, isNew] = m_tracks.try_emplace(line.id, static_cast<TrackId>(m_source.tracks.size()));
        if (isNew) {
            requireRoomForTrack(m_source.tracks.size(), positionOf(line.message));
            m_source.tracks.push_back({.name = line.name.empty() ? fmt::format("Line {}", line.id) : line.name});
            m_source.trackGroups.back().tracks.push_back(track->second);
        }
        return track->second;
    }

    void readLine(const Line& line, const std::stop_token& stop)
    {
        m_lineRole = roleOfLine(m_role.kind, line);
        const LloUnit unit = unitOfLine(line.name).value_or(LloUnit::Note);
        m_profile.hasUnitLines = m_profile.hasUnitLines || (m_lineRole == LineRole::Llo && unit != LloUnit::Note);
        if (!line.hasEvents) {
            return;
        }
        m_track = trackOf(line);
        m_lineId = line.id;
        m_lineTimestamp = line.timestamp;
        const auto first = static_cast<SliceId>(m_source.slices.size());
        for (protozero::pbf_reader events = messageIn(line.message);
            events.next(Line::eventField, protozero::pbf_wire_type::length_delimited);) {
            throwIfStopped(stop);
            const std::string_view event = takeBytes(events);
            try {
                readEvent(event);
            } catch (const protozero::exception&) {
                m_source.diagnostics.count(damagedEvent, positionOf(event));
            }
        }
        m_profile.lines.push_back({line.timestamp, first, static_cast<SliceId>(m_source.slices.size())});
        if (m_lineRole == LineRole::Llo && m_source.slices.size() > first) {
            m_source.attachments.edit<LloEvents>().lines.push_back(
                {intern(m_plane.name), intern(line.name), unit, m_role.device, m_track});
        }
    }

    void readEvent(std::string_view bytes)
    {
        m_event.read(bytes);
        m_own.clear();
        for (const std::string_view stat : m_event.stats) {
            m_plane.dictionary.decodeInto(m_own, stat);
        }
        const EventType& type = typeOf(m_event.key);
        ++m_source.eventCount;
        if (m_event.isTotal) {
            m_source.diagnostics.count(totalOfEvents, positionOf(bytes));
            return;
        }

        Slice slice{.start = m_event.offset, .duration = m_event.duration, .name = type.name};
        slice.track = m_track % mostTracks;
        if (m_role.kind == PlaneKind::Tpu) {
            m_clock.takeDeviceTimes(
                slice, static_cast<SliceId>(m_source.slices.size()), {m_own, type.stats}, m_lineTimestamp, m_lineRole);
        }
        if (slice.duration < Picoseconds::zero() || slice.duration > longestSpan) {
            slice.duration = {};
            slice.form = SliceForm::UnknownDuration;
            m_source.diagnostics.count(impossibleDuration, positionOf(bytes));
        }
        if (!m_own.isEmpty() || !type.stats.isEmpty() || type.signature != StringId::Empty) {
            m_record.resize(m_recordPrefix);
            slice.record = m_source.records.add(m_record.append(bytes));
        }
        applyRules(m_source.slices.add(slice), type, {m_own, type.stats});
    }

    void applyRules(SliceId id, const EventType& type, const EventStats& stats)
    {
        switch (m_lineRole) {
        case LineRole::Stream:
            addGpuEvent(id, type, stats);
            break;
        case LineRole::Ops:
            addTpuOp(id, type, stats);
            break;
        case LineRole::Llo:
            addLloEvent(id, stats);
            break;
        case LineRole::Modules:
            m_profile.ranges.push_back({.slice = id, .device = m_role.device});
            break;
        case LineRole::Steps:
            addDeviceStep(id, stats);
            break;
        case LineRole::Host:
            addHostEvent(id, stats);
            break;
        case LineRole::Plain:
            break;
        }
    }

    Launch launchOf(SliceId id, const EventStats& stats)
    {
        Slice& slice = m_source.slices[id];
        slice.category = m_source.strings.intern("kernel");
        return {.duration = slice.isTimed() ? slice.duration : Maybe<Picoseconds>(),
            .device = m_role.device,
            .kernel = slice.name,
            .op = intern(frameworkOpOf(stats)),
            .slice = id,
            .record = slice.record};
    }

    void addGpuEvent(SliceId id, const EventType& type, const EventStats& stats)
    {
        Slice& slice = m_source.slices[id];
        const GpuWork work = gpuWorkOf(stats);
        if (work == GpuWork::Copy) {
            slice.category = m_source.strings.intern("memcpy");
            ++m_profile.copies;
            m_profile.copyTime = std::min<Picoseconds>(m_profile.copyTime + slice.duration, longestSpan);
        }
        if (work == GpuWork::Copy || work == GpuWork::None) {
            return;
        }
        const std::string_view details = rawOf(stats[Stat::KernelDetails]);
        slice.name = type.longName;
        Launch launch = launchOf(id, stats);
        launch.stream = m_lineId;
        launch.shape = intern(rawOf(stats[Stat::Shape]));
        launch.grid = intern(kernelDetail(details, "grid"));
        launch.block = intern(kernelDetail(details, "block"));
        if (work == GpuWork::Kernel) {
            launch.kind = kindOfGpuKernel(m_source.strings[launch.kernel]);
        } else if (work == GpuWork::Memset) {
            launch.kind = LaunchKind::Memory;
            slice.category = m_source.strings.intern("gpu_memset");
        } else {
            m_source.diagnostics.count(wholeGraph);
        }
        const std::string_view instruction = rawOf(stats[Stat::HloOp]);
        m_profile.gpuLaunches.push_back({m_source.launches.add(launch), integerOf(stats[Stat::CorrelationId]),
            bitsOf(stats[Stat::ProgramId]), intern(instruction.substr(instruction.rfind(':') + 1))});
    }

    void addTpuOp(SliceId id, const EventType& type, const EventStats& stats)
    {
        if (m_source.launchColumns.empty()) {
            m_source.launchColumns = tpuColumns;
        }
        Launch launch = launchOf(id, stats);
        launch.shape = type.signature;
        launch.kind = type.kindOnTpu;
        launch.values = internValues(m_source.strings,
            {hloCategoryColumn.parse(textOf(stats[Stat::HloCategory])), flopsColumn.parse(textOf(stats[Stat::Flops])),
                bytesAccessedColumn.parse(textOf(stats[Stat::BytesAccessed]))},
            m_needs);
        if (type.isControlFlow) {
            m_profile.controlOps.push_back(launch);
            return;
        }
        m_source.launches.add(launch);
        if (launch.shape == StringId::Empty) {
            m_source.diagnostics.count(unreadableHlo);
        }
    }

    void addLloEvent(SliceId id, const EventStats& stats)
    {
        Slice& slice = m_source.slices[id];
        if (const std::string name = betterLloName(m_source.strings[slice.name], stats); !name.empty()) {
            slice.name = m_source.strings.intern(name);
        }
        auto& llo = m_source.attachments.edit<LloEvents>();
        LloEvent event = lloEventOf(stats, m_source.strings);
        event.slice = id;
        event.line = static_cast<std::uint32_t>(llo.lines.size());
        event.offset = slice.start;
        llo.events.add(event);
    }

    void addDeviceStep(SliceId id, const EventStats& stats)
    {
        Slice& slice = m_source.slices[id];
        const Maybe<std::int64_t> step = stepNumberOf(stats, m_source.strings[slice.name]);
        m_profile.ranges.push_back({id, step, m_role.device});
        if (!step) {
            m_source.diagnostics.count(unnumberedStep);
        } else if (parseInteger(m_source.strings[slice.name])) {
            slice.name = m_source.strings.intern(fmt::format("Step {}", *step));
        }
    }

    void addHostEvent(SliceId id, const EventStats& stats)
    {
        if (const Maybe<std::int64_t> correlation = integerOf(stats[Stat::CorrelationId])) {
            m_profile.hostCalls.emplace_back(*correlation, id);
        }
        if (const Maybe<std::int64_t> step = integerOf(stats[Stat::StepNum])) {
            m_profile.ranges.push_back({.slice = id, .step = step});
        }
    }

    const Plane& m_plane;
    PlaneRole m_role;
    FilePosition m_position;
    std::string_view m_bytes;
    Profile& m_profile;
    Source& m_source;
    const Needs& m_needs;
    std::unordered_map<std::int64_t, EventType> m_types;
    std::unordered_map<std::int64_t, TrackId> m_tracks;
    DeviceClock m_clock;
    std::string m_record;
    std::size_t m_recordPrefix = 0;

    LineRole m_lineRole = LineRole::Plain;
    std::int64_t m_lineId = 0;
    Nanoseconds m_lineTimestamp{};
    TrackId m_track = 0;
    Event m_event;
    Stats m_own;
};

} // namespace

bool readPlane(std::string_view message, FilePosition position, Profile& profile, const ReadOptions& options)
{
    // protozero takes the length of a field modulo 2^32.
    if (message.size() > std::numeric_limits<std::uint32_t>::max()) {
        profile.source.isCutShort = true;
        profile.source.diagnostics.state(
            Severity::Warning, "a plane is longer than 4 GiB, which is the limit, and is skipped", position);
        return true;
    }
    try {
        Plane plane(message);
        PlaneReader reader(plane, position, message, profile, options.needs);
        reader.readPlaneStats();
        reader.readLines(options.stop);
        if (!plane.lines.empty()) {
            profile.dictionaries.push_back(std::move(plane.dictionary));
        }
        return true;
    } catch (const protozero::exception&) {
        profile.source.diagnostics.count(damagedPlane, position);
        return false;
    }
}

} // namespace kernlane::xspace
