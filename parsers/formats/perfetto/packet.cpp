#include "parsers/formats/perfetto/packet.h"

#include "model/base/text.h"

#include <algorithm>

namespace kernlane::perfetto {
namespace {

void takeInternedData(std::string_view bytes, Sequence& sequence)
{
    for (protozero::pbf_reader data = messageIn(bytes); data.next();) {
        switch (data.tag_and_type()) {
        case bytesField(1):
            sequence.categories.add(takeBytes(data));
            break;
        case bytesField(2):
            sequence.names.add(takeBytes(data));
            break;
        case bytesField(3):
            sequence.annotationNames.add(takeBytes(data));
            break;
        case bytesField(29):
            sequence.annotationTexts.add(takeBytes(data));
            break;
        default:
            data.skip();
        }
    }
}

void takeEventDefaults(protozero::pbf_reader defaults, Sequence& sequence)
{
    while (defaults.next()) {
        if (defaults.tag_and_type() == varintField(11)) {
            sequence.track = defaults.get_uint64();
        } else if (defaults.tag() == 31) {
            takeIntegers(defaults, sequence.integerCounters);
        } else if (defaults.tag() == 45) {
            takeIntegers(defaults, sequence.realCounters);
        } else {
            defaults.skip();
        }
    }
}

void takeDefaults(std::string_view bytes, Sequence& sequence)
{
    sequence.clock = findVarint<std::uint32_t>(bytes, 58).value_or(0);
    sequence.track = 0;
    sequence.integerCounters.clear();
    sequence.realCounters.clear();
    for (const std::string_view eventDefaults : findAllBytes(bytes, 11)) {
        takeEventDefaults(messageIn(eventDefaults), sequence);
    }
}

} // namespace

Packet parsePacket(std::string_view bytes)
{
    using enum Packet::Kind;
    Packet packet;
    protozero::pbf_reader fields = messageIn(bytes);
    const auto takeContent = [&](Packet::Kind kind) {
        packet.kind = kind;
        packet.content = takeBytes(fields);
    };
    while (fields.next()) {
        switch (fields.tag_and_type()) {
        case bytesField(11):
            takeContent(TrackEvent);
            break;
        case bytesField(60):
            takeContent(TrackDescriptor);
            break;
        case bytesField(6):
            takeContent(ClockSnapshot);
            break;
        case bytesField(35):
            takeContent(Statistics);
            break;
        case bytesField(53):
            takeContent(GpuEvent);
            break;
        case bytesField(50): // With deflate.
        case bytesField(133): // With zstd.
            takeContent(Compressed);
            break;
        case varintField(8):
            packet.timestamp = fields.get_uint64();
            break;
        case varintField(58):
            packet.clock = fields.get_uint32();
            break;
        case varintField(10):
            packet.sequence = fields.get_uint32();
            break;
        case bytesField(12):
            packet.internedData.push_back(takeBytes(fields));
            break;
        case bytesField(59):
            packet.defaults = takeBytes(fields);
            break;
        case varintField(13): {
            const std::uint64_t flags = fields.get_uint64();
            packet.clearsState = packet.clearsState || (flags & 1U) != 0;
            packet.needsState = (flags & 2U) != 0;
            break;
        }
        case varintField(41):
            packet.clearsState = fields.get_uint64() != 0 || packet.clearsState;
            break;
        case varintField(42):
            packet.followsLoss = fields.get_uint64() != 0;
            break;
        case varintField(87):
            packet.isFirstOfSequence = fields.get_uint64() != 0;
            break;
        default:
            packet.hasOtherContent
                = packet.hasOtherContent || fields.wire_type() == protozero::pbf_wire_type::length_delimited;
            fields.skip();
        }
    }
    return packet;
}

bool reportsLostChunks(std::string_view statistics)
{
    constexpr protozero::pbf_tag_type overwritten = 3;
    constexpr protozero::pbf_tag_type discarded = 18;
    return std::ranges::any_of(findAllBytes(statistics, 1), [](std::string_view buffer) {
        return findVarint(buffer, overwritten).value_or(0) > 0 || findVarint(buffer, discarded).value_or(0) > 0;
    });
}

void takeFixed64s(protozero::pbf_reader& message, std::vector<std::uint64_t>& values)
{
    if (message.wire_type() == protozero::pbf_wire_type::fixed64) {
        values.push_back(message.get_fixed64());
    } else if (message.wire_type() == protozero::pbf_wire_type::length_delimited) {
        for (const std::uint64_t value : message.get_packed_fixed64()) {
            values.push_back(value);
        }
    } else {
        message.skip();
    }
}

void InternedTexts::add(std::string_view entry)
{
    m_texts[findVarint(entry, 1).value_or(0)] = validUtf8(findBytes(entry, 2));
}

std::optional<std::string_view> InternedTexts::operator[](std::uint64_t id) const
{
    const auto found = m_texts.find(id);
    return found != m_texts.end() ? std::optional<std::string_view>(found->second) : std::nullopt;
}

void Sequence::update(const Packet& packet)
{
    if (packet.clearsState) {
        *this = {.isIntact = true, .spareEnds = std::move(spareEnds)};
    } else if (packet.followsLoss) {
        isIntact = false;
    }
    if (packet.followsLoss) {
        spareEnds.clear();
    }
    if (packet.defaults) {
        takeDefaults(*packet.defaults, *this);
    }
    for (const std::string_view data : packet.internedData) {
        takeInternedData(data, *this);
    }
}

} // namespace kernlane::perfetto
