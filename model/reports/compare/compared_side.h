#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// What each side's figures are divided by.
enum class Per : std::uint8_t { Auto, Total, Step, Launch };

/// As the command line spells it: "auto", "total".
std::string_view perName(Per per);

/// One Process's share of a comparison.
struct ComparedProcess {
    /// The index among the side's recordings. Unknown if nothing of the Process is in scope.
    Maybe<std::uint32_t> recording;
    /// The numbers of the compared steps, ascending.
    std::vector<std::int64_t> steps;
    /// The divisor of the Process's sums: its rank's number of recordings, times its steps if figures are per step.
    std::int64_t divisor = 1;
};

/// One of the two compared runs. Each recording is a sample, and the ranks within a recording are summed.
struct ComparedSide {
    SelectionPtr selection;
    /// "baseline" or "candidate", for messages.
    std::string_view role;
    /// Never equal to the other side's label.
    std::string label;
    /// Parallel to `Trace::processes`.
    std::vector<ComparedProcess> processes;
    std::uint32_t recordings = 0;

    [[nodiscard]] const Trace& trace() const { return *selection->trace; }
    [[nodiscard]] const Steps& allSteps() const { return *selection->allSteps; }
    [[nodiscard]] const ComparedProcess& processOf(std::uint32_t source) const
    {
        return processes[trace().processOf(source)];
    }
    /// The largest number of compared steps in any Process.
    [[nodiscard]] std::size_t stepCount() const;
};

enum class ComparedTime : std::uint8_t { OfLaunches, Elapsed };

/// The baseline and the candidate. Per step, both drop the steps that are cut off. Both also drop their first step if
/// the baseline's is a warm-up that distorts `time`; a slow first step in the candidate alone stays, as it may be the
/// regression. Each dropped step gets a note.
std::array<ComparedSide, 2> comparedSides(
    const SelectionPtr& base, const SelectionPtr& candidate, Per per, ComparedTime time, Diagnostics& notes);

/// The launches in scope that lie in the compared steps.
SelectedLaunches launchesInSteps(const ComparedSide& side, Diagnostics& notes);

} // namespace kernlane
