#include "model/scope/scope.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr std::int64_t largestBatch = std::numeric_limits<std::int64_t>::max();

std::string typedTime(Picoseconds time)
{
    const TimeUnit unit = fittingUnit(time);
    return exactText(time, unit) + std::string(unit.length == unitUs.length ? "us" : unit.symbol);
}

} // namespace

bool Scope::keepsRank(Maybe<std::int64_t> rank) const { return ranks.empty() || std::ranges::count(ranks, rank) > 0; }

bool Scope::keepsDevice(Maybe<std::int64_t> device) const
{
    return devices.empty() || std::ranges::count(devices, device) > 0;
}

std::optional<Picoseconds> parseTime(std::string_view text)
{
    if (text == "0") {
        return Picoseconds::zero();
    }
    // The Greek letter and the micro sign look alike. "s" comes last, as the others end in it.
    constexpr std::array<std::pair<std::string_view, TimeUnit>, 6> units{
        {{"ns", unitNs}, {"us", unitUs}, {"µs", unitUs}, {"μs", unitUs}, {"ms", unitMs}, {"s", unitS}}};
    for (const auto& [symbol, unit] : units) {
        if (text.ends_with(symbol)) {
            const auto count = parseScaled(trimmed(text.substr(0, text.size() - symbol.size())), unit.exponent);
            return count ? std::optional(Picoseconds(*count)) : std::nullopt;
        }
    }
    return std::nullopt;
}

StepRange parseStepRange(std::string_view text)
{
    const std::size_t dots = text.find("..");
    const auto first = parseInteger(trimmed(text.substr(0, dots)));
    const auto last = dots == std::string_view::npos ? first : parseInteger(trimmed(text.substr(dots + 2)));
    if (!first || !last || *last < *first) {
        throw UsageError(
            fmt::format("\"{}\" is not a step or a rising range of steps, such as 102 or 102..106.", text));
    }
    return {*first, *last};
}

StepRange parseBatchRange(std::string_view text)
{
    const std::size_t dots = text.find("..");
    const auto endOf = [dots](std::string_view part, std::int64_t ifOpen) {
        return dots != std::string_view::npos && trimmed(part).empty() ? ifOpen : parseInteger(trimmed(part));
    };
    const auto first = endOf(text.substr(0, dots), 0);
    const auto last = dots == std::string_view::npos ? first : endOf(text.substr(dots + 2), largestBatch);
    if (!first || !last || *first < 0 || *last < *first) {
        throw UsageError(
            fmt::format("\"{}\" is not a batch size or a rising range of them, such as 32 or 32..64.", text));
    }
    return {*first, *last};
}

std::vector<std::string> parsePhases(std::string_view text)
{
    std::vector<std::string> phases;
    for (const std::string_view part : split(text, ',')) {
        if (phases.emplace_back(lowered(trimmed(part))).empty()) {
            throw UsageError(fmt::format("\"{}\" is not a list of phases, such as decode or prefill,mixed.", text));
        }
    }
    return phases;
}

TimeRange parseTimeRange(std::string_view text)
{
    const std::size_t dots = text.find("..");
    if (dots != std::string_view::npos) {
        const std::string_view from = trimmed(text.substr(0, dots));
        const std::string_view to = trimmed(text.substr(dots + 2));
        const auto begin = from.empty() ? Picoseconds::zero() : parseTime(from);
        const auto end = to.empty() ? Picoseconds::max() : parseTime(to);
        if (begin && end && *begin >= Picoseconds::zero() && *begin < *end) {
            return {*begin, *end};
        }
    }
    throw UsageError(
        fmt::format("\"{}\" is not a rising range of times with units (ns, us, ms, s), such as 1.5ms..2s.", text));
}

std::vector<std::int64_t> parseNumberList(std::string_view text)
{
    std::vector<std::int64_t> numbers;
    for (const std::string_view part : split(text, ',')) {
        const auto number = parseInteger(trimmed(part));
        if (!number) {
            throw UsageError(fmt::format("\"{}\" is not a list of numbers, such as 0,2,3.", text));
        }
        numbers.push_back(*number);
    }
    return numbers;
}

std::vector<LaunchKind> parseKinds(std::string_view text)
{
    std::vector<LaunchKind> kinds;
    for (const std::string_view part : split(text, ',')) {
        const auto* const kind = std::ranges::find(launchKinds, lowered(trimmed(part)), kindName);
        if (kind == launchKinds.end()) {
            throw UsageError(fmt::format("no kind \"{}\". The kinds are compute, communication and memory.", part));
        }
        kinds.push_back(*kind);
    }
    return kinds;
}

std::string stepRangeText(StepRange steps)
{
    return steps.first == steps.last ? std::to_string(steps.first) : fmt::format("{}..{}", steps.first, steps.last);
}

std::string batchRangeText(StepRange batch)
{
    return batch.last == largestBatch ? fmt::format("{}..", batch.first) : stepRangeText(batch);
}

std::string phaseListText(std::span<const std::string> phases) { return fmt::format("{}", fmt::join(phases, ",")); }

std::string timeRangeText(TimeRange range)
{
    return fmt::format("{}..{}", typedTime(range.begin), range.end == Picoseconds::max() ? "" : typedTime(range.end));
}

std::string numberListText(std::span<const std::int64_t> numbers) { return fmt::format("{}", fmt::join(numbers, ",")); }

std::string kindListText(std::span<const LaunchKind> kinds)
{
    std::vector<std::string_view> names;
    std::ranges::transform(kinds, std::back_inserter(names), kindName);
    return fmt::format("{}", fmt::join(names, ","));
}

} // namespace kernlane
