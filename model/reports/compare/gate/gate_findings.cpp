#include "model/reports/compare/gate/gate_findings.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/compare/gate/regression.h"
#include "model/reports/compare/matching.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/stages.h"
#include "model/reports/compare/statistics/sampling.h"
#include "model/reports/kernels/categories.h"
#include "model/reports/steps/step_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

/// The two-sided false alarm rate that all rows share. Step time and compute time each have half of this rate.
constexpr double errorRateOfRows = 2 * maxErrorRate;
/// A row with a smaller percentage of the baseline's time is not judged.
constexpr int leastPercentOfTime = 1;
constexpr std::size_t rowLabelWidth = 100;

struct GatedRow {
    std::string name;
    ComparisonRow row;
};

template <class IsKept>
ComparisonRow launchesOfKinds(const Comparison& comparison, IsKept isKept)
{
    auto [base, candidate] = forBothSides(comparison, [&](const ComparedSide& side, auto half) {
        return measure((comparison.total.*half).launches.where([&](const SelectedLaunch& launch) {
            return isKept(side.trace().field(launch.ref, &Launch::kind));
        }),
            side, comparison.per);
    });
    return {.base = std::move(base), .candidate = std::move(candidate)};
}

std::string renamingText(const Comparison& comparison, const ComparisonRow& row)
{
    const auto largestKernel = [](const ComparedSide& side, const ComparedLaunches& half) {
        const LaunchGroups kernels = groupLaunches(*side.selection, half.launches, GroupBy::Kernel);
        const auto largest
            = std::ranges::max_element(kernels, {}, [](const auto& each) { return totalDuration(each.second); });
        return labelOf(largest->first, rowLabelWidth / 2)
            + (kernels.size() > 1 ? fmt::format(" and {} more", kernels.size() - 1) : "");
    };
    const std::string before = largestKernel(comparison.base, row.base);
    const std::string after = largestKernel(comparison.candidate, row.candidate);
    return before == after ? before : fmt::format("{} (now {})", before, after);
}

/// The matched rows of `part`. The launches that find no partner by the comparison's key are paired by each other key
/// in turn, so that a renamed kernel is still judged. So are the shapes that take less than `leastTime`, of which a
/// large kernel can have hundreds.
std::vector<GatedRow> pairedRows(const Comparison& comparison, ComparisonRow part, Picoseconds leastTime)
{
    std::vector<GroupBy> keys = keysToTry(comparison);
    // Steps that differ a little in size have each shape unequally often.
    if (!comparison.base.hasUnequalShapes || (comparison.by != GroupBy::Shape && comparison.by != GroupBy::OpShape)) {
        std::erase(keys, comparison.by);
        keys.insert(keys.begin(), comparison.by);
    }
    std::vector<GatedRow> paired;
    for (auto key = keys.begin(); key != keys.end() && part.isMatched(); ++key) {
        std::vector<ComparisonRow> rows = joinedRows(comparison, part, *key);
        std::vector<const ComparisonRow*> unmatched;
        for (ComparisonRow& row : rows) {
            const bool isSmallShape
                = (*key == GroupBy::Shape || *key == GroupBy::OpShape) && row.base.time && *row.base.time < leastTime;
            if (!row.isMatched() || isSmallShape) {
                unmatched.push_back(&row);
            } else if (row.delta()) {
                paired.push_back({key == keys.begin() ? labelOf(row.key, rowLabelWidth) : renamingText(comparison, row),
                    std::move(row)});
            }
        }
        part = combinedRow(comparison, part, unmatched);
    }
    // The candidate's unmatched launches are taken to replace the baseline's unmatched launches.
    if (part.isMatched() && part.delta()) {
        paired.push_back({renamingText(comparison, part), std::move(part)});
    }
    return paired;
}

/// Whether the end of the recording, and not the program, decided how much work each side holds: a side's only step is
/// cut off, or the sides take equally long and most of their kernels run unequally often.
bool areTruncatedRecordings(const Comparison& comparison, double percent)
{
    const ElapsedChange& elapsed = comparison.elapsed;
    if (elapsed.basis != ElapsedChange::Basis::DifferentCalls
        || std::abs(percentChange(elapsed.time.base, elapsed.time.candidate).value_or(0)) > percent) {
        return elapsed.basis == ElapsedChange::Basis::CutStep;
    }
    Picoseconds uneven{};
    for (const ComparisonRow& row : comparison.rows) {
        uneven += row.isMatched() && row.base.unitCount() != row.candidate.unitCount() ? row.base.time.valueOr({})
                                                                                       : Picoseconds::zero();
    }
    return percentOf(uneven, comparison.total.base.time.valueOr({})) > 50;
}

/// The first step in scope of the side's first rank, if it was dropped and has more launches than any other. Else null.
const StepTime* leftOutFirstStep(const ComparedSide& side)
{
    const auto process
        = std::ranges::find_if(side.processes, [](const ComparedProcess& each) { return !each.steps.empty(); });
    if (process == side.processes.end() || side.pairs > 0) {
        return nullptr;
    }
    const std::vector<const StepTime*> steps
        = stepsInScope(*side.selection, static_cast<std::uint32_t>(process - side.processes.begin()));
    const bool standsOut = steps.front()->number != process->steps.front()
        && steps.front()->launches > std::ranges::max(std::span(steps).subspan(1), {}, &StepTime::launches)->launches;
    return standsOut ? steps.front() : nullptr;
}

/// How much of the rise in attention time the candidate's longer contexts can explain.
Picoseconds timeOfLongerContexts(const Comparison& comparison)
{
    const double growth = comparison.candidate.contextGrowth;
    for (const ComparisonRow& row :
        growth > 1 ? joinedRows(comparison, comparison.total, GroupBy::Category) : std::vector<ComparisonRow>()) {
        if (row.key.category == categoryName(Category::Attention) && row.base.time && row.candidate.time) {
            const auto before = static_cast<double>((*row.base.time).count());
            const double rise
                = std::min(static_cast<double>((*row.delta()).count()), std::max(before, 1.0) * (growth - 1));
            return Picoseconds(std::llround(std::max(rise, 0.0)));
        }
    }
    return {};
}

class GateChecks {
public:
    GateChecks(const Comparison& comparison, Per rowBasis, const GateOptions& options, double percentWithFewSamples)
        : m_comparison(comparison)
        , m_options(options)
        , m_rowBasis(rowBasis)
        , m_sampler(comparison)
        , m_areTruncated(areTruncatedRecordings(comparison, options.percent))
        , m_percentWithFewSamples(percentWithFewSamples)
        , m_contextTime(timeOfLongerContexts(comparison))
    {
    }

    GateFindings run()
    {
        for (const std::string& file : m_options.unreadableFiles) {
            m_found.missing.push_back(file + " is too damaged to read. Copy or record it again");
        }
        for (const MissingData& missing : missingDataOf(m_comparison)) {
            m_found.missing.push_back(fmt::format("{}. {}", missing.problem, missing.remedy));
        }
        const ComparisonRow& total = m_comparison.total;
        if (total.base.time && total.candidate.time) {
            const ComparisonRow compute
                = launchesOfKinds(m_comparison, [](LaunchKind kind) { return kind == LaunchKind::Compute; });
            judgeStepTime();
            judgeComputeTime(compute);
            judgeWarmUp();
            judgeRows(compute);
        } else if (m_found.missing.empty()) {
            throw UsageError(
                fmt::format("--fail-above has nothing to judge: the {} has no launch with a duration in {}.",
                    total.base.time ? "candidate" : "baseline",
                    m_comparison.per == Per::Step ? "the compared steps" : "scope"));
        }
        noteSingleSamples();
        return std::move(m_found);
    }

private:
    [[nodiscard]] bool judges(GatedFigure figure) const
    {
        return m_options.figures.empty() || m_options.figures.contains(figure);
    }

    [[nodiscard]] bool hasStepTime() const { return m_comparison.elapsed.whyNotJudged.empty(); }

    /// A missing figure prevents a pass if the user asked for that figure. Otherwise it only gets a note.
    void reportMissingFigure(GatedFigure figure, std::string sentence)
    {
        (m_options.figures.contains(figure) ? m_found.doubts : m_found.notes).push_back(std::move(sentence));
    }

    void judgeStepTime()
    {
        const ElapsedChange& elapsed = m_comparison.elapsed;
        if (judges(GatedFigure::Step) && hasStepTime()) {
            judgeTotal(elapsed.name(), elapsed.samples, elapsed.time.base, m_comparison.base.ranks);
        } else if (judges(GatedFigure::Step)) {
            reportMissingFigure(GatedFigure::Step, "there is no step time to judge: " + elapsed.whyNotJudged);
        }
    }

    void judgeComputeTime(const ComparisonRow& compute)
    {
        if (judges(GatedFigure::Compute) && m_areTruncated) {
            reportMissingFigure(GatedFigure::Compute,
                "the totals are not judged, because they only show how much work fitted into each recording");
            doubtFewerLaunches(compute);
        } else if (judges(GatedFigure::Compute) && compute.base.time && compute.candidate.time) {
            judgeTotal("compute time", m_sampler.samplesOf(compute, m_comparison.per), compute.base.time, 1);
        } else if (judges(GatedFigure::Compute) && (compute.base.time || compute.candidate.time)) {
            m_found.doubts.push_back(
                fmt::format("the {} has no compute kernel in scope. Check the scope, and record again",
                    compute.base.time ? "candidate" : "baseline"));
        } else if (judges(GatedFigure::Compute)) {
            reportMissingFigure(
                GatedFigure::Compute, "there is no compute time to judge: no compute kernel is in scope");
        }
    }

    /// If two recordings were cut off after the same time, the slower run has fewer launches, whatever the cause.
    void doubtFewerLaunches(const ComparisonRow& compute)
    {
        const double before = compute.base.count.value_or(0);
        const double after = compute.candidate.count.value_or(0);
        if (m_comparison.elapsed.basis == ElapsedChange::Basis::DifferentCalls
            && before > after * (1 + m_options.percent / 100)) {
            m_found.doubts.push_back(
                fmt::format("the candidate launches fewer kernels in the same time: {} → {}. Record "
                            "steps, or cut both sides to the same signposts",
                    decimalText(before, 1), decimalText(after, 1)));
        }
    }

    /// A first step with more launches than the others may not be warm-up: with gradient accumulation, only one step in
    /// several runs the optimiser.
    void judgeWarmUp()
    {
        constexpr double leastPercent = 25;
        const StepTime* before = leftOutFirstStep(m_comparison.base);
        const StepTime* after = leftOutFirstStep(m_comparison.candidate);
        if (judges(GatedFigure::Compute) && before != nullptr && after != nullptr
            && percentOf(after->launchTime - before->launchTime, before->launchTime)
                > std::max(leastPercent, m_options.percent)) {
            m_found.doubts.push_back(
                fmt::format("the first step is left out as warm-up, but it runs more kernels than the "
                            "others and they take longer: {}. Name the steps to judge with --steps",
                    figuresText(before->launchTime, after->launchTime)));
        }
    }

    /// Communication time is mostly waiting, so communication rows are judged only if there is no step time. A compute
    /// row's share is taken of the compute time alone.
    [[nodiscard]] std::vector<GatedRow> significantRows(const ComparisonRow& compute) const
    {
        const bool judgesCommunication = !hasStepTime();
        const ComparisonRow part = launchesOfKinds(
            m_comparison, [&](LaunchKind kind) { return judgesCommunication || kind != LaunchKind::Communication; });
        std::vector<GatedRow> rows
            = pairedRows(m_comparison, part, compute.base.time.valueOr({}) / 100 * leastPercentOfTime);
        std::erase_if(rows, [&](const GatedRow& gated) {
            const bool computes = std::ranges::any_of(gated.row.base.launches, [&](const SelectedLaunch& launch) {
                return m_comparison.base.trace().field(launch.ref, &Launch::kind) == LaunchKind::Compute;
            });
            const Maybe<Picoseconds> whole = (computes ? compute : part).base.time;
            return percentOf(*gated.row.base.time, whole.valueOr({})).value_or(100) < leastPercentOfTime;
        });
        std::ranges::stable_sort(rows, std::greater{}, [](const GatedRow& gated) { return gated.row.delta(); });
        return rows;
    }

    void judgeRows(const ComparisonRow& compute)
    {
        if (!judges(GatedFigure::Rows)) {
            return;
        }
        const std::vector<GatedRow> rows = significantRows(compute);
        if (rows.empty()) {
            reportMissingFigure(
                GatedFigure::Rows, "there is no row to judge: no row with 1% of the time is on both sides");
            return;
        }
        m_found.judged.push_back(counted(rows.size(), "row", "rows"));
        const double errorRate = std::min(maxErrorRate, errorRateOfRows / static_cast<double>(rows.size()));
        // A recording with less work can have lower totals although it is slower, so the time per launch is judged too.
        const bool usesMeans = m_rowBasis == Per::Launch || m_areTruncated;
        const bool mayHoldLess = m_comparison.elapsed.basis == ElapsedChange::Basis::DifferentCalls;
        for (const auto& [name, row] : rows) {
            const LaunchRef first = row.base.launches.front().ref;
            const double growth = m_comparison.candidate.contextGrowth;
            const bool followsContexts = growth > 1
                && categoryOf(m_comparison.base.trace().source(first.source), first.index) == Category::Attention;
            const double contextPercent = followsContexts ? 100 * std::min(growth - 1, 1e6) : 0;
            const bool blocksGate = !usesMeans
                && judge(name, m_sampler.samplesOf(row, m_rowBasis), findRegressionOfRow, errorRate, contextPercent);
            if (!blocksGate && (usesMeans || mayHoldLess)) {
                const GroupBy by = row.base.callCount ? GroupBy::Op : GroupBy::Kernel;
                const ComparisonRow means{.base = measure(row.base.launches, m_comparison.base, Per::Launch, by),
                    .candidate = measure(row.candidate.launches, m_comparison.candidate, Per::Launch, by)};
                judge(fmt::format("{}, for each {},", name, row.base.callCount ? "call" : "launch"),
                    m_sampler.samplesOf(means, Per::Launch), findRegressionOfRow, errorRate, contextPercent);
            }
        }
    }

    /// Kernel time is summed over the ranks, so `ranks` is their number if the figure is their mean.
    void judgeTotal(std::string_view name, const Samples& samples, Maybe<Picoseconds> before, double ranks)
    {
        m_found.judged.emplace_back(name);
        judge(name, samples, findRegressionOfTotal, maxErrorRate,
            percentOf(m_contextTime, before.valueOr({})).value_or(0) / ranks);
    }

    void excuseByContexts(std::string_view name, const std::string& rise)
    {
        const bool isEstimated = std::isfinite(m_comparison.candidate.contextGrowth);
        (isEstimated ? m_found.notes : m_found.doubts)
            .push_back(fmt::format("{} rises, {}, which longer contexts {} explain. Record marks with the requests' "
                                   "lengths to judge attention",
                name, rise, isEstimated ? "can" : "may"));
    }

    /// Records a failure or a doubt if the figure is slower, and returns whether it did. Longer contexts can explain a
    /// rise of `contextPercent`.
    bool judge(std::string_view name, const Samples& samples, decltype(findRegressionOfRow)& find, double errorRate,
        double contextPercent)
    {
        const bool hasFewPairs = samples.arePairs && samples.all.base.units < 3;
        // Steps that differ a little in size can run different kernels, so a few pairs must have the row on both sides.
        if (hasFewPairs && std::ranges::count(samples.all.base.batches, 0.0) > 0) {
            return false;
        }
        const double percent = hasFewPairs ? m_percentWithFewSamples : m_options.percent;
        Regression regression = find(samples, percent, errorRate);
        if (regression.certainty != Regression::Certainty::None && contextPercent > 0) {
            const std::string rise = riseText(regression, samples.unit);
            regression = find(samples, percent + contextPercent, errorRate);
            if (regression.certainty == Regression::Certainty::None) {
                excuseByContexts(name, rise);
            }
        }
        ++m_checks;
        m_singleChecks += hasFewPairs || (samples.all.base.units == 1 && samples.all.candidate.units == 1) ? 1 : 0;
        if (regression.certainty == Regression::Certainty::Sure) {
            m_found.failures.push_back(fmt::format("{} is slower: {}", name, riseText(regression, samples.unit)));
        } else if (regression.certainty == Regression::Certainty::Doubtful) {
            m_found.doubts.push_back(doubtText(name, regression, samples));
        }
        return regression.certainty != Regression::Certainty::None;
    }

    static std::string riseText(const Regression& regression, SampleUnit unit)
    {
        const Spread& spread = regression.spread;
        return spreadFiguresText(spread) + (regression.isOfMedians ? " in the median" : "")
            + (spread.leavesOutSamples() ? fmt::format(" {}", leftOutText(spread, unit)) : "");
    }

    static std::string doubtText(std::string_view name, const Regression& regression, const Samples& samples)
    {
        const bool samplesRecordings = samples.unit == SampleUnit::Recording;
        const std::vector<double>& steps = samples.all.candidate.batches;
        const bool startsSlowly = !samplesRecordings && !samples.arePairs && steps.size() > 1
            && steps.front() > 1.15 * std::ranges::max(std::span(steps).subspan(1));
        const char* const remedy = samplesRecordings ? "Make more recordings of each side" : "Record more steps";
        return fmt::format("{} may be slower, but {} and {} {} vary too much to tell: {}. {}{}", name,
            samples.all.base.units, samples.all.candidate.units, samplesRecordings ? "recordings" : "steps",
            riseText(regression, samples.unit), remedy,
            startsSlowly ? ", or leave out the candidate's slow first step with --steps if it is warm-up" : "");
    }

    void noteSingleSamples()
    {
        if (m_singleChecks == 0) {
            return;
        }
        const std::string limit = decimalText(m_percentWithFewSamples, 3) + '%';
        if (m_comparison.base.pairs > 0) {
            m_found.notes.push_back(fmt::format("{} fewer than three pairs of like steps, so {} alone decides",
                counted(m_singleChecks, "figure has", "figures have"), limit));
        } else if (m_singleChecks == m_checks) {
            m_found.notes.push_back(fmt::format("each run has only one sample, so {} alone decides. Record several "
                                                "steps to separate a change from noise",
                limit));
        } else {
            m_found.notes.push_back(fmt::format("{} only one sample in each run, and for these {} alone decides",
                counted(m_singleChecks, "figure has", "figures have"), limit));
        }
    }

    const Comparison& m_comparison;
    const GateOptions& m_options;
    Per m_rowBasis;
    RowSampler m_sampler;
    bool m_areTruncated;
    double m_percentWithFewSamples;
    Picoseconds m_contextTime;
    GateFindings m_found;
    std::size_t m_checks = 0;
    std::size_t m_singleChecks = 0;
};

} // namespace

GateFindings checkFigures(
    const Comparison& comparison, Per rowBasis, const GateOptions& options, double percentWithFewSamples)
{
    return GateChecks(comparison, rowBasis, options, percentWithFewSamples).run();
}

} // namespace kernlane
