#include "app/cli/subcommands.h"

namespace kernlane {
namespace {

void runReport(Invocation& invocation, const Report& report)
{
    const bool isSeries = report.runs == RunsTaken::Series;
    const ReportInput input
        = isSeries ? invocation.seriesInput() : invocation.loadInput(report.needsWith(invocation.options().params));
    invocation.addInputsNamedBy(report.params);
    // A series shows the progress of each load.
    const ReportResult result
        = isSeries ? report.run(input) : invocation.whileShowingTime([&] { return report.run(input); });
    invocation.printNotices(result.notices.notices());
    const std::string whyNot = isSeries ? "" : report.whyNot(*input.run->trace);
    if (!whyNot.empty() && !result.summary.starts_with(whyNot)) {
        invocation.printNote(whyNot);
    } else if (result.table.rowCount == 0 && !result.summary.empty() && input.audience != Audience::Screen) {
        invocation.printNote(result.summary);
    }
    invocation.write(result);
}

Subcommand subcommandOf(const Report& report)
{
    Subcommand command{.name = report.name,
        .summary = report.summary,
        .examples = {report.example},
        .question = report.question,
        .runs = report.runs,
        .takesScope = report.takesScope,
        .params = report.params,
        .run = [&report](Invocation& invocation) { runReport(invocation, report); }};
    if (report.name == "compare") {
        addGateTo(command, report);
    }
    return command;
}

} // namespace

std::vector<Subcommand> subcommands()
{
    std::vector<Subcommand> all;
    std::ranges::transform(reports(), std::back_inserter(all), subcommandOf);
    addVendorSubcommands(all);
    addDataSubcommands(all);
    addShareSubcommand(all);
    std::ranges::stable_sort(all, {}, &Subcommand::question);
    return all;
}

} // namespace kernlane
