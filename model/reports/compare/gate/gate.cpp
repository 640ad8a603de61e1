#include "model/reports/compare/gate/gate.h"

#include "model/base/text.h"
#include "model/reports/compare/gate/gate_findings.h"
#include "model/reports/compare/output/serving_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr std::string_view sameRequestsAdvice
    = "Send both runs the same kind of requests, or choose steps with --phase and --batch";

/// A launch filter can leave a phase with nothing to judge, which is an error only if it leaves all phases so.
std::vector<ComparisonPtr> phasesToJudge(const ServingComparison& serving)
{
    std::vector<ComparisonPtr> phases;
    std::ranges::copy_if(serving.phases, std::back_inserter(phases),
        [](const ComparisonPtr& phase) { return phase->total.base.time || phase->total.candidate.time; });
    return phases.empty() ? serving.phases : phases;
}

/// Each phase is judged on its own. Steps that found a partner by chance may not be typical, so the gate needs half of
/// all steps to pass, and half of all steps or of the phase's steps to fail.
GateFindings checkPhases(const ServingComparison& serving, Per rowBasis, const GateOptions& options)
{
    // In a longer run, a phase or kernel of one or two steps would fail by noise alone.
    constexpr double surePercent = 25;
    const bool isLong
        = std::ranges::any_of(serving.phases, [](const ComparisonPtr& phase) { return phase->base.pairs > 2; });
    GateFindings all;
    if (!serving.allSteps.coversHalf()) {
        const bool areUnread
            = std::ranges::all_of(serving.matches, [](const StepMatch& match) { return match.phase.empty(); });
        all.doubts.push_back(areUnread
                ? "no step's mark parses, so the steps' sizes are unknown. Choose other steps with --step-marks"
                : fmt::format("under half of the steps can be compared: {}. {}", partnersText(serving.allSteps),
                      sameRequestsAdvice));
    }
    for (const ComparisonPtr& phase : phasesToJudge(serving)) {
        GateFindings found = checkFigures(
            *phase, rowBasis, options, isLong ? std::max(options.percent, surePercent) : options.percent);
        const bool mayFail = serving.allSteps.coversHalf()
            || std::ranges::find(serving.matches, phase->phase, &StepMatch::phase)->coversHalf();
        for (const auto& [from, to] : {std::pair(&found.failures, mayFail ? &all.failures : &all.doubts),
                 {&found.doubts, &all.doubts}, {&found.notes, &all.notes}}) {
            for (const std::string& sentence : *from) {
                to->push_back(fmt::format("in {} steps, {}", phase->phase, sentence));
            }
        }
        std::ranges::copy_if(found.missing, std::back_inserter(all.missing),
            [&](const std::string& sentence) { return std::ranges::count(all.missing, sentence) == 0; });
        if (!found.judged.empty()) {
            all.judged.push_back(fmt::format("{} in {}", fmt::join(found.judged, ", "), phase->phase));
        }
    }
    for (const StepMatch& match : serving.matches) {
        if (serving.allSteps.coversHalf() && match.isBlindSpotOf(serving.allSteps)) {
            all.doubts.push_back(fmt::format("{} can hardly be compared: {}. {}", phaseStepsName(match.phase),
                partnersText(match), sameRequestsAdvice));
        } else if (match.base.partnered == 0 && serving.allSteps.base.partnered > 0) {
            all.notes.push_back(fmt::format("{} are not judged, as none has a partner", phaseStepsName(match.phase)));
        }
    }
    if (all.judged.size() > 1) {
        all.judged = {fmt::format("{}", fmt::join(all.judged, "; "))};
    }
    return all;
}

GateResult resultOfFindings(const GateFindings& found, double percent)
{
    const std::string limit = decimalText(percent, 3) + '%';
    GateResult result{.percent = percent};
    if (!found.missing.empty()) {
        // Even a significant rise may be caused by the missing data.
        result.outcome = GateOutcome::CannotJudge;
        result.conclusion = "the gate cannot judge: data is missing";
    } else if (!found.failures.empty()) {
        result.outcome = GateOutcome::Failed;
        result.conclusion = fmt::format(
            "the gate failed: {} above {}", counted(found.failures.size(), "regression", "regressions"), limit);
    } else if (!found.doubts.empty() || found.judged.empty()) {
        result.outcome = GateOutcome::CannotJudge;
        result.conclusion = fmt::format("the gate cannot judge whether B is slower by more than {}", limit);
    } else {
        result.conclusion = fmt::format("the gate passed: nothing is slower by more than {} beyond noise (judged: {})",
            limit, fmt::join(found.judged, ", "));
    }
    constexpr std::size_t listed = 10;
    for (const std::vector<std::string>* lines : {&found.missing, &found.failures, &found.doubts, &found.notes}) {
        std::ranges::copy(std::span(*lines).first(std::min(listed, lines->size())), std::back_inserter(result.reasons));
        if (lines->size() > listed) {
            result.reasons.push_back(fmt::format("and {} more like these", lines->size() - listed));
        }
    }
    return result;
}

} // namespace

GateResult applyGate(const Comparison& comparison, const GateOptions& options)
{
    // Comparing totals would let a shorter run pass, so the gate works per step if it can, whatever the table shows.
    const Per natural = naturalBasis(*comparison.base.selection, *comparison.candidate.selection);
    const ComparisonPtr rebased = comparison.per == natural
        ? nullptr
        : compare(comparison.base.selection, comparison.candidate.selection,
              {comparison.by, natural, comparison.thresholdPercent, comparison.threads});
    const Comparison& judged = rebased ? *rebased : comparison;
    const Per rowBasis = comparison.per == Per::Launch ? Per::Launch : natural;
    return resultOfFindings(judged.serving ? checkPhases(*judged.serving, rowBasis, options)
                                           : checkFigures(judged, rowBasis, options, options.percent),
        options.percent);
}

} // namespace kernlane
