#include "model/analysis/compare/comparability.h"

#include "model/analysis/step_times.h"
#include "model/table/kernel_labels.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kernlane {
namespace {

class Cautions {
public:
    template <class... Values>
    void add(fmt::format_string<Values...> format, Values&&... values)
    {
        m_diagnostics.state(Severity::Caution, fmt::format(format, std::forward<Values>(values)...));
    }
    Diagnostics take() { return std::move(m_diagnostics); }

private:
    Diagnostics m_diagnostics;
};

std::vector<std::int64_t> ranksInScope(const Selection& side)
{
    std::vector<std::int64_t> ranks = side.trace->ranks();
    std::erase_if(ranks, [&](std::int64_t rank) { return !side.scope.keepsRank(rank); });
    return ranks;
}

/// Of the files in scope, with commas between.
std::string deviceModelsOf(const Selection& side)
{
    std::set<std::string_view> models;
    for (const Source& source : side.trace->sources()) {
        if (!source.deviceModel.empty() && side.scope.keepsRank(source.rank)) {
            models.insert(source.deviceModel);
        }
    }
    return fmt::format("{}", fmt::join(models, ", "));
}

std::size_t devicesOfRank(const Selection& side)
{
    return std::ranges::count_if(
        side.trace->devices(), [&](std::int64_t device) { return side.scope.keepsDevice(device); });
}

void checkMachines(const Comparison& comparison, Cautions& cautions)
{
    const Selection& a = *comparison.base;
    const Selection& b = *comparison.candidate;
    if (isSimulationAgainstMeasurement(comparison)) {
        cautions.add(
            "this is simulated against measured, and the simulation is {}", a.trace->isSimulated() ? "A" : "B");
    }
    if (const std::string ofA = deviceModelsOf(a), ofB = deviceModelsOf(b);
        !ofA.empty() && !ofB.empty() && ofA != ofB) {
        cautions.add("the devices differ: {} against {}", ofA, ofB);
    }
    const Maybe<std::int64_t> worldA = a.trace->sources().back().worldSize;
    const Maybe<std::int64_t> worldB = b.trace->sources().back().worldSize;
    if (worldA && worldB && worldA != worldB) {
        cautions.add("the world sizes differ: {} against {}", *worldA, *worldB);
    }
    const std::vector<std::int64_t> ranksA = ranksInScope(a);
    const std::vector<std::int64_t> ranksB = ranksInScope(b);
    const std::size_t countA = std::max<std::size_t>(1, ranksA.size());
    const std::size_t countB = std::max<std::size_t>(1, ranksB.size());
    if (countA != countB) {
        cautions.add("the figures are sums over {} against {} ranks", countA, countB);
    } else if (!ranksA.empty() && !ranksB.empty() && ranksA != ranksB) {
        cautions.add("the ranks differ: {} against {}", numberRangesText(ranksA), numberRangesText(ranksB));
    }
    const bool sumsDevices = countA == 1 && countB == 1 && !a.scope.mergeDevices && !b.scope.mergeDevices;
    if (sumsDevices && devicesOfRank(a) != devicesOfRank(b) && std::min(devicesOfRank(a), devicesOfRank(b)) > 0) {
        cautions.add("the figures are sums over {} against {} devices", devicesOfRank(a), devicesOfRank(b));
    }
}

void checkSettings(const Comparison& comparison, Cautions& cautions)
{
    const Source& a = comparison.base->trace->sources().back();
    const Source& b = comparison.candidate->trace->sources().back();
    std::vector<std::string> versions;
    for (const auto& [name, version] : a.versions) {
        if (const auto other = b.versions.find(name); other != b.versions.end() && other->second != version) {
            versions.push_back(fmt::format("{} {} against {}", name, version, other->second));
        }
    }
    if (!versions.empty()) {
        cautions.add("the library versions differ: {}", fmt::join(versions, ", "));
    }
    if (a.profilerOptions && b.profilerOptions && a.profilerOptions != b.profilerOptions) {
        const auto textOf = [](const std::string& options) { return options.empty() ? "none" : options; };
        cautions.add("the profiler options differ, and each slows the host: {} against {}", textOf(*a.profilerOptions),
            textOf(*b.profilerOptions));
    }
}

void checkScopes(const Comparison& comparison, Cautions& cautions)
{
    const Selection& a = *comparison.base;
    const Selection& b = *comparison.candidate;
    if (a.steps.size() != b.steps.size()) {
        cautions.add("the runs have {} against {} steps{}", a.steps.size(), b.steps.size(),
            comparison.per == Per::Total ? ", so their totals are of different lengths" : "");
    }
    const auto untimed = [](const ComparedLaunches& side) {
        return static_cast<std::size_t>(
            std::ranges::count(side.launches, Maybe<Picoseconds>(), &SelectedLaunch::duration));
    };
    const ComparisonRow& total = comparison.total;
    if ((total.base.time || total.candidate.time) && untimed(total.base) + untimed(total.candidate) > 0) {
        cautions.add("{} against {} launches have no duration, so the times are too low",
            countText(untimed(total.base)), countText(untimed(total.candidate)));
    }
    const auto cutOf = [](const Scope& scope) {
        return std::tuple(scope.filter, scope.kinds, scope.mergeDevices, scope.start.empty(), scope.stop.empty(),
            scope.within.empty());
    };
    if (cutOf(a.scope) != cutOf(b.scope)) {
        cautions.add("the scopes are unlike: only one side has some filter or signpost");
    }
    for (const auto& [side, role] : {std::pair(&a, "baseline"), {&b, "candidate"}}) {
        if (side->trace->isCutShort()) {
            cautions.add("{} is cut short, so its figures are partial", side->trace->name());
        }
        for (const OddStep& odd : oddSteps(*side)) {
            cautions.add("in the {}, {}", role, odd.text);
        }
    }
}

using TimeByShape = std::map<std::string_view, std::map<std::string_view, Picoseconds>>;

/// Another batch size renames kernels too, so shapes are looked up by the op where there is one.
TimeByShape timesOf(const Trace& trace, const SelectedLaunches& launches)
{
    TimeByShape times;
    for (auto selected = launches.begin(), end = launches.end(); selected != end;) {
        const std::uint32_t source = selected->ref.source;
        const StringPool& strings = trace.source(source).strings;
        std::unordered_map<std::uint64_t, Picoseconds*> known;
        for (; selected != end && selected->ref.source == source; ++selected) {
            const Launch& launch = trace.launch(selected->ref);
            if (launch.shape == StringId::Empty) {
                continue;
            }
            const StringId name = launch.op != StringId::Empty ? launch.op : launch.kernel;
            Picoseconds*& time
                = known[static_cast<std::uint64_t>(name) << 32U | static_cast<std::uint64_t>(launch.shape)];
            time = time != nullptr ? time : &times[strings[name]][strings[launch.shape]];
            *time += selected->duration.valueOr(Picoseconds(1));
        }
    }
    return times;
}

void checkShapes(const Comparison& comparison, Cautions& cautions)
{
    const auto [a, b] = ofBothSides(comparison,
        [&](const Selection& side, auto half) { return timesOf(*side.trace, (comparison.total.*half).launches); });
    Picoseconds shared{};
    Picoseconds changed{};
    std::tuple<Picoseconds, std::string_view, std::string_view, std::string_view> largest;
    for (const auto& [name, shapes] : a) {
        const auto other = b.find(name);
        if (other == b.end()) {
            continue;
        }
        const auto newShape = std::ranges::max_element(other->second, {},
            [&known = shapes](const auto& entry) { return std::pair(!known.contains(entry.first), entry.second); });
        for (const auto& [shape, time] : shapes) {
            shared += time;
            if (!other->second.contains(shape) && !shapes.contains(newShape->first)) {
                changed += time;
                largest = std::max(largest, {time, name, shape, newShape->first});
            }
        }
    }
    if (changed > shared / 4) {
        const auto& [time, name, before, after] = largest;
        cautions.add("the shapes differ, as with another batch size: {} has {} against {}",
            elided(shortKernelName(name), 50), elided(before, 50), elided(after, 50));
    }
}

void checkMatch(const Comparison& comparison, Cautions& cautions)
{
    constexpr double goodShare = 80;
    const auto lesser = [](std::pair<double, double> shares) { return std::min(shares.first, shares.second); };
    const auto shares = matchedShares(comparison.rows);
    if (!shares || lesser(*shares) >= goodShare) {
        return;
    }
    std::string offer;
    constexpr double worthwhileGain = 3;
    double best = lesser(*shares);
    for (const GroupBy by : {GroupBy::Kernel, GroupBy::Family, GroupBy::Op}) {
        std::vector<ComparisonRow> rows
            = by == comparison.by ? std::vector<ComparisonRow>() : joinedRows(comparison, by);
        // Launches with no op have only that in common.
        for (ComparisonRow& row : rows) {
            row.base.count = row.key == GroupKey() ? std::nullopt : row.base.count;
        }
        if (const auto other = matchedShares(rows); other && lesser(*other) >= best + worthwhileGain) {
            best = lesser(*other);
            offer = fmt::format(
                "; matching by {} pairs {:.0f}% and {:.0f}%", groupingName(by), other->first, other->second);
        }
    }
    cautions.add("only {:.0f}% of the baseline's time and {:.0f}% of the candidate's found a partner{}", shares->first,
        shares->second, offer);
}

} // namespace

Diagnostics unlikenessOf(const Comparison& comparison)
{
    Cautions cautions;
    checkMachines(comparison, cautions);
    checkSettings(comparison, cautions);
    checkScopes(comparison, cautions);
    checkShapes(comparison, cautions);
    checkMatch(comparison, cautions);
    return cautions.take();
}

std::optional<std::pair<double, double>> matchedShares(std::span<const ComparisonRow> rows)
{
    const auto shareOf = [rows](ComparedLaunches ComparisonRow::* side) {
        Picoseconds matched{};
        Picoseconds all{};
        for (const ComparisonRow& row : rows) {
            const Picoseconds time = totalDuration((row.*side).launches).valueOr({});
            all += time;
            matched += row.isMatched() ? time : Picoseconds::zero();
        }
        return percentOf(matched, all);
    };
    const std::optional<double> base = shareOf(&ComparisonRow::base);
    const std::optional<double> candidate = shareOf(&ComparisonRow::candidate);
    return base && candidate ? std::optional(std::pair(*base, *candidate)) : std::nullopt;
}

} // namespace kernlane
