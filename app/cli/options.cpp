#include "app/cli/options.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/table/text_filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

std::pair<int, int> parseSize(std::string_view text)
{
    const std::vector<std::string_view> sides = split(text, 'x');
    const std::int64_t width = parseInteger(sides.front()).value_or(0);
    const std::int64_t height = parseInteger(sides.back()).value_or(0);
    constexpr std::int64_t longestSide = 16'384;
    if (sides.size() != 2 || std::min(width, height) < 1 || std::max(width, height) > longestSide) {
        throw UsageError(fmt::format("\"{}\" is not a size in pixels, such as 1366x768.", text));
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

} // namespace

Scope ScopeFlags::appliedTo(Scope scope) const
{
    if (usesSignposts) {
        scope.start = "start";
        scope.stop = "stop";
    }
    // An unset shell variable must not quietly widen the scope to the whole trace.
    if (start == "" || stop == "" || within == "") {
        throw UsageError("a signpost's name is empty. `kernlane signposts TRACE` lists the names.");
    }
    for (const auto& [name, flag] : {std::pair("start", start), {"stop", stop}, {"within", within}, {"steps", steps},
             {"range", range}, {"rank", ranks}, {"device", devices}, {"kind", kinds}, {"filter", filter}}) {
        if (flag) {
            setTypedPart(scope, name, *flag);
        }
    }
    const TextFilter compiled(scope.filter);
    scope.mergeDevices = scope.mergeDevices || mergesDevices;
    scope.noAutotune = scope.noAutotune || noAutotune;
    return scope;
}

double parsePercent(std::string_view text, std::string_view flag)
{
    const double percent = parseReal(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))).value_or(-1);
    if (!std::isfinite(percent) || percent < 0) {
        throw UsageError(fmt::format("{} takes a percentage of 0 or more, such as 5, and not \"{}\".", flag, text));
    }
    return percent;
}

std::set<GatedFigure> parseGatedFigures(std::string_view text)
{
    std::set<GatedFigure> figures;
    for (const std::string_view name : split(text, ',')) {
        const auto* const figure = std::ranges::find(gatedFigures, lowered(trimmed(name)), gatedFigureName);
        if (figure == gatedFigures.end()) {
            throw UsageError(fmt::format("--gate-on takes a list of step, compute and rows, and not \"{}\".", text));
        }
        figures.insert(*figure);
    }
    return figures;
}

std::uint64_t parseMemory(std::string_view text)
{
    constexpr std::array<std::string_view, 4> units{"k", "m", "g", "t"};
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string unit = lowered(trimmed(text.substr(digits)));
    double bytes = parseReal(text.substr(0, digits)).value_or(0);
    for (const std::string_view letter : units) {
        bytes *= 1024;
        const bool isUnit = unit.starts_with(letter) && std::string_view("ib").ends_with(unit.substr(1));
        if (isUnit && bytes >= 1 && bytes < 0x1p63) {
            return static_cast<std::uint64_t>(bytes);
        }
    }
    throw UsageError(fmt::format("--max-memory takes a size such as 500M or 1.5G, and not \"{}\".", text));
}

OpenRequest openRequestOf(const Options& options)
{
    OpenRequest request{.paths = {options.traces.begin(), options.traces.end()},
        .baselinePaths = {options.baselines.begin(), options.baselines.end()},
        .opensDemo = options.opensDemo,
        .scope = options.scopeOfCandidate(),
        .baselineScope = options.scopeOfBaseline(),
        .screenshot = options.screenshot,
        .threads = options.threads,
        .maxMemory = options.maxMemory,
        .isStrict = options.isStrict,
        .choices = {options.launchesFrom, options.rulesFile}};
    if (!request.baselinePaths.empty() && request.paths.empty()) {
        throw UsageError("--against needs a trace to compare: kernlane open CANDIDATE --against BASELINE.");
    }
    if (!options.view.empty()) {
        request.view = static_cast<View>(std::ranges::find(viewNames, options.view) - viewNames.begin());
    }
    if (!options.size.empty()) {
        request.size = parseSize(options.size);
    }
    return request;
}

} // namespace kernlane
