#include "model/reports/steps/step_times.h"

#include "model/base/text.h"
#include "model/reports/kernels/statistics.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

using Steps = std::span<const StepTime* const>;

Picoseconds elapsedOfStep(const StepTime* step) { return step->elapsed.value_or(TimeRange()).length(); }
Picoseconds launchTimeOfStep(const StepTime* step) { return step->launchTime; }

/// How many times the median of the later steps the first one takes, if that is beyond them all and beyond `factor`.
std::optional<double> excessOfFirst(Steps steps, Picoseconds (*timeOf)(const StepTime*), double factor)
{
    std::vector<Picoseconds> later;
    std::ranges::transform(steps.subspan(1), std::back_inserter(later), timeOf);
    const DurationStatistics others = statisticsOf(std::move(later));
    const double ratio = percentOf(timeOf(steps.front()), *others.median).value_or(0) / 100;
    const bool standsOut = timeOf(steps.front()) - *others.max > *others.max - *others.min;
    return ratio > factor && standsOut ? std::optional(ratio) : std::nullopt;
}

std::optional<OddStep> warmUpOf(Steps steps, std::uint32_t process)
{
    // A single other step tells nothing of how steps vary.
    const std::optional<double> work = excessOfFirst(steps, launchTimeOfStep, steps.size() > 2 ? 1.15 : 1.5);
    const std::optional<double> elapsed = excessOfFirst(steps, elapsedOfStep, 1.5);
    if (!work && !elapsed) {
        return std::nullopt;
    }
    return OddStep{Oddity::WarmUp, process, steps.front(),
        fmt::format("step {} looks like warm-up: {} {:.1f} times the median of the others", steps.front()->number,
            work ? "its launches take" : "it takes", work.value_or(elapsed.value_or(0))),
        work.has_value()};
}

std::string cutOffText(const StepTime& step, Steps others)
{
    if (step.hasQueuedCalls) {
        return fmt::format("step {} is cut off: the recording stopped before all its launches had run", step.number);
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

void addOddSteps(const Selection& selection, std::uint32_t process, std::vector<OddStep>& odd)
{
    const std::vector<StepTime>& all = selection.trace->processes()[process].steps;
    const std::vector<const StepTime*> inScope = stepsInScope(selection, process);
    Steps steps = inScope;
    const auto isCutOff = [&](const StepTime* step, Steps others) {
        const std::string text = cutOffText(*step, others);
        if (!text.empty()) {
            odd.push_back({Oddity::CutOff, process, step, text});
        }
        return !text.empty();
    };
    // Only an end of the recording cuts a step. At its end the host may be several steps ahead of the device.
    bool isAtEnd = !steps.empty() && steps.back() == &all.back();
    while (steps.size() > 1 && (isAtEnd || steps.back()->hasQueuedCalls)
        && isCutOff(steps.back(), steps.first(steps.size() - 1))) {
        isAtEnd = steps.back()->launches == 0;
        steps = steps.first(steps.size() - 1);
    }
    if (steps.size() > 2 && steps.front() == &all.front() && isCutOff(steps.front(), steps.subspan(1))) {
        return;
    }
    if (const std::optional<OddStep> warmUp = steps.size() > 1 ? warmUpOf(steps, process) : std::nullopt) {
        odd.push_back(*warmUp);
    }
}

} // namespace

std::vector<const StepTime*> stepsInScope(const Selection& selection, std::uint32_t process)
{
    std::vector<const StepTime*> steps;
    for (const std::int64_t number : selection.stepsOfProcess[process]) {
        steps.push_back(selection.trace->processes()[process].step(number));
    }
    return steps;
}

std::vector<OddStep> oddSteps(const Selection& selection)
{
    std::vector<OddStep> odd;
    for (std::uint32_t process = 0; process < selection.stepsOfProcess.size(); ++process) {
        addOddSteps(selection, process, odd);
    }
    std::ranges::stable_sort(odd, {}, &OddStep::oddity);
    return odd;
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
    for (OddStep& odd : oddSteps(selection)) {
        std::optional<OddStep>& first = byNumber.at(odd.step->number).odd;
        first = first ? first : std::move(odd);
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
