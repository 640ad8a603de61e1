#include "model/analysis/compare/gate.h"

#include "model/analysis/compare/explanation.h"
#include "model/errors.h"
#include "model/text.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

/// Two samples a side tell the spread so loosely that even a tripling can be noise at the verdicts' level. A gate
/// that lets that pass is worse than one that asks for more steps.
bool isLikelySlower(const ComparisonRow& row)
{
    const Spread& spread = row.judgement.spread;
    return row.judgement.verdict == Verdict::Noise && spread.degreesOfFreedom == 2
        && spread.pValue(static_cast<double>((*row.delta()).count())) < 0.05;
}

} // namespace

GateResult applyGate(const Comparison& comparison, double percent)
{
    const ComparisonRow& total = comparison.total;
    if (!total.base.time || !total.candidate.time) {
        throw UsageError(
            fmt::format("--fail-above has nothing to judge: the {} has no launch with a duration in scope.",
                total.base.time ? "candidate" : "baseline"));
    }
    std::vector<std::string> failures;
    std::size_t unjudged = 0;
    const auto check = [&](const ComparisonRow& row, const std::string& name) {
        const bool hasSpread = row.judgement.spread.isKnown();
        unjudged += hasSpread ? 0 : 1;
        // From nothing, any rise is more than every percentage.
        const double rise = row.deltaPercent().value_or(std::numeric_limits<double>::infinity());
        if (rise > percent && (row.judgement.verdict == Verdict::Slower || isLikelySlower(row))) {
            const char* const doubt
                = hasSpread ? ", at 95% only, from two samples a side" : ", with too few samples to judge the spread";
            failures.push_back(fmt::format("{} is slower by {:.1f}% ({}){}", name, rise, changeText(*row.delta()),
                hasSpread && !isLikelySlower(row) ? "" : doubt));
        }
    };
    check(total, "the total");
    const Picoseconds baseline = *totalDuration(total.base.launches);
    for (const ComparisonRow& row : comparison.rows) {
        if (row.isMatched() && row.delta() && percentOf(*totalDuration(row.base.launches), baseline) >= 1.0) {
            check(row, labelOf(row.key, 100));
        }
    }

    constexpr std::size_t listed = 10;
    const std::string limit = decimalText(percent, 3);
    GateResult result{.hasFailed = !failures.empty()};
    result.lines.push_back(result.hasFailed
            ? fmt::format("the gate failed: {} above {}%", counted(failures.size(), "regression", "regressions"), limit)
            : fmt::format("the gate passed: nothing is slower by more than {}% beyond noise", limit));
    std::ranges::move(std::span(failures).first(std::min(listed, failures.size())), std::back_inserter(result.lines));
    if (unjudged > 0) {
        result.lines.push_back(
            fmt::format("there are too few samples to judge the spread of {}, so there {}% alone decides",
                counted(unjudged, "figure", "figures"), limit));
    }
    return result;
}

} // namespace kernlane
