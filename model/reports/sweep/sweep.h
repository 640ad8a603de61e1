#pragma once

#include "model/reports/compare/comparison.h"
#include "model/reports/report.h"

namespace kernlane {

/// One row's figure in one run, and how it stands against the baseline.
struct SweepCell {
    Maybe<Picoseconds> time;
    Maybe<Picoseconds> delta;
    std::optional<double> percent;
    Verdict verdict = Verdict::Unknown;
    std::optional<double> launches;

    /// 1 for slower or new, -1 for faster or gone, and else 0.
    [[nodiscard]] int trend() const;
};

struct SweepRow {
    /// Empty unless the runs are of a serving engine.
    std::string phase;
    std::string name;
    std::string shape;
    /// The row is the step time, or what stands in for it, and no group of launches.
    bool isOverall = false;
    /// By run.
    std::vector<SweepCell> cells;
    /// The first run from which on the row differs from the baseline in one direction.
    Maybe<std::uint32_t> onset;
};

/// Many runs, each compared with the first. It keeps none of them in memory.
struct Sweep {
    std::vector<std::string> runs;
    /// By run: false if it could not be read or compared.
    std::vector<bool> isJudged;
    GroupBy by = GroupBy::Kernel;
    Per per = Per::Total;
    /// The overall rows first, and then by their largest real change.
    std::vector<SweepRow> rows;
    Diagnostics notices;

    [[nodiscard]] bool hasTimes() const;
};

using SweepPtr = std::shared_ptr<const Sweep>;

inline constexpr std::size_t fewestRunsInSweep = 3;

/// Throws if the first run cannot be loaded. Any other such run gets a warning and an empty column.
SweepPtr sweepOf(const ReportInput& input, GroupBy by, const Needs& needs);

/// A row for each group and run, for scripts.
Table longSweepTable(const SweepPtr& sweep);
/// A row for each group, and a column for each run. The runs' columns come last.
Table wideSweepTable(const SweepPtr& sweep);
/// The runs' names without the ending that they share.
std::vector<std::string> shortRunNames(const Sweep& sweep);
/// "gemm 64×64", in about `width` characters.
std::string labelOfSweepRow(const SweepRow& row, std::size_t width);

/// Names that tell these paths apart. A path that is given twice gets a number.
std::vector<std::string> distinctRunNames(std::vector<std::string> paths);

} // namespace kernlane
