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
#include "parsers/loading/memory_watch.h"

#include <unordered_map>

namespace kernlane {
namespace {

constexpr NoticeKind endWithoutBegin{Severity::Warning, "end events with no begin, skipped"};
constexpr NoticeKind beginWithoutEnd{Severity::Warning, "slices that never end, drawn to the end of the trace"};
constexpr NoticeKind noHostCall{
    Severity::Note, "launches with no host call, placed among the signposts by their own start"};

void takeSlices(EventSet& events, Source& source, unsigned threads)
{
    struct Tally {
        Maybe<Picoseconds> span;
        std::size_t strays = 0;
    };
    std::vector<Tally> tallies(events.slices.blockCount());
    parallelFor(threads, tallies.size(), [&, origin = source.origin](std::size_t block) {
        Tally tally;
        // The slices are converted where they lie, since a copy would be the peak of the load.
        for (RawSlice& place : events.slices.block(block)) {
            const Maybe<Nanoseconds> time = place.start;
            const Maybe<Picoseconds> start = sinceOrigin(origin, time);
            const auto slice = std::bit_cast<Slice>(place);
            Slice& converted = *std::construct_at(reinterpret_cast<Slice*>(&place), slice);
            converted.start = start.valueOr({});
            if (start) {
                tally.span = std::max(tally.span, Maybe(*start + slice.duration));
            } else {
                converted.form
                    = slice.form == SliceForm::Complete ? SliceForm::Unplaced : SliceForm::UnplacedAndUntimed;
                tally.strays += time ? 1 : 0;
            }
        }
        tallies[block] = tally;
    });
    source.slices = std::move(events.slices).holding<Slice>();
    for (const Tally& tally : tallies) {
        source.span = std::max(source.span, tally.span);
        for (std::size_t stray = 0; stray < tally.strays; ++stray) {
            source.diagnostics.count(strayTime);
        }
    }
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

/// The slices of which later stages ask, found in one pass.
struct SliceSurvey {
    /// In the order of the signposts, because these ids are much quicker to sort.
    std::vector<SliceId> signposts;
    /// Whether a slice that is no instant has a category of unknown meaning.
    bool hasUnknownWork = false;
};

SliceSurvey surveySlices(const Source& source, RoleOfCategory roleOfCategory)
{
    SliceSurvey survey;
    auto roleOfId = memoised(source.strings, roleOfCategory);
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        const Slice& slice = source.slices[id];
        const Role role = roleOfId(slice.category);
        const std::string_view name = source.strings[slice.name];
        if (slice.isPlaced() && !name.empty()
            && (namesStep(name, role) || marksPoint(slice, name) || role == Role::Annotation)) {
            survey.signposts.push_back(id);
        }
        if (role == Role::Other && slice.form != SliceForm::Instant) {
            survey.hasUnknownWork = true;
        }
    }
    sortMostlyOrdered(
        survey.signposts, [&](SliceId id) { return std::pair(source.slices[id].start, -source.slices[id].duration); });
    return survey;
}

void addSignposts(
    Source& source, RoleOfCategory roleOfCategory, const std::vector<SliceId>& ids, std::vector<MarkedRange> ranges)
{
    std::vector<Picoseconds> unfinished;
    auto roleOfId = memoised(source.strings, roleOfCategory);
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
    takeSlices(events, source, options.threads);
    events.sliceValues.drain([&](SliceValues entry) { source.sliceValues.push_back(entry); });
    takeCounters(events, source);
    pairSpanEdges(events, source);
    const std::vector<SliceId> chosen = addChosenLaunches(options.launchesFrom, events, source);
    throwIfStopped(options.stop);
    FlowBinder flows(events, source);
    const auto addLanes
        = [&] { arrangeLanes(source, options.threads, std::bind_front(&FlowBinder::findSlices, &flows)); };
    // Otherwise the lanes are built beside the join, in the memory that the calls and most host ops have freed by then.
    const bool needsLanesFirst = flows.marksIssues();
    if (needsLanesFirst) {
        addLanes();
    }
    std::vector<IssueFlow> issueFlows = needsLanesFirst ? flows.connect() : std::vector<IssueFlow>();
    CallMatches matches;
    SliceSurvey survey;
    parallelFor(options.threads, 2, [&](std::size_t task) {
        if (task == 0) {
            matches = matchHostCalls(events, !issueFlows.empty(), source, options.threads);
        } else {
            survey = surveySlices(source, how.roleOfCategory);
        }
    });
    throwIfStopped(options.stop);
    // The join is the peak of a large load, and its large blocks cannot reuse what the parsers have freed.
    if (source.slices.size() > 1'000'000) {
        releaseFreedMemory();
    }
    UnjoinedCalls unjoined;
    MemoryTracks memoryTracks;
    const auto addLaunches = [&] {
        unjoined = joinLaunches(
            events, std::move(matches), std::move(issueFlows), how.addOtherLaunches, source, options.threads);
        if (!chosen.empty()) {
            dropRepeatedLaunches(source);
        }
        throwIfStopped(options.stop);
        sortLaunchesByIssueTime(source);
        throwIfStopped(options.stop);
        addSignposts(source, how.roleOfCategory, std::exchange(survey.signposts, {}), events.dialect.ranges);
        memoryTracks = memoryTracksOf(source, options.threads);
    };
    parallelFor(
        options.threads, needsLanesFirst ? 1 : 2, [&](std::size_t task) { task == 0 ? addLaunches() : addLanes(); });
    throwIfStopped(options.stop);
    parallelFor(options.threads, 2, [&](std::size_t task) {
        if (task == 1) {
            events.tracks.describe(source);
            return;
        }
        // A LaunchRule that changes the format's name classifies every slice itself, so these checks do not apply.
        if (source.format == how.format) {
            warnOfImpossibleDurations(source);
        }
        if (source.format == how.format && survey.hasUnknownWork) {
            warnOfUncountedSlices(events, how.roleOfCategory, chosen, source);
        }
        findMissingLaunches(source, unjoined.others);
    });
    if (!needsLanesFirst) {
        flows.connect();
    }
    addCaptures(source, unjoined.captured);
    addMemoryTracks(source, std::move(memoryTracks));
    return source;
}

} // namespace kernlane
