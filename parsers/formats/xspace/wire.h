#pragma once

#include "model/base/maybe.h"
#include "parsers/protobuf/fields.h"

#include <array>
#include <string>
#include <unordered_map>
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
    const StatValue& operator[](Stat stat) const { return m_values.at(static_cast<std::size_t>(stat)); }
    [[nodiscard]] bool has(Stat stat) const { return (*this)[stat].index() != 0; }
    [[nodiscard]] bool isEmpty() const { return m_filled.empty(); }
    void set(Stat stat, const StatValue& value);
    void clear();

private:
    std::array<StatValue, static_cast<std::size_t>(Stat::Other) + 1> m_values;
    std::vector<Stat> m_filled;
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

    std::unordered_map<std::int64_t, StatName> stats;
    std::unordered_map<std::int64_t, EventMetadata> events;

    /// A text value points into `message` or the dictionary. The name is null if the stat's id is not listed.
    [[nodiscard]] std::pair<const StatName*, StatValue> decode(std::string_view message) const;
    void decodeInto(Stats& into, std::string_view message) const;
    /// An event's stats as a JSON object, merged with its metadata's stats. The event's own values take precedence.
    [[nodiscard]] std::string argumentsOf(std::string_view event) const;
};

struct Event {
    std::int64_t key = 0;
    Picoseconds offset{};
    Picoseconds duration{};
    /// An aggregate of many events, which has no start.
    bool isTotal = false;
    std::vector<std::string_view> stats;

    /// Reuses the capacity of `stats`.
    void read(std::string_view message);
};

struct Line {
    explicit Line(std::string_view bytes);

    static constexpr protozero::pbf_tag_type eventField = 4;
    std::string_view message;
    std::int64_t id = 0;
    /// The display name if the line has one, or else the name.
    std::string name;
    Nanoseconds timestamp{};
    bool hasEvents = false;
};

struct Plane {
    explicit Plane(std::string_view message);

    std::string name;
    std::vector<std::string_view> lines;
    std::vector<std::string_view> stats;
    Dictionary dictionary;
};

} // namespace kernlane::xspace
