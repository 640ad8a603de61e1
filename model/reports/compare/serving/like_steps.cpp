#include "model/reports/compare/serving/like_steps.h"

#include "model/base/errors.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

namespace kernlane {
namespace {

/// A measure of a step's size, and by what factor it may vary within a pair.
struct SizeMeasure {
    Maybe<std::int64_t> StepLoad::* field = nullptr;
    double factor = 1;

    [[nodiscard]] double of(const StepToPair& step) const { return static_cast<double>(*(step.load->*field)); }
};

struct PooledStep : StepToPair {
    std::size_t side = 0;
};

using StepPool = std::span<PooledStep>;

bool hasPrefill(const StepLoad& load) { return load.phase == prefillPhase || load.phase == mixedPhase; }

/// A prefill's time follows its tokens, which its batch size does not tell.
bool hasKnownSize(const StepLoad& load) { return load.batch && (load.tokens || !hasPrefill(load)); }

/// The measures that all steps have. In decode, the batch size selects the graph and the kernels.
std::vector<SizeMeasure> measuresOf(StepPool steps)
{
    std::vector<SizeMeasure> measures{{&StepLoad::batch, hasPrefill(*steps.front().load) ? 1.5 : 1.03},
        {&StepLoad::tokens, 1.2}, {&StepLoad::kvTokens, 1.5}, {&StepLoad::attentionSize, 2}};
    std::erase_if(measures, [&](const SizeMeasure& measure) {
        return std::ranges::any_of(steps, [&](const PooledStep& step) { return !(step.load->*measure.field); });
    });
    return measures;
}

double logSize(const SizeMeasure& measure, const StepToPair& step) { return std::log(std::max(measure.of(step), 1.0)); }

/// Sorts the steps, and finds a cut at a wide gap near the middle, so that steps of almost equal size stay together.
std::optional<std::size_t> bestCut(StepPool steps, const SizeMeasure& measure, bool needsBothSides)
{
    std::ranges::sort(steps, {}, [&](const PooledStep& step) { return step.load->*measure.field; });
    const double low = logSize(measure, steps.front());
    const double high = logSize(measure, steps.back());
    const auto candidates = static_cast<std::size_t>(std::ranges::count(steps, 1, &PooledStep::side));
    const auto hasBothSides
        = [](std::size_t ofCandidate, std::size_t all) { return ofCandidate > 0 && ofCandidate < all; };
    std::optional<std::size_t> best;
    double bestScore = 0;
    std::size_t before = 0;
    double below = low;
    for (std::size_t cut = 1; cut < steps.size(); ++cut) {
        before += steps[cut - 1].side;
        const double above = logSize(measure, steps[cut]);
        const double middle = (below + above) / 2;
        const double score = (above - std::exchange(below, above)) * std::min(middle - low, high - middle);
        if (score > bestScore
            && (!needsBothSides
                || (hasBothSides(before, cut) && hasBothSides(candidates - before, steps.size() - cut)))) {
            best = cut;
            bestScore = score;
        }
    }
    return best;
}

/// Steps that differ too much are always cut. Others are cut as long as both parts keep steps of both sides.
std::optional<std::size_t> cutOf(StepPool steps, const std::vector<SizeMeasure>& measures)
{
    std::vector<std::pair<double, const SizeMeasure*>> widths;
    for (const SizeMeasure& measure : measures) {
        const auto [least, most]
            = std::ranges::minmax(steps, {}, [&](const PooledStep& step) { return step.load->*measure.field; });
        widths.emplace_back((logSize(measure, most) - logSize(measure, least)) / std::log(measure.factor), &measure);
    }
    std::ranges::stable_sort(widths, std::greater{}, [](const auto& width) { return width.first; });
    for (const auto& [width, measure] : widths) {
        if (const std::optional<std::size_t> cut = width > 0 ? bestCut(steps, *measure, width <= 1) : std::nullopt) {
            return cut;
        }
    }
    return std::nullopt;
}

/// Makes as many pairs as the side with fewer steps has, and deals the other side's steps out among them.
void addPairs(StepPool steps, std::vector<StepsOfSides>& pairs)
{
    std::ranges::sort(steps, {}, [](const PooledStep& step) { return std::tuple(step.side, step.step, step.process); });
    std::array<std::size_t, 2> counts{};
    std::vector<std::size_t> places;
    for (const PooledStep* last = nullptr; const PooledStep& step : steps) {
        counts.at(step.side) += last == nullptr || last->side != step.side || last->step != step.step ? 1 : 0;
        places.push_back(counts.at(step.side) - 1);
        last = &step;
    }
    const std::size_t first = pairs.size();
    const std::size_t added = std::ranges::min(counts);
    pairs.resize(first + added);
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const std::size_t side = steps[index].side;
        pairs[first + places[index] * added / counts.at(side)].at(side).push_back(steps[index]);
    }
}

double meanSize(const std::vector<StepToPair>& steps, const SizeMeasure& measure)
{
    double sum = 0;
    for (const StepToPair& step : steps) {
        sum += std::max(measure.of(step), 1.0);
    }
    return sum / static_cast<double>(steps.size());
}

/// A pair with each side's mean size in each measure.
struct SizedPair {
    LikeSteps pair;
    std::vector<std::pair<double, double>> sizes;

    [[nodiscard]] double excess(std::size_t measure) const { return sizes[measure].second - sizes[measure].first; }
};

SizedPair withSizes(StepsOfSides steps, const std::vector<SizeMeasure>& measures)
{
    SizedPair sized{{std::move(steps)}};
    for (const SizeMeasure& measure : measures) {
        const auto [base, candidate] = sized.sizes.emplace_back(
            meanSize(sized.pair.steps.front(), measure), meanSize(sized.pair.steps.back(), measure));
        sized.pair.growth = std::max(sized.pair.growth, candidate / base);
    }
    return sized;
}

/// By how much the candidate's steps are larger in one measure.
struct Imbalance {
    std::size_t measure = 0;
    double mean = 0;
    double variance = 0;
    /// The mean as a multiple of what is tolerated.
    double severity = 0;
};

Imbalance imbalanceIn(const std::vector<SizedPair>& pairs, std::size_t measure)
{
    Imbalance imbalance{measure};
    const auto count = static_cast<double>(pairs.size());
    double size = 0;
    for (const SizedPair& each : pairs) {
        imbalance.mean += each.pair.weight * each.excess(measure) / count;
        size += each.pair.weight * std::min(each.sizes[measure].first, each.sizes[measure].second) / count;
    }
    for (const SizedPair& each : pairs) {
        imbalance.variance += each.pair.weight * std::pow(each.excess(measure) - imbalance.mean, 2) / count;
    }
    // An excess within its own standard error cannot make a time seem significantly longer.
    imbalance.severity
        = std::abs(imbalance.mean) / std::clamp(std::sqrt(imbalance.variance / count), 0.01 * size, 0.03 * size);
    return imbalance;
}

void normaliseWeights(std::vector<SizedPair>& pairs)
{
    double sum = 0;
    for (const SizedPair& each : pairs) {
        sum += each.pair.weight;
    }
    for (SizedPair& each : pairs) {
        each.pair.weight *= static_cast<double>(pairs.size()) / sum;
    }
}

/// Entropy balancing, by a damped Newton step in the worst measure at a time. A pair that hardly counts any more is
/// dropped, so that its steps do not pass for compared. If the sides cannot be balanced, no pair is left.
void balance(std::vector<SizedPair>& pairs, const std::stop_token& stop)
{
    constexpr int mostRounds = 300;
    constexpr double leastWeight = 0.05;
    for (int round = 0; round < mostRounds && !pairs.empty(); ++round) {
        throwIfStopped(stop);
        Imbalance worst;
        for (std::size_t measure = 0; measure < pairs.front().sizes.size(); ++measure) {
            const Imbalance imbalance = imbalanceIn(pairs, measure);
            worst = imbalance.severity > worst.severity ? imbalance : worst;
        }
        if (worst.severity <= 1) {
            return;
        }
        if (worst.variance <= 1e-12 * worst.mean * worst.mean) {
            break;
        }
        const double rate = worst.mean / std::max(worst.variance, 2 * std::abs(worst.mean) * std::sqrt(worst.variance));
        for (SizedPair& each : pairs) {
            each.pair.weight *= std::exp(std::clamp(rate * (worst.mean - each.excess(worst.measure)), -1.0, 1.0));
        }
        normaliseWeights(pairs);
        std::erase_if(pairs, [](const SizedPair& each) { return each.pair.weight < leastWeight; });
        normaliseWeights(pairs);
    }
    pairs.clear();
}

} // namespace

std::vector<LikeSteps> pairLikeSteps(const StepsOfSides& steps, const std::stop_token& stop)
{
    std::vector<PooledStep> pool;
    for (std::size_t side = 0; side < steps.size(); ++side) {
        for (const StepToPair& step : steps.at(side)) {
            pool.insert(pool.end(), hasKnownSize(*step.load) ? 1 : 0, {step, side});
        }
    }
    if (pool.empty()) {
        return {};
    }
    std::vector<StepsOfSides> pairs;
    const std::vector<SizeMeasure> measures = measuresOf(pool);
    for (std::vector<StepPool> open{pool}; !open.empty();) {
        throwIfStopped(stop);
        const StepPool part = open.back();
        open.pop_back();
        if (std::ranges::adjacent_find(part, std::not_equal_to(), &PooledStep::side) == part.end()) {
            continue;
        }
        if (const std::optional<std::size_t> cut = cutOf(part, measures)) {
            open.insert(open.end(), {part.subspan(*cut), part.first(*cut)});
        } else {
            addPairs(part, pairs);
        }
    }
    std::vector<SizedPair> sized;
    std::ranges::transform(
        pairs, std::back_inserter(sized), [&](StepsOfSides& pair) { return withSizes(std::move(pair), measures); });
    balance(sized, stop);
    std::vector<LikeSteps> balanced;
    std::ranges::transform(sized, std::back_inserter(balanced), [](SizedPair& each) { return std::move(each.pair); });
    return balanced;
}

} // namespace kernlane
