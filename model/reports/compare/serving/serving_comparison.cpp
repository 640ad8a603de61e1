#include "model/reports/compare/stages.h"

#include "model/base/text.h"
#include "model/reports/compare/serving/like_steps.h"
#include "model/reports/compare/serving/request_lengths.h"
#include "model/reports/compare/statistics/sampling.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

using BothSides = std::array<ComparedSide, 2>;

double rankCount(const ComparedSide& side)
{
    std::set<Maybe<std::int64_t>> ranks;
    for (std::size_t index = 0; index < side.processes.size(); ++index) {
        if (side.processes[index].recording) {
            ranks.insert(side.trace().processes()[index].rank);
        }
    }
    return static_cast<double>(std::max<std::size_t>(ranks.size(), 1));
}

std::map<std::string_view, StepsOfSides> stepsByPhase(const BothSides& sides)
{
    std::map<std::string_view, StepsOfSides> phases;
    for (std::size_t index = 0; index < sides.size(); ++index) {
        const ComparedSide& side = sides.at(index);
        for (std::uint32_t process = 0; process < side.processes.size(); ++process) {
            for (const std::int64_t number : side.processes[process].steps) {
                if (const StepLoad* load = side.allSteps().at(process, number).load) {
                    phases[load->phase].at(index).push_back(
                        {load, process, {*side.processes[process].recording, number}});
                }
            }
        }
    }
    return phases;
}

/// Narrows the side to its steps in `pairs`, and returns how many those are.
double keepPairedSteps(ComparedSide& side, const std::vector<LikeSteps>& pairs, std::size_t index)
{
    std::vector<std::map<std::int64_t, PairShare>> shares(side.processes.size());
    std::size_t count = 0;
    for (std::uint32_t pair = 0; pair < pairs.size(); ++pair) {
        const std::vector<StepToPair>& steps = pairs[pair].steps.at(index);
        count += steps.size();
        for (const StepToPair& step : steps) {
            shares[step.process][step.step.second] = {pair, pairs[pair].weight / static_cast<double>(steps.size())};
        }
    }
    side.pairs = pairs.size();
    side.ranks = rankCount(side);
    for (std::size_t process = 0; process < shares.size(); ++process) {
        ComparedProcess& compared = side.processes[process];
        compared.steps.clear();
        for (const auto& [step, share] : shares[process]) {
            compared.steps.push_back(step);
            compared.shares.push_back(share);
        }
    }
    return static_cast<double>(count) / side.ranks;
}

bool areOfEqualShapes(const std::vector<LikeSteps>& pairs)
{
    const auto isAsFirst = [&first = *pairs.front().steps.front().front().load](const StepToPair& step) {
        return step.load->batch == first.batch && step.load->tokens == first.tokens;
    };
    return std::ranges::all_of(pairs, [&](const LikeSteps& like) {
        return std::ranges::all_of(like.steps.front(), isAsFirst) && std::ranges::all_of(like.steps.back(), isAsFirst);
    });
}

bool recordLengths(const StepsOfSides& steps)
{
    const auto hasLengths = [](const StepToPair& step) { return static_cast<bool>(step.load->kvTokens); };
    return std::ranges::all_of(steps.front(), hasLengths) && std::ranges::all_of(steps.back(), hasLengths);
}

/// The table has one set of key columns, so all phases take the coarsest key that any of them picks.
std::vector<Comparison> comparePhases(const std::vector<std::pair<std::string_view, BothSides>>& phases,
    CompareOptions options, const std::stop_token& stop)
{
    using enum GroupBy;
    std::vector<Comparison> results;
    results.reserve(phases.size());
    for (const auto& [phase, sides] : phases) {
        results.push_back(compareSides(sides, options, {}, stop));
    }
    constexpr std::array order{Shape, OpShape, Kernel, Family, Op};
    options.by = std::ranges::max_element(results, {}, [&](const Comparison& each) {
        return std::ranges::find(order, each.by);
    })->by;
    for (std::size_t index = 0; index < results.size(); ++index) {
        Comparison& result = results[index];
        if (result.by != options.by) {
            result = compareSides(phases[index].second, options, {}, stop);
        }
        result.phase = phases[index].first;
        for (ComparisonRow& row : result.rows) {
            row.key.phase = result.phase;
        }
    }
    return results;
}

/// A slower phase comes first, then a faster one, then one with a slower row, and among equals the one with most time.
auto notability(const Comparison& phase)
{
    const auto isSlower = [](const ComparisonRow& row) { return row.judgement.verdict == Verdict::Slower; };
    const Verdict verdict = phase.elapsed.time.judgement.verdict;
    // Few pairs are judged by the threshold alone, and must not displace a change that is sure.
    const bool isSure = phase.elapsed.time.judgement.interval.has_value();
    return std::tuple(isSure && verdict == Verdict::Slower, isSure && verdict == Verdict::Faster,
        isSure && std::ranges::any_of(phase.rows, isSlower),
        picosecondsOf(phase.elapsed.time.base) * static_cast<double>(phase.base.stepCount()));
}

/// A notice that only some phases have names them.
Diagnostics noticesOfPhases(const std::vector<Comparison>& phases)
{
    Diagnostics all;
    for (const Comparison& phase : phases) {
        for (const Notice& notice : phase.diagnostics.notices()) {
            const auto hasIt = [&](const Comparison& other) {
                return std::ranges::count(other.diagnostics.notices(), notice.text(), &Notice::text) > 0;
            };
            if (!std::ranges::all_of(phases, hasIt)) {
                all.state(notice.severity, fmt::format("in {} steps, {}", phase.phase, notice.text()));
            } else if (&phase == &phases.front()) {
                all.state(notice.severity, notice.text());
            }
        }
    }
    return all;
}

Comparison wholeOfPhases(BothSides sides, std::vector<Comparison> phases, ServingComparison serving)
{
    std::ranges::stable_sort(phases, std::greater{}, notability);
    Comparison whole = phases.front();
    whole.base = std::move(sides.front());
    whole.candidate = std::move(sides.back());
    whole.phase = {};
    whole.rows.clear();
    whole.diagnostics = noticesOfPhases(phases);
    for (Comparison& phase : phases) {
        whole.rows.insert(whole.rows.end(), phase.rows.begin(), phase.rows.end());
        serving.phases.push_back(std::make_shared<const Comparison>(std::move(phase)));
    }
    whole.serving = std::move(serving);
    return whole;
}

/// With no like steps, the figures are still shown, but they reflect the requests as much as the engine.
Comparison withoutVerdicts(Comparison comparison, ServingComparison serving)
{
    comparison.kernelTime.judgement = {};
    for (ComparisonRow& row : comparison.rows) {
        row.judgement = row.isMatched() ? Judgement() : row.judgement;
    }
    comparison.serving = std::move(serving);
    return comparison;
}

} // namespace

bool areServingRuns(const Selection& base, const Selection& candidate)
{
    return naturalBasis(base, candidate) == Per::Step && base.allSteps->areOfServing()
        && candidate.allSteps->areOfServing();
}

Comparison compareServingRuns(
    const SelectionPtr& base, const SelectionPtr& candidate, const CompareOptions& options, const std::stop_token& stop)
{
    Diagnostics notes;
    const BothSides sides = comparedSides(base, candidate, Per::Step, ComparedTime::OfLaunches, notes);
    ServingComparison serving;
    std::vector<std::pair<std::string_view, BothSides>> paired;
    bool hasEqualShapes = true;
    bool knowsLengths = true;
    for (const auto& [phase, steps] : stepsByPhase(sides)) {
        const std::vector<LikeSteps> pairs = pairLikeSteps(steps, stop);
        BothSides narrowed = sides;
        StepMatch& match = serving.matches.emplace_back(StepMatch{phase});
        for (const auto& [index, half] : {std::pair(0U, &StepMatch::base), {1U, &StepMatch::candidate}}) {
            const double partnered = keepPairedSteps(narrowed.at(index), pairs, index);
            match.*half = {static_cast<double>(steps.at(index).size()) / narrowed.at(index).ranks, partnered};
            (serving.allSteps.*half).all += (match.*half).all;
            (serving.allSteps.*half).partnered += partnered;
        }
        if (!pairs.empty()) {
            std::ranges::transform(pairs, std::back_inserter(narrowed.back().growth), &LikeSteps::growth);
            paired.emplace_back(phase, std::move(narrowed));
            hasEqualShapes = hasEqualShapes && areOfEqualShapes(pairs);
            knowsLengths = knowsLengths && recordLengths(steps);
        }
    }
    std::ranges::stable_sort(
        serving.matches, std::greater{}, [](const StepMatch& match) { return match.base.all + match.candidate.all; });
    Diagnostics cautions;
    if (!serving.allSteps.coversHalf()) {
        cautions.state(Severity::Caution,
            fmt::format("only {} of the baseline's steps and {} of the candidate's have a partner of like size",
                shareText(serving.allSteps.base.percent()), shareText(serving.allSteps.candidate.percent())));
    }
    const ContextGrowth contexts = knowsLengths ? ContextGrowth() : estimateContextGrowth(*base, *candidate);
    serving.lengthRatio = contexts.ratio;
    if (!knowsLengths) {
        notes.state(Severity::Note,
            "the step marks do not record the requests' lengths, so attention can differ because the contexts do");
    }
    for (auto& [phase, narrowed] : paired) {
        narrowed.front().hasUnequalShapes = !hasEqualShapes;
        narrowed.back().contextGrowth = contexts.bound;
    }
    Comparison whole = paired.empty()
        ? withoutVerdicts(compareSides(options.per == Per::Step
                                  ? sides
                                  : comparedSides(base, candidate, options.per, ComparedTime::OfLaunches, notes),
                              options, {}, stop),
              std::move(serving))
        : wholeOfPhases(sides, comparePhases(paired, options, stop), std::move(serving));
    cautions.append(whole.diagnostics);
    cautions.append(notes);
    whole.diagnostics = std::move(cautions);
    return whole;
}

} // namespace kernlane
