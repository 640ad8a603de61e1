#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// Compares the launches of two sides whose steps are settled. `options.per` is not Auto.
Comparison compareSides(
    std::array<ComparedSide, 2> sides, const CompareOptions& options, Diagnostics notes, const std::stop_token& stop);

/// Whether both sides have steps in scope that a serving engine marked.
bool areServingRuns(const Selection& base, const Selection& candidate);
/// `options.per` is Step or Launch.
Comparison compareServingRuns(const SelectionPtr& base, const SelectionPtr& candidate, const CompareOptions& options,
    const std::stop_token& stop);

// The stages that `compare` runs once the rows are matched.

/// Data that a side lacks, so that its figures do not cover the whole run.
struct MissingData {
    /// "the candidate lacks rank 1".
    std::string problem;
    /// "Record the same ranks on both sides".
    std::string_view remedy;
    /// The missing data is ranks that the other side has.
    bool isRankMismatch = false;
};

/// Files that are cut off, ranks or devices that one side or recording lacks, and kernels that were lost within the
/// scope.
std::vector<MissingData> missingDataOf(const Comparison& comparison);

/// A caution for each way in which the sides differ other than in speed, the most serious first. If `suggestsOtherKey`,
/// the caution about a poor match names a key that would pair more.
Diagnostics comparabilityCautions(const Comparison& comparison, bool suggestsOtherKey, const std::stop_token& stop);

/// Gives each row its Judgement, and sets `kernelTime`.
void judgeKernels(Comparison& comparison, const std::stop_token& stop);

/// With one sample a side, the threshold alone decides.
OverallChange judgeOverall(Picoseconds base, Picoseconds candidate, const Samples& samples, double thresholdPercent);

/// The change in the slowest rank's step time, or without steps on both sides, in the scope's elapsed time. The result
/// does not depend on `comparison.per` or on launch filters. Needs `comparison.total`, but no rows.
ElapsedChange elapsedChangeOf(const Comparison& comparison, Diagnostics& notes, const std::stop_token& stop);

/// Sets each row's `changedSettings`, and adds a note if any row has some.
void findChangedSettings(Comparison& comparison, Diagnostics& notes, const std::stop_token& stop);

} // namespace kernlane
