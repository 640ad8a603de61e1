#include "model/reports/compare/output/markdown_report.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_table.h"
#include "model/reports/compare/output/explanation.h"
#include "model/table/writers.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

void writeNotices(std::ostream& out, const Comparison& comparison, Severity severity, std::string_view lead)
{
    for (const Notice& notice : comparison.diagnostics.notices()) {
        if (notice.severity == severity) {
            out << lead << markdownText(notice.text()) << '\n';
        }
    }
}

} // namespace

void writeMarkdownReport(
    std::ostream& out, const Comparison& comparison, const Table& rows, const std::optional<GateResult>& gate)
{
    out << "### " << markdownText(headlineOf(comparison)) << "\n\n";
    out << markdownText(
        fmt::format("A is {}, B is {}. {}.", comparison.base.label, comparison.candidate.label, basisOf(comparison)))
        << "\n\n";
    if (gate) {
        out << "- **" << markdownText(capitalised(gate->conclusion)) << "**\n";
        for (const std::string& reason : gate->reasons) {
            out << "  - " << markdownText(reason) << '\n';
        }
    }
    writeNotices(out, comparison, Severity::Caution, "- **Warning:** ");
    for (const std::string& line : explanationOf(comparison)) {
        out << "- " << markdownText(line) << '\n';
    }
    writeNotices(out, comparison, Severity::Note, "- Note: ");
    out << '\n';
    writeMarkdown(out, briefComparison(rows, comparison));
    if (rows.rowCount < comparison.rows.size()) {
        out << fmt::format(
            "\n{} not listed.\n", counted(comparison.rows.size() - rows.rowCount, "more row is", "more rows are"));
    }
}

} // namespace kernlane
