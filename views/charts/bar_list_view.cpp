#include "views/charts/bar_list_view.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_text.h"
#include "views/common/style.h"

namespace kernlane {
namespace {

/// Names only what the rows are grouped by, although a key also holds any kernel that the row's launches share.
std::string labelOfRow(const GroupKey& key, GroupBy by)
{
    constexpr std::size_t width = 60;
    const auto numbered = [](const std::string& name, Maybe<std::int64_t> number) {
        return number ? name + std::to_string(*number) : "";
    };
    switch (by) {
    case GroupBy::Kernel:
    case GroupBy::Shape:
        return labelOf({.kernel = key.kernel, .shape = key.shape}, width);
    case GroupBy::Op:
    case GroupBy::Family:
        return labelOf({.family = key.family, .op = key.op}, width);
    case GroupBy::Kind:
        return std::string(key.kind);
    case GroupBy::Category:
    case GroupBy::HloCategory:
        return key.category.empty() ? "no category" : elided(key.category, width);
    case GroupBy::Phase:
        return key.phase.empty() ? "no phase" : elided(key.phase, width);
    case GroupBy::Graph:
        return key.graph.empty() ? "in no graph" : elided(key.graph, width);
    default:
        return std::string(
            trimmed(numbered("step ", key.step) + numbered("rank ", key.rank) + numbered(" device ", key.device)));
    }
}

} // namespace

void BarListView::setWaterfall(const std::vector<WaterfallBar>& waterfall, const TimeUnit& unit)
{
    draw(waterfall, unit, Style::Changes);
}

void BarListView::setLargest(const KernelList& list, const TimeUnit& unit)
{
    constexpr std::uint32_t maxBars = 8;
    std::vector<WaterfallBar> bars;
    Picoseconds rest = list.total;
    for (std::uint32_t row = 0; row < std::min<std::size_t>(maxBars, list.rows.size()); ++row) {
        if (const Maybe<Picoseconds> total = list.rows[row].durations.total) {
            bars.push_back({labelOfRow(list.rows[row].key, list.by), {}, *total, row});
            rest -= *total;
        }
    }
    if (!bars.empty() && bars.size() < list.rows.size()) {
        bars.push_back({counted(list.rows.size() - bars.size(), "other", "others"), {}, rest});
    }
    draw(bars, unit, Style::Amounts);
}

void BarListView::setShares(const KernelList& list)
{
    clear(tr("No launch in scope has a duration."));
    whenThemeChanges(*this, [this, list] { setShares(list); });
    std::vector<Bar> bars;
    std::vector<std::vector<Cell>> cells;
    for (std::uint32_t row = 0; row < list.rows.size() && list.total > Picoseconds::zero(); ++row) {
        const Picoseconds time = list.rows[row].durations.total.valueOr({});
        const QString label = displayText(labelOfRow(list.rows[row].key, list.by));
        bars.push_back({label, toQString(percentText(percentOf(time, list.total).value_or(0))),
            label + ": " + durationLabel(time), {time}, {}, row});
        cells.push_back({toCell(list.rows[row].key.category), time});
    }
    if (!bars.empty()) {
        drawBars({{{}, betterColour(palette())}}, std::move(bars));
        setData({std::string(groupingName(list.by)), "total_ns"}, cells);
    }
}

void BarListView::draw(const std::vector<WaterfallBar>& ranges, const TimeUnit& unit, Style style)
{
    enum Tone : std::uint8_t { Rest, Rise, Fall, Total, ToneCount };
    clear(tr("The rows have no times that add up to a total."));
    whenThemeChanges(*this, [=, this] { draw(ranges, unit, style); });
    std::vector<Bar> bars;
    std::vector<std::vector<Cell>> cells;
    for (const WaterfallBar& range : ranges) {
        const Picoseconds length = range.to - range.from;
        const bool isRise = style == Style::Changes && length.count() > 0;
        Bar bar{.label = displayText(range.label),
            .value = (isRise ? "+" : "") + figureLabel(length, unit),
            .lengths = std::vector<Picoseconds>(ToneCount),
            .start = std::min(range.from, range.to),
            .row = range.row,
            .isTotal = style == Style::Changes && &range == &ranges.back()};
        const Tone ofRow = isRise ? Rise : Fall;
        const Tone ofSum = bar.isTotal ? Total : Rest;
        bar.lengths[range.row ? ofRow : ofSum] = std::chrono::abs(length);
        bar.toolTip = bar.label + "  " + bar.value;
        bars.push_back(std::move(bar));
        cells.push_back({toCell(range.label), length});
    }
    drawBars({{{}, blended(mutedColour(palette()), palette().color(QPalette::Base), 0.5F)},
                 {{}, worseColour(palette())}, {{}, betterColour(palette())},
                 {{}, blended(plainColour(palette()), palette().color(QPalette::Base), 0.85F)}},
        std::move(bars));
    if (!cells.empty()) {
        setData({"name", "time_ns"}, cells);
    }
}

} // namespace kernlane
