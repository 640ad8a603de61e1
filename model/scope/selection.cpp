#include "model/scope/selection.h"

#include "model/base/errors.h"
#include "model/base/intervals.h"
#include "model/base/text.h"
#include "model/scope/filters.h"
#include "model/vendors/tenstorrent/device_merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

/// The time of each series of consecutive chosen steps, in the Source's time, rising and disjoint.
std::vector<TimeRange> timesOfChosenSteps(
    const Selection& selection, std::uint32_t source, const std::vector<std::int64_t>& chosen)
{
    const std::uint32_t process = selection.trace->processOf(source);
    const std::vector<StepTime>& all = selection.allSteps->ofProcess(process);
    // Within a series, equally many steps were left out before each step.
    std::map<std::ptrdiff_t, std::optional<TimeRange>> series;
    for (const StepMark& mark : selection.allSteps->ofSource(source).marks) {
        if (const std::optional<TimeRange> time = mark.issueTime(); time && selection.isChosen(process, mark.step)) {
            std::optional<TimeRange>& bounds
                = series[(std::ranges::lower_bound(all, mark.step, {}, &StepTime::number) - all.begin())
                    - (std::ranges::lower_bound(chosen, mark.step) - chosen.begin())];
            bounds = hull(bounds, *time);
        }
    }
    std::vector<TimeRange> times;
    std::ranges::transform(
        series, std::back_inserter(times), [](const auto& each) { return each.second.value_or(TimeRange()); });
    return times.size() > 1 ? Intervals(times).ranges() : times;
}

std::vector<TimeRange> timesKept(const Selection& selection, std::uint32_t source)
{
    const TimeRange always{Picoseconds::min(), Picoseconds::max()};
    const TimeRange allowed = selection.scope.range.value_or(always);
    const std::vector<TimeRange> ofSteps = selection.chosenSteps
        ? timesOfChosenSteps(selection, source, (*selection.chosenSteps)[selection.trace->processOf(source)])
        : std::vector{always};
    const LaunchRanges& ranges = selection.launchRanges[source];
    std::vector<TimeRange> times;
    for (const LaunchRange& range : ranges) {
        for (auto steps = std::ranges::lower_bound(ofSteps, range.time.begin, {}, &TimeRange::end);
            steps != ofSteps.end() && steps->begin <= range.time.end; ++steps) {
            TimeRange time{std::max(range.time.begin, steps->begin), std::min(range.time.end, steps->end)};
            time = time + selection.trace->offset(source);
            time = {std::max(time.begin, allowed.begin), std::min(time.end, allowed.end)};
            if (time.begin <= time.end) {
                times.push_back(time);
            }
        }
    }
    return !ranges.empty() && ranges.front().device ? Intervals(times).ranges() : times;
}

/// A file with no launches takes the kept times of the file that holds its recording's launches.
void shareTimesWithinRecordings(const Trace& trace, std::vector<std::vector<TimeRange>>& times)
{
    for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
        const Source& source = trace.source(index);
        if (!source.launches.empty() || source.recording.empty()) {
            continue;
        }
        const auto owner = std::ranges::find_if(trace.sources(),
            [&](const Source& other) { return other.recording == source.recording && !other.launches.empty(); });
        if (owner != trace.sources().end()) {
            times[index] = times[owner - trace.sources().begin()];
        }
    }
}

/// Whether a Source without launches may still hold device work. Readers warn of every event that they skip.
bool mayHideDeviceWork(const Source& source)
{
    const auto isDrawnDevice = [&](const TrackGroup& group) {
        return !source.isOrdinal && (group.isDevice || contains(group.name, "/device:"))
            && std::ranges::any_of(group.tracks, [&](TrackId track) { return !source.tracks[track].lanes.empty(); });
    };
    return source.isFiltered || std::ranges::any_of(source.trackGroups, isDrawnDevice)
        || std::ranges::any_of(
            source.diagnostics.notices(), [](const Notice& notice) { return notice.severity != Severity::Note; });
}

using StepsByProcess = std::vector<std::set<std::int64_t>>;

void takeLaunchRanges(FilterPass& pass)
{
    const Trace& trace = pass.trace;
    const auto& ranges = pass.selection.launchRanges
        = resolveLaunchRanges(trace, pass.scope, pass.selection.diagnostics);
    std::size_t most = 0;
    for (const LaunchRanges& ofSource : ranges) {
        for (const LaunchRange& range : ofSource) {
            most += range.endLaunch - std::min(range.firstLaunch, range.endLaunch);
        }
    }
    pass.launches.reserve(std::min(most, trace.launchCount()));
    for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
        throwIfStopped(pass.stop);
        for (const LaunchRange& range : ranges[source]) {
            for (LaunchRef ref{source, range.firstLaunch}; ref.index < range.endLaunch; ++ref.index) {
                if (!range.device || range.device == trace.field(ref, &Launch::device)) {
                    pass.launches.push_back({ref, trace.field(ref, &Launch::duration)});
                }
            }
        }
    }
    if (!std::ranges::is_sorted(pass.launches, {}, &SelectedLaunch::ref)) {
        std::ranges::sort(pass.launches, {}, &SelectedLaunch::ref);
    }
    if (pass.launches.empty() && trace.launchCount() > 0) {
        pass.selection.emptiedBy = pass.scope.hasSignposts() ? "signposts" : "rank";
    }
}

/// The steps that issued a kept launch. It also sets `cutsSteps`, if those steps issued other launches too.
StepsByProcess stepsOfKeptLaunches(FilterPass& pass)
{
    StepsByProcess steps(pass.trace.processes().size());
    std::size_t kept = 0;
    for (StepFinder stepOf(*pass.selection.allSteps); const SelectedLaunch& launch : pass.launches) {
        if (const Maybe<std::int64_t> step = stepOf(launch.ref)) {
            steps[pass.trace.processOf(launch.ref.source)].insert(*step);
            ++kept;
        }
    }
    std::size_t issued = 0;
    for (std::uint32_t process = 0; process < steps.size(); ++process) {
        for (const std::int64_t step : steps[process]) {
            issued += pass.selection.allSteps->at(process, step).launches;
        }
    }
    pass.selection.cutsSteps = issued > kept;
    return steps;
}

/// The chosen steps of the ranks and devices in scope, even those that issued no launch.
StepsByProcess markedStepsInScope(const Selection& selection)
{
    const Trace& trace = *selection.trace;
    StepsByProcess steps(trace.processes().size());
    for (std::uint32_t source = 0; source < trace.sourceCount(); ++source) {
        for (const StepMark& mark : selection.allSteps->ofSource(source).marks) {
            const Maybe<std::int64_t> device
                = mark.signpost ? trace.signpost({source, *mark.signpost}).device : std::nullopt;
            if (mark.isSelectable && selection.isChosen(trace.processOf(source), mark.step)
                && !selection.launchRanges[source].empty() && (!device || selection.scope.keepsDevice(device))) {
                steps[trace.processOf(source)].insert(mark.step);
            }
        }
    }
    return steps;
}

void findStepsAndTimes(FilterPass& pass)
{
    Selection& selection = pass.selection;
    const bool mayCutSteps = pass.scope.hasSignposts() || pass.scope.has(FilterEffect::KeepsTime);
    std::set<std::int64_t> all;
    for (const std::set<std::int64_t>& steps :
        mayCutSteps ? stepsOfKeptLaunches(pass) : markedStepsInScope(selection)) {
        selection.stepsOfProcess.emplace_back(steps.begin(), steps.end());
        all.insert(steps.begin(), steps.end());
    }
    selection.steps.assign(all.begin(), all.end());
    if (mayCutSteps || selection.chosenSteps) {
        std::vector<std::vector<TimeRange>>& times = selection.keptTimes.emplace();
        for (std::uint32_t source = 0; source < pass.trace.sourceCount(); ++source) {
            times.push_back(timesKept(selection, source));
        }
        shareTimesWithinRecordings(pass.trace, times);
    }
}

void flagKeptLaunches(Selection& selection)
{
    for (const Source& source : selection.trace->sources()) {
        selection.keptLaunches.emplace_back(source.launches.size());
        selection.keptLaunchSlices.emplace_back(source.slices.size());
    }
    for (const auto& [ref, duration] : selection.launches) {
        selection.keptLaunches[ref.source][ref.index] = true;
        if (const Maybe<SliceId> slice = selection.trace->field(ref, &Launch::slice)) {
            selection.keptLaunchSlices[ref.source][*slice] = true;
        }
    }
}

void applyFilters(FilterPass& pass, std::initializer_list<FilterEffect> effects)
{
    for (const FilterEffect effect : effects) {
        for (const ScopeFilter& filter : scopeFilters()) {
            if (filter.effect == effect && filter.field.print(pass.scope)) {
                filter.select(pass);
            }
        }
    }
}

} // namespace

void FilterPass::keepLaunches(std::string_view filter, const std::function<bool(LaunchRef)>& isKept)
{
    const auto dropped = std::erase_if(launches, [&](const SelectedLaunch& launch) {
        throwIfStopped(stop);
        return !isKept(launch.ref);
    });
    if (dropped > 0 && launches.empty()) {
        selection.emptiedBy = filter;
    }
}

void FilterPass::keepSteps(std::string_view filter, const std::function<bool(const StepTime&)>& isKept)
{
    std::vector<std::vector<std::int64_t>> chosen(trace.processes().size());
    for (std::uint32_t process = 0; process < chosen.size(); ++process) {
        for (const StepTime& step : selection.allSteps->ofProcess(process)) {
            if (selection.isChosen(process, step.number) && isKept(step)) {
                chosen[process].push_back(step.number);
            }
        }
    }
    selection.chosenSteps = std::move(chosen);
    keepLaunches(filter, [&, stepOf = StepTimeFinder(trace, *selection.allSteps)](LaunchRef ref) mutable {
        const StepTime* step = stepOf(ref);
        return step != nullptr && isKept(*step);
    });
}

SelectionPtr select(TracePtr trace, const Scope& scope, const std::stop_token& stop)
{
    using enum FilterEffect;
    Selection selection{.trace = std::move(trace), .scope = scope};
    selection.allSteps = selection.trace->recordedSteps();
    FilterPass pass{*selection.trace, scope, stop, selection};
    applyFilters(pass, {DefinesSteps});
    takeLaunchRanges(pass);
    applyFilters(pass, {KeepsSteps, KeepsTime});
    findStepsAndTimes(pass);
    applyFilters(pass, {KeepsHardware, MergesLaunches, KeepsLaunches, DropsLaunches});
    selection.launches = std::move(pass.launches);
    if (selection.launches.size() < pass.trace.launchCount()) {
        flagKeptLaunches(selection);
    }
    noteDefaultsOfTtPerfReport(pass.trace, scope, selection.diagnostics);
    return std::make_shared<const Selection>(std::move(selection));
}

bool hasShapes(const Selection& selection)
{
    return std::ranges::any_of(selection.launches, [&](const SelectedLaunch& launch) {
        return selection.trace->field(launch.ref, &Launch::shape) != StringId::Empty;
    });
}

Maybe<Picoseconds> totalDuration(const SelectedLaunches& launches)
{
    Maybe<Picoseconds> total = launches.empty() ? Picoseconds::zero() : Maybe<Picoseconds>();
    for (const SelectedLaunch& launch : launches) {
        if (launch.duration) {
            total = checkedSum(total.valueOr({}), *launch.duration);
        }
    }
    return total;
}

std::string summaryOf(const Selection& selection)
{
    const std::size_t all = selection.trace->launchCount();
    if (all == 0) {
        return std::ranges::any_of(selection.trace->sources(), mayHideDeviceWork)
            ? "No launches were found, but the trace may hold device work that is not counted"
            : "No launches: this trace records no device work";
    }
    std::string text
        = fmt::format("{} of {}", countText(selection.launches.size()), counted(all, "launch", "launches"));
    if (selection.launches.empty()) {
        return fmt::format("{}: none is left after the {}", text, selection.emptiedBy);
    }
    if (!selection.steps.empty()) {
        text += " · " + counted(selection.steps.size(), "step", "steps");
    }
    if (const Maybe<Picoseconds> total = totalDuration(selection.launches)) {
        text += " · kernel time " + durationText(*total);
    }
    return text;
}

} // namespace kernlane
