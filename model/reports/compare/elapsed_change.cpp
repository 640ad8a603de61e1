
#include "model/base/errors.h"
#include "model/reports/compare/matching.h"
#include "model/reports/compare/stages.h"
#include "model/reports/compare/statistics/sampling.h"
#include "model/reports/kernels/statistics.h"
#include "model/reports/steps/elapsed_time.h"
#include "model/scope/filters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kernlane {
namespace {

struct SideTimes {
    StepValues values;
    Maybe<Picoseconds> mean;
    Maybe<Picoseconds> idle;
};

/// The elapsed time of each step of one rank. Without steps, there is one entry.
using ElapsedByStep = std::map<std::int64_t, Picoseconds>;

/// The longest time of each step among the ranks. A rank that did not record a step counts with its mean.
std::vector<Picoseconds> timesOfSlowestRank(const std::vector<ElapsedByStep>& ranks)
{
    ElapsedByStep longest;
    for (const ElapsedByStep& rank : ranks) {
        longest.insert(rank.begin(), rank.end());
    }
    for (const ElapsedByStep& rank : ranks) {
        std::vector<Picoseconds> own;
        std::ranges::transform(rank, std::back_inserter(own), [](const auto& step) { return step.second; });
        const Picoseconds mean = statisticsOf(std::move(own)).mean.valueOr({});
        for (auto& [step, time] : longest) {
            time = std::max(time, rank.contains(step) ? rank.at(step) : mean);
        }
    }
    std::vector<Picoseconds> times;
    std::ranges::transform(longest, std::back_inserter(times), [](const auto& step) { return step.second; });
    return times;
}

SideTimes timesOfSide(const ComparedSide& side, bool usesSteps, const std::stop_token& stop)
{
    std::vector<std::vector<ElapsedByStep>> ranksOfRecordings(side.recordings);
    std::vector<Picoseconds> idleOfProcesses;
    for (std::uint32_t process = 0; process < side.processes.size(); ++process) {
        const Maybe<std::uint32_t> recording = side.processes[process].recording;
        if (!recording) {
            continue;
        }
        throwIfStopped(stop);
        const DeviceActivity activity(*side.selection, process);
        ElapsedByStep& rank = ranksOfRecordings[*recording].emplace_back();
        std::vector<Picoseconds> idle;
        const auto addStep = [&](std::int64_t step, const std::vector<TimeRange>& times) {
            rank[step] = Intervals(times).length();
            if (const std::optional<BusyTime> busy = activity.meanWithin(times)) {
                idle.push_back(rank[step] - busy->total());
            }
        };
        if (usesSteps) {
            for (const std::int64_t step : side.processes[process].steps) {
                if (const std::optional<TimeRange>& elapsed = side.allSteps().at(process, step).elapsed) {
                    addStep(step, {*elapsed});
                }
            }
        } else if (const Intervals elapsed = elapsedTimeOf(*side.selection, process); !elapsed.ranges().empty()) {
            addStep(0, elapsed.ranges());
        }
        if (!idle.empty()) {
            idleOfProcesses.push_back(*statisticsOf(std::move(idle)).mean);
        }
    }
    SideTimes times{.idle = statisticsOf(std::move(idleOfProcesses)).mean};
    std::vector<Picoseconds> means;
    for (const std::vector<ElapsedByStep>& ranks : ranksOfRecordings) {
        if (std::vector<Picoseconds> lengths = timesOfSlowestRank(ranks); !lengths.empty()) {
            std::ranges::transform(lengths, std::back_inserter(times.values.emplace_back()), picosecondsOf);
            means.push_back(*statisticsOf(std::move(lengths)).mean);
        }
    }
    times.mean = statisticsOf(std::move(means)).mean;
    return times;
}

/// The ranks of an engine run in step with each other, so a pair's time is the mean over its steps and ranks.
SideTimes timesOfPairs(const ComparedSide& side, const std::stop_token& stop)
{
    std::vector<double> times(side.pairs);
    std::optional<double> idle;
    for (std::uint32_t process = 0; process < side.processes.size(); ++process) {
        throwIfStopped(stop);
        const DeviceActivity activity(*side.selection, process);
        for (const std::int64_t step : side.processes[process].steps) {
            const auto [pair, weight] = side.processes[process].shareOf(step);
            const TimeRange elapsed = side.allSteps().at(process, step).elapsed.value_or(TimeRange());
            times[pair] += weight * picosecondsOf(elapsed.length());
            if (const std::optional<BusyTime> busy = activity.meanWithin({&elapsed, 1})) {
                idle = idle.value_or(0) + weight * picosecondsOf(elapsed.length() - busy->total());
            }
        }
    }
    const auto meanOfPairs
        = [&](double sum) { return Picoseconds(std::llround(sum / static_cast<double>(side.pairs))); };
    return {{times}, meanOfPairs(std::accumulate(times.begin(), times.end(), 0.0)),
        idle ? meanOfPairs(*idle) : Maybe<Picoseconds>()};
}

/// A step that is cut off stays in a comparison only if it is the only step.
bool hasCutOffStep(const ComparedSide& side)
{
    for (std::uint32_t process = 0; process < side.processes.size(); ++process) {
        const auto isCut = [&](std::int64_t step) { return side.allSteps().at(process, step).hasQueuedCalls; };
        if (std::ranges::any_of(side.processes[process].steps, isCut)) {
            return true;
        }
    }
    return false;
}

/// The largest number of launch ranges in one Source. 0 unless every range has a start and a stop.
std::size_t closedRangeCount(const Selection& side)
{
    std::size_t most = 0;
    for (const LaunchRanges& ranges : side.launchRanges) {
        if (!std::ranges::all_of(
                ranges, [](const LaunchRange& range) { return range.hasStart() && range.hasStop(); })) {
            return 0;
        }
        most = std::max(most, ranges.size());
    }
    return side.scope.has(FilterEffect::KeepsTime) ? 0 : most;
}

SelectedLaunches unfilteredLaunches(const Selection& side)
{
    Scope scope = side.scope;
    for (const ScopeFilter& filter : scopeFilters()) {
        if (filter.effect == FilterEffect::KeepsLaunches || filter.effect == FilterEffect::DropsLaunches) {
            filter.field.clear(scope);
        }
    }
    return scope == side.scope ? side.launches : select(side.trace, scope)->launches;
}

/// Whether each op is called equally often on both sides, or else each kernel is launched equally often.
bool makeTheSameCalls(const Comparison& comparison, const std::stop_token& stop)
{
    const Comparison totals{
        .base = comparison.base, .candidate = comparison.candidate, .per = Per::Total, .threads = comparison.threads};
    const ComparisonRow all{.base = {unfilteredLaunches(*comparison.base.selection)},
        .candidate = {unfilteredLaunches(*comparison.candidate.selection)}};
    const auto isEven = [](const ComparisonRow& row) {
        return std::abs(row.base.unitCount().value_or(0) - row.candidate.unitCount().value_or(0)) < 1e-9;
    };
    if (std::ranges::all_of(joinedRows(totals, all, GroupBy::Kernel, stop), isEven)) {
        return true;
    }
    ComparisonRow withoutOp;
    for (ComparisonRow& row : joinedRows(totals, all, GroupBy::Op, stop)) {
        if (row.unpaired == Unpaired::No && !isEven(row)) {
            return false;
        }
        if (row.unpaired != Unpaired::No) {
            const auto half = row.base.count ? &ComparisonRow::base : &ComparisonRow::candidate;
            withoutOp.*half = std::move(row.*half);
        }
    }
    return std::ranges::all_of(joinedRows(totals, withoutOp, GroupBy::Kernel, stop), isEven);
}

ElapsedChange::Basis basisWithoutSteps(const Comparison& comparison, const std::stop_token& stop)
{
    const std::size_t ranges = closedRangeCount(*comparison.base.selection);
    if (ranges > 0 && ranges == closedRangeCount(*comparison.candidate.selection)) {
        return ElapsedChange::Basis::Signposts;
    }
    return makeTheSameCalls(comparison, stop) ? ElapsedChange::Basis::SameCalls : ElapsedChange::Basis::DifferentCalls;
}

/// Both sides must have a mean.
Samples samplesOfTimes(const SideTimes& a, const SideTimes& b)
{
    Samples samples = samplesFrom(a.values, picosecondsOf(a.mean), b.values, picosecondsOf(b.mean));
    if (samples.unit == SampleUnit::Step && std::min(a.values.front().size(), b.values.front().size()) > 2) {
        const auto later = [](const std::vector<double>& steps) {
            return Sample{steps.size() - 1, {std::next(steps.begin()), steps.end()}};
        };
        samples.later = {later(a.values.front()), later(b.values.front())};
    }
    return samples;
}

std::array<ComparedSide, 2> sidesForElapsedTime(const Comparison& comparison, Per per, Diagnostics& notes)
{
    Diagnostics leftOut;
    std::array sides
        = comparedSides(comparison.base.selection, comparison.candidate.selection, per, ComparedTime::Elapsed, leftOut);
    for (const Notice& notice : leftOut.notices()) {
        if (std::ranges::count(notes.notices(), notice.label, &Notice::label) == 0) {
            notes.state(notice.severity, "for step time only: " + notice.label);
        }
    }
    return sides;
}

void judgeElapsedTime(const Comparison& comparison, ElapsedChange& change)
{
    const OverallChange judged
        = judgeOverall(*change.time.base, *change.time.candidate, change.samples, comparison.thresholdPercent);
    const double moreUntimed = comparison.total.candidate.untimedCount() - comparison.total.base.untimedCount();
    const Verdict verdict = judged.judgement.verdict;
    if ((verdict == Verdict::Faster && moreUntimed > 1e-9) || (verdict == Verdict::Slower && moreUntimed < -1e-9)) {
        change.whyNotJudged = "the side that seems to take less time has more launches with no duration";
    } else {
        change.time = judged;
    }
}

/// Empty if neither side's only step is cut off.
std::string whyStepIsCut(std::span<const ComparedSide, 2> sides)
{
    const auto cut = std::ranges::find_if(sides, hasCutOffStep);
    return cut == sides.end()
        ? ""
        : fmt::format("the recording of {} stopped before its only step had run. Record more steps",
              cut == sides.begin() ? "A" : "B");
}

} // namespace

ElapsedChange elapsedChangeOf(const Comparison& comparison, Diagnostics& notes, const std::stop_token& stop)
{
    for (const ComparedSide* side : {&comparison.base, &comparison.candidate}) {
        if (const std::string_view reason = whyElapsedTimeHasNoMeaning(side->trace()); !reason.empty()) {
            return {.whyNotJudged = std::string(reason)};
        }
    }
    const Per per = naturalBasis(*comparison.base.selection, *comparison.candidate.selection);
    const bool arePairs = comparison.base.pairs > 0;
    const std::array sides
        = arePairs ? std::array{comparison.base, comparison.candidate} : sidesForElapsedTime(comparison, per, notes);
    std::array<SideTimes, 2> times;
    parallelFor(comparison.threads, sides.size(), [&](std::size_t side) {
        times.at(side)
            = arePairs ? timesOfPairs(sides.at(side), stop) : timesOfSide(sides.at(side), per == Per::Step, stop);
    });
    const auto& [a, b] = times;
    if (!a.mean || !b.mean) {
        return {.whyNotJudged = std::string(a.mean ? "B" : "A") + " has no launch with a start in scope"};
    }
    ElapsedChange change{.basis = per == Per::Step ? ElapsedChange::Basis::Steps : basisWithoutSteps(comparison, stop),
        .time = {a.mean, b.mean},
        .baseIdle = a.idle,
        .candidateIdle = b.idle};
    if (change.basis == ElapsedChange::Basis::DifferentCalls) {
        change.whyNotJudged = "the sides share no steps and make different calls, so they may differ in length. "
                              "Record steps, or cut both sides to the same signposts";
        return change;
    }
    if (!arePairs && areServingRuns(*comparison.base.selection, *comparison.candidate.selection)) {
        change.basis = ElapsedChange::Basis::UnlikeSteps;
        change.whyNotJudged = comparison.per == Per::Total
            ? "serving steps differ in size, and only figures per step or per launch are taken from like steps"
            : "the steps differ in size. Send both runs the same kind of requests";
        return change;
    }
    if (std::string why = per == Per::Step ? whyStepIsCut(sides) : ""; !why.empty()) {
        change.basis = ElapsedChange::Basis::CutStep;
        change.whyNotJudged = std::move(why);
        return change;
    }
    change.samples = arePairs ? samplesOfPairs(a.values.front(), picosecondsOf(a.mean), b.values.front(),
                                    picosecondsOf(b.mean), comparison.candidate.growth)
                              : samplesOfTimes(a, b);
    judgeElapsedTime(comparison, change);
    return change;
}

} // namespace kernlane
