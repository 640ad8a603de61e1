#include "model/reports/compare/compared_side.h"

#include "model/base/text.h"
#include "model/reports/steps/step_times.h"
#include "model/scope/filters.h"
#include "model/trace/run_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

/// Two scopes of one run are labelled with the filters in which they differ.
std::string labelOfSide(const Selection& side, const Selection& other, std::string_view role)
{
    const std::array runs{side.trace.get(), other.trace.get()};
    std::string name = distinctName(*side.trace, runs);
    if (name != distinctName(*other.trace, runs)) {
        return name;
    }
    std::vector<std::string> own;
    for (const auto& part : filterValues(side.scope)) {
        if (std::ranges::count(filterValues(other.scope), part) == 0) {
            own.emplace_back(trimmed(fmt::format("{} {}", part.first, part.second)));
        }
    }
    return own.empty() ? fmt::format("{} ({})", name, role) : fmt::format("{} ({})", name, fmt::join(own, ", "));
}

/// Returns whether the step was dropped. A Process's last remaining step is never dropped.
bool leaveOut(ComparedProcess& process, std::int64_t step)
{
    return process.steps.size() > 1 && std::erase(process.steps, step) > 0;
}

/// Ranks wait for each other, so a step that is cut off on one rank is left out on all ranks.
void leaveOutCutSteps(ComparedSide& side, const std::vector<OutlierStep>& outliers, Diagnostics& notes)
{
    const std::vector<Process>& processes = side.trace().processes();
    std::set<std::int64_t> noted;
    for (const OutlierStep& step : outliers) {
        for (std::size_t index = 0; step.kind == OutlierKind::CutOff && index < processes.size(); ++index) {
            if (processes[index].recording == processes[step.process].recording
                && leaveOut(side.processes[index], step.step->number) && noted.insert(step.step->number).second) {
                notes.state(Severity::Note, fmt::format("in the {}, {}. It is left out", side.role, step.text));
            }
        }
    }
}

void numberRecordingsInScope(ComparedSide& side, Per per)
{
    const Trace& trace = side.trace();
    const auto isInScope = [&](std::uint32_t source) {
        return !side.selection->launchRanges[source].empty() && !trace.source(source).launches.empty();
    };
    // When devices are merged, the files of a mesh count as one recording made on several hosts.
    const bool isOneRecording = side.selection->scope.has(FilterEffect::MergesLaunches) && trace.isMesh();
    std::map<std::uint32_t, std::uint32_t> numbers;
    std::map<Maybe<std::int64_t>, std::set<std::uint32_t>> recordingsOfRank;
    for (std::size_t index = 0; index < side.processes.size(); ++index) {
        const Process& process = trace.processes()[index];
        if (std::ranges::any_of(process.sources, isInScope)
            && (per != Per::Step || !side.processes[index].steps.empty())) {
            const std::uint32_t number
                = numbers.try_emplace(isOneRecording ? 0 : process.recording, numbers.size()).first->second;
            side.processes[index].recording = number;
            recordingsOfRank[process.rank].insert(number);
        }
    }
    side.recordings = static_cast<std::uint32_t>(numbers.size());
    for (std::size_t index = 0; index < side.processes.size(); ++index) {
        if (ComparedProcess& process = side.processes[index]; process.recording) {
            process.divisor = std::ssize(recordingsOfRank[trace.processes()[index].rank])
                * (per == Per::Step ? std::ssize(process.steps) : 1);
        } else {
            process.steps.clear();
        }
    }
}

} // namespace

std::string_view perName(Per per)
{
    constexpr std::array<std::string_view, 4> names{"auto", "total", "step", "launch"};
    return names.at(static_cast<std::size_t>(per));
}

std::size_t ComparedSide::stepCount() const
{
    std::size_t most = 0;
    for (const ComparedProcess& process : processes) {
        most = std::max(most, process.steps.size());
    }
    return most;
}

std::array<ComparedSide, 2> comparedSides(
    const SelectionPtr& base, const SelectionPtr& candidate, Per per, ComparedTime time, Diagnostics& notes)
{
    std::array sides{ComparedSide{base, "baseline"}, ComparedSide{candidate, "candidate"}};
    std::string warmUp;
    for (ComparedSide& side : sides) {
        const bool isBase = &side == &sides.front();
        side.label = labelOfSide(*side.selection, isBase ? *candidate : *base, side.role);
        for (const std::vector<std::int64_t>& steps : side.selection->stepsOfProcess) {
            side.processes.push_back({.steps = steps});
        }
        const std::vector<OutlierStep> outliers
            = per == Per::Step ? outlierSteps(*side.selection) : std::vector<OutlierStep>();
        leaveOutCutSteps(side, outliers, notes);
        // Steps that the user has chosen are never dropped as warm-up.
        const auto first = std::ranges::find_if(outliers, [time](const OutlierStep& step) {
            return step.kind == OutlierKind::WarmUp && (step.isInLaunches || time == ComparedTime::Elapsed);
        });
        if (isBase && !base->chosenSteps && first != outliers.end()) {
            warmUp = first->text;
        }
        for (ComparedProcess& process : side.processes) {
            if (!warmUp.empty() && !side.selection->chosenSteps && !process.steps.empty()) {
                leaveOut(process, process.steps.front());
            }
        }
        numberRecordingsInScope(side, per);
    }
    if (!warmUp.empty()) {
        notes.state(Severity::Note,
            fmt::format("in the baseline, {}. The first step of {} is left out, unless you name the steps", warmUp,
                candidate->chosenSteps ? "the baseline" : "each side"));
    }
    return sides;
}

SelectedLaunches launchesInSteps(const ComparedSide& side, Diagnostics& notes)
{
    std::vector<SelectedLaunch> outside;
    std::set<std::int64_t> busySteps;
    std::pair<std::uint32_t, Maybe<std::int64_t>> last;
    bool isCompared = false;
    StepFinder stepOf(side.allSteps());
    SelectedLaunches inside = side.selection->launches.where([&](const SelectedLaunch& launch) {
        const std::pair sourceAndStep(launch.ref.source, stepOf(launch.ref));
        if (!sourceAndStep.second) {
            outside.push_back(launch);
            return false;
        }
        if (std::exchange(last, sourceAndStep) != sourceAndStep) {
            isCompared = std::ranges::binary_search(side.processOf(sourceAndStep.first).steps, *sourceAndStep.second);
            if (isCompared) {
                busySteps.insert(*sourceAndStep.second);
            }
        }
        return isCompared;
    });
    if (!outside.empty()) {
        const Picoseconds time = totalDuration(outside).valueOr({});
        const bool isMost = time > totalDuration(side.selection->launches).valueOr({}) / 2;
        notes.state(isMost ? Severity::Warning : Severity::Note,
            fmt::format("launches of the {} outside every step, left out of kernel time and the rows: {} ({}){}",
                side.role, countText(outside.size()), durationText(time),
                isMost ? ". That is most of its kernel time, which --per total includes" : ""));
    }
    if (!busySteps.empty() && busySteps.size() < side.stepCount()) {
        notes.state(Severity::Note,
            fmt::format("only {} of the {}'s {} steps issued launches in scope; the figures are divided by all steps",
                busySteps.size(), side.role, side.stepCount()));
    }
    if (side.selection->cutsSteps) {
        notes.state(Severity::Note,
            fmt::format(
                "the {}'s scope holds only part of some steps, and each part counts as a whole step", side.role));
    }
    return inside;
}

} // namespace kernlane
