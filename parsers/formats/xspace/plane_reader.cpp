#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/text.h"
#include "parsers/format.h"
#include "parsers/formats/xspace/device_clock.h"
#include "parsers/formats/xspace/event_batch.h"
#include "parsers/formats/xspace/event_rules.h"
#include "parsers/formats/xspace/hlo.h"
#include "parsers/formats/xspace/profile.h"

#include <fmt/core.h>

#include <memory>
#include <unordered_map>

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
    StringId signature{};
    LaunchKind kind = LaunchKind::Compute;
    bool isControlFlow = false;
    /// Null if there are none. A profile has so many types that their size decides how many are in the cache.
    std::unique_ptr<const Stats> ownStats;

    [[nodiscard]] const Stats& stats() const
    {
        static constexpr Stats none;
        return ownStats ? *ownStats : none;
    }
};

/// One piece of a line, or the whole of a line that is damaged or has no events.
struct LinePiece {
    std::string_view lineBytes;
    /// Null if the line is damaged.
    std::shared_ptr<const Line> line;
    std::size_t index = 0;

    [[nodiscard]] bool hasEvents() const { return line && !line->pieces.empty(); }
    [[nodiscard]] bool isLast() const { return !line || index + 1 >= line->pieces.size(); }
};

/// Hands out a plane's lines piece by piece.
class PieceCutter {
public:
    PieceCutter(const Plane& plane, const ReadOptions& options)
        : m_lines(plane.lines)
        , m_options(options)
    {
    }

    bool fetch(LinePiece& piece)
    {
        throwIfStopped(m_options.stop);
        if (!m_latest.isLast()) {
            ++m_latest.index;
        } else if (m_lines.empty()) {
            return false;
        } else {
            m_latest = {m_lines.front(), lineIn(m_lines.front())};
            m_lines = m_lines.subspan(1);
        }
        piece = m_latest;
        return true;
    }

private:
    [[nodiscard]] std::shared_ptr<const Line> lineIn(std::string_view bytes) const
    {
        try {
            return std::make_shared<Line>(bytes, m_options.chunkBytes);
        } catch (const protozero::exception&) {
            return nullptr;
        }
    }

    std::span<const std::string_view> m_lines;
    const ReadOptions& m_options;
    LinePiece m_latest;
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
        , m_listedTypes(plane.dictionary.events.entries().size())
    {
        protozero::write_varint(std::back_inserter(m_recordPrefix), profile.dictionaries.size());
    }

    /// Leaves the reader unchanged if it throws.
    void readPlaneStats()
    {
        const Stats stats = statsOf(m_plane.stats);
        std::map<std::uint64_t, std::string> programs;
        if (m_plane.name == "/host:metadata") {
            for (const auto& [key, metadata] : m_plane.dictionary.events.entries()) {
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

    void readLines(const ReadOptions& options)
    {
        struct Worker {
            PlaneReader& reader;
            PieceCutter& cutter;
            LinePiece piece;
            EventBatch batch;

            bool fetch() { return cutter.fetch(piece); }
            void parse()
            {
                if (piece.hasEvents()) {
                    batch.decode(piece.line->pieces[piece.index], reader.m_plane.dictionary, reader.m_recordPrefix);
                }
            }
            void merge() { reader.addPiece(piece, batch); }
        };
        const std::size_t firstLine = m_profile.lines.size();
        PieceCutter cutter(m_plane, options);
        processInOrder(options.threads, [&] { return Worker{*this, cutter}; });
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

    /// Null if the key's metadata is damaged.
    const EventType* typeOf(std::int64_t key)
    {
        const std::size_t index = m_plane.dictionary.events.indexOf(key);
        std::optional<EventType>& type = index < m_listedTypes.size() ? m_listedTypes[index] : m_unlistedTypes[key];
        try {
            if (!type) {
                type = newType(key);
            }
        } catch (const protozero::exception&) {
            return nullptr;
        }
        return &*type;
    }

    EventType newType(std::int64_t key)
    {
        static const EventMetadata unlisted;
        const EventMetadata* found = m_plane.dictionary.events.find(key);
        const EventMetadata& metadata = found != nullptr ? *found : unlisted;
        const HloInstruction hlo = parseHloText(metadata.name);
        const std::string plainName = metadata.name.empty() ? fmt::format("ID:{}", key) : metadata.name;
        const std::string_view shortName = hlo.name.empty() ? plainName : hlo.name;
        const std::string_view name = metadata.displayName.empty() ? shortName : metadata.displayName;
        const std::string_view opcode = hlo.opcode.empty() ? name.substr(0, name.find('.')) : hlo.opcode;
        EventType type{.name = intern(name),
            .longName = m_role.kind == PlaneKind::Gpu ? intern(plainName) : StringId::Empty,
            .signature = intern(hlo.signature),
            .isControlFlow = opcode == "while" || opcode == "call" || opcode == "conditional",
            .ownStats = metadata.stats.empty() ? nullptr : std::make_unique<Stats>(statsOf(metadata.stats))};
        type.kind = m_role.kind == PlaneKind::Gpu
            ? kindOfGpuKernel(m_source.strings[type.longName])
            : kindOfTpuOp(shortName, opcode, rawOf(type.stats()[Stat::HloCategory]));
        return type;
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

    void addPiece(const LinePiece& piece, EventBatch& batch)
    {
        if (!piece.line) {
            m_source.diagnostics.count(damagedLine, positionOf(piece.lineBytes));
            return;
        }
        if (piece.index == 0) {
            beginLine(*piece.line);
        }
        if (!piece.hasEvents()) {
            return;
        }
        addEvents(batch);
        if (piece.isLast()) {
            endLine(*piece.line);
        }
    }

    void beginLine(const Line& line)
    {
        m_lineRole = roleOfLine(m_role.kind, line);
        m_lineUnit = unitOfLine(line.name).value_or(LloUnit::Note);
        m_profile.hasUnitLines = m_profile.hasUnitLines || (m_lineRole == LineRole::Llo && m_lineUnit != LloUnit::Note);
        if (!line.pieces.empty()) {
            m_track = trackOf(line);
            m_lineId = line.id;
            m_lineTimestamp = line.timestamp;
            m_lineStart = static_cast<SliceId>(m_source.slices.size());
        }
    }

    void endLine(const Line& line)
    {
        m_profile.lines.push_back({line.timestamp, m_lineStart, static_cast<SliceId>(m_source.slices.size())});
        if (m_lineRole == LineRole::Llo && m_source.slices.size() > m_lineStart) {
            m_source.attachments.edit<LloEvents>().lines.push_back(
                {intern(m_plane.name), intern(line.name), m_lineUnit, m_role.device, m_track});
        }
    }

    void addEvents(EventBatch& batch)
    {
        const RecordId recordShift = m_source.records.append(std::move(batch.records));
        std::uint32_t stat = 0;
        for (const EventBatch::Entry& event : batch.events) {
            for (m_own.clear(); stat < event.statsEnd; ++stat) {
                m_own.set(batch.stats[stat].first, batch.stats[stat].second);
            }
            if (const EventType* type = event.isDamaged ? nullptr : typeOf(event.head.key)) {
                addEvent(event, *type, recordShift);
            } else {
                m_source.diagnostics.count(damagedEvent, positionOf(event.bytes));
            }
        }
    }

    void addEvent(const EventBatch::Entry& event, const EventType& type, RecordId recordShift)
    {
        ++m_source.eventCount;
        if (event.head.isTotal) {
            m_source.diagnostics.count(totalOfEvents, positionOf(event.bytes));
            return;
        }

        const auto id = static_cast<SliceId>(m_source.slices.size());
        static constexpr Slice blank;
        Slice& slice = m_source.slices.append(blank);
        slice.start = event.head.offset;
        slice.duration = event.head.duration;
        slice.name = type.name;
        slice.track = m_track % mostTracks;
        if (m_role.kind == PlaneKind::Tpu) {
            m_clock.takeDeviceTimes(slice, id, {m_own, type.stats()}, m_lineTimestamp, m_lineRole);
        }
        if (slice.duration < Picoseconds::zero() || slice.duration > longestSpan) {
            slice.duration = {};
            slice.form = SliceForm::UnknownDuration;
            m_source.diagnostics.count(impossibleDuration, positionOf(event.bytes));
        }
        if (event.hasStats || type.ownStats || type.signature != StringId::Empty) {
            slice.record = *event.record + recordShift;
        }
        applyRules(id, type, {m_own, type.stats()});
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
            launch.kind = type.kind;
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
        launch.kind = type.kind;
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
    /// By index in the dictionary, and by key for the keys that it lacks.
    std::vector<std::optional<EventType>> m_listedTypes;
    std::unordered_map<std::int64_t, std::optional<EventType>> m_unlistedTypes;
    std::unordered_map<std::int64_t, TrackId> m_tracks;
    DeviceClock m_clock;
    std::string m_recordPrefix;

    LineRole m_lineRole = LineRole::Plain;
    std::int64_t m_lineId = 0;
    Nanoseconds m_lineTimestamp{};
    TrackId m_track = 0;
    LloUnit m_lineUnit = LloUnit::Note;
    SliceId m_lineStart = 0;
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
        reader.readLines(options);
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
