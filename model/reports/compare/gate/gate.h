#pragma once

#include "model/reports/compare/comparison.h"

#include <set>

namespace kernlane {

enum class GatedFigure : std::uint8_t { Step, Compute, Rows };
/// As `--gate-on` spells them, in the order of the enumerators.
inline constexpr std::array<std::string_view, 3> gatedFigureNames{"step", "compute", "rows"};

struct GateOptions {
    double percent = 0;
    /// Empty for all figures that the runs have. If a named figure is missing, the gate cannot judge.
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
    /// A sentence for each failure and each inconclusive check, and then notes on the method.
    std::vector<std::string> reasons;
};

/// Fails if step time, total compute time, or a row with 1% of the baseline's compute time is slower by more than the
/// percentage, beyond noise. Making a candidate's launches slower never turns a failure or a doubt into a pass.
///
/// Throws UsageError if a side has no kernel time although nothing was lost, since nothing could then fail the gate.
GateResult applyGate(const Comparison& comparison, const GateOptions& options);

} // namespace kernlane
