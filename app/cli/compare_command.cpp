#include "app/cli/subcommands.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/compare/comparison.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/summaries.h"
#include "parsers/loading/output_guard.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr Param failAbove{.name = "fail-above",
    .type = Param::Type::Percent,
    .help = "Exit with code 1 if the step time, the compute time or a row with at least 1% of the compute time is "
            "slower by more than this, beyond noise. Exit with code 4 if the data is missing or too noisy to judge"};
constexpr Param gateOn{.name = "gate-on",
    .help = "Apply the gate only to the listed figures: step, compute or rows (default: all three)",
    .valueName = "WHAT,...",
    .needs = failAbove.name};
constexpr Param summaryFile{
    .name = "summary", .help = "Also write the verdicts to this file, as JSON", .valueName = "FILE"};

std::set<GatedFigure> parseGatedFigures(std::string_view text)
{
    std::set<GatedFigure> figures;
    for (const std::string_view name : split(text, ',')) {
        const auto* const figure = std::ranges::find(gatedFigureNames, lowered(trimmed(name)));
        if (figure == gatedFigureNames.end()) {
            throw UsageError(fmt::format("--gate-on takes a list of step, compute and rows, and not \"{}\".", text));
        }
        figures.insert(static_cast<GatedFigure>(figure - gatedFigureNames.begin()));
    }
    return figures;
}

void checkSummaryPath(const Invocation& invocation, const std::string& path)
{
    if (path.empty() || (path == "-" && !invocation.writesFile())) {
        throw UsageError("--summary needs a file's name. It takes - for the standard output only if -o names a file.");
    }
    const auto canonical = [](const std::string& name) {
        std::error_code ignored;
        return std::filesystem::weakly_canonical(std::filesystem::absolute(name, ignored), ignored);
    };
    if (invocation.writesFile() && canonical(path) == canonical(invocation.options().output)) {
        throw UsageError("--summary and -o name the same file. Give them different file names.");
    }
}

void writeComparison(const Invocation& invocation, ReportResult result, const std::optional<GateResult>& gate)
{
    const Comparison& comparison = *std::any_cast<ComparisonPtr>(result.data);
    const bool isOnScreen = invocation.audience() == Audience::Screen;
    invocation.printNote(basisOf(comparison) + (isOnScreen ? "" : ". " + result.summary));
    if (invocation.format() == "md") {
        // A comment on a pull request has little room.
        constexpr std::size_t listed = 15;
        Table rows = invocation.sortedAndLimited(result.table);
        rows.rowCount = invocation.options().top ? rows.rowCount : std::min(rows.rowCount, listed);
        invocation.writeTo(invocation.options().output, [&](std::ostream& out) {
            writeMarkdownReport(out, comparison, rows, gate, invocation.warnings(), invocation.anonymiser());
        });
        return;
    }
    result.findings.insert(result.findings.begin(), {result.summary});
    result.summary = fmt::format("A is {}, B is {}", comparison.base.label, comparison.candidate.label);
    invocation.write(result);
}

void printGateResult(Invocation& invocation, const GateResult& gate)
{
    const std::string_view label = gate.outcome == GateOutcome::Passed ? "note" : "kernlane";
    invocation.printNote(gate.conclusion, label);
    for (const std::string& reason : gate.reasons) {
        invocation.printNote(reason, label);
    }
    constexpr std::array codes{ExitCode::Done, ExitCode::GateFailed, ExitCode::GateCannotJudge};
    invocation.setExitCode(codes.at(static_cast<std::size_t>(gate.outcome)));
}

void runGatedComparison(Invocation& invocation, const Report& report)
{
    const Params& params = invocation.options().params;
    const std::optional<double> limit = params.percent(failAbove);
    const std::optional<std::string> gated = params.text(gateOn);
    const std::set<GatedFigure> figures = gated ? parseGatedFigures(*gated) : std::set<GatedFigure>();
    const std::optional<std::string> summary = params.text(summaryFile);
    if (summary) {
        checkSummaryPath(invocation, *summary);
    }

    ReportInput input = invocation.loadInput(report.needsWith(params));
    // A change that fails the gate must not be listed as `same`.
    if (limit && limit < params.percent(compareThreshold)) {
        input.params.set(compareThreshold, params.text(failAbove).value_or(""));
    }
    const ReportResult result = invocation.whileShowingTime([&] { return report.run(input); });
    const auto comparison = std::any_cast<ComparisonPtr>(result.data);
    invocation.printNotices(result.notices.notices());
    const std::optional<GateResult> gate
        = limit ? std::optional(applyGate(*comparison, {*limit, figures, invocation.unreadableFiles()})) : std::nullopt;

    // The path is checked before the table is written, so that a refusal writes nothing.
    if (summary && *summary != "-") {
        refuseToReplaceTrace(*summary, invocation.inputs());
    }
    writeComparison(invocation, result, gate);
    if (summary) {
        invocation.writeTo(*summary, [&](std::ostream& out) {
            writeSummaryJson(out, *comparison, gate, invocation.warnings(), invocation.anonymiser());
        });
    }
    if (gate) {
        printGateResult(invocation, *gate);
    }
}

} // namespace

void addGateTo(Subcommand& compare, const Report& report)
{
    compare.params.insert(compare.params.end(), {failAbove, gateOn, summaryFile});
    compare.run = [&report](Invocation& invocation) { runGatedComparison(invocation, report); };
}

} // namespace kernlane
