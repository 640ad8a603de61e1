#include "parsers/assembly/launch_checks.h"

#include "model/base/text.h"
#include "parsers/assembly/string_memo.h"
#include "parsers/graphs/capture.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

/// The launch calls among `calls` in the order of time. Copies and memsets do not count, because a copy or memset of 0
/// bytes never reaches the device.
std::vector<SliceId> launchCallsAmong(const Source& source, std::vector<SliceId> calls)
{
    auto launches = memoised(source.strings, isLaunchCall);
    std::erase_if(calls, [&](SliceId call) { return !launches(source.slices[call].name); });
    std::ranges::stable_sort(calls, {}, [&](SliceId call) { return source.slices[call].start; });
    return calls;
}

/// A runtime call and the driver call inside it are one launch, and only one of the two is joined to the kernel.
void dropNestedCalls(const Source& source, std::vector<SliceId>& calls)
{
    std::map<TrackId, std::vector<TimeRange>> joined;
    for (const Launch& launch : source.launches) {
        if (launch.callSlice) {
            const Slice& call = source.slices[*launch.callSlice];
            joined[call.track].push_back({call.start, call.end()});
        }
    }
    std::erase_if(calls, [&](SliceId id) {
        const Slice& call = source.slices[id];
        const std::vector<TimeRange>& others = joined[call.track];
        const auto next = std::ranges::lower_bound(others, call.start, {}, &TimeRange::begin);
        return (next != others.end() && next->begin < call.end() && next->end <= call.end())
            || (next != others.begin() && std::prev(next)->end >= call.end() && std::prev(next)->end > call.start);
    });
}

/// The start of the last call that waited for the whole device and returned. No earlier call was still queued then.
Picoseconds lastSynchronisation(const Source& source, const std::vector<SliceId>& calls)
{
    auto synchronises = memoised(source.strings,
        [](std::string_view name) { return contains(name, "DeviceSynchronize") || contains(name, "CtxSynchronize"); });
    Picoseconds last = Picoseconds::min();
    for (const SliceId id : calls) {
        const Slice& call = source.slices[id];
        last = synchronises(call.name) && call.form == SliceForm::Complete ? std::max(last, call.start) : last;
    }
    // Such a call waits for one device only, and does not say which.
    return deviceNumbers(source).size() > 1 ? Picoseconds::min() : last;
}

/// The time from which a call without a kernel counts as still queued. `calls` are in the order of time.
Picoseconds queueStart(const Source& source, const std::vector<SliceId>& calls)
{
    struct StreamEnd {
        Picoseconds issued{};
        Picoseconds ran{};
    };
    std::map<std::pair<Maybe<std::int64_t>, Maybe<std::int64_t>>, StreamEnd> streams;
    Picoseconds longest{};
    Picoseconds lastIssue = Picoseconds::min();
    for (const Launch& launch : source.launches) {
        if (launch.issued && launch.start && launch.kind != LaunchKind::Memory) {
            streams[{launch.device, launch.stream}] = {*launch.issued, *launch.start + launch.duration.valueOr({})};
            longest = std::max(longest, launch.duration.valueOr({}));
            lastIssue = *launch.issued;
        }
    }
    // If a stream was still busy at the last call, its later calls were still queued. The kernel that was running then
    // is not recorded, and may have been as long as the longest kernel.
    Picoseconds from = Picoseconds::max();
    for (const auto& [stream, end] : streams) {
        if (end.ran >= source.slices[calls.back()].start) {
            from = std::min(from, end.issued);
        } else if (end.ran + longest >= source.slices[calls.back()].start) {
            from = std::min(from, lastIssue);
        }
    }
    if (from != Picoseconds::max() || streams.empty()) {
        return from;
    }
    // Otherwise only a short tail of calls counts as queued. A longer tail indicates a full profiler buffer.
    const auto tail
        = std::ranges::upper_bound(calls, lastIssue, {}, [&](SliceId id) { return source.slices[id].start; });
    const auto lastStep = std::find_if(source.signposts.rbegin(), source.signposts.rend(),
        [](const Signpost& signpost) { return static_cast<bool>(signpost.step); });
    const bool isInLastStep = tail != calls.end() && stepNumbers(source).size() > 1
        && source.slices[*tail].start >= lastStep->begin.time.valueOr({});
    return isInLastStep || 10 * (calls.end() - tail) <= std::ssize(source.launches) ? lastIssue : from;
}

void findCallsWithoutKernels(Source& source, const std::vector<SliceId>& callsWithoutLaunch)
{
    std::vector<SliceId> calls = launchCallsAmong(source, callsWithoutLaunch);
    if (!calls.empty()) {
        dropNestedCalls(source, calls);
    }
    if (calls.empty()) {
        return;
    }
    MissingWork& missing = source.missing;
    const Picoseconds queuedFrom = std::max(queueStart(source, calls), lastSynchronisation(source, callsWithoutLaunch));
    for (const SliceId call : calls) {
        const Picoseconds time = source.slices[call].start;
        (time > queuedFrom ? missing.queuedCalls : missing.lostCalls).push_back(time);
    }
    // Some profilers record a kernel without the id of its call. The call then has a kernel after all.
    std::size_t unjoined = 0;
    for (std::size_t index = source.firstRecordedLaunch; index < source.launches.size(); ++index) {
        const Launch& launch = source.launches[index];
        unjoined += !launch.issued && launch.kind != LaunchKind::Memory ? 1 : 0;
    }
    if (unjoined >= calls.size()) {
        missing.queuedCalls.clear();
    }
    if (unjoined >= missing.lostCalls.size()) {
        missing.lostCalls.clear();
    } else {
        source.diagnostics.state(Severity::Warning,
            fmt::format("{} no kernel in the file, so the times may be too low",
                counted(missing.lostCalls.size(), "launch call has", "launch calls have")));
    }
    if (!missing.queuedCalls.empty()) {
        source.diagnostics.state(Severity::Note,
            "launch calls that were still queued when the recording stopped, left out: "
                + countText(missing.queuedCalls.size()));
    }
}

/// A launch at the beginning of a recording.
struct FirstLaunch {
    TimeRange ran;
    /// When the launch call returned. A call can be slow, for example when it loads a library.
    Picoseconds ready = Picoseconds::max();
    bool hasCall = false;
};

/// Finds the first wait of issued launches on an idle device that is longer than both 1 ms and the time since the first
/// launch ran. A launch normally reaches an idle device within tens of microseconds.
std::optional<TimeRange> firstLongWait(std::vector<FirstLaunch> launches)
{
    std::ranges::stable_sort(launches, {}, [](const FirstLaunch& launch) { return launch.ran.begin; });
    for (std::size_t index = launches.size(); index-- > 1;) {
        launches[index - 1].ready = std::min(launches[index - 1].ready, launches[index].ready);
    }
    Picoseconds free = Picoseconds::min();
    Picoseconds firstStart = Picoseconds::max();
    for (const FirstLaunch& launch : launches) {
        const Picoseconds from = std::max(free, launch.ready);
        const Picoseconds underWay = firstStart < from ? from - firstStart : Picoseconds::zero();
        if (launch.hasCall && from < launch.ran.begin && launch.ran.begin - from > std::max(underWay, unitMs.length)) {
            return TimeRange{from, launch.ran.begin};
        }
        free = std::max(free, launch.ran.end);
        firstStart = launch.hasCall ? std::min(firstStart, launch.ran.begin) : firstStart;
    }
    return std::nullopt;
}

void findUnrecordedWork(Source& source)
{
    constexpr std::size_t mostLaunchesLookedAt = 4096;
    std::map<Maybe<std::int64_t>, std::vector<FirstLaunch>> devices;
    Maybe<std::int64_t> firstStep;
    for (std::size_t index = 0; index < std::min(source.launches.size(), mostLaunchesLookedAt); ++index) {
        const Launch& launch = source.launches[index];
        firstStep = firstStep ? firstStep : launch.step;
        if (launch.step != firstStep) {
            break;
        }
        if (launch.start && launch.duration) {
            devices[launch.device].push_back({{*launch.start, *launch.start + *launch.duration},
                launch.callSlice ? source.slices[*launch.callSlice].end() : Picoseconds::max(),
                static_cast<bool>(launch.callSlice)});
        }
    }
    std::optional<TimeRange>& unrecorded = source.missing.unrecorded;
    for (auto& [device, launches] : devices) {
        // Where several devices wait, the run's own work begins with the first that stops waiting.
        const std::optional<TimeRange> wait = firstLongWait(std::move(launches));
        unrecorded = wait && (!unrecorded || wait->end < unrecorded->end) ? wait : unrecorded;
    }
    if (unrecorded) {
        source.diagnostics.state(Severity::Note,
            fmt::format("the first launches wait {} on a seemingly empty device. That is taken as work from before the "
                        "recording, and not as idle time",
                durationText(unrecorded->length())));
    }
}

} // namespace

void findMissingLaunches(Source& source, const std::vector<SliceId>& callsWithoutLaunch)
{
    findCallsWithoutKernels(source, callsWithoutLaunch);
    findUnrecordedWork(source);
}

} // namespace kernlane
