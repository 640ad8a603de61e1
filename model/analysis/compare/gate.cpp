#include "model/analysis/compare/gate.h"

#include "model/analysis/compare/explanation.h"
#include "model/errors.h"
#include "model/text.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

/// Two samples a side tell the spread so loosely that even a tripling can be noise at the verdicts' level. A gate
/// that lets that pass is worse than one that asks for more steps.
bool isLikelySlower(const ComparisonRow& row, double errorRate)
{
    const Spread& spread = row.judgement.spread;
    return row.judgement.verdict == Verdict::Noise && spread.degreesOfFreedom == 2
        && spread.pValue(static_cast<double>((*row.delta()).count())) < errorRate;
}

/// "is slower by …", or nothing if the row passes.
std::optional<std::string> failureOf(const ComparisonRow& row, double percent, double errorRate)
{
    // From nothing, any rise is more than every percentage.
    const std::optional<double> rise = row.deltaPercent();
    const bool isSure = row.judgement.verdict == Verdict::Slower;
    if ((rise && *rise <= percent) || (!isSure && !isLikelySlower(row, errorRate))) {
        return std::nullopt;
    }
    const bool hasSpread = row.judgement.spread.isKnown();
    const char* const doubt
        = hasSpread ? ", at 95% only, from two samples a side" : ", with too few samples to judge the spread";
    return fmt::format("is slower{} ({}){}", rise ? fmt::format(" by {:.1f}%", *rise) : "", changeText(*row.delta()),
        hasSpread && isSure ? "" : doubt);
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
    const auto check = [&](const ComparisonRow& row, const std::string& name, double errorRate) {
        unjudged += row.judgement.spread.isKnown() ? 0 : 1;
        if (const std::optional<std::string> failure = failureOf(row, percent, errorRate)) {
            failures.push_back(name + ' ' + *failure);
        }
    };
    const Picoseconds baseline = *totalDuration(total.base.launches);
    std::vector<const ComparisonRow*> weighty;
    for (const ComparisonRow& row : comparison.rows) {
        if (row.isMatched() && row.delta() && percentOf(*totalDuration(row.base.launches), baseline) >= 1.0) {
            weighty.push_back(&row);
        }
    }
    // The total and the rows share 5% of false alarms between them.
    constexpr double halfOfTheRisk = 0.025;
    check(total, "the total", halfOfTheRisk);
    for (const ComparisonRow* row : weighty) {
        check(*row, labelOf(row->key, 100), halfOfTheRisk / static_cast<double>(weighty.size()));
    }

    constexpr std::size_t listed = 10;
    const std::string limit = decimalText(percent, 3);
    GateResult result{.hasFailed = !failures.empty()};
    result.lines.push_back(result.hasFailed
            ? fmt::format("the gate failed: {} above {}%", counted(failures.size(), "regression", "regressions"), limit)
            : fmt::format("the gate passed: nothing is slower by more than {}% beyond noise", limit));
    std::ranges::move(std::span(failures).first(std::min(listed, failures.size())), std::back_inserter(result.lines));
    if (total.judgement.verdict == Verdict::Unknown) {
        result.lines.emplace_back(
            "the total cannot be judged, as its change may come from launches that have no duration");
    }
    if (unjudged > 0) {
        result.lines.push_back(
            fmt::format("there are too few samples to judge the spread of {}, so there {}% alone decides",
                counted(unjudged, "figure", "figures"), limit));
    }
    return result;
}

} // namespace kernlane
