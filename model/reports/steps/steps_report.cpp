#include "model/base/text.h"
#include "model/reports/report.h"
#include "model/reports/steps/overview.h"

namespace kernlane {
namespace {

constexpr auto breakdowns
    = std::to_array<Choice>({{"step", "Step", BreakdownBy::Step}, {"rank", "Rank", BreakdownBy::Rank},
        {"device", "Device", BreakdownBy::Device}, {"phase", "Phase", BreakdownBy::Phase}});
constexpr Param stepsBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Give a row to each step of each rank (the default), to each rank, to each device, or to each phase of a "
            "serving run. In the terminal and the window, a trace without steps is shown by device",
    .label = "By",
    .choices = breakdowns};

/// The chart beside the table still shows the steps.
ReportResult stepsByPhase(const ReportInput& input, const Overview& overview)
{
    std::vector<PhaseRow> phases = input.audience == Audience::Screen ? overview.phases : phasesOf(*input.run);
    ReportResult result{.table = phaseTable(input.run->trace, std::move(phases)),
        .summary = overview.description,
        .keyFigures = overview.figures,
        .findings = overview.findings,
        .textIfEmpty = "No serving steps",
        .data = std::pair(overview, overview.steps)};
    if (!input.run->allSteps->areOfServing()) {
        result.notices.state(Severity::Note, std::string(noPhasesNote));
    }
    return result;
}

ReportResult runSteps(const ReportInput& input)
{
    const bool hasSteps = !input.run->steps.empty();
    // Scripts rely on each row being a step, so only the screen falls back on devices.
    const BreakdownBy by = input.params.choice<BreakdownBy>(stepsBy).value_or(
        hasSteps || input.audience != Audience::Screen ? BreakdownBy::Step : BreakdownBy::Device);
    const Overview overview = input.audience == Audience::Screen ? overviewOf(input.run, input.stop) : Overview();
    if (by == BreakdownBy::Phase) {
        return stepsByPhase(input, overview);
    }
    TimeBreakdownPtr breakdown = by == BreakdownBy::Step ? overview.steps : overview.devices;
    if (!breakdown || by == BreakdownBy::Rank) {
        breakdown = breakDownTime(*input.run, by, input.stop);
    }
    ReportResult result{.table = breakdownTable(breakdown),
        .summary = overview.description,
        .keyFigures = overview.figures,
        .findings = overview.findings,
        .notices = breakdown->diagnostics,
        .textIfEmpty = by == BreakdownBy::Step ? "No steps" : "No launches",
        .briefColumns = briefColumnsOf(*breakdown),
        .leadingColumns = briefColumnsOf(*breakdown),
        .data = std::pair(overview, breakdown)};
    result.picked.setChoice(stepsBy, by);
    if (!hasSteps && by == BreakdownBy::Step) {
        result.notices.state(Severity::Note, "there are no steps in scope; --by device splits the whole scope");
    } else if (!hasSteps && !input.params.text(stepsBy)) {
        result.notices.state(Severity::Note, "there are no steps in scope, so the time is split by device");
    }
    if (overview.iterations > 0) {
        result.notices.state(Severity::Note,
            "the launches repeat " + countText(overview.iterations)
                + " times, and --step-marks auto makes steps of them");
    }
    return result;
}

} // namespace

Report stepsReport()
{
    return {.name = "steps",
        .summary = "Give each step's elapsed, busy and idle time, and what fills it",
        .example = "steps after.json.gz --steps 3..5",
        .params = {stepsBy},
        .needs = launchesOnly,
        .run = runSteps};
}

} // namespace kernlane
