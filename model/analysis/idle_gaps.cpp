#include "model/analysis/idle_gaps.h"

#include "model/analysis/slice_scope.h"
#include "model/analysis/step_times.h"
#include "model/intervals.h"
#include "model/lanes.h"
#include "model/sorting.h"
#include "model/table/table_builder.h"

#include <algorithm>

namespace kernlane {
namespace {

void addGapsOfSource(const Trace& trace, std::uint32_t source, const SliceScope& scope, std::vector<IdleGap>& gaps)
{
    using Timed = std::pair<TimeRange, LaunchRef>;
    std::map<Maybe<std::int64_t>, std::vector<Timed>> devices;
    for (LaunchRef ref{source, 0}; ref.index < trace.source(source).launches.size(); ++ref.index) {
        if (const std::optional<TimeRange> time = timeOnDevice(trace, {ref, trace.field(ref, &Launch::duration)})) {
            devices[trace.field(ref, &Launch::device)].emplace_back(*time, ref);
        }
    }
    for (auto& [device, launches] : devices) {
        sortMostlyOrdered(launches, [](const Timed& launch) { return launch.first.begin; });
        const Timed* endsLast = launches.data();
        for (const Timed& launch : launches) {
            if (launch.first.begin > endsLast->first.end && scope.keeps(endsLast->second)
                && scope.keeps(launch.second)) {
                gaps.push_back({{endsLast->first.end, launch.first.begin}, launch.second});
            }
            endsLast = launch.first.end >= endsLast->first.end ? &launch : endsLast;
        }
    }
}

/// What two times share over what they cover: 1 if they are equal.
double likeness(TimeRange one, TimeRange other)
{
    const Picoseconds shared = std::min(one.end, other.end) - std::max(one.begin, other.begin);
    return percentOf(shared, hull(one, other).length()).value_or(0) / 100;
}

/// An event that fills half of the gap holds its middle, so each lane has one candidate.
void findHostEventIn(const Trace& trace, std::uint32_t index, IdleGap& gap, double& best)
{
    const Source& source = trace.source(index);
    const Picoseconds middle = gap.time.begin + gap.time.length() / 2 - trace.offset(index);
    for (const TrackGroup& group : source.trackGroups) {
        for (const TrackId track : group.isDevice ? std::span<const TrackId>() : group.tracks) {
            for (const Lane& lane : source.tracks[track].lanes) {
                const auto slice = firstEndingFrom(source, lane, middle);
                const double score = slice != lane.end() ? likeness(trace.timeOf({index, *slice}), gap.time) : 0;
                if (score > best) {
                    best = score;
                    gap.hostEvent = SliceRef{index, *slice};
                }
            }
        }
    }
}

} // namespace

std::vector<IdleGap> longestGaps(const SelectionPtr& selection, std::size_t count)
{
    const Trace& trace = *selection->trace;
    const SliceScope scope(*selection);
    std::vector<IdleGap> gaps;
    for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
        if (!trace.source(source).isFiltered) {
            addGapsOfSource(trace, source, scope, gaps);
        }
        const auto kept = gaps.begin() + static_cast<std::ptrdiff_t>(std::min(count, gaps.size()));
        std::ranges::partial_sort(
            gaps, kept, {}, [](const IdleGap& gap) { return std::pair(-gap.time.length(), gap.next); });
        gaps.erase(kept, gaps.end());
    }

    for (IdleGap& gap : gaps) {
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
        "host_op", "On the host", Text, "The host event whose time is most like the gap's", [run](const IdleGap& gap) {
            return gap.hostEvent ? toCell(run->source(gap.hostEvent->source).strings[run->slice(*gap.hostEvent).name])
                                 : Cell();
        });
    table.add(
        "start_ns", "Start", Timestamp, "From the trace's start", [](const IdleGap& gap) { return gap.time.begin; });
    table.add("step", "Step", Identifier, "The step that issued the next launch",
        [run](const IdleGap& gap) { return toCell(run->launch(gap.next).step); });
    table.add("rank", "Rank", Identifier, "The rank that the file records",
        [run](const IdleGap& gap) { return toCell(run->source(gap.next.source).rank); });
    table.add("device", "Device", Identifier, "The device's number in its file",
        [run](const IdleGap& gap) { return toCell(run->launch(gap.next).device); });
    table.add("next_kernel", "Next kernel", KernelName, "The launch that ends the gap",
        [run](const IdleGap& gap) { return toCell(run->text(gap.next, &Launch::kernel)); });
    return table.take();
}

} // namespace kernlane
