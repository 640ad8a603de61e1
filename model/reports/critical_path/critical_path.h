#pragma once

#include "model/reports/critical_path/waits.h"
#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

enum class PathPart : std::uint8_t {
    Host,
    LaunchDelay,
    Compute,
    Communication,
    Memory,
    BetweenLaunches,
    SyncReturn,
    EarlierWork,
    Unexplained,
};

inline constexpr std::array<std::string_view, 9> pathPartNames{"host", "launch_delay", "compute", "communication",
    "memory", "between_launches", "sync_return", "earlier_work", "unexplained"};

struct PathSegment {
    TimeRange time;
    PathPart part = PathPart::Host;
    /// The launch that runs, or that follows the gap.
    std::optional<LaunchRef> launch;
    /// For the return from a wait, the call.
    std::optional<SliceRef> call;
    /// The wait that ends here is not recorded.
    bool isInferred = false;

    [[nodiscard]] bool isLaunch() const { return part >= PathPart::Compute && part <= PathPart::Memory; }
};

/// The chain that decides the length of one step on one rank.
struct StepPath {
    std::uint32_t process = 0;
    Maybe<std::int64_t> step;
    TimeRange time;
    Picoseconds elapsed{};
    /// When the work from before the step has ended, whether it was recorded or not.
    Picoseconds earlierWorkEnd{};
    /// In order, and without holes.
    std::vector<PathSegment> segments;
    std::array<Picoseconds, pathPartNames.size()> parts{};
    /// All waits of the host in the step, on the path or not.
    std::vector<HostWait> waits;
};

/// The time that the host, the device's own work and communication have in these parts.
std::array<Picoseconds, 3> boundTimes(const std::array<Picoseconds, pathPartNames.size()>& parts);
inline constexpr std::array<std::string_view, 3> boundNames{"host", "device", "communication"};
/// Empty if more time is unexplained than any of them has.
std::string_view boundOfPath(const std::array<Picoseconds, pathPartNames.size()>& parts);

struct CriticalPaths {
    SelectionPtr selection;
    /// By step, and then by Process. Without steps, each Process has one path for the whole scope.
    std::vector<StepPath> steps;
    /// By Process.
    std::vector<std::vector<std::pair<std::uint32_t, TrackId>>> threads;
    bool lacksRecords = false;
    /// The sum over the paths, by which shares are taken.
    Picoseconds elapsed{};
};

using CriticalPathsPtr = std::shared_ptr<const CriticalPaths>;

CriticalPathsPtr criticalPathsOf(const SelectionPtr& selection, const std::stop_token& stop);

/// One path through all of `time`, whatever the steps. It ends with the launch `last`, or else on the host.
StepPath pathThrough(const Trace& trace, const Waits& waits, TimeRange time, Maybe<std::uint32_t> last);

/// "aten::item in step · train.py:82": the outermost op and the innermost Python line around a call.
std::string callerOf(const Trace& trace, SliceRef call);

enum class PathList : std::uint8_t { Steps, Kernels, Host, Waits, Segments };

/// A table of the paths, with the slices that each row stands for on the timeline.
struct PathTable {
    Table table;
    std::function<std::vector<SliceRef>(std::uint32_t row)> slicesOf;
};

/// Without `keepsSlices`, a row of a list of kernels, host functions or waits stands for no slices.
PathTable pathTable(const CriticalPathsPtr& paths, PathList list, bool keepsSlices, const std::stop_token& stop);

/// What the report hands to its page. Only the list that was asked for is there, unless the audience is the screen.
struct PathResults {
    CriticalPathsPtr paths;
    PathList list = PathList::Steps;
    std::map<PathList, PathTable> tables;
};

} // namespace kernlane
