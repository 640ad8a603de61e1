#include "parsers/assembly/source_assembly.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"
#include "model/trace/device_launches.h"
#include "model/trace/lanes.h"
#include "model/trace/memory_events.h"
#include "model/trace/origin.h"
#include "parsers/assembly/chosen_launches.h"
#include "parsers/assembly/flow_binding.h"
#include "parsers/assembly/launch_checks.h"
#include "parsers/assembly/serving_steps.h"
#include "parsers/assembly/string_memo.h"

#include <unordered_map>

namespace kernlane {
namespace {

constexpr NoticeKind endWithoutBegin{Severity::Warning, "end events with no begin, skipped"};
constexpr NoticeKind beginWithoutEnd{Severity::Warning, "slices that never end, drawn to the end of the trace"};
constexpr NoticeKind noHostCall{
    Severity::Note, "launches with no host call, placed among the signposts by their own start"};

void takeSlices(EventSet& events, Source& source)
{
    source.slices = events.slices.convertInPlace<Slice>([&](const RawSlice& raw) {
        const Maybe<Picoseconds> start = sinceOrigin(source.origin, raw.start);
        Slice slice{start.valueOr({}), raw.duration, raw.name, raw.category, raw.record, raw.track, raw.form};
        if (start) {
            source.span = std::max(source.span, Maybe(slice.end()));
        } else {
            slice.form = raw.form == SliceForm::Complete ? SliceForm::Unplaced : SliceForm::UnplacedAndUntimed;
        }
        if (raw.start && !start) {
            source.diagnostics.count(strayTime);
        }
        return slice;
    });
}

void takeCounters(EventSet& events, Source& source)
{
    for (const CounterPoint& point : sortedByTime(events.counterPoints)) {
        if (const Maybe<Picoseconds> time = sinceOrigin(source.origin, point.time)) {
            source.tracks[point.track].samples.push_back({*time, point.value});
            source.span = std::max(source.span, time);
        } else {
            source.diagnostics.count(strayTime);
        }
    }
}

FilePosition positionOfEdge(const SpanEdge& edge)
{
    return edge.offset ? FilePosition::byte(*edge.offset) : FilePosition();
}

void pairSpanEdges(EventSet& events, Source& source)
{
    const std::vector<SpanEdge> edges = sortedByTime(events.spanEdges);
    std::unordered_map<std::uint64_t, std::vector<SliceId>> open;
    for (const SpanEdge& edge : edges) {
        const Maybe<Picoseconds> time = sinceOrigin(source.origin, edge.time);
        std::vector<SliceId>& stack = open[edge.channel];
        if (edge.begunSlice) {
            if (time) {
                stack.push_back(*edge.begunSlice);
            }
            continue;
        }
        const auto begun = std::find_if(stack.rbegin(), stack.rend(),
            [&](SliceId id) { return edge.name == StringId::Empty || source.slices[id].name == edge.name; });
        if (begun == stack.rend() || !time) {
            source.diagnostics.count(endWithoutBegin, positionOfEdge(edge));
            continue;
        }
        Slice& slice = source.slices[*begun];
        slice.duration = *time - slice.start;
        slice.form = SliceForm::Complete;
        source.span = std::max(source.span, time);
        if (edge.endRecord) {
            source.endRecords.emplace_back(*begun, *edge.endRecord);
        }
        stack.erase(std::next(begun).base());
    }
    std::ranges::sort(source.endRecords);

    for (const SpanEdge& edge : edges) {
        if (edge.begunSlice && source.slices[*edge.begunSlice].form == SliceForm::Unfinished) {
            Slice& slice = source.slices[*edge.begunSlice];
            slice.duration = *source.span - slice.start;
            source.diagnostics.count(beginWithoutEnd, positionOfEdge(edge));
        }
    }
}

/// A step that never ended contains the launches up to the next step, and has no known length. `begins` are the sorted
/// starts of the ranges that never ended.
void openUnfinishedSteps(const std::vector<Picoseconds>& begins, Source& source)
{
    const Signpost* next = nullptr;
    for (std::size_t index = source.signposts.size(); index-- > 0;) {
        Signpost& signpost = source.signposts[index];
        if (!signpost.step || signpost.device) {
            continue;
        }
        if (signpost.end.time == source.span && std::ranges::binary_search(begins, *signpost.begin.time)) {
            signpost.end.order = next != nullptr ? next->begin.order : signpost.end.order;
            signpost.end.nextLaunch
                = next != nullptr ? next->begin.nextLaunch : static_cast<LaunchIndex>(source.launches.size());
            signpost.end.time = std::nullopt;
        }
        next = &signpost;
    }
}

void noteLaunchesWithoutCalls(Source& source)
{
    const auto isOfHost = [](const Signpost& signpost) { return !signpost.device; };
    if (std::ranges::none_of(source.signposts, isOfHost)) {
        return;
    }
    for (std::size_t index = source.firstRecordedLaunch; index < source.launches.size(); ++index) {
        if (!source.launches[index].issued) {
            source.diagnostics.count(noHostCall);
        }
    }
}

bool marksPoint(const Slice& slice, std::string_view name)
{
    // With profile_memory, every allocation is an instant.
    return slice.form == SliceForm::Instant && name != memoryEventName;
}

bool namesStep(std::string_view name, Role role)
{
    // Ascend and older versions of Kineto write steps as ops.
    return name.starts_with(stepPrefix) && role != Role::DeviceAnnotation;
}

/// In the order of the signposts, because these ids are much quicker to sort.
std::vector<SliceId> slicesOfSignposts(const Source& source, RoleOfCategory roleOfCategory)
{
    std::vector<SliceId> ids;
    auto roleOfId = memoised(source.strings, roleOfCategory);
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        const Slice& slice = source.slices[id];
        const Role role = roleOfId(slice.category);
        const std::string_view name = source.strings[slice.name];
        if (slice.isPlaced() && !name.empty()
            && (namesStep(name, role) || marksPoint(slice, name) || role == Role::Annotation)) {
            ids.push_back(id);
        }
    }
    sortMostlyOrdered(ids, [&](SliceId id) { return std::pair(source.slices[id].start, -source.slices[id].duration); });
    return ids;
}

void addSignposts(Source& source, RoleOfCategory roleOfCategory, std::vector<MarkedRange> ranges)
{
    std::vector<Picoseconds> unfinished;
    auto roleOfId = memoised(source.strings, roleOfCategory);
    const std::vector<SliceId> ids = slicesOfSignposts(source, roleOfCategory);
    // Signposts can be the largest part of a Source, so they must never be held twice.
    source.signposts.reserve(source.signposts.size() + ids.size() + ranges.size());
    for (const SliceId id : ids) {
        const Slice& slice = source.slices[id];
        const std::string_view name = source.strings[slice.name];
        Signpost& signpost = source.signposts.emplace_back(
            timedSignpost(slice.name, slice.start, marksPoint(slice, name) ? Maybe<Picoseconds>() : slice.end()));
        if (signpost.isRange && namesStep(name, roleOfId(slice.category))) {
            signpost.step = parseInteger(name.substr(stepPrefix.size()));
        }
        signpost.record = slice.record;
        if (slice.form == SliceForm::Unfinished) {
            unfinished.push_back(slice.start);
        }
    }
    // The loop above has added the slices that are named as steps.
    std::erase_if(ranges, [&](const MarkedRange& range) {
        return source.strings[source.slices[range.slice].name].starts_with(stepPrefix);
    });
    addMarkedRanges(ranges, source);
    placeSignpostsByTime(source);
    std::ranges::sort(unfinished);
    markServingSteps(source, unfinished);
    openUnfinishedSteps(unfinished, source);
    if (!ranges.empty()) {
        placeDeviceSignposts(source);
    }
    assignSteps(source);
    noteLaunchesWithoutCalls(source);
}

} // namespace

Maybe<Nanoseconds> originOfEvents(const EventSet& events)
{
    return chooseOrigin([&](const auto& visit) {
        for (const RawSlice& slice : events.slices) {
            if (slice.start) {
                visit(*slice.start);
            }
        }
        for (const CounterPoint& point : events.counterPoints) {
            visit(point.time);
        }
    });
}

void moveOrigin(Source& source, Nanoseconds baseTime)
{
    if (source.origin && baseTime > Nanoseconds::zero()) {
        source.origin = movedBy(*source.origin, baseTime).valueOr(*source.origin);
    }
}

Source assembleSource(EventSet events, const Assembly& how, const ReadOptions& options)
{
    Source source{.format = how.format,
        .origin = how.origin ? how.origin : originOfEvents(events),
        .eventCount = events.eventCount,
        .diagnostics = std::move(events.diagnostics),
        .strings = std::move(events.strings),
        .records = std::move(events.records)};
    source.tracks.resize(events.tracks.size());

    throwIfStopped(options.stop);
    takeSlices(events, source);
    events.sliceValues.drain([&](SliceValues entry) { source.sliceValues.push_back(entry); });
    takeCounters(events, source);
    pairSpanEdges(events, source);
    const std::vector<SliceId> chosen = addChosenLaunches(options.launchesFrom, events, source);
    throwIfStopped(options.stop);
    FlowBinder flows(events, source);
    const auto addLanes
        = [&] { arrangeLanes(source, options.threads, std::bind_front(&FlowBinder::findSlices, &flows)); };
    // Lanes are built last if possible, to reuse the memory that the host ops free in the join.
    const bool needsLanesFirst = flows.marksIssues();
    if (needsLanesFirst) {
        addLanes();
    }
    const UnjoinedCalls unjoined = joinLaunches(events, needsLanesFirst ? flows.connect() : std::vector<IssueFlow>(),
        how.addOtherLaunches, source, options.threads);
    if (!chosen.empty()) {
        dropRepeatedLaunches(source);
    }
    throwIfStopped(options.stop);
    parallelFor(options.threads, needsLanesFirst ? 1 : 2, [&](std::size_t task) {
        if (task == 0) {
            sortLaunchesByIssueTime(source);
            throwIfStopped(options.stop);
            addSignposts(source, how.roleOfCategory, events.dialect.ranges);
            throwIfStopped(options.stop);
            // A LaunchRule that changes the format's name classifies every slice itself, so these checks do not apply.
            if (source.format == how.format) {
                warnOfImpossibleDurations(source);
                warnOfUncountedSlices(events, how.roleOfCategory, chosen, source);
            }
            findMissingLaunches(source, unjoined.others);
        } else {
            addLanes();
        }
    });
    if (!needsLanesFirst) {
        flows.connect();
    }
    addCaptures(source, unjoined.captured);
    events.tracks.describe(source);
    addMemoryTracks(source, options.threads);
    return source;
}

} // namespace kernlane
