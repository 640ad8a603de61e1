#include "model/reports/compare/output/summaries.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/table/writers.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace kernlane {
namespace {

using Summary = nlohmann::ordered_json;

/// Rounded to the same digits as the tables.
Summary nanosecondsJson(Maybe<Picoseconds> time) { return time ? Summary::parse(exactText(*time)) : Summary(); }

Summary changeJson(const OverallChange& change)
{
    const std::optional<double> percent = percentChange(change.base, change.candidate);
    const std::string_view verdict = verdictName(change.judgement.verdict);
    return {{"base_ns", nanosecondsJson(change.base)}, {"cand_ns", nanosecondsJson(change.candidate)},
        {"delta_pct", percent ? Summary::parse(decimalText(*percent, 6)) : Summary()},
        {"verdict", verdict.empty() ? Summary() : Summary(verdict)}};
}

Summary phasesJson(const ServingComparison& serving)
{
    Summary phases = Summary::array();
    const auto countJson = [](double steps) { return Summary::parse(decimalText(steps, 3)); };
    for (const StepMatch& match : serving.matches) {
        const auto found = std::ranges::find(serving.phases, match.phase, &Comparison::phase);
        const bool isCompared = found != serving.phases.end();
        phases.push_back({{"phase", match.phase.empty() ? Summary() : Summary(match.phase)},
            {"base_steps", countJson(match.base.all)}, {"base_matched", countJson(match.base.partnered)},
            {"cand_steps", countJson(match.candidate.all)}, {"cand_matched", countJson(match.candidate.partnered)},
            {"step", changeJson(isCompared ? (*found)->elapsed.time : OverallChange())},
            {"kernels", changeJson(isCompared ? (*found)->kernelTime : OverallChange())}});
    }
    return phases;
}

} // namespace

void writeMarkdownReport(std::ostream& out, const Comparison& comparison, const Table& rows,
    const std::optional<GateResult>& gate, const std::vector<std::string>& warnings,
    const std::function<std::string(std::string_view)>& anonymised)
{
    out << "### " << markdownText(headlineOf(comparison)) << "\n\n";
    out << markdownText(fmt::format("A is {}, B is {}. {}.", anonymised(comparison.base.label),
        anonymised(comparison.candidate.label), basisOf(comparison)))
        << "\n\n";
    if (gate) {
        out << "- **" << markdownText(capitalised(anonymised(gate->conclusion))) << "**\n";
        for (const std::string& reason : gate->reasons) {
            out << "  - " << markdownText(anonymised(reason)) << '\n';
        }
    }
    for (const std::string& warning : warnings) {
        out << "- **Warning:** " << markdownText(anonymised(warning)) << '\n';
    }
    for (const std::string& line : explanationOf(comparison)) {
        out << "- " << markdownText(line) << '\n';
    }
    for (const Notice& notice : comparison.diagnostics.notices()) {
        if (notice.severity == Severity::Note) {
            out << "- Note: " << markdownText(anonymised(notice.text())) << '\n';
        }
    }
    out << '\n';
    writeMarkdown(out, briefComparison(rows, comparison));
    if (rows.rowCount < comparison.rows.size()) {
        out << fmt::format(
            "\n{} not listed.\n", counted(comparison.rows.size() - rows.rowCount, "more row is", "more rows are"));
    }
}

void writeSummaryJson(std::ostream& out, const Comparison& comparison, std::optional<GateResult> gate,
    std::vector<std::string> warnings, const std::function<std::string(std::string_view)>& anonymised)
{
    std::ranges::transform(warnings, warnings.begin(), anonymised);
    Summary gateJson;
    if (gate) {
        constexpr std::array<std::string_view, 3> outcomes{"passed", "failed", "cannot judge"};
        std::ranges::transform(gate->reasons, gate->reasons.begin(), anonymised);
        gateJson
            = {{"outcome", outcomes.at(static_cast<std::size_t>(gate->outcome))}, {"fail_above_pct", gate->percent},
                {"conclusion", anonymised(gate->conclusion)}, {"reasons", gate->reasons}};
    }
    Summary summary{{"baseline", anonymised(comparison.base.label)},
        {"candidate", anonymised(comparison.candidate.label)}, {"headline", headlineOf(comparison)},
        {"by", groupingName(comparison.by)}, {"per", perName(comparison.per)},
        {"step", changeJson(comparison.elapsed.time)}, {"kernels", changeJson(comparison.kernelTime)},
        {"gate", gateJson}, {"warnings", warnings}};
    if (comparison.serving) {
        summary["phase"] = comparison.hasPhases() ? Summary(comparison.leading().phase) : Summary();
        summary["phases"] = phasesJson(*comparison.serving);
    }
    out << summary.dump(2, ' ', false, Summary::error_handler_t::replace) << '\n';
}

} // namespace kernlane
