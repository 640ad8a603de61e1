#include "model/base/text.h"
#include "model/reports/efficiency/efficiency.h"
#include "model/reports/efficiency/peak_params.h"
#include "model/reports/host_events_needed.h"
#include "model/reports/report.h"
#include "model/trace/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

constexpr auto efficiencyRows
    = std::to_array<Choice>({{"shape", "Op and shape", EfficiencyBy::Shape}, {"call", "Call", EfficiencyBy::Call},
        {"op", "Op", EfficiencyBy::Op}, {"layout", "Op and layout", EfficiencyBy::Layout}});
constexpr Param efficiencyBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Give a row to each op at one shape and type, to each call, to each op, or to each Tenstorrent op and "
            "memory layout",
    .label = "By",
    .choices = efficiencyRows,
    .defaultValue = "shape"};

/// Tiny shares are merged, so that the sentence stays short.
std::string unmodelledText(const Efficiency& efficiency)
{
    std::vector<std::pair<Picoseconds, std::string_view>> reasons;
    reasons.reserve(efficiency.unmodelled.size());
    for (const auto& [reason, time] : efficiency.unmodelled) {
        reasons.emplace_back(time, reason);
    }
    std::ranges::sort(reasons, std::greater{});
    std::vector<std::string> parts;
    Picoseconds rest{};
    for (const auto& [time, reason] : reasons) {
        if (const double percent = percentOf(time, efficiency.total).value_or(0); percent >= 1 || parts.empty()) {
            parts.push_back(fmt::format("{} ({})", shareText(percent), reason));
        } else {
            rest += time;
        }
    }
    if (rest > Picoseconds::zero()) {
        parts.push_back(shareText(percentOf(rest, efficiency.total).value_or(0)) + " (other reasons)");
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string deviceNamesOf(const Efficiency& efficiency)
{
    std::set<std::string> names;
    for (const EfficiencyRow& row : efficiency.rows) {
        names.insert(row.peaks != nullptr ? row.peaks->name : "");
    }
    names.erase("");
    return fmt::format("{}", fmt::join(names, " and "));
}

std::string headlineOfEfficiency(const Efficiency& efficiency)
{
    const std::string modelled = shareText(percentOf(efficiency.modelled, efficiency.total).value_or(0));
    std::string text = modelled + " of the kernel time is modelled";
    if (const auto sent = efficiency.unmodelled.find(ofCommunication); sent != efficiency.unmodelled.end()
        && sent->second > efficiency.total / 20 && sent->second < efficiency.total) {
        text += fmt::format(" ({} without communication)",
            shareText(percentOf(efficiency.modelled, efficiency.total - sent->second).value_or(0)));
    }
    const std::optional<double> percent = efficiency.floor.perPicosecond(100);
    if (!percent) {
        return text;
    }
    const bool areAllJudged = efficiency.floor.picoseconds > 0.98 * static_cast<double>(efficiency.modelled.count());
    const std::string device = deviceNamesOf(efficiency);
    return fmt::format("{}. {} runs {}", text, areAllJudged ? "It" : "What has a known peak",
        *percent > 100 ? fmt::format("above the roofline ({}), so check the peaks", device)
                       : fmt::format("at {} of the roofline ({}), with {} of headroom", shareText(*percent), device,
                             durationText(efficiency.headroom)));
}

/// An op with no figures can matter more than any op that has them.
void findLargeUnmodelledOp(const Efficiency& efficiency, Picoseconds mostHeadroom, std::vector<Finding>& findings)
{
    std::map<std::string_view, Picoseconds> times;
    for (const EfficiencyRow& row : efficiency.rows) {
        if (!row.whyNot.empty() && row.whyNot != ofCommunication && !row.model->op.empty()) {
            times[row.model->op] += row.total.valueOr({});
        }
    }
    const auto largest = std::ranges::max_element(times, {}, [](const auto& each) { return each.second; });
    if (largest != times.end() && largest->second > std::max(2 * mostHeadroom, efficiency.total / 5)) {
        findings.push_back({fmt::format("{} takes {} of the kernel time, but has no figures",
            elided(largest->first, 60), shareText(percentOf(largest->second, efficiency.total).value_or(0)))});
    }
}

std::vector<Finding> efficiencyFindings(const Efficiency& efficiency)
{
    std::vector<Finding> findings;
    const auto most = std::ranges::max_element(efficiency.rows, {}, &EfficiencyRow::headroom);
    findLargeUnmodelledOp(
        efficiency, most != efficiency.rows.end() ? most->headroom().valueOr({}) : Picoseconds::zero(), findings);
    if (most != efficiency.rows.end() && most->headroom() > Picoseconds::zero()
        && efficiency.by != EfficiencyBy::Call) {
        const OpModel& model = *most->model;
        findings.push_back({fmt::format("{} has the most headroom, {}: it runs at {} of its roof{}",
            efficiency.by == EfficiencyBy::Shape ? opAndSizeText(model) : elided(model.op, 60),
            durationText(*most->headroom()), shareText(most->percent().value_or(0)),
            most->advice.empty() ? "" : ". Advice: " + most->advice)});
    }
    if (const double share = percentOf(efficiency.headroomOfShortCalls, efficiency.headroom).value_or(0); share >= 25) {
        findings.push_back(
            {fmt::format("{} of the headroom is in calls under {}, which are too short to fill the device. "
                         "Fusing them or a larger batch helps more than a faster kernel",
                shareText(std::min(share, 100.0)), durationText(shortCall))});
    }
    if (gapsLookLikeCompilation(efficiency)) {
        findings.push_back(
            {fmt::format("Op-to-op gaps take {}, which looks like compilation. Profile a run that is warmed up",
                durationText(efficiency.metalTraceSaving))});
    } else if (efficiency.metalTraceSaving > efficiency.total / 20) {
        findings.push_back({fmt::format("Op-to-op gaps exceed 6 µs by {} in all, which a metal trace could save",
            durationText(efficiency.metalTraceSaving))});
    }
    return findings;
}

/// The columns that fit a screen, by what the rows have.
std::vector<std::string> briefEfficiencyColumns(const Efficiency& efficiency, const Table& table)
{
    if (efficiency.by > EfficiencyBy::Call) {
        return {"op", "layout", "calls", "total_ns", "headroom_ns", "efficiency_pct", "tflops", "gb_s", "gap_ns",
            "tt_category", "remark"};
    }
    if (table.find("advice")) {
        return {"line", "op", "mkn", "shape", "calls", "total_ns", "headroom_ns", "bound", "compute_pct", "memory_pct",
            "tflops", "gb_s", "cores", "math_fidelity", "layout", "gap_ns", "advice", "remark"};
    }
    std::vector<std::string> names{
        "op", "shape", "calls", "total_ns", "headroom_ns", "efficiency_pct", "bound", "tflops", "gb_s"};
    std::ranges::transform(
        pipeNames, std::back_inserter(names), [](std::string_view pipe) { return std::string(pipe) + "_pct"; });
    names.insert(names.end(), {"dtype", "remark"});
    return names;
}

ReportResult runEfficiency(const ReportInput& input)
{
    requireHostEvents(*input.run->trace);
    const EfficiencyPtr efficiency
        = efficiencyOf(*input.run, input.params.choice<EfficiencyBy>(efficiencyBy).value_or(EfficiencyBy::Shape),
            peakChoicesOf(input.params), input.threads, input.stop);
    const std::string summary
        = efficiency->total > Picoseconds::zero() ? headlineOfEfficiency(*efficiency) : summaryOf(*input.run);
    ReportResult result{.table = efficiencyTable(efficiency),
        .summary = summary,
        .findings = efficiencyFindings(*efficiency),
        .textIfEmpty = summary,
        .summedColumns = {"calls", "launches", "total_ns", "headroom_ns", "gap_ns"},
        .keyColumns = {"op", "shape", "dtype"},
        .launchesOf
        = [efficiency](std::uint32_t row) -> const SelectedLaunches& { return efficiency->rows[row].launches; },
        .data = efficiency};
    result.briefColumns = result.leadingColumns = briefEfficiencyColumns(*efficiency, result.table);
    if (efficiency->modelled < efficiency->total) {
        result.notices.state(Severity::Note, "not modelled: " + unmodelledText(*efficiency));
    } else if (input.audience != Audience::Screen && !efficiency->rows.empty()) {
        result.notices.state(Severity::Note, "all of the kernel time is modelled");
    }
    if (const auto shapeless = efficiency->unmodelled.find(noShapes);
        shapeless != efficiency->unmodelled.end() && shapeless->second > efficiency->total / 10) {
        result.notices.state(Severity::Note, "PyTorch records shapes with record_shapes=True, in emit_nvtx too");
    }
    if (efficiency->unmodelled.contains(partlyInScope) && !input.run->scope.filter.empty()) {
        result.notices.state(
            Severity::Note, "a call can have several kernels, so pick its op in the table instead of filtering");
    }
    result.notices.append(efficiency->notices);
    return result;
}

std::string whyNoEfficiency(const Trace& trace)
{
    return trace.isOrdinal() || trace.launchCount() == 0
        ? "Efficiency needs launches with durations, and this run has none."
        : "";
}

} // namespace

std::string sizeText(const OpModel& model)
{
    return elided(
        model.work.size.empty() ? shapeText(model.shape.substr(0, model.shape.find(';'))) : model.work.size, 40);
}

std::string opAndSizeText(const OpModel& model)
{
    const std::string size = sizeText(model);
    return elided(model.op, 60) + (size.empty() ? "" : " at " + size);
}

bool gapsLookLikeCompilation(const Efficiency& efficiency)
{
    return efficiency.metalTraceSaving / 20 > efficiency.total;
}

Report efficiencyReport()
{
    return {.name = "efficiency",
        .title = "Efficiency",
        .summary = "Give each op's FLOP/s, bandwidth and distance from the roofline, most headroom first",
        .example = "efficiency after.json.gz --signposts --top 10",
        .question = Question::WhyIsItSlow,
        .params = {efficiencyBy, deviceModelParam, peaksParam, architectureParam},
        .whyNot = withHostEvents<whyNoEfficiency>,
        .run = runEfficiency};
}

} // namespace kernlane
