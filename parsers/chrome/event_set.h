#pragma once

#include "model/source.h"
#include "parsers/chrome/tensorcast.h"
#include "parsers/chrome/track_table.h"

namespace kernlane::chrome {

/// The fields of one event that mean something to us, as text that lasts until the parser's next run.
struct JsonEvent {
    std::string_view phase;
    std::string_view name;
    std::string_view category;
    std::string_view pid;
    std::string_view tid;
    std::string_view time;
    std::string_view duration;
    std::string_view id;
    std::string_view bindingPoint;
    std::string_view bindId;
    std::string_view flowIn;
    std::string_view flowOut;
    bool isLocalId = false;
    bool isEmpty = true;

    /// The whole `args` object, followed by what was picked from it.
    std::string_view arguments;
    std::string_view correlation;
    std::string_view device;
    std::string_view stream;
    std::string_view grid;
    std::string_view block;
    std::string_view inputDims;
    std::string_view inputTypes;
    std::string_view metadataValue;
    /// Set by any argument that only the TensorCast simulator writes.
    std::string_view simulation;
};

/// What Kineto means by a category.
enum class Role : std::uint8_t { Other, Kernel, MemoryOp, HostCall, HostOp, Annotation, DeviceAnnotation };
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
};

struct HostCall {
    std::int64_t correlation = 0;
    SliceId slice = 0;
};

struct DeviceEvent {
    SliceId slice = 0;
    Role role = Role::Kernel;
    StringId grid{};
    StringId block{};
    Maybe<std::int64_t> correlation;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> stream;
};

/// A `B` or an `E`, or their async kin.
struct SpanEdge {
    Nanoseconds time{};
    /// Edges pair within one channel: a thread, or an async id.
    std::uint64_t channel = 0;
    std::uint64_t offset = 0;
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
};

struct CounterPoint {
    Nanoseconds time{};
    double value = 0;
    TrackId track = 0;
};

/// Events sorted by what they mean, in file order: those of one chunk, or of all chunks so far. Whatever spans
/// events waits until the file has ended.
class EventSet {
public:
    /// `offset` is the event's place in the file.
    void add(const JsonEvent& event, std::uint64_t offset);
    void append(EventSet later);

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

private:
    /// Neighbouring events mostly share these, which spares looking them up.
    struct Recent {
        StringId process{};
        StringId thread{};
        Maybe<TrackId> track;
        StringId category{};
        Role role = Role::Other;
    };

    void addTimed(const JsonEvent& event, Nanoseconds time, std::uint64_t offset);
    void addComplete(const JsonEvent& event, Maybe<Nanoseconds> time, Place place);
    SliceId addSlice(const JsonEvent& event, RawSlice slice, TrackId track);
    void addFlowPoint(const JsonEvent& event, Nanoseconds time);
    void addCounter(const JsonEvent& event, Nanoseconds time, Place place);
    void addLabel(const JsonEvent& event);
    Maybe<RecordId> recordOf(const JsonEvent& event);
    TrackId threadTrack(const JsonEvent& event);
    TrackId asyncTrack(const JsonEvent& event);

    Recent m_recent;
};

} // namespace kernlane::chrome
