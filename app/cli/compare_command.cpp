#include "app/cli/commands.h"
#include "model/base/errors.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/explanation.h"
#include "model/reports/compare/output/markdown_report.h"
#include "model/reports/compare/output/summary_json.h"
#include "parsers/loading/output_guard.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

void checkSummaryPath(const Invocation& invocation, const std::string& path)
{
    if (path.empty() || (path == "-" && !invocation.writesFile())) {
        throw UsageError("--summary needs a file's name. It takes - for the standard output only if -o names a file.");
    }
    const auto placeOf = [](const std::string& name) {
        std::error_code ignored;
        return std::filesystem::weakly_canonical(std::filesystem::absolute(name, ignored), ignored);
    };
    if (invocation.writesFile() && placeOf(path) == placeOf(invocation.options().output)) {
        throw UsageError("--summary and -o name the same file. Give each its own.");
    }
}

void writeComparison(
    const Invocation& invocation, const ComparisonPtr& comparison, const std::optional<GateResult>& gate)
{
    const Table table = comparisonTable(comparison);
    const std::string headline = headlineOf(*comparison);
    invocation.tell(
        invocation.showsText() ? basisOf(*comparison) : fmt::format("{}. {}", basisOf(*comparison), headline));
    if (invocation.format() == "md") {
        // A comment on a pull request has little room.
        constexpr std::size_t listed = 15;
        Table rows = invocation.sortedAndCut(table);
        rows.rowCount = invocation.options().top ? rows.rowCount : std::min(rows.rowCount, listed);
        invocation.deliver([&](std::ostream& out) { writeMarkdownReport(out, *comparison, rows, gate); });
    } else if (invocation.showsText()) {
        std::vector<std::string> footer{
            fmt::format("A is {}, B is {}", comparison->base.label, comparison->candidate.label), headline};
        std::ranges::move(explanationOf(*comparison), std::back_inserter(footer));
        invocation.write(invocation.wantsFewColumns() ? briefComparison(table, *comparison) : table, footer);
    } else {
        invocation.write(table);
    }
}

void reportGate(Invocation& invocation, const GateResult& gate)
{
    const std::string_view label = gate.outcome == GateOutcome::Passed ? "note" : "kernlane";
    invocation.tell(gate.conclusion, label);
    for (const std::string& reason : gate.reasons) {
        invocation.tell(reason, label);
    }
    constexpr std::array codes{ExitCode::Done, ExitCode::GateFailed, ExitCode::GateCannotJudge};
    invocation.setExitCode(codes.at(static_cast<std::size_t>(gate.outcome)));
}

} // namespace

void runCompare(Invocation& invocation)
{
    invocation.needLaunchesOnly();
    const Options& options = invocation.options();
    CompareOptions how{.by = options.groupBy, .per = options.per, .threads = options.threads};
    if (options.threshold) {
        how.thresholdPercent = parsePercent(*options.threshold, "--threshold");
    }
    GateOptions gateOptions{options.failAbove ? parsePercent(*options.failAbove, "--fail-above") : how.thresholdPercent,
        options.gateOn ? parseGatedFigures(*options.gateOn) : std::set<GatedFigure>()};
    how.thresholdPercent = std::min(how.thresholdPercent, gateOptions.percent);
    if (options.summary) {
        checkSummaryPath(invocation, *options.summary);
    }
    const Scope baseScope = options.scopeOfBaseline();
    const Scope candidateScope = options.scopeOfCandidate();

    const TracePtr base = invocation.load(options.baselines);
    const TracePtr candidate = options.traces == options.baselines ? base : invocation.load(options.traces);
    const SelectionPtr baseSelection = invocation.select(base, baseScope);
    const ComparisonPtr comparison = compare(baseSelection, invocation.select(candidate, candidateScope), how);
    invocation.tell(comparison->diagnostics.notices());
    gateOptions.unreadableFiles = invocation.unreadableFiles();
    const std::optional<GateResult> gate
        = options.failAbove ? std::optional(applyGate(*comparison, gateOptions)) : std::nullopt;

    const auto writeSummary
        = [&](std::ostream& out) { writeSummaryJson(out, *comparison, gate, invocation.warnings()); };
    if (options.summary && *options.summary != "-") {
        refuseToReplaceTrace(*options.summary, invocation.inputs());
    }
    writeComparison(invocation, comparison, gate);
    if (options.summary) {
        invocation.deliverTo(*options.summary, writeSummary);
    }
    if (gate) {
        reportGate(invocation, *gate);
    }
}

} // namespace kernlane
