#include "model/analysis/compare/explanation.h"

#include "model/analysis/compare/comparability.h"
#include "model/analysis/compare/comparison_table.h"
#include "model/analysis/step_times.h"
#include "model/table/kernel_labels.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

struct Part {
    std::string_view name;
    Picoseconds change{};
    /// What the headline calls it, for a rise and for a fall.
    std::string_view whenMore;
    std::string_view whenLess;
};

bool addsUp(const Comparison& comparison)
{
    return comparison.per != Per::Launch && (comparison.total.base.time || comparison.total.candidate.time)
        && comparison.total.delta();
}

/// Per step, each row is rounded to the picosecond. The largest part takes up what that leaves over.
std::vector<Part> balanced(std::vector<Part> parts, Picoseconds delta)
{
    for (const Part& part : parts) {
        delta -= part.change;
    }
    std::ranges::max_element(parts, {}, [](const Part& part) { return std::chrono::abs(part.change); })->change
        += delta;
    return parts;
}

std::vector<Part> partsByCause(const Comparison& comparison)
{
    const bool isByOp = comparison.by == GroupBy::Op;
    Part count{"count", {}, "more launches", "fewer launches"};
    Part speed{"speed", {}, "slower launches", "faster launches"};
    Part added{"new", {}, isByOp ? "new ops" : "new kernels"};
    Part gone{"gone", {}, "", isByOp ? "ops that are gone" : "kernels that are gone"};
    Part untimed{"timed on one side only"};
    if (comparison.by == GroupBy::Shape) {
        added.whenMore = "new kernels and shapes";
        gone.whenLess = "kernels and shapes that are gone";
    }
    for (const ComparisonRow& row : comparison.rows) {
        const Effects effects = row.effects(comparison.per).value_or(Effects());
        Part& oneSided = row.base.count ? gone : added;
        (row.isMatched() ? count : oneSided).change += effects.count;
        speed.change += effects.speed;
        if (!row.delta()) {
            untimed.change += row.candidate.time.valueOr({}) - row.base.time.valueOr({});
        }
    }
    return balanced({count, speed, added, gone, untimed}, *comparison.total.delta());
}

/// `sign` is that of the delta.
std::string_view mainCause(const Comparison& comparison, int sign)
{
    std::vector<Part> parts = partsByCause(comparison);
    // Where shapes come and go, the other parts are large and cancel. So speed is set against them all together.
    const auto place = std::ranges::find(parts, "speed", &Part::name);
    const Part speed = *place;
    if (2 * sign * speed.change >= sign * *comparison.total.delta()) {
        return sign > 0 ? speed.whenMore : speed.whenLess;
    }
    parts.erase(place);
    const Part largest = std::ranges::max(parts, {}, [sign](const Part& part) { return sign * part.change; });
    const double moreLaunches = comparison.total.candidate.count.value_or(0) - comparison.total.base.count.value_or(0);
    const std::string_view name = sign > 0 ? largest.whenMore : largest.whenLess;
    return name.empty() || (largest.name == "count" && sign * moreLaunches <= 0) ? "another mix of launches" : name;
}

std::vector<Part> partsByKind(const Comparison& comparison)
{
    std::vector<Part> parts;
    for (const ComparisonRow& row : joinedRows(comparison, GroupBy::Kind)) {
        parts.push_back({row.key.kind, row.candidate.time.valueOr({}) - row.base.time.valueOr({})});
    }
    std::ranges::stable_sort(parts, std::greater{}, [](const Part& part) { return std::chrono::abs(part.change); });
    return balanced(std::move(parts), *comparison.total.delta());
}

std::string partsText(const std::vector<Part>& parts)
{
    std::vector<std::string> texts;
    for (const Part& part : parts) {
        if (part.change != Picoseconds::zero()) {
            texts.push_back(fmt::format("{} {}", part.name, changeText(part.change)));
        }
    }
    return fmt::format("{}", fmt::join(texts, ", "));
}

std::string conclusionOf(const Comparison& comparison)
{
    const Verdict verdict = comparison.total.judgement.verdict;
    if (verdict == Verdict::Same || verdict == Verdict::Noise) {
        const auto moved = static_cast<std::size_t>(std::ranges::count_if(
            comparison.rows, [](const ComparisonRow& row) { return row.judgement.verdict == Verdict::Slower; }));
        return fmt::format("{}{}: ", verdict == Verdict::Same ? "The total is the same" : "The total is within noise",
            moved > 0 ? fmt::format(", but {} slower", counted(moved, "row is", "rows are")) : "");
    }
    if (verdict != Verdict::Slower && verdict != Verdict::Faster) {
        return {};
    }
    std::string cause;
    if (addsUp(comparison)) {
        cause = fmt::format(", mostly from {}", mainCause(comparison, verdict == Verdict::Slower ? 1 : -1));
    }
    return fmt::format("B is {}{}: ", verdictName(verdict), cause);
}

std::string fromTo(Picoseconds before, Picoseconds after)
{
    const std::optional<double> percent = percentOf(after - before, before);
    return fmt::format(
        "{} → {}{}", durationText(before), durationText(after), percent ? fmt::format(" ({:+.1f}%)", *percent) : "");
}

std::string elapsedText(const Comparison& comparison)
{
    const bool isPerStep = comparison.per == Per::Step;
    const std::optional<Pace> a = paceOf(*comparison.base, comparison.total.base.launches, isPerStep);
    const std::optional<Pace> b = paceOf(*comparison.candidate, comparison.total.candidate.launches, isPerStep);
    if (!a || !b) {
        return {};
    }
    // N steps have N - 1 pauses between them, so the device's spans compare only if N is the same.
    if (isPerStep
        && std::ranges::max(comparison.base->stepsOfRank) != std::ranges::max(comparison.candidate->stepsOfRank)) {
        return a->onHost && b->onHost ? fmt::format("A step takes {} on the host", fromTo(*a->onHost, *b->onHost)) : "";
    }
    return fmt::format("{} {} on the device{}; idle {} → {}", isPerStep ? "A step takes" : "The scope takes",
        fromTo(a->onDevice, b->onDevice),
        a->onHost && b->onHost ? fmt::format(" and {} on the host", fromTo(*a->onHost, *b->onHost)) : "",
        durationText(a->idle), durationText(b->idle));
}

std::string certaintyText(const Comparison& comparison)
{
    const ComparisonRow& total = comparison.total;
    const auto shares = matchedShares(comparison.rows);
    if (!total.isMatched() || !total.delta() || !shares) {
        return {};
    }
    const Maybe<Picoseconds> margin = total.judgement.margin;
    return fmt::format("{}; {:.0f}% of A's time and {:.0f}% of B's is matched",
        margin ? fmt::format("The change lies between {} and {} (99.5%, from {})", changeText(*total.delta() - *margin),
                     changeText(*total.delta() + *margin), samplesText(total.judgement))
               : "There are too few samples to tell the change from noise",
        shares->first, shares->second);
}

} // namespace

std::string basisOf(const Comparison& comparison)
{
    if (comparison.per == Per::Step) {
        return fmt::format("Figures are per step ({} against {} steps)",
            countText(std::ranges::max(comparison.base->stepsOfRank)),
            countText(std::ranges::max(comparison.candidate->stepsOfRank)));
    }
    return comparison.per == Per::Launch ? "Times are means per launch" : "Figures are totals";
}

std::string headlineOf(const Comparison& comparison)
{
    const ComparisonRow& total = comparison.total;
    const TimeUnit unit = std::max(total.base.time, total.candidate.time) >= 10 * unitS.length ? unitMs : unitUs;
    const auto timeText = [&](const ComparedLaunches& side) {
        return side.time
            ? fmt::format("{} {}",
                  withThousands(decimalText(inUnit(*side.time, unit), *side.time < 100 * unit.length ? 3 : 1)),
                  unit.symbol)
            : "no launch time";
    };
    const auto launchesText
        = [](const ComparedLaunches& side) { return withThousands(decimalText(side.count.value_or(0), 2)); };
    if (!total.base.time && !total.candidate.time) {
        return fmt::format("{} against {} launches", launchesText(total.base), launchesText(total.candidate));
    }
    const std::optional<double> percent = total.deltaPercent();
    return fmt::format("{}{} against {}{}{}, {} against {} launches{}", conclusionOf(comparison), timeText(total.base),
        timeText(total.candidate), comparison.per == Per::Launch ? " a launch" : "",
        percent ? fmt::format(" ({:+.1f}%)", *percent) : "", launchesText(total.base), launchesText(total.candidate),
        comparison.per == Per::Step ? " a step" : "");
}

std::vector<std::string> accountOf(const Comparison& comparison)
{
    std::vector<std::string> lines;
    if (addsUp(comparison)) {
        lines.push_back(elapsedText(comparison));
        if (const std::string causes = partsText(partsByCause(comparison)); !causes.empty()) {
            const std::string kinds = partsText(partsByKind(comparison));
            lines.push_back(fmt::format("Launch time {}{}{}. By cause: {}", changeText(*comparison.total.delta()),
                kinds.empty() ? "" : ": ", kinds, causes));
        }
    }
    lines.push_back(certaintyText(comparison));
    std::erase(lines, "");
    return lines;
}

std::string labelOf(const GroupKey& key, std::size_t width)
{
    const std::string name = shortKernelName(key.name());
    if (key.shape.empty()) {
        return name.empty() ? "(unnamed)" : elided(name, width);
    }
    const std::string shortName = elided(name, std::max(width / 2, width - std::min(width, key.shape.size())));
    return elided(fmt::format("{} {}", shortName, key.shape), width + 1);
}

std::vector<WaterfallBar> waterfallOf(const Comparison& comparison, std::size_t mostChanges)
{
    if (!addsUp(comparison)) {
        return {};
    }
    constexpr std::size_t labelWidth = 30;
    const Picoseconds end = comparison.total.candidate.time.valueOr({});
    std::vector<WaterfallBar> bars{{"A", {}, comparison.total.base.time.valueOr({})}};
    const auto changes = static_cast<std::size_t>(std::ranges::count_if(
        comparison.rows, [](const ComparisonRow& row) { return row.delta().valueOr({}) != Picoseconds::zero(); }));
    const std::size_t shown = changes > mostChanges + 1 ? mostChanges : changes;

    std::vector<std::string_view> names;
    names.reserve(shown);
    for (std::size_t index = 0; index < shown; ++index) {
        names.push_back(comparison.rows[index].key.kernel);
    }
    const KernelLabels labels = distinctLabels(names, labelWidth);
    for (std::uint32_t index = 0; index < shown; ++index) {
        const ComparisonRow& row = comparison.rows[index];
        const Picoseconds from = bars.back().to;
        const std::string label = row.key.kernel.empty()
            ? labelOf(row.key, labelWidth)
            : fmt::format("{} {}", labels.at(row.key.kernel), elided(row.key.shape, 100));
        bars.push_back({std::string(trimmed(label)), from, from + *row.delta(), index});
    }
    if (shown < changes) {
        bars.push_back({counted(changes - shown, "other row", "other rows"), bars.back().to, end});
    } else if (shown > 0) {
        bars.back().to = end; // What rounding each row to the picosecond left over.
    }
    bars.push_back({"B", {}, end});
    return bars;
}

std::string changeText(Picoseconds change)
{
    return (change < Picoseconds::zero() ? "-" : "+") + durationText(std::chrono::abs(change));
}

} // namespace kernlane
