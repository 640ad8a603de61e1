#pragma once

#include "model/analysis/compare/spread.h"
#include "model/analysis/grouping.h"
#include "model/parallel.h"

namespace kernlane {

/// What each side's figures are divided by.
enum class Per : std::uint8_t { Auto, Total, Step, Launch };

/// As the command line spells it: "auto", "total".
std::string_view perName(Per per);

/// Unknown is for a change that missing durations hide or may have made.
enum class Verdict : std::uint8_t { Unknown, Slower, Faster, Same, Noise, New, Gone };

std::string_view verdictName(Verdict verdict);

/// One side's share of a row. With no launches, its figures are unknown.
struct ComparedLaunches {
    SelectedLaunches launches;
    std::optional<double> count;
    Maybe<Picoseconds> time;
    /// The part of `count` that has a duration.
    double timedCount = 0;
};

/// They add up to a delta exactly.
struct Effects {
    /// The change in launches, at the baseline's mean.
    Picoseconds count{};
    /// The change in the mean, over the candidate's launches.
    Picoseconds speed{};

    /// They are opposed and each exceeds the delta: more likely other launches than faster ones.
    [[nodiscard]] bool suggestsAnotherMix() const;
};

/// Whether to believe a delta.
struct Judgement {
    Verdict verdict = Verdict::Unknown;
    /// In picoseconds.
    Spread spread;
    /// Half the width of the delta's confidence interval; unknown with too few samples.
    Maybe<Picoseconds> margin;
    /// The samples are steps, and else launches.
    bool goesBySteps = false;
    std::size_t baseSamples = 0;
    std::size_t candidateSamples = 0;
};

struct ComparisonRow {
    GroupKey key;
    ComparedLaunches base;
    ComparedLaunches candidate;
    Judgement judgement;

    [[nodiscard]] bool isMatched() const { return base.count && candidate.count; }
    /// Candidate minus baseline. A side with no launches counts as 0.
    [[nodiscard]] Maybe<Picoseconds> delta() const;
    /// Of the baseline; unknown if a side has no launches.
    [[nodiscard]] std::optional<double> deltaPercent() const;
    [[nodiscard]] std::optional<Effects> effects(Per per) const;
};

struct CompareOptions {
    /// By default, shape if both sides have shapes, and else kernel.
    std::optional<GroupBy> by;
    Per per = Per::Auto;
    /// A smaller change is `same`, however sure it is.
    double thresholdPercent = 2;
    unsigned threads = availableThreads();
};

struct Comparison {
    SelectionPtr base;
    SelectionPtr candidate;
    GroupBy by = GroupBy::Shape;
    /// Never Auto.
    Per per = Per::Total;
    double thresholdPercent = 0;
    unsigned threads = 1;
    /// The largest absolute change first.
    std::vector<ComparisonRow> rows;
    /// All rows together.
    ComparisonRow total;
    /// How the sides are unlike, as cautions, and then what was left out.
    Diagnostics diagnostics;
};

using ComparisonPtr = std::shared_ptr<const Comparison>;

/// A full outer join of the two sides' groups. Throws UsageError for Per::Step if a side has no steps in scope.
ComparisonPtr compare(SelectionPtr base, SelectionPtr candidate, const CompareOptions& options);

/// `work(selection, half)` for the baseline and the candidate, side by side. `half` picks that side of a row.
template <class Work>
auto ofBothSides(const Comparison& comparison, const Work& work)
{
    std::array<decltype(work(*comparison.base, &ComparisonRow::base)), 2> results;
    parallelFor(comparison.threads, results.size(), [&](std::size_t side) {
        results.at(side) = side == 0 ? work(*comparison.base, &ComparisonRow::base)
                                     : work(*comparison.candidate, &ComparisonRow::candidate);
    });
    return results;
}

/// The join alone, of the launches in `comparison.total`, in the order of the keys.
std::vector<ComparisonRow> joinedRows(const Comparison& comparison, GroupBy by);
bool isCommunication(const Comparison& comparison, const ComparisonRow& row);
std::size_t rowsWithTooFewSamples(const Comparison& comparison);
bool isSimulationAgainstMeasurement(const Comparison& comparison);

} // namespace kernlane
