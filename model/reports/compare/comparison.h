#pragma once

#include "model/base/parallel.h"
#include "model/reports/compare/compared_side.h"
#include "model/reports/compare/statistics/spread.h"
#include "model/reports/kernels/grouping.h"
#include "model/reports/params.h"

namespace kernlane {

enum class Verdict : std::uint8_t {
    /// Missing durations hide the change, or may have caused it.
    Unknown,
    Slower,
    Faster,
    Same,
    Noise,
    New,
    Gone,
    /// Some of the row's shapes are slower and others faster, and their sum is not significant.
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
    /// How many of the units have a duration.
    double timedCount = 0;
    /// In rows by op, the whole names of the kernels, longest total first.
    std::string kernels;

    /// The units that count and speed refer to: calls in rows by op, and else launches.
    [[nodiscard]] const SelectedLaunches& units() const { return callCount ? calls : launches; }
    [[nodiscard]] std::optional<double> unitCount() const { return callCount ? callCount : count; }
    [[nodiscard]] double untimedCount() const { return unitCount().value_or(0) - timedCount; }
};

/// A delta split into two effects, which add up to it exactly.
struct Effects {
    /// The change in launches or calls, at the baseline's mean.
    Picoseconds count{};
    /// The change in the mean, over the candidate's launches or calls.
    Picoseconds speed{};

    /// The effects have opposite signs and each exceeds the delta, which suggests a different mix of launches.
    [[nodiscard]] bool suggestsChangedMix() const;
};

/// The verdict on a change, with the statistics behind it.
struct Judgement {
    Verdict verdict = Verdict::Unknown;
    SampleUnit unit = SampleUnit::Launch;
    /// In picoseconds.
    Spread spread;
    /// The change's confidence interval; nothing with too few samples.
    std::optional<TimeRange> interval;
    std::size_t baseSamples = 0;
    std::size_t candidateSamples = 0;
    /// The samples are pairs of like serving steps.
    bool hasPairs = false;
};

/// Why a row cannot be matched on the other side.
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
    [[nodiscard]] std::optional<Effects> effects(Per per) const;
};

/// The change in one figure of the whole run.
struct OverallChange {
    Maybe<Picoseconds> base;
    Maybe<Picoseconds> candidate;
    Judgement judgement;
    /// `base` and `candidate` omit the samples that the judgement omits, as the full means would contradict it.
    bool isTrimmed = false;
};

/// The change in wall-clock time, as opposed to the sum of the launches' durations.
struct ElapsedChange {
    enum class Basis : std::uint8_t {
        Steps,
        Signposts,
        SameCalls,
        /// The sides may cover different amounts of work, so the figures get no verdict.
        DifferentCalls,
        /// A side's only step is cut off, so the figures get no verdict.
        CutStep,
        /// The steps are serving steps that were not paired, so the figures get no verdict.
        UnlikeSteps,
        /// There are no figures.
        None,
    };

    Basis basis = Basis::None;
    OverallChange time;
    Samples samples;
    /// Means over the devices.
    Maybe<Picoseconds> baseIdle;
    Maybe<Picoseconds> candidateIdle;
    /// Empty if the change has a verdict.
    std::string whyNotJudged;

    /// "step time" or "elapsed time".
    [[nodiscard]] std::string_view name() const
    {
        return basis == Basis::Steps || basis == Basis::CutStep || basis == Basis::UnlikeSteps ? "step time"
                                                                                               : "elapsed time";
    }
};

inline constexpr auto matchKeys = std::to_array<Choice>(
    {{"shape", "Kernel and shape", GroupBy::Shape}, {"op-shape", "Op and shape", GroupBy::OpShape},
        {"kernel", "Kernel", GroupBy::Kernel}, {"family", "Family", GroupBy::Family}, {"op", "Op", GroupBy::Op},
        {"kind", "Kind", GroupBy::Kind}, {"category", "Category", GroupBy::Category},
        {"module", "Module", GroupBy::Module}, {"function", "Function", GroupBy::Function}});
inline bool keyNeedsEvents(std::string_view key) { return key == "module" || key == "function"; }

inline constexpr Param compareThreshold{.name = "threshold",
    .type = Param::Type::Percent,
    .help = "A change of at most this many percent counts as `same`",
    .label = "Threshold",
    .defaultValue = "2",
    .workspaceKey = "comparison/Threshold"};

struct CompareOptions {
    /// By default, the finest key that pairs nine tenths of the time.
    std::optional<GroupBy> by;
    Per per = Per::Auto;
    /// A smaller change is `same`, even if it is statistically significant.
    double thresholdPercent = Params().percent(compareThreshold).value_or(0);
    unsigned threads = availableThreads();
};

/// How many of one side's serving steps found a partner. Each rank's part of a step counts as a fraction of a step.
struct PartneredSteps {
    double all = 0;
    double partnered = 0;

    [[nodiscard]] double percent() const { return all > 0 ? 100 * partnered / all : 0; }
};

/// The steps of one phase, or of all phases, that found a partner.
struct StepMatch {
    std::string_view phase;
    PartneredSteps base;
    PartneredSteps candidate;

    [[nodiscard]] bool coversHalf() const { return std::min(base.percent(), candidate.percent()) > 50 - 1e-9; }
    /// Both sides have many such steps, but hardly any found a partner.
    [[nodiscard]] bool isBlindSpotOf(const StepMatch& whole) const
    {
        return 5 * base.all >= whole.base.all && 5 * candidate.all >= whole.candidate.all
            && std::max(base.percent(), candidate.percent()) < 10;
    }
};

struct Comparison;
using ComparisonPtr = std::shared_ptr<const Comparison>;

/// What a comparison of two serving runs has in addition.
struct ServingComparison {
    StepMatch allSteps;
    /// For each phase that either side has, the most steps first.
    std::vector<StepMatch> matches;
    /// A comparison for each phase that has like steps, the most notable first. The rows of the whole are theirs, in
    /// this order, and its overall figures are those of the first. If there is none, the whole compares all steps.
    std::vector<ComparisonPtr> phases;
    /// If the marks lack the requests' lengths: the candidate's estimated tokens per request over the baseline's.
    std::optional<double> lengthRatio;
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
    /// The comparability cautions, and then notes on what was left out.
    Diagnostics diagnostics;
    /// Set for the whole of a comparison of serving steps.
    std::optional<ServingComparison> serving;
    /// Set for one of its phases.
    std::string_view phase;

    [[nodiscard]] bool hasPhases() const { return serving && !serving->phases.empty(); }
    /// The comparison whose rows add up to `total`.
    [[nodiscard]] const Comparison& leading() const
    {
        return serving && !serving->phases.empty() ? *serving->phases.front() : *this;
    }
};

/// A full outer join of the two sides' groups. Serving runs are compared phase by phase on like steps, unless the
/// figures are totals. Throws UsageError for Per::Step if a side has no steps in scope.
ComparisonPtr compare(const SelectionPtr& base, const SelectionPtr& candidate, const CompareOptions& options,
    const std::stop_token& stop = {});

/// What Per::Auto resolves to: Per::Step if both sides have steps in scope, and otherwise Per::Total.
Per naturalBasis(const Selection& base, const Selection& candidate);

/// Runs `work(side, half)` for the baseline and the candidate in parallel. `half` is that side's member of a row.
template <class Work>
auto forBothSides(const Comparison& comparison, const Work& work)
{
    std::array<decltype(work(comparison.base, &ComparisonRow::base)), 2> results;
    parallelFor(comparison.threads, results.size(), [&](std::size_t side) {
        results.at(side) = side == 0 ? work(comparison.base, &ComparisonRow::base)
                                     : work(comparison.candidate, &ComparisonRow::candidate);
    });
    return results;
}

/// The change as a percentage of the baseline. Unknown if either time is.
std::optional<double> percentChange(Maybe<Picoseconds> base, Maybe<Picoseconds> candidate);
/// Whether the rows' deltas add up to that of the total.
bool rowsAddUp(const Comparison& comparison);
bool isCommunication(const Comparison& comparison, const ComparisonRow& row);
std::size_t rowsWithTooFewSamples(const Comparison& comparison);
bool isSimulationAgainstMeasurement(const Comparison& comparison);

} // namespace kernlane
