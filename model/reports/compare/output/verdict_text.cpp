#include "model/reports/compare/output/verdict_text.h"

#include "model/base/text.h"
#include "model/reports/compare/matching.h"
#include "model/reports/compare/output/code_changes.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/serving_text.h"
#include "model/trace/shape.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

int trendOfVerdict(Verdict verdict)
{
    return (verdict == Verdict::Slower ? 1 : 0) - (verdict == Verdict::Faster ? 1 : 0);
}

std::string sizeOfChange(const OverallChange& change)
{
    const std::optional<double> percent = percentChange(change.base, change.candidate);
    return percent ? percentText(std::abs(*percent)) : durationText(std::chrono::abs(*change.candidate - *change.base));
}

/// The row that makes up over half of all changes in this direction. A new or gone row counts only if little moves the
/// other way, since the kernel may merely have been renamed.
const ComparisonRow* dominantRow(const Comparison& comparison, int sign)
{
    const ComparisonRow* largest = nullptr;
    Picoseconds along{};
    Picoseconds against{};
    for (const ComparisonRow& row : comparison.rows) {
        const Picoseconds delta = sign * row.delta().valueOr({});
        (delta.count() > 0 ? along : against) += std::chrono::abs(delta);
        largest = largest == nullptr && delta.count() > 0 ? &row : largest;
    }
    if (largest == nullptr || largest->unpaired != Unpaired::No || sign * *largest->delta() <= along / 2) {
        return nullptr;
    }
    return largest->isMatched() || against < sign * *largest->delta() / 2 ? largest : nullptr;
}

/// A long name loses its template arguments whole.
std::string briefNameOf(const GroupKey& key)
{
    const std::string label = labelOf(key, 40);
    const std::size_t arguments = label.find('<');
    return label.ends_with("…") && arguments != std::string::npos && arguments > 0 ? label.substr(0, arguments) : label;
}

/// Where the change in kernel time comes from, or an empty text if that is not known.
std::string originOfKernelChange(const Comparison& comparison, int sign)
{
    if (!rowsAddUp(comparison) || comparison.kernelTime.isTrimmed) {
        return {};
    }
    if (const std::optional<MatchedShares> shares = matchedShares(comparison.rows); shares && shares->lesser() < 50) {
        return ", but the runs share few kernels";
    }
    if (const std::string origin = originInCode(comparison); !origin.empty()) {
        return ", mostly in " + origin;
    }
    const ComparisonRow* row = dominantRow(comparison, sign);
    if (row == nullptr) {
        return fmt::format(", mostly from {}", mainCause(comparison, sign));
    }
    GroupKey name = row->key;
    name.shape = {};
    const bool hasOtherShapes = std::ranges::any_of(comparison.rows,
        [row](const ComparisonRow& other) { return &other != row && other.key.name() == row->key.name(); });
    const std::optional<Effects> effects = row->isMatched() ? row->effects(comparison.per) : std::nullopt;
    const std::string where = effects && sign * effects->count > sign * effects->speed
        ? fmt::format("from {} {} of", sign > 0 ? "more" : "fewer", groupsByOp(comparison.by) ? "calls" : "launches")
        : "in";
    return fmt::format(", mostly {} {}{}", where, briefNameOf(name),
        hasOtherShapes && !row->key.shape.empty() ? " at " + elided(shapeText(row->key.shape), 28) : "");
}

/// What to add to a sentence that reports no change, or no change of its own.
std::string changesBeneath(const Comparison& comparison)
{
    const auto longer = static_cast<std::size_t>(std::ranges::count_if(
        comparison.rows, [](const ComparisonRow& row) { return row.judgement.verdict == Verdict::Slower; }));
    return longer > 0 ? fmt::format(", but {} longer", counted(longer, "row takes", "rows take")) : "";
}

std::string kernelTimeClause(const Comparison& comparison, std::string_view conjunction)
{
    const OverallChange& time = comparison.kernelTime;
    return fmt::format(", {} kernel time is {} {}", conjunction, sizeOfChange(time),
        time.judgement.verdict == Verdict::Slower ? "higher" : "lower");
}

std::string originOfElapsedChange(const Comparison& comparison, int sign)
{
    const int kernelSign = trendOfVerdict(comparison.kernelTime.judgement.verdict);
    if (const std::string_view cause = idleCauseText(comparison.elapsed); !cause.empty()) {
        return std::string(cause);
    }
    if (kernelSign == -sign) {
        return kernelTimeClause(comparison, "although");
    }
    // Totals and means per launch say nothing about one step.
    const bool isSameBasis
        = comparison.per == (comparison.elapsed.basis == ElapsedChange::Basis::Steps ? Per::Step : Per::Total);
    const bool isFiltered
        = comparison.base.selection->scope.filtersLaunches() || comparison.candidate.selection->scope.filtersLaunches();
    return kernelSign == sign && isSameBasis && !isFiltered ? originOfKernelChange(comparison, sign) : "";
}

VerdictSentence elapsedTimeSentence(const Comparison& comparison)
{
    const OverallChange& time = comparison.elapsed.time;
    const std::string step = comparison.phase.empty() ? "step" : fmt::format("{} step", comparison.phase);
    const bool isOfSteps = comparison.elapsed.basis == ElapsedChange::Basis::Steps;
    const std::string subject = isOfSteps ? "A " + step : "The work in scope";
    if (const int sign = trendOfVerdict(time.judgement.verdict); sign != 0) {
        return {subject + " takes ", sizeOfChange(time) + (sign > 0 ? " longer" : " less time"),
            " in B" + originOfElapsedChange(comparison, sign), sign, !time.judgement.interval};
    }
    return {time.judgement.verdict == Verdict::Same
            ? subject + " takes the same time in A and B"
            : fmt::format("The change in {} time is within noise", isOfSteps ? step : "elapsed"),
        {},
        trendOfVerdict(comparison.kernelTime.judgement.verdict) != 0 ? kernelTimeClause(comparison, "but")
                                                                     : changesBeneath(comparison)};
}

/// For runs that record no durations.
VerdictSentence launchCountSentence(const Comparison& comparison)
{
    const auto differing = std::ranges::count_if(
        comparison.rows, [](const ComparisonRow& row) { return row.base.count != row.candidate.count; });
    return {differing == 0 ? "A and B launch the same kernels equally often"
                           : fmt::format("The number of launches differs in {} of {}", countText(differing),
                                 counted(comparison.rows.size(), "row", "rows")),
        {}, ". These runs record no durations"};
}

/// With nothing to measure the runs by, more launches of the same kernels may only mean a longer recording.
bool mayOnlyDifferInLength(const Comparison& comparison)
{
    const int sign = trendOfVerdict(comparison.kernelTime.judgement.verdict);
    if (comparison.elapsed.basis != ElapsedChange::Basis::DifferentCalls || comparison.per != Per::Total || sign == 0) {
        return false;
    }
    Picoseconds fromCounts{};
    for (const ComparisonRow& row : comparison.rows) {
        fromCounts += row.isMatched() ? row.effects(comparison.per).value_or(Effects()).count : Picoseconds::zero();
    }
    return sign * fromCounts > sign * comparison.total.delta().valueOr({}) / 2;
}

std::string kernelTimeName(const Comparison& comparison)
{
    return comparison.per == Per::Launch ? "Mean kernel time" : "Kernel time";
}

/// "11.8 → 12.7 ms", with one unit if both sides have the same.
std::string fromTo(Picoseconds before, Picoseconds after)
{
    std::string first = durationText(before);
    first.resize(fittingUnit(before).length == fittingUnit(after).length ? first.find(' ') : first.size());
    return first + " → " + durationText(after);
}

std::string certaintyOf(const OverallChange& change, double thresholdPercent)
{
    const Judgement& judgement = change.judgement;
    if (judgement.verdict == Verdict::Unknown) {
        return "no verdict";
    }
    if (judgement.verdict == Verdict::Same) {
        return fmt::format("within the threshold of {}%", decimalText(thresholdPercent, 2));
    }
    if (!judgement.interval) {
        return "too few samples to rule out noise";
    }
    if (judgement.spread.leavesOutSamples()) {
        return std::string(leftOutText(judgement.spread, judgement.unit));
    }
    const auto percent = [&](Picoseconds end) { return signedPercentText(percentOf(end, *change.base).value_or(0)); };
    return fmt::format("{} noise: {} to {}", judgement.verdict == Verdict::Noise ? "within" : "beyond",
        percent(judgement.interval->begin), percent(judgement.interval->end));
}

void addChange(std::vector<KeyFigure>& figures, std::string label, const OverallChange& change, double thresholdPercent)
{
    if (change.base && change.candidate) {
        const std::optional<double> percent = percentChange(change.base, change.candidate);
        figures.push_back(
            {std::move(label), fromTo(*change.base, *change.candidate), certaintyOf(change, thresholdPercent),
                percent ? signedPercentText(*percent) : "", trendOfVerdict(change.judgement.verdict)});
    }
}

/// The sentence of the leading phase, and what it would otherwise hide.
VerdictSentence servingSentence(const ServingComparison& serving)
{
    if (serving.phases.empty()) {
        return {servingHeadline(serving)};
    }
    VerdictSentence sentence = verdictSentenceOf(*serving.phases.front());
    for (const ComparisonPtr& phase : std::span(serving.phases).subspan(1)) {
        const OverallChange& time = phase->elapsed.time;
        if (const int sign = trendOfVerdict(time.judgement.verdict); sign != 0 && time.judgement.interval) {
            sentence.rest += fmt::format(
                ". A {} step takes {} {}", phase->phase, sizeOfChange(time), sign > 0 ? "longer" : "less time");
        }
    }
    sentence.rest += serving.allSteps.coversHalf() ? "" : ". Under half of the steps have a partner";
    return sentence;
}

std::vector<KeyFigure> servingFigures(const ServingComparison& serving)
{
    std::vector<KeyFigure> figures;
    for (const ComparisonPtr& phase : serving.phases) {
        addChange(
            figures, capitalised(std::string(phase->phase)) + " step", phase->elapsed.time, phase->thresholdPercent);
    }
    const double ofBase = serving.allSteps.base.percent();
    const double ofCandidate = serving.allSteps.candidate.percent();
    figures.push_back({"Steps with a partner", shareText(std::min(ofBase, ofCandidate)),
        fmt::format("{} of A's, {} of B's", shareText(ofBase), shareText(ofCandidate))});
    if (serving.phases.size() == 1) {
        const Comparison& only = *serving.phases.front();
        addChange(figures, kernelTimeName(only) + (only.per == Per::Step ? " a step" : ""), only.kernelTime,
            only.thresholdPercent);
    }
    return figures;
}

} // namespace

VerdictSentence verdictSentenceOf(const Comparison& comparison)
{
    if (comparison.serving) {
        return servingSentence(*comparison.serving);
    }
    const OverallChange& kernels = comparison.kernelTime;
    if (isSimulationAgainstMeasurement(comparison)) {
        return {headlineOf(comparison)};
    }
    if (comparison.elapsed.time.judgement.verdict != Verdict::Unknown) {
        return elapsedTimeSentence(comparison);
    }
    const Verdict verdict = kernels.judgement.verdict;
    if (mayOnlyDifferInLength(comparison)) {
        return {fmt::format("No verdict: B makes {} launches, but the runs may differ in length. Cut both to the same "
                            "signposts, or choose step marks",
            verdict == Verdict::Slower ? "more" : "fewer")};
    }
    if (const int sign = trendOfVerdict(verdict); sign != 0) {
        return {kernelTimeName(comparison) + " is ", sizeOfChange(kernels) + (sign > 0 ? " higher" : " lower"),
            " in B" + originOfKernelChange(comparison, sign), sign, !kernels.judgement.interval};
    }
    if (verdict == Verdict::Same || verdict == Verdict::Noise) {
        return {verdict == Verdict::Same ? kernelTimeName(comparison) + " is the same in A and B"
                                         : "The change in kernel time is within noise",
            {}, changesBeneath(comparison)};
    }
    return comparison.total.base.time || comparison.total.candidate.time ? VerdictSentence{headlineOf(comparison)}
                                                                         : launchCountSentence(comparison);
}

std::vector<KeyFigure> keyFiguresOf(const Comparison& comparison)
{
    if (comparison.serving) {
        return servingFigures(*comparison.serving);
    }
    const ElapsedChange& elapsed = comparison.elapsed;
    const std::string each = comparison.per == Per::Step ? " a step" : "";
    std::vector<KeyFigure> figures;
    addChange(figures, capitalised(std::string(elapsed.name())), elapsed.time, comparison.thresholdPercent);
    addChange(figures, kernelTimeName(comparison) + each, comparison.kernelTime, comparison.thresholdPercent);
    if (mayOnlyDifferInLength(comparison)) {
        figures.back().caption = "no verdict";
        figures.back().trend = 0;
    }
    if (elapsed.baseIdle && elapsed.candidateIdle && elapsed.whyNotJudged.empty()) {
        figures.push_back({"Device idle", fromTo(*elapsed.baseIdle, *elapsed.candidateIdle),
            changeText(*elapsed.candidateIdle - *elapsed.baseIdle)
                + (elapsed.basis == ElapsedChange::Basis::Steps ? " a step" : "")});
    }
    const auto countOf
        = [](const ComparedLaunches& side) { return withThousands(decimalText(side.count.value_or(0), 1)); };
    if (figures.size() < 3) {
        figures.push_back(
            {"Launches" + each, countOf(comparison.total.base) + " → " + countOf(comparison.total.candidate),
                counted(comparison.rows.size(), "row", "rows")});
    }
    if (const std::optional<MatchedShares> shares = matchedShares(comparison.rows)) {
        figures.push_back({"Matched", shareText(shares->lesser()),
            fmt::format("{} of A's {}, {} of B's", shareText(shares->base),
                comparison.total.base.time ? "time" : "launches", shareText(shares->candidate))});
    }
    return figures;
}

} // namespace kernlane
