#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// One side's figure in each step of each recording. A recording without steps has one value.
using StepValues = std::vector<std::vector<double>>;

/// With several recordings on either side, a sample is a recording, and else a step. The figures are what the samples'
/// means stand for.
Samples samplesFrom(const StepValues& base, double baseFigure, const StepValues& candidate, double candidateFigure);

/// Takes samples of the rows of one comparison.
class RowSampler {
public:
    explicit RowSampler(const Comparison& comparison);

    /// Of recordings or steps. A side that has one recording and no steps is one sample. `row` is matched and has
    /// times, and its figures are on the basis `per`.
    [[nodiscard]] Samples samplesOf(const ComparisonRow& row, Per per) const;
    /// The same, but of launches or calls where there are too few steps.
    [[nodiscard]] Samples finestSamplesOf(const ComparisonRow& row) const;

private:
    struct Side {
        explicit Side(const ComparedSide& compared);

        const ComparedSide& side;
        /// By recording, the steps in which any rank launched anything. The others were not recorded.
        std::vector<std::vector<std::int64_t>> steps;
        /// By Process, the indices of those steps that it lacks.
        std::vector<std::vector<std::size_t>> missing;

        [[nodiscard]] bool holdsInSteps(const SelectedLaunches& launches) const;
        [[nodiscard]] StepValues valuesOf(const SelectedLaunches& units, Per per, bool goesBySteps) const;
    };

    Per m_per;
    Side m_base;
    Side m_candidate;
};

} // namespace kernlane
