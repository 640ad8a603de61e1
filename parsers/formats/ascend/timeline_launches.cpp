#include "parsers/formats/ascend/timeline_launches.h"

#include "model/base/json_view.h"
#include "model/base/sorting.h"
#include "parsers/format.h"
#include "parsers/formats/ascend/task_rules.h"

#include <algorithm>

namespace kernlane {
namespace {

enum class NpuLane : std::uint8_t {
    None,
    Stream,
    /// A communication group's thread, on which each slice is a collective.
    Collectives,
    /// Another thread of the same process, which mostly repeats the tasks of the collectives.
    CollectiveTasks,
};

std::vector<NpuLane> npuLanesOf(const TrackTable& tracks, const StringPool& strings)
{
    std::vector<NpuLane> lanes(tracks.size());
    for (TrackId track = 0; track < tracks.size(); ++track) {
        const TrackKey& key = tracks.key(track);
        const std::string_view process
            = key.kind == TrackKind::Thread ? strings[tracks.label(TrackLabel::Field::ProcessName, key.process)] : "";
        const auto thread = [&] { return strings[tracks.label(TrackLabel::Field::ThreadName, key.process, key.part)]; };
        if (process == "Ascend Hardware" && !thread().starts_with("Step Trace")) {
            lanes[track] = NpuLane::Stream;
        } else if (process == "HCCL" || process == "Communication") {
            lanes[track] = thread().ends_with("Communication") ? NpuLane::Collectives : NpuLane::CollectiveTasks;
        }
    }
    return lanes;
}

/// Decoding arguments is slow, so the result for the first task of each name is kept in `cached`.
bool isOperatorTask(const Slice& task, std::string_view name, RecordStore::Reader& records, std::optional<bool>& cached)
{
    if (!cached) {
        cached
            = ascend::runsOperator(name, task.record ? JsonView(records.json(*task.record))["Task Type"].text() : "");
    }
    return *cached;
}

/// The op that issues a launch is CANN's own, such as `aclnnAddmm`. The shapes are on PyTorch's op around it.
void inheritShapes(BlockVector<HostOp>& hostOps, const Source& source)
{
    std::vector<std::vector<HostOp*>> opsOfTrack(source.tracks.size());
    for (HostOp& op : hostOps) {
        if (source.slices[op.slice].isPlaced()) {
            opsOfTrack[source.slices[op.slice].track].push_back(&op);
        }
    }
    const auto sliceOf = [&](const HostOp* op) -> const Slice& { return source.slices[op->slice]; };
    for (std::vector<HostOp*>& ops : opsOfTrack) {
        sortMostlyOrdered(ops, [&](const HostOp* op) { return std::pair(sliceOf(op).start, -sliceOf(op).duration); });
        std::vector<const HostOp*> withShapes;
        for (HostOp* op : ops) {
            while (!withShapes.empty() && sliceOf(withShapes.back()).end() <= sliceOf(op).start) {
                withShapes.pop_back();
            }
            if (op->dims != StringId::Empty) {
                withShapes.push_back(op);
            } else if (!withShapes.empty()) {
                op->dims = withShapes.back()->dims;
                op->types = withShapes.back()->types;
            }
        }
    }
}

Launch npuLaunchOf(const TrackTable& tracks, Source& source, SliceId id, NpuLane lane)
{
    const TrackKey& track = tracks.key(source.slices[id].track);
    Launch launch = launchOf(source, id);
    const std::string_view name = source.strings[launch.kernel];
    launch.device = trailingNumber(source.strings[tracks.label(TrackLabel::Field::ProcessLabels, track.process)]);
    launch.stream = lane == NpuLane::Stream ? trailingNumber(source.strings[track.part]) : std::nullopt;
    launch.kind = lane == NpuLane::Stream ? ascend::kindOfOperator(name) : LaunchKind::Communication;
    if (launch.kind == LaunchKind::Communication) {
        launch.kernel = source.strings.intern(ascend::withoutInstanceNumbers(name));
    }
    return launch;
}

} // namespace

void addAscendLaunches(EventSet& events, std::vector<IssueFlow> flows, Source& source, IssuesByTrack& issues)
{
    const std::vector<NpuLane> lanes = npuLanesOf(events.tracks, source.strings);
    if (std::ranges::count(lanes, NpuLane::Stream) == 0) {
        return;
    }
    source.format = formatNames::ascendTraceView;
    std::ranges::stable_sort(flows, {}, &IssueFlow::deviceSlice);
    PerString<std::optional<bool>> cache(source.strings);
    RecordStore::Reader records(source.records);
    ascend::UncountedTasks uncounted;
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        const Slice& slice = source.slices[id];
        const NpuLane lane = lanes[slice.track];
        if (lane == NpuLane::None || slice.form == SliceForm::Instant) {
            continue;
        }
        // A slice with one of PyTorch's categories is a launch already.
        const Role role = roleOf(source.strings[slice.category]);
        const std::string_view name = source.strings[slice.name];
        if (role == Role::Kernel || role == Role::MemoryOp
            || (lane == NpuLane::CollectiveTasks && !name.starts_with("hcom_"))) {
            continue;
        }
        if (lane == NpuLane::Stream && !isOperatorTask(slice, name, records, cache[slice.name])) {
            uncounted.add(name, slice.duration);
            continue;
        }
        Launch launch = npuLaunchOf(events.tracks, source, id, lane);
        const auto flow = std::ranges::lower_bound(flows, id, {}, &IssueFlow::deviceSlice);
        if (flow != flows.end() && flow->deviceSlice == id) {
            launch.issued = flow->time;
            issues[flow->hostTrack].push_back(
                {{flow->time, flow->time}, static_cast<LaunchIndex>(source.launches.size())});
        }
        source.launches.add(launch);
    }
    uncounted.report(source.diagnostics);
    inheritShapes(events.hostOps, source);
}

} // namespace kernlane
