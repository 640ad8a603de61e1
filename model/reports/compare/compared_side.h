#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// What each side's figures are divided by.
enum class Per : std::uint8_t { Auto, Total, Step, Launch };

/// As the command line spells it: "auto", "total".
std::string_view perName(Per per);

/// The part that one Process has in a comparison.
struct ComparedProcess {
    /// Among the side's recordings. Unknown if nothing of the Process is in scope.
    Maybe<std::uint32_t> recording;
    /// The steps that are compared, rising.
    std::vector<std::int64_t> steps;
    /// Its sums are divided by this: the recordings of its rank, times its steps if figures are per step.
    std::int64_t divisor = 1;
};

/// A run as a comparison sees it. Its recordings are samples, and the ranks of each add up.
struct ComparedSide {
    SelectionPtr selection;
    /// It differs from the other side's.
    std::string label;
    /// Parallel to the Trace's.
    std::vector<ComparedProcess> processes;
    std::uint32_t recordings = 0;

    [[nodiscard]] const Trace& trace() const { return *selection->trace; }
    [[nodiscard]] const ComparedProcess& processOf(std::uint32_t source) const
    {
        return processes[trace().processOf(source)];
    }
    /// The most that any Process has.
    [[nodiscard]] std::size_t stepCount() const;
};

enum class ComparedTime : std::uint8_t { OfLaunches, Elapsed };

/// The baseline and the candidate. Per step, both leave out the steps that are cut off, and also their first steps if
/// the baseline's is a warm-up that distorts this time; `notes` tells of each. A slow first step in the candidate alone
/// may be the regression.
std::array<ComparedSide, 2> comparedSides(
    const SelectionPtr& base, const SelectionPtr& candidate, Per per, ComparedTime time, Diagnostics& notes);

/// The launches in scope that lie in the steps which are compared. `role` is for the notes: "baseline".
SelectedLaunches launchesInSteps(const ComparedSide& side, std::string_view role, Diagnostics& notes);

} // namespace kernlane
