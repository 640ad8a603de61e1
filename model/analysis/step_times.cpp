#include "model/analysis/step_times.h"

#include "model/analysis/statistics.h"
#include "model/intervals.h"
#include "model/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

struct StepLoad {
    StepKey key;
    Picoseconds onHost{};
    Picoseconds work{};
    std::size_t launches = 0;
};

/// How many times the median of the later steps the first one takes, if that is beyond them all and beyond `factor`.
std::optional<double> excessOfFirst(std::span<const StepLoad> steps, Picoseconds StepLoad::* time, double factor)
{
    std::vector<Picoseconds> later;
    std::ranges::transform(steps.subspan(1), std::back_inserter(later), time);
    const DurationStatistics others = statisticsOf(std::move(later));
    const double ratio = percentOf(steps.front().*time, *others.median).value_or(0) / 100;
    return ratio > factor && steps.front().*time > *others.max + (*others.max - *others.min) ? std::optional(ratio)
                                                                                             : std::nullopt;
}

/// A short first step is no sign of anything: the host runs ahead of an empty queue.
std::string warmUpText(std::span<const StepLoad> steps)
{
    const std::optional<double> work = excessOfFirst(steps, &StepLoad::work, 1.15);
    const std::optional<double> host = excessOfFirst(steps, &StepLoad::onHost, 1.5);
    if (!work && !host) {
        return {};
    }
    return fmt::format("step {} looks like warm-up: {} {:.1f} times the median of the others", steps.front().key.step,
        work ? "its launches take" : "it takes", work.value_or(host.value_or(0)));
}

std::string cutOffText(std::span<const StepLoad> steps)
{
    const std::size_t fewest = std::ranges::min(steps.first(steps.size() - 1), {}, &StepLoad::launches).launches;
    return 2 * steps.back().launches >= fewest
        ? ""
        : fmt::format("step {} looks cut off: it has {}, and the others at least {}", steps.back().key.step,
              counted(steps.back().launches, "launch", "launches"), countText(fewest));
}

bool hasStepsOnHost(const Source& source)
{
    return std::ranges::any_of(source.signposts, [](const Signpost& signpost) {
        return signpost.step && !signpost.device;
    }) && std::ranges::any_of(source.trackGroups, [](const TrackGroup& group) { return !group.isDevice; });
}

Maybe<Picoseconds> meanStepOnHost(const Selection& selection)
{
    std::vector<Picoseconds> lengths;
    for (const auto& [key, range] : stepRanges(selection)) {
        if (range) {
            lengths.push_back(range->length());
        }
    }
    const bool isKnown = !selection.cutsSteps && std::ranges::any_of(selection.trace->sources(), hasStepsOnHost);
    return isKnown ? statisticsOf(std::move(lengths)).mean : std::nullopt;
}

struct DeviceWork {
    LaunchRef first;
    std::vector<TimeRange> kernels;
    std::vector<TimeRange> copies;
};

/// Of the devices that run kernels. The launches are of one Source.
std::map<Maybe<std::int64_t>, DeviceWork> workOfDevices(
    const Trace& trace, std::ranges::subrange<SelectedLaunches::Iterator> launches)
{
    std::map<Maybe<std::int64_t>, DeviceWork> devices;
    for (const SelectedLaunch& selected : launches) {
        if (const std::optional<TimeRange> time = timeOnDevice(trace, selected)) {
            const Launch& launch = trace.launch(selected.ref);
            DeviceWork& work = devices.try_emplace(launch.device, selected.ref).first->second;
            (launch.kind == LaunchKind::Memory ? work.copies : work.kernels).push_back(*time);
        }
    }
    std::erase_if(devices, [](const auto& entry) { return entry.second.kernels.empty(); });
    return devices;
}

/// Steps overlap on a device, so the time in which it still works off earlier kernels is theirs.
TimeRange ownSpan(const Trace& trace, const DeviceWork& work)
{
    Picoseconds freeFrom = Picoseconds::min();
    for (LaunchRef ref{work.first.source, 0}; ref < work.first; ++ref.index) {
        const Launch& earlier = trace.launch(ref);
        const std::optional<TimeRange> time = timeOnDevice(trace, {ref, earlier.duration});
        if (time && earlier.kind != LaunchKind::Memory && earlier.device == trace.launch(work.first).device) {
            freeFrom = std::max(freeFrom, time->end);
        }
    }
    const auto ownFirst = [freeFrom](TimeRange time) { return std::pair(time.begin < freeFrom, time.begin); };
    return {
        std::ranges::min(work.kernels, {}, ownFirst).begin, std::ranges::max(work.kernels, {}, &TimeRange::end).end};
}

} // namespace

std::map<StepKey, std::optional<TimeRange>> stepRanges(const Selection& selection)
{
    const Trace& trace = *selection.trace;
    std::map<StepKey, std::optional<TimeRange>> ranges;
    for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
        const Source& source = trace.source(index);
        const auto isKept = [&](std::int64_t step) {
            return selection.scope.keepsRank(source.rank) && std::ranges::binary_search(selection.steps, step);
        };
        for (const std::int64_t step : source.unmarkedSteps) {
            if (isKept(step)) {
                ranges.try_emplace({step, source.rank});
            }
        }
        for (const Signpost& signpost : source.signposts) {
            if (!signpost.step || !isKept(*signpost.step)
                || (signpost.device && !selection.scope.keepsDevice(signpost.device))) {
                continue;
            }
            std::optional<TimeRange>& range = ranges[{*signpost.step, source.rank}];
            if (signpost.begin.time && signpost.end.time) {
                range = hull(
                    range, {*trace.aligned(index, signpost.begin.time), *trace.aligned(index, signpost.end.time)});
            }
        }
    }
    return ranges;
}

std::vector<OddStep> oddSteps(const Selection& selection)
{
    if (selection.cutsSteps) {
        return {};
    }
    std::map<StepKey, StepLoad> loads;
    for (const auto& [key, range] : stepRanges(selection)) {
        loads[key] = {key, range.value_or(TimeRange()).length()};
    }
    auto load = loads.end();
    StepFinder stepOf(*selection.trace);
    for (const SelectedLaunch& launch : selection.launches) {
        const Maybe<std::int64_t> step = stepOf(launch.ref);
        const StepKey key{step.valueOr(0), selection.trace->source(launch.ref.source).rank};
        load = load != loads.end() && load->first == key ? load : loads.find(key);
        if (step && load != loads.end()) {
            load->second.work = checkedSum(load->second.work, launch.duration.valueOr({}));
            ++load->second.launches;
        }
    }
    std::map<Maybe<std::int64_t>, std::vector<StepLoad>> ranks;
    for (const auto& [key, each] : loads) {
        ranks[key.rank].push_back(each);
    }

    std::vector<OddStep> odd;
    for (const auto textOf : {warmUpText, cutOffText}) {
        for (const auto& [rank, steps] : ranks) {
            if (std::string text = steps.size() < 2 ? "" : textOf(steps); !text.empty()) {
                odd.push_back({(textOf == warmUpText ? steps.front() : steps.back()).key, std::move(text)});
                break;
            }
        }
    }
    return odd;
}

std::vector<StepOfRun> stepsOfRun(const Selection& selection)
{
    std::map<std::int64_t, StepOfRun> byNumber;
    for (const auto& [key, time] : stepRanges(selection)) {
        StepOfRun& step = byNumber.try_emplace(key.step, key.step).first->second;
        if (time) {
            step.duration = std::max(time->length(), step.duration.valueOr({}));
        }
    }
    for (OddStep& odd : oddSteps(selection)) {
        byNumber.at(odd.key.step).oddity = std::move(odd.text);
    }
    std::vector<StepOfRun> steps;
    std::ranges::transform(byNumber, std::back_inserter(steps), [](const auto& entry) { return entry.second; });
    return steps;
}

std::optional<TimeRange> timeOnDevice(const Trace& trace, const SelectedLaunch& launch)
{
    const Maybe<Picoseconds> start = trace.aligned(launch.ref.source, trace.field(launch.ref, &Launch::start));
    return start && launch.duration ? std::optional(TimeRange{*start, *start + *launch.duration}) : std::nullopt;
}

bool showsIdleTime(const Selection& selection)
{
    const Scope& scope = selection.scope;
    const std::optional<std::vector<std::vector<TimeRange>>>& kept = selection.keptTimes;
    return scope.filter.empty() && scope.kinds.empty() && !scope.mergeDevices
        && std::ranges::none_of(selection.trace->sources(), &Source::isFiltered)
        && (!kept || std::ranges::all_of(*kept, [](const std::vector<TimeRange>& times) { return times.size() <= 1; }));
}

std::optional<Pace> paceOf(const Selection& selection, const SelectedLaunches& launches, bool isPerStep)
{
    if (!showsIdleTime(selection)) {
        return std::nullopt;
    }
    struct DeviceTime {
        Picoseconds span;
        Picoseconds idle;
        std::size_t steps;
    };
    std::vector<DeviceTime> times;
    // One file at a time, so that the times of all ranks are never held at once.
    for (auto first = launches.begin(); first != launches.end();) {
        const std::uint32_t source = first->ref.source;
        const auto end = std::partition_point(
            first, launches.end(), [source](const SelectedLaunch& launch) { return launch.ref.source == source; });
        for (auto& [device, work] : workOfDevices(*selection.trace, {std::exchange(first, end), end})) {
            const TimeRange span = ownSpan(*selection.trace, work);
            const Intervals busy = Intervals(std::move(work.kernels)) | Intervals(std::move(work.copies));
            times.push_back({span.length(), span.length() - (busy & Intervals({span})).length(),
                isPerStep ? selection.stepsOfRank[source] : 1});
        }
    }
    if (times.empty()) {
        return std::nullopt;
    }
    Pace pace{.onHost = isPerStep ? meanStepOnHost(selection) : std::nullopt};
    for (const DeviceTime& time : times) {
        const auto parts = static_cast<std::int64_t>(times.size() * time.steps);
        pace.onDevice += dividedRounded(time.span, parts);
        pace.idle += dividedRounded(time.idle, parts);
    }
    return pace;
}

} // namespace kernlane
