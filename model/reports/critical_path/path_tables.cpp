#include "model/base/errors.h"
#include "model/reports/critical_path/critical_path.h"
#include "model/reports/critical_path/host_activity.h"
#include "model/scope/call_stacks.h"
#include "model/table/table_builder.h"
#include "model/trace/python_frames.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kernlane {
namespace {

std::string_view nameOfSlice(const Trace& trace, SliceRef ref)
{
    return trace.source(ref.source).strings[trace.slice(ref).name];
}

FrameKind kindOfSlice(const Trace& trace, SliceRef ref)
{
    return frameKindOf(nameOfSlice(trace, ref), trace.source(ref.source).strings[trace.slice(ref).category]);
}

void addSlicesOfSegment(const Trace& trace, const PathSegment& segment, std::vector<SliceRef>& slices)
{
    if (const std::optional<SliceRef> slice
        = segment.launch && segment.isLaunch() ? trace.sliceOf(*segment.launch) : segment.call) {
        slices.push_back(*slice);
    }
}

PathTable stepsOfPaths(const CriticalPathsPtr& paths)
{
    using enum ColumnType;
    const Trace& trace = *paths->selection->trace;
    TableBuilder table(paths, paths->steps);
    table.add("step", "Step", Identifier, "Empty for the path of a whole scope", &StepPath::step);
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [&trace](const StepPath& path) { return toCell(trace.processes()[path.process].rank); });
    table.add("length_ns", "Length", Duration,
        "From the step's beginning on the host to the later of its end and its last launch's end",
        [](const StepPath& path) { return path.time.length(); });
    constexpr std::array<std::pair<std::string_view, std::string_view>, pathPartNames.size()> parts{
        {{"Host", "The host runs, and the step waits for it"},
            {"Launch delay", "From a call to the start of its launch"}, {"Compute", "Compute launches on the path"},
            {"Communication", "Communication launches on the path"}, {"Copies", "Copies and memsets on the path"},
            {"Between launches", "From the end of a launch to the start of the one that waits for it"},
            {"Sync return", "From the end of a launch to the return of the call that waits for it"},
            {"Earlier work", "The device is still busy with launches from before the step"},
            {"Unexplained", "Gaps of over 1 ms before a launch, with no known cause"}}};
    for (std::size_t part = 0; part < parts.size(); ++part) {
        table.add(std::string(pathPartNames.at(part)) + "_ns", parts.at(part).first, Duration, parts.at(part).second,
            [part](const StepPath& path) { return path.parts.at(part); });
    }
    table.add("elapsed_ns", "Elapsed", Duration, "The step time, which leaves out earlier work",
        [](const StepPath& path) { return path.elapsed; });
    table.add("bound", "Bound", Text, "Whichever of the host, the device and communication has most of the path",
        [](const StepPath& path) { return toCell(boundOfPath(path.parts)); });
    table.add("launches", "Launches", Count, "The launches on the path", [](const StepPath& path) {
        return std::int64_t{std::ranges::count_if(path.segments, &PathSegment::isLaunch)};
    });
    table.add("inferred_waits", "Inferred waits", Count, "Waits on the path that the trace does not record",
        [](const StepPath& path) {
            return std::int64_t{std::ranges::count_if(path.segments, &PathSegment::isInferred)};
        });
    return {table.take(), [paths, &trace](std::uint32_t row) {
                std::vector<SliceRef> slices;
                for (const PathSegment& segment : paths->steps[row].segments) {
                    addSlicesOfSegment(trace, segment, slices);
                }
                return slices;
            }};
}

PathTable segmentsOfPaths(const CriticalPathsPtr& paths)
{
    using enum ColumnType;
    using Row = std::pair<const StepPath*, const PathSegment*>;
    const Trace& trace = *paths->selection->trace;
    std::vector<Row> rows;
    for (const StepPath& path : paths->steps) {
        std::ranges::transform(
            path.segments, std::back_inserter(rows), [&](const PathSegment& each) { return Row(&path, &each); });
    }
    TableBuilder<Row> table(rows, paths);
    table.add("step", "Step", Identifier, "Empty for the path of a whole scope",
        [](const Row& row) { return toCell(row.first->step); });
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [&trace](const Row& row) { return toCell(trace.processes()[row.first->process].rank); });
    table.add("start_ns", "Start", Timestamp, "From the trace's start",
        [](const Row& row) { return row.second->time.begin; });
    table.add("duration_ns", "Duration", Duration, "The time on the path",
        [](const Row& row) { return row.second->time.length(); });
    table.add("part", "Part", Text, "What the time goes to",
        [](const Row& row) { return pathPartNames.at(static_cast<std::size_t>(row.second->part)); });
    table.add("name", "Name", KernelName, "The kernel that runs or that follows, or the call that waits",
        [&trace](const Row& row) {
            const PathSegment& segment = *row.second;
            if (segment.launch) {
                return toCell(trace.text(*segment.launch, &Launch::kernel));
            }
            return segment.call ? toCell(nameOfSlice(trace, *segment.call)) : Cell();
        });
    table.add("remark", "Remark", Text, "Whether the wait is inferred",
        [](const Row& row) { return row.second->isInferred ? Cell("inferred") : Cell(); });
    return {table.take(), [paths, rows, &trace](std::uint32_t row) {
                std::vector<SliceRef> slices;
                addSlicesOfSegment(trace, *rows[row].second, slices);
                return slices;
            }};
}

/// A kernel, a host function or a waiting call, over all paths.
struct PathItem {
    std::string name;
    std::string caller;
    Picoseconds time{};
    std::size_t count = 0;
    std::size_t onPath = 0;
    std::size_t inferred = 0;
    std::optional<SliceRef> lastSlice;
    std::vector<SliceRef> slices;
};

class PathItems {
public:
    explicit PathItems(bool keepsSlices)
        : m_keepsSlices(keepsSlices)
    {
    }

    PathItem& named(const std::string& name, const std::string& caller = {})
    {
        return m_items.try_emplace({name, caller}, PathItem{name, caller}).first->second;
    }

    /// The item for a name of a Source. `labelOf` is called once for each.
    PathItem& ofName(std::uint32_t source, StringId name, const auto& labelOf)
    {
        PathItem*& item = m_known[std::uint64_t{source} << 32U | static_cast<std::uint32_t>(name)];
        item = item != nullptr ? item : &named(labelOf());
        return *item;
    }

    void add(PathItem& item, Picoseconds time, std::optional<SliceRef> slice) const
    {
        item.time += time;
        const bool isAgain = slice && std::exchange(item.lastSlice, slice) == slice;
        item.count += isAgain ? 0 : 1;
        if (slice && !isAgain && m_keepsSlices) {
            item.slices.push_back(*slice);
        }
    }

    PathTable table(const CriticalPaths& paths, PathList list)
    {
        using enum ColumnType;
        const auto rows = std::make_shared<std::vector<PathItem>>();
        std::ranges::transform(m_items, std::back_inserter(*rows), [](auto& each) { return std::move(each.second); });
        std::ranges::stable_sort(*rows, std::greater{}, &PathItem::time);
        TableBuilder columns(rows, *rows);
        columns.add("name", "Name", list == PathList::Kernels ? KernelName : Text,
            "The kernel, the host function or the call that waits", &PathItem::name);
        if (list == PathList::Waits) {
            columns.add("caller", "Caller", Text, "The outermost op and the innermost Python line around the call",
                &PathItem::caller);
        }
        columns.add("calls", "Calls", Count, "How often it occurs", &PathItem::count);
        columns.add("total_ns", "Total", Duration,
            list == PathList::Waits ? "How long the calls wait" : "Its time on the path", &PathItem::time);
        columns.add("share_pct", "Share", Share, "The total as a share of the steps' elapsed time",
            [whole = paths.elapsed](const PathItem& item) { return toCell(percentOf(item.time, whole)); });
        if (list == PathList::Waits) {
            columns.add(
                "on_path", "On the path", Count, "The calls whose wait is on the critical path", &PathItem::onPath);
            columns.add("inferred_waits", "Inferred", Count,
                "The calls for which the trace does not record what they await", &PathItem::inferred);
        }
        return {columns.take(), [rows](std::uint32_t row) { return (*rows)[row].slices; }};
    }

private:
    std::map<std::pair<std::string, std::string>, PathItem> m_items;
    std::unordered_map<std::uint64_t, PathItem*> m_known;
    bool m_keepsSlices;
};

std::string labelOfHostSlice(const Trace& trace, SliceRef ref)
{
    const std::string_view name = nameOfSlice(trace, ref);
    if (const std::optional<PythonFrame> frame = parsePythonFrame(name)) {
        return frame->label();
    }
    return name.starts_with(stepPrefix) || isServingMark(name) ? "(between ops)" : std::string(name);
}

void addHostItems(const CriticalPaths& paths, std::uint32_t process, PathItems& items, const std::stop_token& stop)
{
    const Trace& trace = *paths.selection->trace;
    std::vector<TimeRange> times;
    for (const StepPath& path : paths.steps) {
        for (const PathSegment& segment : path.process == process ? path.segments : std::span<const PathSegment>()) {
            times.insert(times.end(), segment.part == PathPart::Host ? 1 : 0, segment.time);
        }
    }
    chargeHostTime(trace, paths.threads[process], times, stop, [&](std::optional<SliceRef> slice, Picoseconds time) {
        const auto label = [&] { return labelOfHostSlice(trace, *slice); };
        items.add(slice ? items.ofName(slice->source, trace.slice(*slice).name, label) : items.named("(between ops)"),
            time, slice);
    });
}

void addDeviceItems(const Trace& trace, const StepPath& path, PathList list, PathItems& items)
{
    std::set<SliceRef> callsOnPath;
    for (const PathSegment& segment : path.segments) {
        if (segment.launch && segment.isLaunch() && list == PathList::Kernels) {
            const LaunchRef launch = *segment.launch;
            const auto label = [&] { return std::string(trace.text(launch, &Launch::kernel)); };
            items.add(items.ofName(launch.source, trace.field(launch, &Launch::kernel), label), segment.time.length(),
                trace.sliceOf(launch));
        } else if (segment.call) {
            callsOnPath.insert(*segment.call);
        }
    }
    for (const HostWait& wait : list == PathList::Waits ? path.waits : std::span<const HostWait>()) {
        PathItem& item = items.named(std::string(nameOfSlice(trace, wait.call)), callerOf(trace, wait.call));
        items.add(item, wait.time.length(), wait.call);
        item.onPath += callsOnPath.count(wait.call);
        item.inferred += wait.isInferred ? 1 : 0;
    }
}

} // namespace

std::string callerOf(const Trace& trace, SliceRef call)
{
    std::string op;
    std::string line;
    for (const SliceId slice : trace.parents(call.source).stackOf(call.slice)) {
        const SliceRef ref{call.source, slice};
        const FrameKind kind = kindOfSlice(trace, ref);
        op = kind == FrameKind::Op ? labelOfHostSlice(trace, ref) : op;
        line = kind == FrameKind::Function && line.empty() ? labelOfHostSlice(trace, ref) : line;
    }
    return op + (op.empty() || line.empty() ? "" : " in ") + line;
}

PathTable pathTable(const CriticalPathsPtr& paths, PathList list, bool keepsSlices, const std::stop_token& stop)
{
    if (list == PathList::Steps || list == PathList::Segments) {
        return list == PathList::Steps ? stepsOfPaths(paths) : segmentsOfPaths(paths);
    }
    PathItems items(keepsSlices);
    for (std::uint32_t process = 0; list == PathList::Host && process < paths->threads.size(); ++process) {
        addHostItems(*paths, process, items, stop);
    }
    for (const StepPath& path : list != PathList::Host ? paths->steps : std::span<const StepPath>()) {
        throwIfStopped(stop);
        addDeviceItems(*paths->selection->trace, path, list, items);
    }
    return items.table(*paths, list);
}

} // namespace kernlane
