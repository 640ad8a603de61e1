#pragma once

#include "model/reports/report.h"

namespace kernlane {

/// Something to look at. Its `text` is the evidence.
struct RankedFinding : Finding {
    /// "Late host".
    std::string title;
    /// The most that a step could gain. Unknown for a problem that is not one of time.
    Maybe<Picoseconds> gain;
    /// One sentence on what usually helps.
    std::string advice;
    /// The subcommand that shows more, and then its own flags.
    std::vector<std::string> subcommand;
    /// The values in the key columns of the row that shows it, if there is one.
    std::vector<std::string> rowKey;
};

struct RankedFindings {
    /// What the gains are shares of: the mean step, or the whole scope.
    Picoseconds step{};
    /// The largest gain first. Running out of memory comes before all gains, and growing memory after them.
    std::vector<RankedFinding> rows;
    /// Says what the gains refer to, or that there are none.
    std::string summary;
    /// What could not be judged, or may distort the gains.
    Diagnostics notices;

    [[nodiscard]] std::optional<double> percentOf(const RankedFinding& finding) const;
};

using RankedFindingsPtr = std::shared_ptr<const RankedFindings>;

/// A smaller share of the step is no finding.
inline constexpr double leastGainPercent = 5;

/// Takes the peaks from `input.params`.
RankedFindingsPtr rankFindings(const ReportInput& input);

/// "up to 3.2 ms (25%)". Empty if the finding has no gain.
std::string gainText(Maybe<Picoseconds> gain, std::optional<double> percent);

} // namespace kernlane
