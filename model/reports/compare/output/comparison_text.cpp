#include "model/reports/compare/output/comparison_text.h"

#include "model/base/text.h"
#include "model/table/kernel_labels.h"

#include <fmt/core.h>

#include <cmath>

namespace kernlane {

std::string labelOf(const GroupKey& key, std::size_t width)
{
    const std::string name = key.op.empty() ? shortKernelName(key.name()) : std::string(key.op);
    if (key.shape.empty()) {
        return name.empty() ? "(unnamed)" : elided(name, width);
    }
    const std::string shortName = elided(name, std::max(width / 2, width - std::min(width, key.shape.size())));
    return elided(fmt::format("{} {}", shortName, key.shape), width + 1);
}

std::string changeText(Picoseconds change)
{
    return (change < Picoseconds::zero() ? "-" : "+") + durationText(std::chrono::abs(change));
}

std::string figuresText(Picoseconds before, Picoseconds after)
{
    const std::optional<double> percent = percentOf(after - before, before);
    return fmt::format(
        "{} → {}{}", durationText(before), durationText(after), percent ? fmt::format(" ({:+.1f}%)", *percent) : "");
}

std::string spreadFiguresText(const Spread& spread)
{
    const auto timeOf = [](double picoseconds) { return Picoseconds(std::llround(std::min(picoseconds, 0x1p62))); };
    return figuresText(timeOf(spread.before), timeOf(spread.after));
}

std::string_view leftOutText(const Spread& spread, SampleUnit unit)
{
    if (spread.method == SpreadMethod::Later) {
        return "without each side's first step";
    }
    return unit == SampleUnit::Step ? "without each side's slowest steps" : "without each side's slowest samples";
}

std::string samplesText(const Judgement& judgement, std::string_view finestUnit)
{
    const std::size_t fewest = std::min(judgement.baseSamples, judgement.candidateSamples);
    if (fewest == 0) {
        return {};
    }
    if (!judgement.spread.isKnown()) {
        return fewest == 1 ? "too few: n=1" : "too few";
    }
    const std::array<std::string_view, 3> units{finestUnit, "steps", "recordings"};
    return fmt::format("{} and {} {}{}", countText(judgement.baseSamples), countText(judgement.candidateSamples),
        units.at(static_cast<std::size_t>(judgement.unit)),
        judgement.spread.method == SpreadMethod::Trimmed ? ", trimmed" : "");
}

} // namespace kernlane
