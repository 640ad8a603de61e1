#include "model/reports/compare/output/serving_text.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_text.h"

#include <fmt/format.h>

#include <cmath>

namespace kernlane {

std::string phaseStepsName(std::string_view phase)
{
    return phase.empty() ? "steps of unknown phase" : fmt::format("{} steps", phase);
}

std::string partnersText(const StepMatch& match)
{
    const auto textOf = [](double steps) { return withThousands(decimalText(steps, 0)); };
    if (match.base.all == 0 || match.candidate.all == 0) {
        return fmt::format("A has {} and B has {}", textOf(match.base.all), textOf(match.candidate.all));
    }
    return fmt::format("{} of A's {} and {} of B's {} have a partner of like size", textOf(match.base.partnered),
        textOf(match.base.all), textOf(match.candidate.partnered), textOf(match.candidate.all));
}

std::string servingHeadline(const ServingComparison& serving)
{
    std::vector<std::string> parts;
    for (const ComparisonPtr& phase : serving.phases) {
        const std::string verdict = parts.empty() ? headlineOf(*phase) : elapsedVerdictText(phase->elapsed);
        parts.push_back(fmt::format(
            "{}: {}", capitalised(std::string(phase->phase)), verdict.empty() ? headlineOf(*phase) : verdict));
    }
    for (const StepMatch& match : serving.matches) {
        if (!parts.empty() && match.base.partnered == 0 && match.isBlindSpotOf(serving.allSteps)) {
            parts.push_back(
                fmt::format("{} get no verdict, as none has a partner", capitalised(phaseStepsName(match.phase))));
        }
    }
    return parts.empty() ? "No step of A has a partner of like size in B, so there is no verdict"
                         : fmt::format("{}", fmt::join(parts, ". "));
}

std::vector<std::string> servingExplanation(const ServingComparison& serving)
{
    std::vector<std::string> lines;
    if (const double ratio = serving.lengthRatio.value_or(1); std::max(ratio, 1 / ratio) > 1.1) {
        lines.push_back(fmt::format("B's requests are about {:.0f}% {} than A's, which changes the time of attention",
            100 * std::abs(ratio - 1), ratio > 1 ? "longer" : "shorter"));
    }
    for (const StepMatch& match : serving.matches) {
        lines.push_back(fmt::format("{}: {}", capitalised(phaseStepsName(match.phase)), partnersText(match)));
    }
    if (!serving.phases.empty()) {
        const Comparison& leading = *serving.phases.front();
        for (const std::string& line : explanationOf(leading)) {
            lines.push_back(fmt::format("{}: {}", capitalised(std::string(leading.phase)), line));
        }
    }
    return lines;
}

} // namespace kernlane
