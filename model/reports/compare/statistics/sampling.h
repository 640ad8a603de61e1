#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// 0 for an unknown time.
inline double picosecondsOf(Maybe<Picoseconds> time) { return static_cast<double>(time.valueOr({}).count()); }

/// One side's figure in each step of each recording. A recording without steps has one value.
using StepValues = std::vector<std::vector<double>>;

/// A sample is a recording if either side has several, and else a step. Each side's samples are scaled so that their
/// mean is its figure.
Samples samplesFrom(const StepValues& base, double baseFigure, const StepValues& candidate, double candidateFigure);

/// `base` and `candidate` hold a figure for each pair of like steps. A pair in which both are 0 is no sample.
Samples samplesOfPairs(std::span<const double> base, double baseFigure, std::span<const double> candidate,
    double candidateFigure, std::span<const double> growth);

/// One row's figures in the steps of one recording.
struct SparseSteps {
    std::size_t count = 0;
    /// By rising index. The other steps are 0.
    std::vector<std::pair<std::size_t, double>> values;
};

/// Takes samples of the rows of one comparison.
class RowSampler {
public:
    explicit RowSampler(const Comparison& comparison);

    /// Samples that are recordings or steps. A side with one recording and no steps is one sample. `row` is matched and
    /// has times, and its figures are on the basis `per`.
    [[nodiscard]] Samples samplesOf(const ComparisonRow& row, Per per) const { return sample(row, per, true); }
    /// Like `samplesOf`, but the samples are launches or calls if there are too few steps. It only counts the steps
    /// without the row, so that its time follows the row's launches.
    [[nodiscard]] Samples finestSamplesOf(const ComparisonRow& row) const;

private:
    struct Side {
        explicit Side(const ComparedSide& compared);

        const ComparedSide& side;
        /// By recording, the steps in which any rank launched anything. The others were not recorded.
        std::vector<std::vector<std::int64_t>> steps;
        /// By Process, the indices in `steps` of the steps that the Process lacks.
        std::vector<std::vector<std::size_t>> missing;

        [[nodiscard]] bool areAllInSteps(const SelectedLaunches& launches) const;
        [[nodiscard]] std::vector<SparseSteps> valuesOf(const SelectedLaunches& units, Per per, bool usesSteps) const;
        [[nodiscard]] std::vector<double> valuesOfPairs(const SelectedLaunches& units, Per per) const;
    };

    [[nodiscard]] Samples sample(const ComparisonRow& row, Per per, bool listsZeros) const;

    Per m_per;
    Side m_base;
    Side m_candidate;
};

} // namespace kernlane
