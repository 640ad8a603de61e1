#include "model/reports/compare/comparability.h"

#include "model/base/text.h"
#include "model/reports/compare/gate/missing_data.h"
#include "model/reports/compare/matching.h"
#include "model/reports/steps/step_times.h"
#include "model/table/kernel_labels.h"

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

void checkMachines(const Comparison& comparison, Cautions& cautions)
{
    const Selection& a = *comparison.base.selection;
    const Selection& b = *comparison.candidate.selection;
    if (isSimulationAgainstMeasurement(comparison)) {
        cautions.add(
            "this is simulated against measured, and the simulation is {}", a.trace->isSimulated() ? "A" : "B");
    }
    if (const std::string ofA = deviceModelsOf(a), ofB = deviceModelsOf(b);
        !ofA.empty() && !ofB.empty() && ofA != ofB) {
        cautions.add("the devices differ: {} → {}", ofA, ofB);
    }
    const Maybe<std::int64_t> worldA = a.trace->sources().back().worldSize;
    const Maybe<std::int64_t> worldB = b.trace->sources().back().worldSize;
    if (worldA && worldB && worldA != worldB) {
        cautions.add("the world sizes differ: {} → {}", *worldA, *worldB);
    }
    const std::vector<std::int64_t> ranksA = ranksInScope(a);
    const std::vector<std::int64_t> ranksB = ranksInScope(b);
    const std::size_t countA = std::max<std::size_t>(1, ranksA.size());
    const std::size_t countB = std::max<std::size_t>(1, ranksB.size());
    if (countA != countB) {
        cautions.add("kernel times are sums over different numbers of ranks: {} → {}", countA, countB);
    } else if (!ranksA.empty() && !ranksB.empty() && ranksA != ranksB) {
        cautions.add("the ranks differ: {} → {}", numberRangesText(ranksA), numberRangesText(ranksB));
    }
}

void checkSettings(const Comparison& comparison, Cautions& cautions)
{
    const Source& a = comparison.base.trace().sources().back();
    const Source& b = comparison.candidate.trace().sources().back();
    std::vector<std::string> versions;
    for (const auto& [name, version] : a.versions) {
        if (const auto other = b.versions.find(name); other != b.versions.end() && other->second != version) {
            versions.push_back(fmt::format("{} {} → {}", name, version, other->second));
        }
    }
    if (!versions.empty()) {
        cautions.add("the library versions differ: {}", fmt::join(versions, ", "));
    }
    if (a.profilerOptions && b.profilerOptions && a.profilerOptions != b.profilerOptions) {
        const auto textOf = [](const std::string& options) { return options.empty() ? "none" : options; };
        cautions.add("the profiler options differ, and each slows the host: {} → {}", textOf(*a.profilerOptions),
            textOf(*b.profilerOptions));
    }
}

void checkScopes(const Comparison& comparison, Cautions& cautions)
{
    const Selection& a = *comparison.base.selection;
    const Selection& b = *comparison.candidate.selection;
    const auto stepsOf = [](const Selection& side) {
        return std::ranges::max(side.stepsOfProcess, {}, &std::vector<std::int64_t>::size).size();
    };
    if (stepsOf(a) != stepsOf(b)) {
        cautions.add("the numbers of steps differ: {} → {}{}", stepsOf(a), stepsOf(b),
            comparison.per == Per::Total ? ", so the totals are of different lengths" : "");
    }
    const auto untimed = [](const ComparedLaunches& side) {
        return static_cast<std::size_t>(
            std::ranges::count(side.launches, Maybe<Picoseconds>(), &SelectedLaunch::duration));
    };
    const ComparisonRow& total = comparison.total;
    if ((total.base.time || total.candidate.time) && untimed(total.base) + untimed(total.candidate) > 0) {
        cautions.add("some launches have no duration, so the times are too low: {} → {}",
            countText(untimed(total.base)), countText(untimed(total.candidate)));
    }
    const auto cutOf = [](const Scope& scope) {
        return std::tuple(scope.filter, scope.kinds, scope.mergeDevices, scope.noAutotune, scope.start.empty(),
            scope.stop.empty(), scope.within.empty());
    };
    if (cutOf(a.scope) != cutOf(b.scope)) {
        cautions.add("the scopes are unlike: only one side has some filter or signpost");
    }
}

/// Of each kind, the first odd step that is still in a figure which it distorts.
void checkSteps(const Comparison& comparison, Cautions& cautions)
{
    Diagnostics ignored;
    const std::array forStepTime = comparedSides(comparison.base.selection, comparison.candidate.selection,
        naturalBasis(*comparison.base.selection, *comparison.candidate.selection), ComparedTime::Elapsed, ignored);
    for (const auto& [forLaunches, forElapsed, role] : {std::tuple(&comparison.base, &forStepTime.front(), "baseline"),
             {&comparison.candidate, &forStepTime.back(), "candidate"}}) {
        std::optional<Oddity> told;
        for (const OddStep& odd : oddSteps(*forLaunches->selection)) {
            const ComparedSide& side = odd.isInLaunches ? *forLaunches : *forElapsed;
            if (std::ranges::binary_search(side.processes[odd.process].steps, odd.step->number)
                && std::exchange(told, odd.oddity) != odd.oddity) {
                cautions.add("in the {}, {}", role, odd.text);
            }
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
        [&](const ComparedSide& side, auto half) { return timesOf(side.trace(), (comparison.total.*half).launches); });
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
        cautions.add("the shapes differ, as with another batch size: {} has {} → {}", elided(shortKernelName(name), 50),
            elided(before, 50), elided(after, 50));
    }
}

void checkMatch(const Comparison& comparison, bool offersKeys, Cautions& cautions)
{
    constexpr double goodShare = 80;
    const std::optional<MatchedShares> shares = matchedShares(comparison.rows);
    if (!shares || shares->lesser() >= goodShare || isSimulationAgainstMeasurement(comparison)) {
        return;
    }
    std::string offer;
    constexpr double worthwhileGain = 3;
    double best = shares->lesser();
    for (const GroupBy by : offersKeys ? keysToTry(comparison) : std::vector<GroupBy>()) {
        const std::optional<MatchedShares> other
            = by == comparison.by ? std::nullopt : matchedShares(joinedRows(comparison, comparison.total, by));
        if (other && other->lesser() >= best + worthwhileGain) {
            best = other->lesser();
            offer = fmt::format(
                "; matching by {} pairs {:.0f}% and {:.0f}%", groupingName(by), other->base, other->candidate);
        }
    }
    cautions.add("only {:.0f}% of the baseline's {} and {:.0f}% of the candidate's found a partner{}", shares->base,
        comparison.total.base.time ? "time" : "launches", shares->candidate, offer);
}

} // namespace

Diagnostics unlikenessOf(const Comparison& comparison, bool offersKeys)
{
    Cautions cautions;
    checkMachines(comparison, cautions);
    for (const MissingData& missing : missingDataOf(comparison)) {
        // checkMachines has told of the ranks.
        if (!missing.setsSidesApart) {
            cautions.add("{}", missing.fault);
        }
    }
    checkSettings(comparison, cautions);
    checkScopes(comparison, cautions);
    checkSteps(comparison, cautions);
    checkShapes(comparison, cautions);
    checkMatch(comparison, offersKeys, cautions);
    return cautions.take();
}

} // namespace kernlane
