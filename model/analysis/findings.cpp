#include "model/analysis/findings.h"

#include "model/analysis/step_times.h"
#include "model/table/kernel_labels.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

/// A smaller share of the time is not worth a sentence.
constexpr double notablePercent = 10;

double percentOfSpan(const TimeBreakdown& devices, Picoseconds TimeShares::* part)
{
    Picoseconds time{};
    Picoseconds span{};
    for (const BreakdownRow& row : devices.rows) {
        const TimeShares shares = row.shares.value_or(TimeShares());
        time = checkedSum(time, shares.*part);
        span = checkedSum(span, shares.span.length());
    }
    return percentOf(time, span).value_or(0);
}

std::optional<TimeRange> spanWithMost(const Overview& overview, Picoseconds TimeShares::* part)
{
    const std::vector<BreakdownRow>& rows = (overview.steps->rows.empty() ? overview.devices : overview.steps)->rows;
    const auto most = std::ranges::max_element(
        rows, {}, [part](const BreakdownRow& row) { return row.shares.value_or(TimeShares()).*part; });
    return most->shares.value_or(TimeShares()).span;
}

void findLostTime(Overview& overview)
{
    const Trace& trace = *overview.devices->trace;
    const double idle = percentOfSpan(*overview.devices, &TimeShares::idle);
    if (idle >= notablePercent && !overview.gaps.empty()) {
        const IdleGap& gap = overview.gaps.front();
        const std::string during = !gap.hostEvent
            ? ""
            : ", during " + elided(trace.source(gap.hostEvent->source).strings[trace.slice(*gap.hostEvent).name], 50);
        overview.findings.push_back({fmt::format("{} idle for {:.0f}% of the scope; the longest gap is {}{}",
                                         overview.devices->rows.size() > 1 ? "The devices are" : "The device is", idle,
                                         durationText(gap.time.length()), during),
            gap.time});
    }
    for (const auto& [part, what] : {std::pair(&TimeShares::communication, "Communication that no compute hides"),
             {&TimeShares::memory, "Copying that no kernel hides"}}) {
        if (const double percent = percentOfSpan(*overview.devices, part); percent >= notablePercent) {
            overview.findings.push_back(
                {fmt::format("{} takes {:.0f}% of the scope", what, percent), spanWithMost(overview, part)});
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
    std::vector<Picoseconds> lengths;
    for (const BreakdownRow& row : steps.rows) {
        if (row.range) {
            lengths.push_back(row.range->length());
        }
    }
    // The mean can be a pace that no step had: the first are short while the host runs ahead.
    if (const Maybe<Picoseconds> median = statisticsOf(std::move(lengths)).median) {
        parts.push_back(
            fmt::format("{}, median {}", counted(selection.steps.size(), "step", "steps"), durationText(*median)));
    }
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, " · "));
}

} // namespace

Overview overviewOf(const SelectionPtr& selection)
{
    Overview overview{listKernels(*selection, GroupBy::Kernel), breakDownTime(*selection, BreakdownBy::Step),
        breakDownTime(*selection, BreakdownBy::Device), longestGaps(selection)};
    overview.description = descriptionOf(*selection, *overview.steps);
    for (OddStep& odd : oddSteps(*selection)) {
        odd.text.front() = 'S';
        overview.findings.push_back({odd.text, stepRanges(*selection).at(odd.key)});
    }
    if (showsIdleTime(*selection)) {
        findLostTime(overview);
    }
    findStraggler(overview);
    findLargestKernel(overview);
    constexpr std::size_t mostFindings = 5;
    overview.findings.resize(std::min(mostFindings, overview.findings.size()));
    return overview;
}

} // namespace kernlane
