#include "parsers/formats/perfetto/perfetto_reader.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/vendors/gpu/gpu_columns.h"
#include "parsers/assembly/process_split.h"
#include "parsers/formats/ascend/timeline_launches.h"
#include "parsers/formats/perfetto/track_events.h"
#include "parsers/io/decoding.h"
#include "parsers/io/expansion_limit.h"
#include "parsers/protobuf/field_stream.h"

#include <algorithm>

namespace kernlane::perfetto {
namespace {

constexpr std::uint32_t packetField = bytesField(1);

constexpr NoticeKind otherPacket{Severity::Note, "packets of other kinds, such as ftrace events or settings, not read"};
constexpr NoticeKind gpuPacket{Severity::Warning,
    "GPU events (render stages), which are neither drawn nor counted as launches; export the recording as Chrome JSON"};
constexpr NoticeKind damagedPacket{Severity::Warning, "damaged packets, skipped"};
constexpr NoticeKind lostPackets{Severity::Warning, "places where the tracer lost packets"};
constexpr NoticeKind orphanPacket{Severity::Warning, "packets that depend on lost packets, skipped"};

/// The format has no magic number, so the first packets must be valid, and one must have a field typical of traces.
bool isPerfettoTrace(PeekStream& in)
{
    if (in.peek(1) != "\n") {
        return false;
    }
    // A packet that holds compressed packets takes up to 512 KiB.
    std::string_view head = in.peek(1U << 20U);
    bool hasSign = false;
    try {
        for (int index = 0; index < 4 && !head.empty(); ++index) {
            if (takeVarint(head).value_or(packetField) != packetField) {
                return false;
            }
            const std::optional<std::uint64_t> length = takeVarint(head);
            if (!length || *length > head.size()) {
                break;
            }
            const Packet packet = parsePacket(head.substr(0, *length));
            hasSign = hasSign || packet.sequence != 0 || packet.timestamp || packet.kind != Packet::Kind::Other;
            head.remove_prefix(*length);
        }
    } catch (const protozero::exception&) {
        return hasSign;
    }
    return hasSign;
}

class PacketReader {
public:
    explicit PacketReader(const ReadOptions& options)
        : m_options(options)
    {
    }

    /// Returns the position at which the packets are truncated or damaged, or an unknown position.
    FilePosition readPackets(PeekStream& in, FilePosition container = {})
    {
        FieldStream fields(in);
        while (fields.next()) {
            throwIfStopped(m_options.stop);
            const FilePosition position = container.isKnown() ? container : fields.valuePosition();
            try {
                if (fields.field() == packetField) {
                    readPacket(parsePacket(fields.value()), position, container.isKnown());
                } else {
                    diagnostics().count(damagedPacket, position);
                }
            } catch (const protozero::exception&) {
                diagnostics().count(damagedPacket, position);
            }
        }
        return fields.brokenAt();
    }

    std::vector<Source> assemble(FilePosition cut)
    {
        if (m_hasLostChunks) {
            diagnostics().state(
                Severity::Warning, "the tracer's buffer was full, so events are missing; record with a larger buffer");
        }
        if (cut.isKnown()) {
            diagnostics().state(
                Severity::Warning, "the file is cut short or damaged; the earlier packets are shown", cut);
        }
        const Assembly how{formatNames::perfetto, roleOfTrackEvent, addAscendLaunches};
        std::vector<Source> sources;
        if (m_events.isOfRocprof()) {
            sources = assembleProcesses(m_events.take(), how, m_options);
        } else {
            sources.push_back(assembleSource(m_events.take(), how, m_options));
        }
        for (Source& source : sources) {
            source.isCutShort = cut.isKnown();
            source.missing.isReportedByProfiler = m_hasLostChunks || m_hasLostPackets;
            moveOrigin(source, source.origin ? m_clocks.untilWallClock(*source.origin) : Nanoseconds());
            if (m_events.isOfRocprof()) {
                source.launchColumns = {bytesColumn};
            }
        }
        return sources;
    }

private:
    Diagnostics& diagnostics() { return m_events.diagnostics(); }

    void readPacket(const Packet& packet, FilePosition position, bool isCompressed)
    {
        if (packet.kind == Packet::Kind::Compressed) {
            if (isCompressed || !readCompressed(packet.content, position)) {
                diagnostics().count(damagedPacket, position);
            }
            return;
        }
        const auto [entry, isFirst] = m_sequences.try_emplace(packet.sequence);
        Sequence& sequence = entry->second;
        // The first packet of a sequence also sets the loss flag, although nothing was lost.
        if (packet.followsLoss && !isFirst && !packet.isFirstOfSequence) {
            diagnostics().count(lostPackets, position);
            m_hasLostPackets = true;
        }
        sequence.update(packet);
        if (packet.needsState && !sequence.isIntact) {
            diagnostics().count(orphanPacket, position);
            return;
        }
        readContent(packet, sequence, position);
    }

    void readContent(const Packet& packet, Sequence& sequence, FilePosition position)
    {
        if (packet.kind == Packet::Kind::ClockSnapshot) {
            m_clocks.addSnapshot(packet.sequence, packet.content);
            return;
        }
        // Every packet advances an incremental clock, so the time is read even if the packet is not used.
        const Maybe<Nanoseconds> time = packet.timestamp
            ? m_clocks.read(packet.sequence, packet.clock != 0 ? packet.clock : sequence.clock, *packet.timestamp)
            : std::nullopt;
        switch (packet.kind) {
        case Packet::Kind::TrackEvent:
            m_events.add(packet.content, time, sequence, position);
            break;
        case Packet::Kind::TrackDescriptor:
            m_events.describeTrack(packet.content);
            break;
        case Packet::Kind::Statistics:
            m_hasLostChunks = m_hasLostChunks || reportsLostChunks(packet.content);
            break;
        case Packet::Kind::GpuEvent:
            diagnostics().count(gpuPacket, position);
            break;
        default:
            if (packet.hasOtherContent) {
                diagnostics().count(otherPacket);
            }
        }
    }

    bool readCompressed(std::string_view bytes, FilePosition position)
    {
        MemoryStream memory(bytes);
        PeekStream packed(memory);
        std::unique_ptr<ByteStream> expanded = openDecompressed(packed);
        expanded = expanded ? std::move(expanded) : openZlib(packed);
        m_packedBytes += bytes.size();
        LimitedStream limited(*expanded, m_expansion);
        PeekStream packets(limited);
        const bool isWhole = !readPackets(packets, position).isKnown() && packets.fault().empty();
        if (!m_expansion.allows(0)) {
            throw InputError(position, limited.fault(), "Decompress its packets with Perfetto's traceconv.");
        }
        return isWhole;
    }

    const ReadOptions& m_options;
    std::uint64_t m_packedBytes = 0;
    ExpansionLimit m_expansion{[this] { return m_packedBytes; }};
    Clocks m_clocks;
    std::unordered_map<std::uint32_t, Sequence> m_sequences;
    TrackEvents m_events{m_options.needs};
    bool m_hasLostChunks = false;
    bool m_hasLostPackets = false;
};

std::vector<Source> readTrace(PeekStream& in, const ReadOptions& options)
{
    PacketReader reader(options);
    const FilePosition cut = reader.readPackets(in);
    return reader.assemble(cut);
}

} // namespace

Format format()
{
    return {.title = "Perfetto protobuf traces (.pftrace, .perfetto-trace)",
        .howToRecord = "rocprofv3 --runtime-trace --output-format pftrace, or the Perfetto SDK",
        .recognises = isPerfettoTrace,
        .readRun = readTrace};
}

} // namespace kernlane::perfetto
