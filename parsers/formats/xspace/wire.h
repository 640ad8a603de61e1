#pragma once

#include "model/base/maybe.h"
#include "parsers/formats/xspace/by_id.h"
#include "parsers/protobuf/fields.h"

#include <array>
#include <bitset>
#include <string>
#include <variant>
#include <vector>

/// Decodes the messages of xplane.proto without interpreting them. A damaged message throws protozero::exception.
namespace kernlane::xspace {

/// The stats that the rules read. Each plane has its own stat ids, so stats are identified by name.
enum class Stat : std::uint8_t {
    KernelDetails,
    MemcpyDetails,
    MemsetDetails,
    GraphExecId,
    DeviceOffset,
    DeviceDuration,
    CorrelationId,
    Shape,
    ProgramId,
    HloOp,
    HloCategory,
    HloProto,
    Flops,
    BytesAccessed,
    OpPath,
    TfOp,
    OuterAnnotation,
    StepNum,
    StepName,
    GroupId,
    ProfileStartTime,
    DeviceType,
    GpuName,
    DeviceVendor,
    PeakTeraflops,
    PeakHbmBandwidth,
    CoreCount,
    CapabilityMajor,
    CapabilityMinor,
    Details,
    SourceInfo,
    LloScopes,
    PallasPrimitive,
    SourceCallStack,
    BundleNumber,
    InstructionOrdinal,
    UnitId,
    Msg,
    Message,
    Annotation,
    Label,
    Other,
};

struct Bytes {
    std::string_view data;
};

using StatValue = std::variant<std::monostate, std::int64_t, std::uint64_t, double, std::string_view, Bytes>;

/// Returns valid UTF-8. Bytes that are not UTF-8 are written as lower-case hex.
std::string textOf(const StatValue& value);
/// The text or bytes unchanged. Empty for a number.
std::string_view rawOf(const StatValue& value);
/// Parses text and truncates fractions. Unknown if the value is not a number or does not fit.
Maybe<std::int64_t> integerOf(const StatValue& value);
/// The 64 bits of an id, which some files write as signed and others as unsigned.
std::optional<std::uint64_t> bitsOf(const StatValue& value);

class Stats {
public:
    const StatValue& operator[](Stat stat) const
    {
        static constexpr StatValue none;
        return m_isSet[static_cast<std::size_t>(stat)] ? m_values.at(static_cast<std::size_t>(stat)) : none;
    }
    [[nodiscard]] bool has(Stat stat) const { return (*this)[stat].index() != 0; }
    void set(Stat stat, const StatValue& value)
    {
        m_values.at(static_cast<std::size_t>(stat)) = value;
        m_isSet.set(static_cast<std::size_t>(stat));
    }
    void clear() { m_isSet.reset(); }

private:
    static constexpr std::size_t count = static_cast<std::size_t>(Stat::Other) + 1;

    std::bitset<count> m_isSet;
    std::array<StatValue, count> m_values;
};

struct EventMetadata {
    std::string name;
    std::string displayName;
    /// Encoded XStat messages.
    std::vector<std::string> stats;
};

/// One plane's stat and event metadata, by id.
struct Dictionary {
    struct StatName {
        std::string text;
        Stat meaning = Stat::Other;
    };

    ById<StatName> stats;
    ById<EventMetadata> events;

    /// Returns the stat's name, or null if its id is not listed. A text value points into `message` or the dictionary.
    const StatName* decode(std::string_view message, StatValue& value) const;
    void decodeInto(Stats& into, std::string_view message) const;
    /// An event's stats as a JSON object, merged with its metadata's stats. The event's own values take precedence.
    [[nodiscard]] std::string argumentsOf(std::string_view event) const;
};

inline const Dictionary::StatName* Dictionary::decode(std::string_view message, StatValue& value) const
{
    std::int64_t key = 0;
    for (protozero::pbf_reader stat = messageIn(message); stat.next();) {
        switch (stat.tag_and_type()) {
        case varintField(1):
            key = stat.get_int64();
            break;
        case fixed64Field(2):
            value = stat.get_double();
            break;
        case varintField(3):
            value = stat.get_uint64();
            break;
        case varintField(4):
            value = stat.get_int64();
            break;
        case bytesField(5):
            value = takeBytes(stat);
            break;
        case bytesField(6):
        case bytesField(8):
            value = Bytes{takeBytes(stat)};
            break;
        case varintField(7):
            // Text that repeats is stored once, as the name of a stat.
            if (const StatName* referred = stats.find(stat.get_int64())) {
                value = std::string_view(referred->text);
            }
            break;
        default:
            stat.skip();
        }
    }
    return stats.find(key);
}

/// An event without its stats.
struct EventHead {
    std::int64_t key = 0;
    Picoseconds offset{};
    Picoseconds duration{};
    /// An aggregate of many events, which has no start.
    bool isTotal = false;

    /// Hands the message of each stat to `takeStat`. Returns the fields from the first stat to the last.
    std::string_view read(std::string_view message, const auto& takeStat)
    {
        std::string_view statFields;
        protozero::pbf_reader event = messageIn(message);
        for (const char* field = message.data(); event.next(); field = event.data().data()) {
            switch (event.tag_and_type()) {
            case varintField(1):
                key = event.get_int64();
                break;
            case varintField(2):
                offset = Picoseconds(event.get_int64());
                break;
            case varintField(3):
                duration = Picoseconds(event.get_int64());
                break;
            case bytesField(4):
                takeStat(takeBytes(event));
                statFields = {statFields.empty() ? field : statFields.data(), event.data().data()};
                break;
            case varintField(5):
                isTotal = true;
                [[fallthrough]];
            default:
                event.skip();
            }
        }
        return statFields;
    }
};

struct Line {
    Line(std::string_view bytes, std::size_t pieceBytes);

    static constexpr protozero::pbf_tag_type eventField = 4;
    std::string_view message;
    std::int64_t id = 0;
    /// The display name if the line has one, or else the name.
    std::string name;
    Nanoseconds timestamp{};
    /// The message, cut after an event about every `pieceBytes`. Empty if the line has no events.
    std::vector<std::string_view> pieces;
};

struct Plane {
    explicit Plane(std::string_view message);

    std::string name;
    std::vector<std::string_view> lines;
    std::vector<std::string_view> stats;
    Dictionary dictionary;
};

} // namespace kernlane::xspace
