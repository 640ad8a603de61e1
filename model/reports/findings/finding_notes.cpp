#include "model/reports/findings/finding_notes.h"

#include "model/base/text.h"
#include "model/reports/steps/elapsed_time.h"
#include "model/reports/steps/step_times.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

std::string summaryOfFindings(const Trace& trace, const Ledger& ledger, const RankedFindings& findings)
{
    const bool hasElapsedTime = whyElapsedTimeHasNoMeaning(trace).empty();
    std::string whole
        = fmt::format("{} ({})", hasElapsedTime ? "the whole scope" : "the kernel time of the chip that computes most",
            durationText(findings.step));
    if (ledger.hasSteps) {
        whole = fmt::format("{} of {}", ledger.steps > 1 ? "the mean step" : "the step", durationText(findings.step));
    }
    if (findings.rows.empty()) {
        return fmt::format(
            "No findings: nothing that this trace shows could save {:.0f}% of {}", leastGainPercent, whole);
    }
    const bool hasGain
        = std::ranges::any_of(findings.rows, [](const RankedFinding& each) { return each.gain != std::nullopt; });
    return counted(findings.rows.size(), "finding", "findings")
        + (hasGain ? fmt::format(". A gain is the most that {} could shrink", whole) : "");
}

void noteUnjudgedKernels(const Ledger& ledger, const Efficiency& efficiency, RankedFindings& findings)
{
    const auto note = [&](std::string text) { findings.notices.state(Severity::Note, std::move(text)); };
    Picoseconds judged{};
    for (const EfficiencyRow& row : efficiency.rows) {
        for (const auto& [ref, duration] : row.percent() ? row.launches : SelectedLaunches()) {
            judged += ledger.exposed[ref.source].empty() ? Picoseconds::zero() : ledger.exposed[ref.source][ref.index];
        }
    }
    if (const double percent = percentOf(ledger.exposedCompute - judged, ledger.whole).value_or(0);
        percent >= 2 * leastGainPercent) {
        const std::string text = judged == Picoseconds::zero()
            ? fmt::format("no kernel has a known roofline, so the {} of the time that waits for kernels is not judged",
                  shareText(percent))
            : fmt::format(
                  "{} of the time waits for kernels with no known roofline, and is not judged", shareText(percent));
        findings.rows.empty() ? void(findings.summary += ". But " + text) : note(text);
    }
    if (judged == Picoseconds::zero() && percentOf(ledger.exposedCompute, ledger.whole) >= leastGainPercent) {
        for (const Notice& notice : efficiency.notices.notices()) {
            // Of the notices about rates, only those on missing peaks matter here.
            contains(notice.text(), "no percentages") ? note(notice.text()) : void();
        }
    }
}

void noteWhatTheGainsCover(const Selection& selection, const Ledger& ledger, RankedFindings& findings)
{
    const Trace& trace = *selection.trace;
    const auto note = [&](std::string text) { findings.notices.state(Severity::Note, std::move(text)); };
    if (!ledger.outliers.empty()) {
        note("left out as warm-up or as cut off: step "
            + numberRangesText(std::vector(ledger.outliers.begin(), ledger.outliers.end())));
    }
    if (!ledger.hasSteps && selection.scope == Scope() && !findings.rows.empty()) {
        note("there are no steps, so any set-up counts too. Signposts or step marks narrow the scope");
    }
    if (ledger.hasSteps && selection.allSteps->areOfServing() && selection.scope.phases.empty() && ledger.steps > 1) {
        note("the gains are means over the steps of all phases. A phase as the scope gives that phase's own");
    }
    if (selection.scope.filtersLaunches() && whyElapsedTimeHasNoMeaning(trace).empty()) {
        note("only the roofline and the late ranks follow the filters on launches");
    }
    const Picoseconds ofHost
        = ledger[Loss::LateHost].time + ledger[Loss::HostWaits].time + ledger.idleBeforeTinyLaunches;
    if (ofHost > ledger.whole / 10
        && contains(trace.source(trace.processes()[ledger.process].sources.front()).profilerOptions.value_or(""),
            "with_stack")) {
        note("recording Python stacks slows the host, so the device idles less without the profiler");
    }
}

} // namespace

void describeFindings(
    const Selection& selection, const Ledger& ledger, const Efficiency& efficiency, RankedFindings& findings)
{
    findings.summary = ledger.whole > Picoseconds::zero()
        ? summaryOfFindings(*selection.trace, ledger, findings)
        : "No launch in scope has a time, so there are no gains to rank";
    noteUnjudgedKernels(ledger, efficiency, findings);
    noteWhatTheGainsCover(selection, ledger, findings);
}

} // namespace kernlane
