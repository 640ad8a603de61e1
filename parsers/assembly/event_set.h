#pragma once

#include "model/trace/source.h"
#include "parsers/assembly/track_table.h"

namespace kernlane {

enum class Role : std::uint8_t {
    Other,
    Kernel,
    MemoryOp,
    HostCall,
    HostOp,
    Annotation,
    /// Drawn on a device, but no work of its own: a copy of a host range, or a wait.
    DeviceAnnotation,
    /// Known to be the host's, with no part in the join.
    HostActivity,
};
/// What Kineto means by a category. Formats that have no categories borrow its names.
Role roleOf(std::string_view category);

/// A Slice on the file's own clock, whose origin is not known until the last event.
struct RawSlice {
    Maybe<Nanoseconds> start;
    Picoseconds duration{};
    StringId name{};
    StringId category{};
    Maybe<RecordId> record;
    TrackId track : 24 = 0;
    SliceForm form : 8 = SliceForm::Complete;
};

struct HostOp {
    SliceId slice = 0;
    /// As written. Few ops issue a launch, so only those get a shape key.
    StringId dims{};
    StringId types{};

    void translateStrings(const auto& newId)
    {
        dims = newId(dims);
        types = newId(types);
    }
};

struct HostCall {
    std::int64_t correlation = 0;
    SliceId slice = 0;

    static void translateStrings(const auto& /*newId*/) { }
};

/// For a DeviceEvent whose process is not its device. Without it, the id of the process is the device.
inline constexpr std::int64_t unknownDevice = -1;

struct DeviceEvent {
    SliceId slice = 0;
    Role role = Role::Kernel;
    /// The file itself says so.
    bool isCollective = false;
    StringId grid{};
    StringId block{};
    Maybe<std::int64_t> correlation;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> stream;
    /// As in Launch.
    std::array<StringId, 3> vendorValues{};
    Maybe<std::uint32_t> line;

    void translateStrings(const auto& newId)
    {
        for (StringId* id : {&grid, &block}) {
            *id = newId(*id);
        }
        std::ranges::transform(vendorValues, vendorValues.begin(), newId);
    }
};

/// One kernel of an op that a simulator has timed. A composite op has several.
struct SimulatedKernel {
    SliceId slice = 0;
    /// The kernel is empty for an op that has no kernel type.
    ScriptLaunch figures;
    /// As `shapeKey` spells it.
    StringId shape{};
};

/// A `B` or an `E`, or their async kin.
struct SpanEdge {
    Nanoseconds time{};
    /// Edges pair within one channel: a thread, or an async id.
    std::uint64_t channel = 0;
    /// In the file.
    Maybe<std::uint64_t> offset;
    /// Async edges pair by name too.
    StringId name{};
    /// Unknown for an end.
    Maybe<SliceId> begunSlice;
    Maybe<RecordId> endRecord;
};

struct FlowPoint {
    enum class Part : std::uint8_t { Start, Step, End };

    Nanoseconds time{};
    std::uint64_t flow = 0;
    TrackId track = 0;
    Part part = Part::Start;
    bool bindsToNextSlice = false;
    /// Ascend's `torch_to_npu`, which tells when the host issued a launch.
    bool tellsIssue = false;
    /// If the file names it. Else it is found by track and time.
    Maybe<SliceId> slice;
};

struct CounterPoint {
    Nanoseconds time{};
    double value = 0;
    TrackId track = 0;
};

/// A signpost that its category does not tell.
struct MarkedRange {
    SliceId slice = 0;
    Maybe<std::int64_t> step;
    /// As in Signpost.
    Maybe<std::int64_t> device;
};

/// What the rules of a dialect found, once the file had ended. The lists are in the order of their slices.
struct DialectFindings {
    /// By slice, whether a rule knows what it is. Empty if no dialect applies.
    std::vector<bool> isKnown;
    std::vector<MarkedRange> ranges;
    /// The launches that name their op themselves.
    std::vector<std::pair<SliceId, StringId>> ops;
};

/// Events sorted by what they mean, in file order: those of one chunk, or of all chunks so far. Whatever spans
/// events waits until the file has ended.
struct EventSet {
    std::size_t eventCount = 0;
    Diagnostics diagnostics;
    StringPool strings;
    RecordStore records;
    TrackTable tracks;
    BlockVector<RawSlice> slices;
    BlockVector<HostOp> hostOps;
    BlockVector<HostCall> hostCalls;
    BlockVector<DeviceEvent> deviceEvents;
    BlockVector<SimulatedKernel> simulatedKernels;
    BlockVector<SpanEdge> spanEdges;
    BlockVector<FlowPoint> flowPoints;
    BlockVector<CounterPoint> counterPoints;
    /// A slice starts at exactly 0, which may stand for an unknown time.
    bool hasZeroTime = false;
    DialectFindings dialect;

    /// The records of both must be sealed.
    void append(EventSet later);
    /// From the first start to the last, leaving out nothing. Unknown if no event has a time.
    [[nodiscard]] std::optional<std::pair<Nanoseconds, Nanoseconds>> extent() const;
};

/// Uses up `points`.
template <class T>
std::vector<T> sortedByTime(BlockVector<T>& points)
{
    std::vector<T> sorted;
    sorted.reserve(points.size());
    points.drain([&](const T& point) { sorted.push_back(point); });
    std::ranges::stable_sort(sorted, {}, &T::time);
    return sorted;
}

/// Unknown unless `text` is a whole number. A file that has passed through a script can have "7.0".
std::optional<std::int64_t> wholeNumber(std::string_view text);

} // namespace kernlane
