#include "model/reports/compare/compared_side.h"
#include "model/scope/filters.h"

#include "model/base/text.h"
#include "model/reports/steps/step_times.h"
#include "model/trace/run_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

/// Two parts of one run are told apart by the flags that cut them out.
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

/// Never a Process's last remaining step.
bool leaveOut(ComparedProcess& process, std::int64_t step)
{
    return process.steps.size() > 1 && std::erase(process.steps, step) > 0;
}

/// The ranks of a step wait for each other, so a step that is cut off in one is left out of all.
void leaveOutCutSteps(ComparedSide& side, const std::vector<OddStep>& odd, std::string_view role, Diagnostics& notes)
{
    const std::vector<Process>& processes = side.trace().processes();
    std::set<std::int64_t> told;
    for (const OddStep& step : odd) {
        for (std::size_t index = 0; step.oddity == Oddity::CutOff && index < processes.size(); ++index) {
            if (processes[index].recording == processes[step.process].recording
                && leaveOut(side.processes[index], step.step->number) && told.insert(step.step->number).second) {
                notes.state(Severity::Note, fmt::format("in the {}, {}. It is left out", role, step.text));
            }
        }
    }
}

void leaveOutFirstSteps(ComparedSide& side)
{
    for (ComparedProcess& process : side.processes) {
        if (!process.steps.empty()) {
            leaveOut(process, process.steps.front());
        }
    }
}

void numberRecordingsInScope(ComparedSide& side, Per per)
{
    const Trace& trace = side.trace();
    const auto isInScope = [&](std::uint32_t source) {
        return !side.selection->windows[source].empty() && !trace.source(source).launches.empty();
    };
    // Merging takes the files of a mesh as the hosts of one recording.
    const bool isOneRecording = side.selection->scope.mergeDevices && trace.isMesh();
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
    std::array sides{ComparedSide{base, labelOfSide(*base, *candidate, "baseline")},
        ComparedSide{candidate, labelOfSide(*candidate, *base, "candidate")}};
    std::string warmUp;
    for (ComparedSide& side : sides) {
        for (const std::vector<std::int64_t>& steps : side.selection->stepsOfProcess) {
            side.processes.push_back({.steps = steps});
        }
        const bool isBase = &side == &sides.front();
        const std::vector<OddStep> odd = per == Per::Step ? oddSteps(*side.selection) : std::vector<OddStep>();
        leaveOutCutSteps(side, odd, isBase ? "baseline" : "candidate", notes);
        // Steps that the user has named stay.
        const auto first = std::ranges::find_if(odd, [time](const OddStep& step) {
            return step.oddity == Oddity::WarmUp && (step.isInLaunches || time == ComparedTime::Elapsed);
        });
        if (isBase && !base->scope.steps && first != odd.end()) {
            warmUp = first->text;
        }
        if (!warmUp.empty() && !side.selection->scope.steps) {
            leaveOutFirstSteps(side);
        }
        numberRecordingsInScope(side, per);
    }
    if (!warmUp.empty()) {
        notes.state(Severity::Note,
            fmt::format("in the baseline, {}. The first step of {} is left out, unless you name the steps", warmUp,
                candidate->scope.steps ? "the baseline" : "each side"));
    }
    return sides;
}

SelectedLaunches launchesInSteps(const ComparedSide& side, std::string_view role, Diagnostics& notes)
{
    std::vector<SelectedLaunch> outside;
    std::set<std::int64_t> busySteps;
    std::pair<std::uint32_t, Maybe<std::int64_t>> last;
    bool isCompared = false;
    StepFinder stepOf(side.trace());
    SelectedLaunches inside = side.selection->launches.where([&](const SelectedLaunch& launch) {
        const std::pair place(launch.ref.source, stepOf(launch.ref));
        if (!place.second) {
            outside.push_back(launch);
            return false;
        }
        if (std::exchange(last, place) != place) {
            isCompared = std::ranges::binary_search(side.processOf(place.first).steps, *place.second);
            if (isCompared) {
                busySteps.insert(*place.second);
            }
        }
        return isCompared;
    });
    if (!outside.empty()) {
        notes.state(Severity::Note,
            fmt::format("launches of the {} outside every step, left out of kernel time and the rows: {} ({})", role,
                countText(outside.size()), durationText(totalDuration(outside).valueOr({}))));
    }
    if (!busySteps.empty() && busySteps.size() < side.stepCount()) {
        notes.state(Severity::Note,
            fmt::format("only {} of the {}'s {} steps issued launches in scope; the figures are divided by all",
                busySteps.size(), role, side.stepCount()));
    }
    if (side.selection->cutsSteps) {
        notes.state(
            Severity::Note, fmt::format("the {}'s scope holds only part of some steps, and each counts as one", role));
    }
    return inside;
}

} // namespace kernlane
