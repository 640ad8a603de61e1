#pragma once

#include "model/scope/selection.h"

namespace kernlane {

/// What each side's figures are divided by.
enum class Per : std::uint8_t { Auto, Total, Step, Launch };

/// As the command line spells it: "auto", "total".
std::string_view perName(Per per);

/// What one serving step contributes to a pair of like steps.
struct PairShare {
    std::uint32_t pair = 0;
    /// The weights of a side's steps in one pair add up to the pair's weight, whose mean is 1.
    double weight = 1;
};

/// One Process's share of a comparison.
struct ComparedProcess {
    /// The index among the side's recordings. Unknown if nothing of the Process is in scope.
    Maybe<std::uint32_t> recording;
    /// The numbers of the compared steps, ascending.
    std::vector<std::int64_t> steps;
    /// The divisor of the Process's sums: its rank's number of recordings, times its steps if figures are per step.
    std::int64_t divisor = 1;
    /// Parallel to `steps` if the side's steps are paired. The shares then take the place of the divisor.
    std::vector<PairShare> shares;

    [[nodiscard]] const PairShare& shareOf(std::int64_t step) const
    {
        return shares[std::ranges::lower_bound(steps, step) - steps.begin()];
    }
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
    /// The number of pairs of like serving steps, each of which is a sample. 0 if the steps are not paired.
    std::size_t pairs = 0;
    /// With paired steps, the ranks over which kernel time is summed.
    double ranks = 1;
    /// Set on the baseline if the steps of a phase differ in size, and so in the shapes of their launches.
    bool hasUnequalShapes = false;
    /// Set on the candidate: for each pair, the factor by which its steps may take longer just by being larger.
    std::vector<double> growth;
    /// Set on the candidate if the marks lack the requests' lengths: the factor by which its attention may take longer
    /// just because its contexts are. Infinite if there is no estimate.
    double contextGrowth = 1;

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

/// Gives the PairShare of the step that issued a launch, for launches of paired steps that come in issue order.
class PairShareFinder {
public:
    explicit PairShareFinder(const ComparedSide& side)
        : m_side(&side)
        , m_stepOf(side.allSteps())
    {
    }

    const PairShare& operator()(LaunchRef ref)
    {
        const Maybe<std::int64_t> step = m_stepOf(ref);
        if (std::exchange(m_last, {ref.source, step}) != std::pair(ref.source, step)) {
            m_share = m_side->processOf(ref.source).shareOf(*step);
        }
        return m_share;
    }

private:
    const ComparedSide* m_side;
    StepFinder m_stepOf;
    std::pair<std::uint32_t, Maybe<std::int64_t>> m_last;
    PairShare m_share;
};

/// The launches in scope that lie in the compared steps.
SelectedLaunches launchesInSteps(const ComparedSide& side, Diagnostics& notes);

} // namespace kernlane
