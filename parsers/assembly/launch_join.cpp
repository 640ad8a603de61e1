#include "parsers/assembly/launch_join.h"

#include "model/base/decimal.h"
#include "model/base/json_view.h"
#include "model/base/parallel.h"
#include "model/base/searching.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/origin.h"
#include "model/trace/shape.h"
#include "parsers/assembly/string_memo.h"
#include "parsers/kinds/kind_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace kernlane {
namespace {

constexpr NoticeKind ambiguousCall{Severity::Warning,
    "launches whose correlation id is in several processes, as in merged ranks, so that their op and step may be "
    "another rank's; open the ranks' own files"};

/// Returns a function that converts a string of the pool and interns the result.
auto memoisedConversion(StringPool& strings, auto convert)
{
    return memoised(strings, [&strings, convert](std::string_view text) { return strings.intern(convert(text)); });
}

/// `["float", "", "long int"]` becomes `float;;long int`. Text that is not a JSON array only loses its line breaks.
std::string typeList(std::string_view json)
{
    std::string list;
    if (!json.starts_with('[')) {
        std::ranges::copy_if(json, std::back_inserter(list), [](char c) { return c != '\r' && c != '\n'; });
        return list;
    }
    for (const JsonMember& type : JsonView(json).members()) {
        list.append(";").append(type.value.text());
    }
    return list.erase(0, 1);
}

/// Sorted by correlation; of calls that share one, the first in the file comes first.
std::vector<HostCall> sortedCalls(EventSet& events)
{
    std::vector<HostCall> calls;
    calls.reserve(events.hostCalls.size());
    events.hostCalls.drain([&](const HostCall& call) { calls.push_back(call); });
    sortMostlyOrdered(calls, &HostCall::correlation);
    return calls;
}

/// Frees the ops within which no call starts. Those are most ops, and they cannot issue a launch.
void dropOpsWithoutCalls(BlockVector<HostOp>& ops, const std::vector<HostCall>& calls, const Source& source)
{
    struct TrackCalls {
        std::size_t count = 0;
        std::vector<Picoseconds> starts;
        std::size_t next = 0;
    };
    std::vector<TrackCalls> tracks(source.tracks.size());
    for (const HostCall& call : calls) {
        ++tracks[source.slices[call.slice].track].count;
    }
    for (const HostCall& call : calls) {
        TrackCalls& track = tracks[source.slices[call.slice].track];
        track.starts.reserve(track.count);
        track.starts.push_back(source.slices[call.slice].start);
    }
    for (TrackCalls& track : tracks) {
        sortMostlyOrdered(track.starts);
    }
    std::exchange(ops, {}).drain([&](const HostOp& op) {
        const Slice& slice = source.slices[op.slice];
        TrackCalls& track = tracks[slice.track];
        track.next = partitionPointNear(
            0, track.count, track.next, [&](std::size_t index) { return track.starts[index] < slice.start; });
        if (track.next < track.count && track.starts[track.next] < slice.end()) {
            ops.add(op);
        }
    });
}

bool isCalledByTwoProcesses(
    const std::vector<HostCall>& calls, std::size_t index, const TrackTable& tracks, const Source& source)
{
    const auto processOf = [&](std::size_t call) { return tracks.key(source.slices[calls[call].slice].track).process; };
    return index + 1 < calls.size() && calls[index + 1].correlation == calls[index].correlation
        && processOf(index + 1) != processOf(index);
}

/// Correlation ids increase, so a launch with an id below the result was issued before the recording began. The result
/// is the id of the first host call, with one exception. Kineto does not record the driver's `cuGraphLaunch`, so if the
/// file has no graph launch call, several kernels with one id are taken as a graph whose call is missing.
std::int64_t firstRecordedCorrelation(const EventSet& events, const std::vector<HostCall>& calls, const Source& source)
{
    if (calls.empty()) {
        return std::numeric_limits<std::int64_t>::min();
    }
    struct Group {
        std::size_t kernels = 0;
        bool wasRunningAtStart = false;
    };
    std::map<std::int64_t, Group> groups;
    for (const DeviceEvent& event : events.deviceEvents) {
        if (event.correlation.valueOr(0) != 0 && *event.correlation < calls.front().correlation) {
            Group& group = groups[*event.correlation];
            group.kernels += event.role == Role::Kernel ? 1 : 0;
            group.wasRunningAtStart
                = group.wasRunningAtStart || source.slices[event.slice].start == Picoseconds::zero();
        }
    }
    const auto graph = std::ranges::find_if(
        groups, [](const auto& entry) { return entry.second.kernels > 1 && !entry.second.wasRunningAtStart; });
    const auto launchesGraph
        = [&](const HostCall& call) { return isGraphLaunchCall(source.strings[source.slices[call.slice].name]); };
    return graph != groups.end() && std::ranges::none_of(calls, launchesGraph) ? graph->first
                                                                               : calls.front().correlation;
}

/// A call counts as joined if the first call with the same correlation id is joined.
std::vector<SliceId> unjoinedCalls(const std::vector<HostCall>& calls, std::vector<bool> isJoined, const Source& source)
{
    std::vector<SliceId> unjoined;
    for (std::size_t index = 0; index < calls.size(); ++index) {
        if (index > 0 && calls[index].correlation == calls[index - 1].correlation) {
            isJoined[index] = isJoined[index - 1];
        }
        if (!isJoined[index] && source.slices[calls[index].slice].isPlaced()) {
            unjoined.push_back(calls[index].slice);
        }
    }
    return unjoined;
}

CallMatches matchCalls(const EventSet& events, const std::vector<HostCall>& calls, Source& source)
{
    CallMatches matches{firstRecordedCorrelation(events, calls, source)};
    matches.calls.reserve(events.deviceEvents.size());
    std::vector<bool> isJoined(calls.size());
    std::size_t next = 0;
    for (const DeviceEvent& event : events.deviceEvents) {
        next = partitionPointNear(0, calls.size(), next,
            [&](std::size_t index) { return calls[index].correlation < event.correlation.valueOr(0); });
        const bool isFound = next < calls.size() && event.correlation == calls[next].correlation
            && source.slices[calls[next].slice].isPlaced();
        matches.calls.push_back(isFound ? calls[next].slice : Maybe<SliceId>());
        if (isFound) {
            isJoined[next] = true;
            if (isCalledByTwoProcesses(calls, next, events.tracks, source)) {
                source.diagnostics.count(ambiguousCall);
            }
        }
    }
    matches.unjoined = unjoinedCalls(calls, std::move(isJoined), source);
    return matches;
}

/// Returns the host calls that no launch is joined to.
std::vector<SliceId> addCorrelatedLaunches(EventSet& events, CallMatches matches, Source& source)
{
    auto dimensions = memoisedConversion(source.strings, dimensionList);
    const auto add = [&](const DeviceEvent& event, Maybe<SliceId> call) {
        Launch launch = launchOf(source, event.slice);
        const TrackKey& track = events.tracks.key(source.slices[event.slice].track);
        launch.device = unlessNegative(event.device ? event.device : parseInteger(source.strings[track.process]));
        launch.stream = event.stream ? event.stream : unlessNegative(trailingNumber(source.strings[track.part]));
        launch.grid = dimensions(event.grid);
        launch.block = dimensions(event.block);
        launch.values = event.values;
        launch.line = event.line;
        const LaunchKind kernelKind = event.isCollective ? LaunchKind::Communication : LaunchKind::Compute;
        launch.kind = event.role == Role::MemoryOp ? LaunchKind::Memory : kernelKind;
        launch.callSlice = call;
        launch.issued = call ? source.slices[*call].start : Maybe<Picoseconds>();
        source.launches.add(launch);
    };

    // ROCm writes 0 for an id that it does not know.
    const auto isEarly = [&](const DeviceEvent& event) {
        return event.correlation.valueOr(0) != 0 && *event.correlation < matches.firstRecordedId;
    };
    Picoseconds earlyTime{};
    for (std::size_t index = 0; index < matches.calls.size(); ++index) {
        if (const DeviceEvent& event = events.deviceEvents[index]; isEarly(event)) {
            add(event, matches.calls[index]);
            earlyTime = std::min<Picoseconds>(earlyTime + source.slices[event.slice].duration, longestSpan);
        }
    }
    source.firstRecordedLaunch = static_cast<LaunchIndex>(source.launches.size());
    if (source.firstRecordedLaunch > 0) {
        source.diagnostics.state(Severity::Note,
            fmt::format("launches issued before the recording began, which are in no step or signpost window: {} ({})",
                countText(source.firstRecordedLaunch), durationText(earlyTime)));
    }
    auto call = matches.calls.begin();
    events.deviceEvents.drain([&](const DeviceEvent& event) {
        if (!isEarly(event)) {
            add(event, *call);
        }
        ++call;
    });
    return std::move(matches.unjoined);
}

IssuesByTrack issuingCalls(const Source& source)
{
    const auto forEachCall = [&](const auto& visit) {
        for (LaunchIndex index = 0; index < source.launches.size(); ++index) {
            if (const Maybe<SliceId> call = source.launches.field(index, &Launch::callSlice)) {
                visit(index, source.slices[*call]);
            }
        }
    };
    std::vector<std::size_t> counts(source.tracks.size());
    forEachCall([&](LaunchIndex /*launch*/, const Slice& call) { ++counts[call.track]; });
    IssuesByTrack issues(counts.size());
    forEachCall([&](LaunchIndex launch, const Slice& call) {
        issues[call.track].reserve(counts[call.track]);
        issues[call.track].push_back({{call.start, call.end()}, launch});
    });
    return issues;
}

/// For each call on one track, finds the innermost op that contains the call and ends after the call starts.
void findOpsOnTrack(const Source& source, std::vector<HostOp> ops, std::vector<IssuingCall> issues, const auto& takeOp)
{
    const auto sliceOf = [&](const HostOp& op) -> const Slice& { return source.slices[op.slice]; };
    sortMostlyOrdered(ops, [&](const HostOp& op) { return std::pair(sliceOf(op).start, -sliceOf(op).duration); });
    sortMostlyOrdered(issues, [](const IssuingCall& issue) { return issue.time.begin; });

    std::vector<HostOp> open;
    const auto closeUntil = [&](Picoseconds time) {
        while (!open.empty() && sliceOf(open.back()).end() <= time) {
            open.pop_back();
        }
    };
    auto next = ops.begin();
    for (const IssuingCall& issue : issues) {
        for (; next != ops.end() && sliceOf(*next).start <= issue.time.begin; ++next) {
            closeUntil(sliceOf(*next).start);
            open.push_back(*next);
        }
        closeUntil(issue.time.begin);
        const auto holder = std::find_if(open.rbegin(), open.rend(), [&](const HostOp& op) {
            return sliceOf(op).end() >= issue.time.end && sliceOf(op).end() > issue.time.begin;
        });
        if (holder != open.rend()) {
            takeOp(issue.launch, *holder);
        }
    }
}

void addIssuingOps(EventSet& events, IssuesByTrack issues, Source& source, CapturedLaunches& captured, unsigned threads)
{
    // The captured calls are numbered on from the launches.
    std::vector<Launch*> standIns;
    for (Launch& launch : std::views::join(captured)) {
        const Slice& call = source.slices[*launch.callSlice];
        issues[call.track].push_back(
            {{call.start, call.end()}, static_cast<LaunchIndex>(source.launches.size() + standIns.size())});
        standIns.push_back(&launch);
    }
    // This is the peak of a load, so the lists are sized first.
    std::vector<std::size_t> counts(issues.size());
    for (const HostOp& op : events.hostOps) {
        ++counts[source.slices[op.slice].track];
    }
    std::vector<std::vector<HostOp>> ops(issues.size());
    events.hostOps.drain([&](const HostOp& op) {
        const Slice& slice = source.slices[op.slice];
        if (slice.isPlaced() && !issues[slice.track].empty()) {
            ops[slice.track].reserve(counts[slice.track]);
            ops[slice.track].push_back(op);
        }
    });
    const std::size_t count = source.launches.size();
    const auto launchAt = [&](std::size_t index) -> Launch& {
        return index < count ? source.launches.whole()[index] : *standIns[index - count];
    };
    // Until the texts are converted below, on one thread, these launches hold the shapes and types as written.
    std::vector<char> hasOp(count + standIns.size());
    parallelFor(threads, issues.size(), [&](std::size_t track) {
        findOpsOnTrack(
            source, std::move(ops[track]), std::move(issues[track]), [&](LaunchIndex index, const HostOp& op) {
                Launch& launch = launchAt(index);
                launch.opSlice = op.slice;
                launch.op = source.slices[op.slice].name;
                launch.shape = op.dims;
                launch.dtype = op.types;
                hasOp[index] = 1;
            });
    });

    auto shapes = memoisedConversion(source.strings, shapeKey);
    auto types = memoisedConversion(source.strings, typeList);
    for (std::size_t index = 0; index < hasOp.size(); ++index) {
        if (Launch& launch = launchAt(index); hasOp[index] != 0) {
            launch.shape = shapes(launch.shape);
            launch.dtype = types(launch.dtype);
        }
    }
}

/// Applies the dialect's op names and the GPU kind rules to the first `count` launches. A kind from the file is kept.
void addNamedOpsAndKinds(const DialectFindings& dialect, std::size_t count, Source& source)
{
    KindRules::Matcher matcher(gpuKindRules(), source.strings);
    for (std::size_t index = 0; index < count; ++index) {
        Launch& launch = source.launches.whole()[index];
        if (!dialect.ops.empty()) {
            const auto op = std::ranges::lower_bound(dialect.ops, std::pair(*launch.slice, StringId::Empty));
            launch.op = op != dialect.ops.end() && op->first == *launch.slice ? op->second : launch.op;
        }
        if (launch.kind == LaunchKind::Compute) {
            launch.kind = matcher.kindOf(launch).value_or(launch.kind);
        }
    }
}

} // namespace

CallMatches matchHostCalls(EventSet& events, bool hasIssueFlows, Source& source, unsigned threads)
{
    const std::vector<HostCall> calls = sortedCalls(events);
    CallMatches matches;
    parallelFor(threads, hasIssueFlows ? 1 : 2, [&](std::size_t task) {
        if (task == 0) {
            matches = matchCalls(events, calls, source);
        } else {
            dropOpsWithoutCalls(events.hostOps, calls, source);
        }
    });
    return matches;
}

UnjoinedCalls joinLaunches(EventSet& events, CallMatches matches, std::vector<IssueFlow> issueFlows,
    LaunchRule addOtherLaunches, Source& source, unsigned threads)
{
    UnjoinedCalls unjoined{.others = addCorrelatedLaunches(events, std::move(matches), source)};
    IssuesByTrack issues = issuingCalls(source);
    unjoined.captured = takeCapturedCalls(source, unjoined.others);
    const std::size_t gpuLaunches = source.launches.size();
    if (addOtherLaunches != nullptr) {
        addOtherLaunches(events, std::move(issueFlows), source, issues);
    }
    addIssuingOps(events, std::move(issues), source, unjoined.captured, threads);
    addNamedOpsAndKinds(events.dialect, gpuLaunches, source);
    return unjoined;
}

} // namespace kernlane
