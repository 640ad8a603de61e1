#include "parsers/assembly/launch_join.h"

#include "model/base/decimal.h"
#include "model/base/json_view.h"
#include "model/base/parallel.h"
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

/// The first call whose correlation id is at least the given id. The search starts at `hint`, which is usually near.
auto firstCallFrom(
    const std::vector<HostCall>& calls, std::vector<HostCall>::const_iterator hint, std::int64_t correlation)
{
    constexpr std::ptrdiff_t reach = 64;
    const auto low = hint - std::min(reach, hint - calls.begin());
    const auto high = hint + std::min(reach, calls.end() - hint);
    const bool isNear = low != high && low->correlation < correlation && correlation <= std::prev(high)->correlation;
    return std::ranges::lower_bound(
        isNear ? low : calls.begin(), isNear ? high : calls.end(), correlation, {}, &HostCall::correlation);
}

bool isCalledByTwoProcesses(const std::vector<HostCall>& calls, std::vector<HostCall>::const_iterator call,
    const TrackTable& tracks, const Source& source)
{
    const auto next = std::next(call);
    return next != calls.end() && next->correlation == call->correlation
        && tracks.key(source.slices[next->slice].track).process != tracks.key(source.slices[call->slice].track).process;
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

/// Returns the host calls that no launch is joined to.
std::vector<SliceId> addCorrelatedLaunches(EventSet& events, Source& source, IssuesByTrack& issues)
{
    const std::vector<HostCall> calls = sortedCalls(events);
    auto dimensions = memoisedConversion(source.strings, dimensionList);
    const std::int64_t firstRecordedId = firstRecordedCorrelation(events, calls, source);
    auto call = calls.begin();
    std::vector<bool> isJoined(calls.size());

    const auto add = [&](const DeviceEvent& event) {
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

        call = firstCallFrom(calls, call, event.correlation.valueOr(0));
        if (call != calls.end() && event.correlation == call->correlation && source.slices[call->slice].isPlaced()) {
            const Slice& slice = source.slices[call->slice];
            isJoined[call - calls.begin()] = true;
            if (isCalledByTwoProcesses(calls, call, events.tracks, source)) {
                source.diagnostics.count(ambiguousCall);
            }
            launch.callSlice = call->slice;
            launch.issued = slice.start;
            issues[slice.track].push_back(
                {{slice.start, slice.end()}, static_cast<LaunchIndex>(source.launches.size())});
        }
        source.launches.add(launch);
    };

    // ROCm writes 0 for an id that it does not know.
    const auto isEarly = [&](const DeviceEvent& event) {
        return event.correlation.valueOr(0) != 0 && *event.correlation < firstRecordedId;
    };
    Picoseconds earlyTime{};
    for (const DeviceEvent& event : events.deviceEvents) {
        if (isEarly(event)) {
            add(event);
            earlyTime = std::min<Picoseconds>(earlyTime + source.slices[event.slice].duration, longestSpan);
        }
    }
    source.firstRecordedLaunch = static_cast<LaunchIndex>(source.launches.size());
    if (source.firstRecordedLaunch > 0) {
        source.diagnostics.state(Severity::Note,
            fmt::format("launches issued before the recording began, which are in no step or signpost window: {} ({})",
                countText(source.firstRecordedLaunch), durationText(earlyTime)));
    }
    events.deviceEvents.drain([&](const DeviceEvent& event) {
        if (!isEarly(event)) {
            add(event);
        }
    });
    return unjoinedCalls(calls, std::move(isJoined), source);
}

/// For each call on one track, finds the innermost op that contains the call and ends after the call starts.
void findOpsOnTrack(
    const Source& source, std::vector<HostOp> ops, std::vector<IssuingCall> issues, std::vector<HostOp>& opOfLaunch)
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
            opOfLaunch[issue.launch] = *holder;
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
    std::vector<std::vector<HostOp>> ops(issues.size());
    events.hostOps.drain([&](const HostOp& op) {
        const Slice& slice = source.slices[op.slice];
        if (slice.isPlaced() && !issues[slice.track].empty()) {
            ops[slice.track].push_back(op);
        }
    });
    constexpr SliceId noOp = std::numeric_limits<SliceId>::max();
    std::vector<HostOp> opOfLaunch(source.launches.size() + standIns.size(), {.slice = noOp});
    parallelFor(threads, issues.size(), [&](std::size_t track) {
        findOpsOnTrack(source, std::move(ops[track]), std::move(issues[track]), opOfLaunch);
    });

    auto shapes = memoisedConversion(source.strings, shapeKey);
    auto types = memoisedConversion(source.strings, typeList);
    for (std::size_t index = 0; index < opOfLaunch.size(); ++index) {
        if (const HostOp& op = opOfLaunch[index]; op.slice != noOp) {
            const std::size_t count = source.launches.size();
            Launch& launch = index < count ? source.launches.whole()[index] : *standIns[index - count];
            launch.opSlice = op.slice;
            launch.op = source.slices[op.slice].name;
            launch.shape = shapes(op.dims);
            launch.dtype = types(op.types);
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

UnjoinedCalls joinLaunches(
    EventSet& events, std::vector<IssueFlow> issueFlows, LaunchRule addOtherLaunches, Source& source, unsigned threads)
{
    IssuesByTrack issues(source.tracks.size());
    UnjoinedCalls unjoined{.others = addCorrelatedLaunches(events, source, issues)};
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
