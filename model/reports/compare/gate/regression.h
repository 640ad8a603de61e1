#pragma once

#include "model/reports/compare/statistics/spread.h"

namespace kernlane {

/// Whether one figure is slower by more than a percentage.
struct Regression {
    enum class Certainty : std::uint8_t {
        None,
        /// The figure may be slower, but the samples vary too much to tell.
        Doubtful,
        Sure,
    };

    Certainty certainty = Certainty::None;
    /// The figures on which `certainty` is based.
    Spread spread;
    /// The figures of `spread` are medians.
    bool isOfMedians = false;
};

// With one sample a side, the percentage alone decides. Making samples of the candidate slower never leads to None.

/// For step time or compute time. A rise of the mean, the trimmed mean or the median above the percentage is at least
/// doubtful.
Regression findRegressionOfTotal(const Samples& samples, double percent, double errorRate);
/// For a row. Some of many rows always rise by chance, so a rise is doubtful only if it would be significant without
/// the candidate's slowest samples.
Regression findRegressionOfRow(const Samples& samples, double percent, double errorRate);

} // namespace kernlane
