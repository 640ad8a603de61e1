#pragma once

#include "model/trace/device_launches.h"
#include "model/trace/source.h"
#include "model/vendors/ascend/ascend_data.h"
#include "parsers/assembly/track_table.h"

namespace kernlane {

enum class Role : std::uint8_t {
    Other,
    Kernel,
    MemoryOp,
    HostCall,
    HostOp,
    Annotation,
    /// Drawn on a device track, but not device work: a projected host range, or a wait.
    DeviceAnnotation,
    /// Host activity that plays no part in joining launches to calls.
    HostActivity,
};
/// The role of a Kineto category. Formats that have no categories use Kineto's names.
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
static_assert(sizeof(RawSlice) == sizeof(Slice) && offsetof(RawSlice, duration) == offsetof(Slice, duration)
        && offsetof(RawSlice, name) == offsetof(Slice, name) && offsetof(RawSlice, record) == offsetof(Slice, record),
    "a RawSlice becomes a Slice where it lies");

struct HostOp {
    SliceId slice = 0;
    /// The input shapes as written. Few ops issue a launch, so shape keys are computed later, only for those ops.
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

/// Marks a DeviceEvent whose device is unknown. If no device is set at all, the process id is used as the device.
inline constexpr std::int64_t unknownDevice = -1;

struct DeviceEvent {
    SliceId slice = 0;
    Role role = Role::Kernel;
    /// The file itself marks the launch as a collective.
    bool isCollective = false;
    StringId grid{};
    StringId block{};
    Maybe<std::int64_t> correlation;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> stream;
    /// The column values, encoded as in `Launch::values`.
    StringId values{};
    Maybe<std::uint32_t> line;

    void translateStrings(const auto& newId)
    {
        for (StringId* id : {&grid, &block, &values}) {
            *id = newId(*id);
        }
    }
};

/// One kernel of an op that a simulator has timed. A composite op has several.
struct SimulatedKernel {
    SliceId slice = 0;
    /// The kernel is empty for an op that has no kernel type.
    ScriptLaunch figures;
    /// The output of `shapeKey`.
    StringId shape{};
};

/// A begin or end event: phase `B` or `E`, or their async counterparts.
struct SpanEdge {
    Nanoseconds time{};
    /// Edges pair within one channel: a thread, or an async id.
    std::uint64_t channel = 0;
    /// The event's byte offset in the file.
    Maybe<std::uint64_t> offset;
    /// Async edges pair by name too.
    StringId name{};
    /// Set only for a begin event.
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
    /// Whether the flow starts when the host issued a launch, as Ascend's `torch_to_npu` does.
    bool marksIssue = false;
    /// Set if the file names the slice. Otherwise the slice is found by track and time.
    Maybe<SliceId> slice;
};

struct CounterPoint {
    Nanoseconds time{};
    double value = 0;
    TrackId track = 0;
};

/// The results of a dialect's rules, which run after the whole file is read. The lists are sorted by slice.
struct DialectFindings {
    /// For each slice, whether a rule matched. Empty if no dialect applies.
    std::vector<bool> isKnown;
    std::vector<MarkedRange> ranges;
    /// The op name of each launch that records its own op.
    std::vector<std::pair<SliceId, StringId>> ops;
};

/// The events of one chunk, or of all chunks so far, grouped by kind and in file order. Work that relates several
/// events is left to `assembleSource`.
struct EventSet {
    std::size_t eventCount = 0;
    Diagnostics diagnostics;
    StringPool strings;
    RecordStore records;
    TrackTable tracks;
    BlockVector<RawSlice> slices;
    BlockVector<SliceValues> sliceValues;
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

    /// The records of both sets must be sealed.
    void append(EventSet later);
    /// The earliest and the latest start time, outliers included. Nothing if no event has a time.
    [[nodiscard]] std::optional<std::pair<Nanoseconds, Nanoseconds>> extent() const;
};

/// Leaves `points` empty.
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
/// The number that directly follows the first `marker` in `text`.
Maybe<std::int64_t> numberAfter(std::string_view text, std::string_view marker);

} // namespace kernlane
