#include "model/reports/gaps/idle_gaps.h"

#include "model/base/errors.h"
#include "model/reports/steps/elapsed_time.h"
#include "model/scope/slice_scope.h"
#include "model/table/table_builder.h"
#include "model/trace/lanes.h"

#include <algorithm>

namespace kernlane {
namespace {

Maybe<std::int64_t> stepAt(const std::vector<StepTime>& steps, Picoseconds time)
{
    const auto step = std::ranges::find_if(
        steps, [time](const StepTime& each) { return each.elapsed && each.elapsed->contains(time); });
    return step != steps.end() ? step->number : Maybe<std::int64_t>();
}

bool isLaunchOfTrace(const DeviceTimeline::Entry* launch) { return launch != nullptr && !launch->isOmitted; }

/// Launches overlap, so a gap begins at the end of the earlier launch that ended last. That launch is null for the time
/// before the first launch, and the next launch is null for the time after the last.
void forEachNeighbourPair(const DeviceTimeline& device, const auto& visit)
{
    const DeviceTimeline::Entry* endsLast = nullptr;
    for (const DeviceTimeline::Entry& launch : device.work->launches) {
        visit(device.device, endsLast, &launch);
        endsLast = endsLast == nullptr || launch.time.end >= endsLast->time.end ? &launch : endsLast;
    }
    visit(device.device, endsLast, nullptr);
}

void addGapsOfProcess(
    const Selection& selection, std::uint32_t process, std::vector<IdleGap>& gaps, const std::stop_token& stop)
{
    using Entry = DeviceTimeline::Entry;
    const SliceScope scope(selection);
    const bool hasElapsedTime = whyElapsedTimeHasNoMeaning(*selection.trace).empty();
    const bool needsKeptNeighbours = !hasElapsedTime || filtersLaunches(selection, process);
    const Intervals elapsed
        = hasElapsedTime ? elapsedTimeOf(selection, process) : Intervals({{Picoseconds::min(), Picoseconds::max()}});
    const auto isKept = [&](const Entry* launch) {
        return isLaunchOfTrace(launch) ? scope.keeps(launch->ref) : launch == nullptr && hasElapsedTime;
    };
    const auto addBetween = [&](Maybe<std::int64_t> device, const Entry* before, const Entry* after) {
        throwIfStopped(stop);
        const TimeRange gap{before != nullptr ? before->time.end : Picoseconds::min(),
            after != nullptr ? after->time.begin : Picoseconds::max()};
        if (gap.begin >= gap.end || (needsKeptNeighbours && !(isKept(before) && isKept(after)))) {
            return;
        }
        for (auto range = std::ranges::upper_bound(elapsed.ranges(), gap.begin, {}, &TimeRange::end);
            range != elapsed.ranges().end() && range->begin < gap.end; ++range) {
            gaps.push_back({{std::max(gap.begin, range->begin), std::min(gap.end, range->end)},
                (after != nullptr ? after : before)->ref, gap.end <= range->end && isLaunchOfTrace(after), device});
        }
    };
    for (const DeviceTimeline& device : deviceTimelines(selection, process)) {
        if (!device.isCopyOnly) {
            forEachNeighbourPair(device, addBetween);
        }
    }
}

/// Intersection over union: 1 if the ranges are equal.
double overlapRatio(TimeRange one, TimeRange other)
{
    const Picoseconds shared = std::min(one.end, other.end) - std::max(one.begin, other.begin);
    return percentOf(shared, hull(one, other).length()).value_or(0) / 100;
}

/// An event that covers half of the gap contains the gap's midpoint, so each lane has only one candidate.
void findHostEventIn(const Trace& trace, std::uint32_t index, IdleGap& gap, double& best)
{
    const Source& source = trace.source(index);
    const Picoseconds middle = gap.time.begin + gap.time.length() / 2 - trace.offset(index);
    for (const TrackGroup& group : source.trackGroups) {
        for (const TrackId track : group.isDevice ? std::span<const TrackId>() : group.tracks) {
            for (const Lane& lane : source.tracks[track].lanes) {
                const auto slice = firstEndingFrom(source, lane, middle);
                const double score = slice != lane.end() ? overlapRatio(trace.timeOf({index, *slice}), gap.time) : 0;
                if (score > best) {
                    best = score;
                    gap.hostEvent = SliceRef{index, *slice};
                }
            }
        }
    }
}

} // namespace

std::vector<IdleGap> longestGaps(const SelectionPtr& selection, std::size_t count, const std::stop_token& stop)
{
    const Trace& trace = *selection->trace;
    std::vector<IdleGap> gaps;
    for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
        if (std::ranges::none_of(trace.processes()[process].sources,
                [&](std::uint32_t source) { return trace.source(source).lacksLaunchTimes(); })) {
            addGapsOfProcess(*selection, process, gaps, stop);
        }
        const auto kept = gaps.begin() + static_cast<std::ptrdiff_t>(std::min(count, gaps.size()));
        std::ranges::partial_sort(gaps, kept, {},
            [](const IdleGap& gap) { return std::tuple(-gap.time.length(), gap.next, gap.time.begin); });
        gaps.erase(kept, gaps.end());
    }

    for (IdleGap& gap : gaps) {
        throwIfStopped(stop);
        gap.step = gap.endsAtLaunch
            ? selection->allSteps->stepOf(gap.next)
            : stepAt(selection->allSteps->ofProcess(trace.processOf(gap.next.source)), gap.time.begin);
        // The host's tracks may be in another file of the same recording.
        const std::string& recording = trace.source(gap.next.source).recording;
        double best = 0;
        for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
            if (source == gap.next.source || (!recording.empty() && trace.source(source).recording == recording)) {
                findHostEventIn(trace, source, gap, best);
            }
        }
    }
    return gaps;
}

Table gapTable(const TracePtr& trace, std::vector<IdleGap> gaps)
{
    using enum ColumnType;
    const Trace* run = trace.get();
    TableBuilder table(std::move(gaps), trace);
    table.add("duration_ns", "Idle", Duration, "How long the device ran nothing",
        [](const IdleGap& gap) { return gap.time.length(); });
    table.add(
        "host_op", "On the host", KernelName, "The host event that best overlaps the gap", [run](const IdleGap& gap) {
            return gap.hostEvent ? toCell(run->source(gap.hostEvent->source).strings[run->slice(*gap.hostEvent).name])
                                 : Cell();
        });
    table.add(
        "start_ns", "Start", Timestamp, "From the trace's start", [](const IdleGap& gap) { return gap.time.begin; });
    table.add("step", "Step", Identifier, "The step that issued the next launch, or else the step that the gap lies in",
        [](const IdleGap& gap) { return toCell(gap.step); });
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [run](const IdleGap& gap) { return toCell(run->source(gap.next.source).rank); });
    table.add("device", "Device", Identifier, "The device's number in its file",
        [](const IdleGap& gap) { return toCell(gap.device); });
    table.add("next_kernel", "Next kernel", KernelName, "The launch that ends the gap",
        [run](const IdleGap& gap) { return gap.endsAtLaunch ? toCell(run->text(gap.next, &Launch::kernel)) : Cell(); });
    return table.take();
}

} // namespace kernlane
