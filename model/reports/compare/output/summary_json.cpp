#include "model/reports/compare/output/summary_json.h"

#include "model/base/text.h"
#include "model/reports/compare/output/explanation.h"

#include <nlohmann/json.hpp>

namespace kernlane {
namespace {

using Summary = nlohmann::ordered_json;

/// With the digits of the tables.
Summary nanosecondsJson(Maybe<Picoseconds> time) { return time ? Summary::parse(exactText(*time)) : Summary(); }

Summary changeJson(const OverallChange& change)
{
    const std::optional<double> percent = change.deltaPercent();
    const std::string_view verdict = verdictName(change.judgement.verdict);
    return {{"base_ns", nanosecondsJson(change.base)}, {"cand_ns", nanosecondsJson(change.candidate)},
        {"delta_pct", percent ? Summary::parse(decimalText(*percent, 6)) : Summary()},
        {"verdict", verdict.empty() ? Summary() : Summary(verdict)}};
}

Summary gateJson(const GateResult& gate)
{
    constexpr std::array<std::string_view, 3> outcomes{"passed", "failed", "cannot judge"};
    return {{"outcome", outcomes.at(static_cast<std::size_t>(gate.outcome))}, {"fail_above_pct", gate.percent},
        {"conclusion", gate.conclusion}, {"reasons", gate.reasons}};
}

} // namespace

void writeSummaryJson(std::ostream& out, const Comparison& comparison, const std::optional<GateResult>& gate,
    const std::vector<std::string>& warnings)
{
    const Summary summary{{"baseline", comparison.base.label}, {"candidate", comparison.candidate.label},
        {"headline", headlineOf(comparison)}, {"by", groupingName(comparison.by)}, {"per", perName(comparison.per)},
        {"step", changeJson(comparison.elapsed.time)}, {"kernels", changeJson(comparison.kernelTime)},
        {"gate", gate ? gateJson(*gate) : Summary()}, {"warnings", warnings}};
    out << summary.dump(2, ' ', false, Summary::error_handler_t::replace) << '\n';
}

} // namespace kernlane
