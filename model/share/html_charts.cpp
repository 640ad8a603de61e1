#include "model/share/html_charts.h"

#include "model/base/text.h"
#include "model/reports/collectives/collectives.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/waterfall.h"
#include "model/reports/critical_path/critical_path.h"
#include "model/reports/efficiency/efficiency.h"
#include "model/reports/memory/memory_report.h"
#include "model/reports/steps/overview.h"
#include "model/reports/tree/call_tree.h"
#include "model/share/html_plots.h"
#include "model/table/display_format.h"

#include <fmt/format.h>

#include <cmath>

namespace kernlane {
namespace {

constexpr std::size_t mostHtmlBars = 16;
constexpr std::size_t mostHtmlPoints = 300;

template <class Rows>
auto firstOf(const Rows& rows, std::size_t most)
{
    return std::span(rows).first(std::min(rows.size(), most));
}

std::string stepLabel(
    const Trace& trace, Maybe<std::int64_t> step, Maybe<std::int64_t> rank, Maybe<std::int64_t> device)
{
    std::vector<std::string> parts{step ? fmt::format("step {}", *step) : "",
        rank && trace.ranks().size() > 1 ? fmt::format("rank {}", *rank) : "",
        device ? fmt::format("device {}", *device) : ""};
    std::erase(parts, "");
    return parts.empty() ? "Scope" : capitalised(fmt::format("{}", fmt::join(parts, ", ")));
}

/// Serving steps differ in size, so their times are drawn against their tokens.
std::string servingChart(const TimeBreakdown& breakdown)
{
    constexpr auto phases = std::to_array<PlotPart>({{"decode", "better"}, {"prefill", "sent"}, {"mixed", "copied"}});
    std::vector<const BreakdownRow*> rows;
    for (std::size_t index = 0; index < breakdown.rows.size();
        index += 1 + breakdown.rows.size() / (3 * mostHtmlPoints)) {
        const BreakdownRow& row = breakdown.rows[index];
        rows.insert(rows.end(), row.load != nullptr && row.load->tokens > 0 && row.elapsed ? 1 : 0, &row);
    }
    if (rows.size() < 2) {
        return {};
    }
    const auto tokensOf = [](const BreakdownRow* row) { return static_cast<double>(*row->load->tokens); };
    const auto [fewest, most] = std::ranges::minmax(rows, {}, tokensOf);
    const Picoseconds longest = *std::ranges::max(rows, {}, &BreakdownRow::elapsed)->elapsed;
    const TimeUnit unit = unitOfFigures(longest);
    SvgPlot plot({"Tokens", tokensOf(fewest) / 3, tokensOf(most) * 3, true},
        {fmt::format("Step time ({})", unit.symbol), 0, 1.1 * inUnit(longest, unit)});
    for (const BreakdownRow* row : rows) {
        const auto* const phase = std::ranges::find(phases, row->load->phase, &PlotPart::name);
        plot.addPoint(tokensOf(row), inUnit(*row->elapsed, unit), 3, phase != phases.end() ? phase->colour : "muted",
            fmt::format("Step {}", row->step.valueOr(0)));
    }
    return htmlLegend(phases) + plot.svg();
}

std::string bandwidthChart(const HtmlWriter& html, const Collectives& collectives)
{
    std::vector<const CollectiveRow*> rows;
    for (const CollectiveRow& row : firstOf(collectives.sizes, mostHtmlPoints)) {
        rows.insert(rows.end(), row.algorithmBandwidth() > 0 ? 1 : 0, &row);
    }
    if (rows.size() < 2) {
        return {};
    }
    const bool usesBus
        = std::ranges::all_of(rows, [](const CollectiveRow* row) { return row->busBandwidth().has_value(); });
    const auto rateOf = [usesBus](const CollectiveRow* row) {
        return (usesBus ? row->busBandwidth() : row->algorithmBandwidth()).value_or(0);
    };
    const auto bytesOf = [](const CollectiveRow* row) { return static_cast<double>(*row->bytes); };
    const auto [smallest, largest] = std::ranges::minmax(rows, {}, bytesOf);
    SvgPlot plot({"Message size (bytes)", bytesOf(smallest) / 4, bytesOf(largest) * 4, true},
        {usesBus ? "Bus GB/s" : "Algorithm GB/s", 0, 1.1 * rateOf(std::ranges::max(rows, {}, rateOf))});
    for (const CollectiveRow* row : rows) {
        plot.addPoint(bytesOf(row), rateOf(row), 5, "better",
            html.text(fmt::format("{} of {}", row->message->collective, bytesText(*row->bytes)), 100));
    }
    return plot.svg();
}

} // namespace

std::string waterfallChart(const HtmlWriter& html, const ReportResult& compare)
{
    constexpr auto parts = std::to_array<PlotPart>(
        {{"slower", "worse"}, {"faster", "better"}, {"within the noise or the threshold", "idle"}, {"sum", "muted"}});
    constexpr std::size_t mostChanges = 8;
    const Comparison& comparison = std::any_cast<const ComparisonPtr&>(compare.data)->leading();
    std::vector<HtmlBar> bars;
    for (const WaterfallBar& change : waterfallOf(comparison, mostChanges)) {
        const Verdict verdict = change.row ? comparison.rows[*change.row].judgement.verdict : Verdict::Unknown;
        const std::size_t ifReal = change.to > change.from ? 0 : 1;
        const std::size_t ifRow = verdict == Verdict::Same || verdict == Verdict::Noise ? 2 : ifReal;
        HtmlBar& bar = bars.emplace_back(HtmlBar{change.label, changeText(change.to - change.from),
            std::vector<Picoseconds>(parts.size()), std::min(change.from, change.to)});
        bar.lengths[change.row ? ifRow : 3] = std::chrono::abs(change.to - change.from);
    }
    return htmlBars(html, parts, bars);
}

std::string stepsChart(const HtmlWriter& html, const ReportResult& steps)
{
    constexpr auto parts = std::to_array<PlotPart>(
        {{"Compute", "better"}, {"Communication", "sent"}, {"Copies", "copied"}, {"Idle", "idle"}});
    const TimeBreakdown& breakdown = *std::any_cast<const std::pair<Overview, TimeBreakdownPtr>&>(steps.data).second;
    if (std::string plot = servingChart(breakdown); !plot.empty()) {
        return plot;
    }
    std::vector<HtmlBar> bars;
    for (const BreakdownRow& row : firstOf(breakdown.rows, mostHtmlBars)) {
        if (const std::optional<BusyTime> busy = row.busy ? row.busy : row.shares) {
            bars.push_back({stepLabel(*breakdown.trace, row.step, row.rank, row.device),
                durationText(busy->total() + row.idle().valueOr({})),
                {busy->compute, busy->communication, busy->memory, row.idle().valueOr({})}});
        }
    }
    return htmlBars(html, parts, bars);
}

std::string categoryChart(const HtmlWriter& html, const ReportResult& kernelsByCategory)
{
    const KernelList& list = *std::any_cast<const KernelListPtr&>(kernelsByCategory.data);
    std::vector<HtmlBar> bars;
    for (const KernelRow& row : list.rows) {
        const Picoseconds time = row.durations.total.valueOr({});
        bars.push_back({std::string(row.key.category), shareText(percentOf(time, list.total).value_or(0)), {time}});
    }
    return htmlBars(html, {{{"", "better"}}}, bars);
}

std::string pathChart(const HtmlWriter& html, const ReportResult& criticalPath)
{
    constexpr auto parts = std::to_array<PlotPart>(
        {{"Host", "copied"}, {"Device", "better"}, {"Communication", "sent"}, {"Unexplained", "idle"}});
    const CriticalPaths& paths = *std::any_cast<const PathResults&>(criticalPath.data).paths;
    const Trace& trace = *paths.selection->trace;
    std::vector<HtmlBar> bars;
    for (const StepPath& path : firstOf(paths.steps, mostHtmlBars / 2)) {
        const auto [host, device, communication] = boundTimes(path.parts);
        bars.push_back({stepLabel(trace, path.step, trace.processes()[path.process].rank, {}),
            durationText(path.elapsed), {host, device, communication, path.parts.back()}});
    }
    return htmlBars(html, parts, bars);
}

std::string flameChart(const HtmlWriter& html, const ReportResult& tree)
{
    constexpr std::size_t mostLevels = 14;
    constexpr std::size_t levelHeight = 18;
    constexpr double narrowestPercent = 0.7;
    const CallTree& calls = *std::any_cast<const CallTreePtr&>(tree.data);
    // By depth, where the next frame begins.
    std::vector<Picoseconds> starts(1);
    std::size_t levels = 0;
    std::string frames;
    for (const TreeRow& row : calls.rows()) {
        starts.resize(row.depth + 1);
        const Picoseconds start = std::exchange(starts.back(), starts.back() + row.total);
        starts.push_back(start);
        if (const double width = percentOf(row.total, calls.total()).value_or(0);
            width >= narrowestPercent && row.depth < mostLevels) {
            const std::string name = html.text(shortKernelName(row.name), 60);
            frames += fmt::format(
                R"(<div title="{}: {}" style="left:{:.2f}%;width:{:.2f}%;top:{}px;background:#{:06x}">{}</div>)", name,
                durationText(row.total), percentOf(start, calls.total()).value_or(0), width, row.depth * levelHeight,
                rgbOfName(row.name), width >= 3 ? name : "");
            levels = std::max(levels, row.depth + 1);
        }
    }
    return frames.empty()
        ? frames
        : fmt::format(R"(<div class="flame" style="height:{}px">{}</div>)", levels * levelHeight, frames);
}

std::string rooflineChart(const HtmlWriter& html, const ReportResult& efficiency)
{
    constexpr auto kinds = std::to_array<PlotPart>({{"matrix ops", "better"}, {"other ops", "sent"}});
    const Efficiency& all = *std::any_cast<const EfficiencyPtr&>(efficiency.data);
    std::vector<const EfficiencyRow*> rows;
    for (const EfficiencyRow& row : all.rows) {
        rows.insert(rows.end(),
            row.teraflops() > 0 && row.gigabytesPerSecond() > 0 && row.total > all.total / 1000 ? 1 : 0, &row);
    }
    if (rows.empty()) {
        return {};
    }
    std::ranges::stable_sort(rows, std::greater{}, &EfficiencyRow::total);
    rows.resize(std::min(rows.size(), mostHtmlPoints));
    const auto rateOf = [](const EfficiencyRow* row) { return row->teraflops().value_or(1); };
    const auto intensityOf
        = [&](const EfficiencyRow* row) { return 1000 * rateOf(row) / row->gigabytesPerSecond().value_or(1); };
    const DevicePeaks* peaks = rows.front()->peaks;
    const std::map<double, std::string> roofs
        = peaks != nullptr ? computeRoofsOf(all, *peaks) : std::map<double, std::string>();
    const double slope = peaks != nullptr ? peaks->gigabytesPerSecond.value_or(0) / 1000 : 0;
    const double highest
        = std::max(roofs.empty() ? 0 : roofs.rbegin()->first, rateOf(std::ranges::max(rows, {}, rateOf)));
    const double left = intensityOf(std::ranges::min(rows, {}, intensityOf)) / 3;
    const double right
        = 4 * std::max(intensityOf(std::ranges::max(rows, {}, intensityOf)), slope > 0 ? highest / slope : 0);
    const double lowest = std::min(rateOf(std::ranges::min(rows, {}, rateOf)) / 3, slope > 0 ? slope * left : highest);
    SvgPlot plot({"FLOPs per byte", left, right, true}, {"TFLOP/s", lowest, 2.5 * highest, true});
    for (const auto& [peak, label] : roofs) {
        const double ridge = slope > 0 ? std::max(left, peak / slope) : left;
        plot.addLine({{{left, slope > 0 ? std::min(peak, slope * left) : peak}, {ridge, peak}, {right, peak}}}, "ink");
        plot.addLabel(ridge > left ? ridge : right, peak, label);
    }
    for (const EfficiencyRow* row : rows) {
        const double share = percentOf(*row->total, *rows.front()->total).value_or(0) / 100;
        plot.addPoint(intensityOf(row), rateOf(row), std::max(3.0, 11 * std::sqrt(share)),
            kinds.at(row->model->work.precision ? 0 : 1).colour,
            html.text(opAndSizeText(*row->model) + ": " + durationText(*row->total)));
    }
    return htmlLegend(kinds) + plot.svg();
}

std::string collectivesChart(const HtmlWriter& html, const ReportResult& collectives)
{
    const Collectives& all = *std::any_cast<const CollectivesPtr&>(collectives.data);
    std::map<std::int64_t, std::vector<Picoseconds>> byRank;
    for (const CollectiveRow& row : all.waits) {
        if (row.wait && row.rank) {
            std::vector<Picoseconds>& times = byRank.try_emplace(*row.rank, 2).first->second;
            times = {checkedSum(times[0], row.total.valueOr({}) - *row.wait), checkedSum(times[1], *row.wait)};
        }
    }
    std::vector<HtmlBar> bars;
    bars.reserve(byRank.size());
    for (const auto& [rank, times] : byRank) {
        bars.push_back({fmt::format("Rank {}", rank), "waits " + durationText(times[1]), times});
    }
    // Of many ranks, those that wait least are the ones that the others wait for.
    if (bars.size() > mostHtmlBars) {
        std::ranges::stable_sort(bars, {}, [](const HtmlBar& bar) { return bar.lengths[1]; });
    }
    return bandwidthChart(html, all)
        + htmlBars(html, {{{"Transfer", "better"}, {"Waiting", "sent"}}}, firstOf(bars, mostHtmlBars));
}

std::string memoryChart(const HtmlWriter& /*html*/, const ReportResult& memory)
{
    const DeviceMemory* device = std::any_cast<const MemoryResults&>(memory.data).use->fullest();
    if (device == nullptr) {
        return {};
    }
    const std::span<const MemorySample> samples = device->samples;
    const TimeUnit unit = unitOfFigures(samples.back().time);
    // The highest sample of each stretch stands for it, so that the peak is drawn.
    std::array<std::vector<std::pair<double, double>>, 2> lines;
    const std::size_t stretch = 1 + samples.size() / (2 * mostHtmlPoints);
    for (std::size_t first = 0; first < samples.size(); first += stretch) {
        const MemorySample sample = std::ranges::max(
            samples.subspan(first, std::min(stretch, samples.size() - first)), {}, &MemorySample::allocated);
        for (const auto& [line, bytes] :
            {std::pair(&lines.front(), Maybe(sample.allocated)), {&lines.back(), sample.reserved}}) {
            if (bytes > 0 || line == &lines.front()) {
                const auto value = static_cast<double>(*bytes);
                line->insert(line->end(),
                    {{inUnit(sample.time, unit), line->empty() ? value : line->back().second},
                        {inUnit(sample.time, unit), value}});
            }
        }
    }
    SvgPlot plot(
        {fmt::format("Time ({})", unit.symbol), inUnit(samples.front().time, unit), inUnit(samples.back().time, unit)},
        {"Bytes", 0, 1.1 * static_cast<double>(std::max(device->peak.allocated, device->mostReserved.valueOr(0)))});
    plot.addLine(lines.back(), "sent");
    plot.addLine(lines.front(), "better");
    return htmlLegend({{{"Allocated", "better"}, {lines.back().empty() ? "" : "Reserved", "sent"}}}) + plot.svg();
}

} // namespace kernlane
