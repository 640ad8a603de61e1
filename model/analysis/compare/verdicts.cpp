#include "model/analysis/compare/verdicts.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace kernlane {
namespace {

double picosecondsOf(Maybe<Picoseconds> time) { return static_cast<double>(time.valueOr({}).count()); }

bool liesInSteps(const ComparedLaunches& side, const Selection& selection)
{
    StepFinder stepOf(*selection.trace);
    return std::ranges::all_of(
        side.launches, [&](const SelectedLaunch& launch) { return static_cast<bool>(stepOf(launch.ref)); });
}

/// The steps of one side that can serve as samples.
class StepSampler {
public:
    explicit StepSampler(const Selection& selection)
        : m_selection(selection)
    {
        // A step in which a rank launched nothing at all was not recorded there, and tells nothing.
        std::map<Maybe<std::int64_t>, std::set<std::int64_t>> recorded;
        std::set<std::int64_t> all;
        for (std::uint32_t source = 0; source < selection.trace->sourceCount(); ++source) {
            const Maybe<std::int64_t> rank = selection.trace->source(source).rank;
            for (const auto& [first, step] : selection.trace->stepRuns(source)) {
                if (selection.scope.keepsRank(rank) && step && std::ranges::binary_search(selection.steps, *step)) {
                    recorded[rank].insert(*step);
                    all.insert(*step);
                }
            }
        }
        m_steps.assign(all.begin(), all.end());
        for (const auto& [rank, steps] : recorded) {
            for (std::size_t place = 0; place < m_steps.size(); ++place) {
                if (!steps.contains(m_steps[place])) {
                    m_missing[rank].push_back(place);
                }
            }
        }
    }

    /// The row's time in each step. The ranks of a step wait for each other, so together they make one sample; a rank
    /// that lacks the step adds its mean.
    [[nodiscard]] std::vector<double> totalsOf(const ComparedLaunches& side, Per per) const
    {
        std::vector<double> totals(m_steps.size());
        std::vector<double> counts(m_steps.size());
        std::map<Maybe<std::int64_t>, std::pair<double, double>> ofShortRanks;
        StepFinder stepOf(*m_selection.trace);
        auto step = m_steps.begin();
        for (const SelectedLaunch& launch : side.launches) {
            const std::int64_t number = *stepOf(launch.ref);
            step += step != m_steps.end() && *step < number ? 1 : 0;
            step = step != m_steps.end() && *step == number ? step : std::ranges::lower_bound(m_steps, number);
            if (!launch.duration || step == m_steps.end()) {
                continue;
            }
            totals[step - m_steps.begin()] += picosecondsOf(launch.duration);
            ++counts[step - m_steps.begin()];
            if (const Maybe<std::int64_t> rank = m_selection.trace->source(launch.ref.source).rank;
                m_missing.contains(rank)) {
                ofShortRanks[rank].first += picosecondsOf(launch.duration);
                ++ofShortRanks[rank].second;
            }
        }
        for (const auto& [rank, sums] : ofShortRanks) {
            const auto recorded = static_cast<double>(m_steps.size() - m_missing.at(rank).size());
            for (const std::size_t place : m_missing.at(rank)) {
                totals[place] += sums.first / recorded;
                counts[place] += sums.second / recorded;
            }
        }
        if (per == Per::Launch) {
            std::ranges::transform(totals, counts, totals.begin(),
                [](double total, double count) { return count > 0 ? total / count : 0; });
            std::erase(totals, 0.0);
        }
        return totals;
    }

private:
    const Selection& m_selection;
    std::vector<std::int64_t> m_steps;
    /// By rank, the places in `m_steps` that it lacks.
    std::map<Maybe<std::int64_t>, std::vector<std::size_t>> m_missing;
};

struct StepSamplers {
    StepSampler base;
    StepSampler candidate;
};

Sample launchSample(const ComparedLaunches& side)
{
    std::vector<double> durations;
    durations.reserve(side.launches.size());
    for (const SelectedLaunch& launch : side.launches) {
        if (launch.duration) {
            durations.push_back(picosecondsOf(launch.duration));
        }
    }
    return sampleOfLaunches(durations, picosecondsOf(side.time));
}

Judgement spreadOf(const ComparisonRow& row, const Comparison& comparison, const StepSamplers& samplers)
{
    std::vector<double> before;
    std::vector<double> after;
    if (comparison.per == Per::Step
        || (liesInSteps(row.base, *comparison.base) && liesInSteps(row.candidate, *comparison.candidate))) {
        before = samplers.base.totalsOf(row.base, comparison.per);
        after = samplers.candidate.totalsOf(row.candidate, comparison.per);
    }
    // A kernel that runs in every fifth step of both runs does so by design, and its pauses are no noise.
    if (std::ranges::count(before, 0.0) * std::ssize(after) == std::ranges::count(after, 0.0) * std::ssize(before)) {
        std::erase(before, 0.0);
        std::erase(after, 0.0);
    }
    constexpr std::size_t fewestSteps = 4;
    const bool goesBySteps = !before.empty() && !after.empty() && before.size() + after.size() >= fewestSteps;
    const Sample a = goesBySteps ? sampleOfSteps(before, picosecondsOf(row.base.time)) : launchSample(row.base);
    const Sample b
        = goesBySteps ? sampleOfSteps(after, picosecondsOf(row.candidate.time)) : launchSample(row.candidate);
    return {
        .spread = spreadBetween(a, b), .goesBySteps = goesBySteps, .baseSamples = a.units, .candidateSamples = b.units};
}

/// With no steps, counts are exact. A large change in them is no noise, however unlike the launches are.
bool isMadeByCount(const ComparisonRow& row, Per per)
{
    const double growth = row.candidate.timedCount / row.base.timedCount;
    const double meanRatio = picosecondsOf(row.candidate.time) / picosecondsOf(row.base.time) / growth;
    return !row.judgement.goesBySteps && per != Per::Launch && std::abs(std::log(growth)) >= std::log(1.5)
        && std::abs(std::log(meanRatio)) < std::abs(std::log(growth)) / 3;
}

/// The side that seems to take less time has more launches whose time is unknown.
bool mayComeFromMissingTimes(const ComparisonRow& row, Per per)
{
    const double more = row.candidate.count.value_or(0) - row.candidate.timedCount
        - (row.base.count.value_or(0) - row.base.timedCount);
    return per != Per::Launch && std::abs(more) > 1e-9 && more * picosecondsOf(row.delta()) < 0;
}

/// With no steps, the launches of a whole run differ mostly by what they are. Their noise is at most that of each
/// kernel and shape added up, however closely those move together.
Spread spreadOverShapes(const Comparison& comparison)
{
    const std::vector<ComparisonRow> regrouped
        = comparison.by == GroupBy::Shape ? std::vector<ComparisonRow>() : joinedRows(comparison, GroupBy::Shape);
    Spread sum;
    double judgedTime = 0;
    double freedom = 0;
    for (const ComparisonRow& row : comparison.by == GroupBy::Shape ? comparison.rows : regrouped) {
        if (const Spread spread = spreadBetween(launchSample(row.base), launchSample(row.candidate));
            spread.isKnown()) {
            const double time = picosecondsOf(row.base.time) + picosecondsOf(row.candidate.time);
            sum.standardError += spread.standardError;
            judgedTime += time;
            freedom += spread.degreesOfFreedom * time;
        }
    }
    const double allTime = picosecondsOf(comparison.total.base.time) + picosecondsOf(comparison.total.candidate.time);
    sum.degreesOfFreedom = judgedTime > allTime / 2 ? std::round(freedom / judgedTime) : 0;
    return sum;
}

void decide(ComparisonRow& row, double errorRate, const Comparison& comparison)
{
    Judgement& judgement = row.judgement;
    const Maybe<Picoseconds> delta = row.delta();
    if (!row.isMatched()) {
        judgement.verdict = row.base.count ? Verdict::Gone : Verdict::New;
        return;
    }
    if (!delta) {
        const bool isEqual = row.base.count == row.candidate.count && !row.base.time && !row.candidate.time;
        judgement.verdict = isEqual ? Verdict::Same : Verdict::Unknown;
        return;
    }
    if (judgement.spread.isKnown()) {
        const double widest = picosecondsOf(Picoseconds(longestSpan));
        judgement.margin = Picoseconds(std::llround(std::min(judgement.spread.margin(errorRate), widest)));
    }
    // Of the smaller side, so that swapping the sides swaps slower and faster and changes nothing else.
    const double threshold
        = comparison.thresholdPercent / 100 * picosecondsOf(std::min(row.base.time, row.candidate.time));
    if (std::abs(picosecondsOf(delta)) <= threshold) {
        judgement.verdict = Verdict::Same;
    } else if (mayComeFromMissingTimes(row, comparison.per)) {
        judgement.verdict = Verdict::Unknown;
    } else if (judgement.margin && std::chrono::abs(*delta) <= *judgement.margin
        && !isMadeByCount(row, comparison.per)) {
        judgement.verdict = Verdict::Noise;
    } else {
        judgement.verdict = *delta > Picoseconds::zero() ? Verdict::Slower : Verdict::Faster;
    }
}

void judgeTotal(Comparison& comparison)
{
    ComparisonRow& total = comparison.total;
    if (total.isMatched() && total.delta() && !total.judgement.goesBySteps && comparison.per != Per::Launch) {
        Spread& spread = total.judgement.spread;
        const Spread overShapes = spreadOverShapes(comparison);
        spread = !overShapes.isKnown() || overShapes.standardError < spread.standardError ? overShapes : spread;
    }
    if (total.base.count || total.candidate.count) {
        decide(total, loosestErrorRate, comparison);
    }
}

} // namespace

void judge(Comparison& comparison)
{
    const StepSamplers samplers{StepSampler(*comparison.base), StepSampler(*comparison.candidate)};
    // The total is the longest task, so it goes first.
    parallelFor(comparison.threads, 1 + comparison.rows.size(), [&](std::size_t task) {
        ComparisonRow& row = task == 0 ? comparison.total : comparison.rows[task - 1];
        if (row.isMatched() && row.delta()) {
            row.judgement = spreadOf(row, comparison, samplers);
        }
    });
    std::vector<ComparisonRow*> tested;
    std::vector<double> pValues;
    std::vector<double> weights;
    double allTime = 0;
    for (ComparisonRow& row : comparison.rows) {
        if (row.judgement.spread.isKnown()) {
            tested.push_back(&row);
            pValues.push_back(row.judgement.spread.pValue(picosecondsOf(row.delta())));
            allTime += weights.emplace_back(picosecondsOf(row.base.time) + picosecondsOf(row.candidate.time) + 1);
        } else {
            decide(row, 0, comparison);
        }
    }
    // Half of the allowance for errors goes where the time is, so thousands of tiny rows cannot hide a large one.
    for (double& weight : weights) {
        weight = (weight / allTime + 1 / static_cast<double>(weights.size())) / 2;
    }
    const std::vector<double> errorRates = errorRatesFor(pValues, weights);
    for (std::size_t index = 0; index < tested.size(); ++index) {
        decide(*tested[index], errorRates[index], comparison);
    }
    judgeTotal(comparison);
}

} // namespace kernlane
