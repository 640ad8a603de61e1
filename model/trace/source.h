#pragma once

#include "model/base/block_vector.h"
#include "model/base/diagnostics.h"
#include "model/base/maybe.h"
#include "model/base/string_pool.h"
#include "model/base/time.h"
#include "model/trace/exported_scope.h"
#include "model/trace/launch_store.h"
#include "model/trace/missing_work.h"
#include "model/trace/record_store.h"
#include "model/vendors/tenstorrent/op_test.h"
#include "model/vendors/tpu/llo_event.h"

#include <array>
#include <map>
#include <optional>
#include <span>

namespace kernlane {

using TrackId = std::uint32_t;

/// As wide as a TrackId, since on Windows bit-fields share a word only if their types are alike.
enum class SliceForm : std::uint32_t { // NOLINT(performance-enum-size)
    Complete,
    Instant,
    /// It began and never ended, and is drawn to the end of the trace.
    Unfinished,
    /// Drawn with no length.
    UnknownDuration,
    /// With no usable start, it is in no lane.
    Unplaced,
    UnplacedAndUntimed,
};

inline constexpr std::size_t mostTracks = 1U << 24U;

/// What the timeline draws.
struct Slice {
    Picoseconds start{};
    Picoseconds duration{};
    StringId name{};
    StringId category{};
    Maybe<RecordId> record;
    TrackId track : 24 = 0;
    SliceForm form : 8 = SliceForm::Complete;

    [[nodiscard]] Picoseconds end() const { return start + duration; }
    [[nodiscard]] bool isPlaced() const { return form < SliceForm::Unplaced; }
    /// Whether `duration` was measured.
    [[nodiscard]] bool isTimed() const { return form == SliceForm::Complete || form == SliceForm::Unplaced; }
};
static_assert(sizeof(Slice) == 32, "slices are most of a big trace's memory");

/// Slices that do not overlap, in time order, so both their starts and their ends are sorted.
using Lane = std::vector<SliceId>;

struct CounterSample {
    Picoseconds time{};
    double value = 0;
};

/// A thread, a stream or one series of a counter.
struct Track {
    std::string name;
    std::vector<Lane> lanes;
    std::vector<CounterSample> samples;
};

/// A process or a device.
struct TrackGroup {
    std::string name;
    bool isDevice = false;
    std::vector<TrackId> tracks;
};

/// An arrow that the file draws between two slices.
struct Flow {
    SliceId from = 0;
    SliceId to = 0;
};

inline constexpr std::array launchKinds{LaunchKind::Compute, LaunchKind::Communication, LaunchKind::Memory};
std::string_view kindName(LaunchKind kind);

/// A column of the launch table that only some formats fill.
struct VendorColumn {
    std::string_view name;
    std::string_view title;
    std::string_view description;
    bool isNumber = false;

    /// Whether it tells how a kernel was compiled or launched, as against what data the kernel worked on.
    [[nodiscard]] bool isLaunchSetting() const;
};

/// A launch as Ascend's per-shape comparison script sees it. Integer times cannot give that script's sums.
struct ScriptLaunch {
    StringId kernel{};
    StringId shapeKey{};
    /// Where the simulator took the time from.
    StringId origin{};
    double microseconds = 0;

    void translateStrings(const PerString<StringId>& newIds);
};

/// One end of a Signpost.
struct SignpostEdge {
    /// Orders the edges of one Source: a time, or a row where the rows tell the order.
    std::int64_t order = 0;
    /// The first launch issued at or after this edge.
    LaunchIndex nextLaunch = 0;
    /// Where the timeline draws it.
    Maybe<Picoseconds> time;
};

/// A named point or range in the issue order. A point begins where it ends.
struct Signpost {
    StringId name{};
    /// Its number among those of its name and device, from 0.
    std::uint32_t occurrence = 0;
    SignpostEdge begin;
    SignpostEdge end;
    bool isRange = false;
    Maybe<std::int64_t> step;
    Maybe<RecordId> record;
    /// Known for a range on one device, such as a run of a program. It bounds that device's launches and no others.
    Maybe<std::int64_t> device;
    /// The launches between its edges that are another device's.
    LaunchIndex foreignLaunches = 0;

    [[nodiscard]] LaunchIndex launchCount() const { return end.nextLaunch - begin.nextLaunch - foreignLaunches; }
};

/// An op that a chip ran but that was not timed. It is no launch, yet the ops of a mesh only line up with it in place.
struct UntimedOp {
    /// As in SignpostEdge.
    std::int64_t order = 0;
    LaunchIndex nextLaunch = 0;
    StringId kernel{};
    Maybe<std::int64_t> device;
    Maybe<Picoseconds> issued;
};

/// The length of one mark in a Source that has an order but no times.
inline constexpr Picoseconds ordinalStep = unitUs.length;

/// All that one file holds. A reader fills it; in a Trace it no longer changes.
struct Source {
    /// As shown to the user: "run.zip/rank-0.json".
    std::string name;
    /// The further files that it was read from, where a profiler writes one for each kind of event.
    std::vector<std::string> companions;
    std::string_view format;
    Maybe<std::int64_t> rank;
    Maybe<std::int64_t> worldSize;
    std::string deviceModel;
    std::string host;
    /// Those that are on, with commas between. Nothing if the file would not tell.
    std::optional<std::string> profilerOptions;
    /// By library.
    std::map<std::string, std::string> versions;
    /// Equal, and not empty, in files that are parts of one recording.
    std::string recording;
    /// When the profiler began, if it tells. Files that differ in it are no copies of each other.
    Maybe<Nanoseconds> captureStart;

    /// The file's own clock at time 0.
    Maybe<Nanoseconds> origin;
    Maybe<Picoseconds> span;
    /// The file has no times: slices and span are counted in `ordinalStep`s, and must never be shown as times.
    bool isOrdinal = false;
    std::size_t eventCount = 0;
    bool isCutShort = false;
    /// It is an export that lacks launches within its span, so a time with none need not be idle.
    bool isFiltered = false;
    MissingWork missing;
    Diagnostics diagnostics;

    StringPool strings;
    RecordStore records;

    BlockVector<Slice> slices;
    /// The arguments of the events that ended slices, sorted by slice.
    std::vector<std::pair<SliceId, RecordId>> endRecords;
    std::vector<Track> tracks;
    /// In the order in which they are shown.
    std::vector<TrackGroup> trackGroups;
    std::vector<Flow> flows;

    /// In issue order.
    LaunchStore launches;
    /// The launches before this one were issued before the recording began, and lie in no window or step.
    LaunchIndex firstRecordedLaunch = 0;
    /// Empty, or parallel to launches that have no times: a hash of when and by which process each was logged.
    std::vector<std::uint32_t> launchStamps;
    std::vector<VendorColumn> vendorColumns;
    /// By grid and block, the text that stands in for a shape. Empty unless the format records no shapes.
    std::map<std::pair<StringId, StringId>, StringId> gridShapes;
    /// Each op appears once for every chip, and `--merge-devices` applies.
    bool isMesh = false;
    std::vector<UntimedOp> untimedOps;
    bool isSimulated = false;
    /// Whether `scriptLaunches` is filled, in file order.
    bool hasScriptFigures = false;
    BlockVector<ScriptLaunch> scriptLaunches;
    /// Empty, or parallel to the launches.
    std::vector<OpTest> opTests;
    /// By hash: the record with a kernel's source, IR and options.
    std::map<StringId, RecordId> compilations;
    /// By kernel: each setting that differs between its launches, with its values.
    std::map<StringId, std::vector<std::pair<std::string, std::string>>> launchDifferences;

    /// In the order of their beginnings.
    std::vector<Signpost> signposts;
    /// Steps that issued launches, but whose signposts were cut away.
    std::vector<std::int64_t> unmarkedSteps;
    /// In the export of a scope, each step's elapsed time in the whole recording, which the rest cannot tell.
    std::map<std::int64_t, TimeRange> exportedStepTimes;
    std::optional<ExportedScope> exportedScope;

    std::vector<LloLine> lloLines;
    /// In the order of their slices.
    BlockVector<LloEvent> lloEvents;

    /// It is an export that lacks launches, and does not tell when they ran.
    [[nodiscard]] bool lacksLaunchTimes() const { return isFiltered && !exportedScope; }
    [[nodiscard]] bool isDrawn(const Launch& launch) const { return launch.slice && slices[*launch.slice].isPlaced(); }
};

/// Whether the Source's origin is a date, so that it can be set against another's.
bool isOnWallClock(const Source& source);

/// Fills `source.gridShapes`, unless a launch has a shape.
void useGridsAsShapes(Source& source);
/// The launch's shape, or what stands in for it.
StringId shapeOrGrid(const Source& source, const Launch& launch);

/// Frees all that `kernels`, `steps` and `compare` do not need, which is the timeline and the records. The Source has
/// no op tests.
void keepLaunchesOnly(Source& source);

/// Draws a launch that has a start, for formats whose launches are not slices already.
void addLaunchSlice(Source& source, Launch& launch, TrackId track);

/// Sorts the launches by host time, or by their own start where that is unknown; ties keep their order. The first
/// `source.firstRecordedLaunch` stay in front.
void sortLaunchesByIssueTime(Source& source);

/// A signpost in a Source whose issue order is time. `placeSignpostsByTime` ties it to the launches.
Signpost timedSignpost(StringId name, Picoseconds begin, Maybe<Picoseconds> end);
/// Sorts the signposts and finds their places among launches that are sorted by issue time.
void placeSignpostsByTime(Source& source);
/// Gives each launch that has no step yet the step that issued it. Steps of one device are left out.
void assignSteps(Source& source);
void numberSignposts(Source& source);

/// Distinct and rising.
std::vector<std::int64_t> stepNumbers(const Source& source);
std::vector<std::int64_t> deviceNumbers(const Source& source);

} // namespace kernlane
