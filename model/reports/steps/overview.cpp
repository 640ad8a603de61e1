#include "model/reports/steps/overview.h"

#include "model/base/text.h"
#include "model/reports/steps/elapsed_time.h"
#include "model/reports/steps/step_times.h"
#include "model/table/kernel_labels.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

/// A smaller share of the time is not worth a sentence.
constexpr double notablePercent = 10;

using TimeOfRow = Picoseconds (*)(const BreakdownRow&);

Picoseconds idleTimeOf(const BreakdownRow& row) { return row.idle().valueOr({}); }
Picoseconds exposedCommunicationOf(const BreakdownRow& row) { return row.busy.value_or(BusyTime()).communication; }
Picoseconds exposedCopyingOf(const BreakdownRow& row) { return row.busy.value_or(BusyTime()).memory; }

/// The part's percentage of the elapsed time of all rows.
double percentOfElapsed(const TimeBreakdown& breakdown, TimeOfRow part)
{
    Picoseconds time{};
    Picoseconds elapsed{};
    for (const BreakdownRow& row : breakdown.rows) {
        time = checkedSum(time, part(row));
        elapsed = checkedSum(elapsed, row.busy ? *row.elapsed : Picoseconds::zero());
    }
    return percentOf(time, elapsed).value_or(0);
}

void findLostTime(const Selection& selection, Overview& overview, const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    const bool usesSteps = !overview.steps->rows.empty() && !selection.cutsSteps;
    const TimeBreakdownPtr breakdown = usesSteps ? overview.steps : breakDownTime(selection, BreakdownBy::Rank, stop);
    const char* const whole = usesSteps ? "the step time" : "the scope";
    if (const auto row = std::ranges::max_element(breakdown->rows, {}, &BreakdownRow::unrecorded);
        row != breakdown->rows.end() && row->unrecorded) {
        const Picoseconds end = row->elapsedRange.value_or(TimeRange()).begin;
        overview.findings.push_back({fmt::format("The first launches wait {} behind work that was not recorded, which "
                                                 "does not count as idle time",
                                         durationText(*row->unrecorded)),
            TimeRange{end - *row->unrecorded, end}});
    }
    const double idle = percentOfElapsed(*breakdown, idleTimeOf);
    if (idle >= notablePercent && !overview.gaps.empty()) {
        const IdleGap& gap = overview.gaps.front();
        const std::string during = !gap.hostEvent
            ? ""
            : ", during " + elided(trace.source(gap.hostEvent->source).strings[trace.slice(*gap.hostEvent).name], 50);
        overview.findings.push_back(
            {fmt::format("{} idle for {:.0f}% of {}; the longest gap is {}{}",
                 overview.devices->rows.size() > trace.recordingCount() ? "The devices are" : "The device is", idle,
                 whole, durationText(gap.time.length()), during),
                gap.time});
    }
    for (const auto& [part, what] : {std::pair(&exposedCommunicationOf, "Communication that no compute hides"),
             {&exposedCopyingOf, "Copying that no kernel hides"}}) {
        if (const double percent = percentOfElapsed(*breakdown, part); percent >= notablePercent) {
            overview.findings.push_back({fmt::format("{} takes {:.0f}% of {}", what, percent, whole),
                std::ranges::max_element(breakdown->rows, {}, part)->elapsedRange});
        }
    }
}

void findStraggler(Overview& overview)
{
    struct Delays {
        std::size_t steps = 0;
        const BreakdownRow* worst = nullptr;
    };
    std::map<std::int64_t, Delays> ranks;
    std::size_t steps = 0;
    for (const BreakdownRow& row : overview.steps->rows) {
        if (!row.slowestRank) {
            continue;
        }
        Delays& delays = ranks[*row.slowestRank];
        delays.steps += row.rank == row.slowestRank ? 1 : 0;
        steps += row.rank == row.slowestRank ? 1 : 0;
        delays.worst = delays.worst == nullptr || row.wait > delays.worst->wait ? &row : delays.worst;
    }
    if (ranks.empty()) {
        return;
    }
    const auto [rank, delays] = *std::ranges::max_element(
        ranks, {}, [](const auto& entry) { return std::pair(entry.second.steps, entry.second.worst->wait); });
    const Picoseconds wait = delays.worst->wait.valueOr({});
    overview.findings.push_back(
        {fmt::format("Rank {} is the slowest in {} of {}{}", rank, delays.steps, counted(steps, "step", "steps"),
             wait > Picoseconds::zero() ? fmt::format("; collectives wait up to {} a step for it", durationText(wait))
                                        : ""),
            delays.worst->shares.value_or(TimeShares()).span});
}

void findLargestKernel(Overview& overview)
{
    const KernelList& list = *overview.kernels;
    if (list.rows.size() < 2) {
        return;
    }
    const KernelRow& row = list.rows.front();
    if (const double percent = percentOf(row.durations.total.valueOr({}), list.total).value_or(0);
        percent >= notablePercent) {
        overview.findings.push_back({.text
            = fmt::format("{} takes {:.0f}% of the launch time, in {}", elided(shortKernelName(row.key.kernel), 60),
                percent, counted(row.launches.size(), "launch", "launches")),
            .kernel = std::string(row.key.kernel)});
    }
}

std::string descriptionOf(const Selection& selection, const TimeBreakdown& steps)
{
    const Trace& trace = *selection.trace;
    std::vector<std::string> parts{trace.sources().back().deviceModel, std::string(trace.sources().back().format)};
    if (!trace.ranks().empty()) {
        parts.push_back(
            fmt::format("{} {}", trace.ranks().size() > 1 ? "ranks" : "rank", numberRangesText(trace.ranks())));
    }
    if (trace.recordingCount() > 1) {
        parts.push_back(fmt::format("{} recordings", trace.recordingCount()));
    }
    std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, Picoseconds> ofSlowestRank;
    for (const BreakdownRow& row : steps.rows) {
        if (row.elapsed) {
            Picoseconds& longest = ofSlowestRank[{row.recording, row.step}];
            longest = std::max(longest, *row.elapsed);
        }
    }
    std::vector<Picoseconds> lengths;
    std::ranges::transform(ofSlowestRank, std::back_inserter(lengths), [](const auto& step) { return step.second; });
    // The median is shown because a warm-up step distorts the mean.
    if (const Maybe<Picoseconds> median = statisticsOf(std::move(lengths)).median) {
        parts.push_back(
            fmt::format("{}, median {}", counted(ofSlowestRank.size(), "step", "steps"), durationText(*median)));
    }
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, " · "));
}

} // namespace

Overview overviewOf(const SelectionPtr& selection, const std::stop_token& stop)
{
    Overview overview{listKernels(*selection, GroupBy::Kernel, stop),
        breakDownTime(*selection, BreakdownBy::Step, stop), breakDownTime(*selection, BreakdownBy::Device, stop),
        longestGaps(selection, gapsListed, stop)};
    overview.description = descriptionOf(*selection, *overview.steps);
    std::optional<OutlierKind> reported;
    for (const OutlierStep& outlier : outlierSteps(*selection)) {
        if (std::exchange(reported, outlier.kind) != outlier.kind) {
            overview.findings.push_back({capitalised(outlier.text), outlier.step->elapsed});
        }
    }
    if (selection->trace->processes().empty() || !filtersLaunches(*selection, 0)) {
        findLostTime(*selection, overview, stop);
    }
    findStraggler(overview);
    findLargestKernel(overview);
    constexpr std::size_t mostFindings = 5;
    overview.findings.resize(std::min(mostFindings, overview.findings.size()));
    return overview;
}

} // namespace kernlane
