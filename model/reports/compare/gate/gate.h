#pragma once

#include "model/reports/compare/comparison.h"

#include <set>

namespace kernlane {

enum class GatedFigure : std::uint8_t { Step, Compute, Rows };
inline constexpr std::array gatedFigures{GatedFigure::Step, GatedFigure::Compute, GatedFigure::Rows};
/// As `--gate-on` spells it.
std::string_view gatedFigureName(GatedFigure figure);

struct GateOptions {
    double percent = 0;
    /// Empty for all that the runs have. One that is named must be there, or the gate cannot judge.
    std::set<GatedFigure> figures;
    /// Files of either side that were skipped because they are damaged.
    std::vector<std::string> unreadableFiles;
};

enum class GateOutcome : std::uint8_t { Passed, Failed, CannotJudge };

struct GateResult {
    GateOutcome outcome = GateOutcome::Passed;
    double percent = 0;
    /// "the gate failed: 2 regressions above 5%".
    std::string conclusion;
    /// A sentence for each thing that failed the gate or that it cannot judge, and then on how it judged.
    std::vector<std::string> reasons;
};

/// Fails if step time, total compute time, or a row with 1% of the baseline's compute time is slower by more than the
/// percentage, beyond noise. It passes no candidate that is slower, launch for launch, than one which it does not pass.
///
/// Throws UsageError if a side has no launch time although nothing was lost, since nothing could then fail the gate.
GateResult applyGate(const Comparison& comparison, const GateOptions& options);

} // namespace kernlane
