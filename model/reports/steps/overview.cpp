#include "model/reports/steps/overview.h"

#include "model/base/parallel.h"
#include "model/base/text.h"
#include "model/reports/steps/elapsed_time.h"
#include "model/reports/steps/step_times.h"
#include "model/scope/iterations.h"
#include "model/table/kernel_labels.h"
#include "model/trace/formats.h"
#include "model/vendors/vendor_highlights.h"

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

/// The longest gap that lies in the elapsed time of a row, or null.
const IdleGap* longestGapIn(const TimeBreakdown& breakdown, const std::vector<IdleGap>& gaps)
{
    const auto found = std::ranges::find_if(gaps, [&](const IdleGap& gap) {
        return std::ranges::any_of(breakdown.rows, [&](const BreakdownRow& row) {
            return row.elapsedRange && row.elapsedRange->begin < gap.time.end && gap.time.begin < row.elapsedRange->end;
        });
    });
    return found != gaps.end() ? &*found : nullptr;
}

void findLostTime(const TimeBreakdownPtr& breakdown, Overview& overview)
{
    const Trace& trace = *breakdown->trace;
    const char* const whole = breakdown->by == BreakdownBy::Step ? "the step time" : "the scope";
    if (const auto row = std::ranges::max_element(breakdown->rows, {}, &BreakdownRow::unrecorded);
        row != breakdown->rows.end() && row->unrecorded) {
        const Picoseconds end = row->elapsedRange.value_or(TimeRange()).begin;
        overview.findings.push_back({fmt::format("The first launches wait {} behind work that was not recorded, which "
                                                 "does not count as idle time",
                                         durationText(*row->unrecorded)),
            TimeRange{end - *row->unrecorded, end}});
    }
    const double idle = percentOfElapsed(*breakdown, idleTimeOf);
    if (const IdleGap* longest = longestGapIn(*breakdown, overview.gaps);
        idle >= notablePercent && longest != nullptr) {
        const IdleGap& gap = *longest;
        const std::string during = gap.hostEvent ? ", during "
                + elided(
                    shortKernelName(trace.source(gap.hostEvent->source).strings[trace.slice(*gap.hostEvent).name]), 50)
                                                 : "";
        overview.findings.push_back(
            {fmt::format("{} idle for {} of {}; the longest gap is {}{}",
                 overview.devices->rows.size() > trace.recordingCount() ? "The devices are" : "The device is",
                 shareText(idle), whole, durationText(gap.time.length()), during),
                gap.time, {}, true});
    }
    for (const auto& [part, what] : {std::pair(&exposedCommunicationOf, "Communication that no compute hides"),
             {&exposedCopyingOf, "Copying that no kernel hides"}}) {
        if (const double percent = percentOfElapsed(*breakdown, part); percent >= notablePercent) {
            overview.findings.push_back({fmt::format("{} takes {} of {}", what, shareText(percent), whole),
                std::ranges::max_element(breakdown->rows, {}, part)->elapsedRange, {}, true});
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
        {fmt::format("Rank {} is the slowest{}{}", rank,
             steps > 1 ? fmt::format(" in {} of {} steps", delays.steps, steps) : "",
             wait > Picoseconds::zero() ? fmt::format("; collectives wait up to {} a step for it", durationText(wait))
                                        : ""),
            delays.worst->shares.value_or(TimeShares()).span, {}, true});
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
        overview.findings.push_back(
            {.text = fmt::format("{} takes {} of the kernel time, in {}", elided(shortKernelName(row.key.kernel), 60),
                 shareText(percent), counted(row.launches.size(), "launch", "launches")),
                .kernel = std::string(row.key.kernel),
                .isAlsoRanked = true});
    }
}

/// The elapsed time of each step of each recording, on its slowest rank.
std::vector<Picoseconds> lengthsOf(const TimeBreakdown& breakdown)
{
    std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, Picoseconds> ofSlowestRank;
    for (const BreakdownRow& row : breakdown.rows) {
        if (row.elapsed) {
            Picoseconds& longest = ofSlowestRank[{row.recording, row.step}];
            longest = std::max(longest, *row.elapsed);
        }
    }
    std::vector<Picoseconds> lengths;
    std::ranges::transform(ofSlowestRank, std::back_inserter(lengths), [](const auto& step) { return step.second; });
    return lengths;
}

std::string descriptionOf(const Overview& overview)
{
    const Trace& trace = *overview.steps->trace;
    const Source& source = trace.sources().front();
    const std::size_t devices = overview.devices->rows.size() / trace.recordingCount();
    const std::string model = capitalised(trace.sources().back().deviceModel);
    std::vector<std::string> parts{std::string(formatTitle(source)),
        devices > 1 && !model.empty() ? fmt::format("{} × {}", devices, model) : model};
    if (!trace.ranks().empty()) {
        parts.push_back(
            fmt::format("{} {}", trace.ranks().size() > 1 ? "ranks" : "rank", numberRangesText(trace.ranks())));
    }
    if (trace.recordingCount() > 1) {
        parts.push_back(fmt::format("{} recordings", trace.recordingCount()));
    }
    // The median is shown because a warm-up step distorts the mean.
    if (const std::vector<Picoseconds> lengths = lengthsOf(*overview.steps); !overview.phases.empty()) {
        parts.push_back(counted(lengths.size(), "serving step", "serving steps"));
    } else if (!lengths.empty()) {
        parts.push_back(fmt::format("{}{} {}", counted(lengths.size(), "step", "steps"),
            lengths.size() > 1 ? ", median" : " of", durationText(*statisticsOf(lengths).median)));
    }
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, " · "));
}

void addElapsedFigures(const TimeBreakdown& breakdown, std::vector<KeyFigure>& figures)
{
    const bool isByStep = breakdown.by == BreakdownBy::Step;
    const std::vector<Picoseconds> lengths = lengthsOf(breakdown);
    if (lengths.empty()) {
        return;
    }
    const DurationStatistics times = statisticsOf(lengths);
    const char* const ofOne = isByStep ? "the only step in scope" : "of the whole scope";
    figures.push_back({isByStep ? "Step time" : "Elapsed time", durationText(*times.median),
        lengths.size() > 1 ? fmt::format("median of {}, up to {}", countText(lengths.size()), durationText(*times.max))
                           : ofOne});
    const auto timedRows
        = std::ranges::count_if(breakdown.rows, [](const BreakdownRow& row) { return row.busy.has_value(); });
    const auto meanText = [&](TimeOfRow part) {
        Picoseconds sum{};
        for (const BreakdownRow& row : breakdown.rows) {
            sum = checkedSum(sum, part(row));
        }
        return durationText(dividedRounded(sum, timedRows)) + (isByStep ? " a step" : "");
    };
    if (timedRows > 0) {
        figures.push_back(
            {"Device busy", shareText(100 - percentOfElapsed(breakdown, idleTimeOf)), "idle " + meanText(idleTimeOf)});
    }
    if (const double percent = percentOfElapsed(breakdown, exposedCommunicationOf); percent > 0) {
        figures.push_back({"Exposed communication", shareText(percent), meanText(exposedCommunicationOf)});
    }
}

/// Beside a step time, kernel time is that of a step too, without the launches that lie outside every step.
void addKernelTimeFigure(const Selection& selection, const TimeBreakdown& elapsed, Overview& overview)
{
    const std::size_t devices = overview.devices->rows.size();
    const std::size_t steps = elapsed.by == BreakdownBy::Step ? lengthsOf(elapsed).size() : 0;
    const std::string ofDevices = devices > 1 && !selection.scope.mergeDevices
        ? fmt::format(
              "the sum over {} devices", countText(devices / (steps > 0 ? selection.trace->recordingCount() : 1)))
        : "";
    if (const Maybe<Picoseconds> total = totalDuration(selection.launches); total && steps > 0) {
        Picoseconds inSteps{};
        for (const BreakdownRow& row : elapsed.rows) {
            inSteps = checkedSum(inSteps, row.launchTime.valueOr({}));
        }
        const std::string outside = fmt::format("{} more lie outside the steps", durationText(*total - inSteps));
        const std::string usual
            = devices > selection.trace->recordingCount() ? ofDevices : "the sum of a step's launches";
        overview.figures.push_back({steps > 1 ? "Mean kernel time a step" : "Kernel time in the step",
            durationText(dividedRounded(inSteps, static_cast<std::int64_t>(steps))),
            *total > inSteps ? outside : usual});
    } else if (total && !selection.launches.empty()) {
        overview.figures.push_back(
            {"Kernel time", durationText(*total), ofDevices.empty() ? "the sum of all launches in scope" : ofDevices});
    }
}

} // namespace

Overview overviewOf(const SelectionPtr& selection, const std::stop_token& stop)
{
    Overview overview;
    const std::array<std::function<void()>, 4> parts{
        [&] { overview.kernels = listKernels(*selection, GroupBy::Kernel, stop); },
        [&] { overview.steps = breakDownTime(*selection, BreakdownBy::Step, stop); },
        [&] { overview.devices = breakDownTime(*selection, BreakdownBy::Device, stop); },
        [&] { overview.gaps = longestGaps(selection, gapsListed, stop); }};
    // Side by side, the parts of a run of many ranks would need too much memory.
    constexpr std::size_t mostSideBySide = 4'000'000;
    parallelFor(selection->launches.size() < mostSideBySide ? availableThreads() : 1, parts.size(),
        [&](std::size_t part) { parts.at(part)(); });
    overview.phases = phasesOf(*selection);
    overview.description = descriptionOf(overview);
    if (selection->allSteps->numbers().empty() && !selection->trace->isOrdinal() && !selection->launches.empty()) {
        const Source& source = selection->trace->source(selection->launches.front().ref.source);
        overview.iterations = std::max<std::size_t>(iterationBounds(source).size(), 1) - 1;
    }
    const bool usesSteps = !overview.steps->rows.empty() && !selection->cutsSteps;
    const TimeBreakdownPtr elapsed = usesSteps ? overview.steps : breakDownTime(*selection, BreakdownBy::Rank, stop);
    addElapsedFigures(*elapsed, overview.figures);
    if (usesSteps && !overview.phases.empty()) {
        // A median or mean over all phases would describe no step.
        std::vector<KeyFigure> figures = phaseFigures(overview.phases);
        figures.insert(figures.end(), std::next(overview.figures.begin()), overview.figures.end());
        if (const std::optional<KeyFigure> wait = requestWaitFigure(overview.phases)) {
            figures.push_back(*wait);
        }
        overview.figures = std::move(figures);
    } else {
        addKernelTimeFigure(*selection, *elapsed, overview);
    }
    overview.figures.push_back({"Launches", countText(selection->launches.size()),
        "of " + counted(overview.kernels->rows.size(), "kernel", "kernels")});
    for (const auto addHighlights : vendorHighlights) {
        addHighlights(*selection, overview);
    }
    std::optional<OutlierKind> reported;
    for (const OutlierStep& outlier : outlierSteps(*selection)) {
        if (std::exchange(reported, outlier.kind) != outlier.kind) {
            overview.findings.push_back({capitalised(outlier.text), outlier.step->elapsed});
        }
    }
    bool isFiltered = false;
    for (std::uint32_t process = 0; process < selection->trace->processes().size(); ++process) {
        isFiltered = isFiltered || filtersLaunches(*selection, process);
    }
    if (!isFiltered) {
        findLostTime(elapsed, overview);
    }
    findStraggler(overview);
    findLargestKernel(overview);
    constexpr std::size_t mostFindings = 5;
    overview.findings.resize(std::min(mostFindings, overview.findings.size()));
    return overview;
}

} // namespace kernlane
