#pragma once

#include "parsers/protobuf/fields.h"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

/// Damage throws protozero::exception.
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
    /// 0 if it names none.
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
bool tellsOfLostChunks(std::string_view statistics);

/// Adds the values of a repeated integer field, packed or not.
void takeIntegers(protozero::pbf_reader& message, std::vector<std::uint64_t>& values);
/// The same for `fixed64` and `double`, as their bits.
void takeFixed64s(protozero::pbf_reader& message, std::vector<std::uint64_t>& values);

/// Texts that a writer sends once and then names by number.
class InternedTexts {
public:
    void add(std::string_view entry);
    /// Nothing if it was never sent.
    [[nodiscard]] std::optional<std::string_view> operator[](std::uint64_t id) const;

private:
    std::unordered_map<std::uint64_t, std::string> m_texts;
};

/// What the packets of one writer leave out, since an earlier one has said it.
struct Sequence {
    /// False until the writer starts afresh, and again once packets are lost.
    bool isIntact = false;
    InternedTexts categories;
    InternedTexts names;
    InternedTexts annotationNames;
    InternedTexts annotationTexts;
    std::uint32_t clock = 0;
    std::uint64_t track = 0;
    std::vector<std::uint64_t> integerCounters;
    std::vector<std::uint64_t> realCounters;
    /// By track: the value of a counter that is written as changes.
    std::unordered_map<std::uint64_t, double> counterValues;
    /// By track: end events that are still to come for slices whose length was known at their beginning.
    std::unordered_map<std::uint64_t, std::size_t> spareEnds;

    void update(const Packet& packet);
};

} // namespace kernlane::perfetto
