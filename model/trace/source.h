#pragma once

#include "model/base/block_vector.h"
#include "model/base/diagnostics.h"
#include "model/base/maybe.h"
#include "model/base/string_pool.h"
#include "model/base/time.h"
#include "model/trace/attachments.h"
#include "model/trace/columns.h"
#include "model/trace/launch_store.h"
#include "model/trace/needs.h"
#include "model/trace/record_store.h"
#include "model/trace/serving_marks.h"

#include <array>
#include <list>
#include <map>
#include <optional>
#include <span>

namespace kernlane {

using TrackId = std::uint32_t;

enum class SliceForm : std::uint8_t {
    Complete,
    Instant,
    /// The slice began and never ended, and is drawn to the end of the trace.
    Unfinished,
    /// Drawn with no length.
    UnknownDuration,
    /// The slice has no usable start, so it is in no lane.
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

/// The values of a slice's optional columns, from `internValues`.
struct SliceValues {
    SliceId slice = 0;
    StringId values{};

    void translateStrings(const auto& newId) { values = newId(values); }
};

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

/// One end of a Signpost.
struct SignpostEdge {
    /// Orders the edges of one Source: a time, or a row number in a file whose rows are in issue order.
    std::int64_t order = 0;
    /// The first launch issued at or after this edge.
    LaunchIndex nextLaunch = 0;
    /// Where the timeline draws it.
    Maybe<Picoseconds> time;
};

/// A named point or range in the issue order. A point begins where it ends.
struct Signpost {
    StringId name{};
    /// The signpost's index among the signposts with the same name and device.
    std::uint32_t occurrence = 0;
    SignpostEdge begin;
    SignpostEdge end;
    Maybe<std::int64_t> step;
    /// Known for a range on one device, such as a run of a program. It bounds that device's launches and no others.
    Maybe<std::int64_t> device;
    Maybe<RecordId> record;
    /// How many of the launches between its edges ran on another device.
    LaunchIndex foreignLaunches : 31 = 0;
    bool isRange : 1 = false;

    [[nodiscard]] LaunchIndex launchCount() const { return end.nextLaunch - begin.nextLaunch - foreignLaunches; }
};
static_assert(sizeof(Signpost) == 80, "NVTX ranges make signposts most of the memory for an Nsight export");

/// Device work for which a Source has evidence, but no launches. Times count from the Source's origin.
struct MissingWork {
    /// The starts of the launch calls whose kernels the profiler lost, in rising order.
    std::vector<Picoseconds> lostCalls;
    /// The starts of the launch calls whose kernels were still queued when the recording stopped.
    std::vector<Picoseconds> queuedCalls;
    /// The profiler itself reports that it dropped events.
    bool isReportedByProfiler = false;
    /// The time of the slices that look like device work but are not launches, as a share of the launches' time.
    double uncountedShare = 0;
    /// The time in which the first launches waited behind work from before the recording.
    std::optional<TimeRange> unrecorded;
};

/// When a device ran launches of one kind that an export left out. Nothing else is known about these launches.
struct OmittedWork {
    Maybe<std::int64_t> device;
    LaunchKind kind = LaunchKind::Compute;
    /// Rising and disjoint.
    std::vector<TimeRange> times;
};

/// What the export of a scope records of the whole recording, so that its steps and gaps are those of the scope. Times
/// count from the Source's origin.
struct ExportedScope {
    /// The scope's elapsed time in the Source's process.
    std::vector<TimeRange> elapsed;
    /// Whether the scope had a filter that drops or merges single launches.
    bool filtersLaunches = false;
    /// The time that each step's signposts cover. The export lacks a signpost that begins before the scope.
    std::map<std::int64_t, TimeRange> markedSteps;
    std::vector<OmittedWork> omitted;
};

/// What a file records of its device, beyond the name.
struct DeviceFacts {
    /// "9.4".
    std::string capability;
    Maybe<std::int64_t> cores;
    Maybe<std::int64_t> memoryBytes;
    /// The peak rates, or 0.
    double teraflops = 0;
    double gigabytesPerSecond = 0;
};

/// PyTorch's name for a step, which the step's number follows.
inline constexpr std::string_view stepPrefix = "ProfilerStep#";

/// The length of one mark in a Source that has an order but no times.
inline constexpr Picoseconds ordinalStep = unitUs.length;

/// Everything that one file holds. A reader fills the Source, which no longer changes once it is in a Trace.
struct Source {
    /// As shown to the user: "run.zip/rank-0.json".
    std::string name;
    /// The other files that this Source was read from, where a profiler writes one for each kind of event.
    std::vector<std::string> companions;
    /// The capture traces in which its graph replays were looked up.
    std::vector<std::string> captureFiles;
    std::string_view format;
    Maybe<std::int64_t> rank;
    Maybe<std::int64_t> worldSize;
    std::string deviceModel;
    DeviceFacts deviceFacts;
    std::string host;
    /// The profiler options that were on, separated by commas. Nothing if the format does not record them.
    std::optional<std::string> profilerOptions;
    /// The version of each library, by its name.
    std::map<std::string, std::string> versions;
    /// Equal, and not empty, in files that are parts of one recording.
    std::string recording;
    /// When the profiler began. Files with different capture starts are never copies of each other.
    Maybe<Nanoseconds> captureStart;

    /// The file's own clock at time 0.
    Maybe<Nanoseconds> origin;
    Maybe<Picoseconds> span;
    /// The file has no times: slices and span are counted in `ordinalStep`s, and must never be shown as times.
    bool isOrdinal = false;
    std::size_t eventCount = 0;
    bool isCutShort = false;
    /// The file is an export that lacks some launches within its span, so a time with no launch need not be idle.
    bool isFiltered = false;
    MissingWork missing;
    Diagnostics diagnostics;

    StringPool strings;
    RecordStore records;

    BlockVector<Slice> slices;
    /// The arguments of the events that ended slices, sorted by slice.
    std::vector<std::pair<SliceId, RecordId>> endRecords;
    ColumnKeys sliceColumns;
    /// Sorted by slice, and only for the slices that have a value.
    std::vector<SliceValues> sliceValues;
    std::vector<Track> tracks;
    /// In the order in which they are shown.
    std::vector<TrackGroup> trackGroups;
    std::vector<Flow> flows;

    /// In issue order.
    LaunchStore launches;
    /// The launches before this one were issued before the recording began, and lie in no signpost range or step.
    LaunchIndex firstRecordedLaunch = 0;
    /// The optional columns that this file's launches have, in the order in which tables show them.
    ColumnKeys launchColumns;
    /// What the load was asked to keep.
    Needs loaded;
    /// Owns the names, titles and descriptions of the columns that an export declares.
    std::list<std::string> columnTexts;
    /// By grid and block, the text that stands in for a shape. Empty unless the format records no shapes.
    std::map<std::pair<StringId, StringId>, StringId> gridShapes;
    /// Each op appears once for every chip, and `--merge-devices` applies.
    bool isMesh = false;
    /// The file records the capture of graphs, and no work that replays them.
    bool isCaptureTrace = false;
    /// The durations are a simulator's predictions.
    bool isSimulated = false;
    /// Each launch is a test of one op, which passed or failed.
    bool isTestReport = false;

    /// In the order of their beginnings.
    std::vector<Signpost> signposts;
    /// Steps that issued launches, but whose signposts were cut away.
    std::vector<std::int64_t> unmarkedSteps;
    /// By number, the steps that a serving engine marked.
    std::map<std::int64_t, StepLoad> stepLoads;
    /// When the engine waited for requests, by the number of the step that ends the wait or that would have.
    std::map<std::int64_t, TimeRange> requestWaits;
    /// In the export of a scope, each step's elapsed time, which can only be computed from the whole recording.
    std::map<std::int64_t, TimeRange> exportedStepTimes;
    std::optional<ExportedScope> exportedScope;

    Attachments attachments;

    /// Whether the file is an export that lacks some launches and does not record when they ran.
    [[nodiscard]] bool lacksLaunchTimes() const { return isFiltered && !exportedScope; }
    [[nodiscard]] bool isDrawn(const Launch& launch) const { return launch.slice && slices[*launch.slice].isPlaced(); }
    /// Throws std::logic_error if the load did not keep the column, whose values would otherwise pass for unknown.
    void requireLoaded(const ColumnKey& column) const;
    /// Unknown also if this Source lacks the column. model/trace/column_access.h has the typed form.
    [[nodiscard]] ColumnValue launchValue(LaunchIndex launch, const ColumnKey& column) const;
    [[nodiscard]] ColumnValue sliceValue(SliceId slice, const ColumnKey& column) const;
};

/// Whether the Source's origin is a date, so that it can be aligned with another Source.
bool isOnWallClock(const Source& source);

/// Fills `source.gridShapes`, unless a launch has a shape.
void useGridsAsShapes(Source& source);
/// The launch's shape, or what stands in for it.
StringId shapeOrGrid(const Source& source, const Launch& launch);

/// Drops the optional columns that are not needed. The loader does so for any number of files, so that a report that
/// forgets to ask for a column lacks it on one rank too.
void keepNeededColumns(Source& source, const Needs& needs);
/// Frees the timeline and the records, and packs the launches with the columns that remain. It leaves a Source whole if
/// an analysis of its launches or of its slice columns would give another result.
void keepLaunchesOnly(Source& source);

/// Draws a launch that has a start, for formats whose launches are not slices already.
void addLaunchSlice(Source& source, Launch& launch, TrackId track);

/// Sorts the launches by host time, or by their own start where that is unknown; ties keep their order. The first
/// `source.firstRecordedLaunch` stay in front.
void sortLaunchesByIssueTime(Source& source);
/// The first launch issued at or after `time`. The launches must be sorted by issue time.
LaunchIndex firstIssuedFrom(const Source& source, Picoseconds time);

/// A signpost in a Source whose issue order is time. `placeSignpostsByTime` ties it to the launches.
Signpost timedSignpost(StringId name, Picoseconds begin, Maybe<Picoseconds> end);
/// Sorts the signposts and sets `nextLaunch` in their edges. The launches must be sorted by issue time.
void placeSignpostsByTime(Source& source);
/// Gives each launch that has no step yet the step that issued it. Steps of one device are left out.
void assignSteps(Source& source);
void numberSignposts(Source& source);

/// Distinct and sorted.
std::vector<std::int64_t> stepNumbers(const Source& source);
std::vector<std::int64_t> deviceNumbers(const Source& source);

} // namespace kernlane
