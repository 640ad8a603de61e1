#pragma once

#include "model/base/parallel.h"
#include "model/reports/compare/compared_side.h"
#include "model/reports/compare/statistics/spread.h"
#include "model/reports/kernels/grouping.h"

namespace kernlane {

enum class Verdict : std::uint8_t {
    /// Missing durations hide the change, or may have made it.
    Unknown,
    Slower,
    Faster,
    Same,
    Noise,
    New,
    Gone,
    /// Some of the row's shapes are slower and others faster, and their sum is no sure change.
    Mixed,
    /// The row is on one side only, but not because the program changed.
    Unpaired,
};

std::string_view verdictName(Verdict verdict);

/// One side's share of a row. With no launches, its figures are unknown.
struct ComparedLaunches {
    SelectedLaunches launches;
    /// In rows by op, one entry for each call of the op, with the time of all its launches.
    SelectedLaunches calls;
    std::optional<double> count;
    std::optional<double> callCount;
    Maybe<Picoseconds> time;
    /// The part of `unitCount` that has a duration.
    double timedCount = 0;
    /// In rows by op, the whole names of the kernels, longest total first.
    std::string kernels;

    /// What count and speed go by.
    [[nodiscard]] const SelectedLaunches& units() const { return callCount ? calls : launches; }
    [[nodiscard]] std::optional<double> unitCount() const { return callCount ? callCount : count; }
};

/// They add up to a delta exactly.
struct Effects {
    /// The change in launches or calls, at the baseline's mean.
    Picoseconds count{};
    /// The change in the mean, over the candidate's launches or calls.
    Picoseconds speed{};

    /// They are opposed and each exceeds the delta: more likely other launches than faster ones.
    [[nodiscard]] bool suggestsAnotherMix() const;
};

/// Whether to believe a change.
struct Judgement {
    Verdict verdict = Verdict::Unknown;
    SampleUnit unit = SampleUnit::Launch;
    /// In picoseconds.
    Spread spread;
    /// The change's confidence interval; nothing with too few samples.
    std::optional<TimeRange> interval;
    std::size_t baseSamples = 0;
    std::size_t candidateSamples = 0;
};

/// Why a row can have no partner.
enum class Unpaired : std::uint8_t { No, UnknownOp, NotSimulated, NotMeasured };

struct ComparisonRow {
    GroupKey key;
    ComparedLaunches base;
    ComparedLaunches candidate;
    Judgement judgement;
    Unpaired unpaired = Unpaired::No;
    /// "grid 8,1,1 → 16,1,1". Empty if the launch settings are equal.
    std::string changedSettings;
    /// For a verdict of Mixed, what the slower shapes add and what the faster ones save.
    Picoseconds lost{};
    Picoseconds gained{};

    [[nodiscard]] bool isMatched() const { return base.count && candidate.count; }
    /// Candidate minus baseline. A side with no launches counts as 0, unless the other side is a simulation's.
    [[nodiscard]] Maybe<Picoseconds> delta() const;
    /// Of the baseline; unknown if a side has no launches.
    [[nodiscard]] std::optional<double> deltaPercent() const;
    [[nodiscard]] std::optional<Effects> effects(Per per) const;
};

/// The change in one figure of the whole run.
struct OverallChange {
    Maybe<Picoseconds> base;
    Maybe<Picoseconds> candidate;
    Judgement judgement;
    /// The figures leave out the steps that the judgement does, since with those they would contradict the verdict.
    bool isTypical = false;

    [[nodiscard]] std::optional<double> deltaPercent() const;
};

/// How long the work took, as against the sum of its launches.
struct ElapsedChange {
    enum class Basis : std::uint8_t {
        Steps,
        Signposts,
        SameCalls,
        /// The figures are known, but the sides may be cuts of any length, so they get no verdict.
        UnlikeCalls,
        /// The same for a side whose only step is cut off.
        CutStep,
        /// There are no figures.
        None,
    };

    Basis basis = Basis::None;
    OverallChange time;
    Samples samples;
    /// Means over the devices.
    Maybe<Picoseconds> baseIdle;
    Maybe<Picoseconds> candidateIdle;
    /// Empty if it has a verdict.
    std::string whyNotJudged;

    /// "step time" or "elapsed time".
    [[nodiscard]] std::string_view name() const
    {
        return basis == Basis::Steps || basis == Basis::CutStep ? "step time" : "elapsed time";
    }
};

struct CompareOptions {
    /// By default, the finest key that pairs nine tenths of the time.
    std::optional<GroupBy> by;
    Per per = Per::Auto;
    /// A smaller change is `same`, however sure it is.
    double thresholdPercent = 2;
    unsigned threads = availableThreads();
};

struct Comparison {
    ComparedSide base;
    ComparedSide candidate;
    GroupBy by = GroupBy::Shape;
    /// Never Auto.
    Per per = Per::Total;
    double thresholdPercent = 0;
    unsigned threads = 1;
    /// The largest absolute change first.
    std::vector<ComparisonRow> rows;
    /// All rows together. Against a simulation, the matched rows.
    ComparisonRow total;
    ElapsedChange elapsed;
    OverallChange kernelTime;
    /// How the sides are unlike, as cautions, and then what was left out.
    Diagnostics diagnostics;
};

using ComparisonPtr = std::shared_ptr<const Comparison>;

/// A full outer join of the two sides' groups. Throws UsageError for Per::Step if a side has no steps in scope.
ComparisonPtr compare(const SelectionPtr& base, const SelectionPtr& candidate, const CompareOptions& options);

/// What Per::Auto stands for.
Per naturalBasis(const Selection& base, const Selection& candidate);

/// `work(side, half)` for the baseline and the candidate, side by side. `half` picks that side of a row.
template <class Work>
auto ofBothSides(const Comparison& comparison, const Work& work)
{
    std::array<decltype(work(comparison.base, &ComparisonRow::base)), 2> results;
    parallelFor(comparison.threads, results.size(), [&](std::size_t side) {
        results.at(side) = side == 0 ? work(comparison.base, &ComparisonRow::base)
                                     : work(comparison.candidate, &ComparisonRow::candidate);
    });
    return results;
}

/// Whether the rows' deltas add up to that of the total.
bool rowsAddUp(const Comparison& comparison);
bool isCommunication(const Comparison& comparison, const ComparisonRow& row);
std::size_t rowsWithTooFewSamples(const Comparison& comparison);
bool isSimulationAgainstMeasurement(const Comparison& comparison);

} // namespace kernlane
