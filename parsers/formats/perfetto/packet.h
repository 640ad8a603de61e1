#pragma once

#include "parsers/protobuf/fields.h"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

/// The parsers in this file throw protozero::exception for a damaged message.
namespace kernlane::perfetto {

/// A TracePacket. Its parts refer to the bytes that it was parsed from.
struct Packet {
    enum class Kind : std::uint8_t {
        Other,
        TrackEvent,
        TrackDescriptor,
        ClockSnapshot,
        Compressed,
        Statistics,
        GpuEvent
    };

    Kind kind = Kind::Other;
    std::string_view content;
    bool hasOtherContent = false;

    std::optional<std::uint64_t> timestamp;
    /// 0 if the packet names no clock.
    std::uint32_t clock = 0;
    std::uint32_t sequence = 0;
    std::vector<std::string_view> internedData;
    std::optional<std::string_view> defaults;
    bool clearsState = false;
    bool needsState = false;
    bool followsLoss = false;
    bool isFirstOfSequence = false;
};

Packet parsePacket(std::string_view bytes);

/// Whether a TraceStats message shows that a buffer overflowed.
bool reportsLostChunks(std::string_view statistics);

/// Appends the bits of each value of a repeated `fixed64` or `double` field, packed or not.
void takeFixed64s(protozero::pbf_reader& message, std::vector<std::uint64_t>& values);

/// Texts that a writer sends once and then names by number.
class InternedTexts {
public:
    void add(std::string_view entry);
    /// Nothing if no text with this id was sent.
    [[nodiscard]] std::optional<std::string_view> operator[](std::uint64_t id) const;

private:
    std::unordered_map<std::uint64_t, std::string> m_texts;
};

/// The incremental state of one writer: the data that earlier packets define and later packets rely on.
struct Sequence {
    /// False until the writer resets its incremental state, and again after packets are lost.
    bool isIntact = false;
    InternedTexts categories;
    InternedTexts names;
    InternedTexts annotationNames;
    InternedTexts annotationTexts;
    std::uint32_t clock = 0;
    std::uint64_t track = 0;
    std::vector<std::uint64_t> integerCounters;
    std::vector<std::uint64_t> realCounters;
    /// The current value of each incremental counter, by track.
    std::unordered_map<std::uint64_t, double> counterValues;
    /// The number of end events to ignore on each track, because their begin events already gave the duration.
    std::unordered_map<std::uint64_t, std::size_t> spareEnds;

    void update(const Packet& packet);
};

} // namespace kernlane::perfetto
