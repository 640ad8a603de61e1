#include "model/base/text.h"
#include "model/reports/efficiency/peak_params.h"
#include "model/reports/findings/findings.h"
#include "model/reports/host_events_needed.h"
#include "model/table/table_builder.h"
#include "model/table/writers.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

struct FindingRow {
    const RankedFinding* finding = nullptr;
    std::string detail;
    std::string command;
};

std::string commandOf(const RankedFinding& finding, const ReportInput& input)
{
    std::vector<std::string> words{"kernlane", finding.subcommand.front()};
    const auto append = [&](std::span<const std::string> more) { words.insert(words.end(), more.begin(), more.end()); };
    append(input.runWords.empty() ? std::vector{input.run->trace->name()} : input.runWords);
    Scope scope = input.run->scope;
    if (std::ranges::count(finding.subcommand, "--kind") > 0) {
        scope.kinds.clear();
    }
    append(flagsOfScope(scope));
    append(std::span(finding.subcommand).subspan(1));
    if (finding.subcommand.front() == "efficiency") {
        append(flagsOf(*findReport("findings"), input.params));
    }
    return shellLine(std::move(words));
}

void writeFindings(std::ostream& out, const Table& table)
{
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        const auto cellOf = [&](std::string_view column) { return table.column(column).cell(row); };
        const Cell gain = cellOf("gain_ns");
        out << fmt::format("{}{}. {}{}\n", row > 0 ? "\n" : "", row + 1, printable(exactText(cellOf("finding"))),
            isEmpty(gain) ? "" : " · " + gainText(std::get<Picoseconds>(gain), numberIn(cellOf("gain_pct"))));
        writeParagraph(out, exactText(cellOf("detail")), "   ");
        out << "   $ " << printable(exactText(cellOf("command"))) << '\n';
    }
}

ReportResult runFindings(const ReportInput& input)
{
    using enum ColumnType;
    const RankedFindingsPtr findings = rankFindings(input);
    std::vector<FindingRow> rows;
    for (const RankedFinding& finding : findings->rows) {
        rows.push_back({&finding, fmt::format("{}. {}.", finding.text, finding.advice), commandOf(finding, input)});
    }
    TableBuilder<FindingRow> table(std::move(rows), findings);
    table.add("finding", "Finding", Text, "The kind of problem",
        [](const FindingRow& row) { return std::string_view(row.finding->title); });
    table.add("gain_ns", "Gain", Duration, "The most that a step could gain. Empty if the problem is not one of time",
        [](const FindingRow& row) { return toCell(row.finding->gain); });
    table.add("gain_pct", "Of a step", Share, "The gain as a share of the mean step, or without steps, of the scope",
        [findings](const FindingRow& row) { return toCell(findings->percentOf(*row.finding)); });
    table.add("detail", "Detail", Sentences, "The evidence, and what usually helps", &FindingRow::detail);
    table.add("command", "Command", Sentences, "The command that shows more", &FindingRow::command);
    return {.table = table.take(),
        .summary = findings->summary,
        .notices = findings->notices,
        .data = findings,
        .writeProse = writeFindings};
}

} // namespace

Report findingsReport()
{
    return {.name = "findings",
        .summary = "Say what to look at first, ranked by the most that a step could gain",
        .example = "findings after.json.gz --signposts",
        .question = Question::WhatFirst,
        .params = {peakParams.begin(), peakParams.end()},
        .whyNot = whyNoHostEvents,
        .run = runFindings};
}

} // namespace kernlane
