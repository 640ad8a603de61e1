#include "model/reports/compare/output/comparison_text.h"

#include "model/base/text.h"
#include "model/reports/compare/matching.h"
#include "model/reports/compare/output/code_changes.h"
#include "model/reports/compare/output/serving_text.h"
#include "model/table/kernel_labels.h"
#include "model/trace/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

struct Part {
    std::string_view name;
    Picoseconds change{};
    /// The headline's words for a rise and for a fall of this part.
    std::string_view whenMore;
    std::string_view whenLess;
};

/// Per step, each row is rounded to the picosecond. The remainder is added to the largest part.
std::vector<Part> withRemainder(std::vector<Part> parts, Picoseconds delta)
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
    const bool isByOp = groupsByOp(comparison.by);
    Part count = isByOp ? Part{"count", {}, "more calls", "fewer calls"}
                        : Part{"count", {}, "more launches", "fewer launches"};
    Part speed = isByOp ? Part{"speed", {}, "longer calls", "shorter calls"}
                        : Part{"speed", {}, "longer launches", "shorter launches"};
    Part added{"new", {}, isByOp ? "new ops" : "new kernels"};
    Part gone{"gone", {}, "", isByOp ? "ops that are gone" : "kernels that are gone"};
    Part mix{"mix changed", {}, "another mix of launches", "another mix of launches"};
    Part unknown{"no known op", {}, "launches with no known op", "launches with no known op"};
    Part untimed{"timed on one side only"};
    if (comparison.by == GroupBy::Shape || comparison.by == GroupBy::OpShape) {
        added.whenMore = isByOp ? "new ops and shapes" : "new kernels and shapes";
        gone.whenLess = isByOp ? "ops and shapes that are gone" : "kernels and shapes that are gone";
    }
    for (const ComparisonRow& row : comparison.rows) {
        const Effects effects = row.effects(comparison.per).value_or(Effects());
        if (row.isMatched() && effects.suggestsChangedMix()) {
            mix.change += effects.count + effects.speed;
            continue;
        }
        Part& oneSided = row.base.count ? gone : added;
        (row.isMatched() ? count : oneSided).change += effects.count;
        speed.change += effects.speed;
        if (row.unpaired == Unpaired::UnknownOp || (!row.delta() && row.unpaired == Unpaired::No)) {
            (row.delta() ? unknown : untimed).change += row.candidate.time.valueOr({}) - row.base.time.valueOr({});
        }
    }
    return withRemainder({count, speed, mix, added, gone, unknown, untimed}, *comparison.total.delta());
}

std::vector<Part> partsByKind(const Comparison& comparison)
{
    std::vector<Part> parts;
    for (const ComparisonRow& row : joinedRows(comparison, comparison.total, GroupBy::Kind)) {
        parts.push_back({row.key.kind, row.candidate.time.valueOr({}) - row.base.time.valueOr({})});
    }
    std::ranges::stable_sort(parts, std::greater{}, [](const Part& part) { return std::chrono::abs(part.change); });
    return withRemainder(std::move(parts), *comparison.total.delta());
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

std::string overallFiguresText(const OverallChange& change)
{
    return figuresText(*change.base, *change.candidate)
        + (change.isTrimmed ? fmt::format(" {}", leftOutText(change.judgement.spread, change.judgement.unit)) : "");
}

/// The text avoids "slower", since kernels that take longer in sum need not lengthen the step.
std::string kernelVerdictText(const Comparison& comparison)
{
    const OverallChange& time = comparison.kernelTime;
    const char* const name = comparison.per == Per::Launch ? "The mean kernel time" : "Kernel time";
    if (!time.base || !time.candidate) {
        const auto textOf = [](Maybe<Picoseconds> side) { return side ? durationText(*side) : "none"; };
        return fmt::format("{}: {} → {}", name, textOf(time.base), textOf(time.candidate));
    }
    std::string verdict;
    if (const Verdict judged = time.judgement.verdict; judged == Verdict::Same || judged == Verdict::Noise) {
        const auto longer = static_cast<std::size_t>(std::ranges::count_if(
            comparison.rows, [](const ComparisonRow& row) { return row.judgement.verdict == Verdict::Slower; }));
        verdict = fmt::format(" is {}{}", judged == Verdict::Same ? "the same" : "within noise",
            longer > 0 ? fmt::format(", but {} longer", counted(longer, "row takes", "rows take")) : "");
    } else if (judged != Verdict::Unknown) {
        const int sign = judged == Verdict::Slower ? 1 : -1;
        verdict = fmt::format(" is {}{}", sign > 0 ? "higher" : "lower",
            rowsAddUp(comparison) && !time.isTrimmed ? fmt::format(", mostly from {}", mainCause(comparison, sign))
                                                     : "");
    }
    return fmt::format("{}{}: {}", name, verdict, overallFiguresText(time));
}

std::string launchCountsText(const Comparison& comparison)
{
    const auto textOf
        = [](const ComparedLaunches& side) { return withThousands(decimalText(side.count.value_or(0), 2)); };
    return fmt::format("{} → {} launches{}", textOf(comparison.total.base), textOf(comparison.total.candidate),
        comparison.per == Per::Step ? " a step" : "");
}

/// The measured half of a row, and the simulated one.
auto halvesOfSimulation(const Comparison& comparison)
{
    return comparison.base.trace().isSimulated() ? std::pair(&ComparisonRow::candidate, &ComparisonRow::base)
                                                 : std::pair(&ComparisonRow::base, &ComparisonRow::candidate);
}

std::string simulationHeadline(const Comparison& comparison)
{
    const auto [measured, simulated] = halvesOfSimulation(comparison);
    const ComparisonRow& total = comparison.total;
    if (!total.base.time || !total.candidate.time) {
        return "No row of the simulation has a measured partner";
    }
    const std::optional<double> error = percentChange((total.*measured).time, (total.*simulated).time);
    const auto roleOf = [](const ComparedSide& side) { return side.trace().isSimulated() ? "simulated" : "measured"; };
    return fmt::format("The simulation's error over {} is {}: {} {} → {} {}",
        counted(std::ranges::count_if(comparison.rows, &ComparisonRow::isMatched), "matched row", "matched rows"),
        error ? fmt::format("{:+.1f}%", *error) : "unknown", durationText(*total.base.time), roleOf(comparison.base),
        durationText(*total.candidate.time), roleOf(comparison.candidate));
}

std::vector<std::string> explainSimulation(const Comparison& comparison)
{
    const auto [measured, simulated] = halvesOfSimulation(comparison);
    std::vector<std::string> lines;
    Picoseconds distance{};
    for (const ComparisonRow& row : comparison.rows) {
        distance = checkedSum(distance, std::chrono::abs(row.delta().valueOr({})));
    }
    const std::optional<double> percent = percentOf(distance, (comparison.total.*measured).time.valueOr({}));
    if (percent && rowsAddUp(comparison)) {
        lines.push_back(
            fmt::format("Without their signs, the rows' errors add up to {:.1f}% of their measured time", *percent));
    }
    for (const auto& [reason, half, name] : {std::tuple(Unpaired::NotSimulated, measured, "Measured but not simulated"),
             {Unpaired::NotMeasured, simulated, "Simulated but not measured"}}) {
        std::size_t rows = 0;
        Picoseconds time{};
        for (const ComparisonRow& row : comparison.rows) {
            rows += row.unpaired == reason ? 1 : 0;
            time = row.unpaired == reason ? checkedSum(time, (row.*half).time.valueOr({})) : time;
        }
        if (rows > 0) {
            lines.push_back(fmt::format("{}, and listed last: {}{}", name, counted(rows, "row", "rows"),
                comparison.per != Per::Launch ? " with " + durationText(time) : ""));
        }
    }
    return lines;
}

std::string certaintyText(std::string_view name, const OverallChange& change)
{
    const Judgement& judgement = change.judgement;
    if (!judgement.interval) {
        return judgement.baseSamples == 0
            ? ""
            : fmt::format("There {} a side, so a change in {} cannot be told from noise",
                  judgement.baseSamples > 1 ? "are only two samples" : "is one sample", name);
    }
    const bool isTrimmed = judgement.spread.leavesOutSamples();
    return fmt::format("{} change in {} lies between {} and {} (99.5%, from {})",
        isTrimmed ? fmt::format("{} ({}), the", capitalised(std::string(leftOutText(judgement.spread, judgement.unit))),
                        spreadFiguresText(judgement.spread))
                  : "The",
        name, changeText(judgement.interval->begin), changeText(judgement.interval->end), samplesText(judgement));
}

std::vector<std::string> explainElapsedTime(const ElapsedChange& elapsed)
{
    const OverallChange& time = elapsed.time;
    std::vector<std::string> lines;
    if (!elapsed.whyNotJudged.empty()) {
        lines.push_back(time.base
                ? fmt::format("{}, {} → {}, gets no verdict: {}", capitalised(std::string(elapsed.name())),
                      durationText(*time.base), durationText(*time.candidate), elapsed.whyNotJudged)
                : "Elapsed time has no meaning here: " + elapsed.whyNotJudged);
        return lines;
    }
    if (elapsed.basis != ElapsedChange::Basis::Steps) {
        lines.emplace_back(elapsed.basis == ElapsedChange::Basis::Signposts
                ? "Elapsed time runs between the signposts"
                : "Elapsed time runs from the first launch to the last, and both sides make the same calls");
    }
    if (elapsed.baseIdle && elapsed.candidateIdle) {
        lines.push_back(fmt::format("A device is idle for {} → {}{}", durationText(*elapsed.baseIdle),
            durationText(*elapsed.candidateIdle), elapsed.basis == ElapsedChange::Basis::Steps ? " of a step" : ""));
    }
    return lines;
}

} // namespace

std::string_view mainCause(const Comparison& comparison, int sign)
{
    std::vector<Part> parts = partsByCause(comparison);
    // When shapes change, the other parts are large and cancel out, so speed is compared with their sum. It must
    // also outweigh the count, which new rows may hide in that sum.
    const auto speedPart = std::ranges::find(parts, "speed", &Part::name);
    const Part speed = *speedPart;
    const auto countPart = std::ranges::find(parts, "count", &Part::name);
    if (2 * sign * speed.change >= sign * *comparison.total.delta()
        && sign * speed.change >= sign * countPart->change) {
        return sign > 0 ? speed.whenMore : speed.whenLess;
    }
    parts.erase(speedPart);
    const Part largest = std::ranges::max(parts, {}, [sign](const Part& part) { return sign * part.change; });
    double more = 0;
    for (const ComparisonRow& row : comparison.rows) {
        more += row.candidate.unitCount().value_or(0) - row.base.unitCount().value_or(0);
    }
    const std::string_view name = sign > 0 ? largest.whenMore : largest.whenLess;
    return name.empty() || (largest.name == "count" && sign * more <= 0) ? "another mix of launches" : name;
}

std::string_view idleCauseText(const ElapsedChange& elapsed)
{
    const OverallChange& time = elapsed.time;
    const int sign = time.judgement.verdict == Verdict::Slower ? 1 : -1;
    const bool comesFromIdling = elapsed.baseIdle && elapsed.candidateIdle && !time.isTrimmed
        && 2 * sign * (*elapsed.candidateIdle - *elapsed.baseIdle) > sign * (*time.candidate - *time.base);
    const std::string_view cause = sign > 0 ? ", mostly from more idle time" : ", mostly from less idle time";
    return comesFromIdling ? cause : "";
}

std::string elapsedVerdictText(const ElapsedChange& elapsed)
{
    const OverallChange& time = elapsed.time;
    const Verdict verdict = time.judgement.verdict;
    if (verdict == Verdict::Unknown) {
        return {};
    }
    if (verdict == Verdict::Same || verdict == Verdict::Noise) {
        return fmt::format("{} is {}: {}", capitalised(std::string(elapsed.name())),
            verdict == Verdict::Same ? "the same" : "within noise", overallFiguresText(time));
    }
    return fmt::format(
        "B is {}{}: {} {}", verdictName(verdict), idleCauseText(elapsed), elapsed.name(), overallFiguresText(time));
}

std::string labelOf(const GroupKey& key, std::size_t width)
{
    if (!key.path.empty()) {
        const std::vector<std::string_view> names = split(key.path, ';');
        return elided(names.size() > 1 && names.back().size() + names[names.size() - 2].size() < width
                ? fmt::format("{} › {}", names[names.size() - 2], names.back())
                : std::string(names.back()),
            width + 3);
    }
    const std::string name = key.op.empty() ? shortKernelName(key.name()) : std::string(key.op);
    if (key.shape.empty()) {
        return name.empty() ? "(unnamed)" : elided(name, width);
    }
    const std::string shortName = elided(name, std::max(width / 2, width - std::min(width, key.shape.size())));
    return elided(fmt::format("{} {}", shortName, shapeText(key.shape)), width + 1);
}

std::string changeText(Picoseconds change)
{
    return (change < Picoseconds::zero() ? "-" : "+") + durationText(std::chrono::abs(change));
}

std::string figuresText(Picoseconds before, Picoseconds after)
{
    const std::optional<double> percent = percentChange(before, after);
    return fmt::format("{} → {}{}", durationText(before), durationText(after),
        percent ? fmt::format(" ({})", signedPercentText(*percent)) : "");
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
    if (judgement.hasPairs) {
        return countText(fewest) + " pairs of steps";
    }
    const std::array<std::string_view, 3> units{finestUnit, "steps", "recordings"};
    return fmt::format("{} and {} {}{}", countText(judgement.baseSamples), countText(judgement.candidateSamples),
        units.at(static_cast<std::size_t>(judgement.unit)),
        judgement.spread.method == SpreadMethod::Trimmed ? ", trimmed" : "");
}

std::string basisOf(const Comparison& comparison)
{
    const ComparedSide& a = comparison.base;
    const ComparedSide& b = comparison.candidate;
    std::string figures = "figures are totals";
    if (comparison.per == Per::Step) {
        figures
            = fmt::format("figures are per step ({} → {} steps)", countText(a.stepCount()), countText(b.stepCount()));
    } else if (comparison.per == Per::Launch) {
        figures = groupsByOp(comparison.by) ? "times are means per call" : "times are means per launch";
    }
    if (comparison.hasPhases()) {
        return fmt::format("Rows are matched by phase and {}, and {} on steps of like size",
            groupingName(comparison.by), comparison.per == Per::Step ? "figures are per step," : figures);
    }
    return fmt::format("Rows are matched by {}, and {}{}", groupingName(comparison.by), figures,
        std::max(a.recordings, b.recordings) > 1
            ? fmt::format(", as means of {} → {} recordings", a.recordings, b.recordings)
            : "");
}

std::string headlineOf(const Comparison& comparison)
{
    if (comparison.serving) {
        return servingHeadline(*comparison.serving);
    }
    if (isSimulationAgainstMeasurement(comparison)) {
        return simulationHeadline(comparison);
    }
    const bool hasTimes = comparison.total.base.time || comparison.total.candidate.time;
    const std::string elapsed = elapsedVerdictText(comparison.elapsed);
    const Verdict verdict = comparison.kernelTime.judgement.verdict;
    const std::string origin = verdict == Verdict::Slower || verdict == Verdict::Faster ? originInCode(comparison) : "";
    return elapsed + (elapsed.empty() ? "" : ". ")
        + (hasTimes ? kernelVerdictText(comparison) : launchCountsText(comparison))
        + (origin.empty() ? "" : ". Most of that is in " + origin);
}

std::vector<std::string> explanationOf(const Comparison& comparison)
{
    if (comparison.serving) {
        return servingExplanation(*comparison.serving);
    }
    if (isSimulationAgainstMeasurement(comparison)) {
        return explainSimulation(comparison);
    }
    const ElapsedChange& elapsed = comparison.elapsed;
    std::vector<std::string> lines = explainElapsedTime(elapsed);
    lines.push_back(elapsed.whyNotJudged.empty() ? certaintyText(elapsed.name(), elapsed.time)
                                                 : certaintyText("kernel time", comparison.kernelTime));
    if (const std::string causes = rowsAddUp(comparison) ? partsText(partsByCause(comparison)) : ""; !causes.empty()) {
        const std::string kinds = partsText(partsByKind(comparison));
        lines.push_back(fmt::format("Kernel time {}{}{}. By cause: {}", changeText(*comparison.total.delta()),
            kinds.empty() ? "" : ": ", kinds, causes));
    }
    if (const std::optional<MatchedShares> shares = matchedShares(comparison.rows);
        shares && comparison.total.base.time) {
        lines.push_back(fmt::format("{}; {} of A's time and {} of B's is matched", launchCountsText(comparison),
            shareText(shares->base), shareText(shares->candidate)));
    }
    std::erase(lines, "");
    return lines;
}

} // namespace kernlane
