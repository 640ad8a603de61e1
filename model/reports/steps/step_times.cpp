#include "model/reports/steps/step_times.h"

#include "model/base/text.h"
#include "model/reports/kernels/statistics.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

using StepSpan = std::span<const StepTime* const>;

Picoseconds elapsedOfStep(const StepTime* step) { return step->elapsed.value_or(TimeRange()).length(); }
Picoseconds launchTimeOfStep(const StepTime* step) { return step->launchTime; }

/// The first step's time divided by the median of the later steps, if the ratio exceeds `factor` and the first step
/// exceeds the longest later step by more than their range.
std::optional<double> firstStepRatio(StepSpan steps, Picoseconds (*timeOf)(const StepTime*), double factor)
{
    std::vector<Picoseconds> later;
    std::ranges::transform(steps.subspan(1), std::back_inserter(later), timeOf);
    const DurationStatistics others = statisticsOf(std::move(later));
    const double ratio = percentOf(timeOf(steps.front()), *others.median).value_or(0) / 100;
    const bool standsOut = timeOf(steps.front()) - *others.max > *others.max - *others.min;
    return ratio > factor && standsOut ? std::optional(ratio) : std::nullopt;
}

std::optional<OutlierStep> warmUpOf(StepSpan steps, std::uint32_t process)
{
    // A single later step gives no estimate of the variation, so a larger factor is required.
    const std::optional<double> work = firstStepRatio(steps, launchTimeOfStep, steps.size() > 2 ? 1.15 : 1.5);
    const std::optional<double> elapsed = firstStepRatio(steps, elapsedOfStep, 1.5);
    if (!work && !elapsed) {
        return std::nullopt;
    }
    return OutlierStep{OutlierKind::WarmUp, process, steps.front(),
        fmt::format("step {} looks like warm-up: {} {:.1f} times the median of the others", steps.front()->number,
            work ? "its launches take" : "it takes", work.value_or(elapsed.value_or(0))),
        work.has_value()};
}

std::string cutOffText(const StepTime& step, StepSpan others)
{
    if (step.hasQueuedCalls) {
        return fmt::format("step {} is cut off: the recording stopped before all its launches had run", step.number);
    }
    // Serving steps differ in size by design.
    if (step.load != nullptr) {
        return step.marked && step.launches > 0
            ? ""
            : fmt::format("step {} is cut off: the recording holds only a part of it", step.number);
    }
    const auto [fewest, most] = std::ranges::minmax(others, {}, &StepTime::launches);
    const bool areUniform = others.size() > 1 && fewest->launches == most->launches;
    const bool hasFew = areUniform ? 10 * step.launches < 9 * fewest->launches : 2 * step.launches < fewest->launches;
    const bool isShort = hasFew && step.launchTime <= std::ranges::min(others, {}, &StepTime::launchTime)->launchTime;
    return isShort || (step.launches == 0 && most->launches > 0)
        ? fmt::format("step {} looks cut off: it has {}, and the others {}", step.number,
              counted(step.launches, "launch", "launches"),
              isShort ? "at least " + countText(fewest->launches) : "up to " + countText(most->launches))
        : "";
}

void addOutlierSteps(const Selection& selection, std::uint32_t process, std::vector<OutlierStep>& outliers)
{
    const std::vector<StepTime>& all = selection.allSteps->ofProcess(process);
    const std::vector<const StepTime*> inScope = stepsInScope(selection, process);
    StepSpan steps = inScope;
    const auto isCutOff = [&](const StepTime* step, StepSpan others) {
        const std::string text = cutOffText(*step, others);
        if (!text.empty()) {
            outliers.push_back({OutlierKind::CutOff, process, step, text});
        }
        return !text.empty();
    };
    // Only the start or end of the recording cuts a step. At the end, the host may be several steps ahead of the
    // device.
    bool isAtEnd = !steps.empty() && steps.back() == &all.back();
    while (steps.size() > 1 && (isAtEnd || steps.back()->hasQueuedCalls)
        && isCutOff(steps.back(), steps.first(steps.size() - 1))) {
        isAtEnd = steps.back()->launches == 0;
        steps = steps.first(steps.size() - 1);
    }
    if (steps.size() > 2 && steps.front() == &all.front() && isCutOff(steps.front(), steps.subspan(1))) {
        return;
    }
    const bool mayWarmUp = steps.size() > 1 && steps.front()->load == nullptr;
    if (const std::optional<OutlierStep> warmUp = mayWarmUp ? warmUpOf(steps, process) : std::nullopt) {
        outliers.push_back(*warmUp);
    }
}

} // namespace

std::vector<const StepTime*> stepsInScope(const Selection& selection, std::uint32_t process)
{
    std::vector<const StepTime*> steps;
    for (const std::int64_t number : selection.stepsOfProcess[process]) {
        steps.push_back(&selection.allSteps->at(process, number));
    }
    return steps;
}

std::vector<OutlierStep> outlierSteps(const Selection& selection)
{
    std::vector<OutlierStep> outliers;
    for (std::uint32_t process = 0; process < selection.stepsOfProcess.size(); ++process) {
        addOutlierSteps(selection, process, outliers);
    }
    std::ranges::stable_sort(outliers, {}, &OutlierStep::kind);
    return outliers;
}

std::vector<StepOfRun> stepsOfRun(const Selection& selection)
{
    std::map<std::int64_t, StepOfRun> byNumber;
    for (std::uint32_t process = 0; process < selection.stepsOfProcess.size(); ++process) {
        for (const StepTime* time : stepsInScope(selection, process)) {
            StepOfRun& step = byNumber.try_emplace(time->number, time->number).first->second;
            step.duration = time->elapsed ? std::max(step.duration, Maybe(time->elapsed->length())) : step.duration;
        }
    }
    for (OutlierStep& outlier : outlierSteps(selection)) {
        std::optional<OutlierStep>& first = byNumber.at(outlier.step->number).outlier;
        first = first ? first : std::move(outlier);
    }
    std::vector<StepOfRun> steps;
    std::ranges::transform(byNumber, std::back_inserter(steps), [](const auto& entry) { return entry.second; });
    return steps;
}

bool showsIdleTime(const Selection& selection)
{
    const std::optional<std::vector<std::vector<TimeRange>>>& kept = selection.keptTimes;
    return !selection.scope.filtersLaunches() && std::ranges::none_of(selection.trace->sources(), &Source::isFiltered)
        && (!kept || std::ranges::all_of(*kept, [](const std::vector<TimeRange>& times) { return times.size() <= 1; }));
}

} // namespace kernlane
